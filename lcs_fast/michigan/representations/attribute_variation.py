"""Covering, crossover and mutation of lists of tests (Urbanowicz and Moore 2015).

A choice of attribute is uniform, or follows one of two guides: the attributes' scores, or the feedback, which is a row
of the tracking table.
"""

from typing import TYPE_CHECKING

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast.kernels.random import random_below, random_uniform

if TYPE_CHECKING:
    from lcs_fast.michigan.representations.attribute_lists import AttributeLists

UNGUIDED, SCORES, FEEDBACK = range(-1, 2)  # The last two are rows of `odds`.

_MOST_DRAWS = 20  # for an attribute that can be tested, since there may be none
_LEAST_ODDS = 1e-9


# Single tests.


@kernel
def find_test(lists: "AttributeLists", slot: int, attribute: int) -> int:
    """Return the place of the slot's test of an attribute, or -1."""
    for place in range(lists.n_tests[slot]):
        if lists.attributes[slot, place] == attribute:
            return place
    return -1


@kernel
def _move_test(lists: "AttributeLists", source: int, place: int, target: int, new_place: int) -> None:
    lists.attributes[target, new_place] = lists.attributes[source, place]
    lists.low[target, new_place] = lists.low[source, place]
    lists.high[target, new_place] = lists.high[source, place]


@kernel
def copy_tests(lists: "AttributeLists", source: int, target: int) -> None:
    lists.n_tests[target] = min(lists.n_tests[source], lists.max_tests)
    for place in range(lists.n_tests[target]):
        _move_test(lists, source, place, target, place)


@kernel
def add_test(lists: "AttributeLists", slot: int, attribute: int, low: int, high: int) -> bool:
    """Insert a test in its place, unless the attribute has one or every level passes. Return whether it is new."""
    if high - low + 1 == lists.n_levels[attribute] or find_test(lists, slot, attribute) >= 0:
        return False
    place = lists.n_tests[slot]
    while place > 0 and lists.attributes[slot, place - 1] > attribute:
        _move_test(lists, slot, place - 1, slot, place)
        place -= 1
    lists.attributes[slot, place] = attribute
    lists.low[slot, place] = low
    lists.high[slot, place] = high
    lists.n_tests[slot] += 1
    return True


@kernel
def _remove_test(lists: "AttributeLists", slot: int, place: int) -> None:
    lists.n_tests[slot] -= 1
    for later in range(place, lists.n_tests[slot]):
        _move_test(lists, slot, later + 1, slot, later)


@kernel
def _add_passing_test(lists: "AttributeLists", slot: int, attribute: int, x: Array, random: Array) -> bool:
    """Add a test that is centred on the input's level, unless that is missing. Return whether it is new."""
    level = int(x[attribute])
    last = lists.n_levels[attribute] - 1
    if level < 0:
        return False
    reach = 0
    if not lists.is_nominal[attribute]:
        stretch = lists.min_stretch + lists.cover_stretch * random_uniform(random)
        reach = min(int(stretch * last + random_uniform(random)), max(level, last - level))
    low = max(level - reach, 0)
    high = min(level + reach, last)
    if high - low == last and last > 0:  # It would pass everything, so it loses an end at which the input is not.
        if random_uniform(random) * last < level:
            low += 1
        else:
            high -= 1
    return add_test(lists, slot, attribute, low, high)


# Guided choices.


@kernel
def _odds(lists: "AttributeLists", guide: int, attribute: int) -> float:
    return lists.odds[guide, attribute + 1] - lists.odds[guide, attribute]


@kernel
def _tracked_share(lists: "AttributeLists", attribute: int) -> float:
    """Return an attribute's feedback from 0 to 1, or a half while there is none."""
    scale = lists.feedback_scale[0]
    return _odds(lists, FEEDBACK, attribute) / scale if scale else 0.5


@kernel
def _draw_attribute(lists: "AttributeLists", guide: int, random: Array) -> int:
    low = 0
    high = len(lists.n_levels)
    if guide == UNGUIDED:
        return random_below(random, high)
    target = random_uniform(random) * lists.odds[guide, high]
    while high - low > 1:
        middle = (low + high) >> 1
        if lists.odds[guide, middle] <= target:
            low = middle
        else:
            high = middle
    return low


@kernel
def _removal_odds(lists: "AttributeLists", guide: int, attribute: int) -> float:
    if guide == SCORES:
        return 1.0 / max(_odds(lists, SCORES, attribute), 1e-300)
    return max(1.0 - _tracked_share(lists, attribute), _LEAST_ODDS)


@kernel
def _draw_place(lists: "AttributeLists", slot: int, guide: int, random: Array) -> int:
    """Return the place of a test to lose. Each replaces the choice so far with its share of the odds so far."""
    chosen = 0
    total = 0.0
    for place in range(lists.n_tests[slot]):
        odds = _removal_odds(lists, guide, lists.attributes[slot, place])
        total += odds
        if random_uniform(random) * total < odds:
            chosen = place
    return chosen


@kernel
def _add_drawn_tests(lists: "AttributeLists", slot: int, count: int, guide: int, x: Array, random: Array) -> None:
    wanted = min(lists.n_tests[slot] + count, lists.max_tests)
    for _ in range(_MOST_DRAWS * count):
        if lists.n_tests[slot] < wanted:
            _add_passing_test(lists, slot, _draw_attribute(lists, guide, random), x, random)
        else:
            break


@kernel
def _binomial(trials: int, chance: float, random: Array) -> int:
    successes = 0
    for _ in range(trials):
        successes += random_uniform(random) < chance
    return successes


# The operators.


@routine
def cover(lists: "AttributeLists", slot: int, x: Array, dont_care: float, random: Array) -> None:
    """Test the best attributes, or without scores random ones."""
    lists.n_tests[slot] = 0
    if lists.per_attribute:
        count = min(_binomial(len(x), 1.0 - dont_care, random), lists.max_tests)
    else:
        count = 1 + random_below(random, lists.max_tests)
    for attribute in lists.ranking:
        if lists.n_tests[slot] == count:
            return
        _add_passing_test(lists, slot, attribute, x, random)
    _add_drawn_tests(lists, slot, count - lists.n_tests[slot], UNGUIDED, x, random)


@kernel
def cross(lists: "AttributeLists", first: int, second: int, random: Array) -> None:
    """Deal out the tests that one parent has. Of those that both have, each bound changes sides with a chance of ½."""
    mother = len(lists.n_tests) - 2
    father = mother + 1
    copy_tests(lists, first, mother)
    copy_tests(lists, second, father)
    lists.n_tests[first] = 0
    lists.n_tests[second] = 0
    for parent in range(mother, father + 1):
        for place in range(lists.n_tests[parent]):
            attribute = lists.attributes[parent, place]
            other = find_test(lists, mother + father - parent, attribute)
            if other < 0:
                child = first if random_uniform(random) < _tracked_share(lists, attribute) else second
                add_test(lists, child, attribute, lists.low[parent, place], lists.high[parent, place])
            elif parent == mother:
                for array in (lists.low, lists.high):
                    if random_uniform(random) < 0.5:
                        array[mother, place], array[father, other] = array[father, other], array[mother, place]
                add_test(lists, first, attribute, lists.low[mother, place], lists.high[mother, place])
                add_test(lists, second, attribute, lists.low[father, other], lists.high[father, other])
    for child in (first, second):
        while lists.n_tests[child] > lists.max_tests:
            _remove_test(lists, child, _least_tracked(lists, child, random))


@kernel
def _least_tracked(lists: "AttributeLists", slot: int, random: Array) -> int:
    """Return the place of the test with the least feedback, or of a random one while there is none."""
    chosen = random_below(random, lists.n_tests[slot])
    for place in range(lists.n_tests[slot]):
        if _tracked_share(lists, lists.attributes[slot, place]) < _tracked_share(lists, lists.attributes[slot, chosen]):
            chosen = place
    return chosen


@kernel
def mutate(lists: "AttributeLists", slot: int, x: Array, rate: float, random: Array) -> None:
    """Remove tests, add tests that the input passes, and move bounds so that it still passes."""
    removals, additions = _draw_changes(lists, slot, rate, random)
    guide = FEEDBACK if lists.feedback_scale[0] else UNGUIDED
    if len(lists.ranking) and random_uniform(random) < 0.5:
        guide = SCORES
    for _ in range(removals):
        _remove_test(lists, slot, _draw_place(lists, slot, guide, random))
    for place in range(lists.n_tests[slot] - 1, -1, -1):
        has_bounds = lists.nominal_runs or not lists.is_nominal[lists.attributes[slot, place]]
        if has_bounds and random_uniform(random) < lists.shift_rate:
            _shift_bound(lists, slot, place, x, random)
    _add_drawn_tests(lists, slot, additions, guide, x, random)


@kernel
def _draw_changes(lists: "AttributeLists", slot: int, rate: float, random: Array) -> tuple[int, int]:
    """Return how many tests to remove, and how many to add."""
    count = lists.n_tests[slot]
    if lists.per_attribute:
        return _binomial(count, rate, random), _binomial(len(lists.n_levels) - count, rate, random)
    reach = 0
    while reach < lists.max_tests and random_uniform(random) < rate:
        reach += 1
    fewest = max(count - reach, 1)
    most = max(min(count + reach, lists.max_tests), 1)
    new_count = fewest + random_below(random, most - fewest + 1)
    if new_count == count and random_uniform(random) < lists.swap_rate:
        return 1, 1
    return max(count - new_count, 0), max(new_count - count, 0)


@kernel
def _shift_bound(lists: "AttributeLists", slot: int, place: int, x: Array, random: Array) -> None:
    """Move one bound by up to half of the levels, and mostly by few. A test that then passes all of them goes."""
    attribute = lists.attributes[slot, place]
    last = lists.n_levels[attribute] - 1
    level = min(max(int(x[attribute]), lists.low[slot, place]), lists.high[slot, place])
    size = random_uniform(random)
    step = 1 + int(size * size * last / 2)
    if random_uniform(random) < 0.5:
        step = -step
    if random_uniform(random) < 0.5:
        lists.low[slot, place] = min(max(lists.low[slot, place] + step, 0), level)
    else:
        lists.high[slot, place] = max(min(lists.high[slot, place] + step, last), level)
    if lists.high[slot, place] - lists.low[slot, place] == last:
        _remove_test(lists, slot, place)
