"""The Python face of XCS: it checks input and feeds the compiled loop in short chunks."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import one_of, real_number, resolve_seed, whole_number
from lcs_fast._base.guards import Method, Turns, one_at_a_time
from lcs_fast._base.machine import must_fit_in_memory, resolve_jobs
from lcs_fast._base.operators import Operators, describe
from lcs_fast._base.pacing import Pace
from lcs_fast.michigan.curve import with_room
from lcs_fast.michigan.inputs import Spaces, check_range
from lcs_fast.michigan.model import MichiganModel, in_pieces
from lcs_fast.michigan.snapshot import living_rows
from lcs_fast.xcs import snapshot, storage
from lcs_fast.xcs.buffers import XCSBuffers, make_layout
from lcs_fast.xcs.feed import HAND, LARGEST_REWARD, ROWS, Feed, new_feed
from lcs_fast.xcs.inputs import Senses, check_callback, check_condition, check_problem, checked_operators
from lcs_fast.xcs.params import TERNARY, XCSParams
from lcs_fast.xcs.problem import MOST_ACTIONS, MOST_INPUTS, BoundProblem, Episodes, Problem, checked_copy
from lcs_fast.xcs.snapshot import RewardCurve, RulePopulation
from lcs_fast.xcs.state import ACTED, CUT, ENDED, GOING_ON, IDLE
from lcs_fast.xcs.watching import Watch

Callback = Callable[["XCS"], Any]

_LONGEST_CHUNK = 2**15  # steps; bounds the converted copy of the inputs
_GENES_PER_ACTION = 100  # in sizing the pieces of a prediction, whose payoffs then take under 2 MB
_REWARDS = f"[-{LARGEST_REWARD}, {LARGEST_REWARD}]"


def _dropping_if_interrupted(method: Method) -> Method:
    """After Ctrl-C the caller cannot tell how far a step got, so its episode is dropped and `act` begins a new one."""

    @functools.wraps(method)
    def dropping(model: "XCS", /, *args: Any, **kwargs: Any) -> Any:
        try:
            return method(model, *args, **kwargs)
        except KeyboardInterrupt:
            model._drop_episode()
            raise

    return dropping  # type: ignore[return-value]


class XCS(MichiganModel):
    """Learns which action pays best, with rules that each predict one action's payoff (Wilson 1995).

    It learns from labelled rows (`learn`), from a compiled problem (`learn_problem`), or step by step (`act`).

    Parameters
    ----------
    params : XCSParams, optional
        By default `XCSParams.for_inputs(n_inputs)`, whose conditions are ternary and whose inputs are bits.
    n_inputs, n_actions : int
        Actions are the numbers from 0.
    input_range : (low, high)
        For real inputs: each one number, or one per input.
    seed : int, optional
        Without one, a seed is drawn and kept in the attribute `seed`.
    operators : Operators, optional
        Your own compiled functions for any of the steps.

    Attributes
    ----------
    warns : bool
        Whether to warn of endless covering, and of rewards that are smaller than `target_error`.
    """

    _buffers: XCSBuffers

    def __init__(
        self,
        params: XCSParams | None = None,
        n_inputs: int = 1,
        n_actions: int = 2,
        *,
        input_range: tuple[ArrayLike, ArrayLike] = (0.0, 1.0),
        seed: int | None = None,
        operators: Operators | None = None,
    ) -> None:
        if not isinstance(params, XCSParams | None):
            raise TypeError(f"params must be XCSParams, not {type(params).__name__}")
        self._params = params = params or XCSParams.for_inputs(n_inputs)
        n = whole_number("n_inputs", n_inputs, 1, MOST_INPUTS)
        low, high = ends = check_range(input_range, n)
        if params.condition == TERNARY and (low.any() or (high != 1).any()):
            raise ValueError('input_range is for real inputs, which need another condition, such as "rectangle"')
        actions = whole_number("n_actions", n_actions, 1, MOST_ACTIONS)
        self._senses = Senses(Spaces(n, 1, None, ends), params.condition == TERNARY, actions)
        self.seed, operators = resolve_seed(seed), self._checked_operators(operators)
        self._layout = make_layout(params, n, actions, describe(operators))
        self._buffers = storage.new_buffers(self._layout, operators, self.seed)
        self._pace, self._turns, self._hand = Pace(8, _LONGEST_CHUNK), Turns(), new_feed({}, source=HAND)
        self._watch = Watch(params, actions, self._counters)

    @classmethod
    def for_problem(
        cls,
        problem: Any,
        params: XCSParams | None = None,
        *,
        seed: int | None = None,
        operators: Operators | None = None,
    ) -> Self:
        """A model that fits a `Problem` or an `rl.Environment`. Real inputs default to rectangles."""
        if not all(hasattr(problem, name) for name in ("n_inputs", "n_actions", "input_range")):
            raise TypeError(f"problem must be a Problem or an rl.Environment, not {type(problem).__name__}")
        condition = TERNARY if problem.input_range is None else "rectangle"
        params = params or XCSParams.for_inputs(problem.n_inputs, condition=condition)
        check_condition(params, problem)
        ends = problem.input_range or (0.0, 1.0)
        return cls(params, problem.n_inputs, problem.n_actions, input_range=ends, seed=seed, operators=operators)

    @property
    def params(self) -> XCSParams:
        """The settings, which cannot change."""
        return self._params

    @property
    def n_inputs(self) -> int:
        """How many inputs the conditions see."""
        return self._senses.spaces.n_inputs

    @property
    def n_actions(self) -> int:
        """How many actions there are."""
        return self._senses.n_actions

    @property
    def input_range(self) -> tuple[Array, Array]:
        """(low, high), each with one number per input."""
        return self._senses.spaces.input_range

    @property
    def episodes(self) -> int:
        """How many episodes of each kind `learn_problem` has run."""
        return int(self._buffers.memory.step["episodes"])

    @property
    def population(self) -> RulePopulation:
        """A read-only copy of the macroclassifiers.

        Assign a `RulePopulation`, or a dictionary with any of its arrays but at least `action` and `conditions` (or
        `centres` and `stretches`), to go on from those classifiers. Conditions may be strings such as "01#", and
        `prediction` may stand for `weights`.
        """
        with self._turns.take():
            rows = living_rows(self._buffers.core.state.classifiers, self.operators.fields)
        return RulePopulation(self.params.condition, **storage.with_positions(rows, self.n_inputs))

    @population.setter
    def population(self, classifiers: RulePopulation | Mapping[str, Any]) -> None:
        with self._turns.take(writing=True):
            self._buffers = storage.with_population(self._buffers, self.params, self._layout, classifiers)

    @property
    def curve(self) -> RewardCurve:
        """A copy of the learning curve."""
        with self._turns.take():
            return snapshot.curve_of(self._buffers.recording, self.iteration, self._layout.operators.get("columns", []))

    def rules_text(self, most: int | None = None) -> str:
        """The rules, or the `most` first, by falling numerosity. A real one shows its box in the inputs' units."""
        limit = None if most is None else whole_number("most", most, 0)
        return snapshot.rules_text(self.population, self.input_range, limit)

    @one_at_a_time
    def learn(self, X: ArrayLike, y: ArrayLike, *, callback: Callback | None = None, every: int | None = 1000) -> Array:
        """Take one exploring step per row, in order, in which the action `y` earns `params.reward`.

        Returns whether each row's best action was right, before learning from it. `callback(model)` is called whenever
        `iteration` reaches a multiple of `every`, or with None every few milliseconds. A true result stops the run.
        """
        inputs = self._senses.check_rows(X, learning=True)
        labels, earned = self._senses.check_labels(y, len(inputs)), np.zeros(len(inputs))

        def advance(done: int, count: int) -> int:
            rows = slice(done, done + min(count, self._pace.steps))
            if callback and done:  # it may have changed them
                self._senses.check_labels(labels[rows], len(self._senses.check_rows(inputs[rows], learning=True)))
            arrays = {"inputs": self._senses.prepare(inputs, rows), "labels": labels[rows].astype(np.int64)}
            count = len(arrays["labels"])
            with self._pace.timing(count):
                self._take_turns(new_feed(arrays | {"rewards": earned[rows]}, source=ROWS, total=count), count)
            return count

        return earned[: self._run(advance, len(inputs), self.iteration, callback, every)] > 0

    @one_at_a_time
    def learn_problem(
        self, problem: Problem, episodes: int, *, callback: Callback | None = None, every: int | None = 1000
    ) -> Episodes:
        """Run `episodes` exploring episodes and as many exploiting ones, in turn. Returns how the latter went.

        `callback` is as for `learn`, but `every` counts `episodes`.
        """
        if not isinstance(problem, Problem):
            raise TypeError(f"problem must be a Problem, not {type(problem).__name__}")
        problem = checked_copy(problem)
        check_problem(self, problem)
        total = whole_number("episodes", episodes, 0, 10**12)
        must_fit_in_memory(16 * total, f"the results of {total:,} episodes", "run them in several calls")
        bound = BoundProblem(problem, None if self._senses.bits else self.input_range)
        rewards, steps = np.zeros(total), np.zeros(total, np.int64)

        def advance(done: int, count: int) -> int:
            part, budget = Episodes(rewards[done : done + count], steps[done : done + count]), self._pace.steps
            with self._pace.timing(budget), bound.feeding(part, budget) as feed:
                self._take_turns(feed, budget + problem.max_steps)
            return int(feed.cursor.done)

        done = self._run(advance, total, self.episodes, callback, every)
        return Episodes(rewards[:done], steps[:done])

    @_dropping_if_interrupted
    @one_at_a_time
    def act(self, x: ArrayLike, *, explore: bool = True) -> int:
        """The action for the input `x`: a random one, or without `explore` the best. Call `reward` next."""
        if self._phase == ACTED:
            raise RuntimeError("the last action has no reward yet: call reward(), or cut() to drop its episode")
        self._take_one_turn(self._phase, x, one_of("explore", explore, (True, False)))
        return int(self._buffers.memory.step["action"])

    @_dropping_if_interrupted
    @one_at_a_time
    def reward(self, reward: float, *, done: bool = True) -> None:
        """Give the last action its reward. Unless the episode is `done`, the next `act` or `cut` adds the future."""
        earned = real_number("reward", float(reward) if isinstance(reward, bool | np.bool_) else reward, _REWARDS)
        ended = one_of("done", done, (True, False))
        if self._phase != ACTED:
            raise RuntimeError("there is no action to reward: call act() first")
        self._require_operators()
        with self._turns.take(writing=True):
            step = self._buffers.memory.step
            step["reward"], step["phase"] = earned, ACTED if ended else GOING_ON
            if ended:
                self._take_one_turn(ENDED)

    @_dropping_if_interrupted
    @one_at_a_time
    def cut(self, x: ArrayLike | None = None) -> None:
        """End an episode that is not done, as at a time limit.

        The last action learns its reward plus the future of `x`, the input that followed it. Without `x`, nothing.
        """
        if x is None:
            self._drop_episode()
        elif self._phase == GOING_ON:
            self._take_one_turn(CUT, x)
        else:
            raise RuntimeError("cut(x) must follow reward(..., done=False)")

    def start_condensation(self) -> None:
        """Stop crossover and mutation for good, so that further learning shrinks the population."""
        with self._turns.take(writing=True):
            self._counters["condensing"] = 1

    def payoffs(self, X: ArrayLike, *, n_jobs: int = 1) -> Array:
        """The prediction arrays, (rows, n_actions), with NaN for an action that no matching rule has.

        Where nothing matches at all, the closest rules answer.
        """
        inputs = self._senses.check_rows(X, learning=False)
        must_fit_in_memory(8 * len(inputs) * self.n_actions, "the payoffs", "pass fewer rows at a time")
        return self._predict_into(np.empty((len(inputs), self.n_actions)), inputs, n_jobs, lambda payoffs: payoffs)

    def predict(self, X: ArrayLike, *, n_jobs: int = 1) -> Array:
        """Each row's best action. One that no matching rule has counts with `initial_prediction`, as if covered."""

        def best(payoffs: Array) -> Array:
            return np.where(np.isnan(payoffs), self.params.initial_prediction, payoffs).argmax(axis=1)

        inputs = self._senses.check_rows(X, learning=False)
        return self._predict_into(np.empty(len(inputs), np.intp), inputs, n_jobs, best)

    def _predict_into(self, out: Array, inputs: Array, n_jobs: int, summary: Callable[[Array], Array]) -> Array:
        """Fill `out` with the `summary` of the prediction arrays, of which only a piece exists at a time."""
        threads = resolve_jobs(n_jobs, "n_jobs")

        def fill(rows: slice) -> None:
            piece = self._senses.prepare(inputs, rows)
            payoffs = np.empty((len(piece), self.n_actions))
            core.predict(core.predict_rows, piece, payoffs, np.empty(self.n_actions))
            out[rows] = summary(payoffs)

        with self._turns.take():
            core: Any = self._fitted_core()
            genes = self.macroclassifiers * self.n_inputs + _GENES_PER_ACTION * self.n_actions
            in_pieces(fill, len(inputs), genes, threads)
        return out

    @property
    def _phase(self) -> int:
        return int(self._buffers.memory.step["phase"])

    def _drop_episode(self) -> None:
        with self._turns.take(writing=True):
            self._buffers.memory.step["phase"] = IDLE

    def _checked_operators(self, operators: Operators | None) -> Operators:
        return checked_operators(self.params, operators)

    def _run(
        self, advance: Callable[[int, int], int], total: int, first: int, callback: Callback | None, every: int | None
    ) -> int:
        """`advance(done, count)` takes from 1 to `count` more rows or episodes, and returns their number."""
        self._require_operators()
        check_callback(callback)
        if self._phase != IDLE:
            raise RuntimeError("an episode of act() is under way: end it with reward(..., done=True) or cut()")
        period, done = whole_number("every", 1 if every is None else every, 1), 0
        while done < total:
            until_callback = period - (first + done) % period if callback and every else total
            done += advance(done, min(total - done, until_callback))
            if callback and (first + done) % period == 0 and callback(self):
                break
        self._warn(6)
        return done

    def _take_one_turn(self, phase: int, x: ArrayLike | None = None, explore: bool = False) -> None:
        self._require_operators()
        with self._turns.take(writing=True):
            memory, cursor = self._buffers.memory, self._hand.cursor
            if phase != ENDED:
                memory.seen[:] = self._senses.prepare_one(x)  # type: ignore[arg-type]
            cursor["done"], cursor["explore"] = 0, explore
            self._take_turns(self._hand, 1, phase)
        self._warn(7)

    def _take_turns(self, feed: Feed, most_steps: int, phase: int = IDLE) -> None:
        with self._turns.take(writing=True):
            recording = with_room(self._buffers.recording, self.iteration + most_steps)
            if recording is not self._buffers.recording:
                self._buffers = self._buffers._replace(recording=recording)
            self._buffers.run(feed, phase)

    def _warn(self, level: int) -> None:
        """`level` is the user's place on the stack."""
        if self.warns:
            self._watch.look_at(self._counters, self._buffers.memory.step, level)

    def __getstate__(self) -> dict[str, Any]:
        with self._turns.take():
            arrays = storage.export_arrays(self._buffers)
        return {
            "version": storage.STATE_VERSION,
            "params": dataclasses.asdict(self.params),
            "n_inputs": self.n_inputs,
            "n_actions": self.n_actions,
            "input_range": np.array(self.input_range),
            "seed": self.seed,
            "operators": self._layout.operators,
            **arrays,
        }

    @one_at_a_time
    def __setstate__(self, saved: dict[str, Any]) -> None:
        if saved["version"] != storage.STATE_VERSION:
            raise ValueError(f"this XCS was saved in format {saved['version']}; upgrade lcs_fast to read it")
        needed, operators = self._saved_operators(saved)
        arguments = {name: saved[name] for name in ("n_inputs", "n_actions", "input_range", "seed")}
        new = XCS(XCSParams(**saved["params"]), **arguments, operators=operators)
        new._layout = new._layout._replace(operators=needed)
        new._buffers = storage.import_arrays(new._layout, operators, saved)
        new._watch = Watch(new.params, new.n_actions, new._counters)
        self._become(new)

    def __repr__(self) -> str:
        return f"<XCS with {self.macroclassifiers} macroclassifiers after {self.iteration:,} exploring steps>"
