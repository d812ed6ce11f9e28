"""XCS on Gymnasium's environments. Needs the extra `rl`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import needs_extra, real_number, whole_number
from lcs_fast.michigan import check_callback, check_range
from lcs_fast.xcs import XCS, Episodes, check_problem

with needs_extra("rl"):
    import gymnasium
    from gymnasium import spaces

__all__ = ["Environment"]

_MOST_STEPS = 1000  # a policy that circles would never end its episode
_UNBOUNDED = 1e30  # some environments write float32's largest number for infinity


class Environment:
    """A Gymnasium environment with discrete actions, as XCS sees it. `XCS.for_problem` makes a model for it.

    `Discrete`, `MultiDiscrete` and `MultiBinary` observations, and tuples of them, become bits: each number in binary,
    highest bit first. A `Box` becomes real inputs, clipped to their range.

    Parameters
    ----------
    env : gymnasium.Env
    reward_scale : float
        The model learns from the rewards times this. Results are in the environment's own units.
    input_range : (low, high), optional
        For a `Box`, in place of its bounds. It is needed if they are infinite.
    max_steps : int, optional
        An episode is truncated after so many. By default that is the environment's own limit, or 1,000 if it has none.
    """

    def __init__(
        self,
        env: Any,
        *,
        reward_scale: float = 1.0,
        input_range: tuple[ArrayLike, ArrayLike] | None = None,
        max_steps: int | None = None,
    ) -> None:
        if not isinstance(env, gymnasium.Env):
            raise TypeError(f"env must be a gymnasium.Env, as gymnasium.make gives it, not {type(env).__name__}")
        if not isinstance(env.action_space, spaces.Discrete):
            raise ValueError(f"XCS needs Discrete actions, not {env.action_space}")
        self.env: Any = env
        self.has_range = input_range is not None
        self.reward_scale = real_number("reward_scale", reward_scale, "(0, inf)")
        usual = getattr(env.spec, "max_episode_steps", None) or _MOST_STEPS
        self.max_steps = whole_number("max_steps", usual if max_steps is None else max_steps, 1, 2**62)
        self.n_actions = int(env.action_space.n)
        space = env.observation_space
        self.input_range: tuple[Array, Array] | None = None
        if isinstance(space, spaces.Box):
            if input_range is None and max(abs(space.low).max(), abs(space.high).max()) > _UNBOUNDED:
                raise ValueError(
                    "the observations are unbounded: pass input_range=(low, high), to which they are clipped"
                )
            self.n_inputs = space.low.size
            ends = (space.low.ravel(), space.high.ravel()) if input_range is None else input_range
            self.input_range = check_range(ends, self.n_inputs)
            return
        if input_range is not None:
            raise ValueError(f"input_range is for Box observations, not {space}")
        self._firsts, self._counts = np.array(_digits(space), np.int64).T
        widths = [max(int(count - 1).bit_length(), 1) for count in self._counts]
        self._owners = np.repeat(np.arange(len(widths)), widths)
        self.n_inputs = sum(widths)
        self._shifts = np.concatenate([np.arange(width)[::-1] for width in widths])

    def encode(self, observation: Any) -> Array:
        """The model's input for an observation."""
        numbers = np.array(_flattened(observation), float)
        if self.input_range is not None and len(numbers) == self.n_inputs:
            return np.clip(numbers, *self.input_range)
        sound = self.input_range is None and len(numbers) == len(self._firsts)
        if not (
            sound and ((numbers >= self._firsts) & (numbers < self._firsts + self._counts) & (numbers % 1 == 0)).all()
        ):
            raise ValueError(f"the observation {observation!r:.80} is not in {self.env.observation_space}")
        return (numbers.astype(np.int64) - self._firsts)[self._owners] >> self._shifts & 1

    def learn(
        self, model: XCS, episodes: int, *, callback: Callable[[XCS], Any] | None = None, every: int = 100
    ) -> Episodes:
        """Run `episodes` exploring episodes and as many exploiting ones, in turn. Returns how the latter went.

        A truncated episode's last step learns the future of the next observation; a terminated one's has none. The
        environment is seeded from the model's seed and progress. A true result of `callback(model)` stops the run.
        """
        check_problem(model, self)
        check_callback(callback)
        results = []
        period = whole_number("every", every, 1)
        for number in range(1, whole_number("episodes", episodes, 0) + 1):
            self._teach(model, explore=True)
            results.append(self._teach(model, explore=False))
            if callback and number % period == 0 and callback(model):
                break
        return _as_episodes(results)

    def evaluate(self, model: XCS, episodes: int, *, seed: int = 0) -> Episodes:
        """Episodes of the model's best actions, from which it learns nothing."""
        check_problem(model, self)
        seed = whole_number("seed", seed, 0, 2**128 - 1)
        numbers = range(whole_number("episodes", episodes, 0))

        def best_action(x: Array) -> int:
            return model.predict(x[None])[0]

        return _as_episodes([self._play(self._reset(seed, 0, number), best_action) for number in numbers])

    def _teach(self, model: XCS, explore: bool) -> tuple[float, int]:
        """Play an episode from which the model learns."""
        x = self._reset(model.seed, 1 + explore, model.iteration)
        model.cut()
        try:
            return self._play(x, lambda x: model.act(x, explore=explore), learner=model)
        finally:
            model.cut()  # after an error or Ctrl-C, the next episode must not continue this one

    def _play(self, x: Array, choose: Callable[[Array], int], learner: XCS | None = None) -> tuple[float, int]:
        """Return the sum of rewards and the length of an episode from the input `x`. A `learner` gets the rewards."""
        earned = 0.0
        steps = 0
        while True:
            observation, reward, terminated, truncated, _ = self.env.step(int(choose(x) + self.env.action_space.start))
            x = self.encode(observation)
            earned += float(reward)
            steps += 1
            if learner:
                learner.reward(self.reward_scale * float(reward), done=bool(terminated))
            if terminated or truncated or steps >= self.max_steps:
                if learner and not terminated:
                    learner.cut(x)
                return earned, steps

    def _reset(self, seed: int, *place: int) -> Array:
        (own,) = np.random.SeedSequence(seed, spawn_key=(2, *place)).generate_state(1).tolist()
        return self.encode(self.env.reset(seed=own)[0])


def _digits(space: Any) -> list[tuple[int, int]]:
    """The first value and the number of values of each of its numbers."""
    if isinstance(space, spaces.Discrete):
        return [(int(space.start), int(space.n))]
    if isinstance(space, spaces.MultiDiscrete):
        return list(zip(space.start.ravel(), space.nvec.ravel(), strict=True))
    if isinstance(space, spaces.MultiBinary):
        return [(0, 2)] * int(np.prod(space.shape))
    if isinstance(space, spaces.Tuple):
        return [digit for part in space for digit in _digits(part)]
    raise ValueError(f"XCS cannot read observations of {space}; gymnasium.wrappers.FlattenObservation makes them a Box")


def _flattened(observation: Any) -> list[Any]:
    if isinstance(observation, tuple):
        return [number for part in observation for number in _flattened(part)]
    return np.ravel(observation).tolist()


def _as_episodes(results: list[tuple[float, int]]) -> Episodes:
    rewards, steps = np.reshape(results, (-1, 2)).T
    return Episodes(rewards.copy(), steps.astype(np.int64))
