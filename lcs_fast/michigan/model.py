"""What the models of all Michigan-style learners share: their state, the driver of their loops, and their storage."""

import copy
import copyreg
import dataclasses
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import NotFittedError, resolve_seed, warn, whole_number
from lcs_fast._base.guards import Turns, learning, one_at_a_time
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.operators import Operators, check_description, check_operators, describe, require_operators
from lcs_fast._base.pacing import Pace
from lcs_fast._compiler.templates import Template
from lcs_fast._store.migrations import State
from lcs_fast.kernels.random import random_state
from lcs_fast.michigan import editing, storage
from lcs_fast.michigan.core import Core, new_classifiers
from lcs_fast.michigan.curve import CURVE_WINDOW, POINT_FIELDS, Recording, Window
from lcs_fast.michigan.inputs import MOST_INPUTS, InputSpace, check_range, kernel_array
from lcs_fast.michigan.params import NEVER, MichiganParams, Settings, new_settings
from lcs_fast.michigan.representations import REPRESENTATIONS
from lcs_fast.michigan.snapshot import Population
from lcs_fast.michigan.sockets import OPERATOR_NAMES
from lcs_fast.michigan.state import REFUSED, Counters
from lcs_fast.model import Model

Params = TypeVar("Params", bound=MichiganParams)
Callback = Callable[[Any], Any]

FEW_ROWS = 16  # they go to compiled code at once, which checks them
MOST_CONVERTED = 2**15  # rows of inputs at a time
_LONGEST_CHUNK = 2**18  # iterations
_CHUNKS_AHEAD = 64  # for which the loop is prepared, since they grow
# Iterations between two looks for a reason to warn. Short calls look only when the loop is prepared anew.
_FEWEST_WATCHED = 200
_MOST_UNWATCHED = 5000
_GENES_PER_ACTION = 100  # in sizing the pieces of a prediction, whose payoffs then take under 2 MB


class CoveringWarning(UserWarning):
    """Most inputs find no matching classifier, so the learner replaces rules instead of learning."""


def check_callback(callback: Callback | None) -> None:
    """Refuse a callback that cannot be called."""
    if not (callback is None or callable(callback)):
        raise TypeError(f"callback must be a function of the model, not {type(callback).__name__}")


def _accepted(result: int) -> int:
    """Return the result of compiled code that was given checked samples."""
    if result == REFUSED:
        raise ValueError("the samples changed during the call, and now hold a bad value")
    return result


class MichiganModel(Model, Generic[Params]):
    """The base of XCSF and XCS. It checks input, and feeds a learner's compiled loop in short chunks.

    A learner sets the class attributes below, and defines the methods that raise NotImplementedError.
    """

    warns = True

    _loop: ClassVar[Template]
    _params_class: ClassVar[Any]
    _settings_class: ClassVar[Any]
    _population_class: ClassVar[type[Population]] = Population
    _stored_sizes: ClassVar[tuple[str, ...]]  # the constructor's arguments that say how large the model is
    _window_class: ClassVar[type[Window]] = Window
    _point_fields: ClassVar[tuple[str, ...]] = POINT_FIELDS

    def __init__(
        self,
        params: Params | None,
        n_inputs: int,
        input_range: tuple[ArrayLike, ArrayLike],
        seed: int | None,
        operators: Operators | None,
        **sizes: int,
    ) -> None:
        if not isinstance(params, self._params_class | None):
            raise TypeError(f"params must be {self._params_class.__name__}, not {type(params).__name__}")
        n_inputs = whole_number("n_inputs", n_inputs, 1, MOST_INPUTS)
        self._params: Params = params.completed(n_inputs) if params else self._params_class.for_inputs(n_inputs)
        self._settings: Settings = new_settings(self._settings_class, self._params, n_inputs=n_inputs, **sizes)
        self.input_range = input_range
        self.seed = resolve_seed(seed)
        operators = self._checked_operators(operators)
        self._needed_operators = describe(operators)
        representation = REPRESENTATIONS[self._params.condition]
        classifiers = new_classifiers(representation, self._settings, operators)
        self._core = Core(representation, classifiers, Counters.new(), self._random_stream(0), operators)
        self._recording = self._new_recording()
        self._pace = Pace(8, _LONGEST_CHUNK)
        self._prepared_until = 0
        self._turns = Turns()
        self._warned: set[type[Warning]] = set()
        self._last_look = 0, 0  # the iteration and the covers at the last look for endless covering

    def _random_stream(self, number: int) -> Array:
        return random_state(np.random.SeedSequence(self.seed, spawn_key=(number,)))

    def _new_recording(self) -> Recording:
        first_column = len(self._point_fields)
        points = np.zeros((0, first_column + len(self._needed_operators.get("columns", ()))))
        return Recording(self._window_class.new(), points, first_column)

    # What a user reads and assigns.

    @property
    def params(self) -> Params:
        """The parameters, which cannot change."""
        return self._params

    @property
    def n_inputs(self) -> int:
        """How many inputs the conditions see."""
        return self._settings.n_inputs

    @property
    def input_range(self) -> tuple[Array, Array]:
        """(low, high), each with one number per input."""
        return self._space.low, self._space.high

    @input_range.setter
    def input_range(self, ends: tuple[ArrayLike, ArrayLike]) -> None:
        self._space = InputSpace(*check_range(ends, self.n_inputs), self._settings.binary)

    @property
    def iteration(self) -> int:
        """How many samples XCSF has learned from, or how many exploring steps XCS has taken."""
        return int(self._core.counters["iteration"])

    @property
    def macroclassifiers(self) -> int:
        """How many distinct classifiers there are."""
        return int(self._core.counters["macroclassifiers"])

    @property
    def condensing(self) -> bool:
        """Whether condensation has begun."""
        return bool(self._core.counters["condensing"])

    @property
    def population(self) -> Any:
        """A read-only copy of the macroclassifiers: a `Population`, or for XCS a `RulePopulation`.

        Assign one, or a dictionary with some of its arrays, to go on from those classifiers. They are checked first,
        and identical ones are merged. A dictionary needs `centres` and `stretches`, or for bits `conditions`, which
        may be strings such as "01#". XCS also needs `action`, and takes `prediction` in place of `weights`.
        """
        with self._turns.take():
            pop = self._core.classifiers
            slots = np.flatnonzero(pop.numerosity)
            fields = dict(zip(self.operators.fields, pop.fields[:, slots], strict=True))
            return self._population_class(self.params.condition, **self._rows(slots), fields=fields)

    @population.setter
    def population(self, classifiers: Population | Mapping[str, Any]) -> None:
        with self._turns.take(writing=True):
            arrays = editing.as_arrays(classifiers, self._core, self.params)
            self._restore(self._edited(self.to_state(), arrays))

    @property
    def operators(self) -> Operators:
        """A loaded model must be given the ones that it was saved with. For others, make a model from `population`."""
        return self._core.operators

    @operators.setter
    def operators(self, operators: Operators) -> None:
        operators = self._checked_operators(operators)
        require_operators(self._needed_operators, operators)
        with self._turns.take(writing=True):
            self._core = dataclasses.replace(self._core, operators=operators)

    @property
    def needed_operators(self) -> dict[str, Any]:
        """What a model file records of the operators: each function's name, and the fields and columns."""
        return copy.deepcopy(self._needed_operators)

    def _rows(self, slots: Array) -> dict[str, Array]:
        return storage.read_rows(self._core, slots)

    def _curve_arrays(self) -> dict[str, Any]:
        """Return a copy of each field of the curve's points, with `iteration` and the user's `columns`."""
        with self._turns.take():
            count = self.iteration // CURVE_WINDOW
            series = self._recording.points[:count].T.copy()
        arrays: dict[str, Any] = dict(zip(self._point_fields, series, strict=False))
        columns = series[len(arrays) :]
        return arrays | {
            "iteration": CURVE_WINDOW * np.arange(1, count + 1),
            "macroclassifiers": arrays["macroclassifiers"].astype(np.int64),
            "columns": dict(zip(self._needed_operators.get("columns", ()), columns, strict=True)),
        }

    def _checked_operators(self, given: Operators | None) -> Operators:
        operators = check_operators(given, type(self).__name__, OPERATOR_NAMES)
        subsumes = self._settings.subsumption or self._settings.action_set_subsumption
        if operators.distance and subsumes and not operators.holds:
            raise ValueError("a shape of your own needs holds as well as distance, unless subsumption is False")
        return operators

    def _require_operators(self) -> None:
        if self._needed_operators:
            require_operators(self._needed_operators, self.operators)

    # Learning and predicting.

    def _run(
        self, advance: Callable[[int, int], int], total: int, first: int, callback: Callback | None, every: int | None
    ) -> int:
        """Learn `total` more rows or episodes, unless the callback stops the run, and return how many were learned.

        `advance(done, count)` learns from 1 to `count` of them and returns their number. `every` counts from `first`.
        """
        self._require_operators()
        check_callback(callback)
        period = whole_number("every", 1 if every is None else every, 1)
        done = 0
        while done < total:
            until_callback = period - (first + done) % period if callback and every else total
            done += advance(done, min(total - done, until_callback))
            if callback and (first + done) % period == 0 and callback(self):
                break
        if self._prepared_until > self.iteration + _MOST_UNWATCHED:
            self._core.calls.pop(self._loop, None)  # so that short calls do not go unwatched for as long
        self._check_progress()
        return done

    def _attempt(self, template: Template, *arguments: Any) -> int:
        """Make a short call of compiled code with no checks in Python, or return REFUSED with nothing changed.

        It is refused unless a checked call has made it ready, and while any other call is under way. Compiled code
        refuses bad values, and iterations beyond the prepared ones. The caller then takes the checked way.
        """
        turns = self._turns
        with turns.brief:
            call = self._core.calls.get(template)
            if call is None or id(self) in learning or (turns.queue and turns.is_wanted()):
                return REFUSED
            try:
                return call(*arguments)
            except Exception:
                try:
                    with self._core.bound.blaming():
                        raise
                finally:
                    if template is self._loop:
                        self._recover()

    def _iterate(self, most_iterations: int, *arguments: Any) -> int:
        """Call the loop as (core, prepared, *arguments), for so many iterations at most.

        `prepared` is a handle of the last iteration that the loop may run, the recording, and the learner's own state.
        """
        with self._turns.take(writing=True):
            core = self._core
            now = self.iteration
            if self._loop not in core.calls or now + most_iterations > self._prepared_until:
                self._require_operators()
                unwatched = min(now + _FEWEST_WATCHED, _MOST_UNWATCHED)
                until = min(now + max(_CHUNKS_AHEAD * most_iterations, unwatched), self._next_pause())
                core.calls.pop(self._loop, None)  # it is ready again only when all is in step, even after Ctrl-C
                self._prepared_until = until
                self._recording = self._recording.with_room(until)
                core.prepare(self._loop, (until, self._recording, self._own_state()), *arguments)
            try:
                result = core.run(self._loop, *arguments)
            except Exception:
                self._recover()
                raise
        return _accepted(result)

    def _next_pause(self) -> int:
        """Return the next iteration after which the learner has something to do in Python."""
        return NEVER

    def _own_state(self) -> Any:
        """Return the tuple of arrays that the learner's loop needs beside the core."""
        raise NotImplementedError

    def _recover(self) -> None:
        """Leave the model usable after the user's code has failed within the loop. That iteration does not count."""
        raise NotImplementedError

    def _predict(self, template: Template, inputs: Array, *tables: Array, n_jobs: int = 1, effort: int = 1) -> None:
        """Call a template as (core, ends, inputs, *tables), which returns REFUSED if an input is bad.

        The tables are for results and further inputs. Each has a row for each of `inputs`, or none.
        """
        ends = self._space.ends
        is_short = len(inputs) <= FEW_ROWS and n_jobs == 1
        if is_short and self._attempt(template, ends, kernel_array(inputs), *tables) != REFUSED:
            return
        self._check_queries(inputs, *tables)

        def predict(rows: slice) -> None:
            _accepted(self._core.predict(template, ends, kernel_array(inputs[rows]), *(part[rows] for part in tables)))

        self._in_pieces(predict, len(inputs), n_jobs, effort)

    def _check_queries(self, inputs: Array, *tables: Array) -> None:
        """Raise an error that names a cell for which nothing can be predicted, if there is one."""
        self._space.check(inputs, learning=False)

    def _shaped_for(self, X: ArrayLike, results: Array) -> Any:
        """Return the results for the rows of `X`, without the axis of the rows if `X` is a sample that lacks it."""
        return results[0] if len(results) == 1 and np.asarray(X).ndim <= self._space.sample_axes else results

    def _in_pieces(self, predict: Callable[[slice], Any], rows: int, n_jobs: int = 1, effort: int = 1) -> list[Any]:
        """Return the predictions for pieces of the rows, which threads share and between which Ctrl-C gets through."""
        threads = resolve_jobs(n_jobs, "n_jobs")
        with self._turns.take():
            self._require_operators()
            if self.macroclassifiers == 0:
                raise NotFittedError(f"this {type(self).__name__} has learned nothing yet: call learn() first")
            genes = self.macroclassifiers * self.n_inputs + _GENES_PER_ACTION * self._settings.n_actions
            step = max(min(max(20_000_000 // genes, 16), 8192) // effort, 1)
            pieces = [slice(start, start + step) for start in range(0, max(rows, 1), step)]
            if threads == 1 or len(pieces) == 1:
                return list(map(predict, pieces))
            with ThreadPoolExecutor(threads) as pool:
                return list(pool.map(predict, pieces))

    def _check_progress(self) -> None:
        """Warn if covering has been most of the work since the last look."""
        counters = self._core.counters
        iterations = counters["iteration"] - self._last_look[0]
        if iterations < _FEWEST_WATCHED:
            return
        share = (counters.covers - self._last_look[1]) / iterations / max(self._settings.n_actions, 1)
        self._last_look = counters.iteration, counters.covers
        is_full = counters.copies >= self.params.population_size - 1
        if share > (0.5 if is_full else 0.95):
            self._warn_once(CoveringWarning, f"{min(share, 1):.0%} of the {self._covering_advice()}")

    def _covering_advice(self) -> str:
        """Return the words that follow "90% of the" in the warning about endless covering."""
        raise NotImplementedError

    def _warn_once(self, category: type[Warning], message: str) -> None:
        if self.warns and category not in self._warned:
            self._warned.add(category)
            warn(message, category)

    # Storage.

    def to_state(self) -> State:
        with self._turns.take():
            slots = np.flatnonzero(self._core.classifiers.numerosity)
            return {
                "params": dataclasses.asdict(self.params),
                **{name: getattr(self, name) for name in self._stored_sizes},
                "input_range": np.array(self.input_range),
                "seed": self.seed,
                "operators": self._needed_operators,
                **self._rows(slots),
                **storage.export_core(self._core, slots, self._recording),
                **self._export_own(),
            }

    @classmethod
    def from_state(cls, state: State) -> Self:
        needed = check_description(state["operators"], OPERATOR_NAMES)
        # Until it is given its operators, a model has their fields, so that it can be inspected.
        operators = state.get("code") or Operators(
            fields=needed.get("fields", {}), n_weights=needed.get("n_weights", 1)
        )
        arguments = {name: state[name] for name in (*cls._stored_sizes, "input_range", "seed")}
        # A user's subclass may have another constructor, so that of the learner itself is called.
        learner: Any = next(base for base in cls.__mro__ if "_stored_sizes" in vars(base))
        model = cls.__new__(cls)
        learner.__init__(model, cls._params_class(**state["params"]), **arguments, operators=operators)
        model._needed_operators = needed
        model._restore(state)
        return model

    def _restore(self, state: State) -> None:
        """Check what was learned in a state, and take it over in one step, so that an interruption mixes nothing."""
        core = storage.import_core(self._core, state)
        recording = storage.import_recording(self._new_recording(), core.counters.iteration, state)
        last_look = core.counters.iteration, core.counters.covers
        vars(self).update(self._import_own(core, state), _core=core, _recording=recording, _last_look=last_look)

    def _export_own(self) -> State:
        """Return what the learner stores beside the core."""
        raise NotImplementedError

    def _import_own(self, core: Core, state: State) -> dict[str, Any]:
        """Return the learner's own attributes, by name, from a state that may be damaged."""
        raise NotImplementedError

    def _edited(self, state: State, arrays: dict[str, Any]) -> State:
        """Return the state with the user's classifiers."""
        return editing.with_classifiers(state, arrays, self._core, self.params)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Unlike a model file, a pickle or a copy also takes the operators themselves."""
        state = self.export_state()
        if self._needed_operators and describe(self.operators) == self._needed_operators:
            state["code"] = self.operators
        return copyreg.__newobj__, (type(self),), state  # type: ignore[attr-defined]

    @one_at_a_time
    def __setstate__(self, state: State) -> None:
        new = self.import_state(state)
        new._turns = vars(self).get("_turns", new._turns)  # another thread may be predicting
        with new._turns.take(writing=True):
            vars(self).update(vars(new))
