"""An interval from passes and failures alone, for results that follow no line."""

import numpy as np

from lcs_fast._base.arrays import Array

_WIDTHS = np.geomspace(0.005, 0.5, 16)  # of the change from failing to passing, in positions
_OFFSETS = np.sinh(np.linspace(-6, 6, 241)) / 80  # dense near the answer, and up to a factor of 12 from it

Outcomes = tuple[Array, Array]  # positions, and whether each passed


def verdict_interval(answer: float, batches: Outcomes, single_runs: Outcomes) -> tuple[float, float]:
    """The middle 95% of the posterior of the position at which half of all batches pass.

    The odds of passing are logistic. Batches are too few to tell how steeply, so single runs do: a batch passes
    elsewhere than they do, but changes at least as sharply.
    """
    places = answer + _OFFSETS
    widths = _likelihood(places, *single_runs).sum(axis=0)
    posterior = np.cumsum(_likelihood(places, *batches) @ widths)
    low, high = np.interp([0.025, 0.975], posterior / posterior[-1], places)
    return float(low), float(high)


def _likelihood(places: Array, positions: Array, passed: Array) -> Array:
    """For each place and width, up to a factor, and times the room that the place stands for."""
    (distinct, signs), counts = np.unique([positions, np.where(passed, 1, -1)], axis=1, return_counts=True)
    margins = (signs * (distinct - places[:, None]))[:, None, :] / _WIDTHS[:, None]
    logarithms = -(np.logaddexp(0, -margins) * counts).sum(axis=2)
    return np.exp(np.maximum(logarithms - logarithms.max(), -300)) * np.gradient(places)[:, None]
