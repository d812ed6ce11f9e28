"""The state that compiled code works on.

Rules live in a pool and never change once scored, and an individual is a row of rule numbers. So copying an
individual is cheap, and a rule that many share is decoded once.
"""

from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._compiler.simd.lanes import LANE_WORDS
from lcs_fast._compiler.simd.memory import aligned_array

# Raise this whenever a seed's result changes, so that sweeps stop reusing stored runs. A test enforces it.
ALGORITHM_VERSION = 1

RANDOM, SMART, CLASSWISE = range(3)
NO_DEFAULT, AUTO_DEFAULT = -1, -2
NICHE_MEMORY = 15  # generations

# Positions in GAssistState.counts.
(
    GENERATION,  # the one under way; -1 is the initial population
    BRED,  # it waits for its scores
    FINISHED,
    BEST,  # the row of the last generation's best list
    N_SCORED,  # lists in the generation, with the copies of champions
    N_DISTINCT,  # their distinct rules
    N_MEANINGS,
    FIRST_BLOCK,
    END_BLOCK,
    POOL_END,  # no rule from here on has been used
    N_FREE,  # unused rules before that
    LONGEST,
    NICHING,
    MDL_ACTIVE,
    STALL,
    PERFECT_STREAK,
) = range(16)
# Positions in GAssistState.reals.
MDL_WEIGHT, RECORD = range(2)


class GAssistSettings(NamedTuple):
    """`GAssistParams` with every field a number."""

    n_classes: int
    default_class: int  # or NO_DEFAULT or AUTO_DEFAULT
    initialisation: int
    most_explicit_rules: int
    population_size: int
    n_generations: int
    n_strata: int
    stop_when_perfect: bool
    initial_rules: int
    one_probability: float
    tournament_size: int
    crossover_rate: float
    mutation_rate: float
    elitism: bool
    hierarchical_start: int
    hierarchical_threshold: float
    mdl: bool
    mdl_start: int
    mdl_ratio: float
    mdl_relax: float
    size_penalty: int
    deletion_start: int
    deletion_floor: int
    max_intervals: int
    split_rate: float
    merge_rate: float
    reinitialise_begin: float
    reinitialise_end: float


class Encoding(NamedTuple):
    """Where each attribute's test lies in a rule's genes and in the packed table."""

    first_word: Array  # (A + 1,)
    first_bit: Array  # (A + 1,): nominal bits before each attribute
    first_column: Array  # (A + 1,); the last is the label's
    n_values: Array  # (A,): 0 for a numeric attribute
    numeric: Array  # the numeric attributes
    start_bits: Array  # (words,): the bits that mark where intervals start; none in a nominal word
    grid_bins: Array  # (words, grids); a nominal word has one grid, whose bins are its values
    grid_columns: Array  # (words, grids, bins + 1): the column at which each bin starts


class Windows(NamedTuple):
    """The packed training set. Each stratum is a run of blocks."""

    table: Array
    blocks_per_stratum: int
    class_weights: Array  # (1,) if unweighted
    total_weight: Array  # of each stratum, and then of the whole set
    rows_by_class: Array  # positions in the table
    class_starts: Array  # (C + 1,)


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
    counts: Array
    reals: Array
    random: Array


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
    counts = np.zeros(PERFECT_STREAK + 1, np.int64)
    counts[[GENERATION, NICHING]] = -1, settings.default_class == AUTO_DEFAULT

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
        counts,
        np.array([0.0, np.inf]),
        random,
    )


def widened(settings: GAssistSettings, encoding: Encoding, state: GAssistState) -> GAssistState:
    """The same state between two generations, with room for lists twice as long."""
    width = 2 * state.lists.rules.shape[1]
    wider = new_state(settings, encoding, state.tallies.correct.shape[1], width, state.random)
    pool = [field[: state.counts[POOL_END]] for field in (*state.pool, state.free)]
    for old, new in zip((*pool, *state.lists), (*wider.pool, wider.free, *wider.lists), strict=True):
        new[tuple(map(slice, old.shape))] = old
    return wider._replace(niches=state.niches, counts=state.counts, reals=state.reals)
