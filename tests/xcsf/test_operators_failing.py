"""Operators that are wrong are refused or stop the run, by name."""

import numba
import numpy as np
import pytest

from lcs_fast import XCSF, Operators, XCSFParams, operators
from tests.xcsf.test_operators import SMALL, X, Y, learned


@numba.njit
def too_few(population, slot):
    pass


@numba.njit
def misspelt(population, slot, random):
    population.center[slot] = 0.5


@numba.njit
def forgets_to_return(population, slot):
    pass


@numba.njit
def cheats(population, slot, random):
    population.numerosity[slot] = 10**6


@numba.njit
def anneals(population, slot, random):
    population.params.mutation_rate *= 0.999


@numba.njit
def shifts_x(population, members, x, weights):
    x -= 0.25


@numba.njit
def clips_a_number(population, slot):
    return np.clip(population.error[slot], 0, 1)


@numba.njit
def anywhere(population, slot, x):
    return 0.5 * abs(x[0] - population.centres[slot, 0]) / population.stretches[slot, 0]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ({"mutate": lambda population, slot, random: None}, r"@numba.njit: mutate\(population, slot, random\)"),
        ({"mutate": too_few}, r"must be mutate\(population, slot, random\), not too_few\(population, slot\)"),
        ({"mutate": misspelt}, r"misspelt does not compile as mutate.*'center'.*line \d+"),
        ({"mutate": cheats}, "may only read"),
        ({"mutate": anneals}, "assigns to an attribute"),
        ({"mix": shifts_x}, "may only read"),
        ({"accuracy": clips_a_number}, r"test_operators_failing.py, line \d+"),
        ({"accuracy": forgets_to_return}, r"accuracy\(population, slot\) -> float, but forgets_to_return returns none"),
        ({"mutation": misspelt}, "mutation.*mutate"),
        ({"edit": too_few}, "XCSF has no operator edit"),
        ({"distance": anywhere}, "needs holds"),
        ({"observe": too_few}, "go together"),
        ({"fields": {"fitness": 1}}, "'fitness'"),
        ({"fields": {"my rate": 1}}, "'my rate'"),
        ({"fields": {"rate": np.nan}}, "rate"),
    ],
)
def test_a_wrong_operator_gets_a_short_refusal(steps, message):
    with pytest.raises((TypeError, ValueError), match=message) as raised:
        XCSF(SMALL, 2, operators=Operators(**steps))
    assert len(str(raised.value)) < 400


@numba.njit
def spoil(population, slot, random):
    """What it does depends on a field, so that one compilation serves all cases."""
    operators.mutate(population, slot, random)
    fault = population.fault[slot] if population.time_stamp[slot] > 500 else 0
    if fault == 1:
        raise ZeroDivisionError("my own message")
    if fault == 2:
        population.centres[slot, 1] = np.nan
    if fault == 3:
        population.stretches[slot, 0] = -0.1
    if fault == 4:
        population.weights[slot, 0, 1] = np.inf
    if fault == 5:
        population.fault[slot] = np.nan
    if fault == 6 and population.iteration > 900:
        population.centres[:20, 0] = 7.0


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(1, "my own message"), (2, "NaN"), (3, "stretch"), (4, "infinity"), (5, "field"), (6, "other than")],
)
def test_a_failing_mutation_stops_the_run_and_leaves_a_sound_model(fault, cause):
    model = XCSF(SMALL, 2, seed=1, operators=Operators(mutate=spoil, fields={"fault": fault}))
    with pytest.raises(ZeroDivisionError if fault == 1 else ValueError, match=rf"mutate=spoil failed: .*{cause}"):
        model.learn(X, Y)
    assert 500 <= model.iteration < (1000 if fault == 6 else 600)
    model.__setstate__(model.__reduce_ex__(4)[2])
    assert np.isfinite(model.predict(X)).all()


@numba.njit
def sloppy_cover(population, slot, x, y, random):
    population.centres[slot] = x


@numba.njit
def cover_elsewhere(population, slot, x, y, random):
    population.centres[slot], population.stretches[slot] = 1 - x, 1e-6


@numba.njit
def change_a_neighbour(population, first, second, random):
    population.stretches[0, 0] *= 1.01


@numba.njit
def positions_not_slots(population, members, random):
    return 0, len(members) - 1


@numba.njit
def nan_accuracy(population, slot):
    return np.nan


@numba.njit
def bad_vote(population, slot, mean_fitness):
    return population.constant[slot] + population.falling[slot] / mean_fitness


@numba.njit
def no_weights(population, members, x, weights):
    pass


@numba.njit
def observe_nan(population, point):
    point[0] = np.nan


@numba.njit
def nan_update(population, slot, z, y, residuals):
    population.weights[slot] = np.nan
    return operators.update(population, slot, z, y, residuals) * np.nan


@numba.njit
def forgets_the_residuals(population, slot, z, y, residuals):
    residuals = y - population.weights[slot, :, 0]
    return abs(residuals[0])


@numba.njit
def vote_of_a_neighbour(population, slot, mean_fitness):
    return 1.0 / (1 + population.experience[0])


@numba.njit
def no_prediction(population, slot, z, out):
    pass


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ({"cover": sloppy_cover}, r"cover=sloppy_cover.*stretch"),
        ({"cover": cover_elsewhere}, r"cover=cover_elsewhere.*does not match"),
        ({"crossover": change_a_neighbour}, r"crossover=change_a_neighbour.*other than"),
        ({"select": positions_not_slots}, r"select=positions_not_slots.*among the members"),
        ({"accuracy": nan_accuracy}, r"accuracy=nan_accuracy.*NaN"),
        ({"vote": bad_vote, "fields": {"constant": -1, "falling": 0}}, r"vote=bad_vote.*negative"),
        ({"vote": bad_vote, "fields": {"constant": 0, "falling": 0}}, r"vote=bad_vote.*all votes are 0"),
        ({"vote": bad_vote, "fields": {"constant": 0, "falling": 1}}, r"vote=bad_vote.*must not fall"),
        ({"mix": no_weights}, r"mix=no_weights.*not all 0"),
        ({"observe": observe_nan, "columns": "mine"}, r"observe=observe_nan.*NaN"),
        ({"predict": no_prediction, "update": nan_update}, r"update=nan_update.*NaN"),
        ({"predict": no_prediction, "update": forgets_the_residuals}, "update=forgets_the_residuals.*unwritten"),
        ({"vote": vote_of_a_neighbour}, "vote=vote_of_a_neighbour.*classifier"),
        ({"distance": anywhere}, r"distance=anywhere.*beyond the box"),
    ],
)
def test_an_impossible_result_names_its_operator(steps, message):
    with pytest.raises(ValueError, match=message):
        learned(XCSFParams(**SMALL.changed() | {"subsumption": False}), **steps)
