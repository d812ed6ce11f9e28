"""Which local models hold which rows, as a sparse matrix in blocks."""

import functools

import numpy as np
from scipy.sparse import csr_array

from lcs_fast._base.arrays import Array
from lcs_fast.xcsf import XCSF

_BLOCK = 8192  # rows


def in_blocks(values: Array) -> list[Array]:
    return np.split(values, range(_BLOCK, len(values), _BLOCK))


class MatchSets:
    """The match sets at many points. The blocks share one array of ones, so that a match takes four bytes."""

    def __init__(self, engine: XCSF, points: Array) -> None:
        self.n_models = engine.macroclassifiers
        self._blocks: list[csr_array] = []
        ones = np.zeros(0, np.float32)
        for part in in_blocks(points):
            block = engine.match_sets(part)
            ones = max(ones, block.data, key=len)
            block.data = ones[: block.nnz]
            self._blocks.append(block)

    def means_by_row(self, values: Array, weights: Array) -> Array:
        """Average, for each row, the `values` of the models that hold it, in the precision of the `weights`."""
        weighted = np.column_stack([values, np.ones(self.n_models)]) * weights[:, None]
        weighted = weighted.astype(weights.dtype)
        sums = np.concatenate([block @ weighted for block in self._blocks])
        return sums[:, :-1] / sums[:, -1:]

    def sums_by_model(self, values: Array) -> Array:
        """Add up, for each model, the `values` of the rows that it holds."""
        sums = (block.T @ part for block, part in zip(self._blocks, in_blocks(values), strict=True))
        return functools.reduce(np.add, sums)
