"""What the readers take and return."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from lcs_fast._checks import one_of

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " "}


@dataclass
class ReadOptions:
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    encoding: str | None = None
    skip_lines: Sequence[int] = ()
    missing: Sequence[str] = ()
    categorical: Sequence[str] = ()
    # Given the names and whether they come from a header, the further columns to leave as text.
    as_text: Callable[[list[str], bool], Collection[str]] = lambda names, has_header: ()

    def __post_init__(self) -> None:
        self.separator = _SEPARATOR_NAMES.get(self.separator or "", self.separator)
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(f"separator must be one character, tab or space, not {self.separator!r}")
        if self.decimal is not None:
            one_of("decimal", self.decimal, (".", ","))


@dataclass(frozen=True)
class Table:
    frame: Any  # a pandas DataFrame, indexed by each row's line in the file
    has_header: bool = True
    target: str | None = None  # as a KEEL file declares it
    declared_unusable: dict[str, str] = field(default_factory=dict)  # ARFF's strings and dates
    notes: list[str] = field(default_factory=list)  # what the reader decided or noticed


def find_column(names: Sequence[str], wanted: str) -> str | None:
    """The column with that name, in another letter case if need be."""
    if wanted in names:
        return wanted
    alike = [name for name in names if name.casefold() == wanted.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def choose_column(names: Sequence[str], wanted: str) -> str:
    """The column that a user means by a name or by a number from 1."""
    if found := find_column(names, wanted):
        return found
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise ValueError(
        f"there is no column {wanted!r}; the columns are {', '.join(names[:30])}{' ...' * (len(names) > 30)}"
    )
