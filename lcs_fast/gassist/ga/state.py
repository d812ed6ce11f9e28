"""The state that the compiled generation works on.

Rules live in a pool and never change once scored, and a list is a row of rule numbers. So copying a list is cheap, and
a rule that many share is decoded once. The rows are two halves, which take turns as parents and as offspring, and then
one champion for each stratum.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array, new_record
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._compiler.bundles import bundled
from lcs_fast._compiler.simd.lanes import LANE_WORDS
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast.gassist.ga.genotype import Encoding
from lcs_fast.gassist.ga.settings import AUTO_DEFAULT, GAssistSettings
from lcs_fast.gassist.history import N_COLUMNS

NICHE_MEMORY = 15  # generations


@dataclass
class Progress:
    """The fields of the record that holds a run's counters, with their first values."""

    niching: bool
    first_offspring: int  # rows
    first_champion: int
    first_parent: int = 0
    generation: int = -1  # the one under way; -1 is the initial population
    finished: bool = False
    window: int = 0
    first_block: int = 0
    best: int = 0  # the row of the last generation's best list
    most_rules: int = 0  # in a list of the next generation
    n_given: int = 0  # the user's lists in the initial population
    n_scored: int = 0  # the lists of the generation, with the copies of champions
    n_distinct: int = 0  # their distinct rules
    n_phenotypes: int = 0
    pool_end: int = 0  # No rule from here on has been used.
    n_free: int = 0  # the unused rules before that
    mdl_active: bool = False
    mdl_weight: float = 0.0
    record_fitness: float = math.inf  # since the weight last changed
    stall: int = 0  # the generations since that record
    perfect_streak: int = 0
    fitness_address: int = 0  # of the user's operator, if there is one
    edit_address: int = 0
    running_operator: int = -1


class Chromosomes(NamedTuple):
    """The lists and their pool of rules. This is all that variation changes, and all that a user's edit can reach."""

    rules: Array  # (rows, positions): numbers in the pool
    length: Array  # of each row, without the default rule
    default: Array
    genes: Array  # (pool, words)
    label: Array
    fresh: Array  # A rule that was made in this generation has one owner, who may still change it.
    last_used: Array  # the generation, plus 2
    free: Array  # a stack of unused rules
    progress: Progress


class Score:
    """The fields of the record that scoring writes for each row."""

    fitness: float  # Lower is better.
    accuracy: float
    theory_length: float
    n_alive: int
    size: float  # what hierarchical selection compares


class Decoded(NamedTuple):
    """The distinct rules of the latest generation, and what each rule of the pool was last decoded to."""

    distinct: Array
    theory_length: Array
    size: Array  # 1 + intervals + nominal bits
    phenotype: Array


class Phenotypes(NamedTuple):
    """What the latest generation's rules do, without repeats, in the form that `match_rules` takes."""

    exclusions: Array
    starts: Array
    length: Array  # the number of exclusions
    label: Array
    order: Array  # by rising length
    length_starts: Array  # scratch space for that sort
    buckets: Array  # a hash table; -1 is empty


class Tallies(NamedTuple):
    """What scoring some blocks finds. Each scoring thread has its own."""

    correct: Array
    alive: Array
    matches: Array
    phenotypes: Array  # the scored lists, with each rule replaced by the number of its phenotype


class Niches(NamedTuple):
    """Scratch space for selection, and each default class's recent best accuracies."""

    members: Array  # the parents, by niche
    starts: Array
    left: Array  # the members of each niche that have not been drawn yet
    selected: Array
    waiting: Array
    best_accuracy: Array


@bundled
class GAssistState(NamedTuple):
    lists: Chromosomes
    scores: Array  # of `Score`
    decoded: Decoded
    phenotypes: Phenotypes
    tallies: Tallies
    niches: Niches
    progress: Progress
    history: Array
    random: Array


def new_state(settings: GAssistSettings, encoding: Encoding, n_weights: int, width: int, random: Array) -> GAssistState:
    """Return an empty state whose lists can hold `width` rules."""
    size = settings.population_size
    n_classes = settings.n_classes
    half = size + max(2, settings.n_strata)
    n_rows = 2 * half + settings.n_strata
    n_rules = n_rows * width
    n_words = len(encoding.start_bits)
    most_scored = half * width
    most_parts = np.where(encoding.n_values, encoding.n_values, settings.max_intervals)
    most_exclusions = int(((most_parts + 1) // 2).sum())
    must_fit_in_memory(
        n_rules * (8 * n_words + 30) + most_scored * (8 * most_exclusions + 170),
        f"population_size={size:,} with lists of up to {width:,} rules",
        "lower population_size, initial_rules or max_rules",
    )
    progress = new_record(**vars(Progress(settings.default_class == AUTO_DEFAULT, half, 2 * half)))
    return GAssistState(
        Chromosomes(
            rules=_uncleared(n_rows, width),
            length=_counters(n_rows),
            default=_counters(n_rows),
            genes=aligned_array((n_rules, n_words), np.int64, np.empty),
            label=_uncleared(n_rules),
            fresh=np.zeros(n_rules, bool),
            last_used=_uncleared(n_rules),
            free=_uncleared(n_rules + 1),
            progress=progress,
        ),
        np.zeros(n_rows, (np.record, list(Score.__annotations__.items()))),
        Decoded(*_uncleared(len(Decoded._fields), n_rules + 1)),
        Phenotypes(
            exclusions=_uncleared(most_scored * most_exclusions, 2),
            starts=_counters(most_scored + 1),
            length=_uncleared(most_scored),
            label=_uncleared(most_scored),
            order=_uncleared(most_scored),
            length_starts=_counters(most_exclusions + 1),
            buckets=np.empty(2 << most_scored.bit_length(), np.int32),
        ),
        new_tallies(half, width, n_weights),
        Niches(
            members=_uncleared(size),
            starts=_counters(n_classes + 1),
            left=_counters(n_classes),
            selected=_uncleared(size),
            waiting=_counters(n_classes + 1),
            best_accuracy=np.zeros((NICHE_MEMORY, n_classes)),
        ),
        progress,
        np.zeros((settings.n_generations, N_COLUMNS)),
        random,
    )


def new_tallies(n_lists: int, width: int, n_weights: int) -> Tallies:
    return Tallies(
        correct=_counters(n_lists, n_weights),
        alive=np.zeros((n_lists, width + 1), bool),
        matches=aligned_array((n_lists * width, LANE_WORDS), np.uint64, np.empty),
        phenotypes=_uncleared(n_lists, width),
    )


def widened(settings: GAssistSettings, encoding: Encoding, state: GAssistState) -> GAssistState:
    """Return the same state between two generations, with room for lists twice as long."""
    wider = new_state(settings, encoding, state.tallies.correct.shape[1], 2 * state.lists.rules.shape[1], state.random)
    size = max(state.progress.pool_end, len(state.scores))  # The end of the pool is large and unused.
    for old, new in zip(state.lists[:-1], wider.lists[:-1], strict=True):
        new[tuple(map(slice, old[:size].shape))] = old[:size]
    lists = wider.lists._replace(progress=state.progress)
    return state._replace(lists=lists, decoded=wider.decoded, phenotypes=wider.phenotypes, tallies=wider.tallies)


def _counters(*shape: int) -> Array:
    return np.zeros(shape, np.int64)


def _uncleared(*shape: int) -> Array:
    """These are sized for the worst case, and the parts that stay unused then cost nothing."""
    return np.empty(shape, np.uint32)
