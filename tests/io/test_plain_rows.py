"""Passing over plain rows and parsing in chunks give what reading row by row, in one piece, gives."""

import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast.io import csv_text, delimited, read_table, rows
from lcs_fast.io.plain_rows import skip_plain_rows

NUMBERS = ["1", "007", "-2.5", "1e3", "", "NA", '"3"', " 4", str(2**63), "9" * 25, "inf", '"1,5"', "$5"]
WORDS = ["a", "b c", "é", "Total", "TRUE", "false", '"x,y"', '"x""y"', '""', '" "', ' "q"', "5'", "“a”"]
UNTIDY = ["a ", "\ta", "a\u00a0", "\u3000", '"x\ny"', '"x" ', 'x"y', '"', "\n", "1,2", "\x1f"]


@st.composite
def texts(draw):
    """A table whose columns mostly keep to one kind of cell."""
    separator = draw(st.sampled_from(",;\t "))
    kinds = draw(st.lists(st.sampled_from([NUMBERS[:4], NUMBERS, WORDS, WORDS[4:6]]), min_size=1, max_size=3))
    cells = [st.sampled_from(kind * (100 // len(kind)) + NUMBERS + WORDS + UNTIDY) for kind in kinds]
    header = [draw(st.sampled_from(["x", ""])), "y", "z"][: len(kinds)]
    body = draw(st.lists(st.tuples(*cells), min_size=1, max_size=7))
    line_end = draw(st.sampled_from(["\n", "\n", separator + "\n"]))
    return line_end.join(map(separator.join, [header, *body])) + draw(st.sampled_from(["", "\n", "\n\n"]))


def outcome(path):
    try:
        table = read_table(path)
    except ValueError as error:
        return pd.DataFrame(), str(error)
    return table.frame, (table.notes, table.units)


@settings(derandomize=True, deadline=None)
@given(texts())
def test_the_shortcuts_change_no_table_and_no_message(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "shortcuts.csv"
    path.write_bytes(text.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "skip_plain_rows", lambda codes, start, line, *_: (start, start, line))
        expected_frame, expected_words = outcome(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_RECORDS_IN_A_ROW", 1)
        patch.setattr(csv_text, "_CHUNK_ROWS", 2)
        frame, words = outcome(path)
    assert words == expected_words
    pd.testing.assert_frame_equal(frame, expected_frame, check_exact=True)


@settings(derandomize=True, deadline=None)
@given(texts())
def test_short_cells_read_as_they_do_in_a_narrow_table(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "short.csv"
    path.write_bytes(text.encode())
    expected_frame, expected_words = outcome(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "_WIDE", 0)
        frame, words = outcome(path)
    assert words == expected_words
    pd.testing.assert_frame_equal(frame, expected_frame, check_dtype=False, check_exact=True)


def count_plain_rows(text):
    begins_row = np.zeros(10, bool)
    skip_plain_rows(np.frombuffer(text.encode(), np.uint8), 0, 1, ord(","), 2, csv.field_size_limit(), begins_row)
    return begins_row.sum()


def test_quotes_gaps_accents_line_breaks_and_trailing_separators_are_plain():
    assert count_plain_rows('1,2\n,é\n"a,\nb", "c""d"\n1, x y,\n') == 4


def test_no_white_space_at_the_end_of_a_cell_is_plain():
    spaces = filter(str.isspace, map(chr, range(0x10000)))
    assert not any(count_plain_rows(f"a{space},b\n") for space in spaces)


def test_an_overlong_cell_is_refused_below_the_sample_too(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("n,text\n" + "1,a\n" * 400 + "2," + "b" * (csv.field_size_limit() + 1) + "\n")
    with pytest.raises(ValueError, match="line 402 has a stray quote or an overlong cell"):
        read_table(path)
