"""What both estimators share: checking tables, seeds, progress and model files."""

import copy
import dataclasses
import sys
import time
import warnings
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from lcs_fast._base.arrays import Array, refuse_cells
from lcs_fast._base.checks import known_names, whole_number
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.parameters import Parameters
from lcs_fast.estimators.encoding import Column, TableEncoder
from lcs_fast.estimators.frames import as_frame, mask_of
from lcs_fast.estimators.saved import list_of, of_type
from lcs_fast.io import limits

_NESTED = "params__"


class TableEstimator(BaseEstimator):
    random_state: Any
    verbose: Any
    params: Any
    seed_: int
    _encoder: TableEncoder
    _engine_parameters: ClassVar[type[Parameters]]
    _classifies: ClassVar[bool] = False
    _labels: list[str] | None = None  # of a training frame whose labels are not text, which scikit-learn ignores
    _source: dict[str, Any] | None = None

    @property
    def columns_(self) -> tuple[Column, ...]:
        """The columns that the model reads, each with its `position` in X, its `name`, and `categories` or None."""
        check_is_fitted(self)
        return self._encoder.columns

    @property
    def table_source(self) -> dict[str, Any] | None:
        """For a model of a file, its `target`, `columns`, `units` and words for `missing`. `lcs_fast.save` keeps it."""
        return self._source

    @table_source.setter
    def table_source(self, source: dict[str, Any] | None) -> None:
        of_type("source", source, dict | None)
        if source is not None:
            of_type("source's target", source["target"], str)
            list_of("source's columns", source["columns"], str)
            list_of("source's missing words", source.get("missing", []), str)
            of_type("source's units", source.get("units", {}), dict)
        self._source = source

    def set_params(self, **params: Any) -> Self:
        """`params__NAME` sets one engine parameter, in a copy of `params`."""
        changes = {name.removeprefix(_NESTED): params.pop(name) for name in list(params) if name.startswith(_NESTED)}
        known_names("engine parameter", changes, [field.name for field in dataclasses.fields(self._engine_parameters)])
        super().set_params(**params)
        if changes:
            self.params = self._engine_changes() | changes
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "seed_")

    def _as_frame(self, X: Any, reset: bool) -> Any:
        numeric = () if reset else {column.position for column in self._encoder.columns if column.categories is None}
        frame = as_frame(X, self, numeric)
        if not frame.size:
            raise ValueError(f"X needs at least one row and one column, not shape {frame.shape}")
        validate_data(self, frame, reset=reset, skip_check_array=True)
        labels = list(map(str, frame.columns)) if hasattr(X, "columns") else None
        if reset:
            named = hasattr(self, "feature_names_in_")
            self._labels = None if named else labels
            names = labels if named or not _are_positions(labels) else [f"x{i}" for i in range(frame.shape[1])]
            frame = frame.set_axis(names, axis=1)
            self._encoder = TableEncoder.fit(frame, named, self._classifies)
        elif labels and self._labels and labels != self._labels:
            difference = f"X has the columns {labels[:10]}, but the model was fitted on {self._labels[:10]}"
            if sorted(labels) == sorted(self._labels):
                raise ValueError(f"{difference}; put them in the same order")
            if not _are_positions(labels) and not _are_positions(self._labels):
                warnings.warn(f"{difference}; they are matched by position", stacklevel=4)
        return frame

    def _training_table(
        self, X: Any, y: Any, reset: bool = True, blank: list[int] | None = None
    ) -> tuple[Array, Array]:
        """With `blank`, the columns that have had no value yet, new categories join the known ones."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        if (mask := np.atleast_1d(mask_of(y))).any():
            row = np.argwhere(mask)[0, 0]
            raise ValueError(f"y at row {row} is masked, which means missing; leave out the rows without a target")
        frame, targets = self._as_frame(X, reset), np.asarray(y)
        if targets.ndim not in (1, 2) or len(targets) != len(frame) or not targets.size:
            raise ValueError(f"X has {len(frame)} rows but y has shape {targets.shape}")
        # In a list with text, NumPy would turn NaN into "nan".
        cells = (np.asarray(y, object) if targets.dtype.kind == "U" else targets).reshape(len(frame), -1)
        refuse_cells(
            "y",
            cells,
            np.isinf(cells) | np.isnan(cells) if cells.dtype.kind == "f" else pd.isna(cells),
            "is NaN or infinite",
        )
        if blank is not None:
            self._encoder = self._encoder.with_categories_of(frame, blank)
        return self._encoder.transform(frame), targets

    def _table(self, X: Any) -> Array:
        frame = self._as_frame(X, reset=False)
        return self._encoder.transform(frame)

    def _one_row(self, row: Any) -> Array:
        if len(table := self._table(self._as_one_row(row))) != 1:
            raise ValueError(f"explain takes one row, not {len(table):,}")
        return table

    def _spread_over_features(self, shares: Array) -> Array:
        """From a number for each of `columns_` to shares of X's columns."""
        spread = np.zeros(self.n_features_in_)
        spread[[column.position for column in self.columns_]] = shares
        return spread / (spread.sum() or 1)

    def _as_one_row(self, row: Any) -> Any:
        """A Series, a dictionary or a sequence as a table. A table stays as it is."""
        names = list(getattr(self, "feature_names_in_", ()))
        if isinstance(row, pd.Series | Mapping):
            if absent := [name for name in names if name not in row]:
                raise ValueError(f"the row has no value for {absent[0]!r}")
            row = [row[name] for name in names] if names else [value for _, value in row.items()]
        elif hasattr(row, "columns") or np.ndim(np.asarray(row, object)) != 1:
            return row
        return pd.DataFrame([list(row)], columns=names or None, dtype=object)

    def _fitted(self) -> Self:
        """The model as it stands, which a fit in another thread will not change."""
        model = copy.copy(self)
        check_is_fitted(model)
        return model

    def _adopt(self, draft: Self) -> None:
        """A fit works on a copy. One assignment puts it in place, so that no error or thread meets half a model."""
        self.__dict__ = draft.__dict__

    def _engine_changes(self) -> dict[str, Any]:
        if not isinstance(self.params, dict | None):
            raise ValueError(f"params must be a dictionary of engine parameters, not {type(self.params).__name__}")
        return self.params or {}

    def _draw_seed(self) -> int:
        state = check_random_state(None) if self.random_state is None else self.random_state
        if isinstance(state, np.random.RandomState | np.random.Generator):
            return int.from_bytes(state.bytes(6))
        return whole_number("random_state", state, 0, 2**64)

    def _export(self) -> dict[str, Any]:
        """What `lcs_fast.save` writes; subclasses add their own."""
        check_is_fitted(self)
        params = self.get_params(deep=False)
        if not isinstance(params["random_state"], int | np.integer | None):
            params["random_state"] = self.seed_
        if isinstance(params.get("class_weight"), dict):  # JSON would turn its keys into text
            params["class_weight"] = list(params["class_weight"].items())
        return {
            "params": params,
            "seed": self.seed_,
            "n_features": self.n_features_in_,
            "feature_names": list(getattr(self, "feature_names_in_", [])),
            "labels": self._labels,
            "columns": [dataclasses.asdict(column) for column in self._encoder.columns],
            "source": self.table_source,
        }

    @classmethod
    def _restore(cls, saved: dict[str, Any]) -> Self:
        params = of_type("params", saved["params"], dict)
        model = cls(**{k: dict(v) if k == "class_weight" and isinstance(v, list) else v for k, v in params.items()})
        resolve_jobs(model.n_jobs, "n_jobs")  # the other parameters are checked when a fit needs them
        model.seed_ = whole_number("seed", saved["seed"], 0, 2**64)
        model.n_features_in_ = width = whole_number("n_features", saved["n_features"], 1, limits.MOST_COLUMNS)
        names = list_of("feature_names", saved["feature_names"], str)
        labels = [] if saved.get("labels") is None else list_of("labels", saved["labels"], str)
        if {len(names), len(labels)} - {0, width}:
            raise ValueError(f"its feature_names or labels do not fit its {width} columns")
        if names:
            model.feature_names_in_ = np.array(names, object)
        model._labels, model._encoder = labels or None, TableEncoder.restore(saved["columns"], width)
        model.table_source = saved["source"]
        return model


def _are_positions(labels: list[str] | None) -> bool:
    return labels is None or labels == list(map(str, range(len(labels))))


class Reporter:
    """Prints progress to standard error, at most once a second."""

    def __init__(self, verbose: Any) -> None:
        self.verbose, self._last = verbose, -np.inf

    def due(self) -> bool:
        return bool(self.verbose) and time.monotonic() > self._last + 1

    def say(self, message: str) -> None:
        if self.verbose:
            self._last = time.monotonic()
            print(message, file=sys.stderr)
