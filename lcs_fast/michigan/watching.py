"""The warning about a run that covers instead of learning."""

import warnings
from typing import Any

CALLERS_LEVEL = 5


class CoveringWarning(UserWarning):
    """Most inputs find no matching classifier, so the learner replaces rules instead of learning."""


class CoveringWatch:
    """Warns, once, if covering has been most of the work since the last look. A step can cover `most` times."""

    def __init__(self, population_size: int, counters: Any, complaint: str, most: int = 1) -> None:
        self._size, self._complaint, self._most, self._watching = population_size, complaint, most, True
        self._iteration, self._covers = counters.iteration, counters.covers

    def look_at(self, counters: Any, level: int = CALLERS_LEVEL) -> None:
        if not self._watching or counters.iteration - self._iteration < 200:
            return
        share = min((counters.covers - self._covers) / (counters.iteration - self._iteration) / self._most, 1)
        self._iteration, self._covers = counters.iteration, counters.covers
        if share > (0.5 if counters.copies >= self._size - 1 else 0.95):
            self._watching = False
            warnings.warn(f"{share:.0%} of the {self._complaint}", CoveringWarning, stacklevel=level)
