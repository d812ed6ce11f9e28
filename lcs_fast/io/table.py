"""What the readers take and return. This module needs no pandas, so that the commands can start without it."""

import contextlib
import enum
import functools
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lcs_fast._base.checks import one_of

if TYPE_CHECKING:
    import pandas as pd

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " "}
_LISTED_COLUMNS = 30


class Role(enum.Enum):
    """What a column is wanted for, which decides how it is read."""

    VALUES = "numbers or labels, as the file has them"
    LABELS = "labels, even if they look like numbers"
    TEXT = "text that is never examined"


@dataclass
class ReadOptions:
    """What the user says about a file. The fields are the keywords of `read_table`."""

    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    encoding: str | None = None
    skip_lines: Sequence[int] = ()
    missing: Sequence[str] = ()
    categorical: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.separator is not None:
            self.separator = _SEPARATOR_NAMES.get(self.separator, self.separator)
            if len(self.separator) != 1 or self.separator in '"\r\n':
                raise ValueError(f"separator must be one character, tab or space, not {self.separator!r}")
        if self.decimal is not None:
            one_of("decimal", self.decimal, (".", ","))


@dataclass
class Table:
    """A file's rows, and what `read_table` found out about them.

    Parameters
    ----------
    frame : pandas.DataFrame
        The typed columns, indexed by each row's line in the file.
    has_header : bool
        Whether the file names its columns. If not, they are `column1`, `column2`, and so on.
    target : str or None
        The column to predict, where a KEEL or PLINK file declares one.
    declared_unusable : dict of str to str
        The columns that the file rules out as inputs, such as ARFF's strings and dates, each with the reason.
    notes : list of str
        What the reader decided or noticed, such as a title that it skipped or a last row of totals.
    units : dict of str to str
        The currency or percent sign of each column whose numbers were written with one.
    """

    frame: "pd.DataFrame"
    has_header: bool = True
    target: str | None = None
    declared_unusable: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Give a field that an older pickle lacks its default."""
        Table.__init__(self, **state)


@dataclass
class TableFile:
    """An opened file: what it says about its columns, before any is typed. Names may repeat, so columns go by position.

    `target` and `unusable` are what the file declares, and `notes` what was decided about its layout.
    """

    path: str | os.PathLike[str]
    options: ReadOptions
    names: list[str]
    has_header: bool = True
    target: int | None = None
    unusable: dict[int, str] = field(default_factory=dict)
    notes: Sequence[str] = ()

    def named(self, name: str) -> list[int]:
        """Return the positions of the columns with that name, in another letter case if need be."""
        alike = self._positions.get(name.strip().casefold(), [])
        if len({self.names[position] for position in alike}) == 1:
            return alike
        return [position for position in alike if self.names[position] == name]

    def find(self, *wanted: str) -> list[int]:
        """Return the positions of the columns that a user means by names, or by numbers from 1."""
        return [position for each in wanted for position in self.named(each) or [self._numbered(each)]]

    def read(self, roles: Mapping[int, Role], drop_totals: bool = False) -> Table:
        """Return the columns whose positions are in `roles`, in the file's order. The others may hold anything.

        A last row of totals is only noted, unless `drop_totals` is set.
        """
        with naming(self.path):
            roles = dict(sorted(roles.items()))
            for position in roles.keys() & self.find(*self.options.categorical):
                roles[position] = Role.LABELS
            counts = Counter(self.names[position] for position in roles if roles[position] is not Role.TEXT)
            for name in counts:
                if counts[name] > 1:
                    raise ValueError(f"two columns are named {name!r}; rename one")
            table = self._read(roles, drop_totals)
        table.notes[:0] = self.notes
        return table

    def _read(self, roles: Mapping[int, Role], drop_totals: bool) -> Table:
        return self.typed_columns(roles)

    def typed_columns(self, roles: Mapping[int, Role]) -> Table:
        """Return the columns of all rows, as `read` does but without its checks and its notes on the file."""
        raise NotImplementedError

    @functools.cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            positions.setdefault(name.strip().casefold(), []).append(position)
        return positions

    def _numbered(self, wanted: str) -> int:
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.names):
            return int(wanted) - 1
        raise ValueError(f"there is no column {wanted!r}; the columns are {listed(self.names, _LISTED_COLUMNS)}")


def listed(items: Sequence[object], most: int) -> str:
    """Return the first items for a message, followed by an ellipsis if there are more."""
    shown = ", ".join(map(str, items[:most]))
    return f"{shown}, ..." if len(items) > most else shown


@contextlib.contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name before the message of any `ValueError`."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
