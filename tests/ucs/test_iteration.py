"""Levels, matching, votes, updates and tracking, beside their plain twins."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import UCS, UCSParams
from tests.helpers import seeds
from tests.ucs import naive
from tests.ucs.tables import NOMINAL, mixed

presets = st.sampled_from([UCSParams, UCSParams.paper, UCSParams.exstracs])


def fitted(preset, seed, **changes):
    params = preset(**{"population_size": 150, "n_iterations": 1500, "max_levels": 8} | changes)
    return UCS(params, seed=seed).fit(*mixed(seed), NOMINAL)


def levels_of(model, X):
    return [[naive.level(scale, value) for scale, value in zip(model.schema.scales, row, strict=True)] for row in X]


@settings(max_examples=12)
@given(presets, st.sampled_from([30, 1500]), seeds)
def test_match_sets_and_votes(preset, size, seed):
    model = fitted(preset, seed, population_size=size, theta_ga=5)
    X = mixed(seed + 1, rows=25)[0] * [3, 1, 1, 0.5, 1]  # with values beyond the range, and unknown ones
    rules = model.population
    conditions = naive.conditions_of(rules)
    levels = levels_of(model, X)
    assert model.schema.levels(X).tolist() == levels
    assert model.match_sets(X).toarray().tolist() == [[naive.matches(c, row) for c in conditions] for row in levels]
    counts = model.to_state()["class_counts"]
    expected = [naive.votes(rules, model.params, row, counts) for row in levels]
    np.testing.assert_allclose(model.votes(X), expected, atol=1e-9)
    assert rules.numerosity.sum() <= size
    assert len({(str(c), action) for c, action in zip(conditions, rules.action, strict=True)}) == len(rules)


@settings(max_examples=12)
@given(presets, st.sampled_from([1.0, 2.5, 10.0]), seeds)
def test_an_iteration_without_the_ga(preset, nu, seed):
    old = fitted(preset, seed, nu=nu)
    params = dataclasses.replace(old.params, theta_ga=1e9, population_size=300)
    model = UCS(params, seed=0, schema=old.schema)
    model.population = old.population
    X, y = mixed(seed)
    for row, levels, label in zip(X[:30], levels_of(model, X), y, strict=False):
        before = model.population
        winner = model.predict([row])[0]
        assert model.learn([row], [label])[0] == (winner == label)
        after = model.population
        if len(after) > len(before):
            members = [naive.matches(condition, levels) for condition in naive.conditions_of(before)]
            assert label not in before.action[members]
            continue
        for name, values in naive.updated(before, params, levels, label).items():
            np.testing.assert_allclose(getattr(after, name), values, atol=1e-9, err_msg=name)


def test_covering_adds_one_rule_that_is_right_on_its_row():
    model = UCS(seed=1)
    assert model.learn([[0, 5], [1, 7]], ["a", "b"]).tolist() == [True, False]
    rules = model.population
    assert rules.action.tolist() == [0, 1] and rules.experience[1] == 1 and rules.error[1] == 0
    assert model.match_sets([[0, 5], [1, 7]]).diagonal().all()


def test_tracking_sums_the_accuracy_of_the_correct_rules():
    params = UCSParams(n_iterations=60, theta_ga=1e9, tracking=True)
    X = np.eye(6)
    y = np.arange(6) % 2
    seen = []
    model = UCS(params, seed=2)
    model.fit(X, y, callback=lambda model: seen.append((model.population, model.tracking)), every=1)
    before = np.zeros((6, 6))
    for rules, tracking in seen:
        (row,) = np.flatnonzero((tracking - before).any(axis=1))
        expected = np.zeros(6)
        for condition, action, accuracy in zip(naive.conditions_of(rules), rules.action, rules.accuracy, strict=True):
            if action == y[row] and naive.matches(condition, X[row]):
                expected[list(condition)] += accuracy
        assert (tracking - before)[row] == pytest.approx(expected, abs=1e-4)
        before = tracking


def test_the_quick_rule_filter():
    X, y = mixed(1)
    all_rules = fitted(UCSParams.exstracs, 1, compaction=False)
    levels = levels_of(all_rules, X)
    rules = all_rules.population
    kept = []
    for condition, action, accuracy in zip(naive.conditions_of(rules), rules.action, rules.accuracy, strict=True):
        hits = sum(naive.matches(condition, row) and label == action for row, label in zip(levels, y, strict=True))
        if accuracy > 0.5 and (hits > 1 or len(condition) <= 1):
            kept.append(condition)
    assert kept == naive.conditions_of(fitted(UCSParams.exstracs, 1).population) and 0 < len(kept) < len(rules)
