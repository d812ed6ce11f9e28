"""What XCS concludes from its memory each time that this has doubled."""

from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.michigan import SMALLEST_STRETCH
from lcs_fast.michigan.params import Settings
from lcs_fast.michigan.replay import remembered
from lcs_fast.xcs.relevance import relevant_bits, rules_needed
from lcs_fast.xcs.state import FIRST_REACH, Agent
from lcs_fast.xcs.transitions import Transitions, from_rows

_ROOM = 0.25  # of the span of the visited states, on each side of it
_REACH_PER_INPUT = 0.033  # of that span: among more inputs, only wider boxes are visited often enough
_TOLERATED_CHANGE = 1.5  # in the covers' size, since new rules know less at first


class Findings(NamedTuple):
    """What a population is built on."""

    ends: Array  # the inputs' range
    reach: Array  # of the covers, in the unit cube
    evolving: bool


def review(agent: Agent, params: Settings, ends: Array) -> Findings | None:
    """Return what the remembered transitions suggest, or None if the rules that there are can stay."""
    if not agent.memory.added[0]:
        return None
    log = from_rows(remembered(agent.memory))
    old = Findings(ends, agent.reach, bool(agent.step.evolving))
    # Single steps learn from no other rule's prediction, so generalising early does them no harm.
    evolving = not params.generalise_late or bool(log.done.all())
    review_inputs = _review_bits if params.binary else _review_reals
    new, fits = review_inputs(log, params, old._replace(evolving=evolving))
    return None if fits and new.evolving == old.evolving else new


def _review_bits(log: Transitions, params: Settings, old: Findings) -> tuple[Findings, bool]:
    """Covers test the bits that matter. If such rules would be too many, general ones must evolve."""
    if old.evolving:
        return old, True
    relevant = relevant_bits(log, params.population_size)
    if rules_needed(log, relevant) > params.population_size:
        return old._replace(evolving=True), True
    reach = np.where(relevant, FIRST_REACH, 1.0)
    return old._replace(reach=reach), np.array_equal(reach, old.reach)


def _review_reals(log: Transitions, params: Settings, old: Findings) -> tuple[Findings, bool]:
    """The covers' size, and perhaps the range, follow the span of the visited states. A constant input is ignored."""
    visited = np.vstack([log.X, log.X_next[~log.done]])
    extremes = np.array([visited.min(axis=0), visited.max(axis=0)])
    span = np.ptp(extremes, axis=0)
    varies = span > 1e-12 * abs(extremes[0])
    room = np.where(varies, _ROOM * span, np.maximum(abs(extremes[0]), 1.0))
    ends = extremes + np.array([-room, room]) if params.observed_range else old.ends
    width = np.ptp(ends, axis=0)
    reach = np.where(varies, _REACH_PER_INPUT * varies.sum() * span / width, 1.0).clip(SMALLEST_STRETCH, 1)

    change = (reach * width / (old.reach * np.ptp(old.ends, axis=0)))[varies]
    is_inside = (extremes[0] >= old.ends[0] - _ROOM * span) & (extremes[1] <= old.ends[1] + _ROOM * span)
    fits = is_inside.all() and (np.maximum(change, 1 / change) < _TOLERATED_CHANGE).all()
    return Findings(ends, reach, old.evolving), fits
