"""Adding and deleting classifiers, with the index, the wheel and the hash table kept in step."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import ALL_BITS, signed, trailing_zeros
from lcs_fast.kernels.index import index_insert, index_remove, word_place
from lcs_fast.kernels.random import random_uniform
from lcs_fast.kernels.roulette import deletion_vote, resum_range, set_vote, spin_wheel, stored_votes
from lcs_fast.xcsf.buffers import (
    COPIES,
    FITNESS_SUM,
    FREE_WORD,
    MACROCLASSIFIERS,
    WHEEL_MEAN,
    Classifiers,
    XCSFSettings,
    XCSFState,
)
from lcs_fast.xcsf.conditions import condition_hash, same_condition
from lcs_fast.xcsf.predictors import reset_gains

# The wheel assumes a mean fitness this much too high. More means rarer rebuilds and more rejected draws.
_HEADROOM = 1.04
_MOST_REJECTIONS = 100_000


@kernel
def vote_of(settings: XCSFSettings, pop: Classifiers, slot: int, mean_fitness: float) -> float:
    return deletion_vote(
        pop.set_size[slot],
        pop.numerosity[slot],
        pop.fitness[slot],
        pop.experience[slot],
        mean_fitness,
        settings.theta_del,
        settings.delta,
    )


@kernel
def refresh_vote(settings: XCSFSettings, state: XCSFState, slot: int) -> None:
    set_vote(state.wheel, slot, vote_of(settings, state.classifiers, slot, state.totals[WHEEL_MEAN]))


@kernel
def used_slots(settings: XCSFSettings, state: XCSFState) -> int:
    return min(64 * state.index.used_words[0], settings.population_size)


@routine
def rebuild_wheel(settings: XCSFSettings, pop: Classifiers, wheel: Array, slots: int, mean: float) -> None:
    base = stored_votes(wheel)
    for slot in range(slots):
        wheel[base + slot] = vote_of(settings, pop, slot, mean)
    resum_range(wheel, base, base + slots - 1)


@kernel
def copy_genes(pop: Classifiers, source: int, target: int) -> None:
    """Copy the condition and the weights."""
    for axis in range(pop.centres.shape[1]):
        pop.centres[target, axis] = pop.centres[source, axis]
        pop.stretches[target, axis] = pop.stretches[source, axis]
    for pair in range(pop.angles.shape[1]):
        pop.angles[target, pair] = pop.angles[source, pair]
    for i in range(pop.rotations.shape[1]):
        for j in range(pop.rotations.shape[1]):
            pop.rotations[target, i, j] = pop.rotations[source, i, j]
    for output in range(pop.weights.shape[1]):
        for i in range(pop.weights.shape[2]):
            pop.weights[target, output, i] = pop.weights[source, output, i]


@kernel
def _bucket_of(state: XCSFState, slot: int) -> int:
    return signed(state.hashes[slot]) & (len(state.buckets) - 1)


@kernel
def find_identical(state: XCSFState, slot: int) -> int:
    """A classifier in the population with the condition of `slot`, or -1."""
    digest = state.hashes[slot] = condition_hash(state.classifiers, slot)
    other = state.buckets[_bucket_of(state, slot)]
    while other >= 0 and not (state.hashes[other] == digest and same_condition(state.classifiers, other, slot)):
        other = state.chain[other]
    return other


@kernel
def register(settings: XCSFSettings, state: XCSFState, slot: int) -> None:
    """Enter a filled slot in the index and the hash table."""
    pop = state.classifiers
    index_insert(state.index, settings.shape, pop.centres, pop.stretches, pop.rotations, slot)
    state.hashes[slot] = condition_hash(pop, slot)
    bucket = _bucket_of(state, slot)
    state.chain[slot] = state.buckets[bucket]
    state.buckets[bucket] = slot


@kernel
def add_classifier(settings: XCSFSettings, state: XCSFState, source: int) -> int:
    """Move a new classifier from a spare slot to the lowest free one, which keeps the population dense."""
    pop, word = state.classifiers, state.counts[FREE_WORD]
    while state.index.live[word_place(word)] == ALL_BITS:
        word += 1
    state.counts[FREE_WORD] = word
    slot = 64 * word + trailing_zeros(~state.index.live[word_place(word)])
    copy_genes(pop, source, slot)
    reset_gains(settings, pop, slot)
    pop.fitness[slot], pop.error[slot] = pop.fitness[source], pop.error[source]
    pop.set_size[slot], pop.time_stamp[slot] = pop.set_size[source], pop.time_stamp[source]
    pop.numerosity[slot], pop.experience[slot] = 1, 0
    register(settings, state, slot)
    refresh_vote(settings, state, slot)
    state.counts[COPIES] += 1
    state.counts[MACROCLASSIFIERS] += 1
    state.totals[FITNESS_SUM] += pop.fitness[slot]
    return slot


@kernel
def release(state: XCSFState, slot: int) -> None:
    """Free the slot of a classifier that has no copies left."""
    index_remove(state.index, slot)
    bucket = _bucket_of(state, slot)
    if state.buckets[bucket] == slot:
        state.buckets[bucket] = state.chain[slot]
    else:
        before = state.buckets[bucket]
        while state.chain[before] != slot:
            before = state.chain[before]
        state.chain[before] = state.chain[slot]
    state.classifiers.experience[slot] = 0  # so that a stale match set cannot offer it as a subsumer
    state.counts[MACROCLASSIFIERS] -= 1
    state.counts[FREE_WORD] = min(state.counts[FREE_WORD], slot >> 6)
    state.totals[FITNESS_SUM] -= state.classifiers.fitness[slot]


@kernel
def _draw_victim(settings: XCSFSettings, state: XCSFState, mean: float, taken: int) -> int:
    """A vote only grows with the mean fitness, so rejecting the excess gives eq. 7 exactly."""
    for _ in range(_MOST_REJECTIONS):
        slot = spin_wheel(state.random, state.wheel)
        stored = state.wheel[stored_votes(state.wheel) + slot]
        if random_uniform(state.random) * stored <= vote_of(settings, state.classifiers, slot, mean):
            return slot
    return _draw_exactly(settings, state, mean, taken)


@routine
def _draw_exactly(settings: XCSFSettings, state: XCSFState, mean: float, taken: int) -> int:
    """A stored vote can be 1/δ times too high. `taken` has lost its last copy to the first draw, or is -1."""
    state.totals[WHEEL_MEAN] = mean
    rebuild_wheel(settings, state.classifiers, state.wheel, used_slots(settings, state), mean)
    if taken >= 0:
        set_vote(state.wheel, taken, 0.0)
    return spin_wheel(state.random, state.wheel)


@kernel
def make_room(settings: XCSFSettings, state: XCSFState, newcomers: int) -> None:
    """Delete copies by roulette until one or two newcomers fit. Both draws see the same votes."""
    excess = state.counts[COPIES] + newcomers - settings.population_size
    if excess <= 0:
        return
    pop = state.classifiers
    mean = max(state.totals[FITNESS_SUM], 1e-300) / state.counts[COPIES]
    if not mean <= state.totals[WHEEL_MEAN] <= mean * _HEADROOM * _HEADROOM:
        state.totals[WHEEL_MEAN] = mean * _HEADROOM
        rebuild_wheel(settings, pop, state.wheel, used_slots(settings, state), mean * _HEADROOM)
    first, last, taken = 0, 0, -1
    for draw in range(excess):
        last = _draw_victim(settings, state, mean, taken)
        first = last if draw == 0 else first
        if pop.numerosity[last] == 1:
            set_vote(state.wheel, last, 0.0)
            taken = last
    for draw in range(excess):
        slot = first if draw == 0 else last
        pop.numerosity[slot] -= 1
        if pop.numerosity[slot] == 0:
            release(state, slot)
        if pop.numerosity[slot] > 0 or first == last:
            refresh_vote(settings, state, slot)
    state.counts[COPIES] -= excess
