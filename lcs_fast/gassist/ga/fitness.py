"""The MDL fitness with its adaptive weight, and rule deletion."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.ga.genotype import Encoding
from lcs_fast.gassist.ga.ilas import Windows
from lcs_fast.gassist.ga.scoring import accuracy_of
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import Chromosomes, GAssistState, Progress, Score
from lcs_fast.gassist.ga.user_operators import ListScore, users_fitness
from lcs_fast.gassist.loops import fill, total
from lcs_fast.kernels.random import random_below

_DEFAULT_RULE_LENGTH = 1e-8
_PATIENCE = 10  # generations: of stalling before the weight relaxes, and of perfection before it freezes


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


@routine
def assess_offspring(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState) -> None:
    """Turn the tallies into scores, delete dead rules, and clear the tallies."""
    lists = state.lists
    progress = state.progress
    is_last = progress.generation == settings.n_generations - 1
    n_rows = total(windows.class_rows[progress.window])
    for place in range(progress.n_scored):
        row = progress.first_offspring + place
        length = lists.length[row]
        has_default = lists.default[row] >= 0
        alive = state.tallies.alive[place]
        correct = state.tallies.correct[place]
        n_explicit = theory_length = size = 0
        for position in range(length):
            rule = lists.rules[row, position]
            n_explicit += alive[position]
            theory_length += alive[position] * signed(state.decoded.theory_length[rule])
            size += signed(state.decoded.size[rule])

        score = state.scores[row]
        score.accuracy = accuracy_of(windows, correct, progress.window)
        score.n_alive = n_explicit + alive[length]
        score.theory_length = theory_length + has_default * _DEFAULT_RULE_LENGTH
        score.size = (size + has_default) * score.n_alive / length if len(encoding.numeric_words) else score.n_alive
        shown = ListScore(
            accuracy=score.accuracy,
            correct=total(correct),
            rows=n_rows,
            alive_rules=score.n_alive,
            length=length + has_default,
            theory_length=score.theory_length,
            mdl_weight=progress.mdl_weight,
            generation=progress.generation,
            mdl=settings.mdl,
            size_penalty=settings.size_penalty,
            correct_by_class=None,
            rows_by_class=None,
        )
        score.fitness = users_fitness(progress, shown, place) if progress.fitness_address else list_fitness(shown)

        if is_last or progress.generation >= settings.deletion_start:
            # Crossover needs an explicit rule, so only the last generation may lose them all.
            floor = 1 - has_default if is_last else max(settings.deletion_floor - has_default, 1)
            _delete_dead_rules(lists, state.random, row, alive, length - n_explicit, floor - n_explicit)
        fill(correct, 0)
        fill(alive[: length + 1], False)


@kernel
def _delete_dead_rules(lists: Chromosomes, random: Array, row: int, alive: Array, n_dead: int, to_spare: int) -> None:
    """Remove a list's dead rules, but for `to_spare` of them, which are drawn uniformly."""
    if to_spare >= n_dead or n_dead == 0:
        return
    n_kept = 0
    for position in range(lists.length[row]):
        keeps = alive[position]
        if to_spare > 0 and not keeps:
            keeps = random_below(random, n_dead) < to_spare
            to_spare -= keeps
            n_dead -= 1
        lists.rules[row, n_kept] = lists.rules[row, position]
        n_kept += keeps
    lists.length[row] = n_kept


@kernel
def update_weight(settings: GAssistSettings, progress: Progress, best: Score) -> None:
    """Activate the MDL weight, or relax it after a stall."""
    if progress.mdl_active:
        if progress.stall != _PATIENCE or best.accuracy == 1.0 or progress.perfect_streak >= _PATIENCE:
            return
        progress.mdl_weight *= settings.mdl_relax
    elif progress.generation >= settings.mdl_start and best.theory_length >= 1.0:
        one_rule_per_class = best.theory_length * settings.n_classes / best.n_alive
        odds = settings.mdl_ratio / (1.0 - settings.mdl_ratio)
        progress.mdl_weight = odds * exception_length(best.accuracy) / one_rule_per_class
        progress.mdl_active = True
    else:  # It is too early, or the best list has no explicit rule to measure yet.
        return
    progress.stall = 0
    progress.record_fitness = math.inf


@kernel
def update_stall(progress: Progress, best: Score) -> None:
    """Count the generations since the best fitness, and those in a row whose best list was perfect."""
    progress.stall = 1 if best.fitness < progress.record_fitness else progress.stall + 1
    progress.record_fitness = min(progress.record_fitness, best.fitness)
    if progress.mdl_active and progress.perfect_streak < _PATIENCE:
        progress.perfect_streak = progress.perfect_streak + 1 if best.accuracy == 1.0 else 0
