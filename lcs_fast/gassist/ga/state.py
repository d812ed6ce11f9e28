"""The state that compiled code works on.

Rules live in a pool and never change once scored, and an individual is a row of rule numbers. So copying an
individual is cheap, and a rule that many share is decoded once.
"""

from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array, new_record
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._compiler.simd.lanes import LANE_WORDS
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast.gassist.ga.encoding import Encoding
from lcs_fast.gassist.ga.settings import AUTO_DEFAULT, GAssistSettings

NICHE_MEMORY = 15  # generations
HISTORY = np.dtype((np.record, [(name, np.float64) for name in ("accuracy", "rules", "mean_rules", "seconds")]))


class RulePool(NamedTuple):
    genes: Array
    label: Array
    theory_length: Array
    size: Array  # 1 + intervals + nominal bits
    meaning: Array  # in the latest generation that used the rule
    fresh: Array  # made in this generation, so it has one owner, who may still change it
    last_used: Array  # the generation, plus 2


class Meanings(NamedTuple):
    """What the latest generation's rules do, without repeats, in the form that `match_rules` takes."""

    exclusions: Array
    starts: Array
    label: Array
    order: Array  # by rising number of exclusions
    length_places: Array  # scratch for that sort
    buckets: Array  # a hash table; -1 is empty


class Lists(NamedTuple):
    """Rows: two halves that take turns as parents and offspring, then one champion per stratum."""

    rules: Array
    length: Array
    default: Array
    fitness: Array  # lower is better
    accuracy: Array
    theory_length: Array
    n_alive: Array
    size: Array  # what hierarchical selection compares


class Tallies(NamedTuple):
    """What scoring some blocks finds. Each scoring thread has its own."""

    correct: Array
    alive: Array
    matches: Array
    meanings: Array  # the scored lists, with each rule replaced by the number of its meaning


class Niches(NamedTuple):
    """Scratch space for selection, and each default class's recent best accuracies."""

    pool: Array
    starts: Array
    left: Array
    selected: Array
    waiting: Array
    best_accuracy: Array


class GAssistState(NamedTuple):
    pool: RulePool
    meanings: Meanings
    lists: Lists
    tallies: Tallies
    niches: Niches
    distinct: Array
    free: Array
    progress: Any  # see `_new_progress`
    history: Array
    random: Array


def _new_progress(settings: GAssistSettings) -> Any:
    return new_record(
        generation=-1,  # the one under way; -1 is the initial population
        finished=False,
        window=0,
        first_block=0,
        end_block=0,
        best=0,  # the row of the last generation's best list
        room=0,  # the most rules that a list of the next generation can have
        n_scored=0,  # lists in the generation, with the copies of champions
        n_distinct=0,  # their distinct rules
        n_meanings=0,
        pool_end=0,  # no rule from here on has been used
        n_free=0,  # unused rules before that
        niching=settings.default_class == AUTO_DEFAULT,
        mdl_active=False,
        mdl_weight=0.0,
        record_fitness=np.inf,  # since the weight last changed
        stall=0,  # generations since that record
        perfect_streak=0,
        n_given=0,  # the user's lists in the initial population
        fitness_plug=0,  # the addresses of the user's operators, if any
        edit_plug=0,
        running=-1,  # which of them is at work
    )


def new_state(settings: GAssistSettings, encoding: Encoding, n_weights: int, width: int, random: Array) -> GAssistState:
    """An empty state whose lists can hold `width` rules."""
    size, classes = settings.population_size, settings.n_classes
    half = size + max(2, settings.n_strata)
    rows = 2 * half + settings.n_strata
    n_rules, words = (2 * size + settings.n_strata) * width, int(encoding.first_word[-1])
    most_scored = min(half * width, n_rules)
    most_exclusions = int(((np.where(encoding.n_values, encoding.n_values, settings.max_intervals) + 1) // 2).sum())
    must_fit_in_memory(
        n_rules * (8 * words + 30) + most_scored * (8 * most_exclusions + 170),
        f"population_size={size:,} with lists of up to {width:,} rules",
        "lower population_size, initial_rules or max_rules",
    )

    def whole(*shape: int) -> Array:
        return np.zeros(shape, np.int64)

    def uncleared(*shape: int) -> Array:  # these are sized for the worst case, and unused parts then cost nothing
        return np.empty(shape, np.uint32)

    return GAssistState(
        RulePool(
            aligned_array((n_rules, words), np.int64, np.empty),
            uncleared(n_rules),
            uncleared(n_rules),
            uncleared(n_rules),
            uncleared(n_rules),
            np.zeros(n_rules, bool),
            uncleared(n_rules),
        ),
        Meanings(
            uncleared(most_scored * most_exclusions, 2),
            np.empty(most_scored + 1, np.int64),
            uncleared(most_scored),
            uncleared(most_scored),
            whole(most_exclusions + 1),
            np.empty(2 << most_scored.bit_length(), np.int32),
        ),
        Lists(
            uncleared(rows, width),
            whole(rows),
            whole(rows),
            np.zeros(rows),
            np.zeros(rows),
            np.zeros(rows),
            whole(rows),
            np.zeros(rows),
        ),
        Tallies(
            whole(half, n_weights),
            np.zeros((half, width + 1), bool),
            aligned_array((most_scored, LANE_WORDS), np.uint64, np.empty),
            uncleared(half, width),
        ),
        Niches(
            uncleared(size),
            whole(classes + 1),
            whole(classes),
            uncleared(size),
            whole(classes + 1),
            np.zeros((NICHE_MEMORY, classes)),
        ),
        uncleared(n_rules + 1),
        uncleared(n_rules + 1),
        _new_progress(settings),
        np.zeros(settings.n_generations, HISTORY),
        random,
    )


def widened(settings: GAssistSettings, encoding: Encoding, state: GAssistState) -> GAssistState:
    """The same state between two generations, with room for lists twice as long."""
    width = 2 * state.lists.rules.shape[1]
    wider = new_state(settings, encoding, state.tallies.correct.shape[1], width, state.random)
    pool = [field[: state.progress.pool_end] for field in (*state.pool, state.free)]
    for old, new in zip((*pool, *state.lists), (*wider.pool, wider.free, *wider.lists), strict=True):
        new[tuple(map(slice, old.shape))] = old
    return wider._replace(niches=state.niches, progress=state.progress, history=state.history)
