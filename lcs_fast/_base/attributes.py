"""What users say of a table's attributes: their names, and which of them are nominal."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array, numbers_in

MOST_VALUES = 10_000  # of one nominal attribute


def per_attribute(name: str, given: Sequence[Any] | None, default: Sequence[Any]) -> Sequence[Any]:
    """Return an argument that has an entry for each attribute, as the default has."""
    if given is None:
        return default
    if not hasattr(given, "__len__") or len(given) != len(default):
        raise ValueError(f"{name} needs one entry for each of the {len(default)} attributes")
    return given


def nominal_values(name: str, kind: Any, column: Array, kept: Array | slice) -> tuple[float, ...] | None:
    """Check a column against its entry of `nominal`, and return its values, or None if it is numeric.

    Values that are not declared are those of the `kept` rows.
    """
    if np.ndim(kind):
        values = numbers_in(f"the values of {name}", kind, "(-inf, inf)")
        undeclared = ~np.isnan(column) & ~np.isin(column, values)
        if undeclared.any():
            row = undeclared.argmax()
            raise ValueError(f"{name} at row {row} has the undeclared value {column[row]:g}")
    elif kind not in (True, False):
        raise ValueError(f"nominal for {name} must be True, False or a list of values, not {kind!r}")
    elif kind:
        values = column[kept][~np.isnan(column[kept])]
    elif (abs(column) > 1e300).any():
        raise ValueError(f"{name} has values beyond ±1e300")
    else:
        return None
    values = np.unique(values)
    if len(values) > MOST_VALUES:
        raise ValueError(f"{name} has {len(values):,} nominal values and the limit is {MOST_VALUES:,}")
    return tuple(values.tolist())
