"""Which columns and rows of a file the commands learn from."""

import pytest

from lcs_fast import load

ROWS = [(f"{i * 7 % 40}.5", "ab"[i * 7 % 40 < 20]) for i in range(40)]
LABELS = [label for _, label in ROWS]


@pytest.fixture
def run(cli, tmp_path):
    """Fits a table's text, and predicts it or `other`. Gives the exit code, the messages and the predictions."""
    table, model = tmp_path / "table.txt", tmp_path / "model"

    def run(text, *flags, other=None):
        table.write_text(text)
        code, _, err = cli("fit", table, "--out", model, "--seed", 0, "--set", "population_size=20", *flags)
        if code:
            return code, err, None
        table.write_text(other or text)
        code, out, more = cli("predict", model, table)
        return code, err + more, out.splitlines()[1:]

    run.model = model
    return run


def text(header, row):
    return header + "\n" + "".join(row.format(x=x, y=y, i=i) + "\n" for i, (x, y) in enumerate(ROWS))


@pytest.mark.parametrize("odd", ["x3", "inf", '"1,234"', '"1,5"', "5 kg"])
def test_an_ignored_column_cannot_make_a_file_fail(run, odd):
    table = text("id,x,y", "{i},{x},{y}").replace("\n3,", f"\n{odd},")
    code, err, predicted = run(table, "--ignore", "id")
    assert (code, predicted) == (0, LABELS) and "'id'" not in err


def test_the_error_for_a_mixed_column_offers_to_ignore_it(run):
    code, err, _ = run(text("id,x,y", "{i},{x},{y}").replace("\n3,", "\nx3,"))
    assert code == 2 and "--ignore" in err


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        ("note,note,x,y", ["--ignore", "note"]),
        ("x,note,x,y", ["--ignore", 1, "--ignore", 2]),
        ("y,note,x,y", ["--ignore", 1, "--ignore", 2, "--target", "y"]),
    ],
)
def test_columns_that_are_left_out_may_share_a_name(run, header, flags):
    table = text(header, "p,q,{x},{y}")
    assert run(table, *flags)[2] == run(table, *flags, other=table.partition("\n")[2])[2] == LABELS
    assert "two columns are named" in run(table)[1]


def test_predict_examines_only_the_columns_it_needs(run):
    table = text("x,y", "{x},{y}")
    assert run(table, other=text("note,note,x,y", "{i},5 kg,{x},").replace("\n3,", "\nx3,"))[2] == LABELS
    assert "two columns are named 'x'" in run(table, other=text("x,x", "{x},1.5"))[1]
    declared = "@attribute k {a}\n@attribute n real\n@attribute x real\n@data"
    assert run(table, other=text(declared, "undeclared,text,{x}"))[2] == LABELS


def test_column_numbers_do_not_count_an_exported_index(run):
    assert run(text(",junk,y,x", "{i},5 kg,{y},{x}"), "--ignore", 1, "--target", 2)[2] == LABELS


@pytest.mark.parametrize(("values", "repeats"), [(3000, 2), (40, 1)])
def test_a_nominal_identifier_is_left_out(run, values, repeats):
    names = [f"n{i}" for i in range(values)]
    rows = "".join(f"{name},{','.join(ROWS[i % 40])}\n" for i, name in enumerate(names)) * repeats
    table = f"@attribute who {{{','.join(names)}}}\n@attribute x real\n@attribute y {{a,b}}\n@data\n{rows}"
    code, err, _ = run(table)
    assert code == 0 and "ignoring the column 'who', which is an identifier" in err
    assert run(table, "--keep", "who")[0] == (2 if values > 1000 else 0)


def test_keel_learns_its_unlisted_attribute_and_keep_types_a_column(run):
    header = "@attribute y {a,b}\n@attribute x real\n@attribute z real\n@inputs x, z\n"
    assert run(text(header + "@data", "{y}, {x}, 1"))[2] == LABELS
    assert run(text(header.replace("x, z", "z") + "@outputs y\n@data", "{y}, {x}, 1"), "--keep", "x")[2] == LABELS
    assert load(run.model).decision_list_.attributes[0].values is None


def test_rows_without_a_label_are_counted_and_can_be_dropped(run):
    table = text("x,y", "{x},{y}") + "1.5,\n2.5,?\n3.5,NA\n"
    code, err, _ = run(table)
    assert code == 2 and "3 row(s)" in err and "lines 42, 43, 44" in err and "--drop-unlabelled" in err
    code, err, predicted = run(table, "--drop-unlabelled")
    assert "dropped 3 row(s)" in err and predicted == [*LABELS, *"bbb"]
    assert "no row has a value" in run(text("x,y", "{x},"), "--drop-unlabelled")[1]


def test_a_row_of_totals_is_not_learned_from_but_is_predicted(run):
    code, err, predicted = run(text("who,x,y", "{i},{x},{y}") + "Total,800,\n")
    assert "skipped line 42, which holds the columns' totals" in err and "line 42 holds the sums" in err
    assert (code, predicted) == (0, [*LABELS, "a"])


@pytest.mark.parametrize(("a", "b"), [("01", "02"), ("+1", "-1"), ("1", "01"), ("0", "1")])
@pytest.mark.parametrize(
    ("header", "row", "flags"),
    [
        ("x,y", "{x},{y}", []),
        ("y,x", "{y} ,{x}", ["--target", "y", "--learner", "gassist"]),
        ("@ATTRIBUTE x REAL\n@ATTRIBUTE y INTEGER\n@DATA", "{x} {y}", []),
    ],
)
def test_labels_are_kept_as_typed(cli, run, a, b, header, row, flags):
    typed = str.maketrans({"a": a, "b": b})
    assert run(text(header, row).translate(typed), *flags)[2] == [label.translate(typed) for label in LABELS]
    assert f" {a}  [" in cli("show", run.model)[1]
    assert (load(run.model).classes_.dtype.kind == "i") == (a == "0")


def test_a_quantity_with_signs_is_still_a_quantity(run):
    assert "using XCSF" in run(text("x,y", "{x},+0{i}"), "--set", "n_iterations=50")[1]
