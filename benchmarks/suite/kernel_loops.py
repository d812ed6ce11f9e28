"""Each public kernel inside a compiled loop, as users call it, on a population like a trained one's."""

from typing import NamedTuple

import numba
import numpy as np

from lcs_fast import kernels as k

CALLS = 2000
SLOTS, INPUTS, MEMBERS, BITS = 2000, 3, 20, 20


class Operands(NamedTuple):
    conditions: tuple
    angles: np.ndarray
    index: tuple
    points: np.ndarray
    members: np.ndarray
    counts: np.ndarray
    reals: np.ndarray
    weights: np.ndarray
    gains: np.ndarray
    wheel: np.ndarray
    random: np.ndarray
    table: np.ndarray
    exclusions: np.ndarray
    matches: np.ndarray
    alive: np.ndarray
    ternary: tuple
    words: tuple
    bits: np.ndarray


def operands(shape=k.RECTANGLE):
    random = np.random.default_rng(0)
    angles, rotations = random.uniform(0, 6, (SLOTS, 3)), np.zeros((SLOTS, INPUTS, INPUTS))
    conditions = shape, random.random((SLOTS, INPUTS)), random.uniform(0.05, 0.2, (SLOTS, INPUTS)), rotations
    index, wheel = k.new_index(SLOTS, INPUTS, reach=1.2), k.new_wheel(SLOTS)
    _enter_all(index, conditions, angles)
    wheel[:] = 1  # any positive sums time the same
    tests = np.where(random.random((SLOTS, BITS)) < 0.3, random.integers(2, size=(SLOTS, BITS)), -1)
    ternary, words = k.new_ternary_index(SLOTS, BITS), k.pack_conditions(tests)
    _enter_ternary(ternary, words)
    low = random.integers(9, size=(4 * MEMBERS, 1))
    return Operands(
        conditions,
        angles,
        index,
        random.random((CALLS, INPUTS)),
        np.zeros((2, SLOTS), np.int64) + random.permutation(SLOTS),
        random.integers(1, 5, (3, SLOTS)),
        random.uniform(0.001, 0.02, (4, SLOTS)),
        np.zeros((SLOTS, 1, INPUTS)),
        np.tile(np.eye(INPUTS), (SLOTS, 1, 1)),
        wheel,
        k.random_state(0),
        random.integers(2**63, size=(1, 16, 16), dtype=np.uint64),
        np.concatenate([low, low + 1], axis=1),
        k.new_table(1, MEMBERS)[0],
        np.zeros(MEMBERS + 1, bool),
        ternary,
        words,
        random.random((CALLS, BITS)).round(),
    )


@numba.njit(cache=True)
def _enter_all(index, conditions, angles):
    for slot in range(SLOTS):
        k.set_rotation(angles, conditions[3], slot)
        k.index_insert(index, *conditions, slot)


@numba.njit(cache=True)
def _enter_ternary(index, words):
    for slot in range(SLOTS):
        k.ternary_insert(index, *words, slot)


def _change_ternary(o, i):
    o.words[1][i, 0] ^= o.words[0][i, 0]
    k.ternary_insert(o.ternary, *o.words, i)


def _reinsert(o, i):
    k.index_remove(o.index, i)
    o.conditions[1][i, 0] = 1 - o.conditions[1][i, 0]
    k.index_insert(o.index, *o.conditions, i)


_update_linear = k.rls_updater(INPUTS - 1)
_FIRST_RULES = np.arange(MEMBERS)
_STARTS = 4 * np.arange(MEMBERS + 1)
SHAPED = {
    "distance": lambda o, i: k.distance(*o.conditions, i, o.points[i]),
    "match_scan": lambda o, i: k.match_scan(*o.conditions, o.counts[0], o.points[i], o.members[1]),
    "match_index": lambda o, i: k.match_index(o.index, *o.conditions, o.points[i], o.members[1]),
    "match_closest": lambda o, i: k.match_closest(
        *o.conditions, o.counts[0], o.points[i], 20, o.members[1], o.reals[3]
    ),
    "match_closest_index": lambda o, i: k.match_closest_index(
        o.index, *o.conditions, o.counts[0], o.points[i], 20, o.members[1], o.reals[3]
    ),
    "index_remove_and_insert": _reinsert,
}
PLAIN = {
    "random_bits": lambda o, i: k.random_bits(o.random),
    "random_uniform": lambda o, i: k.random_uniform(o.random),
    "random_below": lambda o, i: k.random_below(o.random, 10),
    "set_rotation": lambda o, i: k.set_rotation(o.angles, o.conditions[3], i),
    "widrow_hoff_update": lambda o, i: k.widrow_hoff_update(o.weights, i, o.points[i, :1], 0.1, o.reals[3]),
    "nlms_update": lambda o, i: k.nlms_update(o.weights, i, o.points[i], o.points[i, :1], 0.2, o.reals[3]),
    "rls_update": lambda o, i: k.rls_update(
        o.weights, o.gains, i, o.points[i], o.points[i, :1], 1.0, o.reals[2], o.reals[3]
    ),
    "rls_updater": lambda o, i: _update_linear(
        o.weights,
        o.gains,
        o.angles[:0],
        1.0,
        o.members[0, :MEMBERS],
        o.points[i, 1:],
        o.points[i, :1],
        o.reals[2].reshape(-1, 1),
        o.reals[3],
    ),
    "accuracy": lambda o, i: k.accuracy(o.reals[0, i], 0.01, 1.0, 5.0),
    "update_errors": lambda o, i: k.update_errors(
        o.members[0, :MEMBERS], o.reals[3], 0.1, o.counts[0], o.counts[1], o.reals[0], o.reals[1]
    ),
    "update_fitness": lambda o, i: k.update_fitness(
        o.members[0, :MEMBERS], o.counts[0], o.reals[0], o.reals[1], 0.01, 1.0, 5.0, 0.1, o.reals[3]
    ),
    "select_tournament_pair": lambda o, i: k.select_tournament_pair(
        o.random, o.members[0, :MEMBERS], o.reals[1], o.counts[0], 0.4, o.reals[3]
    )[1],
    "select_roulette": lambda o, i: k.select_roulette(o.random, o.members[0, :MEMBERS], o.reals[1]),
    "deletion_vote": lambda o, i: k.deletion_vote(20.0, o.counts[0, i], o.reals[1, i], i, 0.05, 20.0, 0.1),
    "set_votes": lambda o, i: k.set_votes(o.wheel, o.members[0, :MEMBERS], o.reals[0]),
    "spin_wheel": lambda o, i: k.spin_wheel(o.random, o.wheel),
    "ternary_insert": _change_ternary,
    "match_ternary": lambda o, i: k.match_ternary(o.ternary, o.bits[i], o.members[1]),
    "cover_ternary": lambda o, i: k.cover_ternary(o.random, *o.words, i, o.bits[i], 0.5),
    "cross_ternary": lambda o, i: k.cross_ternary(o.random, *o.words, i, SLOTS - 1 - i),
    "mutate_ternary": lambda o, i: k.mutate_ternary(o.random, *o.words, i, o.bits[i], 0.04),
    "ternary_holds": lambda o, i: k.ternary_holds(*o.words, i, SLOTS - 1 - i),
    "form_action_set": lambda o, i: k.form_action_set(o.members[0, :MEMBERS], o.counts[0], 1, o.members[1]),
    "ga_is_due": lambda o, i: k.ga_is_due(
        *k.sum_time_stamps(o.members[0, i : i + MEMBERS], o.counts[0], o.counts[1]), i, 25.0
    ),
    "prediction_array": lambda o, i: k.prediction_array(
        o.members[0, :MEMBERS], o.counts[0], o.reals[1], o.reals[0], o.reals[2, :5], o.reals[3]
    ),
    "pack_attribute": lambda o, i: k.pack_attribute(o.table, 0, 5, o.counts[0, :1024]),
    "match_rules": lambda o, i: k.match_rules(o.table[0], 10, _FIRST_RULES, o.exclusions, _STARTS, o.matches),
    "score_list": lambda o, i: k.score_list(
        o.table[0], 10, _FIRST_RULES, o.matches, o.counts[0], 0, o.alive, o.counts[2, :1]
    ),
}
_loops = {}


def timed_call(name, shape=k.RECTANGLE):
    """A warmed-up function that calls the kernel `CALLS` times."""
    if name not in _loops:
        step = numba.njit((SHAPED | PLAIN)[name], inline="always")

        @numba.njit
        def loop(o):
            total = 0.0
            for i in range(CALLS):
                total += _used(step(o, i))
            return total

        _loops[name] = loop
    arguments = operands(shape)
    _loops[name](arguments)
    return lambda: _loops[name](arguments)


@numba.njit
def _used(result):
    """Keeps the compiler from dropping a call whose result nobody reads."""
    return 0.0 if result is None else 1.0 * result
