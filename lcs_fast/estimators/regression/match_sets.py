"""Which local models hold which rows, as a sparse matrix in blocks."""

import functools

import numpy as np
from scipy.sparse import csr_array

from lcs_fast._base.arrays import Array
from lcs_fast.xcsf import XCSF

_BLOCK = 8192  # rows


class MatchSets:
    """The blocks share one array of ones, so that a match takes four bytes."""

    def __init__(self, engine: XCSF, points: Array) -> None:
        self.n_models = engine.macroclassifiers
        self._blocks: list[csr_array] = []
        ones = np.zeros(0, np.float32)
        for start in range(0, len(points), _BLOCK):
            block = engine._match_sets(points[start : start + _BLOCK])
            ones = max(ones, block.data, key=len)
            block.data = ones[: block.nnz]
            self._blocks.append(block)

    def sums_by_row(self, values: Array) -> Array:
        """Add up, for each row, the `values` of the models that hold it."""
        return np.concatenate([block @ values for block in self._blocks])

    def sums_by_model(self, values: Array) -> Array:
        """Add up, for each model, the `values` of the rows that it holds."""
        pieces = np.split(values, range(_BLOCK, len(values), _BLOCK))
        return functools.reduce(np.add, (block.T @ piece for block, piece in zip(self._blocks, pieces, strict=True)))
