"""The differences between rows, from which the Relief algorithms score attributes.

A table comes in two parts, each padded with zeros to a multiple of 64 attributes. `codes`, uint8, differ by 1 if they
are unequal. `reals`, float32, differ by their distance.
"""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd import vectors

_WIDTH = 64

_load = vectors.loader(_WIDTH)


def _check_parts(codes: Array, reals: Array, **_: Any) -> None:
    for part in (codes, reals):
        require(part.flags.c_contiguous and part.shape[1] % _WIDTH == 0, "rows must be multiples of 64, in C order")


@public(_check_parts, codes="uint8[N,A]", reals="float32[N,R]", first="int<N", second="int<N")
def row_distance(codes: Array, reals: Array, first: int, second: int, code_weight: float) -> float:
    """Return the sum of the differences between two rows of `codes`, uint8 (N, A), and `reals`, float32 (N, R).

    Each unequal code counts as `code_weight`.

    >>> codes, reals = np.zeros((2, 64), np.uint8), np.zeros((2, 64), np.float32)
    >>> codes[1, :2], reals[1, 0] = (1, 2), 0.25
    >>> row_distance(codes, reals, 0, 1, 1.0)
    2.25
    """
    return code_weight * _distance(codes, first, second) + _distance(reals, first, second)


@kernel
def _distance(part: Array, first: int, second: int) -> float:
    if part.shape[1] == 0:
        return 0.0
    sums = vectors.zeros_like(_differences(part, first, second, 0))
    for start in range(0, part.shape[1], _WIDTH):
        sums = vectors.plus(sums, _differences(part, first, second, start))
    return vectors.total(sums)


@kernel
def _differences(part: Array, first: int, second: int, start: int) -> Array:
    return vectors.differences(_load(part, (first, start)), _load(part, (second, start)))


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

    >>> codes, reals = np.zeros((3, 64), np.uint8), np.zeros((3, 0), np.float32)
    >>> codes[1:, :2] = [[1, 0], [2, 1]]
    >>> limits, scores = np.ones(0, np.float32), np.zeros(64, np.float32)
    >>> add_differences(codes, reals, limits, 0, np.array([1, 2]), np.array([0, -0.5, 0.25]), scores)
    >>> scores[:2].tolist()
    [-0.25, 0.25]
    """
    n_codes = codes.shape[1]
    for start in range(0, len(scores), _WIDTH):
        before = _load(scores, (start,))
        sums = vectors.zeros_like(before)
        for neighbour in neighbours:
            if start < n_codes:
                differences = _differences(codes, row, neighbour, start)
            else:
                differences = _differences(reals, row, neighbour, start - n_codes)
                differences = vectors.one_above(differences, _load(limits, (start - n_codes,)))
            sums = vectors.plus(sums, vectors.times(differences, factors[neighbour]))
        vectors.store(scores, (start,), vectors.plus(before, sums))
