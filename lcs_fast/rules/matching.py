"""Finds the rule of a list that decides each row."""

import math
from collections.abc import Sequence

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry
from lcs_fast.rules.conditions import AnyRule, Attribute, Condition

_BLOCK_ROWS = 4000  # A large table is matched in blocks, so that it needs little memory.


class Matcher:
    """The conditions of a list as flat arrays, which are made once for any number of tables."""

    def __init__(self, attributes: Sequence[Attribute], rules: Sequence[AnyRule]) -> None:
        conditions = [condition for rule in rules for condition in rule.conditions]
        bounds = [_bounds(condition, attributes[condition.attribute]) for condition in conditions]
        missing = [condition.admits_missing(attributes[condition.attribute]) for condition in conditions]
        tested = np.array([condition.attribute for condition in conditions], np.int64)
        self._used_columns, columns = np.unique(tested, return_inverse=True)
        self._arrays = (
            np.cumsum([0, *(len(rule.conditions) for rule in rules)]),
            columns,
            np.array(missing, bool),
            np.cumsum([0, *map(len, bounds)]),
            np.concatenate([[], *bounds]),
        )

    def first_matches(self, table: Array) -> Array:
        """Return for each row the position of the first rule whose conditions hold."""
        deciding = np.empty(len(table), np.int64)
        for start in range(0, len(table), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            cells = np.ascontiguousarray(table.T[self._used_columns, block], float)
            _match_block(cells, *self._arrays, deciding[block])
        return deciding


def _bounds(condition: Condition, attribute: Attribute) -> Array:
    """Return rising numbers, of which an odd count lies at or below each cell that passes."""
    if attribute.values is None:
        return np.ravel(condition.ranges)
    unknown_passes = condition.passes(attribute.fill)
    passing = condition.passes(range(len(attribute.values)))
    exceptions = np.array(attribute.values, float)[passing != unknown_passes]
    opening = [-math.inf] if unknown_passes else []
    return np.sort(np.concatenate([opening, exceptions, np.nextafter(exceptions, math.inf)]))


@entry()
def _match_block(
    cells: Array,
    first_conditions: Array,
    columns: Array,
    missing_passes: Array,
    first_bounds: Array,
    bounds: Array,
    deciding: Array,
) -> None:
    """Fill `deciding` for `cells` of shape (columns, rows). The last rule takes the rows that no other matches."""
    last_rule = len(first_conditions) - 2
    for row in range(len(deciding)):
        rule = 0
        condition = 0
        while rule < last_rule and condition < first_conditions[rule + 1]:
            cell = cells[columns[condition], row]
            low = first_bounds[condition]
            high = first_bounds[condition + 1]
            while low < high:
                middle = (low + high) >> 1
                if bounds[middle] <= cell:
                    low = middle + 1
                else:
                    high = middle
            bounds_passed = low - first_bounds[condition]
            passes = missing_passes[condition] if math.isnan(cell) else bounds_passed % 2 == 1
            if passes:
                condition += 1
            else:
                rule += 1
                condition = first_conditions[rule]
        deciding[row] = rule
