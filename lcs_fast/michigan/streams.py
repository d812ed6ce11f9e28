"""The random numbers of a function's samples, which come in blocks with a generator each.

NumPy holds the GIL for some 20 µs to seed a generator. So `uniform_blocks` seeds many at once, by the arithmetic of
NumPy's `SeedSequence`, and draws the same numbers in compiled code.
"""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry
from lcs_fast.kernels.random import random_bits, random_uniform

# Fixed, so that a vectorised function always sees the same batches and rounds the same way.
BLOCK = 8192

# Each use of a hash takes the next power of its multiplier. A seed and a stream have had the first hash's first 20.
_MIXING = 0x43B0D7E5 * np.uint32(0x931E8875) ** np.arange(20, 25, dtype=np.uint32)
_GENERATING = 0x8B51F9DD * np.uint32(0x58F38DED) ** np.arange(7, dtype=np.uint32)


def block_random(seed: int, block: int, stream: int = 1) -> np.random.Generator:
    """Stream 0 is the learner's own."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(stream, block))))


def uniform_blocks(seed: int, blocks: range, columns: int) -> Array:
    """Return `block_random(seed, block).random((BLOCK, columns))` of each block, one below the other."""
    pool = np.random.SeedSequence(seed, spawn_key=(1,)).pool
    pools = _folded(0xCA01F9DD * pool - 0x4973F715 * _hashed(np.array(blocks, np.uint32)[:, None], _MIXING))
    # SFC64's state is three words of 64 bits, and a counter that starts at 1.
    states = np.ones((len(blocks), 4), np.uint64)
    states.view(np.uint32)[:, :6] = _hashed(pools[:, [0, 1, 2, 3, 0, 1]], _GENERATING)
    numbers = np.empty((len(blocks), BLOCK * columns))
    _fill(states, numbers)
    return numbers.reshape(-1, columns)


def _hashed(words: Array, constants: Array) -> Array:
    return _folded((words ^ constants[:-1]) * constants[1:])


def _folded(words: Array) -> Array:
    return words ^ (words >> 16)


@entry()
def _fill(states: Array, numbers: Array) -> None:
    for block in range(len(states)):
        state = states[block]
        for _ in range(12):  # NumPy discards so many
            random_bits(state)
        for i in range(numbers.shape[1]):
            numbers[block, i] = random_uniform(state)
