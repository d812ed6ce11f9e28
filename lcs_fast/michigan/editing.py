"""A population from the user, as the arrays of a saved state."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array, numeric_array
from lcs_fast._base.checks import known_names
from lcs_fast.michigan import stability
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.snapshot import Snapshot
from lcs_fast.michigan.storage import read_rows

_LARGEST_WEIGHT = 1e130  # so that no prediction overflows


def as_arrays(given: Snapshot | Mapping[str, Any], core: Core, condition: str) -> dict[str, Any]:
    """Return what a user assigns to a model's population as a dictionary that has at least the required arrays."""
    if isinstance(given, Snapshot):
        if given.condition != condition:
            advice = "to reuse the genes as another shape, pass them as a dictionary"
            raise ValueError(f"the population's condition is {given.condition}, not {condition}; {advice}")
        wanted = {name: array for name, array in given.fields.items() if name in core.operators.fields}
        given = given._arrays() | {"fields": wanted}
    required = [*core.representation.required, *_action_of(core)]
    if not isinstance(given, Mapping) or any(given.get(name) is None for name in required):
        raise TypeError(
            f"a population is a Population, or a dictionary of arrays with at least {' and '.join(required)}"
        )
    return core.representation.parse({name: value for name, value in given.items() if value is not None})


def _action_of(core: Core) -> list[str]:
    return ["action"] if core.classifiers.params.n_actions else []


def with_classifiers(saved: dict[str, Any], given: dict[str, Any], core: Core) -> dict[str, Any]:
    """Return `saved` with the classifiers that `as_arrays` gave. Importing the result checks their values."""
    params = core.classifiers.params
    patterns = read_rows(core, np.arange(0))
    fields = core.operators.fields
    # A `Population` also has the other representations' arrays, but empty.
    known_names(
        "array", [name for name in given if name not in patterns and np.size(given[name])], [*patterns, "fields"]
    )
    known_names("field", given.get("fields", {}), fields)

    first = core.representation.required[0]
    rows = len(np.atleast_1d(numeric_array(first, given[first])))
    now = core.counters.iteration
    values = {
        "gains": stability.initial_gains(params, core.classifiers.gains.shape[1]),
        "fitness": params.initial_fitness,
        "error": params.initial_error,
        "set_size": 1,
        "numerosity": 1,
        "time_stamp": now,
    } | given
    arrays = {
        name: _broadcast(name, values.get(name, 0), (rows, *like.shape[1:]), like.dtype)
        for name, like in patterns.items()
    }
    own = [_broadcast(name, value, (rows,), float) for name, value in (fields | given.get("fields", {})).items()]
    arrays["fields"] = np.reshape(own, (len(own), rows)).T
    if (abs(arrays.get("weights", np.zeros(0))) > _LARGEST_WEIGHT).any() or not np.isfinite(arrays["fields"]).all():
        raise ValueError(f"weights must lie within ±{_LARGEST_WEIGHT:g}, and fields must be finite")
    if not (arrays["numerosity"] >= 1).all() or arrays["numerosity"].sum(dtype=float) > params.population_size:
        raise ValueError(f"each numerosity must be at least 1, and their sum at most {params.population_size:,}")
    arrays["time_stamp"] = np.minimum(arrays["time_stamp"], now)  # or the GA would wait for them

    genes = [*core.representation.genes, *_action_of(core)]
    if "distance" in saved["operators"]:  # the user's own shape may depend on the user's fields
        genes.append("fields")
    arrays = _merged(arrays, genes)
    rows = len(arrays["fitness"])
    counters = saved["counters"] | {"copies": int(arrays["numerosity"].sum()), "macroclassifiers": rows}
    if not np.array_equal(arrays["fitness"], saved["fitness"]):
        counters["fitness_sum"] = float(np.nan_to_num(arrays["fitness"]).clip(0, params.population_size).sum())
    if rows != len(saved["slots"]):  # otherwise each keeps its slot, so that an empty edit changes nothing
        arrays["slots"] = np.arange(rows)
    return saved | arrays | {"counters": counters}


def _broadcast(name: str, values: Any, shape: tuple[int, ...], dtype: Any) -> Array:
    array = numeric_array(name, values)
    if array.shape not in ((), shape, shape[1:] if name == "gains" else ()):
        raise ValueError(f"{name} must be one number or have shape {shape}, not {array.shape}")
    if np.dtype(dtype).kind == "i" and not ((abs(array) <= 2**62) & (np.floor(array) == array)).all():
        raise ValueError(f"{name} must hold whole numbers")
    return np.broadcast_to(array, shape).astype(dtype, order="C")


def _merged(arrays: dict[str, Array], genes: list[str]) -> dict[str, Array]:
    """The first of several identical classifiers takes the others' copies, as in the GA."""
    identities = np.column_stack([arrays[name] for name in genes])
    _, first, group = np.unique(identities, axis=0, return_index=True, return_inverse=True)
    numerosity = np.zeros_like(arrays["numerosity"])
    np.add.at(numerosity, first[group.ravel()], arrays["numerosity"])
    return {name: array[numerosity > 0] for name, array in (arrays | {"numerosity": numerosity}).items()}
