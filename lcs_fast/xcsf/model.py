"""The Python face of XCSF: it checks input and feeds the compiled loop in short chunks."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, matrix
from lcs_fast._base.checks import resolve_seed, whole_number
from lcs_fast._base.guards import Turns, one_at_a_time
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.operators import Operators, describe
from lcs_fast._base.pacing import Pace
from lcs_fast.kernels.random import random_state
from lcs_fast.michigan import sampling
from lcs_fast.michigan.curve import with_room
from lcs_fast.michigan.inputs import Spaces, bounded, check_range, kernel_array
from lcs_fast.michigan.model import MichiganModel
from lcs_fast.michigan.snapshot import Population, living_rows
from lcs_fast.michigan.sockets import check_for_michigan
from lcs_fast.xcsf import storage
from lcs_fast.xcsf.buffers import XCSFBuffers, make_layout
from lcs_fast.xcsf.condensation import condensing
from lcs_fast.xcsf.loop import learn_rows
from lcs_fast.xcsf.params import XCSFParams
from lcs_fast.xcsf.predicting import jacobians, match_sets, predictions
from lcs_fast.xcsf.snapshot import LearningCurve, curve_of
from lcs_fast.xcsf.watching import DivergenceWatch, covering_watch

Callback = Callable[["XCSF"], Any]
Samples = tuple[Array, Array, Array, Array]  # conditions' inputs in the unit cube, predictors' inputs, targets, noise

_LONGEST_CHUNK = 2**15  # rows; bounds the converted copy of the inputs
_NO_NOISE = np.empty((0, 0))


class XCSF(MichiganModel):
    """Approximates a function online, with overlapping local models (Stalph et al. 2012).

    Parameters
    ----------
    params : XCSFParams, optional
        By default `XCSFParams.for_inputs(n_inputs)`.
    n_inputs, n_outputs : int
        The function's numbers of variables and of values.
    n_predictor_inputs : int, optional
        Gives the local models an input of their own, passed as `predictor_inputs`.
    input_range : (low, high)
        Each one number, or one per input.
    seed : int, optional
        Without one, a seed is drawn and kept in the attribute `seed`.
    operators : Operators, optional
        Your own compiled functions for any of the steps.

    Attributes
    ----------
    warns : bool
        Whether to warn of endless covering and of unstable local models.
    """

    _buffers: XCSFBuffers

    def __init__(
        self,
        params: XCSFParams | None = None,
        n_inputs: int = 1,
        *,
        n_outputs: int = 1,
        n_predictor_inputs: int | None = None,
        input_range: tuple[ArrayLike, ArrayLike] = (0.0, 1.0),
        seed: int | None = None,
        operators: Operators | None = None,
    ) -> None:
        if not isinstance(params, XCSFParams | None):
            raise TypeError(f"params must be XCSFParams, not {type(params).__name__}")
        self._params = params = params or XCSFParams.for_inputs(n_inputs)
        n, outputs = whole_number("n_inputs", n_inputs, 1, 10_000), whole_number("n_outputs", n_outputs, 1, 10_000)
        own = None if n_predictor_inputs is None else whole_number("n_predictor_inputs", n_predictor_inputs, 1)
        self._spaces, self.seed = Spaces(n, outputs, own, check_range(input_range, n)), resolve_seed(seed)
        operators = self._checked_operators(operators)
        self._layout = make_layout(params, n, outputs, own, describe(operators))
        random = random_state(np.random.SeedSequence(self.seed, spawn_key=(0,)))
        self._buffers = storage.new_buffers(params, self._layout, operators, random)
        self._pace, self._turns = Pace(8, _LONGEST_CHUNK), Turns()
        self._watches = covering_watch(params, self._counters), DivergenceWatch(params)

    @property
    def params(self) -> XCSFParams:
        """The settings, which cannot change."""
        return self._params

    @property
    def n_inputs(self) -> int:
        """How many inputs the conditions see."""
        return self._spaces.n_inputs

    @property
    def n_outputs(self) -> int:
        """How many values the local models predict."""
        return self._spaces.n_outputs

    @property
    def n_predictor_inputs(self) -> int | None:
        """How many inputs of their own the local models have, or None if they see the conditions' inputs."""
        return self._spaces.n_predictor_inputs

    @property
    def input_range(self) -> tuple[Array, Array]:
        """(low, high), each with one number per input."""
        return self._spaces.input_range

    @input_range.setter
    def input_range(self, ends: tuple[ArrayLike, ArrayLike]) -> None:
        self._spaces = dataclasses.replace(self._spaces, input_range=check_range(ends, self.n_inputs))

    @property
    def population(self) -> Population:
        """A read-only copy of the macroclassifiers.

        Assign a `Population`, or a dictionary with any of its arrays but at least `centres` and `stretches`, to go on
        from those classifiers. They are checked first, and identical conditions are merged.
        """
        with self._turns.take():
            return Population(
                self.params.condition, **living_rows(self._buffers.core.state.classifiers, self.operators.fields)
            )

    @population.setter
    def population(self, classifiers: Population | Mapping[str, Any]) -> None:
        with self._turns.take(writing=True):
            self._buffers = storage.with_population(self._buffers, self.params, self._layout, classifiers)

    @property
    def curve(self) -> LearningCurve:
        """A copy of the learning curve."""
        columns = self._layout.operators.get("columns", [])
        with self._turns.take():
            return curve_of(self._buffers.recording, self.iteration, self.params.condition, self.n_inputs, columns)

    @one_at_a_time
    def learn(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        predictor_inputs: ArrayLike | None = None,
        callback: Callback | None = None,
        every: int | None = 1000,
        noise_free: ArrayLike | None = None,
    ) -> Array:
        """Run one iteration per row, in order, and return each row's error before learning from it.

        `callback(model)` is called whenever `iteration` reaches a multiple of `every`, or with None every few
        milliseconds. If it returns a true value the run stops, and the errors so far are returned.

        With `noise_free`, the values of `y` without their noise, these errors and the curve's are measured against
        those. The model learns from `y` alone.
        """
        spaces = self._spaces
        inputs, own_inputs, targets = spaces.check_samples(X, predictor_inputs, y)
        noise = _NO_NOISE if noise_free is None else spaces.noise_in(targets, noise_free)
        errors, first = np.empty(len(inputs)), self.iteration

        def take(count: int) -> Samples:
            rows = slice(self.iteration - first, self.iteration - first + count)
            if callback and rows.start:
                try:
                    spaces.check_samples(inputs[rows], None if own_inputs is None else own_inputs[rows], targets[rows])
                except ValueError as error:
                    raise ValueError(f"the samples from row {rows.start} changed during the call: {error}") from None
            return *spaces.prepare(inputs, own_inputs, rows), kernel_array(targets[rows]), noise[rows]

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
        `callback` and `every` are as for `learn`.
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
            return points[rows], points[rows], values[rows], _NO_NOISE

        self._run(take, whole_number("iterations", iterations, 0, 2**62), None, callback, every)

    def start_condensation(self) -> None:
        """Stop crossover and mutation for good, so that further learning shrinks the population."""
        self._require_operators()
        with self._turns.take(writing=True):
            if not self.condensing:
                self._buffers = self._buffers._replace(core=condensing(self._buffers.core, self.params))

    def predict(self, X: ArrayLike, *, predictor_inputs: ArrayLike | None = None, n_jobs: int = 1) -> Array:
        """The model's outputs, (rows,) or (rows, n_outputs). Where nothing matches, the closest rules answer."""
        inputs, threads = self._spaces.check_inputs(X, predictor_inputs), resolve_jobs(n_jobs, "n_jobs")
        with self._turns.take():
            out = predictions(self._fitted_core(), self._spaces, *inputs, threads)
        return out[:, 0] if self.n_outputs == 1 else out

    def jacobian(self, X: ArrayLike, *, predictor_inputs: ArrayLike | None = None) -> Array:
        """The derivatives of the local model that is mixed at each row, (rows, n_outputs, n_inputs), in X's units.

        For a model with predictor inputs they are with respect to those, at `predictor_inputs` or else at 0.
        """
        if predictor_inputs is None and self.n_predictor_inputs:
            predictor_inputs = np.zeros((len(matrix("X", X, self.n_inputs)), self.n_predictor_inputs))
        inputs = self._spaces.check_inputs(X, predictor_inputs)
        with self._turns.take():
            return jacobians(self._fitted_core(), self._spaces, *inputs)

    def match_sets(self, X: ArrayLike) -> Any:
        """A sparse array (rows, macroclassifiers), with 1 for the classifiers that are mixed at each row."""
        points = self._spaces.prepare(matrix("X", X, self.n_inputs), None, slice(None))[0]
        with self._turns.take():
            return match_sets(self._fitted_core(), points)

    _match_sets = match_sets  # MOVED

    def _checked_operators(self, operators: Operators | None) -> Operators:
        return check_for_michigan(operators, "XCSF", self.params.subsumption)

    def _run(
        self,
        take: Callable[[int], Samples],
        total: int,
        errors: Array | None,
        callback: Callback | None,
        every: int | None,
    ) -> None:
        """Feed the loop `total` samples. `take(count)` returns from 1 to `count` of the next ones."""
        self._require_operators()
        every = None if every is None else whole_number("every", every, 1)
        first, (covering, divergence) = self.iteration, self._watches
        while (done := self.iteration - first) < total:
            count = min(total - done, self._pace.next_chunk(first + done, every if callback else None))
            if (start := self.params.condensation_start) is not None and first + done < start:
                count = min(count, start - first - done)
            samples = take(min(count, self._update_alignment()))
            if start is not None and first + done >= start and not self.condensing:
                self.start_condensation()
            count = len(samples[0])
            chunk_errors = np.empty(count) if errors is None else errors[done : done + count]
            with self._turns.take(writing=True), self._pace.timing(count):
                recording = with_room(self._buffers.recording, first + done + count)
                core, pruning, _, alignment = self._buffers = self._buffers._replace(recording=recording)
                core.iterate(learn_rows, pruning, recording, alignment.frame, alignment.memory, *samples, chunk_errors)
            if self.warns:
                divergence.look_at(samples[2], chunk_errors)
            if callback and self.iteration % (every or 1) == 0 and callback(self):
                break
        if self.warns:
            covering.look_at(self._counters)

    def _update_alignment(self) -> int:
        """Estimate the directions if that is due, and return the iterations until it next is."""
        if not self.params.alignment or self.condensing:
            return _LONGEST_CHUNK
        if self.iteration >= self._buffers.alignment.next_estimate:
            alignment = self._buffers.alignment.estimated(self.params, self.iteration, self.n_predictor_inputs is None)
            with self._turns.take(writing=True):
                self._buffers = self._buffers._replace(alignment=alignment)
        return self._buffers.alignment.next_estimate - self.iteration

    def __getstate__(self) -> dict[str, Any]:
        with self._turns.take():
            arrays = storage.export_arrays(self._buffers)
        return {
            "version": storage.STATE_VERSION,
            "params": dataclasses.asdict(self.params),
            "n_inputs": self.n_inputs,
            "n_outputs": self.n_outputs,
            "n_predictor_inputs": self.n_predictor_inputs,
            "input_range": np.array(self.input_range),
            "seed": self.seed,
            "operators": self._layout.operators,
            **arrays,
        }

    @one_at_a_time
    def __setstate__(self, saved: dict[str, Any]) -> None:
        saved = storage.migrated(saved)
        needed, operators = self._saved_operators(saved)
        arguments = ("n_inputs", "n_outputs", "n_predictor_inputs", "input_range", "seed")
        new = XCSF(XCSFParams(**saved["params"]), **{name: saved[name] for name in arguments}, operators=operators)
        new._layout = new._layout._replace(operators=needed)
        new._buffers = storage.import_arrays(new.params, new._layout, operators, saved)
        scale = float(np.median(abs(saved["weights"]).max(axis=(1, 2)))) if new.macroclassifiers else 0.0
        new._watches = covering_watch(new.params, new._counters), DivergenceWatch(new.params, scale)
        self._become(new)

    def __repr__(self) -> str:
        return f"<XCSF with {self.macroclassifiers} macroclassifiers after {self.iteration:,} iterations>"
