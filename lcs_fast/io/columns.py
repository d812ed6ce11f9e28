"""Recognises columns that a learner should not use as they are."""

import re
from typing import TYPE_CHECKING

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.io import limits

if TYPE_CHECKING:
    import pandas as pd

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?,? \d{4})([T ]\d\d?:\d\d.*)?|\d\d?:\d\d(:\d\d)?( ?[AP]M)?"
)
_TIME = re.compile(r"\s*\d\d?:")
_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[\W_])?([fi]?id|uuid|key|idx|no|nr|number|serial|row)\.?|(row.?)?index|unnamed: 0)|.*[a-z](Id|ID)"
)
_QUANTITY = re.compile(
    r"(year|yr|month|week|day|hour|minute|second|time|duration|age|dose|dosage|rank|temperature|temp|degree|pressure"
    r"|length|width|height|depth|distance|altitude|size|area|volume|weight|mass|speed|velocity|angle|frequency"
    r"|wavelength|voltage|concentration|percent|price|cost|amount|quantity)s?",
    re.IGNORECASE,
)
_BETWEEN_WORDS = re.compile(r"[\W\d_]|(?<=[a-z])(?=[A-Z])")
_FIRST_YEAR = 1800
_LAST_YEAR = 2050
_MOST_NUMBERED_CLASSES = 12
_FEWEST_ROWS = 10  # below this, distinct values are no sign of anything
_FEWEST_ROWS_WITH_GAPS = 50  # so many measurements do not fill half of their range without a repeat
_FEW_DATES = 20
_FEW_TIMES = 100  # Unlike dates, times of day come up again in new rows. A day has 96 quarters of an hour.

IDENTIFIER = "an identifier"
ROW_COUNTER = "a row counter"
OUTPUT = "listed under @outputs"


def unusable_reason(name: str, column: "pd.Series", unnamed_first: bool = False) -> str | None:
    """Return what a pandas column is, if it is a date, free text, an identifier or a row counter.

    `unnamed_first` says that it is the first column of a file without a header, where identifiers usually stand.
    """
    if column.dtype.kind in "fiub":
        numbers = column.to_numpy(float, na_value=np.nan)
        return _reason_of_numbers(name, numbers[~np.isnan(numbers)], unnamed_first)
    if column.dtype.kind in "Mm" or column.dtype.name.startswith("period"):
        return "a date"
    if column.dtype.name == "category":
        return None
    values = column.array.dropna()
    # Objects may be unhashable.
    distinct = list(dict.fromkeys(map(str, values if column.dtype == object else values.unique())))
    if distinct and all(_DATE.fullmatch(text.strip()) for text in distinct[:200]):
        few = _FEW_TIMES if _TIME.match(distinct[0]) else _FEW_DATES
        return "a date" if len(distinct) > min(few, len(values) / 2) else None
    if len(distinct) == len(values) >= _FEWEST_ROWS or len(distinct) > max(20, len(values) / 2):
        return "free text" if np.mean([len(text.split()) for text in distinct[:200]]) > 2.5 else IDENTIFIER
    return None


def is_nominal_identifier(column: "pd.Series") -> bool:
    """Return whether a column of labels has too many values to learn from, or one for each row."""
    distinct = column.nunique()
    return bool(distinct > limits.MOST_CATEGORIES or distinct == column.count() >= _FEWEST_ROWS)


def are_numbered_classes(numbers: Array) -> bool:
    """Return whether a target of numbers stands for classes rather than a quantity."""
    return len(np.unique(numbers)) <= _MOST_NUMBERED_CLASSES and not (numbers % 1).any()


def is_row_counter(name: str, numbers: Array) -> bool:
    """Return whether whole numbers count the rows, which may have been shuffled, sorted or filtered since."""
    values = numbers[~np.isnan(numbers)]
    if len(values) < _FEWEST_ROWS or any(map(_QUANTITY.fullmatch, _BETWEEN_WORDS.split(name))):
        return False
    distinct = np.unique(values)
    if _FIRST_YEAR <= distinct[0] <= distinct[-1] <= _LAST_YEAR:
        return False
    widest = 2 * len(values) if len(values) >= _FEWEST_ROWS_WITH_GAPS else len(values)
    return bool(len(distinct) == len(values) and distinct[0] >= 0 and distinct[-1] - distinct[0] < widest)


def _reason_of_numbers(name: str, values: Array, unnamed_first: bool) -> str | None:
    enough_distinct = 0.9 * len(values)
    # The range rules out most columns of a wide table, without sorting them.
    if len(values) < 3 or values.max() + 1 < values.min() + enough_distinct or (values != values.round()).any():
        return None
    mostly_distinct = len(np.unique(values)) >= enough_distinct
    if mostly_distinct and _IDENTIFIER_NAME.fullmatch(name):
        return IDENTIFIER
    if is_row_counter(name, values):
        return ROW_COUNTER
    return IDENTIFIER if mostly_distinct and unnamed_first and len(values) >= 100 else None
