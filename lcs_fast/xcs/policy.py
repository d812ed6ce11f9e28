"""A model's best actions, as a decision list of its own rules."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._base.text import printable
from lcs_fast.michigan import DONT_CARE
from lcs_fast.xcs.snapshot import RulePopulation

if TYPE_CHECKING:
    from lcs_fast.xcs.model import XCS

Names = Sequence[Any] | None
Entry = tuple[int, RulePopulation, Array]  # a line's action, its rules, and a mask of the inputs that it decides

_MOST_INPUTS = 4000  # each is matched against every rule


def policy_text(
    model: "XCS", most: int | None, input_names: Names, action_names: Names, input_values: Sequence[range] | None
) -> str:
    """Return the table that `XCS.policy_text` describes."""
    limit = None if most is None else whole_number("most", most, 0)
    values = input_values or [range(2)] * model.n_inputs
    names = _names("input_names", input_names, [f"x{place}" for place in range(len(values))])
    actions = _names("action_names", action_names, range(model.n_actions))
    if not model.macroclassifiers:
        return "no rules yet"
    rules = model.population
    low, high = model.input_range
    remembered = model.transitions.X
    X, counts = _distinct(remembered if len(remembered) else low + (high - low) * _typical_points(rules))
    best = model.predict(X)
    points = ((X - low) / (high - low)).clip(0, 1)
    is_binary = rules.conditions.size > 0
    if is_binary:
        numbers, owners = _decoded(X, values)
        counts *= (numbers < [own.stop for own in values]).all(axis=1)  # a rule's # can spell what cannot occur
    entries = _decision_list(rules, points, best, counts, counts.sum() if is_binary else 1)
    if is_binary and len(set(owners[(rules.conditions != DONT_CARE).any(axis=0)])) == 1:
        entries = _by_action(rules, best, counts)

    lines = []
    for action, used, decided in entries:
        if is_binary:
            tests = _number_tests(names, numbers, decided, owners[(used.conditions != DONT_CARE).any(axis=0)])
        else:
            tests = _interval_tests(names, points, used, low, high)
        share = counts[decided].sum() / counts.sum()
        agreement = np.average(best[decided] == action, weights=counts[decided])
        lines.append(f"{share:6.1%}  {agreement:9.0%}  {' and '.join(tests) or 'always'} → {actions[action]}")
    header = f"{'steps' if len(remembered) else 'inputs':>6}  agreement  first rule that matches"
    shown = lines[:limit]
    if len(shown) < len(lines):
        shown.append(f"… and {len(lines) - len(shown):,} more")
    return "\n".join([header, *shown])


def _names(what: str, given: Names, usual: Sequence[Any]) -> list[str]:
    names = usual if given is None else given
    if isinstance(names, str | Mapping) or len(names) != len(usual):
        raise ValueError(f"{what} must be a list of length {len(usual)}, not {names!r:.80}")
    return list(map(printable, names))


def _typical_points(rules: RulePopulation) -> Array:
    """Return points of the unit cube that the rules match, more of them for the experienced ones."""
    random = np.random.default_rng(0)
    weights = rules.numerosity * (rules.experience + 1.0)
    drawn = random.choice(len(rules), _MOST_INPUTS, p=weights / weights.sum())
    bits = rules.conditions[drawn]
    return np.where(bits == DONT_CARE, random.integers(2, size=bits.shape), bits) if bits.size else rules.centres[drawn]


def _distinct(X: Array) -> tuple[Array, Array]:
    """Return the distinct rows and how often each occurs, in a sample if there are too many."""
    rows, counts = np.unique(X, axis=0, return_counts=True)
    return _distinct(np.random.default_rng(0).choice(X, _MOST_INPUTS)) if len(rows) > _MOST_INPUTS else (rows, counts)


def _decoded(X: Array, values: Sequence[range]) -> tuple[Array, Array]:
    """Return the numbers that the rows of bits spell, and for each bit the number to which it belongs."""
    widths = [max((len(own) - 1).bit_length(), 1) for own in values]
    if sum(widths) != X.shape[1]:
        raise ValueError(f"input_values need {sum(widths)} bits, but the model has {X.shape[1]}")
    owners = np.repeat(range(len(values)), widths)
    numbers = np.zeros((len(X), len(values)), np.int64)
    for bits, owner in zip(X.T.astype(np.int64), owners, strict=True):
        numbers[:, owner] = 2 * numbers[:, owner] + bits
    return numbers + [own.start for own in values], owners


def _decision_list(rules: RulePopulation, points: Array, best: Array, counts: Array, cost: int) -> Iterator[Entry]:
    """Yield one rule after another, each the one that gains most among the points that are left.

    A point gains 1 if the rule has its best action, and otherwise loses `cost`.
    """
    matches = np.array([rules.distances(point) < 1 for point in points])
    mistakes = matches & (rules.action != best[:, None])

    def gains(rows: Array) -> Array:
        matched, mistaken = (np.einsum("i,ij", counts[rows], table[rows]) for table in (matches, mistakes))
        return matched - (1 + cost) * mistaken

    left = counts > 0
    scores = gains(left)
    while scores.max() > 0:
        rule = scores.argmax()
        decided = left & matches[:, rule]
        yield rules.action[rule], rules.subset([rule]), decided
        left &= ~decided
        scores -= gains(decided)


def _by_action(rules: RulePopulation, best: Array, counts: Array) -> Iterator[Entry]:
    """Yield a line for each action, which says all if the rules test just one number."""
    totals = np.bincount(best, counts)
    for action in np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]:
        yield action, rules, (best == action) & (counts > 0)


def _number_tests(names: list[str], numbers: Array, decided: Array, tested: Array) -> Iterator[str]:
    """Yield the values that each tested number has where the rule decides, unless it never has others."""
    for place in np.unique(tested):
        own = np.unique(numbers[decided, place])
        if not np.isin(numbers[:, place], own).all():
            yield f"{names[place]} {'in' if len(own) > 1 else '='} {', '.join(map(str, own))}"


def _interval_tests(names: list[str], points: Array, rule: RulePopulation, low: Array, high: Array) -> Iterator[str]:
    """Yield the sides of the rule's bounding box that shut out any point, to a thousandth of the input's range."""
    sides = rule.centres + [[-1], [1]] * rule.half_extents()
    for name, column, ends, start, width in zip(names, points.T, sides.T, low, high - low, strict=True):
        lower, upper = np.round(start + width * ends, 3 - math.floor(math.log10(width))) + 0.0
        before = f"{lower:.12g} < " if column.min() <= ends[0] else ""
        after = f" < {upper:.12g}" if column.max() >= ends[1] else ""
        if before or after:
            yield before + name + after
