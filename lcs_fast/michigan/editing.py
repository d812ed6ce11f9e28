"""A population from the user, as the arrays of a saved state."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array, numeric_array
from lcs_fast._base.checks import known_names
from lcs_fast.michigan import stability
from lcs_fast.michigan.snapshot import Population, arrays_of

_LARGEST_WEIGHT = 1e130  # so that no prediction overflows


def as_arrays(given: Any, condition: str, operators: Mapping[str, Any], genes: Sequence[str]) -> dict[str, Any]:
    """What a user assigns to a model's population, which must have the arrays `genes`."""
    if isinstance(given, Population):
        if given.condition != condition:
            advice = "to reuse the genes as another shape, pass them as a dictionary"
            raise ValueError(f"the population's condition is {given.condition}, not {condition}; {advice}")
        wanted = {name: array for name, array in given.fields.items() if name in operators.get("fields", {})}
        given = arrays_of(given) | {"fields": wanted}
    if not isinstance(given, Mapping) or not set(genes) <= set(given):
        raise TypeError(f"a population is a Population, or a dictionary of arrays with at least {' and '.join(genes)}")
    return dict(given)


def with_classifiers(
    saved: dict[str, Any],
    params: Any,
    operators: Mapping[str, Any],
    given: Mapping[str, Any],
    names: Sequence[str],
    genes: Sequence[str],
) -> dict[str, Any]:
    """`saved` with other classifiers in its arrays `names`. Importing the result checks their values."""
    known_names("array", given, [*names, "fields"])
    counters, fields = saved["counters"], operators.get("fields", {})
    known_names("field", given.get("fields", {}), fields)

    rows = len(np.atleast_1d(numeric_array(genes[0], given[genes[0]])))
    defaults = {
        "gains": stability.initial_gains(params, saved["gains"].shape[1]),
        "fitness": params.initial_fitness,
        "error": params.initial_error,
        "set_size": 1,
        "numerosity": 1,
        "time_stamp": counters["iteration"],
    }
    values = defaults | {name: value for name, value in given.items() if value is not None} | {"rotations": 0}
    arrays = {n: _rows(n, values.get(n, 0), (rows, *saved[n].shape[1:]), saved[n].dtype) for n in names}
    own = [_rows(name, value, (rows,), np.float64) for name, value in (fields | values.get("fields", {})).items()]
    arrays["fields"] = np.reshape(own, (len(own), rows)).T
    if (abs(arrays["weights"]) > _LARGEST_WEIGHT).any() or not np.isfinite(arrays["fields"]).all():
        raise ValueError(f"weights must lie within ±{_LARGEST_WEIGHT:g}, and fields must be finite")
    if not (arrays["numerosity"] >= 1).all() or arrays["numerosity"].sum(dtype=float) > params.population_size:
        raise ValueError(f"each numerosity must be at least 1, and their sum at most {params.population_size:,}")
    arrays["time_stamp"] = np.minimum(arrays["time_stamp"], counters["iteration"])  # or the GA would wait for them

    arrays = _merged(arrays, [*genes, "angles", *["fields"] * ("distance" in operators)])
    rows = len(arrays["fitness"])
    counters = counters | {"copies": int(arrays["numerosity"].sum()), "macroclassifiers": rows}
    if not np.array_equal(arrays["fitness"], saved["fitness"]):
        counters |= {"fitness_sum": float(np.nan_to_num(arrays["fitness"]).clip(0, 1).sum())}
    if rows != len(saved["slots"]):  # otherwise each keeps its slot, so that an empty edit changes nothing
        saved = saved | {"slots": np.arange(rows)}
    return saved | arrays | {"counters": counters}


def _rows(name: str, values: Any, shape: tuple[int, ...], dtype: Any) -> Array:
    array = numeric_array(name, values)
    if array.shape not in ((), shape, shape[1:] if name == "gains" else ()):
        raise ValueError(f"{name} must be one number or have shape {shape}, not {array.shape}")
    if dtype != np.float64 and not ((abs(array) <= 2**62) & (np.floor(array) == array)).all():
        raise ValueError(f"{name} must hold whole numbers")
    return np.broadcast_to(array, shape).astype(dtype, order="C")


def _merged(arrays: dict[str, Array], genes: list[str]) -> dict[str, Array]:
    """The first of several identical conditions takes the others' copies, as in the GA."""
    identities = np.column_stack([arrays[name] for name in genes])
    _, first, group = np.unique(identities, axis=0, return_index=True, return_inverse=True)
    numerosity = np.zeros_like(arrays["numerosity"])
    np.add.at(numerosity, first[group.ravel()], arrays["numerosity"])
    return {name: array[numerosity > 0] for name, array in (arrays | {"numerosity": numerosity}).items()}
