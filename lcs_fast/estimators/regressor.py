"""XCSF as a scikit-learn regressor."""

import copy
import dataclasses
import math
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from lcs_fast._base.arrays import Array, matrix, numeric_array, refuse_cells
from lcs_fast._base.checks import one_of, real_number, whole_number
from lcs_fast._base.guards import one_at_a_time
from lcs_fast.estimators.base import Reporter, TableEstimator
from lcs_fast.estimators.saved import finite_array, list_of, of_type
from lcs_fast.estimators.scaling import InputScaler, expand_categories, indicator_flags, input_names
from lcs_fast.xcsf import XCSF, XCSFParams

_STAGES = 20  # a fit is validated and reported this many times
_PATIENCE = 4  # stages without a better validation error before early stopping
_SMALLEST_TARGET_ERROR = 0.002  # in standard deviations of y
_TARGET_SHARE = 0.45  # of one linear model's error


class XCSFRegressor(RegressorMixin, TableEstimator):
    """Overlapping local linear models, evolved by XCSF.

    Parameters
    ----------
    population_size : int or "auto"
        N, the limit on the sum of numerosities. "auto" is half the rows, from 1,500 to 3,500.
    condition : str
        The shape of a local model's region, as in `XCSFParams`.
    predictor : str
        The kind of local model, as in `XCSFParams`.
    target_error : float or "auto"
        The absolute error, in y's units, at which a local model is accurate enough. "auto" is 0.45 of the mean
        error of one linear model.
    n_iterations : int or "auto"
        How many rows to learn from, in shuffled passes. "auto" is 150,000, or fewer with many inputs, within 3 to
        100 passes.
    early_stopping : bool
        Whether to hold rows out, and keep the model that did best on them.
    validation_fraction : float
        The share of the rows that early stopping holds out.
    condensation : float
        Further iterations, as a share of `n_iterations`, that shrink the population to fewer local models.
    params : dict, optional
        Other fields of `XCSFParams`, which apply to the scaled data. `set_params` takes one as `params__NAME`.
    n_jobs : int, optional
        Threads for `predict`; one by default.
    random_state : int, RandomState or Generator, optional
        The seed, or where to draw it. By default it comes from NumPy's global state.
    verbose : int
        Above 0, progress goes to standard error.

    Attributes
    ----------
    engine_ : XCSF
        The engine, which works on scaled data. `local_models()` is in the user's units.
    n_iter_ : int
        The rows learned from, repeats included.
    target_error_ : float
        The target error that was used, in y's units.
    validation_errors_ : list of float
        With early stopping, the mean squared error at each check, relative to y's variance.
    seed_ : int
        The `random_state` that repeats the fit.
    columns_ : tuple
        The columns that the model reads, each with its `position`, `name` and `categories`.
    input_names_ : list of str
        The engine's inputs: the numeric columns, and an indicator for each category.
    n_features_in_, feature_names_in_
        The width of X and, if they are text, its labels.
    table_source : dict or None
        What `lcs-fast fit` noted about the file.
    """

    _engine_parameters = XCSFParams
    validation_errors_: list[float]

    def __init__(
        self,
        *,
        population_size: int | str = "auto",
        condition: str = "rectangle",
        predictor: str = "linear_rls",
        target_error: float | str = "auto",
        n_iterations: int | str = "auto",
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        condensation: float = 0.0,
        params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.population_size = population_size
        self.condition = condition
        self.predictor = predictor
        self.target_error = target_error
        self.n_iterations = n_iterations
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.condensation = condensation
        self.params = params
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    @one_at_a_time
    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a table and one or several targets. Ctrl-C leaves the model learned so far.

        Parameters
        ----------
        X : array, list of rows, or pandas, polars or Arrow table
            Numbers and categories, which may be missing.
        y : array of shape (rows,) or (rows, outputs)
            The targets.
        """
        draft = copy.copy(self)
        samples = draft._samples(X, y, reset=True)
        rows, random = len(samples[0]), np.random.default_rng(draft.seed_)
        total = _auto_iterations(*samples[0].shape) if self.n_iterations == "auto" else self.n_iterations
        total = whole_number("n_iterations", total, 1, 10**12)
        condensing = round(real_number("condensation", self.condensation, "[0, 100]") * total)
        share = real_number("validation_fraction", self.validation_fraction, "(0, 1)")
        stops_early = one_of("early_stopping", self.early_stopping, (True, False))
        held = min(math.ceil(share * rows), rows - 1) if stops_early else 0
        validation, training = np.split(random.permutation(rows), [held])
        draft._learn_rows(samples, training[:1])  # from here on there is a model to keep
        draft.validation_errors_ = []
        if not self.__sklearn_is_fitted__():  # with no old model to serve, other threads may watch this one grow
            self._adopt(draft)
        try:
            draft._learn_in_stages(samples, _Passes(training, random), validation, total, condensing)
        finally:
            self._adopt(draft)
        return self

    def _learn_in_stages(
        self, samples: tuple[Array, Array, Array], order: "_Passes", validation: Array, total: int, condensing: int
    ) -> None:
        reporter, best, held = Reporter(self.verbose), None, len(validation)
        for stage in range(1, _STAGES + 1):
            self._learn_passes(samples, order, total * stage // _STAGES - self.engine_.iteration)
            message = f"iteration {self.n_iter_:,} of {total:,}: {self.engine_.macroclassifiers:,} local models"
            if held:
                predicted = self._predict_scaled(samples[0][validation], samples[1][validation])
                self.validation_errors_.append(float(np.mean((predicted - samples[2][validation]) ** 2)))
                message += f", relative validation error {self.validation_errors_[-1]:.4f}"
                stale = stage - 1 - np.argmin(self.validation_errors_)
                best = best if stale else self.engine_.__getstate__()
            reporter.say(message)
            if held and stale >= _PATIENCE:
                break
        if best:
            self.engine_.__setstate__(best)
        if condensing:
            self.engine_.start_condensation()
            self._learn_passes(samples, order, condensing)
            reporter.say(f"condensed to {self.engine_.macroclassifiers:,} local models")

    @one_at_a_time
    def partial_fit(self, X: Any, y: Any) -> Self:
        """Learn from each row once, in order. The first batch fixes the columns' scales and categories.

        A later value beyond the first batch's range matches as the edge of the range does, and local models
        follow it for up to a quarter of the range. So let the first batch span what is to come. `X` and `y` are as
        for `fit`.
        """
        draft, first = copy.copy(self), not self.__sklearn_is_fitted__()
        samples = draft._samples(X, y, reset=first)
        if first and (fixed := np.isinf(draft._scaler.spread)).any():
            name = draft.input_names_[fixed.argmax()]
            warnings.warn(
                f"{name!r} does not vary in the first batch, so it is ignored for good; start with a larger batch",
                stacklevel=3,
            )
        draft._learn_rows(samples, np.arange(len(samples[0])))
        self._adopt(draft)
        return self

    def predict(self, X: Any) -> Array:
        """The targets for each row of a table with the training table's columns, shaped as `y` was."""
        model = self._fitted()
        return model._predict_inputs(expand_categories(model._table(X), model._encoder.columns))

    @property
    def input_names_(self) -> list[str]:
        """The engine's inputs: the numeric columns, and an indicator for each category or a single one for two."""
        return input_names(self.columns_)

    def predict_inputs(self, inputs: Any) -> Array:
        """As `predict`, for numbers in the user's units with one column for each of `input_names_`."""
        model = self._fitted()
        return model._predict_inputs(matrix("inputs", inputs, model.engine_.n_inputs))

    def to_user_units(self, points: Any) -> Array:
        """The inputs that stand at `points` of the unit cube, in which the conditions of `engine_` lie."""
        model = self._fitted()
        return model._scaler.to_user_units(matrix("points", points, model.engine_.n_inputs))

    def _predict_inputs(self, inputs: Array) -> Array:
        predicted = self._predict_scaled(*self._scaler.transform(inputs)) * self._y_scale + self._y_mean
        return predicted[:, 0] if self._y_is_vector else predicted

    @property
    def n_iter_(self) -> int:
        """The rows learned from, repeats included."""
        check_is_fitted(self)
        return self.engine_.iteration

    def local_models(self) -> Any:
        """A DataFrame with one row per local model, the fittest first, in the user's units.

        It has each input's `low` and `high` (the region's bounding box), and for each output an `intercept`
        and a `slope` per input, with `curvature` terms for quadratic models.
        """
        model = self._fitted()
        pop, names, scaler = model.engine_.population, model.input_names_, model._scaler
        table = {"fitness": pop.fitness, "numerosity": pop.numerosity, "experience": pop.experience}
        table["error"] = pop.error * model._y_scale.mean()
        low, high = (scaler.to_user_units(pop.centres + sign * pop.half_extents()) for sign in (-1, 1))
        for i, name in enumerate(names):
            table |= {f"low[{name}]": low[:, i], f"high[{name}]": high[:, i]}
        for output, (scale, mean) in enumerate(zip(model._y_scale, model._y_mean, strict=True)):
            prefix = f"y{output}:" if len(model._y_scale) > 1 else ""
            terms = _in_user_units(pop.weights[:, output] * scale, model.engine_.params, scaler, names)
            table |= {prefix + name: values + mean * (name == "intercept") for name, values in terms.items()}
        return pd.DataFrame(table).sort_values("fitness", ascending=False, kind="stable", ignore_index=True)

    def _samples(self, X: Any, y: Any, reset: bool) -> tuple[Array, Array, Array]:
        """The engine's three arrays. With `reset`, first derives the scales and makes a new engine."""
        table, given = self._training_table(X, y, reset)
        targets = numeric_array("y", given).astype(float).reshape(len(table), -1)
        refuse_cells("y", targets, ~(abs(targets) <= 1e100), "is NaN, infinite or beyond ±1e100")
        inputs = expand_categories(table, self._encoder.columns)
        if reset:
            self._scaler = InputScaler.fit(inputs, indicator_flags(self._encoder.columns))
            columns = np.array(targets.T, order="C")  # the order of a sum must not depend on y's layout
            self._y_mean, spread, self._y_is_vector = (columns.mean(axis=1), columns.std(axis=1), given.ndim == 1)
            self._y_scale = np.where(spread > 1e-12 * abs(self._y_mean), spread, np.maximum(abs(self._y_mean), 1))
        elif targets.shape[1] != len(self._y_mean):
            raise ValueError(f"y has {targets.shape[1]} outputs, but the model has {len(self._y_mean)}")
        samples = *self._scaler.transform(inputs), (targets - self._y_mean) / self._y_scale
        if reset:
            self._make_engine(*samples[1:])
        return samples

    def _make_engine(self, inputs: Array, targets: Array) -> None:
        n = inputs.shape[1]
        if self.target_error == "auto":
            target_error = max(_TARGET_SHARE * _linear_error(inputs, targets), _SMALLEST_TARGET_ERROR)
        else:
            target_error = real_number("target_error", self.target_error, "(0, inf)") * (1 / self._y_scale).sum()
        # A new rule should cover a fair share of the rows in any dimension, and distances grow with sqrt(n).
        settings: dict[str, Any] = {
            "population_size": min(max(len(inputs) // 2, 1500), 3500)
            if self.population_size == "auto"
            else self.population_size,
            "condition": self.condition,
            "predictor": self.predictor,
            "target_error": target_error,
            "min_stretch": 0.1 * math.sqrt(n),
            "cover_stretch": 0.2 * math.sqrt(n),
            "rls_scale": 100.0,
            # Rows repeat, so judge rules on many of them, and then vary them boldly.
            "beta": 0.05,
            "nu": 10.0,
            "theta_ga": 200.0,
            "mutation_rate": 0.35,
        }
        params, self.seed_ = XCSFParams(**settings | self._engine_changes()), self._draw_seed()
        self.engine_ = XCSF(params, n, n_outputs=targets.shape[1], n_predictor_inputs=n, seed=self.seed_)

    @property
    def target_error_(self) -> float:
        """ε0 in y's units."""
        check_is_fitted(self)
        return float(self.engine_.params.target_error / (1 / self._y_scale).sum())

    def _learn_rows(self, samples: tuple[Array, Array, Array], rows: Array) -> None:
        self.engine_.learn(samples[0][rows], samples[2][rows], predictor_inputs=samples[1][rows])

    def _learn_passes(self, samples: tuple[Array, Array, Array], order: "_Passes", count: int) -> None:
        for start in range(0, count, 8192):
            self._learn_rows(samples, order.take(min(8192, count - start)))

    def _predict_scaled(self, condition_inputs: Array, predictor_inputs: Array) -> Array:
        n_jobs = 1 if self.n_jobs is None else self.n_jobs
        predicted = self.engine_.predict(condition_inputs, predictor_inputs=predictor_inputs, n_jobs=n_jobs)
        return predicted.reshape(len(condition_inputs), -1)

    def _export(self) -> dict[str, Any]:
        return super()._export() | {
            "engine": self.engine_.__getstate__(),
            "scaler": dataclasses.asdict(self._scaler),
            "y": {"mean": self._y_mean, "scale": self._y_scale, "is_vector": self._y_is_vector},
            "validation_errors": getattr(self, "validation_errors_", []),
        }

    @classmethod
    def _restore(cls, saved: dict[str, Any]) -> Self:
        model = super()._restore(saved)
        model.engine_ = engine = object.__new__(XCSF)
        engine.__setstate__(saved["engine"])
        n, y = len(model.input_names_), of_type("y", saved["y"], dict)
        if not n == engine.n_inputs == engine.n_predictor_inputs:
            raise ValueError("its engine does not fit its columns")
        model._scaler = InputScaler.restore(of_type("scaler", saved["scaler"], dict), n)
        model._y_mean = finite_array("y's mean", y["mean"], (engine.n_outputs,))
        model._y_scale = finite_array("y's scale", y["scale"], (engine.n_outputs,))
        model._y_is_vector = of_type("y's is_vector", y["is_vector"], bool)
        if (model._y_scale <= 0).any() or (model._y_is_vector and engine.n_outputs > 1):
            raise ValueError("its y needs positive scales, and can be a vector only with one output")
        model.validation_errors_ = list_of("validation_errors", saved["validation_errors"], float)
        return model


class _Passes:
    """Rows in one shuffled pass after another."""

    def __init__(self, rows: Array, random: np.random.Generator) -> None:
        self._rows, self._random, self._waiting = rows, random, rows[:0]

    def take(self, count: int) -> Array:
        if passes := max(math.ceil((count - len(self._waiting)) / len(self._rows)), 0):
            shuffled = self._random.permuted(np.tile(self._rows, (passes, 1)), axis=1)
            self._waiting = np.concatenate([self._waiting, shuffled.ravel()])
        taken, self._waiting = self._waiting[:count], self._waiting[count:]
        return taken


def _auto_iterations(rows: int, n_inputs: int) -> int:
    """From 3 to 100 passes. Wide tables get fewer iterations, since each costs n² per matching rule."""
    return min(100 * rows, max(min(150_000, 1_200_000 // n_inputs), 3 * rows))


def _linear_error(inputs: Array, targets: Array) -> float:
    """The mean error of one linear model for all rows, to two digits so that BLAS's rounding cannot matter."""
    design = np.column_stack([np.ones(len(inputs)), inputs])[:: -(-len(inputs) // 20_000)]
    targets = targets[:: -(-len(inputs) // 20_000)]
    residuals = targets - design @ np.linalg.lstsq(design, targets)[0]
    return float(f"{abs(residuals).sum(axis=1).mean():.2g}")


def _in_user_units(weights: Array, params: XCSFParams, scaler: InputScaler, names: list[str]) -> dict[str, Array]:
    """The coefficients on x of a polynomial in z = a·x + b."""
    n, a = len(names), 1 / scaler.spread
    b = -scaler.middle * a
    if params.predictor == "constant":
        return {"intercept": weights[:, 0]}
    intercept, slopes, curvatures = (
        params.offset * weights[:, 0] + weights[:, 1 : 1 + n] @ b,
        weights[:, 1 : 1 + n] * a,
        {},
    )
    for w, i, j in zip(weights.T[1 + n :], *np.triu_indices(n), strict=False):
        intercept = intercept + w * b[i] * b[j]
        slopes[:, i] += w * a[i] * b[j]
        slopes[:, j] += w * a[j] * b[i]
        curvatures[f"curvature[{names[i]}, {names[j]}]"] = w * a[i] * a[j]
    return {"intercept": intercept} | {f"slope[{name}]": slopes[:, i] for i, name in enumerate(names)} | curvatures
