"""The declarations above an ARFF or KEEL file's rows."""

import re
from dataclasses import dataclass

from lcs_fast._base.checks import check_limit
from lcs_fast.io import limits
from lcs_fast.io.arff_tokens import QUOTED, Lines, fields, unquote, words

UNUSABLE_KINDS = {"string": "free text", "date": "a date", "relational": "relational"}
_NUMERIC_KINDS = ("numeric", "real", "integer")
_ATTRIBUTE = re.compile(rf"""({QUOTED}|[^\s{{'"][^\s{{]*?)(?:[\s,]++|(?<=['"])|(?=\{{))(?:\{{(.*)\}}|([a-zA-Z]+)).*""")


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str  # numeric, nominal, or one of UNUSABLE_KINDS
    words: tuple[str, ...] = ()  # the nominal values as Weka reads them
    phrases: tuple[str, ...] = ()  # and as KEEL does; the rows tell which is meant

    def values(self, seen: set[str]) -> tuple[str, ...]:
        """Return the nominal values. {a b, c} has two and {a b c} three, unless those `seen` in the rows disagree."""
        if seen & (set(self.phrases) - set(self.words)):
            return self.phrases
        return self.words if len(self.phrases) < 2 or seen & (set(self.words) - set(self.phrases)) else self.phrases


def read_header(content: Lines) -> tuple[list[Attribute], list[str], list[str]]:
    """Consume the lines up to @data. Return the attributes, and the tokens after @inputs and after @outputs."""
    attributes: list[Attribute] = []
    inputs: list[str] = []
    outputs: list[str] = []
    for number, line in content:
        keyword = line.split(maxsplit=1)[0].lower()
        rest = line[len(keyword) :].lstrip()
        if keyword == "@data" and attributes:
            return attributes, inputs, outputs
        if keyword == "@attribute":
            attributes.append(_read_attribute(rest, number))
            check_limit("columns", len(attributes), limits.MOST_COLUMNS)
            if attributes[-1].kind == "relational":
                _skip_relation(content, number)
        elif keyword in ("@input", "@inputs"):
            inputs += fields(rest) or [rest]
        elif keyword in ("@output", "@outputs"):
            outputs += fields(rest) or [rest]
        elif keyword != "@relation":
            raise ValueError(f"line {number}: expected @attribute or, after one, @data, not {line[:40]!r}")
    raise ValueError("there is no @data line")


def _read_attribute(declaration: str, number: int) -> Attribute:
    if found := _ATTRIBUTE.fullmatch(declaration):
        name = unquote(found[1]).strip()
        values, kind = found.groups("")[1:]
        kind = kind.lower()
        if kind in _NUMERIC_KINDS:
            return Attribute(name, "numeric")
        if kind in UNUSABLE_KINDS:
            return Attribute(name, kind)
        by_weka = words(values)
        by_keel = fields(values)
        if not kind and (by_weka or by_keel):
            return Attribute(name, "nominal", _distinct(by_weka or by_keel), _distinct(by_keel or by_weka))
    raise ValueError(
        f"line {number}: an @attribute needs a name and then numeric, real, integer, string, date, relational or "
        f"{{values}}, not {declaration[:60]!r}"
    )


def _distinct(tokens: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(unquote(token) for token in tokens if token))


def _skip_relation(content: Lines, start: int) -> None:
    depth = 1
    for _, line in content:
        if re.fullmatch(r"(?i)@attribute\s.*\brelational", line):
            depth += 1
        elif re.match(r"(?i)@end\b", line):
            depth -= 1
        if not depth:
            return
    raise ValueError(f"line {start}: the relational attribute has no @end")
