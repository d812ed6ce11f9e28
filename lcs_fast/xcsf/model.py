"""The Python face of XCSF: it checks input and feeds the compiled loop in short chunks."""

import dataclasses
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, matrix, refuse_cells
from lcs_fast._base.checks import NotFittedError, resolve_seed, whole_number
from lcs_fast._base.guards import Turns, one_at_a_time
from lcs_fast._base.machine import resolve_jobs
from lcs_fast.kernels.index import share_index
from lcs_fast.kernels.random import random_state
from lcs_fast.xcsf import buffers, sampling, storage
from lcs_fast.xcsf.buffers import CURVE_WINDOW
from lcs_fast.xcsf.condensation import condensed
from lcs_fast.xcsf.inputs import bounded, check_range, kernel_array
from lcs_fast.xcsf.loop import learn_rows, predict_rows
from lcs_fast.xcsf.params import XCSFParams
from lcs_fast.xcsf.snapshot import LearningCurve, Population, unit_volume
from lcs_fast.xcsf.stability import DivergenceWatch

Callback = Callable[["XCSF"], Any]
Samples = tuple[Array, Array, Array]  # condition inputs in the unit cube, predictor inputs, targets

STATE_VERSION = 1
_LONGEST_CHUNK = 2**15  # rows; bounds the converted copy of the inputs
_CHUNK_SECONDS = 0.03  # Ctrl-C is noticed between chunks
_FARTHEST_INPUT = 1e6  # prediction extrapolates up to this many ranges away, then holds the value


class CoveringWarning(UserWarning):
    """Most inputs find no matching classifier, so XCSF replaces rules instead of learning."""


class XCSF:
    """Approximates a function of `n_inputs` variables online, with overlapping local models.

    `input_range` is (low, high), each a number or one per input. With `n_predictor_inputs`, the local models
    get an input of their own, passed as `predictor_inputs`. Without a `seed`, one is drawn and kept in `seed`.
    """

    def __init__(
        self,
        params: XCSFParams | None = None,
        n_inputs: int = 1,
        *,
        n_outputs: int = 1,
        n_predictor_inputs: int | None = None,
        input_range: tuple[ArrayLike, ArrayLike] = (0.0, 1.0),
        seed: int | None = None,
    ) -> None:
        if not isinstance(params, XCSFParams | None):
            raise TypeError(f"params must be XCSFParams, not {type(params).__name__}")
        self._params = params or XCSFParams()
        self._n_inputs = whole_number("n_inputs", n_inputs, 1, 10_000)
        self._n_outputs = whole_number("n_outputs", n_outputs, 1, 10_000)
        centred = n_predictor_inputs is None
        self._n_predictor_inputs = None if centred else whole_number("n_predictor_inputs", n_predictor_inputs, 1)
        self.input_range = input_range
        self.seed = resolve_seed(seed)
        self._settings = buffers.make_settings(self._params, self.n_inputs, centred)
        self._shapes = buffers.slot_shapes(
            self._params, self.n_inputs, self.n_outputs, self.n_predictor_inputs or self.n_inputs
        )
        random = random_state(np.random.SeedSequence(self.seed, spawn_key=(0,)))
        self._state = buffers.new_state(self._settings, self._shapes, random)
        self._work = buffers.new_workspace(self._state)
        self._curve = np.zeros((0, 3))
        self._chunk, self._turns, self._watch = 8, Turns(), DivergenceWatch(self._params)
        self._covering_mark: tuple[int, int] | None = (0, 0)  # iteration and covers; None silences the warning

    @property
    def params(self) -> XCSFParams:
        return self._params

    @property
    def n_inputs(self) -> int:
        return self._n_inputs

    @property
    def n_outputs(self) -> int:
        return self._n_outputs

    @property
    def n_predictor_inputs(self) -> int | None:
        return self._n_predictor_inputs

    @property
    def input_range(self) -> tuple[Array, Array]:
        return self._input_range

    @input_range.setter
    def input_range(self, ends: tuple[ArrayLike, ArrayLike]) -> None:
        self._input_range = check_range(ends, self.n_inputs)

    @property
    def iteration(self) -> int:
        """How many samples the model has learned from."""
        return int(self._state.counts[buffers.ITERATION])

    @property
    def macroclassifiers(self) -> int:
        return int(self._state.counts[buffers.MACROCLASSIFIERS])

    @property
    def condensing(self) -> bool:
        return bool(self._state.counts[buffers.CONDENSING])

    @property
    def population(self) -> Population:
        """A read-only copy of the macroclassifiers."""
        names = [field.name for field in dataclasses.fields(Population)[1:]]
        with self._turns.take():
            pop = self._state.classifiers
            slots = np.flatnonzero(pop.numerosity)
            return Population(self.params.condition, *(getattr(pop, name)[slots] for name in names))

    @property
    def curve(self) -> LearningCurve:
        with self._turns.take():
            error, size, volume = self._curve[: self.iteration // CURVE_WINDOW].T.copy()
        with np.errstate(over="ignore"):
            volume[np.isfinite(volume)] *= unit_volume(self.params.condition, self.n_inputs)
        return LearningCurve(CURVE_WINDOW * np.arange(1, len(error) + 1), error, size.astype(np.int64), volume)

    @one_at_a_time
    def learn(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        predictor_inputs: ArrayLike | None = None,
        callback: Callback | None = None,
        every: int | None = 1000,
    ) -> Array:
        """Run one iteration per row, in order, and return each row's error before learning from it.

        `callback(model)` is called whenever `iteration` reaches a multiple of `every`, or with None every few
        milliseconds. If it returns a true value the run stops, and the errors so far are returned.
        """
        inputs, own_inputs, targets = self._check_samples(X, predictor_inputs, y)
        errors, first = np.empty(len(inputs)), self.iteration

        def take(count: int) -> Samples:
            rows = slice(self.iteration - first, self.iteration - first + count)
            if rows.start:
                try:
                    self._check_samples(inputs[rows], None if own_inputs is None else own_inputs[rows], targets[rows])
                except ValueError as error:
                    raise ValueError(f"the samples from row {rows.start} changed during the call: {error}") from None
            return *self._prepare(inputs, own_inputs, rows), kernel_array(targets[rows])

        self._run(take, len(inputs), errors, callback, every)
        return errors[: self.iteration - first]

    @one_at_a_time
    def learn_function(
        self,
        function: Callable[..., Any],
        iterations: int,
        *,
        callback: Callback | None = None,
        every: int | None = 1000,
    ) -> None:
        """Learn from `iterations` more uniform samples of `function` over `input_range`.

        An `@njit` function gets one point, (n,); any other gets many, (rows, n). Errors go to `curve`.
        """
        if self.n_predictor_inputs is not None:
            raise ValueError("a model with predictor inputs of its own learns from arrays: use learn()")
        current, points, values = -1, np.empty(0), np.empty(0)

        def take(count: int) -> Samples:
            nonlocal current, points, values
            block, start = divmod(self.iteration, sampling.BLOCK)
            if block != current:
                points, values = sampling.sample_block(function, self.seed, block, *self.input_range, self.n_outputs)
                # Copied, since the function may reuse its array when a callback calls it.
                current, values = block, kernel_array(bounded("the function's result", values)).copy()
            rows = slice(start, start + count)
            return points[rows], points[rows], values[rows]

        self._run(take, whole_number("iterations", iterations, 0, 2**62), None, callback, every)

    def start_condensation(self) -> None:
        """Stop crossover and mutation for good, so that further learning shrinks the population."""
        with self._turns.take(writing=True):
            if not self.condensing:
                arrays = condensed(self.params, storage.export_arrays(self._state), self.population)
                # One assignment, so that an interruption leaves either the old state or the new.
                self._state = storage.import_arrays(self._settings, self._shapes, arrays)

    def predict(self, X: ArrayLike, *, predictor_inputs: ArrayLike | None = None, n_jobs: int = 1) -> Array:
        """The model's outputs, (rows,) or (rows, n_outputs). Where nothing matches, the closest rules answer."""
        if self.iteration == 0:
            raise NotFittedError("this XCSF has learned nothing yet: call learn() first")
        inputs, own_inputs = self._check_inputs(X, predictor_inputs)
        out = np.empty((len(inputs), self.n_outputs))
        step = int(np.clip(2e7 // (self.macroclassifiers * self.n_inputs), 16, 8192))

        def fill(start: int) -> None:
            state = self._state._replace(index=share_index(self._state.index))
            rows = slice(start, start + step)
            unit, own = self._prepare(inputs, own_inputs, rows)
            unit = np.clip(unit, -_FARTHEST_INPUT, _FARTHEST_INPUT)
            own = unit if own_inputs is None else own
            predict_rows(self._settings, state, buffers.new_workspace(state), unit, own, out[rows])

        starts = range(0, len(inputs), step)
        threads = resolve_jobs(n_jobs, "n_jobs")
        with self._turns.take():
            if threads == 1:
                list(map(fill, starts))
            else:
                with ThreadPoolExecutor(threads) as pool:
                    list(pool.map(fill, starts))
        return out[:, 0] if self.n_outputs == 1 else out

    def _check_inputs(self, X: ArrayLike, predictor_inputs: ArrayLike | None) -> tuple[Array, Array | None]:
        inputs = matrix("X", X, self.n_inputs)
        if (predictor_inputs is None) != (self.n_predictor_inputs is None):
            raise ValueError("pass predictor_inputs if, and only if, the model has n_predictor_inputs")
        if predictor_inputs is None or self.n_predictor_inputs is None:
            return inputs, None
        own = matrix("predictor_inputs", predictor_inputs, self.n_predictor_inputs)
        if len(own) != len(inputs):
            raise ValueError(f"X has {len(inputs)} rows but predictor_inputs has {len(own)}")
        return inputs, bounded("predictor_inputs", own, 1e12)

    def _check_samples(
        self, X: ArrayLike, predictor_inputs: ArrayLike | None, y: ArrayLike
    ) -> tuple[Array, Array | None, Array]:
        inputs, own_inputs = self._check_inputs(X, predictor_inputs)
        low, high = self.input_range
        refuse_cells("X", inputs, (inputs < low) | (inputs > high), "lies outside input_range")
        targets = bounded("y", matrix("y", y, self.n_outputs))
        if len(targets) != len(inputs):
            raise ValueError(f"X has {len(inputs)} rows but y has {len(targets)}")
        return inputs, own_inputs, targets

    def _prepare(self, inputs: Array, own_inputs: Array | None, rows: slice) -> tuple[Array, Array]:
        low, high = self.input_range
        unit = kernel_array(inputs[rows])
        if low.any() or (high != 1).any():
            with np.errstate(over="ignore"):
                unit = (unit - low) / (high - low)
        return unit, unit if own_inputs is None else kernel_array(own_inputs[rows])

    def _run(
        self,
        take: Callable[[int], Samples],
        total: int,
        errors: Array | None,
        callback: Callback | None,
        every: int | None,
    ) -> None:
        """Feed the loop `total` samples. `take(count)` returns from 1 to `count` of the next ones."""
        if every is not None:
            whole_number("every", every, 1)
        first = self.iteration
        while (done := self.iteration - first) < total:
            count = min(total - done, self._chunk)
            if callback and every:
                count = min(count, every - self.iteration % every)
            if (start := self.params.condensation_start) is not None and self.iteration < start:
                count = min(count, start - self.iteration)
            samples = take(count)
            if start is not None and self.iteration >= start:
                self.start_condensation()
            count = len(samples[0])
            chunk_errors = np.empty(count) if errors is None else errors[done : done + count]
            self._learn_chunk(samples, chunk_errors)
            self._watch.look_at(samples[2], chunk_errors)
            if callback and self.iteration % (every or 1) == 0 and callback(self):
                break
        self._warn_if_only_covering()

    def _learn_chunk(self, samples: Samples, errors: Array) -> None:
        points = (self.iteration + len(errors)) // CURVE_WINDOW
        if points > len(self._curve):
            self._curve = np.concatenate([self._curve, np.zeros((points, 3))])
        with self._turns.take(writing=True):
            started = time.perf_counter()
            learn_rows(self._settings, self._state, self._work, *samples, errors, self._curve)
        affordable = len(errors) * _CHUNK_SECONDS / max(time.perf_counter() - started, 1e-6)
        self._chunk = int(max(1, min(affordable, 4 * self._chunk, _LONGEST_CHUNK)))

    def _warn_if_only_covering(self) -> None:
        if self._covering_mark is None or self.iteration - self._covering_mark[0] < 200:
            return
        mark = self.iteration, int(self._state.counts[buffers.COVERS])
        share = (mark[1] - self._covering_mark[1]) / (mark[0] - self._covering_mark[0])
        full = self._state.counts[buffers.COPIES] >= self.params.population_size - 1
        self._covering_mark = mark
        if share > (0.5 if full else 0.95):
            self._covering_mark = None
            warnings.warn(
                f"{share:.0%} of the samples matched no classifier, so XCSF covers instead of learning. Raise "
                "min_stretch (1 spans the input range for rectangles, sqrt(n_inputs) for the other shapes) "
                "or population_size.",
                CoveringWarning,
                stacklevel=5,
            )

    def __getstate__(self) -> dict[str, Any]:
        with self._turns.take():
            curve, arrays = self._curve[: self.iteration // CURVE_WINDOW].copy(), storage.export_arrays(self._state)
        return {
            "version": STATE_VERSION,
            "params": dataclasses.asdict(self.params),
            "n_inputs": self.n_inputs,
            "n_outputs": self.n_outputs,
            "n_predictor_inputs": self.n_predictor_inputs,
            "input_range": np.array(self.input_range),
            "seed": self.seed,
            "curve": curve,
            **arrays,
        }

    @one_at_a_time
    def __setstate__(self, saved: dict[str, Any]) -> None:
        if saved["version"] != STATE_VERSION:
            raise ValueError(f"this XCSF was saved in format {saved['version']}; upgrade lcs_fast to read it")
        arguments = ("n_inputs", "n_outputs", "n_predictor_inputs", "input_range", "seed")
        new = XCSF(XCSFParams(**saved["params"]), **{name: saved[name] for name in arguments})
        new._state = storage.import_arrays(new._settings, new._shapes, saved)
        new._curve = kernel_array(saved["curve"])
        if new._curve.shape != (new.iteration // CURVE_WINDOW, 3):
            raise ValueError("the learning curve does not fit the number of iterations")
        new._covering_mark = new.iteration, int(new._state.counts[buffers.COVERS])
        new._watch.scale = float(np.median(abs(saved["weights"]).max(axis=(1, 2)))) if new.iteration else 0.0
        new._turns = vars(self).get("_turns", new._turns)  # another thread may be predicting
        with new._turns.take(writing=True):
            vars(self).update(vars(new))

    def __repr__(self) -> str:
        return f"<XCSF with {self.macroclassifiers} macroclassifiers after {self.iteration:,} iterations>"
