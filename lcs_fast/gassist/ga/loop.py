"""The generation. Python calls its three steps one by one only for a window that it scores in pieces."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, routine
from lcs_fast.gassist.data.ilas import Windows, open_window
from lcs_fast.gassist.ga.decoding import decode_rules
from lcs_fast.gassist.ga.elitism import apply_elitism, enter_champions
from lcs_fast.gassist.ga.encoding import Encoding
from lcs_fast.gassist.ga.fitness import assess_offspring, update_stall, update_weight
from lcs_fast.gassist.ga.initialisation import initialise
from lcs_fast.gassist.ga.plugs import users_edit
from lcs_fast.gassist.ga.pool import collect_rules, offspring_row
from lcs_fast.gassist.ga.scoring import is_perfect, score_blocks
from lcs_fast.gassist.ga.selection import select_parents, update_niching
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import GAssistState, Tallies
from lcs_fast.gassist.ga.variation import adapt_intervals, cross, mutate


@entry(announce="GAssist")
def evolve(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState, until: int) -> None:
    """Run generations up to `until`, for as long as the lists fit their buffers."""
    progress = state.progress
    while progress.generation < until and not progress.finished and progress.room <= state.lists.rules.shape[1]:
        breed(settings, encoding, windows, state)
        score(encoding, windows.table[progress.first_block : progress.end_block], state, state.tallies)
        survive(settings, encoding, windows, state)


@entry(announce="GAssist for large tables", inlined=True)
def breed(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState) -> None:
    if state.progress.generation < 0:
        initialise(settings, encoding, windows, state)
    else:
        update_weight(settings, state)
        select_parents(settings, state)
        cross(settings, encoding, state)
        mutate(settings, encoding, state)
        adapt_intervals(settings, encoding, state)
        if state.progress.edit_plug:
            users_edit(state.progress, offspring_row(state), settings.population_size, settings.n_classes, state.random)
    open_window(windows, state.progress, state.progress.generation == settings.n_generations - 1)
    enter_champions(settings, state)
    collect_rules(state)
    decode_rules(encoding, state)


@entry(inlined=True)
def score(encoding: Encoding, blocks: Array, state: GAssistState, tallies: Tallies) -> None:
    """Add the window, or a part of it, to the offspring's tallies."""
    needed = state.meanings.order[: state.progress.n_meanings]
    score_blocks(encoding, blocks, state, tallies, needed, offspring_row(state), state.progress.n_scored)


@entry(inlined=True)
def survive(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState) -> None:
    assess_offspring(settings, encoding, windows, state)
    apply_elitism(settings, state)
    _close_generation(settings, encoding, windows, state)


@routine
def _close_generation(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState) -> None:
    lists, progress, first = state.lists, state.progress, offspring_row(state)
    best, rules, longest = progress.best, 0, 0
    for row in range(first, first + settings.population_size):
        rules += lists.length[row] + (lists.default[row] >= 0)
        longest = max(longest, lists.length[row])
    if progress.generation >= 0:
        update_stall(state)
        if progress.niching:
            update_niching(settings, state)
        point = state.history[progress.generation]
        point.accuracy, point.rules = lists.accuracy[best], lists.n_alive[best]
        point.mean_rules = rules / settings.population_size
    progress.finished = progress.generation == settings.n_generations - 1
    if settings.stop_when_perfect and lists.accuracy[best] == 1.0:
        progress.finished |= is_perfect(settings, encoding, windows, state, best)
    progress.room = min(2 * longest, settings.most_explicit_rules)  # crossover stays below this
    progress.generation += 1
