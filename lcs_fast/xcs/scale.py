"""The parameters that follow the payoffs and their noise, unless the user has given them."""

import math
from dataclasses import dataclass

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger, rarely
from lcs_fast.michigan.state import BETA, INITIAL_PREDICTION, TARGET_ERROR, Classifiers, Record

SMALLEST_PAYOFF = 1e-200
_ERROR_SHARE = 0.02  # of the payoffs' deviation; for rewards of 0 and 1000 that is the textbook's 10
_EXPERIENCED = 50  # updates, after which a classifier's error counts as evidence of noise
_MARGIN = 1.6  # over the noise, so that a right classifier's error seldom strays above the target
_RISE = 1.1  # at a time, so that a problem without noise is learned before the target has risen far
_SLOWEST = 0.02  # the bounds of β, which falls as the noise rises
_FASTEST = 0.2


@dataclass
class Payoffs(Record):
    """The extremes and some moving averages of the payoffs that have been learned."""

    count: int = 0
    lowest: float = 0.0
    highest: float = 0.0
    average: float = 0.0
    deviation: float = 0.0  # the mean absolute one
    lead: float = 0.0  # of the highest prediction over the next
    noise: float = 0.0  # the error that no classifier is blamed for


@kernel
def follow_payoff(pop: Classifiers, seen: Payoffs, predictions: Array, payoff: float, evolving: int) -> None:
    """Note a payoff before its action set learns it, and set the parameters that the user has left open."""
    params = pop.params
    live = pop.live_params
    period = max(params.population_size // 2, 500)
    seen.lowest = min(payoff, seen.lowest) if seen.count else payoff
    seen.highest = max(payoff, seen.highest) if seen.count else payoff
    seen.count += 1
    rate = 1 / min(seen.count, 4 * period)
    seen.average += rate * (payoff - seen.average)
    seen.deviation += rate * (abs(payoff - seen.average) - seen.deviation)

    if math.isnan(params.initial_prediction):
        live[INITIAL_PREDICTION] = seen.average
    if not math.isnan(params.target_error):
        return
    if evolving:  # until then, no search depends on it, and an action may lack a prediction
        seen.lead += rate * (_lead(predictions) - seen.lead)
    noiseless = max(_ERROR_SHARE * seen.deviation, SMALLEST_PAYOFF)
    if rarely(seen.count % period == 0):
        seen.noise = min(_tolerable_error(pop, seen.lead), _RISE * live[TARGET_ERROR])
    live[TARGET_ERROR] = larger(noiseless, seen.noise)
    if evolving and math.isnan(params.beta):
        live[BETA] = min(larger(noiseless / live[TARGET_ERROR], _SLOWEST), _FASTEST)


@kernel
def _lead(predictions: Array) -> float:
    """Return how far the highest prediction lies above the next, or 0 if there is only one action."""
    best = -math.inf
    second = -math.inf
    for prediction in predictions:
        second = larger(second, min(best, prediction))
        best = larger(best, prediction)
    return best - second if len(predictions) > 1 else 0.0


@routine
def _tolerable_error(pop: Classifiers, lead: float) -> float:
    """Take the error of the fit, experienced classifiers for noise, since no others have done better.

    A margin is added only as far as half the best action's lead. While nothing has been learned there is no lead, so
    the worse classifiers stay inaccurate and the search goes on.
    """
    errors = 0.0
    fitness = 0.0
    for slot in range(pop.params.population_size):
        if pop.experience[slot] > _EXPERIENCED:
            errors += pop.fitness[slot] * pop.error[slot]
            fitness += pop.fitness[slot]
    noise = errors / fitness if fitness else 0.0
    return min(larger(0.5 * lead, noise), _MARGIN * noise)
