"""Recognises columns that a learner should not use as they are."""

import re
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.io import limits

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?,? \d{4})([T ]\d\d?:\d\d.*)?|\d\d?:\d\d(:\d\d)?"
)
_IDENTIFIER_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|key|index|idx|no|nr|number|serial|row)\.?)|.*[a-z](Id|ID)")
_MOST_NUMBERED_CLASSES = 12
_FEWEST_ROWS = 10  # below this, distinct values are no sign of anything


def unusable_reason(name: str, column: Any, unnamed_first: bool = False) -> str | None:
    """What a pandas column is, if it is a date, free text or an identifier. `unnamed_first` lowers the bar."""
    if column.dtype.kind in "Mm" or column.dtype.name.startswith("period"):
        return "a date"
    if column.dtype.name == "category":
        return None
    if column.dtype.kind in "fiub":
        numbers = column.to_numpy(float, na_value=np.nan)
        return "an identifier" if _is_numeric_identifier(name, numbers[~np.isnan(numbers)], unnamed_first) else None
    values = column.array[~column.array.isna()]
    distinct = list(dict.fromkeys(map(str, values) if column.dtype == object else map(str, values.unique())))
    if len(distinct) and all(_DATE.fullmatch(text.strip()) for text in distinct[:200]):
        return "a date"
    if len(distinct) == len(values) >= _FEWEST_ROWS or len(distinct) > max(20, len(values) / 2):
        return "free text" if np.mean([len(text.split()) for text in distinct[:200]]) > 2.5 else "an identifier"
    return None


def is_nominal_identifier(column: Any) -> bool:
    """Whether a `category` column has too many values to learn from, or one for each row."""
    counts = np.bincount(column.array.codes.astype(np.int64) + 1)[1:]
    distinct = np.count_nonzero(counts)
    return bool(distinct > limits.MOST_CATEGORIES or distinct == counts.sum() >= _FEWEST_ROWS)


def are_numbered_classes(numbers: Array) -> bool:
    """Whether a target of numbers stands for classes rather than a quantity."""
    distinct = np.unique(numbers[~np.isnan(numbers)])
    return len(distinct) <= _MOST_NUMBERED_CLASSES and not (distinct % 1).any()


def _is_numeric_identifier(name: str, values: Any, unnamed_first: bool) -> bool:
    if len(values) < 3 or (values[:1000] % 1).any():
        return False
    if len(values) >= _FEWEST_ROWS and values[0] in (0, 1) and (np.diff(values) == 1).all():
        return True
    suspect = _IDENTIFIER_NAME.fullmatch(name) or (unnamed_first and len(values) >= 100)
    return bool(suspect) and len(np.unique(values)) >= 0.9 * len(values)
