"""The tables that a sweep names, and the forms in which learners take them."""

import contextlib
import functools
import inspect
import logging
import os
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array, numeric_array, refuse_cells
from lcs_fast._base.checks import needs_extra
from lcs_fast._base.labels import encode_labels
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._base.text import printable
from lcs_fast._base.writing import user_path
from lcs_fast.problems import GENERATED_TABLES, Dataset, generated_dataset
from lcs_fast.rules import check_table
from lcs_fast.sweeps.axes import labelled
from lcs_fast.sweeps.runs import digest
from lcs_fast.sweeps.table_files import as_dataset, read_dataset
from lcs_fast.sweeps.usercode import MODULE_AND_NAME, imported, name_of

_MOST_FRACTIONAL_CLASSES = 20


class Table:
    """A `Dataset`, checked and digested as it stood when the sweep began. Its target is classes, or a quantity."""

    def __init__(self, label: str, dataset: Dataset, classifies: bool) -> None:
        self.label = label
        self.X = check_table(dataset.X)
        if classifies:
            classes, self.labels = encode_labels(dataset.y, len(self.X))
            _refuse_a_quantity(classes)
            self.y = np.array(classes)[self.labels]
            target = self.labels.astype("<i8").tobytes()
        else:
            self.labels = np.zeros(len(self.X), int)  # by which folds are stratified
            self.y = _quantity(dataset.y, len(self.X))
            target = b"quantity" + self.y.astype("<f8").tobytes()
        self.nominal = dataset.nominal

        kinds = [False] * self.X.shape[1] if self.nominal is None else self.nominal
        if len(kinds) != self.X.shape[1]:
            raise ValueError(f"nominal has {len(kinds)} entries for {self.X.shape[1]} attributes")
        self._is_nominal = [bool(np.ndim(kind) or kind) for kind in kinds]
        numbers = np.nan_to_num(self.X.astype("<f8"), nan=np.inf)
        # Stored runs are reused for the same content under any name.
        self.content = digest(numbers.tobytes() + target + bytes(self._is_nominal))
        declared = [(column, np.unique(kind).tolist()) for column, kind in enumerate(kinds) if np.ndim(kind)]
        self.evidence = {"declared": digest(repr(declared).encode())} if declared else {}

    def frame(self) -> Any:
        """Return the inputs as a DataFrame, whose nominal columns are categories."""
        with needs_extra("full"):
            import pandas as pd
        nominal = np.flatnonzero(self._is_nominal).tolist()
        return pd.DataFrame(self.X).astype(dict.fromkeys(nominal, "category"))

    def with_indicators(self) -> Array:
        """Return the inputs with a column of 0 and 1 for each value of a nominal attribute, or one for two values."""
        return self._with_indicators

    @functools.cached_property
    def _with_indicators(self) -> Array:
        columns = []
        width = 0
        for column, is_nominal in zip(self.X.T.astype(float)[..., None], self._is_nominal, strict=True):
            if is_nominal:
                values = np.unique(column)  # a missing value is among them, and equals none
                values = values[1:] if len(values) == 2 and not np.isnan(values[1]) else values[~np.isnan(values)]
                width += len(values)
                must_fit_in_memory(8 * width * len(column), f"the indicators of {self.label}", "drop its identifiers")
                column = column == values
            columns.append(column)
        return np.hstack(columns, dtype=float)

    @functools.cached_property
    def is_binary(self) -> bool:
        """Whether all inputs are 0 or 1, once nominal attributes have indicators."""
        return bool(np.isin(self.with_indicators(), (0, 1)).all())

    def filled(self, training: Array) -> Array:
        """Return `with_indicators`, and for each missing number the median of the training rows."""
        X = self.with_indicators().copy()
        for column in X.T:
            missing = np.isnan(column)
            if missing.any():
                known = column[training & ~missing]
                column[missing] = np.median(known) if len(known) else 0
        return X


def _refuse_a_quantity(classes: tuple[Any, ...]) -> None:
    fractions = 0
    with contextlib.suppress(ValueError, TypeError):
        fractions = sum(float(label) % 1 > 0 for label in classes)
    if fractions > _MOST_FRACTIONAL_CLASSES:
        raise ValueError(f"its target has {len(classes):,} numbers: for a quantity, name regressors as learner")


def _quantity(y: Any, n_rows: int) -> Array:
    values = numeric_array("the target of a regressor", y).astype(float)
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"y must have one number for each of the {n_rows} rows, not shape {values.shape}")
    column = values.reshape(n_rows, 1)
    refuse_cells("y", column, ~np.isfinite(column), "is not finite")
    return column[:, 0]


def swept_tables(given: Any, classifies: bool) -> list[Table]:
    """Check the values of the setting `data`."""
    tables = []
    for label, item in labelled("data", given, _label):
        dataset = _dataset(item, classifies)
        try:
            tables.append(Table(label, dataset, classifies))
        except ValueError as error:
            raise ValueError(f"{label}: {error}") from None
    return tables


def _label(item: Any) -> str:
    if isinstance(item, Dataset):
        return str(item.name)
    return name_of(item) if callable(item) else str(item)


def _dataset(item: Any, classifies: bool) -> Dataset:
    if isinstance(item, str) and GENERATED_TABLES.fullmatch(item):
        return generated_dataset(item)
    if isinstance(item, str | os.PathLike) and os.path.lexists(user_path(item)):
        return read_dataset(user_path(item), str(item), _tell, classifies)
    found = imported("data", item) if isinstance(item, str) and MODULE_AND_NAME.fullmatch(item) else item
    if callable(found):
        found = _loaded(found)
    if not isinstance(found, Dataset):
        shown = repr(str(item)) if isinstance(item, str | os.PathLike) else f"a {type(found).__name__}"
        raise ValueError(
            "data must be a Dataset(name, X, y), a table's file, module:name, or a name such as mx11, mx6_2, mx6x4, "
            f"mx37:5000 or led, and {shown} is none of those"
        )
    return as_dataset(found.name, found.X, found.y) if hasattr(found.X, "dtypes") and not found.nominal else found


def _loaded(load: Any) -> Any:
    """Return the table that a function gives as a `Dataset`, as (X, y), or in the way of scikit-learn's loaders."""
    try:
        seeded = {"random_state": 0} if "random_state" in inspect.signature(load).parameters else {}
        loaded = load(**seeded)
    except Exception as error:  # the user's function can raise anything
        raise ValueError(f"cannot load the data {name_of(load)}: {type(error).__name__}: {error}") from error
    if hasattr(loaded, "data") and hasattr(loaded, "target"):
        return Dataset("", loaded.data, loaded.target)
    return Dataset("", *loaded) if isinstance(loaded, tuple) and len(loaded) == 2 else loaded


def _tell(message: str) -> None:
    logging.getLogger("lcs_fast").warning("%s", printable(message))
