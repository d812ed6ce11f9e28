"""Grids, printed rules and JSON."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import GAssist, GAssistParams
from lcs_fast.gassist import DecisionList
from lcs_fast.gassist.data import grids
from lcs_fast.gassist.data.training import check_training_data
from lcs_fast.gassist.params import DEFAULT_RULES, GRIDS
from lcs_fast.rules import shortest_between
from tests.gassist import naive
from tests.gassist.tables import NOMINAL, mixed_table
from tests.helpers import seeds


def small_fit(seed, **changes):
    X, y = mixed_table(seed, 150)
    return (GAssist(GAssistParams(population_size=20, n_generations=8, **changes), seed=seed).fit(X, y, NOMINAL), X, y)


@settings(max_examples=20)
@given(
    seeds,
    st.sampled_from(GRIDS),
    st.sampled_from(DEFAULT_RULES),
    st.sampled_from(["by_class", "class_free"]),
    st.sampled_from([0, 60]),
)
def test_printed_rules_give_the_predictions_even_on_and_beside_the_cuts(seed, grid, default_rule, missing, edits):
    model, X, y = small_fit(seed, grids=grid, default_rule=default_rule, missing=missing, refinement_edits=edits)
    rules, probes = model.decision_list, [X]
    for condition in (c for rule in rules.rules for c in rule.conditions if not NOMINAL[c.attribute]):
        column = X[:, condition.attribute]
        for cut in filter(math.isfinite, np.ravel(condition.ranges)):
            assert np.nanmin(column) < cut <= np.nanmax(column)
            probes.append(X[:9].copy())
            probes[-1][:, condition.attribute] = np.tile(
                [np.nextafter(cut, -np.inf), cut, np.nextafter(cut, np.inf)], 3
            )
    points = np.vstack(probes)[:400]
    printed = [int(naive.run_printed(str(model), {f"x{i}": value for i, value in enumerate(row)})) for row in points]
    assert printed == model.predict(points).tolist()
    assert sum(rule.support for rule in rules.rules) == len(X)
    assert sum(rule.counts[rule.label] for rule in rules.rules) == (model.predict(X) == y).sum()
    assert DecisionList.from_json(rules.to_json()) == rules


def test_adjacent_intervals_print_as_one_short_condition():
    x = np.random.default_rng(0).uniform(0, 100, (300, 1))
    model = GAssist(GAssistParams(n_generations=100, size_penalty=0, default_rule="minor"), seed=1)
    model.fit(x[abs(x[:, 0] - 50) > 2], x[abs(x[:, 0] - 50) > 2, 0] > 50, names=["age"])
    assert str(model).split("  [")[0] in ("if age >= 50 then True", "if age < 50 then False") and model.n_rules == 2


@given(st.floats(-1e300, 1e300), st.floats(-1e300, 1e300))
def test_a_threshold_separates_its_neighbours(a, b):
    below, above = (min(a, b), max(a, b)) if a != b else (a, math.nextafter(a, math.inf))
    assert below < shortest_between(below, above) <= above


@pytest.mark.parametrize(
    ("below", "above", "expected"), [(2, 3, 3), (49.93, 50.2, 50), (0.1234, 0.1271, 0.125), (-1, 1, 0)]
)
def test_thresholds_have_few_digits(below, above, expected):
    assert shortest_between(below, above) == expected


def test_each_kind_of_grid_cuts_where_it_should():
    values = np.arange(1000.0) ** 2
    data = check_training_data(values[:, None], values >= 49, None, None, None, True)
    first = {}  # For each cut of the first grid, the lowest value above it.
    for kind in GRIDS:
        thresholds, levels = grids.make_grids(kind, data, 0)
        first[kind] = values[np.searchsorted(values, thresholds[levels[0] - 1])].tolist()
    assert first["equal_width"] == values[np.searchsorted(values, np.arange(1, 5) * 999**2 / 5)].tolist()
    assert first["equal_frequency"] == [200**2, 400**2, 600**2, 800**2]
    assert first["supervised"] == [49, 250**2, 500**2, 750**2]  # quantiles make up the number


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved.update(version=99),
        lambda saved: saved.pop("classes"),
        lambda saved: saved["rules"].pop(),
        lambda saved: saved["rules"][0].update(label=3),
        lambda saved: saved["rules"][0]["conditions"][0].update(attribute=5),
        lambda saved: saved["rules"][0]["conditions"][0].update(ranges=[[2, 1]]),
        lambda saved: saved["attributes"][1].update(values=[1, 0]),
    ],
)
def test_damaged_json_is_refused(damage):
    saved = json.loads(small_fit(1)[0].decision_list.to_json())
    damage(saved)
    with pytest.raises(ValueError, match="not a readable decision list"):
        DecisionList.from_json(json.dumps(saved))
