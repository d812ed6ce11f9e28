"""Weka's ARFF, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from lcs_fast.io import cells, limits
from lcs_fast.io.table import ReadOptions, Table, choose_column

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_VALUE = re.compile(rf"""\s*+({_QUOTED}|[^,'"][^,]*+|)\s*+(,|$)""")
_SPARSE_VALUE = re.compile(rf"""\s*+([0-9]{{1,9}})\s++({_QUOTED}|[^,'"][^,]*+)\s*+(,|$)""")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|[a-zA-Z]+)(.*)")
_NEEDS_REWRITING = re.compile("['\"{]")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "free text", "date": "a date"}

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    values: tuple[str, ...] = ()

    @property
    def zero(self) -> str:
        """What a sparse row means by leaving this attribute out."""
        return self.values[0] if self.values else "0"


def parse(lines: list[str], options: ReadOptions) -> Table:
    content = _without_comments(lines)
    attributes, inputs, outputs = _read_header(content)
    names = [attribute.name for attribute in attributes]
    limits.check_table_size(len(lines) - len(names) - 3, len(names))
    rows, starts = [], []
    for number, line in content:
        rows.append(_as_csv(line, number, attributes))
        starts.append(number)
    categorical = {choose_column(names, name) for name in options.categorical}
    text = [i for i, attribute in enumerate(attributes) if attribute.kind != "number" or names[i] in categorical]
    frame = cells.read_rows(
        rows, starts, names, text, ",", ".", dict.fromkeys(range(len(names)), ("?", "<null>", "", *options.missing))
    )
    for attribute in attributes:
        column = frame[attribute.name]
        if attribute.kind == "nominal":
            cells.refuse_first(column, column.notna() & ~column.isin(attribute.values), "is not a declared value")
            frame[attribute.name] = pd.Categorical(column, attribute.values)
        elif attribute.kind == "number" and attribute.name not in categorical:
            frame[attribute.name] = cells.to_numbers(column, ".", "; correct it, or pass it as --missing")
    unusable = {a.name: a.kind for a in attributes if a.kind in ("free text", "a date")}
    inputs, outputs = ([choose_column(names, name) for name in listed] for listed in (inputs, outputs))
    unusable |= {name: "not listed under @inputs" for name in names if inputs and name not in inputs + outputs}
    unusable |= dict.fromkeys(outputs, "listed under @outputs")
    return Table(frame, target=outputs[-1] if outputs else None, declared_unusable=unusable)


def _without_comments(lines: list[str]) -> Lines:
    for number, line in enumerate(lines, 1):
        if "%" in line and (found := _BEFORE_COMMENT.match(line)):
            line = found[0]
        if line := line.strip():
            yield number, line


def _read_header(content: Lines) -> tuple[list[_Attribute], list[str], list[str]]:
    attributes, listed = list[_Attribute](), {"@input": list[str](), "@output": list[str]()}
    for number, line in content:
        first, rest = [*line.split(maxsplit=1), ""][:2]
        if (keyword := first.lower()) == "@data" and attributes:
            return attributes, listed["@input"], listed["@output"]
        if keyword == "@attribute":
            attributes.append(_read_attribute(rest, number))
            limits.check_limit("columns", len(attributes), limits.MOST_COLUMNS)
        elif keyword.removesuffix("s") in listed:
            listed[keyword.removesuffix("s")] += _split(rest, number)
        elif keyword != "@relation":
            raise ValueError(f"line {number}: expected @attribute or, after one, @data, not {line[:40]!r}")
    raise ValueError("there is no @data line")


def _read_attribute(declaration: str, number: int) -> _Attribute:
    if found := _ATTRIBUTE.fullmatch(declaration):
        name, kind = _unquote(found[1]), found[2]
        if kind.startswith("{") and (values := [v for v in _split(kind[1:-1], number) if v not in ("", "?")]):
            return _Attribute(name, "nominal", tuple(dict.fromkeys(values)))
        if kind.lower() in _KINDS:
            return _Attribute(name, _KINDS[kind.lower()])
    raise ValueError(
        f"line {number}: an @attribute needs a name and then numeric, real, integer, string, date or "
        f"{{values}}, not {declaration[:60]!r}"
    )


def _unquote(token: str) -> str:
    if token.startswith(("'", '"')):
        token = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return token.strip()


def _tokens(pattern: re.Pattern[str], text: str, number: int) -> Iterator[re.Match[str]]:
    position = 0
    while found := pattern.match(text, position):
        yield found
        if not found[pattern.groups]:
            return
        position = found.end()
    raise ValueError(f"line {number}: cannot read {text[position : position + 40]!r}; is a quote or a value missing?")


def _split(text: str, number: int) -> list[str]:
    return [_unquote(found[1]) for found in _tokens(_VALUE, text, number)]


def _as_csv(line: str, number: int, attributes: list[_Attribute]) -> str:
    if line.count(",") == len(attributes) - 1 and not _NEEDS_REWRITING.search(line):
        return line
    if line.startswith("{") and line.endswith("}"):
        values = [attribute.zero for attribute in attributes]
        for found in _tokens(_SPARSE_VALUE, line[1:-1], number) if line[1:-1].strip() else ():
            if int(found[1]) >= len(values):
                raise ValueError(f"line {number}: there is no attribute {found[1]}")
            values[int(found[1])] = _unquote(found[2])
    else:
        values = _split(line if "," in line else line.replace("\t", ","), number)
    if len(values) < len(attributes) or any(values[len(attributes) :]):
        weights = "; instance weights are not supported" * line.endswith("}")
        raise ValueError(f"line {number} has {len(values)} value(s) for {len(attributes)} attributes{weights}")
    return ",".join('"' + value.replace('"', '""') + '"' for value in values[: len(attributes)])
