"""What all estimators and transformers share: the checks of tables and targets, and the seed."""

from collections.abc import Collection
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_random_state, validate_data

from lcs_fast._base.arrays import Array, refuse_cells
from lcs_fast._base.checks import warn, whole_number
from lcs_fast.estimators.encoding import TableEncoder
from lcs_fast.estimators.frames import Cells, as_cells, fits_float32, mask_of


class TableReader(BaseEstimator):
    """Takes tables as they come, and gives them to a subclass as numbers. It is fitted once it has a `seed_`."""

    n_jobs: int | None
    random_state: Any
    verbose: int
    seed_: int
    _encoder: TableEncoder
    _labels: list[str] | None = None  # of a training frame whose labels are not text, which scikit-learn ignores
    _classifies: ClassVar[bool] = False
    _saves_memory: ClassVar[bool] = False  # by a table of float32, where that holds X exactly

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "seed_")

    def _adopt(self, draft: Self) -> None:
        """Become the copy that a fit worked on, in one assignment, so that no error or thread meets half a model."""
        self.__dict__ = draft.__dict__

    def _draw_seed(self) -> int:
        state = check_random_state(None) if self.random_state is None else self.random_state
        if isinstance(state, np.random.RandomState | np.random.Generator):
            return int.from_bytes(state.bytes(6))
        return whole_number("random_state", state, 0, 2**64)

    @property
    def _threads(self) -> int:
        return 1 if self.n_jobs is None else self.n_jobs

    def _training_table(self, X: Any, y: Any, blank: Collection[int] | None = None) -> tuple[Array, Array]:
        """Choose the columns to learn from, and return the table as numbers, and the targets.

        A further batch keeps the columns, and adds new categories to them. It gives those that are still `blank`.
        """
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        cells = self._cells(X, reset=blank is None)
        targets = _checked_targets(y, len(cells))
        if blank is not None:
            self._encoder = self._encoder.with_categories_of(cells, blank)
        dtype = np.float32 if self._saves_memory and fits_float32(cells) else np.float64
        return self._encoder.transform(cells, dtype), targets

    def _table(self, X: Any) -> Array:
        """Return a table with the training table's columns as numbers."""
        return self._encoder.transform(self._cells(X, reset=False))

    def _cells(self, X: Any, reset: bool) -> Cells:
        """Check X's shape and labels against the training table's, or with `reset` make it the training table."""
        cells = as_cells(X, self, () if reset else self._encoder.numeric_positions)
        if not cells.size:
            raise ValueError(f"X needs at least one row and one column, not shape {cells.shape}")
        validate_data(self, cells, reset=reset, skip_check_array=True)
        labels = list(map(str, pd.DataFrame(cells).columns.tolist())) if hasattr(X, "columns") else None
        if reset:
            named = hasattr(self, "feature_names_in_")
            self._labels = None if named else labels
            names = labels if named or not _are_positions(labels) else [f"x{i}" for i in range(cells.shape[1])]
            cells = pd.DataFrame(cells, copy=False).set_axis(names, axis=1)
            self._encoder = TableEncoder.fit(cells, named, self._classifies)
        elif labels and self._labels and labels != self._labels:
            difference = f"X has the columns {labels[:10]}, but the model was fitted on {self._labels[:10]}"
            if sorted(labels) == sorted(self._labels):
                raise ValueError(f"{difference}; put them in the same order")
            if not _are_positions(labels) and not _are_positions(self._labels):
                warn(f"{difference}; they are matched by position")
        return cells


def _checked_targets(y: Any, n_rows: int) -> Array:
    mask = np.atleast_1d(mask_of(y))
    if mask.any():
        row = np.argwhere(mask)[0, 0]
        raise ValueError(f"y at row {row} is masked, which means missing; leave out the rows without a target")
    targets = np.asarray(y)
    if targets.ndim not in (1, 2) or len(targets) != n_rows or not targets.size:
        raise ValueError(f"X has {n_rows} rows but y has shape {targets.shape}")
    # In a list with text, NumPy would turn NaN into "nan".
    cells = (np.asarray(y, object) if targets.dtype.kind == "U" else targets).reshape(n_rows, -1)
    refuse_cells("y", cells, ~np.isfinite(cells) if cells.dtype.kind == "f" else pd.isna(cells), "is NaN or infinite")
    return targets


def _are_positions(labels: list[str] | None) -> bool:
    return labels is None or labels == list(map(str, range(len(labels))))
