"""Turns a sweep's settings into checked cells, before any work starts."""

import itertools
import math
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lcs_fast._base.checks import known_names, one_of, whole_number
from lcs_fast.sweeps import gassist_cells, xcsf_cells
from lcs_fast.sweeps.runs import Cell

Spec = Mapping[str, Any] | str | os.PathLike[str]

MOST_CELLS = 200_000
MOST_RUNS = 10_000_000
_LEARNERS: dict[str, tuple[Any, Any]] = {
    "xcsf": (xcsf_cells, xcsf_cells.XCSFCell),
    "gassist": (gassist_cells, gassist_cells.GAssistCell),
}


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
    learner = settings.pop("learner", "gassist" if "data" in settings else "xcsf")
    module, make_cell = _LEARNERS[one_of("learner", learner, _LEARNERS)]
    seed = whole_number("seed", settings.pop("seed", 0), 0, 2**128 - 1)
    _check_names(settings, learner)
    axes = {k: _values(k, value) for k, value in settings.items() if value is not None or k in module.OPTIONAL}
    if (count := math.prod(map(len, axes.values()))) > MOST_CELLS:
        raise ValueError(f"the grid has {count:,} cells, and the limit is {MOST_CELLS:,}")
    axes[module.SUBJECT] = module.find_subjects(axes.get(module.SUBJECT, [module.DEFAULTS[module.SUBJECT]]))
    cells = [make_cell(dict(zip(axes, values, strict=True)), seed) for values in itertools.product(*axes.values())]
    if (count := sum(cell.expected_runs for cell in cells)) > MOST_RUNS:
        raise ValueError(f"the grid has about {count:,} runs, and the limit is {MOST_RUNS:,}")
    return cells


def _check_names(settings: dict[str, Any], learner: str) -> None:
    known = {key: [*module.DEFAULTS, *module.PARAMETERS] for key, (module, _) in _LEARNERS.items()}
    for name, value in settings.items():
        if isinstance(value, Mapping):
            raise ValueError(f"a sweep has no table [{name}]: write its settings at the top level")
        if name == "condensation_start":
            raise ValueError("a sweep sets condensation_start itself: give condensation, the share of the iterations")
        if name not in known[learner] and (owners := [key for key, names in known.items() if name in names]):
            raise ValueError(f"{name} is a setting of {owners[0]}, and this sweep runs {learner}; data selects gassist")
    known_names("setting", settings, [*known[learner], "learner", "seed"])


def _values(name: str, value: Any) -> list[Any]:
    values = list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
    if not values:
        raise ValueError(f"{name} is an empty list")
    return [item.item() if isinstance(item, np.generic) else item for item in values]
