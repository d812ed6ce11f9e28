"""The values that a search may try."""

import math
from dataclasses import dataclass


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@dataclass(frozen=True)
class Scale:
    """A value's position is its logarithm, signed so that the criterion is easier to meet at a higher one."""

    lowest: float
    highest: float
    whole: bool = True
    wants_smallest: bool = True
    precision: float = 0.05

    @property
    def hardest(self) -> float:
        return self.lowest if self.wants_smallest else self.highest

    @property
    def easiest(self) -> float:
        return self.highest if self.wants_smallest else self.lowest

    @property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest position."""
        return self.position(self.hardest), self.position(self.easiest)

    @property
    def overshoot(self) -> float:
        """A bisection returns the passing end of its last bracket, on average this far past the crossing."""
        return 0.4 * self.precision

    def widened(self, low: float, high: float) -> tuple[float, float]:
        """Return a crossing's interval with room for the overshoot, and as much for the bend that a line leaves out."""
        return low - self.overshoot, high + self.overshoot

    def position(self, value: float) -> float:
        return math.log(value) if self.wants_smallest else -math.log(value)

    def value(self, position: float) -> float:
        return self.nearest(math.exp(min(position if self.wants_smallest else -position, 700)))

    def nearest(self, value: float) -> float:
        """Few digits keep the last ones of a fit, which vary between machines, out of the runs' seeds."""
        value = clamp(value, self.lowest, self.highest)
        digits = 2 + math.ceil(-math.log10(self.precision))
        return round(value) if self.whole else clamp(float(f"{value:.{digits}g}"), self.lowest, self.highest)

    def step(self, value: float, factor: float, easier: bool) -> float:
        up = easier == self.wants_smallest
        moved = value * factor if up else value / factor
        if self.whole:
            moved = math.ceil(moved) if up else math.floor(moved)
        return self.nearest(moved)

    def middle(self, one: float, other: float) -> float | None:
        """Return None if the two are as close as wanted."""
        gap = abs(one - other)
        if gap <= self.precision * max(one, other) or (self.whole and gap <= 1):
            return None
        return (one + other) // 2 if self.whole else self.nearest((one + other) / 2)
