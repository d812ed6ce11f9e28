"""The regressor's format 1, which had an input for each category and put gaps at the median. Pickles name this file."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression import readings
from lcs_fast.estimators.regression.inputs import INDICATOR, Inputs, Reading
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.summaries import SUMMARY_SIZE
from lcs_fast.estimators.regression.targets import TargetScale, unlimited
from lcs_fast.estimators.saved import finite_array, of_type
from lcs_fast.xcsf import XCSF


@dataclass(frozen=True)
class InputScaler:
    fills: Array  # for each input: the median, or an indicator's mean
    knots: Array  # (inputs, knots): quantiles, from the minimum to the maximum


def migrated(engine: XCSF, scaler: dict[str, Any], y: dict[str, Any], columns: tuple[Column, ...]) -> Mixture:
    """A model that predicts and learns as the stored one did, so without limits to its predictions."""
    sources = [(j, code) for j, column in enumerate(columns) for code in readings.indicated(column)]
    fills = finite_array("scaler's fills", of_type("scaler", scaler, dict)["fills"], (len(sources),))
    all_knots = np.sort(finite_array("scaler's knots", scaler["knots"], (len(sources), readings.KNOTS)))
    pairs, shares = [], np.linspace(0, 1, SUMMARY_SIZE)
    typical = np.zeros((SUMMARY_SIZE, len(columns)))
    for (j, code), fill, knots in zip(sources, fills, all_knots, strict=True):
        term = readings.linear_term(j, knots[0], knots[-1], *readings.middle_and_spread(knots), False)
        pairs.append([_as_stored(r, columns[j], code, fill) for r in (readings.rank_axis(j, knots), term)])
        if columns[j].categories is None:
            typical[:, j] = np.quantile(knots, shares)
        else:
            typical[:, j] = (shares * (readings.n_categories(columns[j]) - 1)).round()
    axes, terms = zip(*pairs, strict=True)
    low, high = unlimited(engine.n_outputs)
    targets = TargetScale.restore(of_type("y", y, dict) | {"low": low, "high": high}, engine.n_outputs)
    return Mixture(engine, Inputs(axes, terms, (), np.zeros((0, engine.n_outputs)), typical), targets).checked()


def _as_stored(reading: Reading, column: Column, code: int, fill: float) -> Reading:
    missing = float(reading(np.array(fill)))
    if column.categories is None:
        return Reading(reading.column, reading.kind, reading.values, reading.outputs, missing)
    codes = np.arange(readings.n_categories(column), dtype=float)
    return Reading(reading.column, INDICATOR, codes, reading((codes == code) * 1.0), missing)
