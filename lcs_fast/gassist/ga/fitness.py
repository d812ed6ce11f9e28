"""The MDL fitness with its adaptive weight, and rule deletion."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.data.ilas import Windows
from lcs_fast.gassist.ga.encoding import Encoding
from lcs_fast.gassist.ga.plugs import users_fitness
from lcs_fast.gassist.ga.pool import offspring_row
from lcs_fast.gassist.ga.scoring import accuracy_of, clear_tallies
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import GAssistState, Lists
from lcs_fast.gassist.ga.views import ListScore
from lcs_fast.kernels.random import random_below

_DEFAULT_RULE_LENGTH = 1e-8
_PATIENCE = 10  # generations: of stalling before W relaxes, and of perfection before it freezes


@kernel
def exception_length(accuracy: float) -> float:
    return 105.0 - 100.0 * accuracy


@kernel
def list_fitness(score: ListScore) -> float:
    """The built-in fitness: the description length of the rules and their errors, or else minus the squared accuracy.

    Either is made worse if fewer than `size_penalty` rules are alive.
    """
    base = 1.0 - 0.025 * max(score.size_penalty - score.alive_rules, 0)
    penalty = base * base if base > 0.0 else 0.01 * 0.01
    if not score.mdl:
        return -score.accuracy * score.accuracy * penalty
    return (score.mdl_weight * score.theory_length + exception_length(score.accuracy)) / penalty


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
def assess_offspring(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState) -> None:
    """Turn the tallies into fitness, delete dead rules, and clear the tallies."""
    pool, lists, progress, generation = state.pool, state.lists, state.progress, state.progress.generation
    last = generation == settings.n_generations - 1
    for i in range(state.progress.n_scored):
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
        lists.accuracy[row] = accuracy_of(windows, state.tallies.correct[i], progress.window)
        correct = 0
        for count in state.tallies.correct[i]:
            correct += count
        score = ListScore(
            accuracy=lists.accuracy[row],
            correct=correct,
            rows=windows.n_rows[progress.window],
            alive_rules=n_alive,
            length=length + has_default,
            theory_length=lists.theory_length[row],
            mdl_weight=progress.mdl_weight,
            generation=generation,
            mdl=settings.mdl,
            size_penalty=settings.size_penalty,
            correct_by_class=None,
            rows_by_class=None,
        )
        lists.fitness[row] = users_fitness(progress, score, i) if progress.fitness_plug else list_fitness(score)
        if last or generation >= settings.deletion_start:
            # Crossover needs an explicit rule, so only the last generation may lose them all.
            floor = 1 - has_default if last else max(settings.deletion_floor - has_default, 1)
            delete_dead_rules(lists, state.random, row, alive, length - explicit, floor)
        clear_tallies(state.tallies, i, length)


@kernel
def update_weight(settings: GAssistSettings, state: GAssistState) -> None:
    """Activate the MDL weight, or relax it after a stall."""
    lists, progress, best = state.lists, state.progress, state.progress.best
    if progress.mdl_active:
        if progress.stall != _PATIENCE or lists.accuracy[best] == 1.0 or progress.perfect_streak >= _PATIENCE:
            return
        state.progress.mdl_weight *= settings.mdl_relax
    elif progress.generation >= settings.mdl_start and lists.theory_length[best] >= 1.0:
        one_rule_per_class = lists.theory_length[best] * settings.n_classes / lists.n_alive[best]
        odds = settings.mdl_ratio / (1.0 - settings.mdl_ratio)
        state.progress.mdl_weight = odds * exception_length(lists.accuracy[best]) / one_rule_per_class
        progress.mdl_active = True
    else:  # too early, or the best list has no explicit rule to measure yet
        return
    progress.stall, state.progress.record_fitness = 0, math.inf


@kernel
def update_stall(state: GAssistState) -> None:
    progress, best = state.progress, state.progress.best
    improved = state.lists.fitness[best] < state.progress.record_fitness
    progress.stall = 1 if improved else progress.stall + 1
    state.progress.record_fitness = min(state.progress.record_fitness, state.lists.fitness[best])
    if progress.mdl_active and progress.perfect_streak < _PATIENCE:
        progress.perfect_streak = progress.perfect_streak + 1 if state.lists.accuracy[best] == 1.0 else 0
