"""A linear model, learned by recursive least squares."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast._compiler.simd.memory import LINE_WORDS, prefetch
from lcs_fast._compiler.simd.vectors import element, loader, minus, plus, prepend, store, times
from lcs_fast._compiler.switch import switch
from lcs_fast.michigan.predictors.kind import PredictorKind, least_squares, linear_features

KIND = PredictorKind(lambda n: 1 + n, linear_features, least_squares, has_gains=True)

MOST_INPUTS = 10  # for which there is a loop of its own
_BATCH = 16
_ROW = 16
WORK_SHAPE = _BATCH, 3, _ROW  # for each member of a batch: φ, Vφ, and the terms of a sum
_FEATURES, _ALONG, _TERMS = range(3)


def _for_inputs(n: int) -> Any:
    """`rls_update` without forgetting, to the last bit, with rows of a known length as vectors.

    One member's update is a long chain of dependent steps. In short passes over a batch, several members overlap.
    """
    load_inputs = loader(n)
    load = loader(n + 1)
    k = n + 1

    def learn(models: Any, offset: float, members: Array, z: Array, y: Array, results: Any, work: Array) -> None:
        weights, gains, origins = models
        residuals, left = results
        if gains.shape[1] != k or gains.shape[2] != k or work.shape[1] != 3 or work.shape[2] != _ROW:
            raise ValueError("an array has another size")  # this tells the compiler the strides
        for first in range(0, len(members), _BATCH):
            batch = members[first : first + _BATCH]
            for j in range(len(batch)):
                slot = signed(batch[j])
                inputs = load_inputs(z, (0,))
                _prefetch_slot(weights, slot, k)
                features = prepend(offset, minus(inputs, load_inputs(origins, (slot, 0))) if len(origins) else inputs)
                along = times(load(gains, (slot, 0, 0)), offset)
                for i in range(1, k):
                    along = plus(along, times(load(gains, (slot, i, 0)), element(features, i)))
                store(work, (j, _FEATURES, 0), features)
                store(work, (j, _ALONG, 0), along)
                store(work, (j, _TERMS, 0), times(along, features))
            for j in range(len(batch)):
                upcoming = signed(members[min(first + _BATCH + j, len(members) - 1)])
                _prefetch_slot(gains, upcoming, k * k + LINE_WORDS - 1)
                left[first + j] = 1.0 / (1.0 + abs(_total(work, j, k)))
            for output in range(len(y)):
                for j in range(len(batch)):
                    terms = times(load(weights, (signed(batch[j]), output, 0)), load(work, (j, _FEATURES, 0)))
                    store(work, (j, _TERMS, 0), terms)
                for j in range(len(batch)):
                    place = (signed(batch[j]), output, 0)
                    residual = y[output] - _total(work, j, k)
                    step = times(load(work, (j, _ALONG, 0)), residual * left[first + j])
                    store(weights, place, plus(load(weights, place), step))
                    residuals[first + j, output] = residual
            for j in range(len(batch)):
                slot = signed(batch[j])
                along = load(work, (j, _ALONG, 0))
                inverse = left[first + j]
                for i in range(k):
                    change = times(times(along, work[j, _ALONG, i]), inverse)
                    store(gains, (slot, i, 0), minus(load(gains, (slot, i, 0)), change))

    learn.__qualname__ = f"learn_{n}"
    return kernel(learn)


@kernel
def _prefetch_slot(array: Array, slot: int, words: int) -> None:
    for word in range(0, words, LINE_WORDS):
        prefetch(array, slot, word)


@kernel
def _total(work: Array, j: int, k: int) -> float:
    total = 0.0
    for i in range(k):
        total += work[j, _TERMS, i]
    return total


_learn = switch([_for_inputs(n) for n in range(1, MOST_INPUTS + 1)])


@routine
def learn_members(models: Any, offset: float, members: Array, z: Array, y: Array, results: Any, work: Array) -> None:
    """`models` is (weights, gains, origins), as `Classifiers` has them.

    `results` gets the members' residuals, and the share of them that is left after the update.
    """
    _learn(len(z) - 1, models, offset, members, z, y, results, work)
