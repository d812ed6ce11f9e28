import csv
import gzip
import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast.io import ReadOptions, Role, limits, open_table, read_table, unusable_reason

CLEAN = "size,weight,colour,class\n1.5,1200,red,yes\n2.25,3400,grün,no\n0.5,15000,red,yes\n3,,red,no\n"
EXPECTED = {"size": [1.5, 2.25, 0.5, 3], "weight": [1200, 3400, 15000, np.nan], "colour": ["red", "grün", "red", "red"]}
EXPECTED["class"] = ["yes", "no", "yes", "no"]
LINES = CLEAN.splitlines()
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.txt"

    def read(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


SAVED_FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "whitespace": CLEAN.replace(",,", ",?,").replace(",", "  ").replace("\n", " \n "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("15000", "15.000"),
    "thousands spaces": GERMAN.replace("15000", "15\u00a0000"),
    "thousands commas": CLEAN.replace("15000", '"15,000"'),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308"),
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the data only": CLEAN.replace("\n", ",\n").replace("class,", "class"),
    "empty rows": "\n" + CLEAN.replace("yes\n", "yes\n\n  \n,,,\n"),
    "title": "Sales report\n\n" + CLEAN,
    "padded title": "Sales report,,,\nExported:,2024-01-05,,\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "question mark": CLEAN.replace(",,", ", ? ,"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "\n".join('"' + line.replace(",", '","') + '"' for line in LINES),
    "pandas index": "\n".join(f"{i - 1 if i else ''},{line}" for i, line in enumerate(LINES)),
    "quoted and padded numbers": CLEAN.replace("1200", '" 1200 "').replace(",,", '," NA",'),
    "R row names": "\n".join(f'"{i}",' * bool(i) + line for i, line in enumerate(LINES)),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_as_people_save_it_gives_the_clean_result(read, form):
    np.testing.assert_equal(read(SAVED_FORMS[form]).frame.to_dict("list"), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (CLEAN.replace("class\n", "class\nm,kg,,\n"), "line 2, column 'size'.*--skip-lines", {"skip_lines": [2]}),
        (CLEAN + "4 rows\n", "line 6 has 1 cell.*--skip-lines 6", {"skip_lines": [6]}),
        (CLEAN.replace("3400", "#DIV/0!"), "line 3, column 'weight'.*--missing", {"missing": ["#DIV/0!"]}),
        (CLEAN.replace("3400", "inf"), "line 3, column 'weight'.*infinite", {"missing": ["inf"]}),
        ("doors,class\n2,a\n3,b\n4,a\n5more,b\n", "line 5, column 'doors'.*--categorical", {"categorical": ["doors"]}),
        ("a,b\n5 kg,1\n7 kg,2\n", "line 2, column 'a'.*unit", {"categorical": ["1"]}),
        ("a,b\n$5,1\n€7,2\n", "line 3, column 'a'.*is not in [$]", {"categorical": ["1"]}),
        ("a,b\n5%,1\n7,2\n", "line 3, column 'a'.*is not in %", {"categorical": ["1"]}),
        ("a;b\n1,459 €;x\n1,529 €;y\n", "line 2: '1,459 €'.*--decimal", {"decimal": ","}),
        ("400,410\n" + "0.5,1.25\n" * 5, "line 1 could be a header.*--header", {"header": True}),
        ("0,1,2\n5,6,7\n", "line 1 could be a header.*--no-header", {"header": False}),
        ("age,income\n31,500,yes\n42,600,no\n", "line 1 has 2 cell", {"skip_lines": [1]}),
        ("x\n4,5\n7,5\n", "line 1 has 1 cell.*--separator", {"separator": ";"}),
        (
            "x,y\n" + "".join(f"-,a\n-,b\n{i}.5,a\n" for i in range(9)),
            "line 2, column 'x'.*--missing",
            {"missing": "-"},
        ),
        ("a;b\n" + "1;2\n" * 400 + "1,234;2\n", "line 402: '1,234'.*--decimal", {"decimal": ","}),
        ("a;b\n1,200;x\n3,400;y\n", "line 2: '1,200'.*--decimal", {"decimal": ","}),
        ("a;b\n1.200;x\n3.400;y\n", "line 2: '1.200'.*--decimal", {"decimal": "."}),
        ("id,2019,2020\n1,5,6\n2,7,8\n", "line 1 could be a header.*--header", {"header": True}),
        ("a,b\nдом,1\n".encode("utf-16-le"), "--encoding", {"encoding": "utf-16-le"}),
    ],
)
def test_an_ambiguity_names_the_line_and_the_flag_that_settles_it(read, content, message, options):
    with pytest.raises(ValueError, match=message):
        read(content)
    assert len(read(content, **options).frame)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no data rows"),
        ("a,a\n1,2\n", "two columns are named 'a'"),
        ('a,b\n1,x\n2,"y\n3,z\n', "line 3 has a stray quote"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4 has 3"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "gzip"),
        (b"PK\x03\x04", "export it as CSV"),
        ("sep=§\na§b\n1§2\n", "'§' is no ASCII character"),
    ],
)
def test_a_broken_file_is_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "1,2,a\n3,4,b\n5,6,a\n",
        "x,y,a\nx,z,b\nw,y,a\n",
        "red,,,yes\nblue,1,2,no\nred,3,4,no\n",
        "red,,,yes\nblue,a,b,no\nred,a,b,yes\n",
    ],
)
def test_a_first_row_of_data_is_kept(read, content):
    table = read(content)
    assert not table.has_header and len(table.frame) == 3 and table.frame.columns[0] == "column1"


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$32,370.00", "-$5.50", "$-7.00", "($1,200.25)", "3"], [32370, -5.5, -7, -1200.25, 3]),
        ([" $ 1,618.50 ", " $ (4,533.75)", " $ -   "], [1618.5, -4533.75, 0]),
        (["$32,370", "$950"], [32370, 950]),
        (["1.234,56 €", "-3,00\u00a0€", "- €"], [1234.56, -3, 0]),
        (["£1,000.10", "£.50"], [1000.1, 0.5]),
        (["R$ 1.234,50", "-R$ 2,00"], [1234.5, -2]),
        (["CHF 1’234.50", "CHF-2.00"], [1234.5, -2]),
        (["1 234,50 kr", "7 kr"], [1234.5, 7]),
        (["₹12,34,567.00", "₹5.00"], [1234567, 5]),
        (["12.5%", "-7%", "(0.7%)", "0"], [0.125, -0.07, -0.007, 0]),
        (["12,5 %", "100 %"], [0.125, 1]),
        (["(1,200.50)", "(5)", "17.25-", "8"], [-1200.5, -5, -17.25, 8]),
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_a_spreadsheets_formats_are_numbers(read, cells, numbers, separator):
    content = f"amount{separator}y\n" + "".join(f'"{cell}"{separator}a\n' for cell in cells)
    assert read(content).frame.amount.tolist() == numbers


@pytest.mark.parametrize("cells", [["$", "$$"], ["$10-20", "$20-30"], ["CAD1", "CAD2"], ["1-", "2-"], ["(1", "2)"]])
def test_labels_that_resemble_amounts_stay_labels(read, cells):
    assert read("n,label\n" + "".join(f"1,{cell}\n" for cell in cells)).frame.label.tolist() == cells


def test_a_plink_file_declares_its_columns(read):
    table = read("FID IID PAT MAT SEX PHENOTYPE rs1_A\nf a 0 0 1 2 NA\nf b 0 0 2 -9 1\ng c 0 0 1 1 2\n")
    assert (table.target, list(table.declared_unusable)) == ("PHENOTYPE", ["FID", "IID", "PAT", "MAT"])
    np.testing.assert_equal(table.frame.PHENOTYPE.tolist(), [2, np.nan, 1])


@pytest.mark.parametrize("sign", "≥€→")
def test_valid_utf_8_is_never_taken_for_windows_1252(read, sign):
    assert read("dose,y\n" + f"{sign}5,yes\n<5,no\n" * 50, categorical="dose").frame.dose[2] == f"{sign}5"


def test_line_numbers_survive_line_breaks_in_cells_and_spellings_are_noted(read):
    table = read('a,b\n1,"x\ny"\n\n2,Red\n3,red\n')
    assert table.frame.index.tolist() == [2, 5, 6] and table.frame.b[2] == "x\ny" and "line 6" in table.notes[0]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=9), st.sampled_from(",\t "))
def test_numbers_are_read_exactly(read, values, separator):
    assert read("".join(f"{v}{separator}a\n" for v in values), header=False).frame.column1.tolist() == values


@given(st.text(',;\t "\n01.a?-e', max_size=40) | st.binary(max_size=30))
def test_any_content_gives_a_table_or_a_clear_error(read, content):
    try:
        assert read(content).frame.size
    except ValueError as error:
        assert "table.txt: " in str(error)


@pytest.mark.parametrize(
    ("last", "note"),
    [
        ("7.25,19600,,", "line 6 holds the sums"),
        ("7.25,19600,Total,", "line 6 holds the sums"),
        ("9,9,Total,", "line 6 says 'Total' but"),
        ("9,9,red,no", None),
    ],
)
def test_a_last_row_that_may_be_totals_is_kept_and_named(read, last, note):
    table = read(CLEAN + last)
    assert len(table.frame) == 5 and [text[: len(note or "")] for text in table.notes] == [note] * bool(note)


@pytest.fixture
def read_to_learn(tmp_path):
    def read(content):
        (tmp_path / "table.txt").write_text(content, encoding="utf-8")
        file = open_table(tmp_path / "table.txt", ReadOptions())
        return file.read(dict.fromkeys(range(len(file.names)), Role.VALUES), drop_totals=True)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN + "7.25,19600,Total,\n",
        GERMAN + "7,25;19.600;;Summe\n",
        CLEAN + "TOTAL:,19600,,\n",
        CLEAN + "1.81,19600,Grand total,\n",
    ],
)
def test_for_learning_a_row_of_totals_is_dropped(read_to_learn, content):
    np.testing.assert_equal(read_to_learn(content).frame.to_dict("list"), EXPECTED)


@pytest.mark.parametrize(
    "content",
    ["n,loss\n0,none\n0,none\n0,total\n", "op,a,b\nSum,0.1,0.9\nmax,0.2,0.4\nsum,0.3,0.5\n"],
    ids=["zeros", "the word occurs above"],
)
def test_a_row_that_only_resembles_totals_is_learned_from(read_to_learn, content):
    assert len(read_to_learn(content).frame) == 3


def test_a_last_row_of_sums_without_a_word_is_kept_and_named(read_to_learn):
    table = read_to_learn("size,bytes\n" + "".join(f"{2**i},{8 * 2**i}\n" for i in range(4, 20)))
    assert len(table.frame) == 16 and "--skip-lines 17" in table.notes[0]


def test_quoted_text_stands_and_other_text_is_trimmed(read):
    table = read('n,v\n1," x"\n2 ,"x"\n3, x \n4,  "x "\n5,"NA"\n6,\t5" \n')
    assert table.frame.v.fillna("none").tolist() == [" x", "x", "x", "x ", "none", '5"']
    assert "'x' and ' x' count as different" in table.notes[0]


@given(st.lists(st.text('x ,;"\n\t', max_size=5).filter(str.strip), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_quoted_text_is_kept(read, values, separator):
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=csv.QUOTE_ALL).writerows([v, "y"] for v in values)
    assert read(text.getvalue(), separator=separator, header=False).frame.column1.tolist() == values


@pytest.mark.parametrize("cell", ["see\n@attribute x real", "\n@relation r\n@attribute x real\n@data\n1"])
def test_arff_inside_a_cell_is_text(read, cell):
    assert read(f'n,remark\n1,"{cell}"\n2,none\n').frame.remark.tolist() == [cell, "none"]


def test_a_wide_table_finds_decimal_commas_below_its_sample(read):
    rows = [[f"c{i}" for i in range(400)], *[["", *"1" * 399]] * 260, ["1,5", "2,5", *"2" * 398]]
    frame = read("\n".join(map(";".join, rows))).frame
    assert frame.shape == (261, 400) and frame.iloc[-1, :3].tolist() == [1.5, 2.5, 2]


@pytest.mark.parametrize(
    ("unit", "limit"),
    [(b"7", "bytes in a line"), (b"7\n", "rows"), (b"7\r", "rows"), (b"," * 1023 + b"\n", "cells")],
    ids=["line", "rows", "rows of an old Mac", "cells"],
)
def test_a_gzip_bomb_is_refused_in_little_memory(read, unit, limit):
    bomb = gzip.compress(unit * (2**20 // len(unit))) * 800
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"{limit}, which is the limit"):
            read(bomb)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 100 if limit == "MOST_BYTES" else 3)
    with pytest.raises(ValueError, match=f"{limit[5:].lower()}, which is the limit"):
        read(gzip.compress(b"1,2,3,4\n" * 99))


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("when", ["2024-01-05", "2024-01-06"] * 20, None),
        ("when", ["2024-01-05", "2024-01-06", "2024-01-07"], "a date"),
        ("when", [f"2024-01-{day:02}" for day in range(1, 31)] * 9, "a date"),
        ("when", pd.date_range("2024", periods=50).strftime("%d-%b-%y").repeat(6), "a date"),
        ("when", pd.date_range("2024", periods=50).strftime("%m/%d/%y").repeat(6), "a date"),
        ("when", pd.date_range("2024", periods=50).strftime("%d.%m.%y %H:%M").repeat(6), "a date"),
        ("shift", ["08:00", "12:00", "18:00"] * 20, None),
        ("slot", [f"{hour}:{minute}" for hour in range(24) for minute in ("00", "30")] * 9, None),
        ("clock", [f"{hour}:{minute:02}" for hour in range(24) for minute in range(60)] * 3, "a date"),
        ("version", ["1.2.10", "1.3.11", "2.0.12"] * 20, None),
        ("when", pd.date_range("2020", periods=5), "a date"),
        ("remark", [f"this is remark number {i}" for i in range(40)], "free text"),
        ("code", [f"A{i}" for i in range(40)], "an identifier"),
        ("customer_id", [7, 99, 12, 5], "an identifier"),
        ("n", range(40), "a row counter"),
        ("sample", range(1001, 1401), "a row counter"),
        ("sample", range(90, 50, -1), "a row counter"),
        ("sample", np.random.default_rng(0).permutation(400)[:300] + 7000, "a row counter"),
        ("Year", range(1500, 1900), None),
        ("season", range(1990, 2025), None),
        ("dose (mg)", range(1, 41), None),
        ("temperature", range(20, 80), None),
        ("AgeYears", range(20, 50), None),
        ("bodyWeightKg", range(50, 90), None),
        ("Page", range(1, 41), "a row counter"),
        ("mg", range(0, 400, 10), None),
        ("mg", [1, 2, 3, 4, 5] * 8, None),
        ("price_index", np.arange(40) ** 2, None),
        ("income", np.arange(40) ** 3, None),
        ("colour", ["red", "blue"] * 20, None),
    ],
)
def test_unusable_columns(name, values, reason):
    assert unusable_reason(name, pd.Series(values)) == reason


@pytest.mark.parametrize(
    "cells", [["1%", "2%", "whole", "skim"], ["10%", "20%", "30%", "40%", "control"], ["$0.99", "$1.99", "Free"]]
)
def test_a_few_formatted_numbers_beside_words_are_labels(read, cells):
    assert read("kind,n\n" + "".join(f"{cell},1\n" for cell in cells * 5)).frame.kind.tolist() == cells * 5


def test_a_word_among_many_amounts_is_refused(read):
    with pytest.raises(ValueError, match="line 32, column 'price': 'ask' is not a number"):
        read("price,n\n" + "".join(f"${i},1\n" for i in range(30)) + "ask,1\n")


def test_the_number_of_a_categorical_column_does_not_count_an_exported_index(read):
    frame = read(",code,n\n0,007,1\n1,008,2\n", categorical=["1"]).frame
    assert frame.to_dict("list") == {"code": ["007", "008"], "n": [1, 2]}


def test_totals_may_be_announced_in_an_exported_index(read_to_learn):
    table = read_to_learn(",a,b\n0,1,2\n1,3,4\n2,5,1\nTotal,9,7\n")
    assert table.frame.to_dict("list") == {"a": [1, 3, 5], "b": [2, 4, 1]}


def test_a_gap_beside_an_exported_index_is_a_row(read):
    np.testing.assert_equal(read(",a\n0,\n1,3\n2,4\n").frame.a.tolist(), [np.nan, 3, 4])


def test_plinks_identifiers_may_mix_numbers_and_words(read):
    table = read("FID IID PAT MAT SEX PHENOTYPE rs1_A\n1 a 0 0 1 2 0\n2 b 0 0 2 1 1\nf3 c a b 1 1 2\n")
    assert table.frame.FID.tolist() == ["1", "2", "f3"]


def test_the_frame_can_be_changed(read):
    frame = read(CLEAN + "4,5,red,no\n").frame
    frame.loc[2] = frame.loc[3]
    assert frame.loc[2].tolist() == [2.25, 3400, "grün", "no"]
