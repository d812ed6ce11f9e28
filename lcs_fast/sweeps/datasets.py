"""The tables that a GAssist sweep can name."""

import functools
import re
from dataclasses import dataclass

import numpy as np

from lcs_fast import problems
from lcs_fast._checks import Array
from lcs_fast.gassist.rules import check_table
from lcs_fast.gassist.training_data import encode_labels
from lcs_fast.sweeps.runs import digest

GENERATED = re.compile(
    r"mx(?P<size>\d+)(_(?P<redundant>\d+))?(x(?P<repeats>\d+))?(:(?P<samples>\d+))?|led(:(?P<digits>\d+))?"
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table for the `data` setting of a sweep. `X`, `y` and `nominal` are as for `GAssist.fit`."""

    name: str
    X: Array
    y: Array
    nominal: tuple[bool, ...] | None = None

    @functools.cached_property
    def labels(self) -> Array:
        return encode_labels(self.y, len(self.X))[1]

    @functools.cached_property
    def content(self) -> str:
        """A digest, so that stored runs are reused for the same table under any name, and for no other."""
        table = np.nan_to_num(check_table(self.X).astype("<f8"), nan=np.inf)
        kinds = [bool(kind) for kind in ([False] * table.shape[1] if self.nominal is None else self.nominal)]
        return digest(table.tobytes() + self.labels.astype("<i8").tobytes() + bytes(kinds))


@functools.lru_cache(maxsize=32)
def generated_dataset(name: str) -> Dataset:
    """mx11; mx6_2 with redundant bits; mx6x4 with repeated rows; mx37:5000 as a sample; led or led:10000."""
    if not (parts := GENERATED.fullmatch(name)):
        raise ValueError(f"data must be a Dataset or a name such as mx11, mx6_2, mx6x4, mx37:5000 or led, not {name!r}")
    numbers = {key: int(value) for key, value in parts.groupdict().items() if value}
    X, y = problems.multiplexer(**numbers) if "size" in numbers else problems.led(numbers.get("digits", 2000))
    return Dataset(name, X, y, (True,) * X.shape[1])
