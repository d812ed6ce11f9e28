"""Exported code reads a database's cells as `predict` reads a table's, whatever their types."""

import dataclasses
import math
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from lcs_fast.estimators import GAssistClassifier, XCSFRegressor
from lcs_fast.rules import UNLIMITED, Attribute, Condition, DecisionList, FormulaList, FormulaRule, Rule, Term
from lcs_fast.rules.sql import quoted
from tests.helpers import seeds

pytestmark = pytest.mark.filterwarnings("ignore:.*are new and count as missing")


def in_database(connect, sql, columns, rows):
    names = ", ".join(quoted(name) + f" {kind}" for name, kind in columns.items())
    with closing(connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({names})")
        for row in rows:
            # As a literal, NaN cannot be turned into NULL on its way into DuckDB.
            marks = ["'NaN'" if cell != cell and connect is duckdb.connect else "?" for cell in row]
            cells = [cell for cell, mark in zip(row, marks, strict=True) if mark == "?"]
            database.execute(f"INSERT INTO t VALUES ({', '.join(marks)})", cells)
        return [result for (result,) in database.execute(f"SELECT {sql} FROM t").fetchall()]


def in_sqlite(sql, source, columns, rows):
    return in_database(sqlite3.connect, sql, dict.fromkeys(columns, ""), rows)


def in_duckdb(sql, source, columns, rows):
    return in_database(duckdb.connect, sql, columns, rows)


def in_python(sql, source, columns, rows):
    exec(source, names := {})
    return [names["predict"](dict(zip(columns, row, strict=True))) for row in rows]


@pytest.fixture(scope="module", params=[in_sqlite, in_duckdb, in_python])
def run(request):
    """Applies a list or an estimator to rows. `columns` gives each name its type in DuckDB."""

    def run(model, columns, rows):
        return request.param(model.to_sql(), model.to_python(), columns, rows)

    return run


def split_at(threshold, name="x", missing=False):
    condition = Condition(0, ((threshold, math.inf),), missing)
    return DecisionList((Attribute(name, 0.0, True),), ("high", "low"), (Rule((condition,), 0), Rule((), 1)))


def line(name="x", low=-UNLIMITED, high=UNLIMITED):
    return FormulaList((Attribute(name, 0.25, True),), (FormulaRule((), 1.0, (Term(0, 2.0),)),), low, high)


@pytest.mark.parametrize("model", [split_at(0.5), split_at(0.5, missing=True), line()])
def test_nan_is_missing(run, model):
    rows = [[0.1], [0.9], [math.nan], [None]]
    assert run(model, {"x": "DOUBLE"}, rows) == model.predict(np.array(rows, float)).tolist()


@pytest.mark.parametrize("model", [split_at(0.7), split_at(0.1), line()])
def test_single_precision_is_widened_first(run, model):
    table = np.array([[0.7], [0.1], [0.9]], np.float32)
    assert run(model, {"x": "REAL"}, table.tolist()) == model.predict(table).tolist()


@settings(max_examples=8)
@given(seeds)
def test_a_threshold_keeps_all_its_digits(run, seed):
    threshold = np.random.default_rng(seed).lognormal(0, 4)
    rows = [[threshold], [math.nextafter(threshold, 0)]]
    assert run(split_at(threshold), {"x": "DOUBLE"}, rows) == ["high", "low"]


@pytest.mark.parametrize("name", ["result", "rules", "a`b", "a*/b", "a/*b", "it's\n--"])
@pytest.mark.parametrize(("low", "high"), [(0.0, 4.0), (0.0, UNLIMITED), (-UNLIMITED, 4.0), (-UNLIMITED, UNLIMITED)])
def test_any_name_and_any_bounds(run, name, low, high):
    model, rows = line(name, low, high), [[-3], [1], [2_000_000_000]]
    assert run(model, {name: "INTEGER"}, rows) == model.predict(np.array(rows)).tolist()
    assert "e+300" not in model.to_sql() + model.to_python()


@pytest.mark.parametrize("model", [split_at(0.5, "petal width"), line("petal width")])
def test_an_absent_column_is_an_error(run, model):
    with pytest.raises((sqlite3.Error, duckdb.Error, KeyError), match="petal width"):
        run(model, {"other": "DOUBLE"}, [[1.0]])


def test_sqlite_takes_no_text_for_zero():
    rows = [["0.75"], ["0.25"], ["1,200"], ["many"]]
    assert in_sqlite(split_at(0.5).to_sql(), None, ["x"], rows) == ["high", "low", None, None]


@pytest.mark.parametrize("model", [split_at(-0.5), split_at(0.5, missing=True), line()])
def test_an_empty_text_is_missing(run, model):
    expected = model.predict(np.array([[0.25], [0.75], [math.nan]])).tolist()
    assert run(model, {"x": "TEXT"}, [["0.25"], ["0.75"], [""]]) == expected


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
@pytest.mark.parametrize("model", [split_at(0.5), line()])
def test_the_lines_may_be_joined(connect, model):
    sql, rows = " ".join(model.to_sql().split()), [[0.25], [0.75], [None]]
    assert in_database(connect, sql, {"x": "DOUBLE"}, rows) == model.predict(np.array(rows, float)).tolist()
    with pytest.raises((sqlite3.Error, duckdb.Error), match="column"):
        in_database(connect, sql, {"other": "DOUBLE"}, rows)


def test_constant_results_and_indicators_are_floats(run):
    flag = Term(0, 0.2, Condition(0, ((1.0, math.inf),)))
    rules = (FormulaRule((Condition(0, ((5.0, math.inf),)),), 0.1, ()), FormulaRule((), 0.1, (flag,)))
    model, rows = dataclasses.replace(line(), rules=rules), [[0], [1], [5]]
    assert run(model, {"x": "INTEGER"}, rows) == model.predict(np.array(rows)).tolist()


CATEGORIES = {
    "integers": ([10, 20, 30], "INTEGER", [10, 20, 30, 40, None]),
    "integers that a gap made floats": ([10, 20, 30], "DOUBLE", [10.0, 20.0, 30.0, math.nan]),
    "decimals": ([0, 1, 2.5, 10], "DECIMAL(6, 2)", [0, 1, 2.5, 10, 100, 25, None]),
    "codes that lost their zeros": (["01", "02", "03"], "INTEGER", [1, 2, 3, 4]),
    "booleans": (["true", "false"], "BOOLEAN", [True, False, None]),
    "case and padding": (["Rome", "Örebro", "Lima"], "TEXT", ["ROME", " Örebro", "lima ", "Oslo", None]),
    "values that differ only in case": (["a", "A", "b"], "TEXT", ["a", "A", "b", "c"]),
}


@pytest.fixture(scope="module", params=CATEGORIES)
def categories(request):
    known, kind, cells = CATEGORIES[request.param]
    X, y = pd.DataFrame({"shop": pd.Categorical(known * 40)}), np.tile(range(len(known)), 40)
    classifier = GAssistClassifier(random_state=0).fit(X, y)
    regressor = XCSFRegressor(max_models=2, population_size=50, n_iterations=200, random_state=0).fit(X, y)
    return (classifier, regressor), kind, cells


def test_categories_match_as_in_predict(run, categories):
    models, kind, cells = categories
    for model in models:
        expected = model.predict(pd.DataFrame({"shop": cells}, dtype=object))
        assert len(set(expected)) > 1
        assert run(model, {"shop": kind}, [[cell] for cell in cells]) == pytest.approx(expected, abs=1e-12)
        with pytest.raises((sqlite3.Error, duckdb.Error, KeyError), match="shop"):
            run(model, {"other": kind}, [cells[:1]])
