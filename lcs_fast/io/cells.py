"""From the text of cells to typed columns."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<null>")
# From pandas 3.1 on, exact parsing is the default and the option is deprecated.
_EXACT_FLOATS = {"float_precision": "round_trip"} if np.lib.NumpyVersion(pd.__version__) < "3.1.0" else {}


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{grouping} '][0-9]{{3}})+)"
    return re.compile(rf"[+-]?(({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?|(?i:inf|infinity))")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_WITH_UNIT = re.compile(r"[+-]?([$€£¥] ?[+-]?[\d.,]+|[\d.,]+ ?[%$€£¥]|[\d.,]+ [^\W\d]{1,3})")


def _plain(cell: str) -> str:
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")


def is_number(cell: str, decimals: str = ".,") -> bool:
    return any(_NUMBER[decimal].fullmatch(_plain(cell)) for decimal in decimals)


def detect_decimal(cells: Iterable[tuple[int, str]], separator: str) -> str:
    """The decimal mark that the (line, cell) pairs prove. 1,234 alone proves nothing."""
    proof: dict[str, tuple[int, str]] = {}
    for line, cell in cells:
        readings = "".join(decimal for decimal in ".," if is_number(cell, decimal))
        # Where commas separate the fields, a decimal point needs no proof.
        if readings and ("," in cell or ("." in cell and (readings == "." or separator == ";"))):
            proof.setdefault(readings, (line, cell))
    if "." in proof and "," in proof:
        found = " and ".join(f"line {line} has {cell!r}" for line, cell in (proof["."], proof[","]))
        raise ValueError(f"{found}, so the decimal mark is unclear; pass --decimal . or --decimal ,")
    if list(proof) == [".,"]:
        line, cell = proof[".,"]
        raise ValueError(f"line {line}: {cell!r} may have decimals or thousands; pass --decimal . or --decimal ,")
    return "," if "," in proof else "."


def read_rows(
    rows: Sequence[str],
    lines: Sequence[int],
    names: Sequence[str],
    text_columns: Collection[int],
    separator: str,
    decimal: str,
    missing: Mapping[int, Collection[str]],
) -> Any:
    """A frame whose columns are numbers where pandas finds only numbers, and otherwise stripped text."""
    if not rows:
        raise ValueError("there are no data rows")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"two columns are named {repeated[0]!r}; rename one")
    frame = pd.read_csv(
        io.BytesIO("\n".join([*rows, ""]).encode()),
        sep=separator,
        decimal=decimal,
        header=None,
        usecols=range(len(names)),
        dtype=dict.fromkeys(text_columns, object),
        na_values={index: list(words) for index, words in missing.items()},
        keep_default_na=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        **_EXACT_FLOATS,
    )
    columns = {}
    for name, (index, column) in zip(names, frame.items(), strict=True):
        if column.dtype.kind not in "fiu":
            stripped = column.astype(object).map(lambda cell: str(cell).strip(), na_action="ignore")
            column = stripped.mask(stripped.isin(missing[index]))
        columns[name] = column
    return pd.DataFrame(columns).set_axis(pd.Index(lines, name="line"))


def refuse_first(column: Any, bad: Any, problem: str) -> None:
    if bad.any():
        line = bad.idxmax()
        raise ValueError(f"line {line}, column {column.name!r}: {str(column[line])[:60]!r} {problem}")


def to_numbers(column: Any, decimal: str, advice: str) -> Any:
    if column.dtype.kind in "fiu":
        numbers = column
    else:
        grouping = str.maketrans({"," if decimal == "." else ".": None, " ": None, "'": None, decimal: "."})
        values = {c: float(_plain(c).translate(grouping)) for c in column.dropna().unique() if is_number(c, decimal)}
        numbers = column.map(values).astype(float)
        refuse_first(column, numbers.isna() & column.notna(), f"is not a number{advice}")
        if (numbers % 1 == 0).all() and (numbers.abs() < 2**53).all():
            numbers = numbers.astype(np.int64)
    refuse_first(column, np.isinf(numbers), "is infinite; correct it, or pass it as --missing")
    return numbers


def infer_column(column: Any, decimal: str) -> Any:
    """Numbers if half of the cells, or nearly all distinct values, are, in which case any other cell is an error."""
    if column.dtype.kind not in "fiu":
        counts = column.value_counts()
        numbers = counts[[is_number(cell) for cell in counts.index]]
        with_unit = [cell for cell in counts.index if _WITH_UNIT.fullmatch(cell)]
        if len(with_unit) > len(numbers) and len(with_unit) + len(numbers) == len(counts):
            refuse_first(
                column,
                column.isin(with_unit),
                "is a number with a unit; remove the units, or pass the column as --categorical",
            )
        if 2 * numbers.sum() < counts.sum() and len(numbers) < 0.8 * len(counts):
            return column
    advice = (
        ", unlike most of the column. Pass it as --missing, or the line (units, a second header, a total) as "
        "--skip-lines, or the column as --categorical; or set --decimal"
    )
    return to_numbers(column, decimal, advice)


def similar_spellings(column: Any) -> list[str]:
    """A note if two values differ only in letter case, width or a final period."""
    seen: dict[str, str] = {}
    for value in column.dropna().unique()[:1000] if column.dtype.kind == "O" else ():
        if (other := seen.setdefault(_plain(value).casefold().rstrip("."), value)) != value:
            line = (column == value).idxmax()
            return [f"line {line}, column {column.name!r}: {value!r} and {other!r} count as different values"]
    return []
