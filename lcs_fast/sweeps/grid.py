"""Turns a sweep's settings into checked cells, before any work starts."""

import itertools
import math
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lcs_fast._base.checks import known_names, whole_number
from lcs_fast.sweeps.cells import DEFAULT_KIND, KINDS, kind_for
from lcs_fast.sweeps.cells.kind import CellKind
from lcs_fast.sweeps.runs import Cell

Spec = Mapping[str, Any] | str | os.PathLike[str]

MOST_CELLS = 200_000
MOST_RUNS = 10_000_000


def read_spec(spec: Spec) -> dict[str, Any]:
    if isinstance(spec, Mapping):
        return dict(spec)
    try:
        return tomllib.loads(Path(spec).read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{spec} is not valid TOML: {error}") from None


def expand(spec: Spec) -> list[Cell]:
    """One cell for each combination of the settings that are lists; the last of them varies fastest."""
    settings = read_spec(spec)
    kind = kind_for(settings)
    settings.pop("learner", None)
    seed = whole_number("seed", settings.pop("seed", 0), 0, 2**128 - 1)
    _check_names(settings, kind)
    axes = {k: _values(k, value) for k, value in settings.items() if value is not None or k in kind.optional}
    if (count := math.prod(map(len, axes.values()))) > MOST_CELLS:
        raise ValueError(f"the grid has {count:,} cells, and the limit is {MOST_CELLS:,}")
    axes[kind.subject] = kind.find_subjects(axes.get(kind.subject, [kind.defaults[kind.subject]]))
    cells = [kind.make_cell(dict(zip(axes, values, strict=True)), seed) for values in itertools.product(*axes.values())]
    if (count := sum(cell.expected_runs for cell in cells)) > MOST_RUNS:
        raise ValueError(f"the grid has about {count:,} runs, and the limit is {MOST_RUNS:,}")
    return cells


def _check_names(settings: dict[str, Any], kind: CellKind) -> None:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            raise ValueError(f"a sweep has no table [{name}]: write its settings at the top level")
        if name in kind.derived:
            raise ValueError(f"a sweep sets {name} itself: give {kind.derived[name]}")
        if name not in kind.settings and (owner := next((k for k in KINDS.values() if name in k.settings), None)):
            selected = owner if kind is DEFAULT_KIND else kind
            raise ValueError(
                f"{name} is a setting of {owner.learner.name}, and this sweep runs {kind.learner.name}; "
                f"{selected.subject} selects {selected.learner.name}"
            )
    known_names("setting", settings, [*kind.settings, "learner", "seed"])


def _values(name: str, value: Any) -> list[Any]:
    values = list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
    if not values:
        raise ValueError(f"{name} is an empty list")
    return [item.item() if isinstance(item, np.generic) else item for item in values]
