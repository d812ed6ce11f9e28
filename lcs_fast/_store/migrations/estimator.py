"""What the migrations of all estimators share."""

from collections.abc import Collection
from typing import Any

from lcs_fast._store.migrations import State


def complete_columns(state: State) -> State:
    """Add what the first estimators did not store about their tables."""
    columns = [{"ordered": False} | column for column in state["columns"]]
    return {"labels": None} | state | {"columns": columns, "feature_names": state["feature_names"] or None}


def add_screening(state: State) -> State:
    """Add the argument `screening`. It has no effect on what was learned, so it gets its default."""
    return state | {"params": {"screening": True} | state["params"]}


def split_pickle(attributes: State, learned: Collection[str]) -> State:
    """Return the raw attributes of an old pickle in the present layout, but with a `_state` that is unfinished.

    That is None if the estimator was not fitted. Otherwise it has what all estimators' files had, and the attributes
    whose names are among `learned`, as plain data.
    """
    kept = {name: value for name, value in attributes.items() if name not in (*learned, "_encoder")}
    if "seed_" not in kept:
        return kept | {"_state": None}
    state = {
        "params": {},
        "seed": kept["seed_"],
        "n_features": kept["n_features_in_"],
        "feature_names": list(kept.get("feature_names_in_", ())),
        "labels": kept.get("_labels"),
        "columns": plain(attributes["_encoder"].columns),
        "source": kept.get("_source"),
    }
    return kept | {"_state": state | {name: plain(attributes[name]) for name in learned if name in attributes}}


def plain(value: Any) -> Any:
    """Return unpickled objects as dictionaries of the attributes that they had, and an engine as its state."""
    if hasattr(value, "export_state"):
        return value.export_state()
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if hasattr(value, "__dict__"):
        return {name: plain(part) for name, part in vars(value).items()}
    return value
