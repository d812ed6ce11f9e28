"""Local models as a table in the user's units, and how much each column matters."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.attributes import attribute_of
from lcs_fast.estimators.regression.corrections import Region
from lcs_fast.estimators.regression.inputs import GAP, HINGE, INDICATOR, NUMBER, Inputs, Reading
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.readings import indicated
from lcs_fast.estimators.regression.summaries import range_of
from lcs_fast.rules import Attribute, Condition, FormulaList, Term, number

Affine = tuple[float, dict[str, float]]  # a constant, and a factor for each named input


def population_table(mixture: Mixture, columns: tuple[Column, ...]) -> Any:
    pop, inputs, targets = mixture.engine.population, mixture.inputs, mixture.targets
    table: dict[str, Any] = {"fitness": pop.fitness, "numerosity": pop.numerosity, "experience": pop.experience}
    table["error"] = pop.error * targets.scale.mean()
    lows, highs = (pop.centres + sign * pop.half_extents() for sign in (-1, 1))
    table |= _whole_ranges(inputs.typical, columns)
    for axis, low, high in zip(inputs.axes, inputs.to_user_units(lows).T, inputs.to_user_units(highs).T, strict=True):
        if axis.kind == NUMBER:
            table |= {f"low[{columns[axis.column].name}]": low, f"high[{columns[axis.column].name}]": high}
    for output, (scale, mean) in enumerate(zip(targets.scale, targets.mean, strict=True)):
        prefix = f"y{output}:" if len(targets.scale) > 1 else ""
        terms = _polynomial(mixture, columns, output)
        table |= {prefix + name: values * scale + mean * (name == "intercept") for name, values in terms.items()}
    table["condition"] = _regions(inputs, columns, lows, highs)
    return pd.DataFrame(table).sort_values("fitness", ascending=False, kind="stable", ignore_index=True)


def list_table(models: FormulaList, typical: Array, columns: tuple[Column, ...]) -> Any:
    rows = []
    for rule, row in zip(models.rules, models.table(), strict=True):
        row |= _whole_ranges(typical, columns)
        for condition in (c for c in rule.conditions if columns[c.attribute].categories is None):
            name, (low, high) = columns[condition.attribute].name, (condition.ranges or [(math.nan,) * 2])[0]
            row |= {f"{end}[{name}]": bound for end, bound in (("low", low), ("high", high)) if not math.isinf(bound)}
        row |= _no_slopes(columns) | {"intercept": rule.intercept}
        for term in rule.terms:
            for name, factor in _factors(term, models.attributes[term.attribute], columns[term.attribute]).items():
                row[f"slope[{name}]"] = row.get(f"slope[{name}]", 0.0) + term.slope * factor
        rows.append(row)
    table = pd.DataFrame(rows)
    return table.fillna({name: 0.0 for name in table if name.startswith("slope[")})


def importances(predict: Callable[[Array], Array], inputs: Inputs, used: set[int]) -> Array:
    """Return each `used` column's total effect (Sobol), with the columns drawn independently from their summaries."""
    typical = inputs.typical
    random, shares = np.random.default_rng(0), np.zeros(typical.shape[1])
    table, others = (random.permuted(np.tile(typical[1:-1], (4, 1)), axis=0) for _ in range(2))
    before = predict(table)
    for column in sorted(used):
        changed = table.copy()
        changed[:, column] = others[:, column]
        shares[column] = np.mean((predict(changed) - before) ** 2)
    for correction in inputs.corrections:  # the summaries are too coarse for a rare region
        effect = 2 * correction.share * (1 - correction.share) * np.mean(correction.effects**2)
        columns = [span.column for span in correction.region if span.column in used]
        shares[columns] = np.maximum(shares[columns], effect)
    return shares / (shares.sum() or 1)


def axis_name(axis: Reading, column: Column) -> str:
    marks_one = axis.kind == INDICATOR or len(column.categories or ()) == 2
    return _category_names(column)[axis.outputs.argmax()] if marks_one and column.categories else column.name


def _category_names(column: Column) -> list[str]:
    return [f"{column.name}={value}" for value in column.categories or ()]


def _gap_name(column: Column) -> str:
    return f"{column.name} is missing"


def _whole_ranges(typical: Array, columns: tuple[Column, ...]) -> dict[str, float]:
    ends = zip(columns, *range_of(typical), strict=True)
    pairs = [((f"low[{c.name}]", low), (f"high[{c.name}]", high)) for c, low, high in ends if c.categories is None]
    return dict(itertools.chain.from_iterable(pairs))


def _no_slopes(columns: tuple[Column, ...]) -> dict[str, Any]:
    names = ([c.name] if c.categories is None else _category_names(c)[indicated(c)[0] :] for c in columns)
    return {"intercept": 0.0} | {f"slope[{name}]": 0.0 for name in itertools.chain.from_iterable(names)}


def _factors(term: Term, attribute: Attribute, column: Column) -> dict[str, float]:
    """A list's term as multiples of the named inputs."""
    if not (term.test or term.effects):
        return {column.name: 1.0}
    if term.test and term.test.ranges and column.categories is None:
        return {term.test.describe(attribute): 1.0}
    cells = {name: float(code) for code, name in enumerate(_category_names(column))}
    if attribute.had_missing:
        cells[_gap_name(column)] = math.nan
    values = term.factors(attribute, np.array(list(cells.values())))
    return {name: value for name, value in zip(cells, values, strict=True) if value}


def _affine(term: Reading, column: Column) -> Affine:
    if term.kind == GAP:
        return 0.0, {_gap_name(column): 1.0}
    slope = (term.outputs[-1] - term.outputs[0]) / ((term.values[-1] - term.values[0]) or 1)
    if term.kind == HINGE:
        return 0.0, {f"{column.name} above {number(float(term.values[0]))}": slope}
    if term.kind == NUMBER:
        return term.outputs[0] - slope * term.values[0], {column.name: slope}
    base = term.outputs.min() if term.kind == INDICATOR else term.missing
    factors = zip(_category_names(column), (term.outputs - base).tolist(), strict=False)
    return base, {name: factor for name, factor in factors if factor}


def _polynomial(mixture: Mixture, columns: tuple[Column, ...], output: int) -> dict[str, Any]:
    """The coefficients on the user's inputs, for the scaled target."""
    params, inputs, weights = mixture.engine.params, mixture.inputs, mixture.engine.population.weights[:, output].T
    constant, one = params.predictor == "constant", (1.0, dict[str, float]())
    terms = [_affine(term, columns[term.column]) for term in inputs.terms]
    products = [(one, one)] + [(one, term) for term in terms] + list(itertools.combinations_with_replacement(terms, 2))
    parts = list(zip([weights[0] * (1 if constant else params.offset), *weights[1:]], products, strict=False))
    for term, slope in zip(inputs.shared, inputs.shared_slopes[:, output], strict=True):
        parts.append((slope, (one, _affine(term, columns[term.column]))))
    found: dict[str, Any] = defaultdict(float, {} if constant else _no_slopes(columns))
    for weight, (left, right) in parts:
        found["intercept"] += weight * left[0] * right[0]
        for (level, _), (_, factors) in ((left, right), (right, left)):
            for name, factor in factors.items():
                found[f"slope[{name}]"] += weight * level * factor
        for (first, a), (second, b) in itertools.product(left[1].items(), right[1].items()):
            if left is not right or first == second:  # a row has only one category of a column
                found[f"curvature[{first}, {second}]"] += weight * a * b
    for correction in inputs.corrections:
        found[f"slope[{_region_name(correction.region, inputs, columns)}]"] += correction.effects[output]
    return found


def _region_name(region: Region, inputs: Inputs, columns: tuple[Column, ...]) -> str:
    attributes = [attribute_of(columns[span.column], inputs.typical[:, span.column]) for span in region]
    return " and ".join(span.condition(a).describe(a) for span, a in zip(region, attributes, strict=True))


def _regions(inputs: Inputs, columns: tuple[Column, ...], lows: Array, highs: Array) -> list[str]:
    """Each bounding box in words, with bounds to four digits of their range."""
    parts: list[list[str]] = [[] for _ in lows]
    for index in sorted({axis.column for axis in inputs.axes}):
        attribute = attribute_of(columns[index], inputs.typical[:, index])
        own = [(axis, lows[:, [i]], highs[:, [i]]) for i, axis in enumerate(inputs.axes) if axis.column == index]
        places = [(np.append(axis.outputs, axis.missing), low, high) for axis, low, high in own]
        passing = np.logical_and.reduce([(low <= at) & (at <= high) for at, low, high in places])
        for model in np.flatnonzero(~passing[:, : None if attribute.had_missing else -1].all(axis=1)):
            if attribute.values is None:
                axis, low, high = own[0]
                condition = _interval(axis, low[model, 0], high[model, 0], bool(passing[model, -1]), attribute.whole)
            else:
                condition = Condition.among(index, passing[model])
            parts[model].append(condition.describe(attribute))
    return [" and ".join(words) or "always" for words in parts]


def _interval(axis: Reading, low: float, high: float, missing: bool, whole: bool) -> Condition:
    if high < axis.outputs[0]:
        return Condition.between(axis.column, math.inf, math.inf, missing)
    digits = 4 - math.ceil(math.log10(np.ptp(axis.values[1:-1] if len(axis.values) > 3 else axis.values) or 1))
    ends = np.interp([low, high], axis.outputs, axis.values, -math.inf, math.inf)
    start, stop = (round(end, digits) for end in (np.ceil(ends) if whole else ends).tolist())
    return Condition.between(axis.column, start, stop, missing)
