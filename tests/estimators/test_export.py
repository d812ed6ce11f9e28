"""Exported code gives the model's answers, and an explanation names the rule that gave one."""

import copy
import dataclasses
import math
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import load, save
from lcs_fast.estimators import GAssistClassifier
from lcs_fast.rules import Attribute, Condition, DecisionList, Rule
from tests.helpers import seeds

AWKWARD = [
    "it's",
    'say "no"',
    "a, b",
    "x'); DROP TABLE t; --",
    "select",
    "größe",
    "back\\slash",
    "two\nlines",
    '"""',
    "{0}",
]
pytestmark = pytest.mark.filterwarnings("ignore:.*are new and count as missing")


def in_sqlite(sql, frame):
    columns = ", ".join('"' + name.replace('"', '""') + '"' for name in frame)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({columns})")
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * frame.shape[1])})", rows)
        return [label for (label,) in database.execute(f"SELECT {sql} FROM t")]


def in_python(source, frame):
    exec(source, names := {})
    return [names["predict"](row) for row in frame.to_dict("records")]


def table(random, names, rows, gaps):
    columns = [
        random.normal(size=rows).round(2),
        random.integers(6, size=rows),
        random.choice(AWKWARD[:5], rows),
        pd.Categorical(random.choice(AWKWARD[5:], rows), AWKWARD[5:], ordered=True),
        pd.array(random.random(rows) < 0.5, "boolean"),
    ]
    frame = pd.DataFrame(dict(zip(names, columns, strict=True)))
    return frame.mask(random.random(frame.shape) < gaps)


@settings(max_examples=10)
@given(seeds, st.sampled_from([0, 0.15]), st.sampled_from([AWKWARD[:3], [3, -1, 20], [False, True, True]]))
def test_a_fitted_model_with_gaps_awkward_names_and_values_on_the_cuts(seed, gaps, labels):
    random = np.random.default_rng(seed)
    names = random.permutation(AWKWARD)[:5].tolist()
    X, new = table(random, names, 500, gaps), table(random, names, 400, 0.2)
    effects = sum(random.normal(size=99)[pd.factorize(X[name])[0]] for name in names[1:])
    y = np.array(labels)[np.digitize(effects + X[names[0]].fillna(2), [-0.7, 0.7])]
    model = GAssistClassifier(random_state=0, params={"refinement_edits": 300}).fit(X, y)
    ends = [np.ravel(c.ranges) for rule in model.decision_list_.rules for c in rule.conditions if c.attribute == 0]
    cuts = [end for end in np.concatenate([[0.0], *ends]) if math.isfinite(end)]
    new.loc[:199, names[0]] = random.choice([*cuts, *np.nextafter(cuts, -9)], 200)
    new.loc[::9, names[2]] = "never seen"
    expected = model.predict(new).tolist()
    assert in_sqlite(model.to_sql(), new) == expected == in_python(model.to_python(), new)


@given(seeds)
def test_any_list(seed):
    random = np.random.default_rng(seed)
    attributes = (Attribute("n", 1.5, True), Attribute("v", float(random.integers(4)), True, (0.0, 2.5, 3.0)))

    def condition(index):
        ends = np.sort(random.permutation([-math.inf, 1.0, 2.0, 3.0, math.inf])[: 2 * random.integers(3)]).tolist()
        missing = None if index else random.choice([None, True, False])
        return Condition(index, tuple(zip(ends[::2], ends[1::2], strict=True)), missing)

    explicit = [Rule(tuple(map(condition, random.permutation(2)[: random.integers(1, 3)])), i) for i in range(3)]
    rules = DecisionList(attributes, (0.5, 1.0, 2.0, 1e300), (*explicit, Rule((), 3)))
    frame = pd.DataFrame(random.choice([0, 1, 2, 2.5, 3, 4, np.nan], (100, 2)), columns=["n", "v"])
    assert in_sqlite(rules.to_sql(), frame) == rules.predict(frame).tolist() == in_python(rules.to_python(), frame)


def test_booleans_match_however_they_are_spelled():
    flags = np.arange(40) % 2 > 0
    model = GAssistClassifier(random_state=0).fit(pd.DataFrame({"flag": np.where(flags, "true", "false")}), flags)
    for spelled in (flags, flags.astype(int), np.where(flags, "TRUE", "FALSE")):
        frame = pd.DataFrame({"flag": spelled})
        assert in_sqlite(model.to_sql(), frame) == flags.tolist() == in_python(model.to_python(), frame)


FRAME = pd.DataFrame(
    {"when": pd.Timestamp(0), "age": np.arange(300) % 60, "city": np.repeat(["Oslo", "Rome", "Lima"], 100)}
)
LABELS = np.where((FRAME.age >= 40) & (FRAME.city == "Rome"), "yes", "no")


@pytest.fixture(scope="module")
def model():
    with pytest.warns(UserWarning, match="ignored"):
        return GAssistClassifier(random_state=0).fit(FRAME, LABELS)


def test_an_explanation(model):
    row = FRAME.iloc[110]
    assert model.explain(row).splitlines()[0] == "Rule 1 needs age >= 40 and city = Rome, and age is 50, city is Rome."
    assert {model.explain(form) for form in (row, dict(row[::-1]), row.tolist(), FRAME.iloc[[110]])} == {
        model.explain(row)
    }
    assert model.explain(dict(row) | {"age": None}).splitlines() == [
        "Rule 1 needs age >= 40, but age is missing, which counts as 30.",
        "So the default rule decides.",
        "It predicts no, with a probability of 99.9%. It was right on 100.0% of its 260 rows in training.",
    ]
    for wrong, complaint in ((FRAME, "one row, not 300"), ({"age": 3}, "no value for 'when'")):
        with pytest.raises(ValueError, match=complaint):
            model.explain(wrong)


def test_the_deciding_rules_and_the_importances_survive_a_file(model, tmp_path):
    save(model, tmp_path / "model")
    for each in (model, load(tmp_path / "model")):
        assert each.apply(FRAME).tolist() == (LABELS == "no").tolist()
        assert each.feature_importances_.tolist() == [0, 0.5, 0.5]
        np.testing.assert_equal(dataclasses.asdict(each.size_path_), dataclasses.asdict(model.size_path_))


def test_a_vote_is_explained_list_by_list_and_not_exported(model):
    vote = copy.copy(model)
    vote._learned = dataclasses.replace(model._learned, lists=2 * model.decision_lists_)
    assert vote.apply(FRAME).shape == (300, 2) and vote.explain(FRAME.iloc[0]).endswith(
        "Together the lists predict no."
    )
    with pytest.raises(ValueError, match="single list"):
        vote.to_sql()
