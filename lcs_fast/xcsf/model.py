"""The Python face of XCSF."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast._base.guards import one_at_a_time
from lcs_fast._base.operators import Operators
from lcs_fast._store.migrations import State
from lcs_fast._store.migrations.xcsf import STEPS
from lcs_fast.michigan import PREDICTORS, SHAPES, sampling
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.driver import FEW_ROWS, MOST_CONVERTED, Callback
from lcs_fast.michigan.inputs import (
    LARGEST_PREDICTOR_INPUT,
    LARGEST_TARGET,
    NO_ROWS,
    as_table,
    check_magnitudes,
    kernel_array,
)
from lcs_fast.michigan.params import NEVER
from lcs_fast.michigan.ranged_model import RangedModel
from lcs_fast.michigan.replay import export_memory, import_memory, new_memory
from lcs_fast.michigan.state import REFUSED
from lcs_fast.michigan.storage import check_rows
from lcs_fast.model import LearningCurve
from lcs_fast.xcsf import predicting
from lcs_fast.xcsf.alignment import Alignment
from lcs_fast.xcsf.condensation import condensing
from lcs_fast.xcsf.curve import ErrorCurve
from lcs_fast.xcsf.loop import learn_rows
from lcs_fast.xcsf.params import XCSFParams, XCSFSettings
from lcs_fast.xcsf.pruning import new_pruning
from lcs_fast.xcsf.state import LARGEST_TARGET_SEEN, WORST_ERROR, XCSFState, own_state

# Raise this whenever a seed's result changes, so that sweeps stop reusing stored runs. A test enforces it.
ALGORITHM_VERSION = 1

_NO_SLOPES = np.empty((0, 0, 0))
_ABSURD = 1e4  # an error of this many times the largest target


class XCSF(RangedModel[XCSFParams]):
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

    migrations = STEPS
    _loop = learn_rows
    _params_class = XCSFParams
    _settings_class = XCSFSettings
    _stored_arguments = ("n_inputs", "n_outputs", "n_predictor_inputs")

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
        sizes = {"n_outputs": whole_number("n_outputs", n_outputs, 1, 10_000)}
        if n_predictor_inputs is not None:
            sizes["n_predictor_inputs"] = whole_number("n_predictor_inputs", n_predictor_inputs, 1)
        super().__init__(params, n_inputs, input_range, seed, operators, **sizes)
        self._pruning = new_pruning(self.params, 1.0)
        self._alignment = Alignment.new(self._settings)
        self._extremes = np.zeros(2)
        width = self.n_inputs + self.n_outputs + self._settings.n_predictor_inputs
        self._memory = new_memory(self.params.memory_size if self.params.replay else 0, width)

    @property
    def input_range(self) -> tuple[Array, Array]:
        """(low, high), each with one number per input. Assigning another range empties the replay memory."""
        return super().input_range

    @input_range.setter
    def input_range(self, ends: tuple[ArrayLike, ArrayLike]) -> None:
        before = self._space
        RangedModel.input_range.fset(self, ends)  # type: ignore[attr-defined]
        # The units may have changed, or only the limits. A wrong guess would replay false samples for a long time.
        if (before.ends != self._space.ends).any():
            with self._turns.take(writing=True):
                self._memory.added[0] = 0

    @property
    def n_outputs(self) -> int:
        """How many values the local models predict."""
        return self._settings.n_outputs

    @property
    def n_predictor_inputs(self) -> int | None:
        """How many inputs of their own the local models have, or None if they see the conditions' inputs."""
        return self._settings.n_predictor_inputs or None

    @property
    def curve(self) -> ErrorCurve:
        """A copy of the learning curve."""
        arrays = self._curve_arrays()
        volume = arrays.pop("stretch_product")
        with np.errstate(over="ignore"):
            volume[np.isfinite(volume)] *= math.exp(
                min(SHAPES[self.params.condition].log_unit_volume(self.n_inputs), 700)
            )
        return ErrorCurve(**arrays, volume=volume)

    def learning_curve(self) -> LearningCurve:
        return LearningCurve(
            columns=self.curve.table("iteration", "error", "macroclassifiers"),
            score="error",
            size="macroclassifiers",
            labels={"error": "mean absolute error"},
            target=self.params.target_error,
        )

    def summary(self) -> str:
        return f"{self.macroclassifiers:,} local models ({self.params.condition}, {self.params.predictor})"

    def figures(self) -> list[str]:
        has_surface = self.n_inputs == 2 and not self._needed_operators  # no file holds the operators themselves
        return super().figures() + (["plot_conditions", "plot_surface"] if has_surface else [])

    def __repr__(self) -> str:
        return f"<XCSF with {self.macroclassifiers} macroclassifiers after {self.iteration:,} iterations>"

    # Learning.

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

        A lone sample may be a vector with its target, and then gives one error. `predict` and `jacobian` take one too.

        `callback(model)` is called whenever `iteration` reaches a multiple of `every`, or with None every few
        milliseconds. If it returns a true value the run stops, and the errors so far are returned.

        With `noise_free`, the values of `y` without their noise, these errors and the curve's are measured against
        those. The model learns from `y` alone. Samples that are replayed count neither as iterations nor in the errors.
        """
        inputs = as_table("X", X, self._settings.n_inputs)
        rows = len(inputs)
        own_inputs = self._own_inputs(predictor_inputs, rows)
        targets = as_table("y", y, self._settings.n_outputs, rows)
        errors = np.empty(rows)
        if rows <= FEW_ROWS and callback is None and noise_free is None:
            inputs = kernel_array(inputs)
            targets = kernel_array(targets)
            if self._attempt(self._loop, self._space.ends, inputs, own_inputs, targets, NO_ROWS, errors) != REFUSED:
                return self._shaped_for(X, errors)
        done = self._learn_checked(inputs, own_inputs, targets, noise_free, errors, callback, every)
        return self._shaped_for(X, errors[:done])

    @one_at_a_time
    def _learn_checked(
        self,
        inputs: Array,
        own_inputs: Array,
        targets: Array,
        noise_free: ArrayLike | None,
        errors: Array,
        callback: Callback | None,
        every: int | None,
    ) -> int:
        """Check all cells, learn from the rows in chunks, and return how many were learned."""
        space = self._space
        space.check(inputs, learning=True)
        _check_own_inputs(own_inputs)
        check_magnitudes("y", targets)
        noise = NO_ROWS
        if noise_free is not None:
            clean = as_table("noise_free", noise_free, self.n_outputs, len(inputs))
            check_magnitudes("noise_free", clean)
            noise = kernel_array(kernel_array(targets) - clean)

        def advance(done: int, count: int) -> int:
            rows = slice(done, done + self._next_chunk(min(count, MOST_CONVERTED)))
            samples = kernel_array(inputs[rows]), own_inputs[rows], kernel_array(targets[rows]), noise[rows]
            return self._learn_chunk(space.ends, *samples, errors[rows])

        return self._run(advance, len(inputs), self.iteration, callback, every)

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
        if self.n_predictor_inputs:
            raise ValueError("a model with predictor inputs of its own learns from arrays: use learn()")

        total = whole_number("iterations", iterations, 0, NEVER)
        samples = sampling.Samples(function, self.seed, *self.input_range, self.n_outputs)
        unit_cube = np.array([np.zeros(self.n_inputs), np.ones(self.n_inputs)])

        def advance(done: int, count: int) -> int:
            points, values = samples.take(self.iteration, self._next_chunk(count), total - done)
            return self._learn_chunk(unit_cube, points, NO_ROWS, values, NO_ROWS, np.empty(len(points)))

        self._run(advance, total, self.iteration, callback, every)

    def start_condensation(self) -> None:
        """Stop crossover and mutation for good, so that further learning shrinks the population."""
        self._require_operators()
        with self._turns.take(writing=True):
            if not self.condensing:
                self._core = condensing(self._core, self.params)

    def _own_inputs(self, own: ArrayLike | None, rows: int) -> Array:
        """Return the local models' inputs, or no rows if they see the conditions'. Only their shape is checked."""
        columns = self._settings.n_predictor_inputs
        if (own is None) != (columns == 0):
            raise ValueError("pass predictor_inputs if, and only if, the model has n_predictor_inputs")
        return NO_ROWS if own is None else kernel_array(as_table("predictor_inputs", own, columns, rows))

    def _next_pause(self) -> int:
        return NEVER if self.condensing else min(self._settings.condensation_start, self._alignment.next_estimate)

    def _next_chunk(self, most: int) -> int:
        """Begin condensation or estimate the directions if that is due, and return how many samples can follow."""
        now = self.iteration
        if now >= self._alignment.next_estimate and not self.condensing:
            alignment = self._alignment.estimated(self.params, now, self._settings.centred)
            with self._turns.take(writing=True):
                self._alignment = alignment
        if now >= self._settings.condensation_start and not self.condensing:
            self.start_condensation()
        return min(most, self._pace.steps, self._next_pause() - now)

    def _learn_chunk(self, ends: Array, inputs: Array, *tables: Array) -> int:
        """Run the compiled loop on checked samples, and return their number."""
        with self._pace.timing(len(inputs)):
            return self._iterate(len(inputs), ends, inputs, *tables)

    def _own_state(self) -> XCSFState:
        return own_state(self._core, self._pruning, self._alignment, self._extremes, self._memory)

    def _check_progress(self) -> None:
        """Also warn if errors dwarf the targets, despite the safeguards."""
        super()._check_progress()
        largest_target, worst_error = self._extremes.tolist()
        self._extremes[WORST_ERROR] = 0.0
        if worst_error > _ABSURD * largest_target * self.n_outputs > 0 and PREDICTORS[self.params.predictor].has_offset:
            names = ["offset", "rls_scale", "rls_forgetting"] if self._core.classifiers.gains.size else ["offset"]
            settings = ", ".join(f"{name}={getattr(self.params, name):g}" for name in names)
            self._warn_once(
                RuntimeWarning,
                f"XCSF's local models are unstable with {settings}: an error reached {worst_error:.3g}, for targets "
                f"up to {largest_target:.3g}. Move them towards their defaults, and scale any predictor_inputs "
                "to about 1.",
            )

    def _covering_advice(self) -> str:
        return (
            "samples matched no classifier, so XCSF covers instead of learning. Raise min_stretch (1 spans the input "
            "range for rectangles, sqrt(n_inputs) for the other shapes) or population_size."
        )

    # Predicting.

    def predict(self, X: ArrayLike, *, predictor_inputs: ArrayLike | None = None, n_jobs: int = 1) -> Array:
        """The model's outputs, (rows,) or (rows, n_outputs). Where nothing matches, the closest rules answer."""
        inputs = as_table("X", X, self._settings.n_inputs)
        own_inputs = self._own_inputs(predictor_inputs, len(inputs))
        n_outputs = self._settings.n_outputs
        out = np.empty((len(inputs), n_outputs))
        self._predict(predicting.predict_rows, inputs, own_inputs, out, _NO_SLOPES, n_jobs=n_jobs)
        return self._shaped_for(X, out[:, 0] if n_outputs == 1 else out)

    def jacobian(self, X: ArrayLike, *, predictor_inputs: ArrayLike | None = None) -> Array:
        """The derivatives of the local model that is mixed at each row, (rows, n_outputs, n_inputs), in X's units.

        For a model with predictor inputs they are with respect to those, at `predictor_inputs` or else at 0.
        """
        settings = self._settings
        inputs = as_table("X", X, settings.n_inputs)
        if settings.n_predictor_inputs and predictor_inputs is None:
            predictor_inputs = np.zeros((len(inputs), settings.n_predictor_inputs))
        own_inputs = self._own_inputs(predictor_inputs, len(inputs))
        n = settings.n_predictor_inputs or settings.n_inputs
        out = np.empty((len(inputs), settings.n_outputs, n))
        self._predict(predicting.predict_rows, inputs, own_inputs, NO_ROWS, out, effort=2 * n)
        return self._shaped_for(X, out)

    def match_sets(self, X: ArrayLike) -> Any:
        """A SciPy sparse array (rows, macroclassifiers), with 1 for the classifiers that are mixed at each row."""
        inputs = as_table("X", X, self.n_inputs)
        self._space.check(inputs, learning=False)
        return self._match_sets(predicting.match_rows, inputs, self._space.ends)

    def _check_queries(self, inputs: Array, *tables: Array) -> None:
        super()._check_queries(inputs)
        _check_own_inputs(tables[0])

    # Storage.

    def _export_own(self) -> State:
        return {
            "benefit": self._pruning.benefit[self._core.classifiers.numerosity > 0],
            "fading": float(self._pruning.progress.fading),
            "alignment": self._alignment.exported(self.iteration),
            "memory": export_memory(self._memory) if self.params.replay else None,
        }

    def _import_own(self, core: Core, state: State) -> dict[str, Any]:
        slots = state["slots"]
        pruning = new_pruning(self.params, real_number("fading", state["fading"], "[1e-100, 1]"))
        pruning.benefit[slots] = check_rows("benefit", state["benefit"], pruning.benefit[slots])
        usual_weight = np.median(abs(state["weights"]).max(axis=(1, 2))) if len(slots) else 0.0
        widths = self.n_inputs, self.n_outputs, self._settings.n_predictor_inputs
        low = np.repeat([0.0, -LARGEST_TARGET, -LARGEST_PREDICTOR_INPUT], widths)
        high = np.repeat([1.0, LARGEST_TARGET, LARGEST_PREDICTOR_INPUT], widths)
        return {
            "_memory": import_memory(self._memory, state["memory"], low, high),
            "_pruning": pruning,
            "_alignment": Alignment.new(self._settings).imported(state["alignment"], core.counters.iteration),
            "_extremes": np.array([max(self._extremes[LARGEST_TARGET_SEEN], usual_weight), 0.0]),
        }

    def _edited(self, state: State, arrays: dict[str, Any]) -> State:
        edited = super()._edited(state, arrays)
        rows = len(edited["slots"])
        return edited if rows == len(state["slots"]) else edited | {"benefit": np.zeros(rows), "fading": 1.0}


def _check_own_inputs(own_inputs: Array) -> None:
    if len(own_inputs):
        check_magnitudes("predictor_inputs", own_inputs, LARGEST_PREDICTOR_INPUT)
