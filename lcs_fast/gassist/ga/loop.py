"""The generation. Python calls its three steps one by one only for a window that it scores in pieces."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, routine
from lcs_fast.gassist.ga.decoding import decode_rules
from lcs_fast.gassist.ga.elitism import apply_elitism, enter_champions
from lcs_fast.gassist.ga.fitness import assess_offspring, update_stall, update_weight
from lcs_fast.gassist.ga.genotype import Encoding
from lcs_fast.gassist.ga.ilas import Windows, open_window
from lcs_fast.gassist.ga.initialisation import initialise
from lcs_fast.gassist.ga.pool import collect_rules, offspring_rows
from lcs_fast.gassist.ga.scoring import is_perfect, score_blocks
from lcs_fast.gassist.ga.selection import select_parents, update_niching
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import GAssistState, Tallies
from lcs_fast.gassist.ga.user_operators import users_edit
from lcs_fast.gassist.ga.variation import adapt_intervals, cross, mutate
from lcs_fast.gassist.history import ACCURACY, MEAN_RULES, RULES


@entry(announce="GAssist")
def evolve(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState, until: int) -> None:
    """Run generations up to `until`, for as long as the lists fit their buffers."""
    progress = state.progress
    while progress.generation < until and not progress.finished and progress.most_rules <= state.lists.rules.shape[1]:
        breed(settings, encoding, windows, state)
        score(windows.label_column, windows.table[progress.first_block : progress.end_block], state, state.tallies)
        survive(settings, encoding, windows, state)


@entry(announce="GAssist for large tables", inlined=True)
def breed(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState) -> None:
    """Make the offspring, choose their window, and decode their rules."""
    lists = state.lists
    progress = state.progress
    if progress.generation < 0:
        initialise(settings, encoding, windows, state)
    else:
        update_weight(settings, progress, state.scores[progress.best])
        select_parents(settings, state)
        cross(settings, encoding, lists, state.niches, state.random)
        mutate(settings, encoding, lists, state.random)
        adapt_intervals(settings, encoding, lists, state.random)
        if progress.edit_address:
            users_edit(settings, progress, state.random)
    open_window(windows, progress, progress.generation == settings.n_generations - 1)
    enter_champions(settings, lists)
    collect_rules(lists, state.decoded.distinct)
    decode_rules(encoding, state)


@entry(inlined=True)
def score(label_column: int, blocks: Array, state: GAssistState, tallies: Tallies) -> None:
    """Add the window, or a part of it, to the offspring's tallies."""
    progress = state.progress
    needed = state.phenotypes.order[: progress.n_phenotypes]
    score_blocks(label_column, blocks, state, tallies, needed, progress.first_offspring, progress.n_scored)


@entry(inlined=True)
def survive(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState) -> None:
    """Give the offspring their fitness, and make them the parents of the next generation."""
    assess_offspring(settings, encoding, windows, state)
    apply_elitism(settings, state.lists, state.scores)
    _close_generation(settings, windows, state)


@routine
def _close_generation(settings: GAssistSettings, windows: Windows, state: GAssistState) -> None:
    lists = state.lists
    progress = state.progress
    best = state.scores[progress.best]
    n_rules = longest = 0
    for row in offspring_rows(settings, progress):
        n_rules += lists.length[row] + (lists.default[row] >= 0)
        longest = max(longest, lists.length[row])
    if progress.generation >= 0:
        update_stall(progress, best)
        if progress.niching:
            update_niching(settings, state)
        point = state.history[progress.generation]
        point[ACCURACY] = best.accuracy
        point[RULES] = best.n_alive
        point[MEAN_RULES] = n_rules / settings.population_size
    progress.finished = progress.generation == settings.n_generations - 1
    if settings.stop_when_perfect and best.accuracy == 1.0:
        progress.finished |= is_perfect(settings, windows, state, progress.best)
    progress.most_rules = min(2 * longest, settings.most_explicit_rules)  # Crossover stays below this.
    progress.first_parent, progress.first_offspring = progress.first_offspring, progress.first_parent
    progress.generation += 1
