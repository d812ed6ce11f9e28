"""The parameters that follow the payoffs, unless the user has given them."""

import math

from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast.michigan.state import INITIAL_PREDICTION, TARGET_ERROR, Classifiers
from lcs_fast.xcs.state import Step

_SHARE = 0.01  # of the payoffs' range, as the textbook's 10 is of 1000
SMALLEST_PAYOFF = 1e-100


@kernel
def note_payoff(pop: Classifiers, step: Step, payoff: float) -> None:
    if rarely(step.updates == 0 or not step.lowest_payoff <= payoff <= step.highest_payoff):
        step.lowest_payoff = min(payoff, step.lowest_payoff) if step.updates else payoff
        step.highest_payoff = max(payoff, step.highest_payoff) if step.updates else payoff
        follow_payoffs(pop, step)
    step.updates += 1


@routine
def follow_payoffs(pop: Classifiers, step: Step) -> None:
    margin = _SHARE * (step.highest_payoff - step.lowest_payoff)
    if math.isnan(pop.params.target_error):
        pop.live_params[TARGET_ERROR] = max(margin, SMALLEST_PAYOFF)
    if math.isnan(pop.params.initial_prediction):
        pop.live_params[INITIAL_PREDICTION] = step.lowest_payoff + margin
