"""Which local models hold which rows, as a sparse matrix of ones in blocks."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, kernel
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast._compiler.simd.vectors import loader, plus, store
from lcs_fast.estimators.regression.rows import in_blocks
from lcs_fast.xcsf import XCSF

VECTOR = 16  # values are added so many at a time, so fewer take as long
_load = loader(VECTOR)

_Block = tuple[Array, Array]  # where each row's match set starts, and the members of all sets


class MatchSets:
    """The match sets at many points. A match takes four bytes."""

    def __init__(self, engine: XCSF, points: Array) -> None:
        self.n_models = engine.macroclassifiers
        self._n_rows = len(points)
        self._blocks = [(block.indptr, block.indices) for block in map(engine.match_sets, in_blocks(points))]

    def means_by_row(self, values: Array, weights: Array) -> Array:
        """Average, for each row, the `values` of the models that hold it, in the precision of the `weights`."""
        weighted = np.column_stack([values, np.ones(self.n_models)]) * weights[:, None]
        sums = self._product(weighted.astype(weights.dtype), transposed=False)
        return sums[:, :-1] / sums[:, -1:]

    def sums_by_model(self, values: Array) -> Array:
        """Add up, for each model, the `values` of the rows that it holds, in their own precision."""
        return self._product(values.reshape(self._n_rows, -1), transposed=True).reshape(-1, *values.shape[1:])

    def _product(self, values: Array, transposed: bool) -> Array:
        """Multiply the matrix, or its transpose, by `values`. This is about four times as fast as SciPy's product."""
        width = values.shape[1]
        padded_width = VECTOR * math.ceil(width / VECTOR)
        by_row = aligned_array((self._n_rows, padded_width), values.dtype.type)
        by_model = aligned_array((self.n_models, padded_width), values.dtype.type)
        given, sums = (by_row, by_model) if transposed else (by_model, by_row)
        given[:, :width] = values
        add = _add_singles if values.dtype == np.float32 else _add_doubles
        for block, part in zip(self._blocks, in_blocks(by_row), strict=True):
            add(block, part, by_model, transposed)
        return sums[:, :width]


@kernel
def _add_matches(block: _Block, by_row: Array, by_model: Array, transposed: bool) -> None:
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
def _add_singles(block: _Block, by_row: Array, by_model: Array, transposed: bool) -> None:
    _add_matches(block, by_row, by_model, transposed)


@entry()
def _add_doubles(block: _Block, by_row: Array, by_model: Array, transposed: bool) -> None:
    _add_matches(block, by_row, by_model, transposed)
