"""Local models as a table in the user's units."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast._base.text import format_cell, printable
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.attributes import attribute_of
from lcs_fast.estimators.regression.features import Feature
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.summaries import range_of
from lcs_fast.rules import Attribute, Condition, FormulaList, number

Factors = dict[str | None, float]  # a term as a sum of multiples of named inputs, and of 1 under the name None

_ONE: Factors = {None: 1.0}
_SHOWN_MODELS = 5
_SHOWN_NUMBERS = 60


def population_table(mixture: Mixture, columns: tuple[Column, ...]) -> pd.DataFrame:
    """Return a row for each of a mixture's local models, the fittest first."""
    population = mixture.engine.population
    inputs = mixture.inputs
    attributes = list(map(attribute_of, columns, inputs.summaries.T))
    table = {name: getattr(population, name) for name in ("fitness", "numerosity", "experience")}
    table["error"] = population.error * mixture.targets.scale.mean()
    table |= _whole_ranges(attributes, inputs.summaries)
    lows = population.centres - population.half_extents()
    highs = population.centres + population.half_extents()
    tests = []
    for axis, low, high in zip(inputs.axes, lows.T, highs.T, strict=True):
        attribute = attributes[axis.column]
        tests.append(map(functools.partial(_test_in_words, axis, attribute), low, high))
        if axis.kind == "number":
            table |= _bounds(attribute, *np.interp([low, high], axis.outputs, axis.values))
    for output in range(mixture.engine.n_outputs):
        prefix = f"y{output}:" if mixture.engine.n_outputs > 1 else ""
        coefficients = _coefficients(mixture, population.weights, attributes, output)
        table |= {prefix + name: values for name, values in coefficients.items()}
    table["condition"] = [" and ".join(filter(None, words)) or "always" for words in zip(*tests, strict=True)]
    return pd.DataFrame(table).sort_values("fitness", ascending=False, kind="stable", ignore_index=True)


def list_table(models: FormulaList, summaries: Array) -> pd.DataFrame:
    """Return a row for each rule of a list."""
    rows = models.table()
    for rule, row in zip(models.rules, rows, strict=True):
        row |= _whole_ranges(models.attributes, summaries)
        for condition in rule.conditions:
            attribute = models.attributes[condition.attribute]
            if attribute.values is None:
                bounds = _bounds(attribute, *(condition.ranges or [(math.nan, math.nan)])[0])
                row |= {name: bound for name, bound in bounds.items() if not math.isinf(bound)}
        parts = [(rule.intercept, _ONE, _ONE)]
        for term in rule.terms:
            attribute = models.attributes[term.attribute]
            if attribute.values is None:
                factors: Factors = {term.test.describe(attribute) if term.test else attribute.name: 1.0}
            else:
                factors = _category_factors(functools.partial(term.factors, attribute), attribute)
            parts.append((term.slope, _ONE, factors))
        row |= _multiplied_out(parts, models.attributes)
    table = pd.DataFrame(rows)
    return table.fillna({name: 0.0 for name in table if name.startswith("slope[")})


def fittest_in_words(table: pd.DataFrame) -> str:
    """Return the conditions and the numbers of the first models in a `population_table`."""
    best = table.head(_SHOWN_MODELS).rename(index=lambda place: f"model {place + 1}", columns=printable)
    conditions = [f"{name}: {condition}" for name, condition in best.pop("condition").items()]
    numbers = best.loc[:, best.any() & ~best.columns.str.startswith(("low[", "high["))].T.head(_SHOWN_NUMBERS)
    heading = f"The {len(best)} fittest; for a few that can be read as a whole, fit with --max-models:"
    return "\n".join([heading, *conditions, numbers.to_string(float_format=format_cell)])


def axis_name(axis: Feature, column: Column) -> str:
    """Return the column's name, with the category if the axis tells just one from the others."""
    if column.categories and (axis.kind == "indicator" or len(column.categories) == 2):
        return f"{column.name}={column.categories[axis.outputs.argmax()]}"
    return column.name


def _bounds(attribute: Attribute, low: Any, high: Any) -> dict[str, Any]:
    return {f"low[{attribute.name}]": low, f"high[{attribute.name}]": high}


def _whole_ranges(attributes: Sequence[Attribute], summaries: Array) -> dict[str, Any]:
    ranges: dict[str, Any] = {}
    for attribute, low, high in zip(attributes, *range_of(summaries), strict=True):
        if attribute.values is None:
            ranges |= _bounds(attribute, low, high)
    return ranges


def _test_in_words(axis: Feature, attribute: Attribute, low: float, high: float) -> str:
    """Describe an interval of an axis, to four digits of the column's range. The whole axis needs no words."""
    places = np.append(axis.outputs, axis.missing)
    passing = (low <= places) & (places <= high)
    if passing[:-1].all() and (passing[-1] or not attribute.had_missing):
        return ""
    if attribute.values is not None:
        return Condition.among(axis.column, passing).describe(attribute)
    ends = np.interp([low, high], axis.outputs, axis.values, -math.inf, math.inf)
    digits = 4 - math.ceil(math.log10(np.ptp(axis.values[1:-1] if len(axis.values) > 3 else axis.values) or 1))
    start, stop = (round(end, digits) for end in (np.ceil(ends) if attribute.whole else ends).tolist())
    return Condition.between(axis.column, start, stop, bool(passing[-1])).describe(attribute)


def _coefficients(mixture: Mixture, weights: Array, attributes: list[Attribute], output: int) -> dict[str, Any]:
    """Return each model's coefficients for one output, with the trend that all models share."""
    inputs = mixture.inputs
    params = mixture.engine.params
    scale = mixture.targets.scale[output]
    weights = weights[:, output].T * scale
    if params.predictor != "constant":
        weights[0] *= params.offset
    weights[0] += mixture.targets.mean[output]
    terms = [_feature_factors(term, attributes[term.column]) for term in inputs.all_terms]
    # A model's weights multiply the first products of two out of 1 and its terms.
    products = itertools.combinations_with_replacement([_ONE, *terms[: len(inputs.terms)]], 2)
    parts = [(weight, *pair) for weight, pair in zip(weights, products, strict=False)]
    for slopes, factors in zip(inputs.shared_slopes, terms[len(inputs.terms) :], strict=True):
        parts.append((slopes[output] * scale, _ONE, factors))
    for correction in inputs.corrections:
        tested = [(span, attributes[span.column]) for span in correction.region]
        tests = [span.condition(attribute).describe(attribute) for span, attribute in tested]
        parts.append((correction.effects[output] * scale, _ONE, {" and ".join(tests): 1.0}))
    return _multiplied_out(parts, attributes)


def _multiplied_out(parts: list[tuple[Any, Factors, Factors]], attributes: Sequence[Attribute]) -> dict[str, Any]:
    """Return the intercept, slopes and curvatures of a sum of parts, each a weight times two terms."""
    coefficients: dict[str, Any] = defaultdict(float, intercept=0.0)
    for attribute in attributes:
        for name in [attribute.name] if attribute.values is None else _category_names(attribute):
            coefficients[f"slope[{name}]"] = 0.0
    for weight, left, right in parts:
        for first, second in itertools.product(left, right):
            if first is None and second is None:
                name = "intercept"
            elif first is None or second is None:
                name = f"slope[{first or second}]"
            elif left is not right or first == second:
                name = f"curvature[{first}, {second}]"
            else:
                continue  # a row has only one category of a column
            coefficients[name] += weight * left[first] * right[second]
    return coefficients


def _feature_factors(term: Feature, attribute: Attribute) -> Factors:
    if term.kind == "gap":
        return {f"{attribute.name} is missing": 1.0}
    if term.kind == "hinge":
        return {f"{attribute.name} above {number(float(term.values[0]))}": term.slope}
    if term.kind == "number":
        return {None: term.outputs[0] - term.slope * term.values[0], attribute.name: term.slope}
    return _category_factors(term, attribute)


def _category_factors(term: Callable[[Array], Array], attribute: Attribute) -> Factors:
    cells: dict[str, float] = {name: code for code, name in enumerate(_category_names(attribute))}
    if attribute.had_missing:
        cells[f"{attribute.name} is missing"] = math.nan
    values = term(np.array([*cells.values()], float))
    return {name: value for name, value in zip(cells, values, strict=True) if value}


def _category_names(attribute: Attribute) -> list[str]:
    return [f"{attribute.name}={category}" for category in attribute.categories or ()]
