"""The scan for interactions, and MultiSURF, as a scikit-learn transformer."""

import copy
from typing import Any, Self

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import one_of, real_number, whole_number
from lcs_fast.estimators.reading import TableReader
from lcs_fast.estimators.scanning import screen_table, unordered
from lcs_fast.screening import Interaction, multisurf


class InteractionSelector(SelectorMixin, TableReader):
    """Keeps the columns that matter, also those that matter only in a pair or a triple.

    It takes the same tables as the estimators, and scans all their rows as `lcs_fast.screening.screen` does. Put it in
    a pipeline, because columns that were chosen on all rows make noise look predictive in cross-validation. A selector
    can be pickled, but `lcs_fast.save` does not take it.

    Parameters
    ----------
    k : int, optional
        How many of the best columns to keep. By default, the significant ones are kept.
    alpha : float
        The highest p-value of a significant column. It is about the chance that a table of noise keeps any.
    method : "scan" or "multisurf"
        The exhaustive scan, or MultiSURF. MultiSURF ignores `groups`, and needs `k` because it has no p-values.
    order : int, optional
        The size of the largest sets that are scanned, from 1 to 3. By default it is 3 where that is quick, or else 2.
    target : "auto", "labels" or "numeric"
        What y holds. With "auto", more than ten distinct numbers are numeric.
    n_jobs : int, optional
        The number of threads, by default one. They do not change the result.
    random_state : int, RandomState or Generator, optional
        The seed, or where to draw it. By default it comes from NumPy's global state.
    verbose : int
        Above 0, progress goes to standard error.

    Attributes
    ----------
    scores_ : ndarray
        Each column's score, where higher is better. A column that is left out, such as a date, has NaN.
    pvalues_ : ndarray
        Each column's p-value, corrected for the whole search. MultiSURF gives NaN.
    ranking_ : ndarray
        The positions of the columns that have a score, the best first.
    interactions_ : list of Interaction
        Each column's best pair and triple, the best first, with their positions in X as `columns`, a `score` and
        a `p_value`.
    seed_ : int
        The `random_state` that repeats the fit.
    n_features_in_, feature_names_in_
        The width of X and, if they are text, its labels.
    """

    _classifies = True  # A row counter is left out.
    _saves_memory = True

    def __init__(
        self,
        k: int | None = None,
        *,
        alpha: float = 0.05,
        method: str = "scan",
        order: int | None = None,
        target: str = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.k = k
        self.alpha = alpha
        self.method = method
        self.order = order
        self.target = target
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Score the columns of a table.

        Parameters
        ----------
        X : array, list of rows, or pandas, polars or Arrow table
            Numbers and categories, which may be missing.
        y : array of shape (rows,)
            Labels, or a numeric target.
        sample_weight : array of shape (rows,), optional
            How much each row counts beside the others. Their scale does not matter.
        groups : array of shape (rows,), optional
            The scan takes one of the rows with the same label, such as a family's, since its p-values need
            independent rows. By default it takes one of each set of repeated measurements.
            It warns if it leaves rows out.
        """
        self._check_choice()
        draft = copy.copy(self)
        draft._score(*draft._training_table(X, y), sample_weight, groups)
        del draft._encoder  # Its categories are cells of the table, and `transform` needs none.
        self._adopt(draft)
        return self

    def _check_choice(self) -> None:
        real_number("alpha", self.alpha, "[0, 1]")
        one_of("method", self.method, ("scan", "multisurf"))
        if self.k is not None:
            whole_number("k", self.k, 1)
        elif self.method == "multisurf":
            raise ValueError("MultiSURF has no p-values, so say with k how many columns to keep")

    def _score(self, table: Array, targets: Array, sample_weight: Any, groups: Any) -> None:
        columns = self._encoder.columns
        positions = np.array([column.position for column in columns])
        targets = column_or_1d(targets, warn=True)
        options: dict[str, Any] = {
            "sample_weight": sample_weight,
            "target": self.target,
            "n_jobs": self._threads,
            "progress": bool(self.verbose),
        }
        self.seed_ = self._draw_seed()
        self.scores_ = np.full(self.n_features_in_, np.nan)
        self.pvalues_ = np.full(self.n_features_in_, np.nan)
        self.interactions_: list[Interaction] = []
        if self.method == "multisurf":
            self.scores_[positions] = multisurf(table, targets, categorical=unordered(columns), **options)
        else:
            found = screen_table(table, columns, targets, seed=self.seed_, groups=groups, order=self.order, **options)
            self.scores_[positions] = found.scores
            self.pvalues_[positions] = found.p_values
            for interaction in found.interactions:
                members = positions[list(interaction.columns)].tolist()
                self.interactions_.append(interaction._replace(columns=tuple(members)))
        self.ranking_ = positions[np.argsort(-self.scores_[positions], kind="stable")]

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        self._check_choice()
        if self.k is None:
            return self.pvalues_ <= self.alpha
        return np.isin(np.arange(self.n_features_in_), self.ranking_[: self.k])
