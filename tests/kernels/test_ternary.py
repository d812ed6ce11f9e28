import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast import kernels
from lcs_fast.kernels.ternary import unpack_conditions
from tests.helpers import seeds
from tests.kernels import naive

lengths = st.sampled_from([1, 5, 64, 65, 135])
probabilities = st.sampled_from([0.0, 0.3, 1.0])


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


def assert_packed(words, conditions):
    np.testing.assert_array_equal(words, kernels.pack_conditions(conditions))


@given(seeds, lengths, probabilities, probabilities)
def test_covering_crossover_and_mutation_follow_their_twins(seed, n, dont_care, rate):
    random = np.random.default_rng(seed)
    conditions = random.integers(-1, 2, (3, n))
    x = random.integers(2, size=n).astype(float)
    words = kernels.pack_conditions(conditions)
    state = kernels.random_state(seed)
    twin = np.random.Generator(np.random.SFC64(seed))

    words[0][0] = words[1][0] = 2**64 - 1  # covering must leave nothing of what the row held
    kernels.cover_ternary(state, *words, 0, x, dont_care)
    conditions[0] = naive.cover_ternary(twin, x, dont_care)
    assert_packed(words, conditions)

    kernels.cross_ternary(state, *words, 0, 2)
    conditions[[0, 2]] = naive.cross(twin, conditions[0], conditions[2])
    assert_packed(words, conditions)

    kernels.mutate_ternary(state, *words, 2, x, rate)
    conditions[2] = naive.mutate_ternary(twin, conditions[2], x, rate)
    assert_packed(words, conditions)


@given(seeds, lengths, st.integers(0, 2))
def test_subsumption_and_identity_follow_their_twins(seed, n, changes):
    random = np.random.default_rng(seed)
    conditions = np.tile(random.integers(-1, 2, n), (2, 1))
    conditions[1, random.integers(n, size=changes)] = random.integers(-1, 2, changes)
    words = kernels.pack_conditions(conditions)
    for first, second in [(0, 1), (1, 0)]:
        assert kernels.ternary_holds(*words, first, second) == naive.ternary_holds(*conditions[[first, second]])
        assert kernels.same_ternary(*words, first, second) == np.array_equal(*conditions)


@given(seeds, st.integers(1, 20), st.integers(0, 3))
def test_the_action_set_and_the_trigger_of_the_ga_follow_their_twins(seed, count, chosen):
    random = np.random.default_rng(seed)
    members = random.permutation(30)[:count]
    action, numerosity, time_stamp = random.integers(1, 4, (3, 30))
    action_set = np.zeros(count, np.uint32)
    kept = kernels.form_action_set(members, action, chosen, action_set)
    assert action_set[:kept].tolist() == [slot for slot in members if action[slot] == chosen]

    each_copy = np.repeat(time_stamp[members], numerosity[members])
    totals = kernels.sum_time_stamps(members, numerosity, time_stamp)
    assert totals == (len(each_copy), each_copy.sum())
    for now in range(25, 30):
        assert kernels.ga_is_due(*totals, now, 25.0) == (now - each_copy.mean() >= 25)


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
STATE = kernels.random_state(1)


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
        ("cover_ternary", (STATE, WORDS, WORDS, 0, np.zeros(65), 0.5)),
        ("cover_ternary", (STATE, WORDS, WORDS, 3, np.zeros(6), 0.5)),
        ("cross_ternary", (STATE, WORDS, WORDS[:2], 0, 2)),
        ("mutate_ternary", (STATE, WORDS, WORDS, 0, np.zeros(65), 0.5)),
        ("mutate_ternary", (STATE, WORDS, WORDS, 0, np.full(6, 0.5), 0.5)),
        ("ternary_holds", (WORDS, WORDS, 0, 3)),
        ("same_ternary", (WORDS, WORDS, -1, 0)),
        ("form_action_set", (np.arange(3), np.zeros(3, int), 0, np.zeros(2, int))),
        ("form_action_set", (np.array([200]), np.zeros(300, int), 0, np.zeros(1, np.int8))),
        ("sum_time_stamps", (np.arange(3), np.ones(3, int), np.ones(2, int))),
        ("pack_conditions", (["01", "0"],)),
        ("pack_conditions", (["01", ""],)),
        ("pack_conditions", ([[0, 2]],)),
    ],
)
def test_calls_that_would_leave_an_array_are_refused(name, arguments):
    with pytest.raises(ValueError):
        getattr(kernels, name)(*arguments)
