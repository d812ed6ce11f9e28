"""What a study found, in a few sentences."""

import math
from collections.abc import Iterator, Sequence

from lcs_fast._base.text import format_cell
from lcs_fast.report.differences import LEVEL, Difference
from lcs_fast.report.exponents import Exponent
from lcs_fast.report.ranks import Comparison
from lcs_fast.report.study import Point, Study
from lcs_fast.report.words import enumerated, settings_in_words, words_for
from lcs_fast.sweeps import CENSORED, STEPS_TO_GOAL

_MOST_NAMED = 4  # methods or pairs of them in one sentence
_MOST_PLACES = 2


def sentences(
    study: Study, comparison: Comparison | None, differences: Sequence[Difference], exponents: Sequence[Exponent]
) -> Iterator[str]:
    """Yield the findings, the main one first."""
    if comparison:
        yield _of_ranks(study, comparison)
    elif study.results and not (differences and study.grid.kind.subject in study.axes):
        yield _of_range(study, study.results[0])
    yield from _of_differences(study, differences)
    if main := [exponent for exponent in exponents if study.is_found(exponent.result)]:
        yield _of_exponents(study, main)
    if STEPS_TO_GOAL in study.results:
        censored = [value for point in study.points(STEPS_TO_GOAL) for value in point.cell.values(CENSORED)]
        if any(censored):
            yield f"Of {len(censored):,} runs, {sum(censored):,.0f} never held their goal. They count as censored."
    goals = [point.cell.stored.goal for point in study.points(STEPS_TO_GOAL)]
    for result, value in study.constants.items():
        if value < math.inf:
            yield f"Every run gave {format_cell(value)} for the {study.words(result)}, so that is not shown."
        elif study.grid.kind.subject != "data" or any("goal" in cell.row for cell in study.cells):
            yield f"No run met and held its goal, {enumerated(list(dict.fromkeys(goals)), 'or')}."


def p_in_words(p: float) -> str:
    """Return a p value as a sentence has it."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def _of_ranks(study: Study, comparison: Comparison) -> str:
    ranking = comparison.ranking
    methods = comparison.methods
    order = ranking.mean_ranks.argsort(kind="stable")
    ranked = [f"{methods[method]} ({ranking.mean_ranks[method]:.2f})" for method in order]
    if len(ranked) > _MOST_NAMED:
        ranked[_MOST_NAMED - 1 :] = [f"last {ranked[-1]}"]
    text = f"Over {ranking.n_problems} problems, the mean ranks in {study.words(comparison.result)} are, from the "
    text += f"best: {enumerated(ranked)}. "
    if ranking.p >= LEVEL:
        return text + f"Friedman's test finds no clear difference between them ({p_in_words(ranking.p)})."
    text += f"Friedman's test finds that they differ ({p_in_words(ranking.p)}), "
    clear = [f"{methods[pair.better]} beats {methods[pair.worse]}" for pair in ranking.pairs if ranking.is_clear(pair)]
    if ranking.n_untied < ranking.least_problems_for_pairs:
        return text + f"but to say which two, Wilcoxon's tests would need {ranking.least_problems_for_pairs} problems."
    if not clear:
        return text + "but Wilcoxon's tests cannot say which two."
    if len(clear) > _MOST_NAMED:
        return text + f"and Wilcoxon's tests part {len(clear)} of the {len(ranking.pairs)} pairs."
    return text + f"and Wilcoxon's tests that {enumerated(clear)}."


def _of_range(study: Study, result: str) -> str:
    points = sorted(study.points(result), key=lambda point: (point.is_bound, point.value))
    least = points[0]
    most = points[-1]
    if len(points) == 1 or _amount(least) == _amount(most):
        _, _, low, high, _ = least.estimate
        has_interval = len(points) == 1 and low is not None and high is not None
        interval = f", in a 95% interval from {format_cell(low)} to {format_cell(high)}" if has_interval else ""
        return f"The {_subject(study, result)} is {_amount(least)}{interval}."
    ends = (f"{_amount(point)} with {settings_in_words(study.own_settings(point.cell))}" for point in (least, most))
    return f"The {_subject(study, result)} ranges from {', to '.join(ends)}."


def _subject(study: Study, result: str) -> str:
    """Return a result in words that take a verb in the singular."""
    return f"number of {study.words(result)}" if result == STEPS_TO_GOAL else study.words(result)


def _amount(point: Point) -> str:
    return f"more than {point.value:.0f}" if point.is_bound else format_cell(point.value)


def _of_differences(study: Study, differences: Sequence[Difference]) -> Iterator[str]:
    if not differences:
        return
    baseline = settings_in_words({study.compared: study.axes[study.compared][0]})
    unclear = []
    for result in study.results:
        tested = [difference for difference in differences if difference.first.result == result]
        if any(difference.corrected_p < LEVEL for difference in tested):
            yield f"Compared with {baseline}, the {_subject(study, result)} is clearly {_verdicts(study, tested)}."
        elif tested:
            unclear.append(f"the {study.words(result)}")
    if unclear:
        yield f"No single comparison with {baseline} shows a clear difference in {enumerated(unclear, 'or')}."


def _verdicts(study: Study, tested: Sequence[Difference]) -> str:
    """Say with which values of the compared setting a result is higher or lower, and how often."""
    is_named = len(study.axes[study.compared]) <= _MOST_NAMED + 1
    groups: dict[str, list[Difference]] = {}
    for difference in tested:
        setting = settings_in_words({study.compared: difference.other.setting})
        groups.setdefault(f"with {setting}" if is_named else "with its other values", []).append(difference)
    clauses = []
    for name, group in groups.items():
        by_verdict: dict[str, list[Difference]] = {}
        for difference in group:
            if difference.corrected_p < LEVEL:
                by_verdict.setdefault(difference.verdict, []).append(difference)
        places = {verdict: _where(clear, len(group), is_named) for verdict, clear in by_verdict.items()}
        if places:
            (verdict, where), *others = places.items()
            clauses.append(", but ".join([f"{verdict} {name} {where}", *map(" ".join, others)]))
    return "; ".join(clauses)


def _where(clear: Sequence[Difference], tested: int, may_name: bool) -> str:
    """Say in which of the tests a difference is clear, or if there is only one, how large it is."""
    first = clear[0]
    if not first.others and tested == 1:
        return f"({_amount(first.other)} against {_amount(first.first)})"
    if len(clear) == tested > 1:
        return f"in all {tested} tests"
    if may_name and len(clear) <= _MOST_PLACES:
        return "on " + enumerated([settings_in_words(difference.others) for difference in clear])
    return f"in {len(clear)} of {tested} tests"


def _of_exponents(study: Study, exponents: Sequence[Exponent]) -> str:
    first = exponents[0]
    values = [each.value for each in exponents if (each.result, each.axis) == (first.result, first.axis)]
    opening = f"The {study.words(first.result)} follows the {words_for(first.axis)} with an exponent"
    if len(values) > 1:
        return f"{opening} between {min(values):.2f} and {max(values):.2f}."
    theory = "" if first.theory is None else f", where the theory has {first.theory:.2f}"
    return f"{opening} of {first.value:.2f} (95% interval {first.low:.2f} to {first.high:.2f}){theory}."
