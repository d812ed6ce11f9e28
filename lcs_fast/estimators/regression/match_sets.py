"""Which local models hold which rows, as a sparse matrix of ones in blocks."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast.estimators.regression.loops import VECTOR, add_doubles, add_singles
from lcs_fast.estimators.regression.rows import in_blocks
from lcs_fast.xcsf import XCSF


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
        add = add_singles if values.dtype == np.float32 else add_doubles
        for block, part in zip(self._blocks, in_blocks(by_row), strict=True):
            add(block, part, by_model, transposed)
        return sums[:, :width]
