"""What an estimator tells its user of its progress."""

import math
import sys
import time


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
