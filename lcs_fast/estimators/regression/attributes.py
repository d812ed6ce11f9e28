"""A regressor's columns as the attributes that rules test."""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.rules import Attribute, shortest_between


def attribute_of(column: Column, summary: Array) -> Attribute:
    """Describe a column by its summary. A missing number counts as a short one from the middle of the others."""
    known = summary[~np.isnan(summary)]
    gaps = 0 < len(known) < len(summary)
    if column.categories is None:
        if not len(known):
            return Attribute(column.name, 0.0)
        whole = bool(np.mean(known % 1 == 0) > 0.5)  # the means of unequal neighbours are seldom whole
        below, above = np.quantile(known, [0.49, 0.51]).tolist()
        return Attribute(column.name, shortest_between(below, above) if below < above else above, gaps, whole=whole)
    size = len(column.categories)
    fill = size if gaps or not len(known) else int(np.bincount(known.astype(np.int64)).argmax())
    return Attribute(column.name, fill, gaps, tuple(map(float, range(size))), column.categories)
