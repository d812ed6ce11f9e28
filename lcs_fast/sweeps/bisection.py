"""The search for the smallest population that learns (the appendix of Stalph et al. 2012)."""

import math
from collections.abc import Generator

from lcs_fast.sweeps.runs import GaveUpError

Search = Generator[int, bool, int]  # yields a size, is told whether it learned, and returns the answer

PRECISION = 0.05
_SMALLEST = 2
_FIRST_STEP = 1.22  # a bracket this wide needs two halvings


def search(largest: int, estimate: float | None = None) -> Search:
    """Bracket the answer, by doubling from 2 or by stepping out from `estimate`, then halve the bracket."""
    step = 2.0 if estimate is None else _FIRST_STEP
    low = _SMALLEST if estimate is None else None
    high, growth = None, 1.0
    size = 2 * _SMALLEST if estimate is None else round(min(estimate * math.sqrt(step), largest))
    while low is None or high is None:
        size = min(max(size, _SMALLEST), largest)
        if (yield size):
            if size == _SMALLEST:
                return size
            high, size = size, math.floor(size / step)
        elif size == largest:
            raise GaveUpError(
                f"no population up to {largest:,} learned the function; raise max_population or iterations, "
                "or choose a larger target_error"
            )
        else:
            low, size = size, math.ceil(size * step)
        step = 2.0 if estimate is None else min(step * growth, 2.0)
        growth *= 1.1
    while high - low > max(PRECISION * high, 1):
        middle = (low + high) // 2
        if (yield middle):
            high = middle
        else:
            low = middle
    return high
