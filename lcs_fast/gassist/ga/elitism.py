"""Elitism under windowing: each stratum keeps a champion."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import routine
from lcs_fast.gassist.ga.pool import copy_list
from lcs_fast.gassist.ga.selection import advantage
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import Chromosomes, Progress

_BEST = 1.0
_WORST = -1.0


@routine
def enter_champions(settings: GAssistSettings, lists: Chromosomes) -> None:
    """Append the champions of this stratum and the previous one to the offspring; at the end, all champions."""
    progress = lists.progress
    progress.n_scored = settings.population_size
    for back in range(settings.n_strata if progress.window == settings.n_strata else 2):
        champion = progress.first_champion + (progress.window - back) % settings.n_strata
        if lists.length[champion]:
            copy_list(lists, champion, progress.first_offspring + progress.n_scored)
            progress.n_scored += 1


@routine
def apply_elitism(settings: GAssistSettings, lists: Chromosomes, scores: Array) -> None:
    """Put the scored champions in the place of the worst offspring, and find the best list and the new champion."""
    progress = lists.progress
    size = settings.population_size
    if progress.window == settings.n_strata:
        progress.best = _extreme(settings, progress, scores, progress.n_scored, _BEST)
        return
    entered = progress.first_offspring + size  # A stratum's own champion, if it has one, was entered first.
    for row in range(entered, progress.first_offspring + progress.n_scored):
        worst = _extreme(settings, progress, scores, size, _WORST)
        copy_list(lists, row, worst)
        scores[worst] = scores[row]
    progress.best = _extreme(settings, progress, scores, size, _BEST)
    champion = progress.first_champion + progress.window
    is_better = advantage(settings, progress.generation, scores[progress.best], scores[entered]) > 0
    if settings.elitism and (is_better or not lists.length[champion]):
        copy_list(lists, progress.best, champion)


@routine
def _extreme(settings: GAssistSettings, progress: Progress, scores: Array, count: int, sign: float) -> int:
    """Return the row of the best or the worst of the generation's first `count` lists; the earliest on a tie."""
    chosen = progress.first_offspring
    for row in range(chosen + 1, chosen + count):
        if sign * advantage(settings, progress.generation, scores[row], scores[chosen]) > 0.0:
            chosen = row
    return chosen
