"""What both estimators share: checking tables, seeds, progress and model files."""

import contextlib
import dataclasses
import sys
import time
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from lcs_fast._checks import Array, refuse_cells, resolve_seed, whole_number
from lcs_fast.estimators.encoding import TableEncoder


class TableEstimator(BaseEstimator):
    random_state: Any
    verbose: Any
    params: Any
    _encoder: TableEncoder

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "seed_")

    def _as_frame(self, X: Any, reset: bool) -> Any:
        frame = X
        if not isinstance(X, pd.DataFrame):
            if isinstance(X, list | tuple) and np.asarray(X, object).ndim == 2:
                X = np.asarray(X, object)  # NumPy would turn the numbers into text if any cell is text
            array = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
            frame = pd.DataFrame(array, columns=[f"x{i}" for i in range(array.shape[1])], copy=False)
            X = X if hasattr(X, "columns") else array
        if not frame.size:
            raise ValueError(f"X needs at least one row and one column, not shape {frame.shape}")
        validate_data(self, X, reset=reset, skip_check_array=True)
        if reset:
            named = hasattr(self, "feature_names_in_")
            frame = frame.set_axis(
                self.feature_names_in_ if named else [f"x{i}" for i in range(frame.shape[1])], axis=1
            )
            self._encoder = TableEncoder.fit(frame, named)
        return frame

    def _training_table(self, X: Any, y: Any, reset: bool = True) -> tuple[Array, Array]:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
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
        return self._encoder.transform(frame), targets

    def _table(self, X: Any) -> Array:
        check_is_fitted(self)
        frame = self._as_frame(X, reset=False)
        return self._encoder.transform(frame)

    @contextlib.contextmanager
    def _unchanged_on_error(self) -> Iterator[None]:
        """Undo a fit that fails before it has a usable model."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _engine_changes(self) -> dict[str, Any]:
        if not isinstance(self.params, dict | None):
            raise ValueError(f"params must be a dictionary of engine parameters, not {type(self.params).__name__}")
        return self.params or {}

    def _draw_seed(self) -> int:
        if isinstance(self.random_state, np.random.RandomState | np.random.Generator):
            return int.from_bytes(self.random_state.bytes(6))
        return (
            resolve_seed(None)
            if self.random_state is None
            else whole_number("random_state", self.random_state, 0, 2**64)
        )

    def _export(self) -> dict[str, Any]:
        """What `lcs_fast.save` writes; subclasses add their own."""
        check_is_fitted(self)
        params = self.get_params()
        if not isinstance(params["random_state"], int | np.integer | None):
            params["random_state"] = self.seed_
        if isinstance(params.get("class_weight"), dict):  # JSON would turn its keys into text
            params["class_weight"] = list(params["class_weight"].items())
        return {
            "params": params,
            "seed": self.seed_,
            "n_features": self.n_features_in_,
            "feature_names": list(getattr(self, "feature_names_in_", [])),
            "columns": [dataclasses.asdict(column) for column in self._encoder.columns],
            "source": getattr(self, "_source", None),
        }

    @classmethod
    def _restore(cls, saved: dict[str, Any]) -> Self:
        model = cls(
            **{k: dict(v) if k == "class_weight" and isinstance(v, list) else v for k, v in saved["params"].items()}
        )
        model.seed_, model.n_features_in_ = saved["seed"], whole_number("n_features", saved["n_features"], 1)
        if saved["feature_names"]:
            model.feature_names_in_ = np.array(saved["feature_names"], object).reshape(model.n_features_in_)
        model._encoder = TableEncoder.restore(saved["columns"], model.n_features_in_)
        model._source = saved["source"]  # the command line's note of the file's columns and target
        return model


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
