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
    ("old", "new", "message"),
    [
        ("plain, 0", "plain, 2", "line 8, column 'class': '2' is not a declared value"),
        ("1.5", "big", "line 8, column 'leaf size'"),
        (", plain", "", r"line 8 has 3 value\(s\) for 4"),
        ("plain, 0", "plain, 0, {2}", "instance weights"),
        ("{}", "{4 1}", "no attribute 4"),
        ("note string", "note relational", "line 5"),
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
