"""What an estimator tells its user: progress and warnings."""

import math
import sys
import time
import warnings


class Reporter:
    """Prints progress to standard error, if it is `verbose`."""

    def __init__(self, verbose: int) -> None:
        self.verbose = verbose
        self._last = -math.inf

    def due(self) -> bool:
        """Return whether a second has passed since the last message."""
        return bool(self.verbose) and time.monotonic() > self._last + 1

    def say(self, message: str) -> None:
        if self.verbose:
            self._last = time.monotonic()
            print(message, file=sys.stderr)


def warn(message: str) -> None:
    """Issue a warning that points at the line which called the library."""
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("lcs_fast."):
        frame = frame.f_back
        level += 1
    warnings.warn(message, stacklevel=level)
