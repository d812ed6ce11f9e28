"""The compiled generation, with ILAS windowing and elitism."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, kernel, routine
from lcs_fast.gassist.buffers import (
    BEST,
    BRED,
    END_BLOCK,
    FINISHED,
    FIRST_BLOCK,
    GENERATION,
    LONGEST,
    N_SCORED,
    NICHING,
    Encoding,
    GAssistSettings,
    GAssistState,
    Tallies,
    Windows,
)
from lcs_fast.gassist.decoding import decode_rules
from lcs_fast.gassist.fitness import (
    assess_offspring,
    score_blocks,
    score_offspring,
    take_accuracy,
    update_stall,
    update_weight,
)
from lcs_fast.gassist.initialisation import initialise
from lcs_fast.gassist.operators import adapt_intervals, cross, mutate
from lcs_fast.gassist.population import champion_row, collect_rules, copy_scored, offspring_row
from lcs_fast.gassist.selection import advantage, extreme, select_parents, update_niching


@entry(announce="GAssist")
def evolve(
    settings: GAssistSettings,
    encoding: Encoding,
    windows: Windows,
    state: GAssistState,
    until: int,
    most_blocks: int,
    history: Array,
) -> None:
    """Run generations up to `until`.

    Returns early if the lists need more room, or to let the caller score a window of more than `most_blocks`.
    """
    counts = state.counts
    while counts[GENERATION] < until and not counts[FINISHED]:
        window = _window(settings, counts[GENERATION])
        if not counts[BRED]:
            if min(2 * counts[LONGEST], settings.most_explicit_rules) > state.lists.rules.shape[1]:
                return
            if counts[GENERATION] < 0:
                initialise(settings, encoding, windows, state)
            else:
                update_weight(settings, state)
                select_parents(settings, state)
                cross(settings, encoding, state)
                mutate(settings, encoding, state)
                adapt_intervals(settings, encoding, state)
            _enter_champions(settings, state, window)
            collect_rules(state)
            decode_rules(encoding, state)
            _open_window(settings, windows, state, window)
            if counts[END_BLOCK] - counts[FIRST_BLOCK] > most_blocks:
                return
            score_offspring(encoding, windows.table[counts[FIRST_BLOCK] : counts[END_BLOCK]], state, state.tallies)
        assess_offspring(settings, encoding, windows, state, window)
        _apply_elitism(settings, state, window)
        _close_generation(settings, encoding, windows, state, history)


@entry()
def score_share(encoding: Encoding, table: Array, state: GAssistState, tallies: Tallies) -> None:
    """One thread's part of a window."""
    score_offspring(encoding, table, state, tallies)


@kernel
def _window(settings: GAssistSettings, generation: int) -> int:
    """The generation's stratum. The last one sees the whole training set, which counts as stratum s."""
    return settings.n_strata if generation == settings.n_generations - 1 else (generation + 1) % settings.n_strata


@kernel
def _open_window(settings: GAssistSettings, windows: Windows, state: GAssistState, window: int) -> None:
    whole, blocks = window == settings.n_strata, windows.blocks_per_stratum
    state.counts[FIRST_BLOCK] = 0 if whole else window * blocks
    state.counts[END_BLOCK] = len(windows.table) if whole else (window + 1) * blocks
    state.counts[BRED] = True


@routine
def _enter_champions(settings: GAssistSettings, state: GAssistState, window: int) -> None:
    """Append the champions of this stratum and the previous one to the offspring; at the end, all champions."""
    count = settings.population_size
    for back in range(settings.n_strata if window == settings.n_strata else 2):
        champion = champion_row(state, (window - back) % settings.n_strata)
        if state.lists.length[champion]:
            copy_scored(state.lists, champion, offspring_row(state) + count)
            count += 1
    state.counts[N_SCORED] = count


@routine
def _apply_elitism(settings: GAssistSettings, state: GAssistState, window: int) -> None:
    lists, size, first = state.lists, settings.population_size, offspring_row(state)
    if window == settings.n_strata:
        state.counts[BEST] = extreme(settings, state, first, state.counts[N_SCORED], 1.0)
        return
    for row in range(first + size, first + state.counts[N_SCORED]):
        copy_scored(lists, row, extreme(settings, state, first, size, -1.0))
    best = state.counts[BEST] = extreme(settings, state, first, size, 1.0)
    champion = champion_row(state, window)
    # A stratum's champion, if it has one, was entered first and so is scored in the row after the offspring.
    beaten = not lists.length[champion] or advantage(settings, lists, state.counts[GENERATION], best, first + size) > 0
    if settings.elitism and beaten:
        copy_scored(lists, best, champion)


@routine
def _close_generation(
    settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState, history: Array
) -> None:
    lists, counts, first = state.lists, state.counts, offspring_row(state)
    generation, best, rules, longest = counts[GENERATION], counts[BEST], 0, 0
    for row in range(first, first + settings.population_size):
        rules += lists.length[row] + (lists.default[row] >= 0)
        longest = max(longest, lists.length[row])
    if generation >= 0:
        update_stall(state)
        if counts[NICHING]:
            update_niching(settings, state)
        history[generation, 0], history[generation, 1] = lists.accuracy[best], lists.n_alive[best]
        history[generation, 2] = rules / settings.population_size
    finished = generation == settings.n_generations - 1
    if settings.stop_when_perfect and lists.accuracy[best] == 1.0:
        finished |= _is_perfect(settings, encoding, windows, state, best)
    counts[LONGEST], counts[FINISHED], counts[BRED] = longest, finished, False
    counts[GENERATION] += 1


@kernel
def _is_perfect(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState, row: int) -> bool:
    """Whether a list is right on the whole training set."""
    tallies, length = state.tallies, state.lists.length[row]
    needed = tallies.meanings[0, :length]  # score_blocks fills this before it matches
    score_blocks(encoding, windows.table, state, tallies, needed, row, 1)
    for position in range(length + 1):
        tallies.alive[0, position] = False
    return take_accuracy(windows, tallies.correct[0], settings.n_strata) == 1.0
