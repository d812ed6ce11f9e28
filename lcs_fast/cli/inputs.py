"""Reads a file as a fitted model's columns demand."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lcs_fast.cli.output import tell
from lcs_fast.cli.sources import FileOptions
from lcs_fast.io import Role, Table, TableFile, read_columns

if TYPE_CHECKING:
    import pandas as pd


def read_inputs(
    fitted: Any, source: FileOptions, extras: Sequence[str], as_text: bool = True
) -> tuple[Any, list["pd.Series"]]:
    """Return the model's inputs, and the columns that `extras` names. Without `as_text`, that is the target.

    What was a label stays one, even if it looks like a number here, and no other column is examined.
    """
    if not hasattr(fitted, "columns_"):  # An engine takes every column.
        if extras:
            raise ValueError("only a model that fit wrote can tell its inputs from other columns")
        file = source.open()
        width = len(file.names)
        if width != getattr(fitted, "n_inputs", width):
            raise ValueError(
                f"the file has {width} columns, but this model takes just its {fitted.n_inputs} inputs, in order"
            )
        return read_columns(file, dict.fromkeys(range(width), Role.VALUES), tell).frame.to_numpy(), []

    origin = fitted.table_source or {}
    file = source.open(origin.get("missing", ()))
    features = list(getattr(fitted, "feature_names_in_", ()))
    positions = places = [column.position for column in fitted.columns_]
    if features:
        places = _match(file, [features[position] for position in positions], features, origin.get("columns", ()))
    elif len(file.names) != fitted.n_features_in_:
        raise ValueError(f"the file has {len(file.names)} columns, but the model has {fitted.n_features_in_}")

    extra_places = file.find(*extras)
    roles = dict.fromkeys(extra_places, Role.LABELS if as_text else Role.VALUES)
    for place, column in zip(places, fitted.columns_, strict=True):
        roles[place] = Role.VALUES if column.categories is None else Role.LABELS
    table = read_columns(file, roles, tell)

    units = origin.get("units", {})
    names = [file.names[place] for place in places]
    for name, column in zip(names, fitted.columns_, strict=True):
        _check_unit(table, name, units.get(column.name, ""))
    if not as_text:
        _check_unit(table, file.names[extra_places[0]], units.get(origin.get("target"), ""))
    X = table.frame[names].set_axis(positions, axis=1).reindex(columns=range(fitted.n_features_in_))
    others = [table.frame[file.names[place]] for place in extra_places]
    return X.set_axis(features, axis=1) if features else X.to_numpy(), others


def _match(file: TableFile, needed: list[str], features: list[str], trained_on: Sequence[str]) -> list[int]:
    """Return the file's column for each needed input: by name, or without a header by place in the training file."""
    if not set(features) <= set(trained_on):  # The model has been fitted again.
        trained_on = features
    if file.has_header:
        absent = [name for name in needed if not file.named(name)]
        if absent:
            listed = ", ".join(map(repr, absent))
            raise ValueError(
                f"{file.path}: the model needs the column(s) {listed}; if there is no header, pass --no-header"
            )
        return [_among_namesakes(name, file.named(name), trained_on) for name in needed]
    for layout in (trained_on, features, trained_on[:-1]):
        if len(layout) == len(file.names) and set(features) <= set(layout):
            return [layout.index(name) for name in needed]
    raise ValueError(
        f"{file.path} has no header and {len(file.names)} columns, but the model has {len(features)} inputs"
    )


def _among_namesakes(name: str, places: list[int], trained_on: Sequence[str]) -> int:
    """A repeated name is clear only if the training file repeated it in the same places, and left the others out."""
    if len(places) == 1:
        return places[0]
    known = [trained_on[i] if i < len(trained_on) else None for i in places]
    if set(known) != {name, ""}:
        raise ValueError(f"two columns are named {name!r}; rename one")
    return places[known.index(name)]


def _check_unit(table: Table, name: str, expected: str) -> None:
    """Refuse a column that is in another unit than in training. A currency's sign may be left out."""
    found = table.units.get(name, "")
    if found != expected and ("%" in (found, expected) or (found and expected)):
        column = table.frame[name]
        if column.dtype.kind in "fiu" and column.any():  # Zero is the same in every unit.
            here, there = (f"numbers in {unit}" if unit else "bare numbers" for unit in (found, expected))
            raise ValueError(f"the column {name!r} holds {here}, but held {there} in training; write it as it was")
