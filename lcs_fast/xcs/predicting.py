"""A population's payoffs and best actions."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.templates import entry_template
from lcs_fast.michigan.inputs import read_clipped, read_query
from lcs_fast.michigan.matching import match, scan_closest
from lcs_fast.michigan.state import INITIAL_PREDICTION, REFUSED
from lcs_fast.xcs.matching import predict_payoffs


@entry_template()
def predict_rows(core: Handle, ends: Array, inputs: Array, payoffs: Array, actions: Array) -> int:
    """Fill `payoffs` or `actions`, whichever has rows, unless a row is bad.

    Where nothing matches, the closest copies answer.
    """
    state, work = opened(core)
    pop = state.classifiers
    x = work.input
    shuns_untried = pop.params.generalise_late and math.isnan(pop.params.initial_prediction)
    unknown = -math.inf if shuns_untried else pop.live_params[INITIAL_PREDICTION]
    for row in range(len(inputs)):
        if not read_query(inputs[row], ends, pop.params.binary, x):
            return REFUSED
        if pop.params.observed_range:
            read_clipped(inputs[row], ends, x)
        count = match(state, work, x)
        if count == 0:
            count = scan_closest(state, work, x)
        found = payoffs[row] if len(payoffs) else work.answers[0]
        predict_payoffs(pop, work, work.members[:count], x, found, work.answers[1])
        if len(actions):
            actions[row] = _best_action(found, unknown)
    return len(inputs)


@kernel
def _best_action(payoffs: Array, unknown: float) -> int:
    """Return the first action of the highest payoff, where NaN counts as `unknown`."""
    best = 0
    highest = -math.inf
    for action in range(len(payoffs)):
        payoff = unknown if math.isnan(payoffs[action]) else payoffs[action]
        if payoff > highest:
            best = action
            highest = payoff
    return best
