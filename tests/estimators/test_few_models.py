import io
import pickle
import re
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import load, plots, save
from lcs_fast._store.codec import decode
from lcs_fast.estimators import XCSFRegressor
from lcs_fast.rules import SizePath

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.random((1500, 4)), columns=list("abcd"))
PLANES = np.where(X.a < 0.4, 1 + 2 * X.b, 10 - 3 * X.c)


def few(max_models=8, **arguments):
    return XCSFRegressor(max_models=max_models, population_size=200, n_iterations=3000, random_state=0, **arguments)


@pytest.fixture(scope="module")
def planes():
    return few().fit(X, PLANES + RANDOM.normal(0, 0.01, len(X)))


def awkward_table(seed, rows=400):
    random = np.random.default_rng(seed)
    kinds, shops = np.array(["it's", 'a "b"', "x, y", None]), np.array([f"s{i}'); --" for i in range(9)])
    kind, shop, flag = random.integers(4, size=rows), random.integers(9, size=rows), random.random(rows) < 0.5
    size = np.where(random.random(rows) < 0.2, np.nan, random.integers(-20, 20, rows) / 4)
    columns = {
        'si"ze\n': size,
        "result": kinds[kind],
        "shop": shops[shop],
        "if": flag,
        "n": random.integers(9, size=rows),
    }
    y = np.where(np.isnan(size), 7, size * (kind % 2)) + random.normal(size=9)[shop] + 3 * (kind == 3)
    return pd.DataFrame(columns), y + flag * (columns["n"] - 2) + random.normal(0, 0.05, rows)


def test_it_finds_the_planes_and_no_more(planes):
    first, second = planes.rules_text().splitlines()
    assert re.fullmatch(r"if a (<|>=) 0\.(4|39\d*|40\d*) then .*  \[\d+ rows, mean error 0\.00\d+\]", first)
    assert {line.split("  [")[0].split("then ")[-1].removeprefix("else ").count("*") for line in (first, second)} == {1}
    table = planes.local_models().sort_values("intercept")
    np.testing.assert_allclose(table[["intercept", "slope[b]", "slope[c]"]], [[1, 2, 0], [10, 0, -3]], atol=0.01)
    assert table.support.sum() == len(X)
    assert np.bincount(planes.apply(X)).tolist() == planes.local_models().support.tolist()
    assert planes.feature_importances_[3] == 0 and planes.size_path_.rules[planes.size_path_.chosen] == 2


@pytest.mark.parametrize("cap", [1, 2, 6])
def test_evaluating_the_printed_rules_gives_the_predictions(cap):
    model, new = few(cap, extrapolate=False).fit(X, np.sin(5 * X.a) * X.b * 1e-3), 3 * X[:200] - 1
    *rules, limits = (line.split("  [")[0] for line in model.rules_text().splitlines())
    parts = [re.fullmatch(r"(?:else |always )?(?:if (.*) then )?(.*)", rule).groups() for rule in rules]
    printed = [next(eval(f, row) for test, f in parts if eval(test or "True", row)) for row in new.to_dict("records")]
    low, high = map(float, re.fullmatch(r".* from (\S+) to (\S+)\.", limits).groups())
    assert len(rules) == model.n_models_ == cap and (np.clip(printed, low, high) == model.predict(new)).all()


@settings(max_examples=4)
@given(st.integers(0, 1000), st.booleans())
def test_exported_code_gives_the_predictions(seed, extrapolate):
    frame, y = awkward_table(seed)
    model, new = few(extrapolate=extrapolate).fit(frame, y), awkward_table(seed + 1)[0].astype(object)
    assert model.score(frame, y) > 0.9
    new.iloc[::7, 2], new.iloc[::9, 4], new.iloc[::11, 4], new.iloc[::13, 3] = "new", None, 500, None
    with pytest.warns(UserWarning, match="'new'"):
        predicted = model.predict(new)
    records, namespace = new.where(new.notna(), None).to_dict("records"), {}
    exec(model.to_python(), namespace)
    assert [namespace["predict"](row) for row in records] == predicted.tolist()
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute('CREATE TABLE t ("si""ze\n", result, shop, "if", n)')
        database.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?)", [list(row.values()) for row in records])
        found = database.execute(f"SELECT {model.to_sql()} FROM t ORDER BY rowid").fetchall()
    assert np.ravel(found) == pytest.approx(predicted, rel=1e-12, abs=1e-12)


def test_the_rules_table_is_the_classifiers_with_formulas(planes):
    table = planes.rules_table()
    assert list(table) == ["list", "condition", "formula", "support", "error"]
    assert table.formula.tolist() == planes.local_models().formula.tolist()


def test_short_bounds_hold_every_measurement_of_a_repeated_case():
    cases = X[:100].to_numpy().repeat(4, axis=0)
    y = cases[:, 0] + np.tile([-20.5, -1, 1, 20.5], 100)
    (rules,) = few(extrapolate=False).fit(cases, y).rule_lists()
    assert y.min() - 2.2 < rules.low <= y.min()
    assert y.max() <= rules.high < y.max() + 2.2


def test_an_explanation_adds_up(planes):
    row = {"a": 0.9, "b": 0.5, "c": 0.25, "d": None}
    text = planes.explain(row)
    start, part, result = (float(re.search(rf"{word} (-?[\d.]*\d)", text)[1]) for word in ("from", "adds", "predicts"))
    assert "c is 0.25" in text and start + part == pytest.approx(result) == planes.predict(pd.DataFrame([row]))[0]
    assert "beyond the limit" in few(extrapolate=False).fit(X, PLANES).explain(row | {"c": -50})


def test_it_is_stored_whole(tmp_path):
    frame, y = awkward_table(0)
    model = few().fit(frame, y)
    save(model, tmp_path / "model")
    for twin in (load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert (twin.rules_text(), twin.to_sql()) == (model.rules_text(), model.to_sql())
        assert np.array_equal(twin.predict_interval(frame), model.predict_interval(frame))
        assert twin.size_path_.r2.tolist() == model.size_path_.r2.tolist()
    assert "\n" not in model.local_models().condition.sum()


def test_of_a_stored_path_only_r2_may_be_negative():
    def stored(**figures):
        arrays = {name: np.array([value]) for name, value in (figures | {"rules": 1, "conditions": 0}).items()}
        return decode(SizePath, arrays | {"chosen": 0})

    assert stored(terms=2, r2=-0.5).r2 == [-0.5]
    with pytest.raises(ValueError, match="terms must"):
        stored(terms=-2, r2=0.5)
    with pytest.raises(ValueError, match="accuracy must"):
        stored(accuracy=-0.5, log_loss=1)


def test_plots(planes):
    assert planes.local_models().formula[0] in plots.plot_rule_coverage(planes).get_yticklabels()[0].get_text()
    assert plots.plot_size_path(planes).lines[0].get_ydata().tolist() == planes.size_path_.r2.tolist()


def test_refusals():
    with pytest.raises(ValueError, match="single target"):
        few().fit(X, X)
    with pytest.raises(ValueError, match="max_models must"):
        few(0).fit(X, PLANES)
    mixture = few(None).fit(X, PLANES)
    for ask in (mixture.rules_text, mixture.to_sql, lambda: mixture.explain(X.iloc[0])):
        with pytest.raises(ValueError, match="fit it with max_models"):
            ask()


def test_the_shell(cli, tmp_path):
    table, model = tmp_path / "table.csv", tmp_path / "model"
    X.assign(y=PLANES).to_csv(table, index=False)
    quick = "--set", "n_iterations=2000", "--set", "population_size=200", "--seed", 0
    code, out, _ = cli("fit", table, "--out", model, "--max-models", 5, *quick)
    assert code == 0 and out.startswith(cli("show", model)[1]) and "2 local models" in out
    assert cli("show", model, "--export", "sql")[1] == load(model).to_sql() + "\n"
    assert "chosen" in cli("show", model, "--path", "--plot", tmp_path / "path.png")[1]
    assert len(pd.read_json(io.StringIO(cli("show", model, "--json")[1]))) == 2
    lines = cli("predict", model, table, "--rule", "--interval", 0.8)[1].splitlines()
    assert lines[0] == "y,y low,y high,rule,conditions" and len(lines) == len(X) + 1
    assert "--interval must" in cli("predict", model, table, "--interval", 90)[2]
    X.assign(y=np.where(X.a < 0.5, "p", "q")).to_csv(table, index=False)
    assert "is for XCSF" in cli("fit", table, "--out", model, "--max-models", 5)[2]
