"""The compiled search for the deciding rule, beside its plain twin."""

import math
import pickle

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast.rules import Attribute, Condition, DecisionList, Rule, matching

NUMBERS = [-2.0, -0.0, 0.5, 1.0, math.nextafter(1.0, 2), 2.0, 3.0]


def plain_first_match(attributes, rules, row):
    for position, rule in enumerate(rules):
        if all(test.holds(attributes[test.attribute], row[[test.attribute]])[0] for test in rule.conditions):
            return position
    raise AssertionError("the last rule has conditions")


@st.composite
def attributes(draw):
    if draw(st.booleans()):
        return Attribute("quantity", draw(st.sampled_from(NUMBERS)))
    values = sorted(draw(st.sets(st.sampled_from(NUMBERS))))
    return Attribute("category", draw(st.integers(0, len(values))), values=tuple(values))


@st.composite
def conditions(draw):
    bounds = sorted(draw(st.sets(st.sampled_from([-math.inf, *NUMBERS, math.inf]))))
    ranges = tuple(zip(bounds[::2], bounds[1::2], strict=False))
    return Condition(draw(st.integers(0, 2)), ranges, draw(st.sampled_from([None, False, True])))


@settings(derandomize=True)
@given(
    st.tuples(attributes(), attributes(), attributes()),
    st.lists(st.lists(conditions(), max_size=3), max_size=4),
    st.sampled_from([np.float64, np.float32]),
    st.sampled_from("CF"),
)
def test_the_deciding_rule_is_the_first_whose_conditions_hold(columns, tests, dtype, order):
    rules = [Rule(tuple(own), 0) for own in [*tests, []]]
    table = np.random.default_rng(0).choice([*NUMBERS, 7, np.nan], (30, 3)).astype(dtype, order=order)
    deciding = matching.Matcher(columns, rules).first_matches(table)
    assert deciding.tolist() == [plain_first_match(columns, rules, row) for row in table]


def test_a_list_matches_many_blocks_and_pickles_nothing_of_that():
    rules = (Rule((Condition.between(0, 1, math.inf, None),), 1, (0, 1)), Rule((), 0, (1, 0)))
    model = DecisionList((Attribute("x", 0.0),), ("even", "odd"), rules)
    fresh = pickle.dumps(model)
    odd = np.arange(2 * matching._BLOCK_ROWS + 1) % 2
    assert (model.predict_proba(odd[:, None]).argmax(axis=1) == odd).all()
    assert pickle.dumps(model) == fresh
