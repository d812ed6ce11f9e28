"""GAssist as a scikit-learn classifier."""

import copy
import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import one_of, whole_number
from lcs_fast._base.guards import one_at_a_time
from lcs_fast._base.labels import encode_labels
from lcs_fast._base.operators import Operators
from lcs_fast._base.text import printable
from lcs_fast._base.weights import check_sample_weight
from lcs_fast._store.codec import Within, decode
from lcs_fast._store.migrations import State
from lcs_fast._store.migrations.classifier import STEPS, upgrade_pickle
from lcs_fast.estimators.labels import checked_labels, class_weights, dtype_name
from lcs_fast.estimators.messages import Reporter
from lcs_fast.estimators.rule_lists import RuleListMixin
from lcs_fast.estimators.scanning import significant_columns
from lcs_fast.estimators.strata import automatic_strata
from lcs_fast.gassist import GAssist, GAssistParams, History
from lcs_fast.model import LearningCurve
from lcs_fast.rules import DecisionList, RuleList, SizePath


@dataclass(frozen=True, eq=False)
class _Vote:
    """All that a classifier has learned. The history and the path are those of the last list."""

    lists: list[DecisionList]
    classes_dtype: str
    n_strata: Annotated[int, Within("[1, inf)")]
    history: History
    size_path: SizePath | None = None

    @property
    def classes(self) -> Array:
        return np.fromiter(self.lists[0].classes, self.classes_dtype)


class GAssistClassifier(ClassifierMixin, RuleListMixin):
    """A classifier that predicts with a short list of rules that people can read.

    GAssist's genetic algorithm evolves a decision list. Refinement, a local search of our own, then starts from that
    list and others, and finds most of the final rules. Held-out rows decide how long the list is. Last, the list is
    checked on all rows and columns, so that rare classes, flags, categories and extreme values keep their rules.

    A saved or pickled classifier holds no training row.

    Parameters
    ----------
    max_rules : int, optional
        The most rules that the list may have, the default rule included. By default the data decide.
    max_conditions : int, optional
        The most conditions that all its rules may have together. A test of one column counts once, even with two
        bounds. `size_path_` shows what a cap would cost.
    class_weight : "balanced" or dict, optional
        How much a row of each label counts. With "balanced", all classes count equally in total.
    n_strata : int or "auto"
        The number of ILAS strata, of which each generation is scored on one. "auto" takes as many as equation 3 of
        Bacardit et al. (2004) finds safe for eight equal rules per class. It takes at most one per 20,000 rows, because
        smaller strata save little time.
    n_lists : int
        Above 1, that many lists from different seeds vote, which is more accurate and less readable.
    screening : bool
        Whether to scan a wide table for columns that matter only together, and favour them in the search.
    params : dict, optional
        Fields of `GAssistParams` that replace those of `GAssistParams.tuned()`. `set_params` takes one as
        `params__NAME`.
    operators : Operators, optional
        Your own `edit` and `fitness` for the evolution. Refinement follows the evolution, and may undo an edit. A
        `fitness` turns refinement off, and with it `screening` and `size_path_`. It cannot be combined with
        `max_conditions`, which needs refinement.
    n_jobs : int, optional
        The number of threads for the scan, and for scoring large tables. The default is one. It does not change the
        result.
    random_state : int, RandomState or Generator, optional
        The seed, or where to draw it. By default it is drawn from NumPy's global state, which `np.random.seed` sets.
    verbose : int
        Above 0, progress is printed to standard error.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of `predict_proba`'s columns.
    decision_lists_ : list of DecisionList
        The lists that vote. `decision_list_` is the first. Unlike the estimator, a list reads a category as its
        position among the column's categories.
    n_rules_ : int
        The number of rules in all lists, default rules included.
    n_conditions_ : int
        The number of their conditions.
    feature_importances_ : ndarray
        Each column's share of the information that the rules give about the class. The conditions of a rule share its
        information equally.
    size_path_ : SizePath or None
        Accuracy and log loss on held-out rows against the size of the list, from the last list's fit.
    n_strata_ : int
        The number of strata that were used.
    history_ : History
        The last list's evolution, generation by generation.
    seed_ : int
        The `random_state` that repeats the fit.
    columns_ : tuple
        The columns that the model reads, each with its `position`, `name` and `categories`. Those that no rule tests
        have no categories, since these are cells of the training table.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray
        The labels of X's columns, if they are text.
    needed_operators : dict
        The names of the operators that it learned with, which is all that a model file records of them.
    table_source : dict or None
        What `lcs-fast fit` noted about the file.
    """

    migrations = STEPS
    _upgrade_pickle = staticmethod(upgrade_pickle)
    _engine_parameters = GAssistParams
    _roles = ("fitness", "edit")
    _classifies = True
    _learned: _Vote

    def __init__(
        self,
        *,
        max_rules: int | None = None,
        max_conditions: int | None = None,
        class_weight: dict[Any, float] | str | None = None,
        n_strata: int | str = "auto",
        n_lists: int = 1,
        screening: bool = True,
        params: dict[str, Any] | None = None,
        operators: Operators | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.class_weight = class_weight
        self.n_strata = n_strata
        self.n_lists = n_lists
        self.screening = screening
        self.params = params
        self.operators = operators
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @one_at_a_time
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from a table and its labels. Ctrl-C leaves the best list so far.

        Parameters
        ----------
        X : array, list of rows, or pandas, polars or Arrow table
            Numbers and categories, which may be missing or masked. Numbers may reach ±1e100, and may also be decimals
            or objects. Text, booleans and columns of the types `category`, `Categorical`, `Enum` and dictionary are
            categories. A constant or wholly missing column has no effect. Columns without labels, or labelled 0, 1, 2
            and so on, are called `x0`, `x1`, `x2` and so on.

            Dates, times, durations, free text and text identifiers are left out with a warning, unless their dtype is
            `category`. Text with few distinct dates or times counts as categories. A row counter is left out with a
            warning, unless its dtype is `float`. Other whole numbers with a name such as `id` or `order_no` are used,
            with a warning. Ordered categories, and polars' `Enum`, keep their order.
        y : array of shape (rows,)
            The labels. A NaN, infinite or masked value raises an error that names its row, and leaves the model as it
            was.
        sample_weight : array of shape (rows,), optional
            How much each row counts beside the others. Their scale does not matter.
        groups : array of shape (rows,), optional
            Rows with the same value, such as a patient's number, are held out together when the list's size is chosen.
            By default, rows with equal inputs are, unless the table has so few values that rows coincide by chance.
        """
        draft = copy.copy(self)
        operators = draft._use_operators()
        changes = self._changes_for(operators)
        table, targets = draft._training_table(X, y)
        targets = checked_labels(targets)
        classes, labels = encode_labels(targets, len(table))
        weights = check_sample_weight(sample_weight, len(table))
        n_strata = automatic_strata(labels[weights > 0]) if self.n_strata == "auto" else self.n_strata
        own = {"n_strata": n_strata, "max_rules": self.max_rules, "max_conditions": self.max_conditions}
        params = GAssistParams.tuned(**own | changes)
        draft.seed_ = self._draw_seed()
        n_lists = whole_number("n_lists", self.n_lists, 1, 1000)
        class_weight = class_weights(self.class_weight, classes, labels, weights)
        favoured = []
        if one_of("screening", self.screening, (True, False)) and params.refinement_edits:
            favoured = significant_columns(
                table,
                draft._encoder.columns,
                labels,
                target="labels",
                seed=draft.seed_,
                sample_weight=weights,
                groups=groups,
                n_jobs=self._threads,
                progress=bool(self.verbose),
            )
        lists: list[DecisionList] = []

        def keep_list(engine: GAssist) -> None:
            lists.append(draft._with_category_names(engine.decision_list))
            draft._learned = _Vote(lists, dtype_name(targets), params.n_strata, engine.history, engine.size_path)

        for number in range(n_lists):
            engine = GAssist(params, seed=draft.seed_ + (number << 65), operators=operators)
            try:
                engine.fit(
                    table,
                    targets,
                    draft._nominal(),
                    names=[column.name for column in draft._encoder.columns],
                    class_weight=class_weight,
                    sample_weight=sample_weight,
                    groups=groups,
                    favoured=favoured,
                    callback=functools.partial(_report, Reporter(self.verbose)),
                    every=None,
                    n_jobs=self._threads,
                )
            except KeyboardInterrupt:
                if engine.fitted:
                    keep_list(engine)
                if lists:
                    self._adopt(draft._without_unused_categories())
                raise
            keep_list(engine)
        self._adopt(draft._without_unused_categories())
        return self

    def _changes_for(self, operators: Operators) -> dict[str, Any]:
        """Return the changes to the engine's parameters, which for a user's `fitness` leave out refinement."""
        changes = self._engine_changes()
        if not operators.fitness:
            return changes
        if changes.get("refinement_edits") or changes.get("max_conditions", self.max_conditions):
            raise ValueError(
                "refinement has a cost of its own and would undo the operator fitness: "
                "leave out refinement_edits, and max_conditions, which needs refinement"
            )
        return {"refinement_edits": 0} | changes

    def _nominal(self) -> tuple[Any, ...]:
        """Return `nominal` as the engine takes it, for the columns of the training table."""
        columns = self._encoder.columns
        return tuple(False if c.categories is None or c.ordered else range(len(c.categories)) for c in columns)

    def _with_category_names(self, rules: DecisionList) -> DecisionList:
        columns = self._encoder.without_categories_except(rules.used_columns).columns
        pairs = zip(rules.attributes, columns, strict=True)
        attributes = tuple(replace(attribute, value_names=column.categories) for attribute, column in pairs)
        return replace(rules, attributes=attributes)

    def _without_unused_categories(self) -> Self:
        used = {index for rules in self._learned.lists for index in rules.used_columns}
        self._encoder = self._encoder.without_categories_except(used)
        return self

    def predict_proba(self, X: Any) -> Array:
        """Return the smoothed class frequencies of the rule that decides each row, averaged over the lists.

        The frequencies are weighted as in training. A rule's own class always has the largest probability.
        """
        model = self._fitted()
        table = model._table(X)
        lists = model._learned.lists
        return np.divide(sum(rules.predict_proba(table) for rules in lists), len(lists))

    def predict(self, X: Any) -> Array:
        """Return the most likely label for each row of a table with the training table's columns.

        A category that training did not have counts as missing, with a warning. One that differs from a known category
        only as `TRUE` does from `true`, or `1` from `01`, counts as that category.
        """
        model = self._fitted()
        return model._learned.classes[model.predict_proba(X).argmax(axis=1)]

    def explain(self, row: Any) -> str:
        """Return in words why one row gets its prediction.

        The row is a table with one row, a Series, a dictionary or a sequence.
        """
        model = self._fitted()
        text = RuleListMixin.explain(model, row)
        if len(model._learned.lists) > 1:
            text += f"\n\nTogether the lists predict {printable(model.predict(model._as_one_row(row))[0])}."
        return text

    @property
    def classes_(self) -> Array:
        """The labels, in the order of `predict_proba`'s columns."""
        return self._fitted()._learned.classes

    @property
    def decision_lists_(self) -> list[DecisionList]:
        """The lists that vote."""
        return self._fitted()._learned.lists

    @property
    def decision_list_(self) -> DecisionList:
        """The first list, which is the only one unless `n_lists` is above 1."""
        return self.decision_lists_[0]

    @property
    def n_rules_(self) -> int:
        """The rules of all lists, default rules included."""
        return sum(len(rules.rules) for rules in self.decision_lists_)

    @property
    def n_conditions_(self) -> int:
        """The conditions of all lists."""
        return sum(rules.n_conditions for rules in self.decision_lists_)

    @property
    def n_strata_(self) -> int:
        """The strata that were used."""
        return self._fitted()._learned.n_strata

    @property
    def history_(self) -> History:
        """The last list's evolution, generation by generation."""
        return self._fitted()._learned.history

    @property
    def size_path_(self) -> SizePath | None:
        """Accuracy on held-out rows against size. None if the fit was interrupted, or had no validation."""
        return self._fitted()._learned.size_path

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the information that the rules give about the class."""
        model = self._fitted()
        return model._spread_over_features(np.sum([rules.importances() for rules in model._learned.lists], axis=0))

    def rule_lists(self) -> Sequence[RuleList[Any]]:
        """Return the lists that vote."""
        return self.decision_lists_

    def to_json(self) -> str:
        """Return the list's JSON, or for several lists an array of theirs."""
        documents = [rules.to_json() for rules in self.decision_lists_]
        return documents[0] if len(documents) == 1 else f"[{', '.join(documents)}]"

    def learning_curve(self) -> LearningCurve:
        """Return the last list's accuracy and size in each generation."""
        return self.history_.learning_curve()

    def _decode(self, state: State) -> _Vote:
        columns = self.columns_
        vote: _Vote = decode(_Vote, state, columns=len(columns))
        if not vote.lists:
            raise ValueError("its lists must not be empty")
        for rules in vote.lists:
            if list(rules.classes) != vote.classes.tolist():
                raise ValueError("its lists do not fit its classes and their dtype")
            if any(rules.attributes[index].value_names != columns[index].categories for index in rules.used_columns):
                raise ValueError("its lists do not fit its columns")
        return vote


def _report(reporter: Reporter, engine: GAssist) -> None:
    if reporter.due():
        stage = f"generation {engine.generation}" if engine.generation < engine.params.n_generations else "refining"
        correct, wrong = map(sum, engine.decision_list.coverage().values())
        reporter.say(f"{stage}: {engine.n_rules} rules, {correct / (correct + wrong):.1%} of the training rows correct")
