"""The Python face of XCSF."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, matrix
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast._base.guards import one_at_a_time
from lcs_fast._base.operators import Operators
from lcs_fast._store.migrations import State
from lcs_fast._store.migrations.xcsf import STEPS
from lcs_fast.michigan import PREDICTORS, SHAPES, sampling
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.inputs import InputSpace, kernel_array, table_beside
from lcs_fast.michigan.model import Callback, MichiganModel
from lcs_fast.michigan.params import NEVER
from lcs_fast.michigan.storage import check_rows
from lcs_fast.model import LearningCurve
from lcs_fast.xcsf import predicting
from lcs_fast.xcsf.alignment import Alignment
from lcs_fast.xcsf.condensation import condensing
from lcs_fast.xcsf.curve import ErrorCurve
from lcs_fast.xcsf.loop import learn_rows
from lcs_fast.xcsf.params import XCSFParams, XCSFSettings
from lcs_fast.xcsf.pruning import new_pruning

# Raise this whenever a seed's result changes, so that sweeps stop reusing stored runs. A test enforces it.
ALGORITHM_VERSION = 1

_NO_NOISE = np.empty((0, 0))
_ABSURD = 1e4  # an error of this many times the largest target


class XCSF(MichiganModel[XCSFParams]):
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
    _params_class = XCSFParams
    _settings_class = XCSFSettings
    _stored_sizes = ("n_inputs", "n_outputs", "n_predictor_inputs")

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
        self._largest_target = 0.0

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
        space = self._space
        inputs, own_inputs = self._check_inputs(X, predictor_inputs, learning=True)
        targets = table_beside(len(inputs), "y", y, self.n_outputs)
        noise = _NO_NOISE
        if noise_free is not None:
            noise = kernel_array(
                kernel_array(targets) - table_beside(len(inputs), "noise_free", noise_free, self.n_outputs)
            )
        errors = np.empty(len(inputs))

        def advance(done: int, count: int) -> int:
            rows = slice(done, done + self._next_chunk(count))
            if callback and done:
                try:
                    self._check_inputs(inputs[rows], None if own_inputs is None else own_inputs[rows], learning=True)
                    table_beside(len(inputs[rows]), "y", targets[rows], self.n_outputs)
                except ValueError as error:
                    raise ValueError(f"the samples from row {done} changed during the call: {error}") from None
            x, z = _prepared(space, inputs, own_inputs, rows, learning=True)
            errors[rows] = self._learn_chunk(x, z, kernel_array(targets[rows]), noise[rows])
            return len(x)

        return errors[: self._run(advance, len(inputs), self.iteration, callback, every)]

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

        @functools.lru_cache(maxsize=1)
        def samples(block: int) -> tuple[Array, Array]:
            points, values = sampling.sample_block(function, self.seed, block, *self.input_range, self.n_outputs)
            values = table_beside(len(points), "the function's result", values, self.n_outputs)
            return points, kernel_array(values).copy()  # the function may reuse its array when a callback calls it

        def advance(done: int, count: int) -> int:
            block, start = divmod(self.iteration, sampling.BLOCK)
            rows = slice(start, start + self._next_chunk(count))
            points, values = samples(block)
            return len(self._learn_chunk(points[rows], points[rows], values[rows], _NO_NOISE))

        self._run(advance, whole_number("iterations", iterations, 0, NEVER), self.iteration, callback, every)

    def start_condensation(self) -> None:
        """Stop crossover and mutation for good, so that further learning shrinks the population."""
        self._require_operators()
        with self._turns.take(writing=True):
            if not self.condensing:
                self._core = condensing(self._core, self.params)

    def _check_inputs(self, X: ArrayLike, own: ArrayLike | None, learning: bool) -> tuple[Array, Array | None]:
        inputs = self._space.check(X, learning)
        if (own is None) != (self.n_predictor_inputs is None):
            raise ValueError("pass predictor_inputs if, and only if, the model has n_predictor_inputs")
        if own is None:
            return inputs, None
        return inputs, table_beside(len(inputs), "predictor_inputs", own, self._settings.n_predictor_inputs, 1e12)

    def _next_chunk(self, most: int) -> int:
        """Estimate the directions if that is due, and return how many samples can be learned in one go."""
        most = min(most, self._pace.steps)
        now = self.iteration
        if now < self._settings.condensation_start:
            most = min(most, self._settings.condensation_start - now)
        if not self.params.alignment or self.condensing:
            return most
        if now >= self._alignment.next_estimate:
            alignment = self._alignment.estimated(self.params, now, self._settings.centred)
            with self._turns.take(writing=True):
                self._alignment = alignment
        return min(most, self._alignment.next_estimate - now)

    def _learn_chunk(self, x: Array, z: Array, y: Array, noise: Array) -> Array:
        """Run the compiled loop on prepared samples, and return their errors."""
        if self.iteration >= self._settings.condensation_start and not self.condensing:
            self.start_condensation()
        errors = np.empty(len(x))
        with self._turns.take(writing=True), self._pace.timing(len(x)):
            alignment = self._alignment
            self._iterate(learn_rows, len(x), self._pruning, alignment.frame, alignment.memory, x, z, y, noise, errors)
        if self.warns and PREDICTORS[self.params.predictor].has_offset:
            self._check_stability(y, errors.max())
        return errors

    def _recover(self) -> None:
        if self._core.bound.failed:
            self._core.counters.iteration -= 1
            self._core.repair()

    def _check_stability(self, targets: Array, worst_error: float) -> None:
        """Warn if errors dwarf the targets, despite the safeguards."""
        self._largest_target = max(self._largest_target, abs(targets).max())
        if worst_error > _ABSURD * self._largest_target * self.n_outputs > 0:
            names = ["offset", "rls_scale", "rls_forgetting"] if self._core.classifiers.gains.size else ["offset"]
            settings = ", ".join(f"{name}={getattr(self.params, name):g}" for name in names)
            self._warn_once(
                RuntimeWarning,
                f"XCSF's local models are unstable with {settings}: an error reached {worst_error:.3g}, for targets "
                f"up to {self._largest_target:.3g}. Move them towards their defaults, and scale any predictor_inputs "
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
        out = self._apply(predicting.predictions, X, predictor_inputs, n_jobs=n_jobs)
        return out[:, 0] if self.n_outputs == 1 else out

    def jacobian(self, X: ArrayLike, *, predictor_inputs: ArrayLike | None = None) -> Array:
        """The derivatives of the local model that is mixed at each row, (rows, n_outputs, n_inputs), in X's units.

        For a model with predictor inputs they are with respect to those, at `predictor_inputs` or else at 0.
        """
        own = self.n_predictor_inputs
        if own and predictor_inputs is None:
            predictor_inputs = np.zeros((len(matrix("X", X, self.n_inputs)), own))
        out = self._apply(predicting.jacobians, X, predictor_inputs, effort=2 * (own or self.n_inputs))
        return out if own else out / (self._space.high - self._space.low)

    def match_sets(self, X: ArrayLike) -> Any:
        """A SciPy sparse array (rows, macroclassifiers), with 1 for the classifiers that are mixed at each row."""
        from scipy.sparse import vstack

        x = self._space.scale(self._space.check(X, learning=False), learning=False)
        return vstack(self._in_pieces(lambda rows: predicting.match_sets(self._core, x[rows]), len(x)), format="csr")

    def _apply(self, function: Callable[..., Array], X: ArrayLike, own: ArrayLike | None, **options: int) -> Array:
        """Return `function(core, x, z)` of all rows, computed piece by piece."""
        space = self._space
        inputs, own_inputs = self._check_inputs(X, own, learning=False)

        def predict(rows: slice) -> Array:
            return function(self._core, *_prepared(space, inputs, own_inputs, rows, learning=False))

        return np.concatenate(self._in_pieces(predict, len(inputs), **options))

    # Storage.

    def _export_own(self) -> State:
        return {
            "benefit": self._pruning.benefit[self._core.classifiers.numerosity > 0],
            "fading": float(self._pruning.progress.fading),
            "alignment": self._alignment.exported(self.iteration),
        }

    def _import_own(self, core: Core, state: State) -> dict[str, Any]:
        slots = state["slots"]
        pruning = new_pruning(self.params, real_number("fading", state["fading"], "[1e-100, 1]"))
        pruning.benefit[slots] = check_rows("benefit", state["benefit"], pruning.benefit[slots])
        usual_weight = np.median(abs(state["weights"]).max(axis=(1, 2))) if len(slots) else 0.0
        return {
            "_pruning": pruning,
            "_alignment": Alignment.new(self._settings).imported(state["alignment"], core.counters.iteration),
            "_largest_target": max(self._largest_target, usual_weight),
        }

    def _edited(self, state: State, arrays: dict[str, Any]) -> State:
        edited = super()._edited(state, arrays)
        rows = len(edited["slots"])
        return edited if rows == len(state["slots"]) else edited | {"benefit": np.zeros(rows), "fading": 1.0}


def _prepared(space: InputSpace, inputs: Array, own: Array | None, rows: slice, learning: bool) -> tuple[Array, Array]:
    """Return what the conditions see of these rows, and what the local models see."""
    x = space.scale(inputs[rows], learning)
    return x, x if own is None else kernel_array(own[rows])
