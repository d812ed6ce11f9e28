"""Populations out, and lists in."""

import dataclasses
import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import GAssist, GAssistParams, NotFittedError
from lcs_fast.gassist import DecisionList
from lcs_fast.gassist.ga.given_lists import best_bins
from lcs_fast.gassist.params import DEFAULT_RULES, GRIDS
from lcs_fast.rules import Attribute, Condition, Rule
from tests.gassist.tables import NOMINAL, mixed_table
from tests.gassist.test_generation import FROZEN
from tests.helpers import seeds

X, Y = mixed_table(0, 300, missing=0)
QUICK = GAssistParams(population_size=20, n_generations=30)


def passed_through(lists, *data, **changes):
    """The population after one generation in which each list is selected once and none is changed."""
    still = FROZEN | {"population_size": len(lists), "n_generations": 1, "tournament_size": 1, "elitism": False}
    return GAssist(GAssistParams(**changes | still), seed=2).fit(*data, initial_lists=lists).population


def test_the_population_is_ranked_and_scored_on_all_rows():
    model = GAssist(QUICK, seed=1).fit(X, Y, NOMINAL)
    population = model.population
    assert len(population) == 20 and population[0] == model.decision_list and population[-2:] == list(population)[18:]
    assert population.accuracy.tolist() == [(one.predict(X) == Y).mean() for one in population]
    assert (np.diff(population.fitness) >= 0).all()


def test_the_population_shows_during_a_run_and_is_not_saved():
    model, seen = GAssist(QUICK, seed=1), []
    assert not model.fitted
    with pytest.raises(NotFittedError, match="call fit"):
        _ = model.population
    model.fit(X, Y, NOMINAL, callback=lambda model: seen.append((model.population, model.decision_list)), every=7)
    assert model.fitted and len(seen) == 4 and all(population[0] == best for population, best in seen)
    with pytest.raises(NotFittedError, match="loaded or copied"):
        _ = pickle.loads(pickle.dumps(model)).population


@settings(max_examples=30)
@given(
    seed=seeds,
    changes=st.fixed_dictionaries(
        {
            "grids": st.sampled_from(GRIDS),
            "default_rule": st.sampled_from(DEFAULT_RULES),
            "max_rules": st.sampled_from([None, 3]),
            "max_intervals": st.sampled_from([2, 5]),
            "missing": st.sampled_from(["by_class", "class_free"]),
            "one_probability": st.sampled_from([0.8, 1]),
        }
    ),
)
def test_lists_of_a_population_come_back_exactly(seed, changes):
    data = *mixed_table(seed, 60), NOMINAL
    population = GAssist(GAssistParams(**changes, population_size=6, n_generations=5), seed=seed).fit(*data).population
    for one in population:
        assert list(passed_through([one, one], *data, **changes)) == [one, one]


def test_a_run_goes_on_from_a_population_or_from_one_long_list():
    first = GAssist(GAssistParams(population_size=100, n_generations=100), seed=1).fit(X, Y, NOMINAL)
    best, params = first.decision_list, GAssistParams(population_size=100, n_generations=2, n_strata=1, initial_rules=1)
    long = dataclasses.replace(best, rules=best.rules[:-1] * 30 + best.rules[-1:])
    cold, *warm = (
        GAssist(params, seed=2).fit(X, Y, NOMINAL, initial_lists=lists).history.accuracy[-1]
        for lists in (None, first.population, [long])
    )
    assert min(warm) >= first.history.accuracy[-1] > cold


def test_thresholds_snap_to_the_grids_and_values_and_classes_go_by_name():
    table = np.column_stack([np.arange(100.0), np.arange(100) % 3])
    attributes = Attribute("x0", 0.0), Attribute("x1", 0.0, values=(-5.0, 0.0, 1.0, 2.0))
    conditions = Condition(0, ((-math.inf, 50.2),)), Condition(1, ((3.0, math.inf),))
    written = DecisionList(attributes, ("yes", "no"), (Rule(conditions, 0), Rule((), 1)))
    snapped = passed_through([written] * 2, table, written.predict(table), [False, True])[0]
    assert str(snapped).startswith("if x0 < 50 and x1 = 2 then yes")


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=7), st.integers(2, 4))
def test_snapping_finds_thebest_bins(gains, max_intervals):
    choices = itertools.product([False, True], repeat=len(gains))
    legal = [list(passing) for passing in choices if np.diff(passing).sum() < max_intervals]
    total, passing = best_bins(gains, max_intervals)
    assert passing in legal and total == np.dot(passing, gains) == np.dot(legal, gains).max()


ATTRIBUTES = tuple(Attribute(f"x{i}", 0.0, values=(0.0,) if kind else None) for i, kind in enumerate(NOMINAL))
LAST = Rule((), 0)


def written(*rules, attributes=ATTRIBUTES, classes=(0, 1, 2)):
    return DecisionList(attributes, classes, rules)


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        (written(LAST), "must be a sequence"),
        (["rules"], r"\[0\] must be a DecisionList"),
        ([written(LAST)] * 21, "more than population_size=20"),
        ([written(LAST), written(LAST, attributes=ATTRIBUTES[:4])], r"\[1\] .* 4 attributes and X has 5"),
        ([written(LAST, attributes=(Attribute("age", 0.0), *ATTRIBUTES[1:]))], "'age' and that of X is 'a'"),
        ([written(LAST, attributes=(ATTRIBUTES[0], Attribute("x1", 0.0), *ATTRIBUTES[2:]))], "b is numeric in it"),
        ([written(LAST, classes=("yes",))], "predicts 'yes'"),
        ([written(Rule((), 3))], "label"),
        ([written()], "last rule"),
        ([written(Rule((Condition(5, ()),), 1), LAST)], "attribute"),
        ([written(Rule((Condition(0, ((1.0, math.nan),)),), 1), LAST)], "ranges must be a number"),
        ([written(Rule((Condition(0, ((1.0, 0.0),)),), 1), LAST)], "rising pairs"),
        ([written(*[LAST] * 31)], "max_rules"),
    ],
)
def test_unusable_lists_are_refused(lists, message):
    model = GAssist(GAssistParams(population_size=20, max_rules=30))
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(X, Y, NOMINAL, names="abcde", initial_lists=lists)
    assert not model.fitted
