"""XCSF as a scikit-learn regressor. `regression/fitting.py` tells how it learns."""

import copy
import functools
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import column_or_1d
from threadpoolctl import ThreadpoolController

from lcs_fast._base.arrays import Array, matrix, numeric_array, refuse_cells
from lcs_fast._base.checks import check_limit, real_number
from lcs_fast._base.guards import one_at_a_time
from lcs_fast._base.operators import Operators
from lcs_fast._base.weights import check_sample_weight
from lcs_fast._store.codec import decode, encode
from lcs_fast._store.migrations import State
from lcs_fast._store.migrations.regressor import STEPS, upgrade_pickle
from lcs_fast.estimators.base import EVOLVING_ROLES
from lcs_fast.estimators.regression import local_models, stream
from lcs_fast.estimators.regression.fitting import Fit
from lcs_fast.estimators.regression.importances import total_effects
from lcs_fast.estimators.regression.list_fitting import FittedList, fit_list
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.settings import Settings
from lcs_fast.estimators.regression.stream import Stream
from lcs_fast.estimators.rule_lists import RuleListMixin
from lcs_fast.michigan import PREDICTORS
from lcs_fast.model import LearningCurve
from lcs_fast.rules import RuleList, SizePath
from lcs_fast.xcsf import XCSF, XCSFParams

_MOST_COLUMNS = 5000

_REFUSED_ROLES = {
    role: f"{reason}. Leave it out, or use the engine XCSF"
    for roles, reason in (
        (["mix"], "it fits its local models together, for a mixture by fitness"),
        (["distance", "holds"], "it describes and rescales its regions as the shapes that `condition` names"),
        (["predict", "update", "n_weights"], "it fits the local models that `predictor` names by least squares"),
    )
    for role in roles
}

_thread_pools = functools.cache(ThreadpoolController)  # the order of a sum must not depend on the cores


@dataclass(eq=False)
class _Learned:
    """All that a regressor has learned. If there is a `rule_list`, that predicts in place of the `mixture`."""

    mixture: Mixture
    stream: Stream
    validation_errors: list[float]
    rule_list: FittedList | None = None

    def predict(self, table: Array, n_jobs: int = 1) -> Array:
        return self.rule_list.models.predict(table) if self.rule_list else self.mixture.predict(table, n_jobs)

    def export_state(self) -> State:
        return encode(vars(self) | {"mixture": self.mixture.without_samples()})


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
        How many rows to learn from, drawn at random. "auto" goes on while the error on held-out rows falls, and
        until the local models are so many that their joint fit soon overfits.
    validation_fraction : float
        The share of the rows that is held out until the last step. A small table gives up to twice as much.
    condensation : float
        Further iterations, as a share of `n_iterations`, that shrink the population to fewer local models.
    screening : bool
        Whether `fit` scans a wide table for columns that matter only together.
    params : dict, optional
        Other fields of `XCSFParams`, which apply to the scaled data. `set_params` takes one as `params__NAME`.
    operators : Operators, optional
        Your own `cover`, `select`, `crossover`, `mutate`, `accuracy`, `vote` and `observe`, with `fields`. They see the
        scaled data and evolve the regions, whose local models `fit` then fits anew.
    n_jobs : int, optional
        Threads for `predict` and for the scan; one by default.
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
        The mean squared error on the held-out rows after each stage, relative to y's variance.
    seed_ : int
        The `random_state` that repeats the fit.
    columns_ : tuple
        The columns that the model reads, each with its `position`, `name` and `categories`.
    input_names_ : list of str
        The columns that conditions test.
    n_features_in_, feature_names_in_
        The width of X and, if they are text, its labels.
    needed_operators : dict
        The names of the operators that it learned with, which is all that a model file records of them.
    table_source : dict or None
        What `lcs-fast fit` noted about the file.
    """

    migrations = STEPS
    _upgrade_pickle = staticmethod(upgrade_pickle)
    _engine_parameters = XCSFParams
    _roles = EVOLVING_ROLES
    _refused_roles = _REFUSED_ROLES
    _learned: _Learned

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
        validation_fraction: float = 0.1,
        condensation: float = 0.0,
        screening: bool = True,
        params: dict[str, Any] | None = None,
        operators: Operators | None = None,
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
        self.validation_fraction = validation_fraction
        self.condensation = condensation
        self.screening = screening
        self.params = params
        self.operators = operators
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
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
        draft = copy.copy(self)
        settings = Settings(self, self._engine_changes(), draft._use_operators())
        rows, is_vector = draft._rows(X, y, sample_weight)
        if settings.max_models and rows.targets.shape[1] > 1:
            raise ValueError("max_models needs a single target; fit one model for each, as MultiOutputRegressor does")
        if settings.max_models and not is_vector:
            column_or_1d(rows.targets, warn=True)
            is_vector = True
        draft.seed_ = self._draw_seed()
        with _thread_pools().limit(limits=1):
            fit = Fit(rows, groups, is_vector, draft.columns_, settings, draft.seed_)
            draft._learned = learned = _Learned(fit.mixture, Stream(stream.blank_columns(rows.table)), fit.errors)
            if not self.__sklearn_is_fitted__():  # with no old model to serve, other threads may watch this one grow
                self._adopt(draft)
            try:
                fit.run()
                if PREDICTORS[fit.mixture.engine.params.predictor].has_gains:  # so `partial_fit` can refine the fit
                    learned.stream.error_ratio = 1.0
                draft._forget_unused_categories()
                if settings.max_models:
                    learned.rule_list = fit_list(fit, draft.columns_, settings.max_models)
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
        draft = copy.copy(self)
        old = self._learned if self.__sklearn_is_fitted__() else None
        settings = Settings(self, self._engine_changes(), draft._use_operators(going_on=bool(old)))
        rows, is_vector = draft._rows(X, y, sample_weight, old)
        rows = stream.repeated(rows)
        with _thread_pools().limit(limits=1):
            if old:
                updated = stream.update(old.mixture, old.stream, rows, draft.columns_, settings)
                draft._learned = _Learned(*updated, old.validation_errors)
            else:
                draft.seed_ = self._draw_seed()
                draft._learned = _Learned(*stream.start(rows, is_vector, draft.columns_, settings, draft.seed_), [])
        draft._forget_unused_categories()
        self._adopt(draft)
        return self

    def _rows(self, X: Any, y: Any, sample_weight: Any, old: _Learned | None = None) -> tuple[Rows, bool]:
        """Return the checked rows, which must suit any `old` model that goes on, and whether y is a vector."""
        table, given = self._training_table(X, y, old.stream.blank if old else None)
        check_limit("columns for a regressor", table.shape[1], _MOST_COLUMNS)
        targets = np.array(numeric_array("y", given).reshape(len(table), -1), float, order="C")
        refuse_cells("y", targets, ~(abs(targets) <= 1e100), "is NaN, infinite or beyond ±1e100")
        if old and targets.shape[1] != self.engine_.n_outputs:
            raise ValueError(f"y has {targets.shape[1]} outputs, but the model has {self.engine_.n_outputs}")
        return Rows(table, targets, check_sample_weight(sample_weight, len(table))), given.ndim == 1

    def _forget_unused_categories(self) -> None:
        self._encoder = self._encoder.without_categories_except(self._mixture.inputs.used_columns)

    def predict(self, X: Any) -> Array:
        """Return the targets for each row of a table with the training table's columns, shaped as `y` was."""
        model = self._fitted()
        return model._learned.predict(model._table(X), model._threads)

    def predict_interval(self, X: Any, coverage: float = 0.9) -> tuple[Array, Array]:
        """Return (low, high), between which about the share `coverage` of new targets lies, each as `predict` does."""
        model = self._fitted()
        coverage = real_number("coverage", coverage, "(0, 1)")
        table = model._table(X)
        if model._rule_list:
            return model._rule_list.predict_interval(table, coverage, model._mixture)
        return model._mixture.predict_interval(table, coverage, model._threads)

    @property
    def _mixture(self) -> Mixture:
        return self._fitted()._learned.mixture

    @property
    def _rule_list(self) -> FittedList | None:
        return self._fitted()._learned.rule_list

    @property
    def engine_(self) -> XCSF:
        """The engine, which works on scaled data."""
        return self._mixture.engine

    @property
    def validation_errors_(self) -> list[float]:
        """The mean squared error on the held-out rows after each stage, relative to y's variance."""
        return self._fitted()._learned.validation_errors

    @property
    def n_iter_(self) -> int:
        """The rows learned from, repeats included."""
        return self.engine_.iteration + self._learned.stream.extra_rows

    @property
    def target_error_(self) -> float:
        """The engine's ε0, in y's units."""
        return float(self.engine_.params.target_error / (1 / self._mixture.targets.scale).sum())

    @property
    def n_models_(self) -> int:
        """The local models that `predict` uses."""
        rule_list = self._rule_list
        return len(rule_list.models.rules) if rule_list else self.engine_.macroclassifiers

    @property
    def size_path_(self) -> SizePath | None:
        """With `max_models`, R² on held-out rows against the number of rules."""
        rule_list = self._rule_list
        return rule_list.path if rule_list else None

    @property
    def has_rules(self) -> bool:
        """Whether the model predicts with a list of rules."""
        return self._rule_list is not None

    def rule_lists(self) -> list[RuleList[Any]]:
        """Return the list that a fit with `max_models` made."""
        rule_list = self._rule_list
        if not rule_list:
            raise ValueError(
                f"this is a mixture of {self.n_models_:,} models, not a list: fit it with max_models, or --max-models"
            )
        return [rule_list.models]

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of how much the predictions vary when it alone is drawn anew."""
        model = self._fitted()
        learned = model._learned
        inputs = learned.mixture.inputs
        used = learned.rule_list.models.used_columns if learned.rule_list else inputs.used_columns
        effects = total_effects(lambda table: learned.predict(table) / learned.mixture.targets.scale, inputs, used)
        return model._spread_over_features(effects)

    @property
    def input_names_(self) -> list[str]:
        """The columns that conditions test, which are the inputs of `engine_`."""
        model = self._fitted()
        return [local_models.axis_name(axis, model.columns_[axis.column]) for axis in model._mixture.inputs.axes]

    def predict_inputs(self, inputs: Any) -> Array:
        """Predict from a number for each of `input_names_`. Other columns stand at their medians."""
        learned = self._fitted()._learned
        encoding = learned.mixture.inputs
        return learned.predict(encoding.table_at(matrix("inputs", inputs, len(encoding.axes))), self._threads)

    def to_user_units(self, points: Any) -> Array:
        """Return the inputs that stand at `points` of the unit cube, in which the conditions of `engine_` lie."""
        encoding = self._mixture.inputs
        return encoding.to_user_units(matrix("points", points, len(encoding.axes)))

    def local_models(self) -> pd.DataFrame:
        """Return a row for each local model, in the user's units: the fittest first, or the list's rules.

        It has the `condition` in words, each number's `low` and `high` (the region's bounding box), and for each
        output an `intercept` and a `slope` per input, with `curvature` terms for quadratic models.
        """
        model = self._fitted()
        if model._rule_list:
            return local_models.list_table(model._rule_list.models, model._mixture.inputs.summaries)
        return local_models.population_table(model._mixture, model.columns_)

    def to_json(self) -> str:
        """Return `local_models()` as JSON, with an object for each model."""
        return self.local_models().to_json(orient="records", double_precision=15)

    def summary(self) -> str:
        """Return the list's rules, or the fittest local models."""
        if self.has_rules:
            return super().summary()
        return f"{self.engine_.summary()}\n{local_models.fittest_in_words(self.local_models())}"

    def figures(self) -> list[str]:
        """Return the names of the plots that show the model."""
        return super().figures() if self.has_rules else self.engine_.figures()

    def learning_curve(self) -> LearningCurve:
        """Return the engine's progress, whose errors are in standard deviations of y."""
        curve = self.engine_.learning_curve()
        return replace(curve, labels=curve.labels | {"error": "mean absolute error, in deviations of y"})

    def _kept_engine(self) -> XCSF:
        return self._learned.mixture.engine

    def _decode(self, state: State) -> _Learned:
        n_outputs = state["mixture"]["engine"]["n_outputs"]
        learned: _Learned = decode(_Learned, state, columns=len(self.columns_), outputs=n_outputs)
        learned.mixture.check_columns(self.columns_)
        if learned.rule_list:
            learned.rule_list.check_columns(self.columns_)
        return learned
