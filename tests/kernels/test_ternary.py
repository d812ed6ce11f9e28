import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast import kernels
from lcs_fast.kernels.ternary import unpack_conditions
from tests.helpers import seeds


def plain_match(conditions, x):
    return [slot for slot, row in enumerate(conditions) if all(c in (-1, bit) for c, bit in zip(row, x, strict=True))]


@given(seeds, st.sampled_from([1, 2, 4, 5, 37, 64, 65, 135]), st.sampled_from([1, 63, 65, 1030, 4200]))
def test_the_index_matches_as_a_scan_does_while_slots_change_hands(seed, n, capacity):
    random, index = np.random.default_rng(seed), kernels.new_ternary_index(capacity, n)
    conditions, live, members = np.zeros((capacity, n), int), set(), np.zeros(capacity, np.uint32)
    places = np.append(random.integers(capacity, size=12), capacity - 1)
    for _ in range(3):
        conditions[places] = np.where(random.random((13, n)) < 2 / (n + 1), random.integers(2, size=(13, n)), -1)
        tested, bits = kernels.pack_conditions(conditions)
        for slot in places:
            kernels.ternary_insert(index, tested, bits, slot)
        kernels.index_remove(index, places[0])
        live, x = sorted({*places.tolist()} - {places[0]}), random.integers(2, size=n).astype(float)
        count = kernels.match_ternary(kernels.share_index(index), x, members)
        assert members[:count].tolist() == [live[place] for place in plain_match(conditions[live], x)]
    assert np.array_equal(unpack_conditions(tested, bits, n), conditions)


@given(seeds, st.integers(1, 6), st.integers(0, 20))
def test_the_prediction_array_is_a_weighted_mean_for_each_action(seed, n_actions, count):
    random, payoffs = np.random.default_rng(seed), np.zeros(n_actions)
    members, action = random.permutation(30)[:count], random.integers(n_actions, size=30)
    fitness, predictions = random.random(30), random.normal(size=30)
    kernels.prediction_array(members, action, fitness, predictions, payoffs, np.zeros(n_actions))
    sets = [members[action[members] == each] for each in range(n_actions)]
    expected = [np.average(predictions[each], weights=fitness[each]) if len(each) else np.nan for each in sets]
    np.testing.assert_allclose(payoffs, expected)


INDEX, WORDS, BOXES = kernels.new_ternary_index(2, 6), np.zeros((3, 1), np.uint64), kernels.new_index(2, 2)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("ternary_insert", (INDEX, WORDS, WORDS, 2)),
        ("ternary_insert", (BOXES, WORDS, WORDS, 0)),
        ("ternary_insert", (kernels.new_ternary_index(2, 65), WORDS, WORDS, 0)),
        ("ternary_insert", (INDEX, *kernels.pack_conditions(["######1"]), 0)),
        ("match_ternary", (INDEX, np.zeros(5), np.zeros(2, int))),
        ("pack_conditions", ("01#",)),
        ("match_ternary", (INDEX, np.zeros(9), np.zeros(2, int))),
        ("match_ternary", (INDEX, np.full(6, 2.0), np.zeros(2, int))),
        ("match_ternary", (INDEX, np.zeros(6), np.zeros(1, int))),
        ("match_ternary", (BOXES, np.zeros(6), np.zeros(2, int))),
        ("index_insert", (INDEX, 0, np.zeros((2, 2)), np.ones((2, 2)), np.zeros((2, 0, 0)), 0)),
        ("prediction_array", (np.arange(2), np.array([0, 2]), *np.ones((4, 2)))),
        ("pack_conditions", (["01", "0"],)),
        ("pack_conditions", (["01", ""],)),
        ("pack_conditions", ([[0, 2]],)),
    ],
)
def test_calls_that_would_leave_an_array_are_refused(name, arguments):
    with pytest.raises(ValueError):
        getattr(kernels, name)(*arguments)
