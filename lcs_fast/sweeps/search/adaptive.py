"""The search that fits a line to single runs' results, and so needs far fewer of them than a bisection."""

import math

from lcs_fast.sweeps.search import bisection
from lcs_fast.sweeps.search.line import Line
from lcs_fast.sweeps.search.scale import clamp
from lcs_fast.sweeps.search.trials import Answer, Steps, Trial, Trials

USUAL_RUNS = 13

_ROUND = 4  # runs that are placed together, however many threads there are
_FEWEST_RUNS = 10
# How far to each side runs are placed: near enough for a line, and far enough for its slope.
_LEAST_SPREAD = 0.14
_MOST_SPREAD = 0.3
_REACH = 2.5  # the line is fitted to the runs within so many spreads
_SLOPE_ERROR = 0.15
_LONGEST_MOVE = math.log(2)
_MOST_SCATTER = 0.6  # beyond it, one run says next to nothing
_SMALLEST_WHOLE = 20  # below it, neighbouring whole numbers are further apart than the precision


def search(trials: Trials, start: float) -> Steps[Answer | None]:
    """Return the answer, or None if no value passes. It falls back on bisection where no line describes the runs."""
    place, found = yield from _locate(trials, trials.scale.position(trials.scale.nearest(start)))
    if found:
        place, answer = yield from _refine(trials, place)
        if answer:
            return answer
    return (yield from bisection.from_estimate(trials, trials.scale.value(place)))


def _locate(trials: Trials, place: float) -> Steps[tuple[float, bool]]:
    """Move until the runs on both sides of a place put the crossing near to it."""
    spread = _LEAST_SPREAD
    too_hard = -math.inf
    too_easy = math.inf
    while _has_room(trials, place, spread):
        made = yield from _run(trials, place, [-spread, spread] * (_ROUND // 2))
        line = trials.line(made)
        if line.slope >= 0:  # one stalled run should not send the search far off
            line = trials.line(_best_at_each_value(trials, made))
        if abs(line.crossing - place) <= 2 * spread:
            return (place + line.crossing) / 2, True
        if line.level > 0:
            too_hard = place
        else:
            too_easy = place
        if too_easy - too_hard < 3 * spread:
            return (too_hard + too_easy) / 2, True
        moved = clamp(line.crossing, place - _LONGEST_MOVE, place + _LONGEST_MOVE)
        first, last = trials.scale.ends
        inside = clamp(moved, first + 1.1 * spread, last - 1.1 * spread)
        if abs(inside - place) < spread:
            return moved, False
        place = clamp(inside, too_hard + 1.5 * spread, too_easy - 1.5 * spread)
    return place, False


def _best_at_each_value(trials: Trials, made: list[Trial]) -> list[Trial]:
    worst_first = (-trials.observations(made)[1].max(axis=1)).argsort(kind="stable")
    return list({made[place].value: made[place] for place in worst_first}.values())


def _refine(trials: Trials, place: float) -> Steps[tuple[float, Answer | None]]:
    """Add runs until the interval is narrow enough. Without an answer, return the best guess."""
    scale = trials.scale
    spread = _LEAST_SPREAD
    enough = max(trials.runs, _FEWEST_RUNS)
    most = len(trials.made) + 5 * enough * max((0.05 / scale.precision) ** 2, 1)
    while _has_room(trials, place, spread):
        near = trials.near(place, _REACH * spread)
        if not near:
            break
        line = trials.line(near)
        if line.is_rough(scale.precision) or (len(near) >= 2 * enough and line.scatter > _MOST_SCATTER):
            break
        ends = line.interval() if abs(line.crossing - line.centre) <= spread else None
        excess_width = (ends[1] - ends[0]) / 2 / scale.precision if ends else math.inf
        spent = len(trials.made) >= most
        complete = len(near) >= enough and len({trial.value for trial in near}) > 2
        if ends:
            answer = Answer(scale.value(line.crossing + scale.overshoot), trials.interval(*scale.widened(*ends)), near)
            trials.note(answer.value, answer.interval)
            if spent or (complete and excess_width <= 1):
                return place, answer
        if spent:
            break
        place = clamp(line.crossing, place - spread, place + spread)
        if len(near) > _ROUND:
            spread = clamp(2 * line.scatter, spread, _MOST_SPREAD)
        lacking = len(near) * (min(excess_width, 1.5) ** 2 - 1) / 2 if complete else enough - len(near)
        pairs = math.ceil(max(min(lacking, most - len(trials.made)), _ROUND) / 2)
        yield from _run(trials, place, _offsets(line, place, spread, pairs))
    return place, None


def _offsets(line: Line, place: float, spread: float, pairs: int) -> list[float]:
    """Runs at the crossing fix it best, and show a bend or a step. Those to its sides fix the slope."""
    wanted = (line.scatter / _SLOPE_ERROR) ** 2 - line.squares
    aside = math.ceil(clamp(wanted / (2 * spread**2), 0, pairs - 1))
    # Where the runs so far lie off the crossing, these make up for it, and the slope's error no longer counts.
    shift = clamp((place - line.centre) * line.count / (2 * pairs), -spread, spread)
    return [shift - spread, shift + spread] * aside + [shift, shift] * (pairs - aside)


def _has_room(trials: Trials, place: float, spread: float) -> bool:
    scale = trials.scale
    first, last = scale.ends
    inside = first <= place - spread and place + spread <= last
    return inside and not (scale.whole and scale.value(place) < _SMALLEST_WHOLE)


def _run(trials: Trials, place: float, offsets: list[float]) -> Steps[list[Trial]]:
    """Each run of a search has its own number, so that a cross-validation goes through its folds in turn."""
    # The dearest come first, so that the threads end together.
    values = sorted((trials.scale.value(place + offset) for offset in offsets), reverse=True)
    return trials.make([(value, index) for index, value in enumerate(values, len(trials.made))], "adaptive")
