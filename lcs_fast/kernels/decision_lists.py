"""Bit-sliced evaluation of decision lists, on blocks of 1,024 rows.

An attribute with k levels takes k + 1 consecutive columns of the packed table, and its column j marks the rows
whose level is at least j. The label is packed like any attribute. A rule is a list of *exclusions*: the pair of
columns (a, b) rejects the rows that are in a and not in b, that is, one run of levels.
"""

from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import ZERO, bit, signed
from lcs_fast._compiler.simd.lanes import (
    LANE_BITS,
    LANE_WORDS,
    any_set,
    both,
    count_set,
    either,
    lane_array,
    load,
    store,
    without,
)


def new_table(n_rows: int, n_columns: int) -> Array:
    """Return an empty packed table, uint64 (blocks, `n_columns`, 16). Python only.

    Examples
    --------
    >>> new_table(n_rows=2000, n_columns=7).shape
    (2, 7, 16)
    """
    return lane_array(-(-whole_number("n_rows", n_rows, 1) // LANE_BITS), whole_number("n_columns", n_columns, 1))


def _check_packing(table: Array, first_column: int, n_levels: int, levels: Array, **_: Any) -> None:
    require(n_levels >= 1 and first_column + n_levels < table.shape[1], "the table has too few columns")
    require(len(levels) <= LANE_BITS * len(table), "the table has too few rows")
    require((levels < n_levels).all(), f"levels must be below {n_levels}")


@public(_check_packing, table="uint64[B,K,16]!", first_column="int<K", n_levels="int", levels="int[r]")
def pack_attribute(table: Array, first_column: int, n_levels: int, levels: Array) -> None:
    """Overwrite the `n_levels` + 1 columns of `table` from `first_column` with one attribute.

    `levels`, integer (rows,), lie in 0..`n_levels` - 1; a negative one leaves a gap where there is no row.

    Examples
    --------
    >>> table = new_table(3, 3)
    >>> pack_attribute(table, 0, 2, np.array([1, 0, 1]))
    >>> [bin(word) for word in table[0, :, 0]]
    ['0b111', '0b101', '0b0']
    """
    for block in range(len(table)):
        columns = table[block, first_column : first_column + n_levels + 1]
        for level in range(n_levels + 1):
            for word in range(LANE_WORDS):
                columns[level, word] = ZERO
        for row in range(min(LANE_BITS, len(levels) - block * LANE_BITS)):
            level = levels[block * LANE_BITS + row]
            if level >= 0:
                columns[level, row >> 6] |= bit(row)
        for level in range(n_levels - 1, 0, -1):
            for word in range(LANE_WORDS):
                columns[level - 1, word] |= columns[level, word]


@kernel
def rows_between(block: Array, low_column: int, high_column: int) -> Array:
    return without(load(block, low_column), load(block, high_column))


@kernel
def rows_of_class(block: Array, label_column: int, label: int) -> Array:
    return rows_between(block, label_column + label, label_column + label + 1)


def _check_lanes(**arguments: Any) -> None:
    require(
        arguments["block"].flags.c_contiguous and arguments["matches"].flags.c_contiguous, "lanes must be in C order"
    )


def _check_rules(rules: Array, exclusions: Array, starts: Array, **arguments: Any) -> None:
    _check_lanes(**arguments)
    require(len(starts) > arguments["sizes"]["R"], "starts needs one entry more than matches has rows")
    first = starts[:-1][rules]
    end = starts[1:][rules]
    ordered = (first >= 0) & (first <= end) & (end <= len(exclusions))
    require(ordered.all(), f"starts must not fall, and must lie in 0..{len(exclusions)}")


_LANES = {"block": "uint64[K,16]", "label_column": "int<K", "matches": "uint64[R,16]", "rules": "int[m]<R"}


@public(_check_rules, **_LANES | {"matches": "uint64[R,16]!"}, exclusions="int[E,2]<K", starts="int[s]")
def match_rules(
    block: Array, label_column: int, rules: Array, exclusions: Array, starts: Array, matches: Array
) -> None:
    """For each r in `rules`, integer (m,), write the rows of `block` that rule r matches to `matches[r]`.

    `block` is one block of a table, uint64 (K, 16), and `label_column` the label's first column. Rule r is
    `exclusions[starts[r] : starts[r + 1]]`, from integer (E, 2) and (R + 1,). `matches` is uint64 (R, 16).
    Matching is fastest with `rules` in the order of their lengths.

    Examples
    --------
    >>> table, matches = new_table(3, 6), np.zeros((1, 16), np.uint64)
    >>> pack_attribute(table, 0, 2, np.array([1, 0, 1]))  # an attribute
    >>> pack_attribute(table, 3, 2, np.array([0, 0, 1]))  # the label
    >>> match_rules(table[0], 3, np.array([0]), np.array([[0, 1]]), np.array([0, 1]), matches)  # not level 0
    >>> bin(matches[0, 0])
    '0b101'
    """
    for rule in rules:
        rows = load(block, label_column)
        for i in range(starts[rule], starts[signed(rule) + 1]):
            rows = without(rows, rows_between(block, exclusions[i, 0], exclusions[i, 1]))
        store(matches, rule, rows)


def _check_list(rules: Array, labels: Array, default: int, alive: Array, correct: Array, **arguments: Any) -> None:
    _check_lanes(**arguments)
    classes = arguments["sizes"]["K"] - arguments["label_column"] - 1
    require(len(alive) > len(rules), "alive needs one entry more than there are rules")
    require(1 <= len(correct) <= classes, "correct needs one entry, or one for each class")
    require(default < classes and np.all((labels[rules] >= 0) & (labels[rules] < classes)), "a label has no column")


@public(_check_list, **_LANES, labels="int[R]", default="int", alive="bool[a]!", correct="int64[c]!")
def score_list(
    block: Array,
    label_column: int,
    rules: Array,
    matches: Array,
    labels: Array,
    default: int,
    alive: Array,
    correct: Array,
) -> None:
    """Classify a block with the list `rules`, whose first match predicts, after `match_rules`.

    `labels`, integer (R,), are the rules' classes; `default` is the class of the other rows, or -1 for none.
    Adds the correct rows to `correct`, int64: their total if it has one entry, else their number in each class.
    Sets `alive[i]`, bool (m + 1,), if rule i is the first match of a row, and `alive[m]` if the default is.

    Examples
    --------
    >>> table, matches = new_table(3, 3), np.zeros((1, 16), np.uint64)
    >>> pack_attribute(table, 0, 2, np.array([1, 0, 0]))  # the label
    >>> matches[0, 0] = 0b011
    >>> alive, correct = np.zeros(2, bool), np.zeros(1, np.int64)
    >>> score_list(table[0], 0, np.array([0]), matches, np.array([1]), 0, alive, correct)
    >>> alive.tolist(), correct.tolist()
    ([True, True], [2])
    """
    unclaimed = load(block, label_column)
    right = without(unclaimed, unclaimed)
    for position in range(len(rules)):
        rule = rules[position]
        claimed = both(unclaimed, load(matches, rule))
        alive[position] |= any_set(claimed)
        right = either(right, both(claimed, rows_of_class(block, label_column, labels[rule])))
        unclaimed = without(unclaimed, claimed)
    if default >= 0:
        alive[len(rules)] |= any_set(unclaimed)
        right = either(right, both(unclaimed, rows_of_class(block, label_column, default)))
    if len(correct) == 1:
        correct[0] += count_set(right)
    else:
        for label in range(len(correct)):
            correct[label] += count_set(both(right, rows_of_class(block, label_column, label)))
