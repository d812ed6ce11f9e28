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
    """A regressor of local linear models: a mixture of many that XCSF evolves, or a list of a few that people can read.

    Boosted trees and a linear model first choose the columns. XCSF then evolves overlapping regions of them. The local
    models of all regions are fitted together by least squares, so that the mean prediction is the mean of y. Last,
    regions that are still wrong get corrections. Only the evolution is the published XCSF, and the other steps are our
    own.

    A saved or pickled regressor holds no training row. Of a column that it uses, it keeps the categories, or the
    rounded range and means of at least five neighbouring values. Of any other column it keeps the name.

    Parameters
    ----------
    max_models : int, optional
        Predict with a list of at most so many rules, up to 200, each with a formula of few terms. The list is shorter
        if that does as well on the held-out rows. A greedy search finds it, for which XCSF only suggests regions. Such
        a model needs a single target, and has no `partial_fit`. See `rules_text`.
    extrapolate : bool
        Whether the local models go on as straight lines beyond the data. If not, predictions stay within the targets'
        range plus a margin of at most 5%, which never crosses 0. The mixture's models then follow an input for a
        quarter of its range beyond the data. `predict` describes the bounds that hold in any case.
    drop_outliers : bool
        Whether to fit robustly. That resists mistakes such as -9999, but misses the mean of a skewed target. Up to 2%
        of the targets are left out, with a warning. They must lie more than twice the others' range away from them, or
        ten times below 30 rows, and neither a linear model nor a small tree may foresee them. The pull of other wild
        targets is capped by Huber's loss. By default, no row is left out, and a warning names such targets.
    population_size : int or "auto"
        N, the limit on the sum of numerosities. "auto" is half the rows, but from 1,500 to 3,000.
    condition : str
        The shape of a local model's region, as in `XCSFParams`.
    predictor : str
        The kind of local model, as in `XCSFParams`.
    target_error : float or "auto"
        The absolute error ε0, in y's units, at which a local model is accurate enough. "auto" is the noise, which is
        estimated as the mean error on held-out rows, with the worst 5% capped.
    n_iterations : int or "auto"
        How many rows to learn from. They are drawn at random, by their weights. "auto" learns in stages, of which the
        first has up to 20,000. It doubles the iterations while that removes 1% of the held-out error, and keeps the
        best stage. It also stops when the local models are so many that their joint fit soon overfits. It ends at
        40,000 or three passes over the table, whichever is more, but never goes beyond 100 passes or 640,000.
    validation_fraction : float
        The share of the rows that is held out until the last step. A small table gives up to twice that share, to come
        nearer to 400 rows. No table gives more than 10,000.
    condensation : float
        Further iterations, as a share of those so far, that shrink the population to fewer local models. That costs
        some accuracy.
    screening : bool
        Whether `fit` scans a table of more than 32 columns for those that matter only together.
    params : dict, optional
        Other fields of `XCSFParams`, which apply to the scaled data. `set_params` takes one as `params__NAME`. The
        regressor itself sets `beta=0.05`, `nu=10`, `theta_ga=15`, `mutation_rate=0.35`, `rls_scale=100`,
        `cover_shift=0.9` and `closest_matching=False`. Its covering sizes grow with the square root of the number of
        inputs.
    operators : Operators, optional
        Your own `cover`, `select`, `crossover`, `mutate`, `accuracy`, `vote` and `observe`, with `fields`. They see the
        scaled data and evolve the regions, whose local models `fit` then fits anew.
    n_jobs : int, optional
        The number of threads for `predict` and for the scan. The default is one.
    random_state : int, RandomState or Generator, optional
        The seed, or where to draw it. By default it is drawn from NumPy's global state, which `np.random.seed` sets.
    verbose : int
        Above 0, progress is printed to standard error.

    Attributes
    ----------
    engine_ : XCSF
        The engine, which works on scaled data. `local_models()` is in the user's units.
    n_models_ : int
        The number of local models that `predict` uses.
    feature_importances_ : ndarray
        Each column's share of how much the predictions change when it alone is drawn anew.
    size_path_ : SizePath or None
        With `max_models`, R² on held-out rows against the number of rules, conditions and terms.
    n_iter_ : int
        The number of rows learned from, repeats included.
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
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray
        The labels of X's columns, if they are text.
    needed_operators : dict
        The names of the operators that it learned with, which is all that a model file records of them.
    table_source : dict or None
        What `lcs-fast fit` noted about the file.

    Notes
    -----
    **Columns.** The trees see all columns of up to 24,000 rows. About one irrelevant column in thirty passes by chance.

    **Conditions** test up to 12 columns, by rank, with missing values set apart at one end. Categories stand in the
    order of their effects, so an interval of them is a set such as `origin in {2, 3}`.

    **Local models** have up to 18 terms, or 8 if they are quadratic. A term is a number's value, an indicator for a
    missing value, or an indicator for a category. A column of more than six categories has one term instead, their
    effect. Further terms get one slope for all models. If more than 12 columns matter, those that bend also get one
    curve for all models.

    **Corrections.** There are at most 24. Each is for a region with a range, a category or the missing cells of up to
    three columns, whose mean residual is beyond chance. A rare region whose residuals cancel out is not found.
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
            Numbers and categories, which may be missing or masked. Numbers may reach ±1e100, and may also be decimals
            or objects. Text, booleans and columns of the types `category`, `Categorical`, `Enum` and dictionary are
            categories. A constant or wholly missing column has no effect. Columns without labels, or labelled 0, 1, 2
            and so on, are called `x0`, `x1`, `x2` and so on.

            Dates, times, durations, free text and text identifiers are left out with a warning, unless their dtype is
            `category`. Text with few distinct dates or times counts as categories. A row counter is kept as a time
            index, with a warning. Other whole numbers with a name such as `id` or `order_no` are used, with a warning.
            There may be up to 5,000 columns.
        y : array of shape (rows,) or (rows, outputs)
            The targets. A NaN, infinite or masked value raises an error that names its row, and leaves the model as it
            was.
        sample_weight : array of shape (rows,), optional
            How much each row counts beside the others. Their scale does not matter.
        groups : array of shape (rows,), optional
            Rows with the same value, such as a patient's number, are held out together. By default, rows with equal
            inputs are, unless the table has so few values that rows coincide by chance. A group with more than three
            quarters of the rows cannot be held out, so its rows count singly.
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
        """Learn from each row once.

        The arguments are as for `fit`, but weights must be whole numbers, which repeat rows.

        A stream reads every column, and has no joint fit and no corrections. So it is less accurate than `fit`, and its
        mean is right only to a few percent.

        - The first batch may be a single row. Up to 200 rows, the model starts afresh whenever their number doubles.
          After that, its scales stretch to take in new values and categories.
        - A column that has been empty takes its type from its first values. New categories and a column's first gaps
          get terms of their own. That holds for up to 24 categories, unless the column began with more than six.
          Further categories are learned slowly, through conditions alone, so a stream that is sorted by them is learned
          poorly.
        - Each batch is shuffled, and the stream may be sorted by an input. The model keeps 1,000 synthetic rows with
          its own earlier answers, and learns again those from regions that have stopped coming (Robins 1995). They are
          drawn from means of neighbouring values, each column on its own. Where rows still come, the model follows a
          target that drifts.
        - Intervals come from the last 1,000 rows, each predicted before it was learned. They hold too few targets while
          the data drift.
        - A far-off target is named in a warning, and with `drop_outliers` it is left out. A fourth in a row is taken as
          a real change.
        - After `fit`, new rows refine the joint fit. Evolution resumes only once their errors are twice the usual, and
          then also with the columns that `fit` left out.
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
        """Return the targets for each row of a table with the training table's columns, shaped as `y` was.

        Predictions stay within a bound only if the targets plainly show it. The lowest or highest target is a bound if
        at least 2% of the rows pile up on it, as on claims of 0 or on a capped price. Zero is a bound if no target
        passes it and they are skewed away from it, as prices are.

        Data may leave holes within the range of every column, such as the sea among houses. A steep local model would
        go wild there. So the mixture goes at most half the targets' range beyond that range, unless an input is beyond
        its own range too.

        A category that training did not have counts as missing, with a warning. One that differs from a known category
        only as `TRUE` does from `true`, or `1` from `01`, counts as that category.
        """
        model = self._fitted()
        return model._learned.predict(model._table(X), model._threads)

    def predict_interval(self, X: Any, coverage: float = 0.9) -> tuple[Array, Array]:
        """Return `(low, high)`, between which about the share `coverage` of new targets lies.

        Both ends are shaped as the result of `predict`. The method is split conformal prediction: the width is a
        quantile of the held-out errors, each measured in units of its local error. The share holds over rows like the
        training rows, not for each row. A warning says if there were too few held-out rows for this `coverage`.

        Beyond the data, intervals widen with the distance, and do so faster where the local slopes differ more. An
        interval that comes near a bound of the targets reaches it, since many targets may lie exactly there.

        A regressor that was saved in format 1 has intervals only after further rows or a new fit. The intervals of
        formats 1 and 2 do not widen beyond the data.
        """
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
        """Predict from a number for each of `input_names_`. Other columns stand at their medians.

        A category is given as its place in its order.
        """
        learned = self._fitted()._learned
        encoding = learned.mixture.inputs
        return learned.predict(encoding.table_at(matrix("inputs", inputs, len(encoding.axes))), self._threads)

    def to_user_units(self, points: Any) -> Array:
        """Return the inputs that stand at `points` of the unit cube, in which the conditions of `engine_` lie.

        A category is returned as its place in its order.
        """
        encoding = self._mixture.inputs
        return encoding.to_user_units(matrix("points", points, len(encoding.axes)))

    def local_models(self) -> pd.DataFrame:
        """Return a row for each local model, in the user's units: the fittest first, or the list's rules.

        It has the `condition` in words, each number's `low` and `high` (the region's bounding box), and for each
        output an `intercept` and a `slope` per input, with `curvature` terms for quadratic models.

        The models of a mixture are fitted to be right together. One of them alone can be far off, and its `error` is
        that of the mixture in its region. A curve that all models share appears as `slope[x above 0.3]`, which
        multiplies `max(x - 0.3, 0)`. A correction appears as, for example, `slope[flag >= 1]`.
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
