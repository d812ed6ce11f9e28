"""A population of ternary rules against a dictionary."""

import itertools

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import kernels
from lcs_fast.kernels.ternary import unpack_conditions
from tests.helpers import assert_frequencies, seeds
from tests.kernels import naive


def prepare(population, row, condition, action):
    rules = population.rules
    rules.tested[row], rules.bits[row] = (words[0] for words in kernels.pack_conditions([condition]))
    rules.action[row] = action


def contents(population, n):
    """Return a dictionary from each condition and action in use to its slot and its copies."""
    rules = population.rules[:-3]
    conditions = unpack_conditions(rules.tested.copy(), rules.bits.copy(), n).tolist()
    used = np.flatnonzero(rules.numerosity)
    found = {(*conditions[slot], rules.action[slot]): (slot, rules.numerosity[slot]) for slot in used}
    assert len(found) == len(used)
    return found


@settings(max_examples=10)
@given(seeds, st.sampled_from([1, 3, 65]), st.sampled_from([3, 66]))
def test_an_insertion_adds_one_copy_and_deletes_one_from_a_full_population(seed, capacity, n):
    random = np.random.default_rng(seed)
    population = kernels.new_population(capacity, n)
    state = kernels.random_state(seed)
    members = np.zeros(capacity, int)
    twin = {}
    for step in range(capacity + 25):
        condition = [-1] * (n - 3) + random.integers(-1, 2, 3).tolist()
        key = (*condition, random.integers(2))
        prepare(population, capacity, condition, key[-1])
        population.rules.fitness[capacity] = random.random()
        slot = kernels.insert_rule(state, population, capacity)

        found = contents(population, n)
        twin[key] = twin.get(key, 0) + 1
        lost = [copies - found.get(rule, (0, 0))[1] for rule, copies in twin.items()]
        assert found[key][0] == slot and found.keys() <= twin.keys()
        assert min(lost) >= 0 and sum(lost) == (step >= capacity)
        twin = {rule: copies for rule, (_, copies) in found.items()}

        x = random.integers(2, size=n)
        count = kernels.match_ternary(population.index, x.astype(float), members)
        matching = [slot for rule, (slot, _) in found.items() if naive.ternary_holds(rule[:-1], x)]
        assert members[:count].tolist() == sorted(matching)
    assert population.totals.fitness == pytest.approx(sum(population.rules.fitness[slot] for slot, _ in found.values()))


@numba.njit
def draw_victims(state, population, count):
    """Insert a copy of slot 0 again and again, and each time put back the copy that was deleted."""
    rules = population.rules
    slots = np.arange(4)
    victims = np.zeros(count, np.int64)
    for draw in range(count):
        kernels.insert_rule(state, population, 0)
        victims[draw] = rules.numerosity[:4].argmin()
        rules.numerosity[:4] = 2
        kernels.update_votes(population, slots, 0.0)
    return victims


def test_deletion_follows_the_votes_at_the_present_mean_fitness():
    population = kernels.new_population(8, 2, theta_del=5, delta=0.5)
    state = kernels.random_state(1)
    rules = population.rules
    for action in 2 * [0, 1, 2, 3]:
        rules.action[8] = action
        kernels.insert_rule(state, population, 8)
    rules.fitness[:4] = 1.0, 0.19, 0.19, 0.2  # the last is weak only at the wheel's higher mean
    rules.experience[:4] = 9, 9, 0, 9
    rules.set_size[:4] = 3, 1, 2, 4
    kernels.update_votes(population, np.arange(4), rules.fitness[:4].sum() - 0.04)
    mean = rules.fitness[:4].sum() / 8
    votes = [naive.vote(rule.set_size, 2, rule.fitness, rule.experience, mean, 5, 0.5) for rule in rules[:4]]
    assert_frequencies(draw_victims(state, population, 20_000), votes)


def test_a_subsumer_is_experienced_and_accurate_and_holds_the_rule():
    population = kernels.new_population(1, 3)
    rules = population.rules
    prepare(population, 1, [0, -1, -1], 1)
    members = np.array([kernels.insert_rule(kernels.random_state(1), population, 1)])
    for experience, error, first, action in itertools.product([20, 21], [9.0, 10.0], [0, 1, -1], [0, 1]):
        rules.experience[0] = experience
        rules.error[0] = error
        prepare(population, 2, [first, 1, -1], action)
        subsumed = (experience, error, first, action) == (21, 9.0, 0, 1)
        assert kernels.find_subsumer(population, members, 2, 20.0, 10.0) == (0 if subsumed else 2)


def test_a_deleted_parent_subsumes_nothing():
    population = kernels.new_population(3, 3)
    state = kernels.random_state(1)
    rules = population.rules
    prepare(population, 3, [0, 0, 0], 1)
    members = np.array([kernels.insert_rule(state, population, row) for row in (3, 4, 3)])
    rules.experience[1] = 99
    assert kernels.find_subsumer(population, members, 5, 20.0, 10.0) == 1
    rules.set_size[1] = 1e12
    kernels.update_votes(population, members, 0.0)
    kernels.insert_rule(state, population, 3)
    assert kernels.find_subsumer(population, members, 5, 20.0, 10.0) == 5


def test_a_numerosity_that_the_user_changed_is_refused():
    population = kernels.new_population(3, 2)
    population.rules.numerosity[0] += 1
    with pytest.raises(ValueError, match="numerosities must"):
        kernels.insert_rule(kernels.random_state(1), population, 3)


def test_votes_that_allow_no_deletion_are_named():
    population = kernels.new_population(1, 3)
    state = kernels.random_state(1)
    population.rules.set_size[1] = 0.0
    kernels.insert_rule(state, population, 1)
    with pytest.raises(ValueError, match="deletion votes must"):
        kernels.insert_rule(state, population, 1)
    assert population.rules.numerosity[0] == 1


@pytest.mark.parametrize("slot", [-1, 3, 6])
def test_members_must_be_slots(slot):
    population = kernels.new_population(3, 2)
    with pytest.raises(ValueError, match="members must be slots"):
        kernels.update_votes(population, np.array([slot]), 0.0)
    with pytest.raises(ValueError, match="members must be slots"):
        kernels.find_subsumer(population, np.array([slot]), 3, 20.0, 10.0)


@pytest.mark.parametrize("row", [-1, 6])
def test_a_row_beyond_the_rules_is_refused(row):
    with pytest.raises(ValueError, match="row must"):
        kernels.insert_rule(kernels.random_state(1), kernels.new_population(3, 2), row)


@pytest.mark.parametrize("name", ["capacity", "n_inputs", "theta_del", "delta"])
@pytest.mark.parametrize("value", [-1, np.nan, "1"])
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must"):
        kernels.new_population(**{"capacity": 3, "n_inputs": 2} | {name: value})
