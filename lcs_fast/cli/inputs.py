"""Reads a file as a fitted model's columns demand."""

from collections.abc import Sequence
from typing import Any

from lcs_fast._tables import check_unit
from lcs_fast.cli.sources import FileOptions
from lcs_fast.io.table import ColumnFinder, Heading, Role


def read_inputs(fitted: Any, source: FileOptions, extras: Sequence[str], as_text: bool = True) -> tuple[Any, list[Any]]:
    """The model's inputs, and the columns that `extras` names.

    What was a label stays one, even if it looks like a number here, and no other column is examined.
    """
    origin = getattr(fitted, "table_source", None) or {}
    if not hasattr(fitted, "columns_"):  # an engine, which takes every column
        if extras:
            raise ValueError("only a model that fit wrote can tell its inputs from other columns")
        _, table = source.read(lambda heading: dict.fromkeys(heading.unusable, Role.VALUES))
        if (width := table.frame.shape[1]) != getattr(fitted, "n_inputs", width):
            raise ValueError(
                f"the file has {width} columns, but this model takes just its {fitted.n_inputs} inputs, in order"
            )
        return table.frame.to_numpy(), []
    columns, features = fitted.columns_, list(getattr(fitted, "feature_names_in_", ()))

    def places(heading: Heading) -> list[int]:
        if features:
            return _match(heading, [features[c.position] for c in columns], features, origin.get("columns", ()))
        if len(heading.names) != fitted.n_features_in_:
            raise ValueError(f"the file has {len(heading.names)} columns, but the model has {fitted.n_features_in_}")
        return [column.position for column in columns]

    def roles(heading: Heading) -> dict[int, Role]:
        needed = (Role.VALUES if column.categories is None else Role.LABELS for column in columns)
        others = dict.fromkeys(ColumnFinder(heading.names).meant(*extras), Role.LABELS if as_text else Role.VALUES)
        return (
            dict.fromkeys(range(len(heading.names)), Role.LEFT_OUT)
            | others
            | dict(zip(places(heading), needed, strict=True))
        )

    source.missing = [*(source.missing or ()), *origin.get("missing", ())]
    heading, table = source.read(roles)
    X = table.frame.iloc[:, places(heading)].set_axis([column.position for column in columns], axis=1)
    units = origin.get("units", {})
    for column, place in zip(columns, places(heading), strict=True):
        check_unit(table, table.frame.iloc[:, place], units.get(column.name, ""))
    X = X.reindex(columns=range(fitted.n_features_in_))
    others = [table.frame.iloc[:, place] for place in ColumnFinder(heading.names).meant(*extras)]
    if not as_text:  # Then the other column is the target.
        check_unit(table, others[0], units.get(origin.get("target"), ""))
    return X.set_axis(features, axis=1) if features else X.to_numpy(), others


def _match(heading: Heading, needed: list[str], features: list[str], trained_on: Sequence[str]) -> list[int]:
    """The file's column for each needed input: by name, or without a header by place in the training file."""
    trained_on = trained_on if set(features) <= set(trained_on) else features  # the model may have been fitted again
    if not heading.has_header:
        layouts = trained_on, features, trained_on[:-1] if trained_on[-1] not in features else ()
        if not (layout := next((layout for layout in layouts if len(layout) == len(heading.names)), None)):
            raise ValueError(
                f"the file has no header and {len(heading.names)} columns, but the model has {len(features)} inputs"
            )
        return [layout.index(name) for name in needed]
    finder = ColumnFinder(heading.names)
    found = [finder.named(name) for name in needed]
    if absent := [name for name, places in zip(needed, found, strict=True) if not places]:
        raise ValueError(
            f"the model needs the column(s) {', '.join(map(repr, absent))}; if there is no header, pass --no-header"
        )
    return [_among_namesakes(name, places, trained_on) for name, places in zip(needed, found, strict=True)]


def _among_namesakes(name: str, places: list[int], trained_on: Sequence[str]) -> int:
    """A repeated name is clear only if the training file repeated it in the same places, and left the others out."""
    if len(places) > 1:
        known = [trained_on[i] if i < len(trained_on) else None for i in places]
        if set(known) != {name, ""}:
            raise ValueError(f"two columns are named {name!r}; rename one")
        return places[known.index(name)]
    return places[0]
