"""What the readers take and return."""

import enum
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lcs_fast._base.checks import one_of

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " "}


class Role(enum.Enum):
    """What a column is wanted for, which decides how it is read."""

    VALUES = enum.auto()  # numbers or labels, as the file has them
    LABELS = enum.auto()  # even if they look like numbers
    CLASSES = enum.auto()  # values, except that numbers such as 01 and +1 stay as typed
    TARGET = enum.auto()  # classes if there are only a few whole numbers, and otherwise values
    LEFT_OUT = enum.auto()  # text that is never examined


@dataclass(frozen=True)
class Heading:
    """What a file says about its columns before any row is read. Names may repeat, so columns go by position."""

    names: list[str]
    has_header: bool = True
    target: int | None = None
    unusable: Mapping[int, str] = field(default_factory=dict)


@dataclass
class ReadOptions:
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    encoding: str | None = None
    skip_lines: Sequence[int] = ()
    missing: Sequence[str] = ()
    categorical: Sequence[str] = ()
    choose_roles: Callable[[Heading], Mapping[int, Role]] = lambda heading: {}
    drop_totals: bool = False  # for learning; otherwise a last row of totals is only noted

    def __post_init__(self) -> None:
        self.separator = _SEPARATOR_NAMES.get(self.separator or "", self.separator)
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(f"separator must be one character, tab or space, not {self.separator!r}")
        if self.decimal is not None:
            one_of("decimal", self.decimal, (".", ","))

    def roles(self, heading: Heading, defaults: Sequence[Role], categorical: Collection[int]) -> list[Role]:
        chosen, roles = self.choose_roles(heading), list(defaults)
        for i in categorical:
            roles[i] = Role.LABELS
        for i, role in chosen.items():
            roles[i] = role if role is Role.LEFT_OUT or i not in categorical else Role.LABELS
        used = Counter(name for name, role in zip(heading.names, roles, strict=True) if role is not Role.LEFT_OUT)
        if repeated := [name for name, count in used.items() if count > 1]:
            raise ValueError(f"two columns are named {repeated[0]!r}; rename one")
        return roles


@dataclass(frozen=True)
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

    frame: Any
    has_header: bool = True
    target: str | None = None
    declared_unusable: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)


class ColumnFinder:
    """From what a user calls a column to its position, or its positions if the name repeats."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._alike = names, dict[str, list[int]]()
        for position, name in enumerate(names):
            self._alike.setdefault(name.strip().casefold(), []).append(position)

    def named(self, wanted: str) -> list[int]:
        """The columns with that name, in another letter case if need be."""
        alike = self._alike.get(wanted.strip().casefold(), [])
        exact = [i for i in alike if self._names[i] == wanted]
        return exact or (alike if len({self._names[i] for i in alike}) == 1 else [])

    def meant(self, *wanted: str) -> list[int]:
        """The columns that a user means by names or by numbers from 1."""
        return [position for each in wanted for position in self.named(each) or [self._numbered(each)]]

    def _numbered(self, wanted: str) -> int:
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self._names):
            return int(wanted) - 1
        listed = ", ".join(self._names[:30]) + " ..." * (len(self._names) > 30)
        raise ValueError(f"there is no column {wanted!r}; the columns are {listed}")
