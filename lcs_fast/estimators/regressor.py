"""XCSF as a scikit-learn regressor."""

import copy
import dataclasses
import functools
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import column_or_1d
from threadpoolctl import ThreadpoolController

from lcs_fast._base.arrays import Array, matrix, numeric_array, refuse_cells
from lcs_fast._base.checks import real_number
from lcs_fast._base.guards import one_at_a_time
from lcs_fast._store.codec import decode, encode
from lcs_fast._store.migrations.formula_list import upgrade_list
from lcs_fast.estimators import scaling
from lcs_fast.estimators.regression import describing, stream
from lcs_fast.estimators.regression.fitting import Fit
from lcs_fast.estimators.regression.list_fitting import FittedList, fit_list
from lcs_fast.estimators.regression.mixture import Mixture, engine_from
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.settings import Settings
from lcs_fast.estimators.regression.stream import Stream
from lcs_fast.estimators.rule_lists import RuleListMixin
from lcs_fast.estimators.saved import list_of, of_type
from lcs_fast.gassist.data.weights import check_sample_weight
from lcs_fast.io.limits import check_limit
from lcs_fast.michigan.predictors.dispatch import KINDS as PREDICTORS
from lcs_fast.rules import RuleList, SizePath
from lcs_fast.xcsf import XCSF, XCSFParams

STATE_VERSION = 3
_MOST_COLUMNS = 1000

_thread_pools = functools.cache(ThreadpoolController)  # the order of a sum must not depend on the cores


def _can_stream(model: "XCSFRegressor") -> bool:
    if model.max_models is not None:
        raise AttributeError("choosing a few models needs all rows at once: use fit, or leave max_models at None")
    return True


class XCSFRegressor(RegressorMixin, RuleListMixin):
    """Local linear models, evolved by XCSF: many that overlap, or a few that people can read.

    Parameters
    ----------
    max_models : int, optional
        Predict with a list of at most so many rules, each with a formula of few terms. See `rules_text`.
    extrapolate : bool
        Whether the local models go on beyond the data. If not, predictions stay near the targets' range.
    drop_outliers : bool
        Whether to leave out, with a warning, a few targets that lie far from all others, and to resist other wild ones.
        Such a fit is robust to mistakes, but misses the mean of a skewed target.
    population_size : int or "auto"
        N, the limit on the sum of numerosities. "auto" is half the rows, from 1,500 to 3,000.
    condition : str
        The shape of a local model's region, as in `XCSFParams`.
    predictor : str
        The kind of local model, as in `XCSFParams`.
    target_error : float or "auto"
        The absolute error, in y's units, at which a local model is accurate enough. "auto" is the noise, as
        estimated on held-out rows.
    n_iterations : int or "auto"
        How many rows to learn from, in shuffled passes. "auto" goes on while the error on held-out rows falls.
    early_stopping : bool
        Whether a given `n_iterations` is cut short, too, when that error stops falling.
    validation_fraction : float
        The share of the rows that is held out until the last step. A small table gives up to twice as much.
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
    n_models_ : int
        The local models that `predict` uses.
    feature_importances_ : ndarray
        Each column's share of the variation of the predictions.
    size_path_ : SizePath or None
        With `max_models`, R² on held-out rows against the number of rules.
    n_iter_ : int
        The rows learned from, repeats included.
    target_error_ : float
        The target error that was used, in y's units.
    validation_errors_ : list of float
        The mean squared error on the held-out rows at each check, relative to y's variance.
    seed_ : int
        The `random_state` that repeats the fit.
    columns_ : tuple
        The columns that the model reads, each with its `position`, `name` and `categories`.
    input_names_ : list of str
        The columns that conditions test.
    n_features_in_, feature_names_in_
        The width of X and, if they are text, its labels.
    table_source : dict or None
        What `lcs-fast fit` noted about the file.
    """

    _engine_parameters = XCSFParams
    validation_errors_: list[float]
    _mixture: Mixture
    _stream: Stream
    _readable: FittedList | None

    def __init__(
        self,
        *,
        max_models: int | None = None,
        extrapolate: bool = True,
        drop_outliers: bool = False,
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
        self.max_models = max_models
        self.extrapolate = extrapolate
        self.drop_outliers = drop_outliers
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
        tags.target_tags.multi_output = self.max_models is None
        return tags

    @one_at_a_time
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from a table and one or several targets. Ctrl-C leaves the model learned so far.

        Parameters
        ----------
        X : array, list of rows, or pandas, polars or Arrow table
            Numbers and categories, which may be missing.
        y : array of shape (rows,) or (rows, outputs)
            The targets.
        sample_weight : array of shape (rows,), optional
            How much each row counts beside the others.
        groups : array of shape (rows,), optional
            Rows with the same label, such as a patient's, are held out together. By default, those with
            equal inputs are.
        """
        draft, settings = copy.copy(self), Settings.of(self, self._engine_changes())
        rows, is_vector = draft._rows(X, y, sample_weight, reset=True)
        if settings.max_models and rows.targets.shape[1] > 1:
            raise ValueError("max_models needs a single target; fit one model for each, as MultiOutputRegressor does")
        if settings.max_models and not is_vector:
            is_vector = column_or_1d(rows.targets, warn=True).ndim == 1
        draft.seed_ = self._draw_seed()
        with _thread_pools().limit(limits=1):
            fit = Fit(rows, groups, is_vector, draft.columns_, settings, draft.seed_, self.verbose)
            draft._mixture, draft._stream, draft._readable = fit.mixture, Stream(), None
            draft.validation_errors_ = fit.errors
            if not self.__sklearn_is_fitted__():  # with no old model to serve, other threads may watch this one grow
                self._adopt(draft)
            try:
                fit.run()
                refinable = PREDICTORS[draft.engine_.params.predictor].has_gains
                draft._stream = Stream(surprise=1.0 if refinable else None, blank=stream.blank_columns(rows.table))
                draft._forget_unused_categories()
                if settings.max_models:
                    draft._readable = fit_list(fit, draft.columns_, settings.max_models)
            finally:
                draft._forget_unused_categories()
                self._adopt(draft)
        return self

    @available_if(_can_stream)
    @one_at_a_time
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from each row once. The arguments are as for `fit`, but weights must be whole numbers.

        The scales and categories grow with the data, so the first batch may be a single row.
        """
        draft, settings = copy.copy(self), Settings.of(self, self._engine_changes())
        first = not self.__sklearn_is_fitted__()
        rows, is_vector = draft._rows(X, y, sample_weight, reset=first)
        rows = stream.repeated(rows)
        with _thread_pools().limit(limits=1):
            if first:
                draft.seed_, draft.validation_errors_ = self._draw_seed(), []
                learned = stream.begun(rows, is_vector, draft.columns_, settings, draft.seed_)
            else:
                learned = stream.continued(self._mixture, self._stream, rows, draft.columns_, settings)
        (draft._mixture, draft._stream), draft._readable = learned, None
        draft._forget_unused_categories()
        self._adopt(draft)
        return self

    def _forget_unused_categories(self) -> None:
        self._encoder = self._encoder.without_categories_except(self._mixture.inputs.used_columns)

    def _rows(self, X: Any, y: Any, sample_weight: Any, reset: bool) -> tuple[Rows, bool]:
        """Return the checked rows, and whether y is a vector."""
        blank = None if reset else list(self._stream.blank)
        table, given = self._training_table(X, y, blank)
        check_limit("columns for a regressor", table.shape[1], _MOST_COLUMNS)
        targets = np.array(numeric_array("y", given).reshape(len(table), -1), float, order="C")
        refuse_cells("y", targets, ~(abs(targets) <= 1e100), "is NaN, infinite or beyond ±1e100")
        if not reset and targets.shape[1] != self.engine_.n_outputs:
            raise ValueError(f"y has {targets.shape[1]} outputs, but the model has {self.engine_.n_outputs}")
        return Rows(table, targets, check_sample_weight(sample_weight, len(table))), given.ndim == 1

    def predict(self, X: Any) -> Array:
        """The targets for each row of a table with the training table's columns, shaped as `y` was."""
        model = self._fitted()
        return model._predict(model._table(X))

    def predict_interval(self, X: Any, coverage: float = 0.9) -> tuple[Array, Array]:
        """(low, high), between which about the share `coverage` of new targets lies. Each is shaped as `predict`'s."""
        model, coverage = self._fitted(), real_number("coverage", coverage, "(0, 1)")
        if model._readable:
            return model._readable.predict_interval(model._table(X), coverage, model._mixture)
        return model._mixture.predict_interval(model._table(X), coverage, model._threads)

    def _predict(self, table: Array) -> Array:
        if self._readable:
            return self._readable.models.predict(table)
        return self._mixture.predict(table, self._threads)

    @property
    def _threads(self) -> int:
        return 1 if self.n_jobs is None else self.n_jobs

    @property
    def engine_(self) -> XCSF:
        """The engine, which works on scaled data."""
        return self._fitted()._mixture.engine

    @property
    def n_iter_(self) -> int:
        """The rows learned from, repeats included."""
        return self._stream.rows_seen(self._fitted()._mixture)

    @property
    def target_error_(self) -> float:
        """ε0 in y's units."""
        return float(self.engine_.params.target_error / (1 / self._mixture.targets.scale).sum())

    @property
    def n_models_(self) -> int:
        """The local models that `predict` uses."""
        model = self._fitted()
        return len(model._readable.models.rules) if model._readable else model.engine_.macroclassifiers

    @property
    def size_path_(self) -> SizePath | None:
        """With `max_models`, R² on held-out rows against the number of rules."""
        readable = self._fitted()._readable
        return readable.path if readable else None

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of how much the predictions vary when it alone is drawn anew."""
        model = self._fitted()
        inputs, scale = model._mixture.inputs, model._mixture.targets.scale
        used = (model._readable.models if model._readable else inputs).used_columns
        shares = describing.importances(lambda table: model._predict(table) / scale, inputs, used)
        return model._spread_over_features(shares)

    @property
    def input_names_(self) -> list[str]:
        """The columns that conditions test, which are the inputs of `engine_`."""
        model = self._fitted()
        return [describing.axis_name(axis, model.columns_[axis.column]) for axis in model._mixture.inputs.axes]

    def predict_inputs(self, inputs: Any) -> Array:
        """As `predict`, for a number for each of `input_names_`. Other columns stand at their medians."""
        model = self._fitted()
        return model._predict(model._mixture.inputs.table_at(matrix("inputs", inputs, model.engine_.n_inputs)))

    def to_user_units(self, points: Any) -> Array:
        """The inputs that stand at `points` of the unit cube, in which the conditions of `engine_` lie."""
        model = self._fitted()
        return model._mixture.inputs.to_user_units(matrix("points", points, model.engine_.n_inputs))

    def local_models(self) -> Any:
        """A DataFrame with one row per local model, in the user's units: the fittest first, or the list's rules.

        It has the `condition` in words, each number's `low` and `high` (the region's bounding box), and for each
        output an `intercept` and a `slope` per input, with `curvature` terms for quadratic models.
        """
        model = self._fitted()
        if model._readable:
            return describing.list_table(model._readable.models, model._mixture.inputs.typical, model.columns_)
        return describing.population_table(model._mixture, model.columns_)

    @property
    def has_rules(self) -> bool:
        """Whether the model predicts with a list of rules."""
        return self._fitted()._readable is not None

    def rule_lists(self) -> list[RuleList[Any]]:
        """Return the list that a fit with `max_models` made."""
        model = self._fitted()
        if not model._readable:
            raise ValueError(f"this is a mixture of {model.n_models_:,} models, not a list: fit it with max_models")
        return [model._readable.models]

    def _export(self) -> dict[str, Any]:
        return (
            super()._export()
            | self._mixture.export()
            | {
                "version": STATE_VERSION,
                "stream": dataclasses.asdict(self._stream),
                "readable": self._readable and dataclasses.asdict(self._readable),
                "validation_errors": self.validation_errors_,
            }
        )

    @classmethod
    def _restore(cls, saved: dict[str, Any]) -> Self:
        if (version := saved.get("version", 1)) not in (1, 2, STATE_VERSION):
            raise ValueError(f"this regressor was saved in format {version!r}; upgrade lcs_fast to read it")
        model = super()._restore(saved)
        model.validation_errors_ = list_of("validation_errors", saved["validation_errors"], float)
        if version == 1:
            model._migrate(engine_from(saved["engine"]), saved["scaler"], saved["y"])
            return model
        columns, readable = model.columns_, of_type("readable", saved["readable"], dict | None)
        model._mixture = Mixture.restore(saved, columns)
        model._stream = Stream.restore(of_type("stream", saved["stream"], dict), len(columns), model.engine_.n_outputs)
        if readable and "terms" in readable["models"]:  # MOVED
            readable = upgrade_list(readable)
        model._readable = decode(FittedList | None, readable, "list")
        if model._readable:
            model._readable.check_columns(columns)
        return model

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = {"max_models": None, "extrapolate": False, "drop_outliers": True} | state
        old = [
            state.pop(name) for name in ("engine_", "_scaler", "_y_mean", "_y_scale", "_y_is_vector") if name in state
        ]
        if hasattr(former := state.get("_readable"), "models") and hasattr(former.models, "terms"):  # MOVED
            models = vars(former.models) | {
                name: list(map(vars, getattr(former.models, name))) for name in ("rules", "terms")
            }
            state["_readable"] = decode(
                FittedList, upgrade_list(encode(vars(former) | {"models": models, "path": vars(former.path)}))
            )
        super().__setstate__(state)
        if old:
            engine, scaler, mean, scale, is_vector = old
            self.validation_errors_ = state.get("validation_errors_", [])
            self._migrate(engine, vars(scaler), {"mean": mean, "scale": scale, "is_vector": is_vector})

    def _migrate(self, engine: XCSF, scaler: dict[str, Any], y: dict[str, Any]) -> None:
        self._mixture = scaling.migrated(engine, scaler, y, self.columns_)
        self._stream, self._readable = Stream(grows=False), None
