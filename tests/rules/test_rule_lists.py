"""Lists that were written by hand: what they print, how they read a frame, and what damage they refuse."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast import plots
from lcs_fast._store.codec import decode, encode
from lcs_fast.rules import (
    Attribute,
    Condition,
    DecisionList,
    FormulaList,
    FormulaRule,
    Rule,
    Term,
    best_run,
    gap_threshold,
)

AGE = Attribute("age", 30.0, had_missing=True, whole=True)
CITY = Attribute("city", 1.0, values=(0.0, 1.0, 2.0), value_names=("Lima", "Oslo", "Rome"))
OLD = Condition.between(0, 40.0, math.inf, False)
IN_ROME = Condition.among(1, np.array([False, False, True, False]))
LABELS = DecisionList((AGE, CITY), ("no", "yes"), (Rule((OLD, IN_ROME), 1, (1, 3)), Rule((), 0, (6, 0))))
FORMULAS = FormulaList(
    (AGE, CITY),
    (
        FormulaRule((OLD, IN_ROME), 1.0, (Term(0, 0.5),), support=4, error=0.25),
        FormulaRule((), 2.0, (Term(0, -1.0), Term(1, 2.0, effects=(1.0, 2.0, 3.0, 0.0))), support=6, error=1.5),
    ),
    low=0.0,
)
TABLE = np.array([[50, 2], [50, 0], [4, 2], [np.nan, np.nan]])


def test_both_kinds_of_list_share_their_wording():
    assert str(LABELS).splitlines() == [
        "if age >= 40 and city = Rome then yes  [4 rows, 75.0% correct]",
        "else no  [6 rows, 100.0% correct]",
    ]
    assert str(FORMULAS).splitlines() == [
        "if age >= 40 and city = Rome then 1 + 0.5 * age  [4 rows, mean error 0.25]",
        "else 2 - 1 * age + 2 * effect(city)  [6 rows, mean error 1.5]",
        "In formulas, a missing age counts as 30.",
        "effect(city) is 1 for Lima, 2 for Oslo, 3 for Rome.",
        "Results are limited to 0 or more.",
    ]
    for rules in (LABELS, FORMULAS):
        assert rules.explain(TABLE[1]).startswith("Rule 1 needs city = Rome, but city is Lima.\nSo the default rule")
        assert [row["condition"] for row in rules.table()] == ["age >= 40 and city = Rome", "otherwise"]


def test_the_first_match_gives_the_outcome():
    assert LABELS.predict(TABLE).tolist() == ["yes", "no", "no", "no"]
    assert FORMULAS.predict(TABLE).tolist() == [26, 0, 4, 0]


def test_a_frames_columns_are_matched_by_name_unless_it_has_none():
    rules = FormulaList((Attribute("a", 0.0), Attribute("b", 0.0)), (FormulaRule((), 0.0, (Term(0, 1.0),)),))
    assert rules.predict(pd.DataFrame({"b": [1], "c": [2], "a": [3]})) == [3]
    assert rules.predict(pd.DataFrame([[1, 3]])) == [1]
    with pytest.raises(ValueError, match="no column 'b'"):
        rules.predict(pd.DataFrame({"a": [1], "c": [2]}))
    with pytest.raises(ValueError, match="give the table to its estimator"):
        LABELS.predict(pd.DataFrame(TABLE, columns=["age", "city"]))


def test_a_figure_takes_either_list_by_itself():
    for rules in (LABELS, FORMULAS):
        ax = plots.plot_rule_coverage(rules)
        assert sum(bar.get_width() for bar in ax.patches) == 10
        assert ax.get_yticklabels()[0].get_text() == f"age >= 40 and city = Rome\n→ {rules.outcome(rules.rules[0])}"
    with pytest.raises(ValueError, match="needs a list of rules"):
        plots.plot_rule_coverage(TABLE)


def test_json_keeps_whole_counts_and_open_ends():
    text = LABELS.to_json()
    assert '"ranges": [[40.0, null]]' in text
    assert '"counts": [1, 3]' in text
    assert DecisionList.from_json(text).to_json() == text


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda stored: stored["rules"].pop(), "last rule without conditions"),
        (lambda stored: stored["rules"][0]["terms"][0].update(attribute=2), "attribute must"),
        (lambda stored: stored["rules"][0]["terms"][0].update(slope=math.inf), "slope must"),
        (lambda stored: stored["rules"][1]["terms"][1]["effects"].pop(), "effects do not fit"),
        (lambda stored: stored["rules"][0]["conditions"][0].update(ranges=[[2, 1]]), "rising pairs"),
        (lambda stored: stored["attributes"][1]["value_names"].pop(), "value_names must"),
        (lambda stored: stored.update(high=-1), "bounds must rise"),
    ],
)
def test_a_damaged_list_of_formulas_is_refused(damage, message):
    stored = encode(FORMULAS)
    assert decode(FormulaList, stored) == FORMULAS
    damage(stored)
    with pytest.raises(ValueError, match=message):
        decode(FormulaList, stored)


@given(st.lists(st.integers(-9, 9), max_size=8), st.integers(0, 9))
def test_the_best_run_is_that_of_trying_all(gains, price):
    def worth(start, stop):
        is_inner = start > 0 and stop < len(gains)
        return sum(gains[start:stop]) - (price if is_inner else 0)

    gain, *run = best_run(np.array(gains, float), price)
    assert gain == worth(*run)
    assert gain == max(worth(start, stop) for stop in range(len(gains) + 1) for start in range(stop + 1))


def test_a_threshold_lies_in_the_middle_of_its_gap():
    values = np.array([1.0, 1.9, 40.0])
    assert [gap_threshold(values, index, False) for index in range(4)] == [-math.inf, 1.4, 20, math.inf]
