"""Comparing lists, tournaments, and the niches of the automatic default rule."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.ga.pool import offspring_rows
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import NICHE_MEMORY, GAssistState, Score
from lcs_fast.gassist.loops import counting_sort, fill
from lcs_fast.kernels.random import random_below

_NICHE_SPREAD = 0.005


@kernel
def advantage(settings: GAssistSettings, generation: int, one: Score, other: Score) -> float:
    """Return a number above 0 if `one` is the better list, and 0 for a tie."""
    fitter = other.fitness - one.fitness
    shorter = other.size - one.size
    is_close = (generation >= settings.hierarchical_start) & (abs(fitter) <= settings.hierarchical_threshold)
    return shorter if is_close & (shorter != 0.0) else fitter


@routine
def select_parents(settings: GAssistSettings, state: GAssistState) -> None:
    """Fill `niches.selected` with the rows of the winners, in random order. The niches get equal shares."""
    niches = state.niches
    size = settings.population_size
    first = state.progress.first_parent
    n_niches = settings.n_classes if state.progress.niching else 1
    niche_of = niches.selected  # It is free until the first tournament.
    for place in range(size):
        niche_of[place] = state.lists.default[first + place] if n_niches > 1 else 0
    counting_sort(niche_of, niches.starts, niches.members)
    fill(niches.left, 0)

    parents = state.scores[first:]
    share = size // n_niches
    for place in range(size):
        niche = place // share if place < share * n_niches else -1
        while niche < 0 or niches.starts[niche] == niches.starts[niche + 1]:
            niche = random_below(state.random, n_niches)
        winner = first + _tournament(settings, state, parents, niche)
        other = random_below(state.random, place + 1)
        niches.selected[place] = niches.selected[other]
        niches.selected[other] = winner


@kernel
def _tournament(settings: GAssistSettings, state: GAssistState, parents: Array, niche: int) -> int:
    """Return the winner's place among the scores of the `parents`."""
    niches = state.niches
    winner = draw_member(niches.members, niches.starts, niches.left, niche, state.random)
    for _ in range(settings.tournament_size - 1):
        entrant = draw_member(niches.members, niches.starts, niches.left, niche, state.random)
        lead = advantage(settings, state.progress.generation, parents[entrant], parents[winner])
        wins = (lead > 0.0) | ((lead == 0.0) & (random_below(state.random, 2) == 1))
        winner += wins * (entrant - winner)  # A branch would be mispredicted half of the time.
    return winner


@kernel
def count_undrawn(starts: Array, left: Array, group: int) -> int:
    """Return how many members `draw_member` chooses among. A group that has none left is full again."""
    return left[group] or starts[group + 1] - starts[group]


@kernel
def draw_member(members: Array, starts: Array, left: Array, group: int, random: Array) -> int:
    """Draw without replacement from a group, whose `members` begin at its entry of `starts`."""
    n_undrawn = count_undrawn(starts, left, group)
    drawn = starts[group] + random_below(random, n_undrawn)
    last = starts[group] + n_undrawn - 1
    members[drawn], members[last] = members[last], members[drawn]
    left[group] = n_undrawn - 1
    return signed(members[last])


@routine
def update_niching(settings: GAssistSettings, state: GAssistState) -> None:
    """End niching for good once the niches' recent best accuracies are alike. A niche that died out is ignored."""
    progress = state.progress
    history = state.niches.best_accuracy
    latest = history[progress.generation % NICHE_MEMORY]
    fill(latest, -1.0)
    for row in offspring_rows(settings, progress):
        niche = state.lists.default[row]
        latest[niche] = max(latest[niche], state.scores[row].accuracy)
    if progress.generation + 1 < NICHE_MEMORY:
        return
    means = squares = n_living = 0.0
    for niche in range(settings.n_classes):
        if latest[niche] >= 0.0:
            mean = 0.0
            for accuracy in history[:, niche]:
                mean += accuracy / NICHE_MEMORY
            means += mean
            squares += mean * mean
            n_living += 1.0
    progress.niching = squares / n_living - (means / n_living) ** 2 >= _NICHE_SPREAD**2
