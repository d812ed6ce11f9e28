"""Which columns and rows of a file the commands learn from."""

import pytest

from lcs_fast import load
from lcs_fast.estimators import XCSFRegressor
from lcs_fast.io import read_table
from lcs_fast.sweeps import read_dataset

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


@pytest.mark.parametrize(
    ("a", "b"), [("01", "02"), ("+1", "-1"), ("1", "01"), ("0", "1"), ("(1)", "(2)"), ("$1", "$2")]
)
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


@pytest.mark.parametrize("values", [("08:00", "18:00"), ("1.2.10", "1.3.11")])
def test_few_times_or_versions_are_categories(run, values):
    table = "when,y\n" + "".join(f"{values[label == 'a']},{label}\n" for label in LABELS)
    code, err, predicted = run(table)
    assert (code, predicted) == (0, LABELS) and "ignoring" not in err


def test_a_row_counter_is_left_out_unless_it_is_kept(run):
    table = "sample,x,y\n" + "".join(f"{5001 + i},{i % 3},{'ab'[i >= 20]}\n" for i in range(40))
    assert "ignoring the column 'sample', which is a row counter" in run(table)[1]
    assert list(load(run.model).feature_names_in_) == ["x"]
    assert run(table, "--keep", "sample")[2] == [*"a" * 20, *"b" * 20]


@pytest.mark.parametrize("name", ["temperature", "AgeYears"])
def test_a_quantity_in_steps_of_one_is_no_row_counter(run, name):
    table = f"{name},x,y\n" + "".join(f"{20 + i},{i % 3},{'ab'[i >= 20]}\n" for i in range(40))
    assert run(table)[2] == [*"a" * 20, *"b" * 20]


def test_a_counter_that_is_the_only_input_is_learned_from(run):
    table = "x,y\n" + "".join(f"{i},{2 * i}\n" for i in range(100))
    _, _, predicted = run(table, "--set", "n_iterations=500")
    assert list(map(float, predicted)) == pytest.approx(range(0, 200, 2), abs=2)


def test_a_plink_file_predicts_its_phenotype_from_its_genotypes(run):
    rows = [f"{1001 + i} {1001 + i} 0 0 {1 + i % 2} {1 + (i >= 20)} {2 * (i >= 20)} {i % 3}\n" for i in range(40)]
    table = "FID IID PAT MAT SEX PHENOTYPE rs1_A rs2_T\n" + "".join(rows) + "1041 1041 0 0 1 -9 0 NA\n"
    assert "1 row(s) with no value for the target 'PHENOTYPE'" in run(table)[1]
    _, err, predicted = run(table, "--drop-unlabelled")
    assert "ignoring the column 'FID'" in err and predicted == [*"1" * 20, *"2" * 20, "1"]
    assert list(load(run.model).feature_names_in_) == ["SEX", "rs1_A", "rs2_T"]


@pytest.mark.parametrize("value", ["yes", "1", "2.5"])
def test_a_target_with_one_value_is_refused(run, value):
    code, err, _ = run(text("x,outcome", "{x}," + value))
    assert code == 2 and "the target 'outcome' is" in err and not run.model.exists()


def test_a_tilde_is_the_home_folder(cli, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "t.csv").write_text(text("x,y", "{x},{y}"))
    assert len(read_table("~/t.csv").frame) == 40
    assert cli("fit", "~/t.csv", "--out", "~/t.csv")[0] == 2
    assert cli("fit", "~/t.csv", "--out", "~/m")[0] == 0
    assert cli("predict", "~/m", "~/t.csv")[1].split()[1:] == LABELS
    assert cli("score", "~/m", "~/t.csv")[0] == cli("show", "~/m", "--plot", "~/m.svg")[0] == 0
    assert sorted(path.name for path in tmp_path.glob("[mt]*")) == ["m", "m.svg", "t.csv"]


@pytest.mark.parametrize(
    ("flags", "changed"),
    [([], {}), (["--drop-outliers"], {"drop_outliers": True}), (["--no-extrapolate"], {"extrapolate": False})],
)
def test_the_regressors_defaults_hold_unless_a_flag_is_given(run, flags, changed):
    assert run(text("x,y", "{x},{i}"), "--set", "n_iterations=50", *flags)[0] == 0
    model, expected = load(run.model), XCSFRegressor(**changed)
    assert (model.drop_outliers, model.extrapolate) == (expected.drop_outliers, expected.extrapolate)


@pytest.mark.parametrize(("fitted", "given"), [("{x}%", "{x}"), ("{x}", "{x}%"), ("${x}", "€{x}")])
def test_predict_refuses_a_column_in_another_unit(run, fitted, given):
    code, err, _ = run(text("share,y", fitted + ",{y}"), other=text("SHARE", given))
    assert code == 2 and "the column 'SHARE' holds" in err


@pytest.mark.parametrize(("fitted", "given"), [("{x}%", "{x} %"), ("${x}", "{x}"), ("{x}", "${x}")])
def test_predict_takes_a_column_in_the_same_unit(run, fitted, given):
    assert run(text("share,y", fitted + ",{y}"), other=text("share,n", given + ",1"))[2] == LABELS


def test_zeros_and_gaps_need_no_percent_sign(run):
    assert run(text("share,y", "{x}%,{y}"), other="share,n\n0,1\n,1\n")[0] == 0


def test_score_refuses_a_target_in_another_unit(cli, run, tmp_path):
    run(text("x,y", "{x},{x}%"), "--set", "n_iterations=50")
    assert cli("score", run.model, tmp_path / "table.txt")[0] == 0
    (tmp_path / "bare.csv").write_text(text("x,y", "{x},{x}"))
    assert "the column 'y' holds bare numbers" in cli("score", run.model, tmp_path / "bare.csv")[2]


def test_cv_does_not_count_groups_as_the_members_of_a_class(cli, tmp_path, recwarn):
    table = tmp_path / "shops.csv"
    table.write_text("shop,x,y\n" + "".join(f"{i % 10},{i}.5,{'ab'[i < 4 or i > 25]}\n" for i in range(40)))
    code, _, err = cli("cv", table, "--groups", "shop", "--seed", 0, "--set", "population_size=20")
    assert code == 0 and "40 rows in 10 groups" in err
    assert "least populated" not in err + str([str(warning.message) for warning in recwarn])


def test_a_sweep_reads_numbered_classes_as_numbers(tmp_path):
    """Its stored runs are keyed by the order of the classes."""
    (tmp_path / "t.csv").write_text(text("x,y", "{x},{y}").replace("a", "+1").replace("b", "-1"))
    data = read_dataset(tmp_path / "t.csv", "t", print)
    assert data.y.tolist() == [1 if label == "a" else -1 for label in LABELS]
