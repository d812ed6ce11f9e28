"""Comparing individuals, tournaments, and the niches of the automatic default rule."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.ga.pool import offspring_row, parent_row
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import NICHE_MEMORY, GAssistState, Lists, Niches
from lcs_fast.kernels.random import random_below

_NICHE_SPREAD = 0.005


@kernel
def advantage(settings: GAssistSettings, lists: Lists, generation: int, a: int, b: int) -> float:
    """Above 0 if list a is the better one, and 0 for a tie."""
    fitter = lists.fitness[b] - lists.fitness[a]
    shorter = lists.size[b] - lists.size[a]
    close = (generation >= settings.hierarchical_start) & (abs(fitter) <= settings.hierarchical_threshold)
    return shorter if close & (shorter != 0.0) else fitter


@routine
def extreme(settings: GAssistSettings, state: GAssistState, first: int, count: int, sign: float) -> int:
    """The best of `count` rows from `first`, or with a sign of -1 the worst; the earliest on a tie."""
    chosen = first
    for row in range(first + 1, first + count):
        if sign * advantage(settings, state.lists, state.progress.generation, row, chosen) > 0.0:
            chosen = row
    return chosen


@kernel
def _draw_entrant(niches: Niches, random: Array, niche: int) -> int:
    """Without replacement, from a pool that refills when it is empty."""
    start = niches.starts[niche]
    left = niches.left[niche] or niches.starts[niche + 1] - start
    drawn, last = start + random_below(random, left), start + left - 1
    niches.pool[drawn], niches.pool[last] = niches.pool[last], niches.pool[drawn]
    niches.left[niche] = left - 1
    return signed(niches.pool[last])


@kernel
def _tournament(settings: GAssistSettings, state: GAssistState, niche: int) -> int:
    winner = _draw_entrant(state.niches, state.random, niche)
    for _ in range(settings.tournament_size - 1):
        entrant = _draw_entrant(state.niches, state.random, niche)
        lead = advantage(settings, state.lists, state.progress.generation, entrant, winner)
        wins = (lead > 0.0) | ((lead == 0.0) & (random_below(state.random, 2) == 1))
        winner += wins * (entrant - winner)
    return winner


@kernel
def _group_by_niche(settings: GAssistSettings, state: GAssistState, n_niches: int) -> None:
    niches, default, first = state.niches, state.lists.default, parent_row(state)
    for niche in range(n_niches):
        niches.left[niche] = 0
    for row in range(first, first + settings.population_size):
        niches.left[default[row] if n_niches > 1 else 0] += 1
    for niche in range(n_niches):
        niches.starts[niche + 1] = niches.starts[niche] + niches.left[niche]
    for row in range(first, first + settings.population_size):
        niche = default[row] if n_niches > 1 else 0
        niches.left[niche] -= 1
        niches.pool[niches.starts[niche] + niches.left[niche]] = row


@routine
def select_parents(settings: GAssistSettings, state: GAssistState) -> None:
    """Fill `niches.selected` with the rows of the winners, in random order."""
    niches, size = state.niches, settings.population_size
    n_niches = settings.n_classes if state.progress.niching else 1
    _group_by_niche(settings, state, n_niches)
    share = size // n_niches
    for place in range(size):
        niche = 0 if n_niches == 1 else place // share if place < share * n_niches else -1
        while niche < 0 or niches.starts[niche] == niches.starts[niche + 1]:
            niche = random_below(state.random, n_niches)
        winner, other = _tournament(settings, state, niche), random_below(state.random, place + 1)
        niches.selected[place] = niches.selected[other]
        niches.selected[other] = winner


@routine
def update_niching(settings: GAssistSettings, state: GAssistState) -> None:
    """End niching for good once the niches' recent best accuracies are alike. A niche that died out is ignored."""
    history, generation, first = state.niches.best_accuracy, state.progress.generation, offspring_row(state)
    latest = history[generation % NICHE_MEMORY]
    for niche in range(settings.n_classes):
        latest[niche] = -1.0
    for row in range(first, first + settings.population_size):
        niche = state.lists.default[row]
        latest[niche] = max(latest[niche], state.lists.accuracy[row])
    if generation + 1 < NICHE_MEMORY:
        return
    total = squares = living = 0.0
    for niche in range(settings.n_classes):
        if latest[niche] >= 0.0:
            mean = 0.0
            for age in range(NICHE_MEMORY):
                mean += history[age, niche] / NICHE_MEMORY
            total, squares, living = total + mean, squares + mean * mean, living + 1.0
    state.progress.niching = squares / living - (total / living) ** 2 >= _NICHE_SPREAD**2
