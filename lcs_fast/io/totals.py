"""Recognises a spreadsheet's last row of totals."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from lcs_fast.io.cells import to_number

_WORD = re.compile(
    r"\b((sub)?tota(l[es]?|al)|sum(me|m?a|s)?|somm[ae]|(ins)?gesamt\w*|итого|[合总][计計])\b", re.IGNORECASE
)
_ROUNDING = 0.002  # a sheet sums exact values, and exports rounded ones


def find_word(row: Sequence[str]) -> str | None:
    return next((cell.strip() for cell in row if len(cell) < 40 and _WORD.search(cell)), None)


def occurs_in(word: str, rows: Sequence[str]) -> bool:
    """If it does, the word is one of the table's values."""
    return any(map(re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE).search, rows))


def holds_sums(row: Sequence[str], above: Any, decimal: str) -> bool:
    """Whether at least half of the row's numbers are their columns' sums. The others may be means."""
    matches = []
    for cell, (_, column) in zip(row, above.items(), strict=False):
        if column.dtype.kind in "fiu" and not math.isnan(total := to_number(cell, decimal)):
            values = np.nan_to_num(column.to_numpy(float))
            with np.errstate(over="ignore", invalid="ignore"):
                match = math.isclose(total, values.sum(), rel_tol=_ROUNDING)
            if not match or total not in values:  # a sum of zeros, or of one number, proves nothing
                matches.append(match)
    return any(matches) and 2 * sum(matches) >= len(matches)
