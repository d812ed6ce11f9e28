"""Calling a learner's compiled code in short chunks, between which Ctrl-C, callbacks and warnings get their turn."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import NotFittedError, warn, whole_number
from lcs_fast._base.guards import Turns, learning
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.operators import require_operators
from lcs_fast._base.pacing import Pace
from lcs_fast._compiler.templates import Template
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.curve import Recording
from lcs_fast.michigan.inputs import kernel_array
from lcs_fast.michigan.params import NEVER, Settings
from lcs_fast.michigan.state import REFUSED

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


def accepted(result: int) -> int:
    """Return the result of compiled code that was given checked samples."""
    if result == REFUSED:
        raise ValueError("the samples changed during the call, and now hold a bad value")
    return result


class Driver:
    """The part of a Michigan-style model that learns and predicts. The model sets the attributes below."""

    warns = True
    predicts_without_operators = False  # for an owner who knows that none of them takes part in a prediction

    _loop: ClassVar[Template]
    _settings: Settings
    _core: Core
    _recording: Recording
    _needed_operators: dict[str, Any]

    def __init__(self) -> None:
        self._pace = Pace(8, _LONGEST_CHUNK)
        self._prepared_until = 0
        self._turns = Turns()
        self._warned: set[type[Warning]] = set()
        self._last_look = 0, 0  # the iteration and the covers at the last look for endless covering

    @property
    def iteration(self) -> int:
        """How many samples XCSF or UCS has learned from, or how many exploring steps XCS has taken."""
        return int(self._core.counters["iteration"])

    @property
    def macroclassifiers(self) -> int:
        """How many distinct rules there are. The copies of a rule count as one."""
        return int(self._core.counters["macroclassifiers"])

    def _require_operators(self) -> None:
        if self._needed_operators:
            require_operators(self._needed_operators, self._core.operators)

    def _require_rules(self) -> None:
        if not self.predicts_without_operators:
            self._require_operators()
        if self.macroclassifiers == 0:
            raise NotFittedError(f"this {type(self).__name__} has learned nothing yet: call learn() first")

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
        return accepted(result)

    def _next_pause(self) -> int:
        """Return the next iteration after which the learner has something to do in Python."""
        return NEVER

    def _own_state(self) -> Any:
        """Return the tuple of arrays that the learner's loop needs beside the core."""
        raise NotImplementedError

    def _recover(self) -> None:
        """Leave the model usable after the user's code has failed within the loop. That iteration does not count."""
        if self._core.bound.failed:
            self._core.counters.iteration -= 1
            self._core.repair()

    def _in_pieces(self, predict: Callable[[slice], Any], rows: int, n_jobs: int = 1, effort: int = 1) -> list[Any]:
        """Return the predictions for pieces of the rows, which threads share and between which Ctrl-C gets through."""
        threads = resolve_jobs(n_jobs, "n_jobs")
        with self._turns.take():
            self._require_rules()
            genes = self.macroclassifiers * self._settings.n_inputs + _GENES_PER_ACTION * self._settings.n_actions
            step = max(min(max(20_000_000 // genes, 16), 8192) // effort, 1)
            pieces = [slice(start, start + step) for start in range(0, max(rows, 1), step)]
            if threads == 1 or len(pieces) == 1:
                return list(map(predict, pieces))
            with ThreadPoolExecutor(threads) as pool:
                return list(pool.map(predict, pieces))

    def _match_sets(self, template: Template, inputs: Array, *arguments: Any) -> Any:
        """Return a sparse array (rows, macroclassifiers), with 1 for the classifiers that predict each row.

        The template is called as (core, inputs, numbers, columns, starts, *arguments), and uses `list_members`.
        """
        from scipy.sparse import csr_array, vstack

        def match(rows: slice) -> Any:
            numbers = np.cumsum(self._core.classifiers.numerosity > 0, dtype=np.int32) - 1
            shape = len(inputs[rows]), self.macroclassifiers
            columns = np.empty(shape[0] * shape[1], np.int32)
            starts = np.zeros(shape[0] + 1, np.int32)
            self._core.predict(template, kernel_array(inputs[rows]), numbers, columns, starts, *arguments)
            columns = columns[: starts[-1]].copy()  # so that the unused room is freed
            return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=shape)

        return vstack(self._in_pieces(match, len(inputs)), format="csr")

    def _check_progress(self) -> None:
        """Warn if covering has been most of the work since the last look."""
        counters = self._core.counters
        iterations = counters["iteration"] - self._last_look[0]
        if iterations < _FEWEST_WATCHED:
            return
        share = (counters.covers - self._last_look[1]) / (iterations * self._covering_chances())
        self._last_look = counters.iteration, counters.covers
        is_full = counters.copies >= self._settings.population_size - 1
        if share > (0.5 if is_full else 0.95):
            self._warn_once(CoveringWarning, f"{min(share, 1):.0%} of the {self._covering_advice()}")

    def _covering_chances(self) -> int:
        """Return how many covers an iteration can need."""
        return (1 + self._settings.replay) * max(self._settings.n_actions, 1)

    def _covering_advice(self) -> str:
        """Return the words that follow "90% of the" in the warning about endless covering."""
        raise NotImplementedError

    def _warn_once(self, category: type[Warning], message: str) -> None:
        if self.warns and category not in self._warned:
            self._warned.add(category)
            warn(message, category)
