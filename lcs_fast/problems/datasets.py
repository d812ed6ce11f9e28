"""Labelled tables with a name, and the generated ones that a name stands for."""

import functools
import re
from dataclasses import dataclass
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._base.labels import encode_labels
from lcs_fast.problems.named import named_problem
from lcs_fast.problems.tables import led, multiplexer

GENERATED_TABLES = re.compile(
    r"mx(?P<size>\d+)(_(?P<redundant>\d+))?(x(?P<repeats>\d+))?(:(?P<samples>\d+))?|led(:(?P<digits>\d+))?"
    r"|(?P<problem>rmx\d+|parity\d+(_\d+)?|checkerboard(\d+x\d+)?):(?P<rows>\d+)"
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table for the `data` setting of a sweep.

    Parameters
    ----------
    name : str
        What the sweep's results call the table. Stored runs are reused for the same content under any name.
    X : array of shape (rows, attributes), or DataFrame
        Numbers, where NaN is missing. A DataFrame may also have text and categories, which are nominal.
    y : array of shape (rows,)
        The class of each row, or for regressors the quantity to predict.
    nominal : tuple, optional
        For each attribute False if it is numeric, True if it is nominal, or the list of its nominal values. By
        default all are numeric.
    """

    name: str
    X: Array
    y: Array
    nominal: tuple[bool, ...] | None = None

    @property
    def labels(self) -> Array:
        """For each row, the number of its class."""
        return encode_labels(self.y, len(self.X))[1]


@functools.lru_cache(maxsize=32)
def generated_dataset(name: str) -> Dataset:
    """Return mx11, mx6_2 (with redundant bits), mx6x4 (with repeated rows), led, or a sample such as rmx6:5000."""
    parts = GENERATED_TABLES.fullmatch(name)
    if not parts:
        raise ValueError(f"data must be a Dataset or a name such as mx11, mx6_2, mx6x4, mx37:5000 or led, not {name!r}")
    if parts["problem"]:
        problem: Any = named_problem(parts["problem"])
        X, y = problem.sample(int(parts["rows"]))
        return Dataset(name, X, y, (not problem.input_range,) * problem.n_inputs)
    numbers = {key: int(value) for key, value in parts.groupdict().items() if value}
    X, y = multiplexer(**numbers) if "size" in numbers else led(numbers.get("digits", 2000))
    return Dataset(name, X, y, (True,) * X.shape[1])
