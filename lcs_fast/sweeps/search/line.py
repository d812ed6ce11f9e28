"""A straight line through runs' excesses, and where it crosses zero."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lcs_fast._base.arrays import Array

_DRAWS = 512
_ROUGH_ODDS = 0.002  # of calling a smooth curve rough, at each look


@dataclass(frozen=True, eq=False)
class Line:
    """The expected excess of a batch's worst window, against the position."""

    positions: Array
    residuals: Array
    level: float  # at the mean position
    slope: float

    @classmethod
    def through(cls, positions: Array, excesses: Array, runs: int) -> Self:
        count, offsets, means = len(positions), positions - positions.mean(), excesses.mean(axis=0)
        slopes = offsets @ excesses / (offsets @ offsets) if np.ptp(positions) else np.zeros_like(means)
        residuals = excesses - means - np.outer(offsets, slopes)
        # Simulated runs, whose windows vary together as those of the real ones do.
        noise = np.random.default_rng(0).standard_normal((_DRAWS // 2, count)) @ residuals / max(count - 2, 1) ** 0.5
        noise = np.vstack([noise, -noise])
        odds_of_worst = np.bincount((means + noise / runs**0.5).argmax(axis=1), minlength=len(means)) / _DRAWS
        # Noise raises a maximum. The means hold that of `count` runs, and are given the rest of a batch's.
        level = (means + noise * max(1 / runs - 1 / count, 0) ** 0.5).max(axis=1).mean()
        return cls(positions, residuals @ odds_of_worst, float(level), float(slopes @ odds_of_worst))

    @property
    def centre(self) -> float:
        return float(self.positions.mean())

    @property
    def freedom(self) -> int:
        return max(len(self.positions) - 2, 1)

    @property
    def deviation(self) -> float:
        return math.sqrt(self.residuals @ self.residuals / self.freedom)

    @property
    def scatter(self) -> float:
        """How far one run alone would misplace the crossing."""
        return self.deviation / -self.slope if self.slope < 0 else math.inf

    @property
    def crossing(self) -> float:
        """Infinitely far, on the side that the level suggests, if the line does not fall."""
        return self.centre - self.level / self.slope if self.slope < 0 else math.inf * (1 if self.level > 0 else -1)

    def interval(self) -> tuple[float, float] | None:
        """Fieller's, at 95%. None if the slope is in doubt."""
        from scipy import special

        if self.slope >= 0:
            return None
        margin = (special.stdtrit(self.freedom, 0.975) * self.deviation) ** 2
        a = self.slope**2 - margin / ((self.positions - self.centre) ** 2).sum()
        b, c = self.slope * self.level, self.level**2 - margin / len(self.positions)
        if a <= 0:
            return None
        root = math.sqrt(max(b * b - a * c, 0))
        return self.centre + (-b - root) / a, self.centre + (-b + root) / a

    def is_rough(self, precision: float) -> bool:
        """Whether the runs stray from the line by more than chance explains, and by enough to matter."""
        return self._has_outlier(precision) or self._misses_means(precision)

    def _has_outlier(self, precision: float) -> bool:
        """One run that the line through the others is far from, as when it has stalled."""
        from scipy import special

        count, offsets = len(self.positions), self.positions - self.centre
        if count < 5 or not np.ptp(offsets):
            return False
        apart = self.residuals / np.maximum(1 - 1 / count - offsets**2 / (offsets @ offsets), 1e-9)
        worst = (apart * self.residuals).argmax()
        share = apart[worst] * self.residuals[worst]
        others = (self.residuals @ self.residuals - share) / (count - 3)
        slope = self.slope - apart[worst] * offsets[worst] / (offsets @ offsets)
        unlikely = share > others * special.stdtrit(count - 3, _ROUGH_ODDS / count / 2) ** 2
        return bool(unlikely and abs(apart[worst]) / count > abs(slope) * precision)

    def _misses_means(self, precision: float) -> bool:
        """The F test for lack of fit, on the runs that share a position."""
        from scipy import special

        _, group, sizes = np.unique(self.positions, return_inverse=True, return_counts=True)
        count, misfit = len(self.positions), (np.bincount(group, self.residuals) ** 2 / sizes).sum()
        if not 2 < len(sizes) < count or misfit / count <= (self.slope * precision / 3) ** 2:
            return False
        freedoms = len(sizes) - 2, count - len(sizes)
        within = (self.residuals @ self.residuals - misfit) / freedoms[1]
        return bool(misfit / freedoms[0] > within * special.fdtri(*freedoms, 1 - _ROUGH_ODDS))
