"""Scoring, the MDL fitness with its adaptive weight, and rule deletion."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast._compiler.simd.memory import prefetch_words
from lcs_fast.gassist.buffers import (
    BEST,
    GENERATION,
    MDL_ACTIVE,
    MDL_WEIGHT,
    N_MEANINGS,
    N_SCORED,
    PERFECT_STREAK,
    RECORD,
    STALL,
    Encoding,
    GAssistSettings,
    GAssistState,
    Lists,
    Tallies,
    Windows,
)
from lcs_fast.gassist.population import offspring_row
from lcs_fast.kernels.decision_lists import match_rules, score_list
from lcs_fast.kernels.random import random_below

_DEFAULT_RULE_LENGTH = 1e-8
_COLUMNS_AHEAD = 4  # per list
_PATIENCE = 10  # generations: of stalling before W relaxes, and of perfection before it freezes


@routine
def score_blocks(
    encoding: Encoding, table: Array, state: GAssistState, tallies: Tallies, needed: Array, first_row: int, n_lists: int
) -> None:
    """Add the blocks of `table` to the tallies of `n_lists` lists, whose rules have the meanings in `needed`."""
    meanings, lists, label_column = state.meanings, state.lists, encoding.first_column[len(encoding.n_values)]
    for i in range(n_lists):
        for position in range(lists.length[first_row + i]):
            tallies.meanings[i, position] = state.pool.meaning[lists.rules[first_row + i, position]]
    for index in range(len(table)):
        block, upcoming = table[index], table[min(index + 1, len(table) - 1)]
        match_rules(block, label_column, needed, meanings.exclusions, meanings.starts, tallies.matches)
        for i in range(n_lists):
            # Matching reads columns in no order, so fetch the next block's meanwhile.
            for column in range(_COLUMNS_AHEAD * i, min(_COLUMNS_AHEAD * (i + 1), len(upcoming))):
                prefetch_words(upcoming[column])
            row = first_row + i
            ordered = tallies.meanings[i, : lists.length[row]]
            score_list(
                block,
                label_column,
                ordered,
                tallies.matches,
                meanings.label,
                lists.default[row],
                tallies.alive[i],
                tallies.correct[i],
            )


@kernel
def score_offspring(encoding: Encoding, table: Array, state: GAssistState, tallies: Tallies) -> None:
    needed = state.meanings.order[: state.counts[N_MEANINGS]]
    score_blocks(encoding, table, state, tallies, needed, offspring_row(state), state.counts[N_SCORED])


@kernel
def take_accuracy(windows: Windows, correct: Array, window: int) -> float:
    """The accuracy that a row of tallies shows, which is cleared."""
    weighted = 0.0
    for label in range(len(correct)):
        weighted += windows.class_weights[label] * correct[label]
        correct[label] = 0
    total = windows.total_weight[window]
    return weighted / total if weighted < total * (1 - 1e-12) else 1.0


@kernel
def exception_length(accuracy: float) -> float:
    return 105.0 - 100.0 * accuracy


@kernel
def fitness_of(settings: GAssistSettings, weight: float, accuracy: float, theory_length: float, n_alive: int) -> float:
    base = 1.0 - 0.025 * max(settings.size_penalty - n_alive, 0)
    penalty = base * base if base > 0.0 else 0.01 * 0.01
    if not settings.mdl:
        return -accuracy * accuracy * penalty
    return (weight * theory_length + exception_length(accuracy)) / penalty


@kernel
def delete_dead_rules(lists: Lists, random: Array, row: int, alive: Array, n_dead: int, floor: int) -> None:
    """Remove the dead rules, but for a uniformly drawn few that are needed to keep `floor` explicit rules."""
    to_spare, kept = floor - (lists.length[row] - n_dead), 0
    if to_spare >= n_dead or n_dead == 0:
        return
    for position in range(lists.length[row]):
        keep = alive[position]
        if to_spare > 0 and not keep:
            keep = random_below(random, n_dead) < to_spare
            to_spare, n_dead = to_spare - keep, n_dead - 1
        lists.rules[row, kept] = lists.rules[row, position]
        kept += keep
    lists.length[row] = kept


@routine
def assess_offspring(
    settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState, window: int
) -> None:
    """Turn the tallies into fitness, delete dead rules, and clear the tallies."""
    pool, lists, generation = state.pool, state.lists, state.counts[GENERATION]
    last = generation == settings.n_generations - 1
    for i in range(state.counts[N_SCORED]):
        row, alive = offspring_row(state) + i, state.tallies.alive[i]
        length, has_default = lists.length[row], lists.default[row] >= 0
        explicit = theory = size = 0
        for position in range(length):
            rule = lists.rules[row, position]
            explicit += alive[position]
            theory += alive[position] * signed(pool.theory_length[rule])
            size += signed(pool.size[rule])
        n_alive = lists.n_alive[row] = explicit + alive[length]
        lists.theory_length[row] = theory + has_default * _DEFAULT_RULE_LENGTH
        lists.size[row] = (size + has_default) * n_alive / length if len(encoding.numeric) else n_alive
        accuracy = lists.accuracy[row] = take_accuracy(windows, state.tallies.correct[i], window)
        lists.fitness[row] = fitness_of(settings, state.reals[MDL_WEIGHT], accuracy, lists.theory_length[row], n_alive)
        if last or generation >= settings.deletion_start:
            # Crossover needs an explicit rule, so only the last generation may lose them all.
            floor = 1 - has_default if last else max(settings.deletion_floor - has_default, 1)
            delete_dead_rules(lists, state.random, row, alive, length - explicit, floor)
        for position in range(length + 1):
            alive[position] = False


@kernel
def update_weight(settings: GAssistSettings, state: GAssistState) -> None:
    """Activate the MDL weight, or relax it after a stall."""
    lists, counts, best = state.lists, state.counts, state.counts[BEST]
    if counts[MDL_ACTIVE]:
        if counts[STALL] != _PATIENCE or lists.accuracy[best] == 1.0 or counts[PERFECT_STREAK] >= _PATIENCE:
            return
        state.reals[MDL_WEIGHT] *= settings.mdl_relax
    elif counts[GENERATION] >= settings.mdl_start and lists.theory_length[best] >= 1.0:
        one_rule_per_class = lists.theory_length[best] * settings.n_classes / lists.n_alive[best]
        odds = settings.mdl_ratio / (1.0 - settings.mdl_ratio)
        state.reals[MDL_WEIGHT] = odds * exception_length(lists.accuracy[best]) / one_rule_per_class
        counts[MDL_ACTIVE] = True
    else:  # too early, or the best list has no explicit rule to measure yet
        return
    counts[STALL], state.reals[RECORD] = 0, math.inf


@kernel
def update_stall(state: GAssistState) -> None:
    counts, best = state.counts, state.counts[BEST]
    improved = state.lists.fitness[best] < state.reals[RECORD]
    counts[STALL] = 1 if improved else counts[STALL] + 1
    state.reals[RECORD] = min(state.reals[RECORD], state.lists.fitness[best])
    if counts[MDL_ACTIVE] and counts[PERFECT_STREAK] < _PATIENCE:
        counts[PERFECT_STREAK] = counts[PERFECT_STREAK] + 1 if state.lists.accuracy[best] == 1.0 else 0
