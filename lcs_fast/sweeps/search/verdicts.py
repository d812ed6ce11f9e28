"""An interval from passes and failures, for results that follow no line."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.sweeps.search.trials import Trials

_WIDTHS = np.geomspace(0.005, 0.5, 16)  # of the change from failing to passing, in positions
_OFFSETS = np.sinh(np.linspace(-6, 6, 241)) / 80  # dense near the answer, and up to a factor of 12 from it
_FEWEST_FOR_TEST = 8  # fewer runs can all stall, or none, by chance


def verdict_interval(trials: Trials, answer: float) -> tuple[float, float]:
    """Return an interval for the position at which half of all batches pass."""
    judged = np.array(list(map(trials.scale.position, trials.verdicts)))
    low, high = _posterior_interval(trials, judged, answer)
    failed, met = _beyond_doubt(trials, judged)
    return max(low, failed), min(high, met)


def _posterior_interval(trials: Trials, judged: Array, answer: float) -> Array:
    """Return the middle 95%, if the odds of passing are logistic.

    Batches are too few to tell how steeply, so single runs do: a batch passes elsewhere than they do, but changes at
    least as sharply.
    """
    places = answer + _OFFSETS
    positions, excesses = trials.observations(list(trials.made.values()))
    worst = excesses.max(axis=1)
    passed = worst <= 0 if "=" in trials.criterion.comparison else worst < 0
    widths = _likelihood(places, positions, passed).sum(axis=0)
    posterior = np.cumsum(_likelihood(places, judged, np.array(list(trials.verdicts.values()))) @ widths)
    return np.interp([0.025, 0.975], posterior / posterior[-1], places)


def _beyond_doubt(trials: Trials, judged: Array) -> tuple[float, float]:
    """Return the nearest positions whose batches failed, and passed, by more than chance explains."""
    from scipy import special

    if trials.runs < _FEWEST_FOR_TEST:
        return -math.inf, math.inf
    batches = [trials.observations(trials.batch(value))[1] for value in trials.verdicts]
    worst = np.array([batch[:, batch.mean(axis=0).argmax()] for batch in batches])
    margins = special.stdtrit(trials.runs - 1, 0.99) * worst.std(axis=1, ddof=1) / trials.runs**0.5
    # A batch can pass for lack of a stalled run, so it has to clear the widest margin of all.
    failed = worst.mean(axis=1) > margins
    met = worst.mean(axis=1) < -margins.max()
    return judged[failed].max(initial=-math.inf), judged[met].min(initial=math.inf)


def _likelihood(places: Array, positions: Array, passed: Array) -> Array:
    """Return the likelihood of each place and width, up to a factor, times the room that the place stands for."""
    (distinct, signs), counts = np.unique([positions, np.where(passed, 1, -1)], axis=1, return_counts=True)
    margins = (signs * (distinct - places[:, None]))[:, None, :] / _WIDTHS[:, None]
    logarithms = -(np.logaddexp(0, -margins) * counts).sum(axis=2)
    return np.exp(np.maximum(logarithms - logarithms.max(), -300)) * np.gradient(places)[:, None]
