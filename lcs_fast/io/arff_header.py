"""The declarations above an ARFF or KEEL file's rows."""

import re
from dataclasses import dataclass

from lcs_fast.io import limits
from lcs_fast.io.arff_tokens import QUOTED, Lines, fields, unquote, words
from lcs_fast.io.table import ColumnFinder, Heading

OUTPUT = "listed under @outputs"
_ATTRIBUTE = re.compile(rf"""({QUOTED}|[^\s{{'"][^\s{{]*?)(?:[\s,]++|(?<=['"])|(?=\{{))(\{{.*\}}|[a-zA-Z]+).*""")
_NUMERIC = ("numeric", "real", "integer")
_UNUSABLE = {"string": "free text", "date": "a date", "relational": "relational"}


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str  # number, nominal, or a key of _UNUSABLE
    words: tuple[str, ...] = ()  # the nominal values as Weka reads them
    phrases: tuple[str, ...] = ()  # and as KEEL does; the rows tell which is meant

    def values(self, seen: set[str]) -> tuple[str, ...]:
        """{a b, c} has two values and {a b c} three, unless the values that are `seen` in the rows say otherwise."""
        if seen & (set(self.phrases) - set(self.words)):
            return self.phrases
        return self.words if len(self.phrases) < 2 or seen & (set(self.words) - set(self.phrases)) else self.phrases


def read_header(content: Lines) -> tuple[list[Attribute], Heading]:
    """Consumes the lines up to @data."""
    attributes, listed = list[Attribute](), {"@input": list[str](), "@output": list[str]()}
    for number, line in content:
        first, rest = [*line.split(maxsplit=1), ""][:2]
        if (keyword := first.lower()) == "@data" and attributes:
            return attributes, _heading(attributes, listed["@input"], listed["@output"])
        if keyword == "@attribute":
            attributes.append(_read_attribute(rest, number))
            limits.check_limit("columns", len(attributes), limits.MOST_COLUMNS)
            if attributes[-1].kind == "relational":
                _skip_relation(content, number)
        elif keyword.removesuffix("s") in listed:
            listed[keyword.removesuffix("s")] += filter(None, fields(rest) or [rest])
        elif keyword != "@relation":
            raise ValueError(f"line {number}: expected @attribute or, after one, @data, not {line[:40]!r}")
    raise ValueError("there is no @data line")


def _read_attribute(declaration: str, number: int) -> Attribute:
    if found := _ATTRIBUTE.fullmatch(declaration):
        name, kind = unquote(found[1]).strip(), found[2]
        if kind.startswith("{"):
            by_weka, by_keel = words(kind[1:-1]), fields(kind[1:-1])
            if by_weka is not None or by_keel is not None:
                return Attribute(name, "nominal", _values(by_weka or by_keel), _values(by_keel or by_weka))
        elif (kind := kind.lower()) in _NUMERIC or kind in _UNUSABLE:
            return Attribute(name, "number" if kind in _NUMERIC else kind)
    raise ValueError(
        f"line {number}: an @attribute needs a name and then numeric, real, integer, string, date, relational or "
        f"{{values}}, not {declaration[:60]!r}"
    )


def _values(tokens: list[str] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(unquote(token) for token in tokens or () if token))


def _skip_relation(content: Lines, start: int) -> None:
    depth = 1
    for _, line in content:
        tokens = words(line.lower()) or [""]
        depth += (tokens[0] == "@attribute" and tokens[-1] == "relational") - (tokens[0] == "@end")
        if not depth:
            return
    raise ValueError(f"line {start}: the relational attribute has no @end")


def _heading(attributes: list[Attribute], inputs: list[str], outputs: list[str]) -> Heading:
    names = [attribute.name for attribute in attributes]
    finder = ColumnFinder(names)

    def positions(listed: list[str]) -> list[int]:
        split = ([token] if finder.named(unquote(token)) else words(token) or [token] for token in listed)
        return finder.meant(*(unquote(token) for tokens in split for token in tokens))

    unusable = {i: _UNUSABLE[attribute.kind] for i, attribute in enumerate(attributes) if attribute.kind in _UNUSABLE}
    targets = positions(outputs)
    unlisted = sorted(set(range(len(names))) - {*positions(inputs), *targets}) if inputs else []
    targets = targets or [i for i in unlisted if i not in unusable][-1:]
    unusable |= dict.fromkeys(unlisted, "not listed under @inputs") | dict.fromkeys(targets, OUTPUT)
    return Heading(names, True, targets[-1] if targets else None, unusable)
