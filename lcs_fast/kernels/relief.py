"""The differences between rows, from which the Relief algorithms score attributes.

A table comes in two parts, each padded with zeros to a multiple of 64 attributes. `codes`, uint8, differ by 1 if they
are unequal. `reals`, float32, differ by their distance.
"""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd import vectors
from lcs_fast._compiler.simd.bits import popcount

_WIDTH = 64

_load = vectors.loader(_WIDTH)


def _check_parts(codes: Array, reals: Array, **_: Any) -> None:
    for part in (codes, reals):
        require(part.flags.c_contiguous and part.shape[1] % _WIDTH == 0, "rows must be multiples of 64, in C order")


@public(_check_parts, codes="uint8[N,A]", reals="float32[N,R]", first="int<N", second="int<N")
def row_distance(codes: Array, reals: Array, first: int, second: int, code_weight: float) -> float:
    """Return the sum of the differences between two rows of `codes`, uint8 (N, A), and `reals`, float32 (N, R).

    Each unequal code counts as `code_weight`.

    Examples
    --------
    >>> codes, reals = np.zeros((2, 64), np.uint8), np.zeros((2, 64), np.float32)
    >>> codes[1, :2], reals[1, 0] = (1, 2), 0.25
    >>> row_distance(codes, reals, 0, 1, 1.0)
    2.25
    """
    unequal = 0
    for start in range(0, codes.shape[1], _WIDTH):
        unequal += popcount(vectors.bits_unequal(_load(codes, (first, start)), _load(codes, (second, start))))
    if reals.shape[1] == 0:
        return code_weight * unequal
    sums = _real_differences(reals, first, second, 0)
    for start in range(_WIDTH, reals.shape[1], _WIDTH):
        sums = vectors.plus(sums, _real_differences(reals, first, second, start))
    return code_weight * unequal + float(vectors.total(sums))


@kernel
def _real_differences(reals: Array, first: int, second: int, start: int) -> Array:
    return vectors.distances(_load(reals, (first, start)), _load(reals, (second, start)))


def _check_sums(codes: Array, reals: Array, limits: Array, scores: Array, **_: Any) -> None:
    _check_parts(codes, reals)
    require(len(scores) == codes.shape[1] + reals.shape[1], "scores must have a place for each attribute")
    require(limits.flags.c_contiguous and scores.flags.c_contiguous, "limits and scores must be in C order")


@public(
    _check_sums,
    codes="uint8[N,A]",
    reals="float32[N,R]",
    limits="float32[R]",
    row="int<N",
    neighbours="int[k]<N",
    factors="float64[N]",
    scores="float32[M]!",
)
def add_differences(
    codes: Array, reals: Array, limits: Array, row: int, neighbours: Array, factors: Array, scores: Array
) -> None:
    """Add to each attribute's score its differences between `row` and its `neighbours`, integer (k,).

    Each difference is multiplied by the neighbour's entry in `factors`, float64 (N,). `scores` is float32 (A + R,),
    with the codes first. A real attribute's difference counts as 1 if it exceeds its entry in `limits`, float32 (R,).

    Examples
    --------
    >>> codes, reals = np.zeros((3, 64), np.uint8), np.zeros((3, 0), np.float32)
    >>> codes[1:, :2] = [[1, 0], [2, 1]]
    >>> limits, scores = np.ones(0, np.float32), np.zeros(64, np.float32)
    >>> add_differences(codes, reals, limits, 0, np.array([1, 2]), np.array([0, -0.5, 0.25]), scores)
    >>> scores[:2].tolist()
    [-0.25, 0.25]
    """
    n_codes = codes.shape[1]
    for start in range(0, n_codes, _WIDTH):
        own = _load(codes, (row, start))
        sums = _load(scores, (start,))
        for neighbour in neighbours:
            sums = vectors.plus(sums, vectors.where_unequal(own, _load(codes, (neighbour, start)), factors[neighbour]))
        vectors.store(scores, (start,), sums)
    for start in range(0, reals.shape[1], _WIDTH):
        sums = _load(scores, (n_codes + start,))
        for neighbour in neighbours:
            differences = vectors.one_above(_real_differences(reals, row, neighbour, start), _load(limits, (start,)))
            sums = vectors.plus(sums, vectors.times(differences, factors[neighbour]))
        vectors.store(scores, (n_codes + start,), sums)
