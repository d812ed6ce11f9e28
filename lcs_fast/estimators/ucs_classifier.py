"""UCS as a scikit-learn classifier."""

import copy
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.cluster import KMeans

from lcs_fast._base.arrays import Array, numbers_in
from lcs_fast._base.checks import one_of, whole_number
from lcs_fast._base.guards import one_at_a_time
from lcs_fast._base.labels import encode_labels, positions_among
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.operators import Operators
from lcs_fast._base.text import printable
from lcs_fast._base.weights import check_sample_weight
from lcs_fast._store.codec import decode
from lcs_fast._store.migrations import State
from lcs_fast.estimators.base import EVOLVING_ROLES, TableEstimator
from lcs_fast.estimators.encoding import TableEncoder
from lcs_fast.estimators.labels import checked_labels, class_weights, dtype_name
from lcs_fast.estimators.messages import Reporter
from lcs_fast.estimators.scanning import row_groups
from lcs_fast.estimators.voting import wording
from lcs_fast.estimators.voting.effects import attribute_effects
from lcs_fast.estimators.voting.fitting import PRESETS, Fit, declared
from lcs_fast.estimators.voting.vote import Vote
from lcs_fast.model import LearningCurve
from lcs_fast.ucs import UCS, UCSParams

_SHOWN_RULES = 20


class UCSClassifier(ClassifierMixin, TableEstimator):
    """A population of rules that vote, evolved by UCS. It tells which attributes decide each row.

    Parameters
    ----------
    preset : {"auto", "default", "exstracs"}
        `UCSParams()` suits classes that follow exact rules, and `UCSParams.exstracs()` noisy ones. "auto" tries both
        on held-out rows, which takes about twice as long.
    class_weight : "balanced" or dict, optional
        How much a row of each label counts.
    screening : bool
        Whether a scan for interactions chooses the columns of a wide table, and guides ExSTraCS.
    params : dict, optional
        Fields of `UCSParams` that replace the preset's, and the N and iterations that suit the table's size.
        `set_params` takes one as `params__NAME`.
    operators : Operators, optional
        Your own steps for every population that is evolved, with either preset: all that `UCS` takes but `mix`.
    n_jobs : int, optional
        The number of threads for the scan and the validation, by default one. They do not change the result.
    random_state : int, RandomState or Generator, optional
        The seed, or where to draw it. By default it comes from NumPy's global state.
    verbose : int
        Above 0, progress goes to standard error.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of `predict_proba`'s columns.
    engine_ : UCS
        A copy of the engine, which reads `columns_`. Its own `predict` goes by fitness, and may differ.
    n_rules_ : int
        The distinct rules.
    feature_importances_ : ndarray
        Each column's share of the votes that are right beyond chance. It describes the model, even where that has
        fitted noise.
    seed_ : int
        The `random_state` that repeats the fit.
    columns_ : tuple
        The columns that the model reads, each with its `position`, `name` and `categories`.
    n_features_in_, feature_names_in_
        The width of X and, if they are text, its labels.
    needed_operators : dict
        The names of the operators that it learned with, which is all that a model file records of them.
    table_source : dict or None
        What `lcs-fast fit` noted about the file.

    Notes
    -----
    `fit` surrounds the engine with steps of our own:

    1. A scan scores the columns, alone and together. It does so at any width, and regardless of `groups`.
    2. Each preset learns from two thirds of the rows and is tested on the rest. Each such fold has its own scan, and
       folds are added until 1,000 rows or all have been held out. "default" reads the best 100 columns. "exstracs"
       reads the best 20, and the scores guide its search. Both also read any further columns with a p-value of at most
       0.05, up to 300 in all.
    3. "exstracs" is chosen if the squared error of its probabilities is lower by a standard error.
    4. The chosen preset learns from all rows. "default" has N = 4,000 and `theta_ga=100`, and "exstracs" has N = 2,000.
       The run has 200,000 iterations, and ten more for each row. N and the iterations grow beyond ten classes, and
       shrink for small tables. No rule is filtered out.
    5. Each rule counts the training rows once. Its votes are `copies * ((hits + 1) / (matches + 2)) ** nu`. It gives
       its own class a part of them about as large as its accuracy, and divides the rest among the other classes by
       their frequencies. With weights, its printed accuracy is weighted too.

    A class's probability is proportional to a power of its share of the votes, times a power of its frequency. Both
    powers are fitted on the held-out rows, so a model of noise gives about the frequencies. So does a row that no rule
    matches. Below 20 rows nothing is held out, and the probabilities may be too bold.

    A missing or unknown value fails every test, even one such as `town != York`.

    A stored model holds no row. For each of `columns_` it keeps the categories, or up to 130 of the values. In a small
    table those are all of the column's values.
    """

    has_rules = True
    _engine_parameters = UCSParams
    _roles = EVOLVING_ROLES
    _refused_roles = MappingProxyType(
        {"mix": "its rules vote by their record on the training rows. Leave it out, or use the engine UCS"}
    )
    _classifies = True
    _saves_memory = True
    _learned: Vote

    def __init__(
        self,
        *,
        preset: str = "auto",
        class_weight: dict[Any, float] | str | None = None,
        screening: bool = True,
        params: dict[str, Any] | None = None,
        operators: Operators | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.preset = preset
        self.class_weight = class_weight
        self.screening = screening
        self.params = params
        self.operators = operators
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    # Learning.

    @one_at_a_time
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from a table and its labels. Ctrl-C leaves the model as it was.

        Parameters
        ----------
        X : array, list of rows, or pandas, polars or Arrow table
            Numbers and categories, which may be missing.
        y : array of shape (rows,)
            The labels.
        sample_weight : array of shape (rows,), optional
            How much each row counts beside the others. Their scale does not matter.
        groups : array of shape (rows,), optional
            Rows with the same label, such as a patient's, are held out together in the validation.
            By default, repeated measurements are: rows with equal inputs.
        """
        draft = copy.copy(self)
        operators = draft._use_operators()
        table, targets = draft._training_table(X, y)
        targets = checked_labels(targets)
        classes, labels = encode_labels(targets, len(table))
        weights = check_sample_weight(sample_weight, len(table))
        weights = _row_weights(weights, class_weights(self.class_weight, classes, labels, weights), classes, labels)
        columns = draft._encoder.columns
        cases = row_groups(table, columns, groups)
        rows = slice(None) if weights.all() else weights > 0  # A slice does not copy the table.
        draft.seed_ = self._draw_seed()
        vote, kept = Fit(
            table[rows],
            columns,
            classes,
            labels[rows],
            weights[rows],
            cases[rows],
            changes=self._engine_changes(),
            operators=operators,
            screening=one_of("screening", self.screening, (True, False)),
            seed=draft.seed_,
            threads=resolve_jobs(self._threads, "n_jobs"),
            reporter=Reporter(self.verbose),
        ).run(self._presets())
        draft._encoder = TableEncoder(tuple(columns[index] for index in kept))
        draft._learned = replace(vote, classes_dtype=dtype_name(targets))
        self._adopt(draft)
        return self

    @one_at_a_time
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from each row once, or on average as often as its weight says, which may be up to 1,000.

        Categories and classes grow with the data; `classes` names some in advance. Nothing is scanned or validated,
        so "auto" starts as "default". The model keeps its first columns and parameters, and `fit`'s calibration.

        This suits streams of tens of thousands of rows, and is less accurate than `fit`. It takes every row for a new
        one, so passing a table again and again makes the probabilities too bold. An ordered column must list all its
        categories in the first batch.
        """
        if not isinstance(self.class_weight, dict | None):
            raise ValueError("partial_fit cannot know the classes' frequencies, so give class_weight as a dictionary")
        draft = copy.copy(self)
        old = self._learned if self.__sklearn_is_fitted__() else None
        operators = draft._use_operators(going_on=bool(old))
        table, targets = draft._training_table(X, y, old.blank_columns() if old else None)
        targets = checked_labels(targets)
        parts = [self.classes_] if old else []
        parts += [targets] if classes is None else [np.ravel(classes), targets]
        given = np.concatenate(parts, dtype=object)
        all_classes, positions = encode_labels(given, len(given))
        labels = positions[-len(table) :]
        weights = _row_weights(check_sample_weight(sample_weight, len(table)), self.class_weight, all_classes, labels)
        numbers_in("a row's weight in partial_fit", weights, "[0, 1000]")
        totals = np.bincount(labels, weights, len(all_classes))
        if old:
            engine = copy.copy(old.engine)
            totals[positions[: len(old.classes)]] += old.totals
        else:
            draft.seed_ = self._draw_seed()
            params = PRESETS[self._presets()[0]].make_params(**self._engine_changes())
            engine = UCS(params, seed=draft.seed_, operators=operators)
        engine.warns = False

        random = np.random.default_rng([draft.seed_, 3, engine.iteration])
        rows = np.repeat(np.arange(len(table)), (weights + random.random(len(table))).astype(np.int64))
        if not len(rows):  # Every weight was rounded down.
            rows = np.array([weights.argmax()])
        engine.learn(table[rows], targets[rows], **declared(draft._encoder.columns))
        vote = Vote(engine, all_classes, totals, dtype_name(np.concatenate(parts)))
        draft._learned = replace(vote, powers=old.powers) if old else vote
        self._adopt(draft)
        return self

    def _presets(self) -> list[str]:
        preset = one_of("preset", self.preset, ("auto", *PRESETS))
        return list(PRESETS) if preset == "auto" else [preset]

    # Predicting and explaining.

    def predict_proba(self, X: Any) -> Array:
        """Return each class's probability, from its share of the matching rules' votes."""
        model = self._fitted()
        return model._learned.probabilities(model._table(X))

    def predict(self, X: Any) -> Array:
        """Return the most likely label for each row of a table with the training table's columns."""
        model = self._fitted()
        return model.classes_[model.predict_proba(X).argmax(axis=1)]

    def explain(self, row: Any) -> str:
        """Return in words why one row gets its prediction. It is a table, a Series, a dictionary or a sequence."""
        model = self._fitted()
        return wording.explanation(model._learned, model.columns_, model._one_row(row))

    def deciding_attributes(self, X: Any, y: Any = None) -> pd.DataFrame:
        """Return for each row and each of `columns_` how much that value adds to the class's share of the votes.

        The number is the class's share, less the share that it would have if the attribute took all of its values
        equally often. It is negative for a value that speaks against the class. The class is the predicted one, unless
        `y` gives it.
        """
        model = self._fitted()
        vote = model._learned
        table = model._table(X)
        if y is None:
            labels = vote.probabilities(table).argmax(axis=1)
        else:
            given, labels = encode_labels(y, len(table))
            labels = positions_among(vote.classes, given)[labels]
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(attribute_effects(vote, table, labels), index, [column.name for column in model.columns_])

    def subgroups(self, X: Any, y: Any = None, n_subgroups: int = 2) -> Array:
        """Return each row's subgroup, numbered from 0 for the largest.

        Rows are grouped by k-means on the positive part of `deciding_attributes`.

        Parameters
        ----------
        X : table
            Rows with the training table's columns.
        y : array of shape (rows,), optional
            Their labels. Give them to find subgroups that no column reveals, since a row's label tells which cause
            explains it. A row that several causes explain cannot be placed.
        n_subgroups : int
            How many subgroups to return. k-means finds that many whether or not they are real, so look at
            `lcs_fast.plots.plot_subgroups` too.
        """
        effects = self.deciding_attributes(X, y).to_numpy().clip(0)
        count = whole_number("n_subgroups", n_subgroups, 1, len(effects))
        clusters = KMeans(count, n_init=10, random_state=self.seed_ % 2**32).fit_predict(effects)
        return np.argsort(np.argsort(-np.bincount(clusters), kind="stable"))[clusters]

    # What it has learned.

    def rules_table(self) -> pd.DataFrame:
        """Return a row for each rule, the most influential first, with its condition, class and record."""
        model = self._fitted()
        return wording.table(model._learned, model.columns_, np.arange(model.n_rules_))

    def rules_text(self, most: int | None = None) -> str:
        """Return the rules, or the `most` first, in the order of `rules_table`."""
        rules = self.rules_table()
        shown = rules if most is None else rules.head(whole_number("most", most, 0))
        return "\n".join(wording.lines(shown, len(rules)))

    def summary(self) -> str:
        """Return the most important columns and the most influential rules, which is what `lcs-fast show` prints."""
        model = self._fitted()
        names = [printable(column.name) for column in model.columns_]
        importances = model.feature_importances_[[column.position for column in model.columns_]]
        return f"Importance: {wording.largest(names, importances)}\n\n{model.rules_text(_SHOWN_RULES)}"

    @property
    def classes_(self) -> Array:
        """The labels, in the order of `predict_proba`'s columns."""
        vote = self._fitted()._learned
        return np.fromiter(vote.classes, vote.classes_dtype)

    @property
    def engine_(self) -> UCS:
        """A copy of the engine that holds the rules."""
        return copy.copy(self._fitted()._learned.engine)

    @property
    def n_rules_(self) -> int:
        """The distinct rules."""
        return self._fitted()._learned.engine.macroclassifiers

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the votes that are right beyond chance."""
        model = self._fitted()
        return model._spread_over_features(model._learned.importances())

    def learning_curve(self) -> LearningCurve:
        """Return the engine's error and size after every 1,000 iterations."""
        return self._fitted()._learned.engine.learning_curve()

    def _kept_engine(self) -> UCS:
        return self._learned.engine

    def _decode(self, state: State) -> Vote:
        vote: Vote = decode(Vote, state)
        if vote.engine.n_inputs != len(self.columns_):
            raise ValueError("its rules do not fit its columns")
        if tuple(np.fromiter(vote.classes, vote.classes_dtype).tolist()) != vote.classes:
            raise ValueError("its classes do not fit their dtype")
        return vote


def _row_weights(weights: Array, by_class: dict[Any, float] | None, classes: tuple[Any, ...], labels: Array) -> Array:
    """Return each row's own weight times that of its class."""
    factors = numbers_in("class_weight", [(by_class or {}).get(label, 1.0) for label in classes], "[0, 1e12]")
    if not (weights * factors[labels]).any():
        raise ValueError("class_weight must not be zero for all rows")
    return weights * factors[labels]
