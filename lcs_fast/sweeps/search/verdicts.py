"""An interval from passes and failures, for results that follow no line."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.sweeps.search.trials import Trials

_WIDTHS = np.geomspace(0.005, 0.5, 16)  # of the change from failing to passing, in positions
_OFFSETS = np.sinh(np.linspace(-6, 6, 241)) / 80  # dense near the answer, and up to a factor of 12 from it
_FEWEST_FOR_TEST = 8  # fewer runs can all stall, or none, by chance


def verdict_interval(trials: Trials, answer: float) -> tuple[float, float]:
    """For the position at which half of all batches pass."""
    (low, high), (failed, met) = _posterior_interval(trials, answer), _beyond_doubt(trials)
    return max(low, failed), min(high, met)


def _posterior_interval(trials: Trials, answer: float) -> Array:
    """The middle 95%, if the odds of passing are logistic.

    Batches are too few to tell how steeply, so single runs do: a batch passes elsewhere than they do, but changes at
    least as sharply.
    """
    places, (positions, excesses) = answer + _OFFSETS, trials.observations(list(trials.made.values()))
    worst = excesses.max(axis=1)
    widths = _likelihood(places, positions, worst <= 0 if "=" in trials.criterion.comparison else worst < 0).sum(axis=0)
    judged = np.array(list(map(trials.scale.position, trials.verdicts)))
    posterior = np.cumsum(_likelihood(places, judged, np.array(list(trials.verdicts.values()))) @ widths)
    return np.interp([0.025, 0.975], posterior / posterior[-1], places)


def _beyond_doubt(trials: Trials) -> tuple[float, float]:
    """The nearest positions whose batches failed, and passed, by more than chance explains."""
    from scipy import special

    if trials.runs < _FEWEST_FOR_TEST:
        return -math.inf, math.inf
    batches = [trials.observations(trials.batch(value))[1] for value in trials.verdicts]
    worst = np.array([batch[:, batch.mean(axis=0).argmax()] for batch in batches])
    positions = np.array(list(map(trials.scale.position, trials.verdicts)))
    margins = special.stdtrit(trials.runs - 1, 0.99) * worst.std(axis=1, ddof=1) / trials.runs**0.5
    # A batch can pass for lack of a stalled run, so it has to clear the widest margin of all.
    failed, met = worst.mean(axis=1) > margins, worst.mean(axis=1) < -margins.max()
    return positions[failed].max(initial=-math.inf), positions[met].min(initial=math.inf)


def _likelihood(places: Array, positions: Array, passed: Array) -> Array:
    """For each place and width, up to a factor, and times the room that the place stands for."""
    (distinct, signs), counts = np.unique([positions, np.where(passed, 1, -1)], axis=1, return_counts=True)
    margins = (signs * (distinct - places[:, None]))[:, None, :] / _WIDTHS[:, None]
    logarithms = -(np.logaddexp(0, -margins) * counts).sum(axis=2)
    return np.exp(np.maximum(logarithms - logarithms.max(), -300)) * np.gradient(places)[:, None]
