"""Weka's ARFF, and KEEL's dialect of it."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lcs_fast.io import limits
from lcs_fast.io.arff_header import UNUSABLE_KINDS, Attribute, read_header
from lcs_fast.io.arff_tokens import fields, sparse_pairs, unquote, without_comments, words
from lcs_fast.io.cells import quoted
from lcs_fast.io.columns import OUTPUT
from lcs_fast.io.csv_text import CsvText
from lcs_fast.io.rows import FileOfRows
from lcs_fast.io.table import ReadOptions, Role
from lcs_fast.io.text_column import TextColumn

_MISSING = ("?", "<null>", "")
_OMITTED = "'"  # It stands for a nominal value that a sparse row leaves out. No token is a lone quote.
_EMPTY_CELL = re.compile(r"^,|,\s*+(,|$)|\t *+\t")
_WEIGHT = re.compile(r"""[\s,'"}]\{\s*[0-9.][0-9.eE+-]*\s*\}$""")


@dataclass(kw_only=True)
class ArffFile(FileOfRows):
    """Its cells are ARFF's tokens, and its attributes declare their types."""

    NOT_A_NUMBER = "; correct it, or pass it as --missing"

    attributes: list[Attribute]

    def missing_words(self, position: int, role: Role) -> Collection[str]:
        return {*_MISSING, "NaN", *self.options.missing}

    def holds_numbers(self, position: int, column: TextColumn) -> bool:
        return self.attributes[position].kind == "numeric"

    def remarks(self, column: TextColumn) -> list[str]:
        return []

    def interpreted(self, position: int, role: Role, column: TextColumn) -> TextColumn:
        attribute = self.attributes[position]
        if attribute.kind == "numeric" and role is Role.VALUES:
            return super().interpreted(position, role, column.rewritten(unquote))
        declared = dict.fromkeys(attribute.values({unquote(token) for token in column.distinct if token != _OMITTED}))
        padded = {value.strip(): value for value in declared}

        def meaning(token: str) -> str | None:
            value = next(iter(declared), "") if token == _OMITTED else unquote(token)
            if token in ("?", "") or value in self.options.missing:
                return None
            if value in declared or (attribute.kind == "string" and value != token):
                return value
            # Quotes around padding or around ? mean something only where the declaration has them too.
            value = value.strip()
            return None if value in _MISSING else padded.get(value, value)

        column = column.rewritten(meaning)
        if attribute.kind == "nominal" and role is not Role.TEXT:
            column.categories = list(declared)
        return column


def open_arff(path: str | os.PathLike[str], lines: list[str], options: ReadOptions) -> ArffFile:
    """Read the declarations, and split every row into one token for each attribute."""
    content = without_comments(lines)
    attributes, inputs, outputs = read_header(content)
    limits.check_table_size(len(lines) - len(attributes) - 3, len(attributes))
    zeros = [_OMITTED if attribute.kind == "nominal" else "0" for attribute in attributes]
    has_phrases = any(len(attribute.phrases) > 1 and attribute.phrases != attribute.words for attribute in attributes)
    rows = []
    starts = []
    for number, line in content:
        if line.endswith("}") and _WEIGHT.search(line):
            raise ValueError(f"line {number} ends in a weight; instance weights are not supported")
        if line.startswith("{"):
            tokens = _sparse_row(number, line, zeros)
        else:
            tokens = _dense_row(number, line, attributes, has_phrases)
        if not tokens:
            raise ValueError(f"line {number}: cannot read {line[:40]!r}; is a quote, a brace or a value missing?")
        row = ",".join(tokens)
        needs_quotes = '"' in row or row.count(",") >= len(tokens)
        rows.append(",".join(map(quoted, tokens)) if needs_quotes else row)
        starts.append(number)
    if not rows:
        raise ValueError("there are no data rows")
    file = ArffFile(
        path,
        replace(options, decimal="."),
        [attribute.name for attribute in attributes],
        text=CsvText(",\n".join([*rows, ""]).encode()),  # With a separator at its end, no row is blank.
        lines=np.array(starts),
        numeric=[i for i, attribute in enumerate(attributes) if attribute.kind == "numeric"],
        attributes=attributes,
    )
    _declare_uses(file, _positions(file, inputs), _positions(file, outputs))
    return file


def _positions(file: ArffFile, tokens: list[str]) -> list[int]:
    """Return the attributes that @inputs or @outputs lists. A token that names none may be several, with spaces."""
    names = []
    for token in filter(None, tokens):
        names += [token] if file.named(unquote(token)) else words(token) or [token]
    return file.find(*map(unquote, names))


def _declare_uses(file: ArffFile, inputs: list[int], outputs: list[int]) -> None:
    """Set the file's target and its unusable columns. Without @outputs, the last unlisted attribute is the output."""
    for position, attribute in enumerate(file.attributes):
        if attribute.kind in UNUSABLE_KINDS:
            file.unusable[position] = UNUSABLE_KINDS[attribute.kind]
    if inputs:
        unlisted = sorted(set(range(len(file.names))).difference(inputs))
        outputs = outputs or [position for position in unlisted if position not in file.unusable][-1:]
        file.unusable |= dict.fromkeys(unlisted, "not listed under @inputs")
    for position in outputs:
        file.unusable[position] = OUTPUT
        file.target = position


def _sparse_row(number: int, line: str, zeros: list[str]) -> list[str]:
    pairs = sparse_pairs(line[1:-1])
    if pairs is None or not line.endswith("}"):
        return []
    tokens = zeros.copy()
    for index, token in pairs:
        if len(index) > 9 or int(index) >= len(tokens):
            raise ValueError(f"line {number}: there is no attribute {index[:40]}")
        tokens[int(index)] = token.strip()
    return tokens


def _dense_row(number: int, line: str, attributes: Sequence[Attribute], has_phrases: bool) -> list[str]:
    """Split by commas where that fits the attributes, and otherwise as Weka does."""
    width = len(attributes)
    by_weka = words(line)
    fits_weka = len(by_weka) == width
    needs_commas = has_phrases or _EMPTY_CELL.search(line)
    if fits_weka and not needs_commas:  # Then commas would give the same, more slowly.
        return by_weka
    by_keel = fields(line if "," in line else line.replace("\t", ","))
    fits_keel = len(by_keel) >= width and not any(by_keel[width:])
    if fits_keel and not (fits_weka and any(map(_is_several_values, by_keel, attributes))):
        return by_keel[:width]
    if fits_weka:
        return by_weka
    if tokens := (needs_commas and by_keel) or by_weka or by_keel:
        raise ValueError(f"line {number} has {len(tokens)} value(s) for {width} attributes")
    return []


def _is_several_values(token: str, attribute: Attribute) -> bool:
    """Return whether what stands between two commas ends within quotes, or is a phrase that its attribute lacks."""
    if not token or token in attribute.phrases:
        return False
    parts = words(token)
    return not parts or (len(parts) > 1 and attribute.kind not in UNUSABLE_KINDS)
