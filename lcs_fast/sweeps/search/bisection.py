"""Bisection on the verdicts of whole batches (the appendix of Stalph et al. 2012)."""

import math

from lcs_fast.sweeps.search.trials import Answer, Steps, Trials
from lcs_fast.sweeps.search.verdicts import verdict_interval

_FIRST_STEP = 1.22  # a bracket this wide needs two halvings
_REACH = 0.25  # runs this near to the answer decide its interval
_FEWEST_FOR_LINE = 8


def from_estimate(trials: Trials, estimate: float) -> Steps[Answer | None]:
    """Open a narrow bracket around a good guess, and widen it if need be."""
    factor = math.sqrt(_FIRST_STEP)
    first = estimate * factor if trials.scale.wants_smallest else estimate / factor
    return bisect(trials, trials.scale.nearest(first), _FIRST_STEP)


def by_doubling(trials: Trials) -> Steps[Answer | None]:
    """As in the paper, the lowest value is taken to fail."""
    return bisect(trials, trials.scale.nearest(2 * trials.scale.lowest), failed=trials.scale.lowest)


def bisect(trials: Trials, value: float, step: float = 2.0, failed: float | None = None) -> Steps[Answer | None]:
    """Bracket the answer by stepping out from `value`, then halve the bracket. Return None if no value passes."""
    scale = trials.scale
    met = None
    growth = 1.0
    while failed is None or met is None:
        passed = yield from trials.judge(value)
        if passed:
            met = value
            if value == scale.hardest:
                failed = value
        elif value == scale.easiest:
            return None
        else:
            failed = value
        value = scale.step(value, step, easier=not passed)
        step = min(step * growth, 2.0)
        growth *= 1.1
    while (middle := scale.middle(failed, met)) is not None:
        if (yield from trials.judge(middle)):
            met = middle
        else:
            failed = middle
    interval = _interval(trials, scale.position(failed), scale.position(met))
    trials.note(met, interval)
    return Answer(met, interval, trials.batch(met))


def _interval(trials: Trials, failed: float, met: float) -> tuple[float | None, float | None]:
    """Return an interval that holds both the final bracket and the 95% interval of the crossing."""
    ends = None
    near = trials.near(met, _REACH)
    adaptive_gave_up = trials.trail[0]["method"] != "bisect"
    if len(near) >= _FEWEST_FOR_LINE and not adaptive_gave_up:
        line = trials.line(near)
        if abs(line.crossing - met) < _REACH and line.scatter < _REACH and not line.is_rough(trials.scale.precision):
            ends = line.interval()
    ends = trials.scale.widened(*(ends or verdict_interval(trials, met)))
    return trials.interval(min(failed, *ends), max(met, *ends))
