"""The commands on a classifier."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

from lcs_fast import load


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"code": [f"{i:05}" for i in range(300)], "age": random.integers(90, size=300)})
    frame["label"] = np.where(random.random(300) < np.where(frame.age >= 60, 0.9, 0.05), "a", "b")
    frame.to_csv("t.csv", index=False)
    frame.assign(label=(frame.label == "a") * 2).to_csv("numbered.csv", index=False)
    return frame


def fit(cli, *more, file="t.csv"):
    code, _, err = cli("fit", file, "--ignore", "code", "--out", "m.npz", "--seed", 1, *more)
    assert code == 0, err
    return load("m.npz")


def test_the_common_settings_have_flags_and_weights_are_json(cli, table):
    model = fit(cli, "--max-rules", 3, "--max-conditions", 2, "--lists", 2, "--set", 'class_weight={"a": 5, "b": 1}')
    assert (model.max_rules, model.max_conditions, model.class_weight) == (3, 2, {"a": 5, "b": 1})
    assert len(json.loads(cli("show", "m.npz", "--json")[1])) == 2
    assert fit(cli, "--class-weight", '{"2": 3}', file="numbered.csv").class_weight == {2: 3}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--class-weight", "{a: 5}"], "is not JSON"),
        (["--class-weight", '{"c": 5}'], "'c', which is not a class"),
        (["--target", "age", "--max-rules", 3], "--max-rules is for GAssist"),
        (["--max-conditions", 0], "max_conditions"),
    ],
)
def test_impossible_flags(cli, table, arguments, complaint):
    code, _, err = cli("fit", "t.csv", "--ignore", "code", "--out", "m.npz", *arguments)
    assert code == 2 and complaint in err


def test_predictions_with_their_rule_and_other_columns(cli, table):
    model = fit(cli)
    _, out, _ = cli("predict", "m.npz", "t.csv", "--rule", "--keep", "code", "--keep", "age", "--keep", "label")
    header, *rows = csv.reader(out.splitlines())
    assert header == ["code", "age", "label", "predicted label", "rule", "conditions"]
    assert [row[:3] for row in rows] == table.astype(str).to_numpy().tolist()
    assert [int(row[4]) - 1 for row in rows] == model.apply(table[["age"]]).tolist()
    assert cli("predict", "m.npz", "t.csv", "--keep", "nothing")[0] == 2


@pytest.mark.parametrize("file", ["t.csv", "numbered.csv"])
def test_a_model_is_scored_on_a_file(cli, table, file):
    model, frame = fit(cli, file=file), pd.read_csv(file)
    found = json.loads(cli("score", "m.npz", file, "--json")[1])
    assert found["accuracy"] == model.score(frame[["age"]], frame.label) == np.trace(found["confusion"]) / 300
    assert found["auc"] > 0.85 and found["baseline"]["auc"] == 0.5 and found["log_loss"] < found["baseline"]["log_loss"]
    frame.assign(label=frame.label.astype(str).str.upper()).to_csv("upper.csv", index=False)
    assert json.loads(cli("score", "m.npz", "upper.csv", "--json")[1]) == found
    for kept, complaint in ((0, "no label in 'label'"), (200, "are new to the model")):
        frame.assign(label=frame.label.astype(str).where(frame.index < kept, "7")).to_csv("new.csv", index=False)
        assert complaint in cli("score", "m.npz", "new.csv")[2]
    frame.assign(label=frame.label.mask(frame.index == 4)).to_csv("gap.csv", index=False)
    assert "first on line 6" in cli("score", "m.npz", "gap.csv")[2]


def test_a_regressor_is_scored_too(cli, table):
    fit(cli, "--target", "age", "--set", "n_iterations=2000")
    assert json.loads(cli("score", "m.npz", "t.csv", "--json")[1])["r2"] > 0.3


def test_cross_validation_shows_a_baseline_and_the_confusion(cli, table):
    arguments = "cv", "t.csv", "--ignore", "code", "--seed", 1, "--folds", 3
    found = json.loads(cli(*arguments, "--json")[1])
    assert found["accuracy"] == pytest.approx(np.trace(found["confusion"]) / 300) and found["auc"] > 0.85
    assert found["baseline"]["accuracy"] == pytest.approx((table.label == "b").mean())
    assert {"baseline", "auc", "log_loss", "true"} <= set(cli(*arguments)[1].split())


def test_show_exports_and_draws_the_path(cli, table):
    model = fit(cli)
    assert cli("show", "m.npz", "--export", "sql")[1] == model.to_sql() + "\n"
    assert cli("show", "m.npz", "--export", "python")[1].startswith("def predict(row):")
    code, out, _ = cli("show", "m.npz", "--path", "--plot", "path.png")
    assert (code, out.count("chosen")) == (0, 1) and cli("show", "m.npz", "--export", "c")[0] == 2
