import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast.io import read_table

ARFF = r"""% A comment, with 'a quote
@RELATION 'my table'
@Attribute 'leaf size' REAL % in cm
@attribute kind{ 'a, b', "it's", '50%', 'x\'y' }
@attribute note string
@attribute class {0,1}
@DATA
1.5, 'a, b', plain, 0
?, "it's", 'say "hi"', 1 % the end

-2e3,'50%',?,1
{1 'x\'y', 3 1}
{}
"""
KEEL = """@relation r
@attribute a integer[0, 9]
@attribute Class {p, n}
@attribute b real [0.0, 1.0]
@inputs a, b
@outputs Class
@data
1, p, <null>
2, n, 0.5
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("arff") / "table.dat"
    return lambda text: path.write_text(text, encoding="utf-8") * 0 or read_table(path)


def test_quotes_comments_and_sparse_rows(read):
    table = read(ARFF)
    np.testing.assert_equal(table.frame["leaf size"].tolist(), [1.5, np.nan, -2000, 0, 0])
    assert table.frame.kind.tolist() == ["a, b", "it's", "50%", "x'y", "a, b"] and table.frame.note[9] == 'say "hi"'
    assert table.frame["class"].tolist() == list("01110") and table.declared_unusable == {"note": "free text"}


def test_keel_names_its_target(read):
    table = read(KEEL)
    assert table.target == "Class" and table.frame.b.isna().tolist() == [True, False]


@pytest.mark.parametrize(
    ("lists", "target", "unlisted"),
    [
        ("@inputs a, b", "Class", []),
        ("@inputs A b", "Class", []),
        ("@inputs b", "Class", ["a"]),
        ("@inputs a, Class, b", None, []),
        ("@inputs b\n@output a", "a", ["Class"]),
    ],
)
def test_in_keel_the_unlisted_attribute_is_the_target(read, lists, target, unlisted):
    table = read(KEEL.replace("@inputs a, b\n@outputs Class", lists))
    assert table.target == target and [name for name in table.declared_unusable if name != target] == unlisted


def arff(kind, *rows):
    return f"@relation r\n@attribute n numeric\n@attribute v {kind}\n@data\n" + "\n".join(rows)


def cells(table):
    return [None if value != value else value for value in table.frame.v]


GAPS = st.text(" \t,", min_size=1, max_size=3)


@given(
    st.lists(st.text("a?'\"\\ ,%{}\t\né<", max_size=4), min_size=1, max_size=4, unique=True), GAPS, GAPS, st.booleans()
)
def test_what_weka_writes_is_read_with_any_separators(read, values, in_list, in_row, sparse):
    escapes = str.maketrans({"\\": "\\\\", "'": "\\'", '"': '\\"', "%": "\\%", "\t": "\\t", "\n": "\\n"})
    tokens = [value if value.isalpha() else f"'{value.translate(escapes)}'" for value in values]
    rows = [[str(i), token] for i, token in enumerate([*tokens, "?"])]
    lines = ["{" + in_row.join(["0", n, "1", v]) + "}" if sparse else n + in_row + v for n, v in rows]
    table = read(arff("{" + in_list.join(tokens) + "}", *lines))
    assert cells(table) == [*values, None] and table.frame.n.tolist() == list(range(len(rows)))


@pytest.mark.parametrize(
    ("kind", "rows", "expected"),
    [
        ("{'?',x}", ["1,'?'", "2,?", "{0 3}", "4,x"], ["?", None, "?", "x"]),
        ("{' u','u'}", ["1,' u'", "2,u"], [" u", "u"]),
        ("{'u ',v}", ["1,u", "2,'u '"], ["u ", "u "]),
        ("{a b c}", ["1 c", ",2,,\tb,", "{}"], ["c", "b", "a"]),
        ("{a b, c}", ["1,b", "2 c"], ["b", "c"]),
        ("{light blue, red}", ["1, light blue", ",red", "{0 1, 1 light blue}"], ["light blue", "red", "light blue"]),
        ("{light blue, red}", ["1\tlight blue", "2,", "3,<null>", "{}"], ["light blue", None, None, "light blue"]),
        ("{u, it's}", ["1,' u'", "2,'?'", "3,it's"], ["u", None, "it's"]),
        ("string", ["1,'?'", "2,?", "3,' a'", r"4,'\101\n'", "5, two words"], ["?", None, " a", "A\n", "two words"]),
        ("numeric", ["1,'2.5'", "2,'?'", "3 NaN", "{}"], [2.5, None, None, 0]),
        ("relational\n@attribute x real\n@end v", [r"1,'1\n2'"], ["1\n2"]),
    ],
)
def test_tokens(read, kind, rows, expected):
    assert cells(read(arff(kind, *rows))) == expected


def test_commas_win_where_they_fit(read):
    header = "@attribute a numeric\n@attribute s string\n@attribute t {x, 'y z'}\n@attribute u string\n@data\n"
    frame = read(header + "1,New York,x,\n3,,x,Los Angeles\n4 Rome,,x,Bonn\n5,Ulm,x Jena,").frame
    assert frame.a.tolist() == [1, 3, 4, 5] and frame.t.tolist() == ["x"] * 4
    assert frame.s.fillna("").tolist() == ["New York", "", "Rome", "Ulm"]
    assert frame.u.fillna("").tolist() == ["", "Los Angeles", "Bonn", "Jena"]


@pytest.mark.parametrize(
    ("kind", "row", "values"), [("{light blue, red}", "1,red", ["light blue", "red"]), ("{a b c}", "1,?", list("abc"))]
)
def test_values_that_no_row_has_are_declared_all_the_same(read, kind, row, values):
    assert list(read(arff(kind, row)).frame.v.cat.categories) == values


def test_attributes_that_are_left_out_are_not_examined(read):
    header = "@attribute n real\n@attribute n string\n@attribute u real\n@attribute k {a}\n@attribute y real\n"
    table = read(header + "@inputs 1\n@outputs y\n@data\n1, text, x3, b, 2\n")
    assert table.frame.to_numpy().tolist() == [[1, "text", "x3", "b", 2]]


def test_stray_text_above_the_declarations_is_named(read):
    with pytest.raises(ValueError, match="line 1: expected @attribute"):
        read("My data\n" + KEEL)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("plain, 0", "plain, 2", "line 8, column 'class': '2' is not a declared value"),
        ("1.5", "big", "line 8, column 'leaf size'"),
        (", plain", "", r"line 8 has 3 value\(s\) for 4"),
        ("plain, 0", "plain, 0, {2}", "instance weights"),
        ("{}", "{4 1}", "no attribute 4"),
        ("note string", "note relational", "line 5: the relational attribute has no @end"),
        ("note string", "note text", "line 5"),
        ("plain, 0", "plain 0 {2}", "instance weights"),
        ("{}", "{}, {0.5}", "instance weights"),
        ("{}", "{1}", "line 13: cannot read"),
        ("'a, b', plain", "'a, b, plain", "line 8"),
        ("@DATA", "", "line 8: expected"),
    ],
)
def test_mistakes_are_named(read, old, new, message):
    with pytest.raises(ValueError, match=message):
        read(ARFF.replace(old, new))


@settings(max_examples=300)
@given(st.sampled_from([ARFF, KEEL]), st.integers(0, 250), st.integers(0, 12), st.text("{}'\",%@\n\\ ?9a", max_size=3))
def test_damage_gives_a_table_or_a_clear_error(read, text, place, removed, inserted):
    try:
        assert read(text[:place] + inserted + text[place + removed :]).frame.size
    except ValueError as error:
        assert "table.dat: " in str(error)
