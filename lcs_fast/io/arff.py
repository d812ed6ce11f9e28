"""Weka's ARFF, and KEEL's dialect of it."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lcs_fast.io import limits
from lcs_fast.io.arff_header import OUTPUT, Attribute, read_header
from lcs_fast.io.arff_tokens import fields, sparse_pairs, unquote, without_comments, words
from lcs_fast.io.rows import Rows, TextColumn, quoted
from lcs_fast.io.table import ColumnFinder, Heading, ReadOptions, Role, Table

_MISSING = ("?", "<null>", "")
_OMITTED = "'"  # stands for a nominal value that a sparse row leaves out; no token is a lone quote
_EMPTY_CELL = re.compile(r"^,|,\s*+(,|$)|\t *+\t")
_WEIGHT = re.compile(r"""[\s,'"}]\{\s*[0-9.][0-9.eE+-]*\s*\}$""")


def parse(lines: list[str], options: ReadOptions) -> tuple[Heading, Table]:
    content = without_comments(lines)
    attributes, heading = read_header(content)
    names = heading.names
    limits.check_table_size(len(lines) - len(names) - 3, len(names))
    defaults = [Role.VALUES if heading.unusable.get(i, OUTPUT) == OUTPUT else Role.LEFT_OUT for i in range(len(names))]
    roles = options.roles(heading, defaults, set(ColumnFinder(names).meant(*options.categorical)))

    zeros = [_OMITTED if attribute.kind == "nominal" else "0" for attribute in attributes]
    has_phrases = any(len(a.phrases) > 1 and a.phrases != a.words for a in attributes)
    texts, starts = [], []
    for number, line in content:
        texts.append(_as_csv(_tokens(line, number, attributes, zeros, has_phrases)))
        starts.append(number)
    if not texts:
        raise ValueError("there are no data rows")
    rows = Rows(texts, starts, names, ",")

    numeric = {
        i for i, a in enumerate(attributes) if a.kind == "number" and roles[i] not in (Role.LABELS, Role.LEFT_OUT)
    }
    gaps = {*_MISSING, "NaN", *options.missing}
    typed = []
    for i, column in enumerate(rows.split(numeric, ".", gaps)):
        if i in numeric:
            column = column.rewritten(unquote).without(gaps) if isinstance(column, TextColumn) else column
            numbers = column.numbers(".", "; correct it, or pass it as --missing")
            column = rows.numbers_or_classes(i, numbers, roles[i])
            typed.append(column.rewritten(unquote).labels() if isinstance(column, TextColumn) else column)
        else:
            typed.append(_labels(column, attributes[i], roles[i], options.missing))
    unusable = {names[i]: reason for i, reason in heading.unusable.items()}
    target = None if heading.target is None else names[heading.target]
    return heading, Table(rows.frame(typed), target=target, declared_unusable=unusable)


def _tokens(
    line: str, number: int, attributes: Sequence[Attribute], zeros: Sequence[str], has_phrases: bool
) -> list[str]:
    """One token for each attribute."""
    if line.endswith("}") and _WEIGHT.search(line):
        raise ValueError(f"line {number} ends in a weight; instance weights are not supported")
    if line.startswith("{") and line.endswith("}") and (pairs := sparse_pairs(line[1:-1])) is not None:
        values = list(zeros)
        for index, token in pairs:
            if len(index) > 9 or int(index) >= len(values):
                raise ValueError(f"line {number}: there is no attribute {index[:40]}")
            values[int(index)] = token
        return values
    # Without phrases or empty cells both readings agree wherever both fit, and Weka's is faster.
    counts, misfit = [], None
    for split in (_by_commas, words) if has_phrases or _EMPTY_CELL.search(line) else (words, _by_commas):
        if (tokens := None if line.startswith("{") else split(line)) is not None:
            if len(tokens) < len(zeros) or any(tokens[len(zeros) :]):
                counts.append(len(tokens))
            elif split is words or not any(map(_is_several_values, tokens, attributes)):
                return tokens[: len(zeros)]
            else:
                misfit = tokens[: len(zeros)]
    if misfit:  # its column will name the value
        return misfit
    if counts:
        raise ValueError(f"line {number} has {counts[0]} value(s) for {len(zeros)} attributes")
    raise ValueError(f"line {number}: cannot read {line[:40]!r}; is a quote, a brace or a value missing?")


def _is_several_values(token: str, attribute: Attribute) -> bool:
    """Whether what stands between two commas ends within quotes, or is a phrase that its attribute cannot hold."""
    if token in attribute.phrases:
        return False
    return (parts := words(token)) is None or (len(parts) > 1 and attribute.kind in ("number", "nominal"))


def _by_commas(line: str) -> list[str] | None:
    return fields(line if "," in line else line.replace("\t", ","))


def _as_csv(tokens: list[str]) -> str:
    text = ",".join(tokens)
    return text if '"' not in text and text.count(",") < len(tokens) and text else ",".join(map(quoted, tokens))


def _labels(column: TextColumn, attribute: Attribute, role: Role, missing: Collection[str]) -> Any:
    """A column of tokens as text, or as categories if they are declared."""
    seen = {unquote(token) for token in column.distinct if token != _OMITTED}
    declared = {value: code for code, value in enumerate(attribute.values(seen))}
    padded = {value.strip(): value for value in declared}

    def meaning(token: str) -> str | None:
        value = next(iter(declared), None) if token == _OMITTED else unquote(token)
        if token in ("?", "") or value in missing:
            return None
        if value is None or value in declared or (attribute.kind == "string" and value != token):
            return value
        # Quotes around padding or around ? mean something only where the declaration has them too.
        return None if value.strip() in _MISSING else padded.get(value.strip(), value.strip())

    column = column.rewritten(meaning)
    if attribute.kind != "nominal" or role is Role.LEFT_OUT:
        return column.labels()
    column.refuse([value not in declared for value in column.distinct], "is not a declared value")
    codes = np.array([*(declared[value] for value in column.distinct), -1])
    return pd.Categorical.from_codes(codes[column.codes], list(declared))
