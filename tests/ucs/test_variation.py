"""The operators on lists of tests, beside their plain twins."""

import types

import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import UCSParams, kernels
from lcs_fast.michigan.representations import attribute_lists, attribute_variation
from tests.helpers import seeds
from tests.ucs import naive

holds = attribute_lists._holds
rates = st.sampled_from([0.0, 0.4, 1.0])
parameters = st.builds(
    UCSParams,
    max_tests=st.integers(1, 6),
    per_attribute=st.booleans(),
    nominal_runs=st.booleans(),
    mutation_rate=rates,
    swap_rate=rates,
    shift_rate=rates,
    dont_care=rates,
)


@numba.njit
def breed(lists, x, dont_care, rate, random):
    """Cover into the slots 0 and 1, cross them in 2 and 3, and mutate those in 4 and 5."""
    for slot in range(2):
        attribute_variation.cover(lists, slot, x, dont_care, random)
        attribute_variation.copy_tests(lists, slot, slot + 2)
    attribute_variation.cross(lists, 2, 3, random)
    for slot in range(4, 6):
        attribute_variation.copy_tests(lists, slot - 2, slot)
        attribute_variation.mutate(lists, slot, x, rate, random)
    return [[holds(lists, general, specific) for specific in range(6)] for general in range(6)]


@settings(max_examples=300)
@given(parameters, st.booleans(), st.booleans(), seeds)
def test_covering_crossover_mutation_and_subsumption(params, has_scores, has_feedback, seed):
    random = np.random.default_rng(seed)
    n_levels = random.choice([1, 2, 3, 30], 6)
    is_nominal = random.random(6) < 0.5
    x = random.integers(-1, n_levels).astype(float)
    scores = random.integers(1, 9, 6).astype(float) if has_scores else None
    feedback = random.permutation(6).astype(float) if has_feedback else None
    representation = attribute_lists.AttributeList(n_levels, is_nominal, params.max_tests, scores, params)
    lists = representation.new(6, 6)
    if has_feedback:
        lists.odds[attribute_variation.FEEDBACK, 1:] = np.cumsum(feedback)
        lists.feedback_scale[0] = feedback.max()

    found_holding = breed(lists, x, params.dont_care, params.mutation_rate, kernels.random_state(seed))
    found = naive.conditions_of(types.SimpleNamespace(**representation.read(lists, np.arange(6))))

    twin = naive.Variation(params, n_levels, is_nominal, scores, feedback, kernels.random_state(seed))
    parents = twin.cover(x), twin.cover(x)
    children = twin.cross(*parents)
    assert found == [*parents, *children, *(twin.mutate(child, x) for child in children)]
    assert found_holding == [[naive.holds(general, specific) for specific in found] for general in found]
    for condition in found:
        assert naive.matches(condition, x) and list(condition) == sorted(condition)
        assert len(condition) <= params.max_tests
