"""The generation. Python asks for its three steps one by one only for a window that it scores in pieces."""

from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import routine
from lcs_fast._compiler.templates import entry_template
from lcs_fast.gassist.ga.decoding import decode_rules
from lcs_fast.gassist.ga.elitism import apply_elitism, enter_champions
from lcs_fast.gassist.ga.fitness import assess_offspring, update_stall, update_weight
from lcs_fast.gassist.ga.ilas import Windows, open_window
from lcs_fast.gassist.ga.initialisation import initialise
from lcs_fast.gassist.ga.pool import collect_rules, offspring_rows
from lcs_fast.gassist.ga.scoring import is_perfect, score_blocks
from lcs_fast.gassist.ga.selection import select_parents, update_niching
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import GAssistState
from lcs_fast.gassist.ga.user_operators import users_edit
from lcs_fast.gassist.ga.variation import adapt_intervals, cross, mutate
from lcs_fast.gassist.history import ACCURACY, MEAN_RULES, RULES

BREED = 1  # Make the offspring, choose their window, and decode their rules.
SCORE = 2  # Add the window, or a part of it, to their tallies.
SURVIVE = 4  # Give them their fitness, and make them the parents of the next generation.
ALL_STEPS = BREED | SCORE | SURVIVE


@entry_template(announce="GAssist")
def evolve(run: Handle, until: int, steps: int, start: int, stop: int) -> None:
    """Run generations up to `until` while the lists fit their buffers, or only some `steps` of one generation.

    `run` has the settings, the encoding, the windows and the state. The window's blocks `start` to `stop` are scored.
    """
    settings, encoding, windows, state = opened(run)
    lists = state.lists
    progress = state.progress
    while progress.generation < until and not progress.finished and progress.most_rules <= lists.rules.shape[1]:
        if steps & BREED:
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
        if steps & SCORE:
            blocks = windows.table[progress.first_block :][start:stop]
            needed = state.phenotypes.order[: progress.n_phenotypes]
            score_blocks(windows.label_column, blocks, state, needed, progress.first_offspring, progress.n_scored)
        if not steps & SURVIVE:
            return
        assess_offspring(settings, encoding, windows, state)
        apply_elitism(settings, lists, state.scores)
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
