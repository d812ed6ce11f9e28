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
    """Approximates a function from a stream of samples, with overlapping local models (Stalph et al. 2012).

    Train it with `learn` or `learn_function`, and then call `predict`. For a table in its own units, `XCSFRegressor` is
    easier. A model that was pickled, or saved by `lcs_fast.save`, resumes bit for bit.

    Parameters
    ----------
    params : XCSFParams, optional
        The parameters of the algorithm. The default is `XCSFParams.for_inputs(n_inputs)`.
    n_inputs : int
        How many inputs the function has. These are what the conditions see.
    n_outputs : int
        How many values the function returns for each point.
    n_predictor_inputs : int, optional
        Gives the local models this many inputs of their own, as in section 8 of the paper. Pass them to `learn` and
        `predict` as `predictor_inputs`. They are neither scaled nor centred, so keep them near 0, or RLS loses digits.
    input_range : tuple
        The lowest and the highest value of the inputs, as `(low, high)`. Each is one number, or one for each input.
    seed : int, optional
        The seed of all random choices. Without one, a seed is drawn and kept in the attribute `seed`.
    operators : Operators, optional
        Your own compiled functions, in place of the steps that `Operators` lists.

    Attributes
    ----------
    seed : int
        The seed that was given or drawn.
    warns : bool
        Set it to False to turn off two warnings. A `CoveringWarning` says that most samples match no rule. A
        `RuntimeWarning` says that the local models are unstable, because an error has exceeded 10,000 times the largest
        target. Both name the parameters to change.

    Notes
    -----
    **Threads.** A model learns in one call at a time. A second call, from a thread or a callback, raises
    `RuntimeError`, or waits if the first is a short one. Threads and callbacks may predict, read and save meanwhile.
    They see the model as it is between two iterations.

    **Replay.** A replayed sample updates its match set, and can cause covering or the GA, but it is not an iteration.
    So `iteration`, `theta_ga`, the pace of pruning, the returned errors, and the curve's `error` and `match_set` count
    new samples only.

    **Extreme settings.** Every legal setting gives finite results. A local model starts afresh if its matrix V stops
    being positive, or if its error passes 1e150. A fitness below 1e-250 weighs 1e-250 in a prediction. `XCSFParams`
    describes the other safeguards, under `offset`, `rls_scale` and `rls_forgetting`.

    **Differences from the paper.** Where the paper and its authors' JavaXCSF differ, this class follows JavaXCSF. The
    manual's guide to XCSF has a table of those places. There are three smaller ones. A low fitness counts in deletion
    when the experience reaches θ_del, not only above it. The vote for deletion is multiplied by the numerosity. Closest
    matching takes the 20 closest copies, not the 20 closest distinct rules.

    **Differences from JavaXCSF.** This class uses the true volume of the unit ball in every dimension, and mutates a
    centre along the offspring's own axes. It never loses an offspring to a subsumer that has just been deleted. It
    merges identical offspring, and keeps stretches between 1e-12 and 1e9. With the paper's settings, the tests hold its
    errors and population sizes to within 15% of JavaXCSF's.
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
        """The range of the inputs as `(low, high)`, each with one number for each input.

        Assigning another range empties the replay memory, because the units of the samples may have changed with it.
        """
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
        """A copy of the learning curve, as an `ErrorCurve` with one point for every 1,000 iterations."""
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
        """Learn from the rows in order, one iteration each. A further call continues where this one ends.

        All samples are checked before anything changes. Inputs outside `input_range`, masked cells, NaN and targets
        beyond ±1e100 raise `ValueError`. After Ctrl-C, the model is what a shorter run would have given. A call with up
        to 16 rows, and without `callback` or `noise_free`, takes a short cut, so learning one sample at a time is
        cheap.

        Parameters
        ----------
        X : array of shape (rows, n_inputs)
            The inputs. A single sample may be a vector, as in `learn([0.2, 0.7], 1.5)`. If the model has only one
            input, a vector is a column of samples, and a single sample is a number.
        y : array of shape (rows,) or (rows, n_outputs)
            The targets, which are the function's values.
        predictor_inputs : array of shape (rows, n_predictor_inputs), optional
            The local models' own inputs, within ±1e12. Give them if, and only if, the model has `n_predictor_inputs`.
        callback : callable, optional
            It is called as `callback(model)` during the run. If it returns a true value, the run stops.
        every : int or None
            The callback is called whenever `iteration` reaches a multiple of this. With None, it is called every few
            milliseconds.
        noise_free : array, optional
            The values of `y` without their noise. The returned errors and those of the curve are then measured against
            these. The model still learns from `y` alone.

        Returns
        -------
        array of shape (rows,)
            The absolute error on each row before learning from it, summed over the outputs. It is shorter if the
            callback stopped the run, and one number for a single sample.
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
        """Learn from points that are drawn uniformly from `input_range`. The errors are recorded in `curve`.

        The point of each iteration depends only on the seed and on the iteration's number. The function is evaluated in
        blocks of 8,192 points, outside the compiled loop, so a new function does not make that loop compile again. A
        model with `n_predictor_inputs` must use `learn` instead.

        Parameters
        ----------
        function : callable
            It gets an array of shape (rows, n_inputs), and returns the value or values for each row. A function that is
            compiled with Numba's `@njit` gets one point at a time instead, as a vector.
        iterations : int
            How many more samples to learn from.
        callback : callable, optional
            It is called as `callback(model)`, and stops the run by returning a true value.
        every : int or None
            How often the callback is called, as in `learn`.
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
        """Stop crossover and mutation for good, so that further learning shrinks the population.

        The parameter `condensation_start` does the same at a set iteration.
        """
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
        """Return the model's predictions. This does not change the model.

        A prediction is the mean of the matching rules' local models, weighted by fitness. Where no rule matches, the
        closest rules answer. Outside `input_range`, the model extrapolates up to a million ranges away, and holds that
        value beyond. Once condensation has begun with `closest_matching`, the closest rules always answer.

        Parameters
        ----------
        X : array of shape (rows, n_inputs)
            The inputs. A single sample may be a vector, as in `learn`. The result then has no axis for the rows.
        predictor_inputs : array of shape (rows, n_predictor_inputs), optional
            The local models' own inputs, if the model has any.
        n_jobs : int
            How many threads share the rows.

        Returns
        -------
        array of shape (rows,) or (rows, n_outputs)
            The predictions. The second shape is for several outputs.
        """
        inputs = as_table("X", X, self._settings.n_inputs)
        own_inputs = self._own_inputs(predictor_inputs, len(inputs))
        n_outputs = self._settings.n_outputs
        out = np.empty((len(inputs), n_outputs))
        self._predict(predicting.predict_rows, inputs, own_inputs, out, _NO_SLOPES, n_jobs=n_jobs)
        return self._shaped_for(X, out[:, 0] if n_outputs == 1 else out)

    def jacobian(self, X: ArrayLike, *, predictor_inputs: ArrayLike | None = None) -> Array:
        """Return the slopes of the prediction at each row, in the units of `X`.

        They are the derivatives of the weighted mean of the local models that answer there. The jumps at the borders of
        conditions do not count, so constant local models have a slope of 0.

        Parameters
        ----------
        X : array of shape (rows, n_inputs)
            The inputs. A single sample may be a vector, as in `learn`. The result then has no axis for the rows.
        predictor_inputs : array of shape (rows, n_predictor_inputs), optional
            If the local models have inputs of their own, the derivatives are with respect to those. They are taken at
            these values, or by default at 0.

        Returns
        -------
        array of shape (rows, n_outputs, n_inputs)
            The derivative of each output by each input, or by each predictor input.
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
        """Return which rules take part in the prediction for each row of `X`.

        The result is a SciPy sparse array of shape (rows, macroclassifiers), with a 1 for each such rule. Its columns
        are in the order of `population`.
        """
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
