"""What XCS concludes from its memory each time that this has doubled."""

from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.michigan import SMALLEST_STRETCH
from lcs_fast.michigan.params import Settings
from lcs_fast.michigan.replay import remembered
from lcs_fast.xcs.relevance import relevant_bits, rules_needed
from lcs_fast.xcs.state import FIRST_REACH, FIRST_REVIEW, Agent
from lcs_fast.xcs.transitions import Transitions, from_rows

_ROOM = 0.25  # of the span of the visited states, on each side of it
_REACH_PER_INPUT = 0.033  # of that span: among more inputs, only wider boxes are visited often enough
_TOLERATED_CHANGE = 1.5  # in the covers' size, since new rules know less at first
_RARE = 0.01  # the share of the values, at each end, that may be outliers
_FAR = 3.0  # times the span of the others, beyond which they are


class Findings(NamedTuple):
    """What a population is built on."""

    ends: Array  # the inputs' range
    reach: Array  # of the covers, in the unit cube
    evolving: bool


def review(agent: Agent, params: Settings, ends: Array) -> Findings | None:
    """Return what the remembered transitions suggest, or None if the rules that there are can stay.

    A memory that has lost its oldest steps can show that more is needed, but not that less will do.
    """
    log = from_rows(remembered(agent.memory))
    is_whole = len(log.X) == agent.memory.added[0]
    is_trusted = is_whole or agent.step.next_review <= FIRST_REVIEW
    evolving = bool(agent.step.evolving)
    if params.generalise_late and is_trusted:
        evolving = bool(log.done.all())  # single steps learn from no prediction, so early generalisation is harmless
    old = Findings(ends, agent.reach, evolving)
    new, fits = (
        _review_bits(log, params, old, is_whole) if params.binary else _review_reals(log, params, old, is_trusted)
    )
    return None if fits and new.evolving == agent.step.evolving else new


def _review_bits(log: Transitions, params: Settings, old: Findings, may_drop: bool) -> tuple[Findings, bool]:
    """Covers test the bits that matter. If such rules would be too many, general ones must evolve."""
    if old.evolving:
        return old, True
    relevant = relevant_bits(log, params.population_size)
    if not may_drop:
        relevant |= old.reach < 1
    if rules_needed(log, relevant) > params.population_size:
        return old._replace(evolving=True), True
    reach = np.where(relevant, FIRST_REACH, 1.0)
    return old._replace(reach=reach), np.array_equal(reach, old.reach)


def _review_reals(log: Transitions, params: Settings, old: Findings, may_shrink: bool) -> tuple[Findings, bool]:
    """The covers' size, and perhaps the range, follow the span of the visited states. A constant input is ignored."""
    if old.evolving and not params.observed_range:
        return old, True
    extremes = _extremes(np.vstack([log.X, log.X_next[~log.done]]))
    span = np.ptp(extremes, axis=0)
    varies = span > 1e-12 * abs(extremes[0])
    room = np.where(varies, _ROOM * span, np.maximum(abs(extremes[0]), 1.0))
    ends = extremes + np.array([-room, room]) if params.observed_range else old.ends
    width = np.ptp(ends, axis=0)
    reach = np.where(varies, _REACH_PER_INPUT * varies.sum() * span / width, 1.0).clip(SMALLEST_STRETCH, 1)

    growth = (reach * width / (old.reach * np.ptp(old.ends, axis=0)))[varies]
    change = np.maximum(growth, 1 / growth) if may_shrink else growth
    is_inside = (extremes[0] >= old.ends[0] - _ROOM * span) & (extremes[1] <= old.ends[1] + _ROOM * span)
    return Findings(ends, reach, old.evolving), is_inside.all() and (change < _TOLERATED_CHANGE).all()


def _extremes(visited: Array) -> Array:
    """Return each input's lowest and highest value, except for the rare ones that lie far from all others."""
    low, high = np.quantile(visited, [_RARE, 1 - _RARE], axis=0)
    fence = np.where(low < high, _FAR * (high - low), np.inf)
    usual = np.where((visited >= low - fence) & (visited <= high + fence), visited, low)
    return np.array([usual.min(axis=0), usual.max(axis=0)])
