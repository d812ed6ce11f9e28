"""Recursive least squares for all the linear models of a set at once."""

import functools
from collections.abc import Callable
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import signed
from lcs_fast._compiler.simd.memory import LINE_WORDS, prefetch, stack_array
from lcs_fast._compiler.simd.vectors import element, loader, minus, padded, plus, prepend, store, times

_BATCH = 16
_FEATURES, _ALONG, _TERMS = range(3)  # the rows of scratch that each member of a batch has: φ, Vφ, and a sum's terms
_ARGUMENTS = {
    "origins": "float64[o,i]",
    "members": "int[s]<N",
    "y": "float64[m]",
    "residuals": "float64[r,m]!",
    "remaining": "float64[s+]!",
}


def _check(weights: Array, gains: Array, origins: Array, z: Array, sizes: dict[str, int], **arguments: Any) -> None:
    in_order = all(array.flags.c_contiguous for array in (weights, gains, origins, z))
    require(in_order, "weights, gains, origins and z must be in C order")
    require(not len(origins) or origins.shape == (sizes["N"], len(z)), "origins must have shape (N, n), or no rows")
    require(sizes["r"] >= sizes["s"], "residuals must have a row for each member")
    require(len(set(arguments["members"])) == sizes["s"], "members must not hold a slot twice")


@functools.cache
def rls_updater(n_inputs: int) -> Callable[..., None]:
    """Return a kernel that teaches a sample to a set of linear models with `n_inputs` inputs. Python only.

    The kernel is `update(weights, gains, origins, offset, members, z, y, residuals, remaining)`. For each slot in
    `members` it does what `rls_update` does without forgetting, to the last bit, with the features
    φ = (`offset`, `z` − `origins[slot]`). `origins` is float64 (N, n), or has no rows to subtract nothing. It, `z`,
    `weights` and `gains` must be in C order. For each member in turn, the kernel writes y − p to a row of `residuals`,
    and the share of it that remains after the update to `remaining`. XCSF runs this kernel with its default settings.

    Examples
    --------
    >>> update = rls_updater(1)
    >>> weights, gains, origins = np.zeros((1, 1, 2)), 1e9 * np.eye(2)[None], np.zeros((0, 0))
    >>> for x in np.array([[0.0], [1.0]]):
    ...     update(weights, gains, origins, 1.0, np.array([0]), x, 3 + 2 * x, np.zeros((1, 1)), np.zeros(1))
    >>> weights.round(6).tolist()
    [[[3.0, 2.0]]]
    """
    n = whole_number("n_inputs", n_inputs, 1)
    k = n + 1
    load_inputs = loader(n)
    load = loader(k)
    new_work = stack_array((_BATCH, 3, -(-k // 4) * 4), float)

    def update(
        weights: Array,
        gains: Array,
        origins: Array,
        offset: float,
        members: Array,
        z: Array,
        y: Array,
        residuals: Array,
        remaining: Array,
    ) -> None:
        # One member's update is a long chain of dependent steps. In short passes over a batch, several overlap.
        work = new_work()
        if gains.shape[1] != k or gains.shape[2] != k:
            raise ValueError("gains has another size")  # this tells the compiler the strides
        for first in range(0, len(members), _BATCH):
            batch = members[first : first + _BATCH]
            for j in range(len(batch)):
                slot = signed(batch[j])
                inputs = load_inputs(z, (0,))
                if first == 0:  # no earlier batch has asked for them
                    _prefetch_slot(weights, slot, k)
                features = prepend(offset, minus(inputs, load_inputs(origins, (slot, 0))) if len(origins) else inputs)
                along = times(load(gains, (slot, 0, 0)), offset)
                for i in range(1, k):
                    along = plus(along, times(load(gains, (slot, i, 0)), element(features, i)))
                store(work, (j, _FEATURES, 0), padded(features))
                store(work, (j, _ALONG, 0), padded(along))
                store(work, (j, _TERMS, 0), times(along, features))
            for j in range(len(batch)):
                upcoming = signed(members[min(first + _BATCH + j, len(members) - 1)])
                _prefetch_slot(gains, upcoming, k * k)
                _prefetch_slot(weights, upcoming, k)
                if len(origins):
                    _prefetch_slot(origins, upcoming, n)
                remaining[first + j] = 1.0 / (1.0 + abs(_total(work, j, k)))
            for output in range(len(y)):
                for j in range(len(batch)):
                    terms = times(load(weights, (signed(batch[j]), output, 0)), load(work, (j, _FEATURES, 0)))
                    store(work, (j, _TERMS, 0), terms)
                for j in range(len(batch)):
                    place = (signed(batch[j]), output, 0)
                    residual = y[output] - _total(work, j, k)
                    step = times(load(work, (j, _ALONG, 0)), residual * remaining[first + j])
                    store(weights, place, plus(load(weights, place), step))
                    residuals[first + j, output] = residual
            for j in range(len(batch)):
                slot = signed(batch[j])
                along = load(work, (j, _ALONG, 0))
                inverse = remaining[first + j]
                for i in range(k):
                    change = times(times(along, work[j, _ALONG, i]), inverse)
                    store(gains, (slot, i, 0), minus(load(gains, (slot, i, 0)), change))

    update.__qualname__ = f"update_linear_models_{n}"
    sized = {"weights": f"float64[N,m,{k}]!", "gains": f"float64[N,{k},{k}]!", "z": f"float64[{n}]"}
    return public(_check, **sized, **_ARGUMENTS)(update)


@kernel
def _prefetch_slot(array: Array, slot: int, words: int) -> None:
    """Start loading a slot's first `words` numbers, which may reach into a further line unless they fit the lines."""
    fits = words % LINE_WORDS == 0 or LINE_WORDS % words == 0
    for word in range(0, words if fits else words + LINE_WORDS - 1, LINE_WORDS):
        prefetch(array, slot, word)


@kernel
def _total(work: Array, j: int, k: int) -> float:
    total = 0.0
    for i in range(k):
        total += work[j, _TERMS, i]
    return total
