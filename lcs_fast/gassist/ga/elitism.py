"""Elitism under windowing: each stratum keeps a champion."""

from lcs_fast._compiler.jit import routine
from lcs_fast.gassist.ga.pool import champion_row, copy_scored, offspring_row
from lcs_fast.gassist.ga.selection import advantage, extreme
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import GAssistState


@routine
def enter_champions(settings: GAssistSettings, state: GAssistState) -> None:
    """Append the champions of this stratum and the previous one to the offspring; at the end, all champions."""
    count, window = settings.population_size, state.progress.window
    for back in range(settings.n_strata if window == settings.n_strata else 2):
        champion = champion_row(state, (window - back) % settings.n_strata)
        if state.lists.length[champion]:
            copy_scored(state.lists, champion, offspring_row(state) + count)
            count += 1
    state.progress.n_scored = count


@routine
def apply_elitism(settings: GAssistSettings, state: GAssistState) -> None:
    lists, size, first, window = state.lists, settings.population_size, offspring_row(state), state.progress.window
    if window == settings.n_strata:
        state.progress.best = extreme(settings, state, first, state.progress.n_scored, 1.0)
        return
    for row in range(first + size, first + state.progress.n_scored):
        copy_scored(lists, row, extreme(settings, state, first, size, -1.0))
    best = state.progress.best = extreme(settings, state, first, size, 1.0)
    champion = champion_row(state, window)
    # A stratum's champion, if it has one, was entered first and so is scored in the row after the offspring.
    beaten = not lists.length[champion] or advantage(settings, lists, state.progress.generation, best, first + size) > 0
    if settings.elitism and beaten:
        copy_scored(lists, best, champion)
