"""Generated classification tables. Every attribute is a nominal bit."""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast._base.machine import must_fit_in_memory

_MOST_ENUMERATED_BITS = 24
# The segments of the digits 0 to 9: top, upper left, upper right, middle, lower left, lower right, bottom.
_SEGMENTS = (
    "1110111",
    "0010010",
    "1011101",
    "1011011",
    "0111010",
    "1101011",
    "1101111",
    "1010010",
    "1111111",
    "1111011",
)


def address_bits_of(size: int) -> int:
    """Return the k of a multiplexer with k + 2^k bits, and refuse any other size."""
    address_bits = whole_number("size", size, 3, 10_000).bit_length() - 1
    if size != address_bits + 2**address_bits:
        raise ValueError(f"a multiplexer has k + 2^k bits (3, 6, 11, 20, 37, 70, ...), not {size}")
    return address_bits


def multiplexer(
    size: int, *, redundant: int = 0, repeats: int = 1, samples: int | None = None, seed: int = 0
) -> tuple[Array, Array]:
    """Return the table `X` and the labels `y` of a multiplexer.

    The first k bits of a row are an address. It names one of the next 2^k bits, which is the label.

    Parameters
    ----------
    size : int
        The number of bits, k + 2^k, such as 6, 11 or 20.
    redundant : int
        How many meaningless bits follow. The problem MX6_2 is `multiplexer(6, redundant=2)`.
    repeats : int
        How many times the table holds each of its rows.
    samples : int, optional
        How many random rows to draw. By default the table has every bit string, which is refused above 24 bits.
    seed : int
        The seed of the random rows.
    """
    address_bits_of(size)  # This refuses an impossible size.
    width = size + whole_number("redundant", redundant, 0, 10_000)
    if samples is None and width > _MOST_ENUMERATED_BITS:
        raise ValueError(f"{width} bits have too many combinations to list: pass samples")
    rows = 2**width if samples is None else whole_number("samples", samples, 1)
    must_fit_in_memory(rows * whole_number("repeats", repeats, 1) * (2 * width + 32), "the table", "ask for fewer rows")
    if samples is None:
        X = np.unpackbits(np.arange(rows, dtype=">u4").view(np.uint8).reshape(rows, 4), axis=1)[:, -width:]
    else:
        X = np.random.default_rng(seed).integers(2, size=(rows, width), dtype=np.uint8)
    X = np.tile(X, (repeats, 1))
    return X, multiplexer_labels(size, X)


def multiplexer_labels(size: int, X: Array) -> Array:
    """Return each row's addressed bit."""
    return X[np.arange(len(X)), address_bits_of(size) + _addresses(size, X)]


def _addresses(size: int, X: Array) -> Array:
    address_bits = address_bits_of(size)
    return X[:, :address_bits] @ (1 << np.arange(address_bits)[::-1])


def multiplexer_rules(size: int, X: Array, y: Array) -> Array:
    """Return, for each row, which of the 2^(k+1) non-overlapping rules covers it."""
    return 2 * _addresses(size, X) + y


def led(samples: int = 2000, *, noise: float = 0.1, seed: int = 0) -> tuple[Array, Array]:
    """Return the seven segments `X` and the digits `y` of a faulty display (Breiman et al. 1984).

    Parameters
    ----------
    samples : int
        The number of rows.
    noise : float
        Each segment's chance of being inverted.
    seed : int
        The seed of the digits and the noise.
    """
    must_fit_in_memory(80 * whole_number("samples", samples, 1), "the table", "ask for fewer rows")
    random = np.random.default_rng(seed)
    digits = random.integers(10, size=samples)
    segments = np.array(list(map(list, _SEGMENTS)), np.uint8)[digits]
    return segments ^ (random.random(segments.shape) < real_number("noise", noise, "[0, 1]")), digits
