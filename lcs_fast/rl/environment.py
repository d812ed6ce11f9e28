"""Playing a Gymnasium environment's episodes with XCS."""

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import one_of, real_number, whole_number
from lcs_fast.michigan import check_callback, check_range
from lcs_fast.rl.observations import Encoding
from lcs_fast.rl.progress import return_bar
from lcs_fast.xcs import XCS, Episodes, check_problem

_MOST_STEPS = 1000  # a policy that circles would never end its episode
_ENDLESS = 2**62
_RECENT = 20  # episodes whose returns the bar averages


class Episode(NamedTuple):
    earned: float
    steps: int
    is_whole: bool  # whether it ended before the budget cut it


class Environment:
    """A Gymnasium environment with discrete actions, as XCS sees it. `XCS.for_problem` makes a model for it.

    `Discrete`, `MultiDiscrete` and `MultiBinary` observations, and a `Tuple` or `Dict` of them, become bits: each
    number in binary, highest bit first. If there is a `Box` among them, each number becomes a real input.

    NaN in an observation or a reward raises a `ValueError`. Its episode is dropped, and the model stays usable.

    Parameters
    ----------
    env : gymnasium.Env
        The environment, as `gymnasium.make` gives it.
    reward_scale : float
        The model learns from the rewards times this. Results are in the environment's own units.
    input_range : (low, high), optional
        Real inputs are clipped to it. Without it, a model finds their range from what it observes, whatever bounds the
        `Box` declares. But a model without `observed_range`, as under `XCSParams.paper()`, clips to its own range.
        `XCS.for_problem` takes that from the declared bounds, which must then be finite.
    max_steps : int, optional
        An episode is cut short after so many steps. By default that is the environment's own limit, which may come from
        a `TimeLimit` wrapper, or 1,000 if it has none.
    """

    has_range = True  # for old pickles, which always clipped to their range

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
        if not isinstance(env.action_space, gymnasium.spaces.Discrete):
            raise ValueError(f"XCS needs Discrete actions, not {env.action_space}")
        self.env: Any = env
        self.has_range = input_range is not None
        self.reward_scale = real_number("reward_scale", reward_scale, "(0, inf)")
        self.max_steps = whole_number("max_steps", _time_limit(env) if max_steps is None else max_steps, 1, _ENDLESS)
        self.n_actions = int(env.action_space.n)
        self.n_inputs = self._encoding.n_inputs
        self.input_range: tuple[Array, Array] | None = None
        if not self._encoding.values:
            ends = self._encoding.declared_range() if input_range is None else input_range
            self.input_range = check_range(ends, self.n_inputs)
        elif self.has_range:
            raise ValueError(f"input_range is for Box observations, not {env.observation_space}")

    @functools.cached_property
    def _encoding(self) -> Encoding:
        """An old pickle lacks this, and gets it when it is first needed."""
        return Encoding(self.env.observation_space)

    def encode(self, observation: Any) -> Array:
        """Return the model's input for an observation."""
        x = self._encoding.encode(observation)
        return x.clip(*self.input_range) if self.has_range and self.input_range else x

    def learn(
        self,
        model: XCS,
        episodes: int | None = None,
        *,
        steps: int | None = None,
        noise: float = 0.0,
        progress: bool = False,
        callback: Callable[[XCS], Any] | None = None,
        every: int = 100,
    ) -> Episodes:
        """Run exploring and exploiting episodes in turn, and return how the latter went.

        A truncated episode's last step learns the future of the next observation, but a terminated one has no future.
        The environment is seeded from the model's seed and progress.

        Parameters
        ----------
        model : XCS
            The model that learns.
        episodes : int, optional
            How many episodes of each kind to run. Several such calls give exactly the model that one long call gives.
            Give either this or `steps`.
        steps : int, optional
            How many steps of the environment to take in all. The episode that is cut when they run out is not among the
            results, and the next call begins a new one. So give each call enough steps for many episodes.
        noise : float
            The standard deviation of normal noise that is added to each reward that the model learns from, before
            `reward_scale`. The results are without it.
        progress : bool
            Whether to show a bar on standard error, with the mean return of the last 20 exploiting episodes.
        callback, every
            `callback(model)` is called after every so many episodes of each kind. A true result stops the run.
        """
        self._check(model)
        check_callback(callback)
        period = whole_number("every", every, 1)
        noise = real_number("noise", noise, "[0, 1e90]")
        if (episodes is None) == (steps is None):
            raise TypeError("give either episodes or steps, as in learn(model, steps=100_000)")
        most_episodes = _ENDLESS if episodes is None else whole_number("episodes", episodes, 0)
        most_steps = _ENDLESS if steps is None else whole_number("steps", steps, 0, _ENDLESS)
        bar = return_bar("episodes" if steps is None else "steps", min(most_episodes, most_steps))
        results: list[Episode] = []
        taken = 0
        explore = True
        with bar if one_of("progress", progress, (True, False)) else contextlib.nullcontext() as update:
            while taken < most_steps and len(results) < most_episodes:
                episode = self._teach(model, explore, most_steps - taken, noise)
                taken += episode.steps
                is_result = episode.is_whole and not explore
                if is_result:
                    results.append(episode)
                if update:
                    update(len(results) if steps is None else taken, [result.earned for result in results[-_RECENT:]])
                if is_result and callback and len(results) % period == 0 and callback(model):
                    break
                explore = not explore
        return _as_episodes(results)

    def evaluate(self, model: XCS, episodes: int, *, seed: int = 0) -> Episodes:
        """Play so many episodes of the model's best actions, without learning. `seed` seeds the environment."""
        self._check(model)
        seed = whole_number("seed", seed, 0, 2**128 - 1)
        numbers = range(whole_number("episodes", episodes, 0))
        return _as_episodes([self._play(model, self._reset(seed, 0, number)) for number in numbers])

    def random_rewards(self) -> Iterator[float]:
        """Yield the reward of each step of random actions, without end. They are the same at each call."""
        random = np.random.default_rng(0)
        for episode in itertools.count():
            self._reset(0, 0, episode)
            for _ in range(self.max_steps):
                action = self.env.action_space.start + random.integers(self.n_actions)
                _, reward, terminated, truncated, _ = self.env.step(int(action))
                yield float(reward)
                if terminated or truncated:
                    break

    def policy_text(
        self,
        model: XCS,
        most: int | None = None,
        *,
        input_names: Sequence[str] | None = None,
        action_names: Sequence[Any] | None = None,
    ) -> str:
        """Return `XCS.policy_text` in the observation's own units, with a name for each of its numbers and each action.

        A discrete number shows the values that have occurred. A real one shows an interval, such as
        `-0.0347 < angle < 0.049`. The keys of a `Dict` are the default names. Real rules overlap, so their list only
        approximates the model, and its column `agreement` says how well.
        """
        self._check(model)
        first = self.env.action_space.start
        return model.policy_text(
            most,
            input_names=self._encoding.names if input_names is None else input_names,
            action_names=range(first, first + self.n_actions) if action_names is None else action_names,
            input_values=self._encoding.values,
        )

    def _check(self, model: XCS) -> None:
        if not (self.has_range or model.params.observed_range) and self._encoding.is_unbounded.any():
            raise ValueError(
                "the observations are unbounded: give the Environment an input_range=(low, high), to which they are "
                "clipped, or make the model with observed_range=True"
            )
        check_problem(model, self)

    def _teach(self, model: XCS, explore: bool, budget: int, noise: float) -> Episode:
        """Play an episode from which the model learns."""
        observation = self._reset(model.seed, 1 + explore, model.iteration)
        random = np.random.default_rng([model.seed, explore, model.iteration]) if noise else None

        def learn(reward: float, done: bool) -> None:
            if random:
                reward += noise * random.standard_normal()
            model.reward(self.reward_scale * reward, done=done)

        model.cut()
        try:
            return self._play(model, observation, learn, explore, budget)
        finally:
            model.cut()  # after an error or Ctrl-C, the next episode must not continue this one

    def _play(
        self,
        model: XCS,
        observation: Any,
        learn: Callable[[float, bool], None] | None = None,
        explore: bool = False,
        budget: int = _ENDLESS,
    ) -> Episode:
        """Play an episode from its first observation, for `budget` steps at most. `learn` gets each reward."""
        first_action = int(self.env.action_space.start)
        x = self._input(model, observation)
        earned = 0.0
        for steps in range(1, budget + 1):
            action = model.act(x, explore=explore) if learn else int(model.predict(x[None])[0])
            observation, reward, terminated, truncated, _ = self.env.step(first_action + action)
            x = self._input(model, observation)
            if not math.isfinite(reward):
                raise ValueError(f"the environment gave a reward of {reward}, which is not a finite number")
            earned += float(reward)
            if learn:
                learn(float(reward), bool(terminated))
            is_whole = terminated or truncated or steps == self.max_steps
            if is_whole:
                break
        if learn and not terminated and (is_whole or explore):  # the curve must not count a part of a return
            model.cut(x)
        return Episode(earned, steps, is_whole)

    def _input(self, model: XCS, observation: Any) -> Array:
        x = self.encode(observation)
        is_ready = self.has_range or not self.input_range or model.params.observed_range
        return x if is_ready else x.clip(*model.input_range)

    def _reset(self, seed: int, *place: int) -> Any:
        (own,) = np.random.SeedSequence(seed, spawn_key=(2, *place)).generate_state(1).tolist()
        return self.env.reset(seed=own)[0]


def _time_limit(env: Any) -> int:
    try:
        return env.get_wrapper_attr("_max_episode_steps")  # a TimeLimit tells only a registered environment's spec
    except AttributeError:
        return getattr(env.spec, "max_episode_steps", None) or _MOST_STEPS


def _as_episodes(results: list[Episode]) -> Episodes:
    rewards, steps, _ = np.reshape(results, (-1, 3)).T
    return Episodes(rewards.copy(), steps.astype(np.int64))
