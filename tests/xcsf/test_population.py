"""Populations in and out, and what the curve counts."""

import copy
import dataclasses

import numpy as np
import pytest

from lcs_fast import XCSF, XCSFParams
from tests.helpers import assert_same_state
from tests.xcsf.test_operators import SMALL, X, Y, learned

TWO = {"centres": [[0.25], [0.75]], "stretches": 0.25, "weights": [[[1.0]], [[3.0]]]}


def test_a_model_starts_from_given_classifiers():
    model = XCSF(XCSFParams.paper(population_size=10), seed=1)
    model.population = TWO
    assert model.predict([[0.1], [0.9]]).tolist() == [1, 3]
    assert model.learn([[0.1], [0.9]], [1, 2]).tolist() == [0, 1]


def test_identical_conditions_are_merged():
    model = XCSF(XCSFParams.paper(population_size=10))
    model.population = {"centres": [[0.2], [0.7], [0.2]], "stretches": 0.25, "numerosity": [1, 2, 3]}
    assert model.population.numerosity.tolist() == [4, 2]


def test_an_empty_edit_changes_nothing():
    model, untouched = learned(), learned()
    model.population = model.population
    for each in (model, untouched):
        each.learn(X, Y)
    assert_same_state(model, untouched)


def test_edits_take_effect_and_learning_goes_on():
    model = learned()
    before, old = model.predict(X), model.population
    model.population = dataclasses.replace(old, weights=2 * old.weights)
    np.testing.assert_allclose(model.predict(X), 2 * before)
    model.population = old.subset(old.centres[:, 0] < 0.5)
    assert model.macroclassifiers == (old.centres[:, 0] < 0.5).sum()
    assert model.learn(X, Y)[-500:].mean() < 0.1
    model.population = old.subset([])
    assert (model.macroclassifiers, len(model.learn(X, Y))) == (0, len(X))


def test_a_population_moves_to_a_larger_model():
    small, large = learned(), XCSF(dataclasses.replace(SMALL, population_size=1000), 2)
    large.population = dataclasses.replace(small.population, fields={"unknown to it": small.population.error})
    assert large.predict(X).tolist() == small.predict(X).tolist()
    with pytest.raises(ValueError, match="rotating_ellipsoid, not rotating_rectangle"):
        XCSF(dataclasses.replace(SMALL, condition="rotating_rectangle"), 2).population = small.population


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"centres": [[0.5], [np.nan]]}, "centres.*row 1"),
        ({"centres": [[0.5], [7.0]]}, r"centres must lie in \[0, 1\]"),
        ({"centres": [[0.5, 0.5], [0.1, 0.1]]}, r"centres.*\(2, 1\)"),
        ({"stretches": 0}, "stretches"),
        ({"numerosity": 6}, "at most 10"),
        ({"numerosity": 0}, "at least 1"),
        ({"numerosity": 1.5}, "whole"),
        ({"fitness": -1}, "fitness"),
        ({"weights": np.inf}, "weights"),
        ({"centers": 1}, "centres"),
        ({"fields": {"rate": 1}}, "rate"),
    ],
)
def test_bad_classifiers_are_refused_and_nothing_is_lost(change, message):
    model = XCSF(XCSFParams.paper(population_size=10), seed=1)
    model.learn(X[:, :1], Y)
    before = copy.deepcopy(model)
    with pytest.raises(ValueError, match=message):
        model.population = TWO | change
    assert_same_state(model, before)


def test_the_curve_counts_what_happened():
    model = XCSF(XCSFParams.paper(population_size=5000, cover_stretch=0.2, target_error=0.2), 2, seed=1)
    sizes = []
    for x, y in zip(X[:1000], Y, strict=False):
        sizes.append((model.population.distances(x) < 1).sum())
        model.learn([x], [y])
    curve, population = model.curve, model.population
    assert curve.covers[0] == sizes.count(0)
    assert curve.match_set[0] == np.maximum(sizes, 1).mean()
    assert population.numerosity.sum() == curve.covers[0] + 2 * curve.ga_runs[0]
    assert 0 < curve.subsumptions[0] <= population.numerosity.sum() - len(population)
    assert not learned(dataclasses.replace(SMALL, subsumption=False)).curve.subsumptions.any()
