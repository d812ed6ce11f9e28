import json

import numpy as np
import pandas as pd
import pytest

from lcs_fast.io import read_table

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "id": range(200),
        "size": RANDOM.integers(999, size=200) / 10,
        "kind": RANDOM.choice(["01", "x", "$\\bad$\x1b[31m"], 200),
    }
)
FRAME["weight"] = 3 * FRAME["size"] + 100 * (FRAME.kind == "x")
FRAME["class"] = np.where((FRAME["size"] > 40) & FRAME.kind.str.contains("bad"), "=yes", "no")
FAST = "--set", "population_size=200"
SHORT_SEARCH = "--max-rules", 4, "--set", "n_generations=5", "--set", "refinement_edits=50"


@pytest.fixture
def files(tmp_path):
    FRAME.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv", tmp_path / "model"


def test_fit_predict_and_show_a_classifier(cli, files, tmp_path):
    table, model = files
    code, out, err = cli("fit", table, "--out", model, "--seed", 1, "--ignore", "weight")
    assert (
        code == 0
        and "using GAssist" in err
        and "ignoring the column 'id'" in err
        and "\\x1b" in out
        and "\x1b" not in out
    )
    assert cli("show", model, "--plot", tmp_path / "rules.png")[1] in out and (tmp_path / "rules.png").exists()
    assert json.loads(cli("show", model, "--json")[1])["classes"] == ["=yes", "no"]

    expected = ["class", *FRAME["class"].replace("=yes", "'=yes")]
    FRAME[["kind", "size"]].rename(columns=str.upper).assign(extra=1).to_csv(
        tmp_path / "other.csv", sep=";", decimal=","
    )
    FRAME.iloc[:, :-1].to_csv(tmp_path / "bare.csv", header=False, index=False)
    for path in (table, tmp_path / "other.csv", tmp_path / "bare.csv"):
        assert cli("predict", model, path)[1].splitlines() == expected
    assert cli("predict", model, table, "--probabilities")[1].startswith("class,P(=yes),P(no)\n")
    FRAME[["size", "class"]].to_csv(table, index=False)
    code, _, err = cli("predict", model, table)
    assert code == 2 and "needs the column(s) 'kind'" in err


def test_predict_reads_columns_as_they_were_read_in_training(cli, files):
    table, model = files
    table.write_text("code,x,y\n" + "1.1,1,a\n1.10,1,b\nNA,1,c\n7,1,d\n7,-999,d\n" * 20)
    assert cli("fit", table, "--out", model, "--categorical", "code", "--missing", -999, "--seed", 1)[0] == 0
    table.write_text("note,code,x\n5,1.1,1\n6,1.10,1\nsee,NA,1\n7,7,-999\n")
    assert cli("predict", model, table)[1].split() == ["y", *"abcd"]


def test_fit_predict_and_show_a_regressor(cli, files, tmp_path):
    table, model = files
    assert (
        "using XCSF"
        in cli("fit", table, "--target", "Weight", "--ignore", "class", "--out", model, *FAST, "--seed", 1)[2]
    )
    predicted = np.array(cli("predict", model, table)[1].split()[1:], float)
    assert abs(predicted - FRAME.weight).mean() < 5
    assert "slope[size]" in cli("show", model, "--plot", tmp_path / "curve.svg")[1]
    (tmp_path / "one.csv").write_text("size,kind\n10,01\n")
    assert float(cli("predict", model, tmp_path / "one.csv")[1].split()[1]) == pytest.approx(30, abs=8)


def test_cv_and_strata(cli, files):
    assert json.loads(cli("cv", files[0], "--seed", 1, "--folds", 3, "--json")[1])["accuracy"] > 0.9
    assert "r2" in cli("cv", files[0], "--target", 4, "--folds", 2, *FAST)[1]
    assert 1 <= json.loads(cli("strata", files[0], "--json")[1])["safe_strata"] < 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "colour"], "no column 'colour'"),
        (["--learner", "xcsf"], "XCSF needs numbers"),
        (["--set", "max_rule=3"], "did you mean 'max_rules'"),
        (["--separator", ";"], "no column to learn|name the target"),
    ],
)
def test_mistakes_exit_with_2_and_write_nothing(cli, files, arguments, message):
    code, out, err = cli("fit", files[0], "--out", files[1], *arguments)
    assert (code, out) == (2, "") and any(part in err for part in message.split("|")) and not files[1].exists()


def test_the_table_is_never_overwritten_and_is_no_model(cli, files):
    assert cli("fit", files[0], "--out", files[0])[0] == 2
    assert "not a readable model file" in cli("show", files[0])[2]


PUBLIC = {
    "classification/breast-w.arff": (699, 10, 16),
    "classification/ionosphere.arff": (351, 35, 0),
    "classification/diabetes.arff": (768, 9, 0),
    "classification/pendigits.arff": (10992, 17, 0),
    "classification/sat.trn": (4435, 37, 0),
    "classification/sat.tst": (2000, 37, 0),
    "classification/ann-train.data": (3772, 22, 0),
    "classification/ann-test.data": (3428, 22, 0),
    "classification/led7digit.dat": (500, 8, 0),
    "classification/vote.arff": (435, 17, 392),
    "classification/mushroom.arff": (8124, 23, 2480),
    "classification/soybean.arff": (683, 36, 2337),
    "classification/credit-g.arff": (1000, 21, 0),
    "classification/labor.arff": (57, 17, 326),
    "classification/hypothyroid.arff": (3772, 30, 6064),
    "formats/breast-cancer-wisconsin.data": (699, 11, 16),
    "formats/delta.ailerons.arff": (7129, 6, 0),
    "formats/pima.dat": (768, 9, 0),
    "formats/FilterTest.arff": (21, 7, 6),
    "formats/Corel5k-test-sparse.arff": (500, 873, 0),
    "formats/airline.arff": (144, 2, 0),
    "regression/airfoil_self_noise.dat": (1503, 6, 0),
    "regression/Concrete_Data.csv": (1030, 9, 0),
    "regression/Folds5x2_pp.csv": (9568, 5, 0),
    "regression/kin8nm.arff": (8192, 9, 0),
    "regression/abalone.arff": (4177, 9, 0),
}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_tables(cli, data_folder, tmp_path, name):
    path, model = data_folder / name, tmp_path / "model"
    frame = read_table(path).frame
    assert (*frame.shape, frame.isna().sum().sum()) == PUBLIC[name]
    if not name.startswith("formats"):
        effort = ["--set", "n_iterations=1000"] if name.startswith("regression") else SHORT_SEARCH
        assert cli("fit", path, "--out", model, "--seed", 0, *FAST, *effort)[0] == 0
        assert len(cli("predict", model, path)[1].splitlines()) == len(frame) + 1
        assert cli("show", model)[1]
