"""A straight line through runs' excesses, and where it crosses zero."""

import math
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array

_DRAWS = 512
_ROUGH_ODDS = 0.002  # of calling a smooth curve rough, at each look


class Line:
    """The expected excess of the worst window in a batch of `runs`, against the position.

    Each run has a position and a row of `excesses`, with one for each window.
    """

    def __init__(self, positions: Array, excesses: Array, runs: int) -> None:
        count = len(positions)
        self.count = count
        self.freedom = max(count - 2, 1)
        self.centre = float(positions.mean())
        offsets = positions - self.centre
        self.offsets = offsets
        self.squares: Any = offsets @ offsets

        means = excesses.mean(axis=0)
        slopes = offsets @ excesses / self.squares if np.ptp(offsets) else np.zeros_like(means)
        residuals = excesses - means - np.outer(offsets, slopes)
        # Simulated runs, whose windows vary together as those of the real ones do.
        noise = np.random.default_rng(0).standard_normal((_DRAWS // 2, count)) @ residuals / self.freedom**0.5
        noise = np.vstack([noise, -noise])
        odds_of_worst = np.bincount((means + noise / runs**0.5).argmax(axis=1), minlength=len(means)) / _DRAWS
        # Noise raises a maximum. The means hold that of `count` runs, and are given the rest of a batch's.
        self.level = float((means + noise * max(1 / runs - 1 / count, 0) ** 0.5).max(axis=1).mean())  # at the centre
        self.slope = float(slopes @ odds_of_worst)
        self.residuals = residuals @ odds_of_worst
        self.residual_squares = self.residuals @ self.residuals
        self.deviation = math.sqrt(self.residual_squares / self.freedom)

        if self.slope < 0:
            self.crossing = self.centre - self.level / self.slope
            self.scatter = self.deviation / -self.slope  # how far one run alone would misplace the crossing
        else:
            self.crossing = math.inf if self.level > 0 else -math.inf
            self.scatter = math.inf

    def interval(self) -> tuple[float, float] | None:
        """Return Fieller's 95% interval of the crossing, or None if the slope is in doubt."""
        from scipy import special

        if self.slope >= 0:
            return None
        margin = (special.stdtrit(self.freedom, 0.975) * self.deviation) ** 2
        # The ends are the offsets x from the centre at which a x² + 2 b x + c = 0.
        a = self.slope**2 - margin / self.squares
        b = self.slope * self.level
        c = self.level**2 - margin / self.count
        if a <= 0:
            return None
        root = math.sqrt(max(b * b - a * c, 0))
        return self.centre - (b + root) / a, self.centre - (b - root) / a

    def is_rough(self, precision: float) -> bool:
        """Return whether the runs stray from the line by more than chance explains, and by enough to matter."""
        return self._has_outlier(precision) or self._misses_means(precision)

    def _has_outlier(self, precision: float) -> bool:
        """Test whether one run is far from the line through the others, as when it has stalled."""
        from scipy import special

        count = self.count
        if count < 5 or not np.ptp(self.offsets):
            return False
        # Each run's distance from the line through the others.
        deleted_residuals = self.residuals / np.maximum(1 - 1 / count - self.offsets**2 / self.squares, 1e-9)
        shares = deleted_residuals * self.residuals  # by how much the residual squares fall without each run
        worst = shares.argmax()
        variance = (self.residual_squares - shares[worst]) / (count - 3)
        slope = self.slope - deleted_residuals[worst] * self.offsets[worst] / self.squares
        unlikely = shares[worst] > variance * special.stdtrit(count - 3, _ROUGH_ODDS / count / 2) ** 2
        return unlikely and abs(deleted_residuals[worst]) / count > abs(slope) * precision

    def _misses_means(self, precision: float) -> bool:
        """Apply the F test for lack of fit to the runs that share a position."""
        from scipy import special

        _, group, sizes = np.unique(self.offsets, return_inverse=True, return_counts=True)
        misfit = (np.bincount(group, self.residuals) ** 2 / sizes).sum()
        between = len(sizes) - 2  # degrees of freedom
        within = self.count - len(sizes)
        if min(between, within) <= 0 or misfit / self.count <= (self.slope * precision / 3) ** 2:
            return False
        variance = (self.residual_squares - misfit) / within
        return misfit / between > variance * special.fdtri(between, within, 1 - _ROUGH_ODDS)
