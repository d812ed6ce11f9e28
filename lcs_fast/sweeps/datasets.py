"""The tables that a GAssist sweep can name."""

import dataclasses
import functools
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast import problems
from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.training import encode_labels
from lcs_fast.gassist.rules import check_table
from lcs_fast.sweeps.materials import listed
from lcs_fast.sweeps.runs import digest, distinct_labels

GENERATED = re.compile(
    r"mx(?P<size>\d+)(_(?P<redundant>\d+))?(x(?P<repeats>\d+))?(:(?P<samples>\d+))?|led(:(?P<digits>\d+))?"
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table for the `data` setting of a sweep.

    Parameters
    ----------
    name : str
        What the sweep's rows call it. Stored runs are known by the content alone.
    X : array of shape (rows, attributes)
        Numbers, where NaN is missing.
    y : array of shape (rows,)
        The labels.
    nominal : tuple, optional
        For each attribute False if it is numeric, True if it is nominal, or the list of its nominal values. By
        default all are numeric.
    """

    name: str
    X: Array
    y: Array
    nominal: tuple[bool, ...] | None = None

    @functools.cached_property
    def labels(self) -> Array:
        """For each row, the number of its class."""
        return encode_labels(self.y, len(self.X))[1]

    @functools.cached_property
    def content(self) -> str:
        """A digest, so that stored runs are reused for the same table under any name, and for no other."""
        table = np.nan_to_num(check_table(self.X).astype("<f8"), nan=np.inf)
        given = [False] * table.shape[1] if self.nominal is None else self.nominal
        kinds = [bool(np.ndim(kind) or kind) for kind in given]
        return digest(table.tobytes() + self.labels.astype("<i8").tobytes() + bytes(kinds))


@dataclass(frozen=True, eq=False)
class SweptTable:
    """A `Dataset` as it stood when the sweep began."""

    label: str
    X: Array
    classes: Array
    labels: Array
    nominal: tuple[Any, ...] | None
    content: str
    declared: dict[str, str]  # evidence of the nominal values, which the content leaves out


def swept_tables(given: Any) -> list[SweptTable]:
    # Replaced, since the arrays may have been edited after a digest was cached.
    tables = [
        dataclasses.replace(item if isinstance(item, Dataset) else generated_dataset(str(item)))
        for item in listed("data", given)
    ]
    labels = distinct_labels([str(table.name) for table in tables])
    return list(map(_swept, labels, tables))


def _swept(label: str, table: Dataset) -> SweptTable:
    classes, labels = encode_labels(table.y, len(table.X))
    X, declared = check_table(table.X), _declared_values(table)
    return SweptTable(label, X, np.array(classes), labels, table.nominal, table.content, declared)


def _declared_values(table: Dataset) -> dict[str, str]:
    kinds = [] if table.nominal is None else table.nominal
    declared = [(column, np.unique(kind).tolist()) for column, kind in enumerate(kinds) if np.ndim(kind)]
    return {"declared": digest(repr(declared).encode())} if declared else {}


@functools.lru_cache(maxsize=32)
def generated_dataset(name: str) -> Dataset:
    """mx11; mx6_2 with redundant bits; mx6x4 with repeated rows; mx37:5000 as a sample; led or led:10000."""
    if not (parts := GENERATED.fullmatch(name)):
        raise ValueError(f"data must be a Dataset or a name such as mx11, mx6_2, mx6x4, mx37:5000 or led, not {name!r}")
    numbers = {key: int(value) for key, value in parts.groupdict().items() if value}
    X, y = problems.multiplexer(**numbers) if "size" in numbers else problems.led(numbers.get("digits", 2000))
    return Dataset(name, X, y, (True,) * X.shape[1])
