"""The regressor's compiled loops. They stand apart, since their cache must cover every file that they import."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, kernel
from lcs_fast._compiler.simd.vectors import loader, plus, store

VECTOR = 16  # values are added so many at a time, so fewer take as long
_load = loader(VECTOR)

Block = tuple[Array, Array]  # where each row's match set starts, and the members of all sets


@entry()
def interpolate(cells: Array, starts: Array, values: Array, outputs: Array, missing: Array) -> None:
    """Replace each of the `cells`, of shape (features, rows), as its `Feature` would."""
    for feature in range(len(cells)):
        last = starts[feature + 1] - 1
        for row in range(cells.shape[1]):
            cell = cells[feature, row]
            # Bisect without branches, for the last knot that is not above the cell, or else the first.
            knot = starts[feature]
            count = last + 1 - knot
            while count > 1:
                half = count >> 1
                knot += half * (values[knot + half] <= cell)
                count -= half
            output = outputs[knot]
            if math.isnan(cell):
                output = missing[feature]
            elif knot < last and values[knot] < cell:
                slope = (outputs[knot + 1] - output) / (values[knot + 1] - values[knot])
                output += slope * (cell - values[knot])
            cells[feature, row] = output


@kernel
def _add_matches(block: Block, by_row: Array, by_model: Array, transposed: bool) -> None:
    """For each match, add the model's values to the row's, or if `transposed` the row's to the model's."""
    starts, members = block
    for first in range(0, by_row.shape[1], VECTOR):
        for row in range(len(by_row)):
            vector = _load(by_row, (row, first))
            for model in members[starts[row] : starts[row + 1]]:
                total = plus(vector, _load(by_model, (model, first)))
                if transposed:
                    store(by_model, (model, first), total)
                else:
                    vector = total
            store(by_row, (row, first), vector)


# An entry must always get the same types, so each precision has its own.
@entry()
def add_singles(block: Block, by_row: Array, by_model: Array, transposed: bool) -> None:
    _add_matches(block, by_row, by_model, transposed)


@entry()
def add_doubles(block: Block, by_row: Array, by_model: Array, transposed: bool) -> None:
    _add_matches(block, by_row, by_model, transposed)
