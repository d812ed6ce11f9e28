"""Recognises a spreadsheet's last row of totals."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from lcs_fast.io.cells import is_number, to_number

_WORD = re.compile(
    r"\b((sub)?tota(l[es]?|al)|sum(me|m?a|s)?|somm[ae]|(ins)?gesamt\w*|итого|[合总][计計])\b", re.IGNORECASE
)
_ROUNDING = 0.002  # A sheet sums exact values, and exports rounded ones.
_MOST_COLUMNS = 1000  # So many of a wide table tell enough.


def find_word(row: Sequence[str]) -> str | None:
    """Return the row's first cell that says something like Total."""
    return next((cell.strip() for cell in row if len(cell) < 40 and _WORD.search(cell)), None)


def occurs_in(word: str, rows: Iterable[str]) -> bool:
    """Return whether any row has the word, which is then one of the table's values."""
    return any(map(re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE).search, rows))


def holds_sums(row: Sequence[str], above: pd.DataFrame) -> bool:
    """Return whether at least half of the row's numbers are their columns' sums. The others may be means."""
    matches = []
    for cell, (_, column) in zip(row[:_MOST_COLUMNS], above.items(), strict=False):
        if column.dtype.kind in "fiu" and is_number(cell):
            values = column.to_numpy(float)
            with np.errstate(over="ignore", invalid="ignore"):
                total = np.nansum(values)
            match = any(math.isclose(to_number(cell, decimal), total, rel_tol=_ROUNDING) for decimal in ".,")
            if not match or total not in np.nan_to_num(values):  # A sum of zeros, or of one number, proves nothing.
                matches.append(match)
    return any(matches) and 2 * sum(matches) >= len(matches)
