"""GAssist as a scikit-learn classifier."""

import contextlib
import copy
import dataclasses
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import NotFittedError, whole_number
from lcs_fast._base.guards import one_at_a_time
from lcs_fast._base.text import printable
from lcs_fast.estimators.base import Reporter
from lcs_fast.estimators.groups import row_groups
from lcs_fast.estimators.rule_lists import RuleListMixin
from lcs_fast.estimators.saved import finite_array, list_of, of_type
from lcs_fast.estimators.strata import advise_strata
from lcs_fast.gassist import DecisionList, GAssist, GAssistParams, History, SizePath
from lcs_fast.gassist.data.training import encode_labels
from lcs_fast.gassist.data.weights import check_sample_weight
from lcs_fast.rules import Attribute, RuleList


class GAssistClassifier(ClassifierMixin, RuleListMixin):
    """A decision list that people can read, evolved by GAssist.

    Parameters
    ----------
    max_rules : int, optional
        A cap on the length of the list, the default rule included.
    max_conditions : int, optional
        A cap on the conditions of all its rules. A test of one column counts once, even with two bounds.
    class_weight : "balanced" or dict, optional
        How much a row of each label counts.
    n_strata : int or "auto"
        The ILAS strata. "auto" takes as many as are both safe and useful.
    n_lists : int
        Above 1, that many lists from different seeds vote, which is more accurate and less readable.
    params : dict, optional
        Fields of `GAssistParams` that replace those of `GAssistParams.tuned()`. `set_params` takes one as
        `params__NAME`.
    n_jobs : int, optional
        Threads for scoring large tables; one by default. They do not change the result.
    random_state : int, RandomState or Generator, optional
        The seed, or where to draw it. By default it comes from NumPy's global state.
    verbose : int
        Above 0, progress goes to standard error.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of `predict_proba`'s columns.
    decision_lists_ : list of DecisionList
        The lists that vote. `decision_list_` is the first.
    n_rules_ : int
        The rules of all lists, default rules included.
    n_conditions_ : int
        Their conditions.
    feature_importances_ : ndarray
        Each column's share of the information that the rules give about the class.
    size_path_ : SizePath or None
        Accuracy and log loss on held-out rows against the size of the list, from the last list's fit.
    n_strata_ : int
        The strata that were used.
    history_ : History
        The last list's evolution, generation by generation.
    seed_ : int
        The `random_state` that repeats the fit.
    columns_ : tuple
        The columns that the model reads, each with its `position`, `name` and `categories`. Those that no rule
        tests have no categories, since these are cells of the training table.
    n_features_in_, feature_names_in_
        The width of X and, if they are text, its labels.
    table_source : dict or None
        What `lcs-fast fit` noted about the file.
    """

    _engine_parameters = GAssistParams
    classes_: Array
    decision_lists_: list[DecisionList]
    history_: History
    n_strata_: int
    _classifies = True
    _size_path: SizePath | None = None
    max_conditions: int | None = None  # for pickles from before it

    def __init__(
        self,
        *,
        max_rules: int | None = None,
        max_conditions: int | None = None,
        class_weight: dict[Any, float] | str | None = None,
        n_strata: int | str = "auto",
        n_lists: int = 1,
        params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.class_weight = class_weight
        self.n_strata = n_strata
        self.n_lists = n_lists
        self.params = params
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @one_at_a_time
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from a table and its labels. Ctrl-C leaves the best list so far.

        Parameters
        ----------
        X : array, list of rows, or pandas, polars or Arrow table
            Numbers and categories, which may be missing.
        y : array of shape (rows,)
            The labels.
        sample_weight : array of shape (rows,), optional
            How much each row counts beside the others. Their scale does not matter.
        groups : array of shape (rows,), optional
            Rows with the same label, such as a patient's, are held out together when the list's size is chosen.
            By default, repeated measurements are: rows with equal inputs.
        """
        draft = copy.copy(self)
        table, targets = draft._training_table(X, y)
        targets = column_or_1d(targets, warn=True)
        if pd.api.types.infer_dtype(targets) in ("floating", "complex"):
            check_classification_targets(np.array(targets.tolist()))
        _, labels = encode_labels(targets, len(table))
        weights = check_sample_weight(sample_weight, len(table))
        if groups is not None:  # otherwise the engine finds the repeated measurements
            groups = row_groups(table, draft._encoder.nominal, groups)
        totals = np.bincount(labels, weights)
        draft.classes_, draft.seed_ = targets[np.unique(labels, return_index=True)[1][totals > 0]], self._draw_seed()
        n_strata = advise_strata(labels[weights > 0]).recommended if self.n_strata == "auto" else self.n_strata
        own = {"n_strata": n_strata, "max_rules": self.max_rules, "max_conditions": self.max_conditions}
        params = GAssistParams.tuned(**own | self._engine_changes())
        draft.n_strata_, draft.decision_lists_ = params.n_strata, []
        for number in range(whole_number("n_lists", self.n_lists, 1, 1000)):
            engine = GAssist(params, seed=draft.seed_ + (number << 65))
            try:
                draft._fit_engine(engine, table, targets, sample_weight, groups, totals[totals > 0])
            except KeyboardInterrupt:
                with contextlib.suppress(NotFittedError):
                    draft._keep_list(engine)
                if draft.decision_lists_:
                    self._adopt(draft._without_unused_categories())
                raise
            draft._keep_list(engine)
        self._adopt(draft._without_unused_categories())
        return self

    def _without_unused_categories(self) -> Self:
        used = {index for rules in self.decision_lists_ for index in rules.used_columns}
        self._encoder = self._encoder.without_categories_except(used)
        return self

    def _fit_engine(
        self, engine: GAssist, table: Array, targets: Array, sample_weight: Any, groups: Array, totals: Array
    ) -> None:
        """`totals` is the weight of each class."""
        weights = self.class_weight
        if isinstance(weights, str) and weights == "balanced":
            weights = dict(zip(self.classes_, totals.mean() / totals, strict=True))
        elif not isinstance(weights, dict | None):
            raise ValueError(f'class_weight must be None, "balanced" or a dictionary, not {weights!r}')
        elif weights and (unknown := set(weights) - set(self.classes_)) and set(self.classes_) - set(weights):
            raise ValueError(f"class_weight names {unknown.pop()!r}, which is not a class")
        reporter = Reporter(self.verbose)

        def report(engine: GAssist) -> None:
            if reporter.due():
                rules, stage = engine.decision_list.rules, f"generation {engine.generation}"
                accuracy = sum(rule.counts[rule.label] for rule in rules) / sum(rule.support for rule in rules)
                stage = stage if engine.generation < engine.params.n_generations else "refining"
                reporter.say(f"{stage}: {len(rules)} rules, {accuracy:.1%} of the training rows correct")

        columns = self._encoder.columns
        engine.fit(
            table,
            targets,
            [
                False if column.categories is None or column.ordered else range(len(column.categories))
                for column in columns
            ],
            names=[column.name for column in columns],
            class_weight=weights,
            sample_weight=sample_weight,
            groups=groups,
            callback=report,
            every=None,
            n_jobs=1 if self.n_jobs is None else self.n_jobs,
        )

    def _keep_list(self, engine: GAssist) -> None:
        rules = engine.decision_list
        columns = self._encoder.without_categories_except(rules.used_columns).columns
        pairs = zip(rules.attributes, columns, strict=True)
        named = tuple(dataclasses.replace(attribute, value_names=column.categories) for attribute, column in pairs)
        self.decision_lists_.append(dataclasses.replace(rules, attributes=named))
        self.history_, self._size_path = engine.history, engine.size_path

    @property
    def decision_list_(self) -> DecisionList:
        """The first list, which is the only one unless `n_lists` is above 1."""
        check_is_fitted(self)
        return self.decision_lists_[0]

    @property
    def n_rules_(self) -> int:
        """The rules of all lists, default rules included."""
        check_is_fitted(self)
        return sum(len(rules.rules) for rules in self.decision_lists_)

    @property
    def n_conditions_(self) -> int:
        """The conditions of all lists."""
        check_is_fitted(self)
        return sum(rules.n_conditions for rules in self.decision_lists_)

    @property
    def size_path_(self) -> SizePath | None:
        """Accuracy on held-out rows against size. None if the fit was interrupted, or had no validation."""
        check_is_fitted(self)
        return self._size_path

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the information that the rules give about the class."""
        model = self._fitted()
        return model._spread_over_features(np.sum(list(map(DecisionList.importances, model.decision_lists_)), axis=0))

    def rule_lists(self) -> list[RuleList[Any]]:
        """Return the lists that vote."""
        return list(self._fitted().decision_lists_)

    def explain(self, row: Any) -> str:
        """Return in words why one row gets its prediction. It is a table, a Series, a dictionary or a sequence."""
        model = self._fitted()
        text = RuleListMixin.explain(model, row)
        if len(model.decision_lists_) > 1:
            text += f"\n\nTogether the lists predict {printable(model.predict(model._as_one_row(row))[0])}."
        return text

    def predict_proba(self, X: Any) -> Array:
        """The smoothed class frequencies of the rule that decides each row, averaged over the lists."""
        model = self._fitted()
        table = model._table(X)
        return sum(rules.predict_proba(table) for rules in model.decision_lists_) / len(model.decision_lists_)  # type: ignore[return-value]

    def predict(self, X: Any) -> Array:
        """The most likely label for each row of a table with the training table's columns."""
        model = self._fitted()
        return model.classes_[model.predict_proba(X).argmax(axis=1)]

    def _export(self) -> dict[str, Any]:
        return super()._export() | {
            "lists": [rules.to_json() for rules in self.decision_lists_],
            "classes_dtype": "O" if self.classes_.dtype.kind == "T" else self.classes_.dtype.str,
            "n_strata": self.n_strata_,
            "history": dataclasses.asdict(self.history_),
            "size_path": self._size_path and dataclasses.asdict(self._size_path),
        }

    @classmethod
    def _restore(cls, saved: dict[str, Any]) -> Self:
        model = super()._restore(saved)
        model.decision_lists_ = lists = [DecisionList.from_json(text) for text in list_of("lists", saved["lists"], str)]
        columns = [column.categories for column in model._encoder.columns]
        if not lists or any(rules.classes != lists[0].classes or not _fits(rules, columns) for rules in lists):
            raise ValueError("its lists do not fit its columns and classes")
        model.classes_ = np.array(lists[0].classes, of_type("classes_dtype", saved["classes_dtype"], str))
        if model.classes_.tolist() != list(lists[0].classes):
            raise ValueError("its classes_dtype does not fit its classes")
        model.n_strata_ = whole_number("n_strata", saved["n_strata"], 1)
        model._size_path = SizePath.restored(saved.get("size_path"))
        history = of_type("history", saved["history"], dict)
        shape = (np.size(history["accuracy"]),)
        model.history_ = History(**{name: finite_array("history", part, shape) for name, part in history.items()})
        return model


def _fits(rules: DecisionList, categories: list[tuple[str, ...] | None]) -> bool:
    """Return whether a list has these columns. It may have forgotten the categories of those that it does not test."""
    tested = rules.used_columns
    return len(rules.attributes) == len(categories) and all(
        names == categories[index] or (names == () and index not in tested)
        for index, names in enumerate(map(_value_names, rules.attributes))
    )


def _value_names(attribute: Attribute) -> tuple[str, ...] | None:
    return attribute.value_names if attribute.values is None else tuple(attribute.value_names or ())
