"""Counts the rows that lists classify correctly."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.memory import prefetch_words
from lcs_fast.gassist.data.ilas import Windows
from lcs_fast.gassist.ga.encoding import Encoding
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import GAssistState, Tallies
from lcs_fast.kernels.decision_lists import match_rules, score_list

_COLUMNS_AHEAD = 4  # per list


@routine
def score_blocks(
    encoding: Encoding, table: Array, state: GAssistState, tallies: Tallies, needed: Array, first_row: int, n_lists: int
) -> None:
    """Add the blocks of `table` to the tallies of `n_lists` lists, whose rules have the meanings in `needed`."""
    meanings, lists, label_column = state.meanings, state.lists, encoding.first_column[len(encoding.n_values)]
    for i in range(n_lists):
        for position in range(lists.length[first_row + i]):
            tallies.meanings[i, position] = state.pool.meaning[lists.rules[first_row + i, position]]
    for index in range(len(table)):
        block, upcoming = table[index], table[min(index + 1, len(table) - 1)]
        match_rules(block, label_column, needed, meanings.exclusions, meanings.starts, tallies.matches)
        for i in range(n_lists):
            # Matching reads columns in no order, so fetch the next block's meanwhile.
            for column in range(_COLUMNS_AHEAD * i, min(_COLUMNS_AHEAD * (i + 1), len(upcoming))):
                prefetch_words(upcoming[column])
            row = first_row + i
            ordered = tallies.meanings[i, : lists.length[row]]
            score_list(
                block,
                label_column,
                ordered,
                tallies.matches,
                meanings.label,
                lists.default[row],
                tallies.alive[i],
                tallies.correct[i],
            )


@kernel
def accuracy_of(windows: Windows, correct: Array, window: int) -> float:
    """The accuracy that a row of tallies shows."""
    weighted = 0.0
    for label in range(len(correct)):
        weighted += windows.class_weights[label] * correct[label]
    total = windows.total_weight[window]
    return weighted / total if weighted < total * (1 - 1e-12) else 1.0


@kernel
def clear_tallies(tallies: Tallies, place: int, length: int) -> None:
    for label in range(tallies.correct.shape[1]):
        tallies.correct[place, label] = 0
    for position in range(length + 1):
        tallies.alive[place, position] = False


@kernel
def is_perfect(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState, row: int) -> bool:
    """Whether a list is right on the whole training set."""
    tallies, length = state.tallies, state.lists.length[row]
    needed = tallies.meanings[0, :length]  # score_blocks fills this before it matches
    score_blocks(encoding, windows.table, state, tallies, needed, row, 1)
    accuracy = accuracy_of(windows, tallies.correct[0], settings.n_strata)
    clear_tallies(tallies, 0, length)
    return accuracy == 1.0
