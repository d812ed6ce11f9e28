"""Counts the rows that lists classify correctly."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.memory import prefetch_words
from lcs_fast.gassist.ga.ilas import Windows
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import GAssistState
from lcs_fast.gassist.loops import fill
from lcs_fast.kernels.decision_lists import match_rules, score_list

_COLUMNS_AHEAD = 4  # for each list


@routine
def score_blocks(
    label_column: int, table: Array, state: GAssistState, needed: Array, first_row: int, n_lists: int
) -> None:
    """Add the blocks of `table` to the tallies of `n_lists` lists, whose rules have the phenotypes in `needed`."""
    phenotypes = state.phenotypes
    lists = state.lists
    tallies = state.tallies
    for place in range(n_lists):
        row = first_row + place
        for position in range(lists.length[row]):
            tallies.phenotypes[place, position] = state.decoded.phenotype[lists.rules[row, position]]
    for index in range(len(table)):
        block = table[index]
        upcoming = table[min(index + 1, len(table) - 1)]
        match_rules(block, label_column, needed, phenotypes.exclusions, phenotypes.starts, tallies.matches)
        for place in range(n_lists):
            # Matching reads columns in no order, so fetch the next block's meanwhile.
            for column in range(_COLUMNS_AHEAD * place, min(_COLUMNS_AHEAD * (place + 1), len(upcoming))):
                prefetch_words(upcoming[column])
            row = first_row + place
            score_list(
                block,
                label_column,
                tallies.phenotypes[place, : lists.length[row]],
                tallies.matches,
                phenotypes.label,
                lists.default[row],
                tallies.alive[place],
                tallies.correct[place],
            )


@kernel
def accuracy_of(windows: Windows, correct: Array, window: int) -> float:
    """Return the accuracy that a list's tally of correct rows shows."""
    weighted = 0.0
    for label in range(len(correct)):
        weighted += windows.class_weights[label] * correct[label]
    whole = windows.total_weight[window]
    return weighted / whole if weighted < whole * (1 - 1e-12) else 1.0


@kernel
def is_perfect(settings: GAssistSettings, windows: Windows, state: GAssistState, row: int) -> bool:
    """Return whether a list is right on the whole training set."""
    tallies = state.tallies
    needed = tallies.phenotypes[0, : state.lists.length[row]]  # `score_blocks` fills this before it matches.
    score_blocks(windows.label_column, windows.table, state, needed, row, 1)
    accuracy = accuracy_of(windows, tallies.correct[0], settings.n_strata)
    fill(tallies.correct[0], 0)
    fill(tallies.alive[0], False)
    return accuracy == 1.0
