"""A sweep's settings as a checked grid, whose cells are built only when they are needed."""

import contextlib
import itertools
import math
import os
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lcs_fast._base.checks import known_names, whole_number
from lcs_fast._base.parameters import optional_parameters
from lcs_fast._base.writing import user_path
from lcs_fast.sweeps.axes import listed
from lcs_fast.sweeps.cells import Cell, make_cell
from lcs_fast.sweeps.cells.findings import SPREADS
from lcs_fast.sweeps.runs import Result, digest
from lcs_fast.sweeps.subjects import all_kinds, kind_for
from lcs_fast.sweeps.subjects.base import ARGUMENT, RESERVED, CellKind, shown_value

Spec = Mapping[str, Any] | str | os.PathLike[str]

MOST_CELLS = 200_000
MOST_RUNS = 10_000_000
_MOST_CHECKED = 2000
_MOST_CORNERS = 256


def read_spec(spec: Spec) -> dict[str, Any]:
    """Return the settings. The table `arguments` is flattened, so that flags can override its entries."""
    try:
        settings = dict(spec) if isinstance(spec, Mapping) else tomllib.loads(user_path(spec).read_text("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{spec} is not valid TOML: {error}") from None
    arguments = settings.pop("arguments", {})
    if not isinstance(arguments, Mapping):
        raise ValueError("arguments must be a table of the function's arguments and their values")
    return settings | {f"{ARGUMENT}{name}": value for name, value in arguments.items()}


class Grid:
    """One cell for each combination of the settings that are lists. The last of them varies fastest."""

    def __init__(self, spec: Spec) -> None:
        settings = read_spec(spec)
        self.kind = kind_for(settings)
        self.seed = whole_number("seed", settings.pop("seed", 0), 0, 2**128 - 1)
        self.axes = _axes(self.kind, settings)
        self.measures = [code.label for code in self.axes.get("measures", [()])[0]]
        self._check_measures()
        self._size = math.prod(map(len, self.axes.values()))
        if self._size > MOST_CELLS:
            raise ValueError(f"the grid has {self._size:,} cells, and the limit is {MOST_CELLS:,}")
        self.sample = {number: self._build(number) for number in self._numbers_to_check()}
        for task in {cell.task.model_key(): cell.task for cell in self.sample.values()}.values():
            task.check()
        self.runs_per_cell = sum(cell.expected_runs for cell in self.sample.values()) / len(self.sample)
        n_runs = round(self.runs_per_cell * self._size)
        if n_runs > MOST_RUNS:
            raise ValueError(f"the grid has about {n_runs:,} runs, and the limit is {MOST_RUNS:,}")

    def __len__(self) -> int:
        return self._size

    def legal_cells(self) -> Iterator[Cell]:
        """Give all cells but those whose settings are illegal."""
        for number in range(self._size):
            with contextlib.suppress(ValueError):
                yield self.cell(number)

    def cell(self, number: int) -> Cell:
        """Return a cell, or raise `ValueError` for an illegal combination that the sample missed."""
        return self.sample.get(number) or self._build(number)

    def settings(self, number: int) -> dict[str, Any]:
        """Return one value of each axis."""
        chosen = dict.fromkeys(self.axes)
        for name, values in reversed(self.axes.items()):
            number, place = divmod(number, len(values))
            chosen[name] = values[place]
        return chosen

    def record(self) -> Result:
        """Return what a reader of the store needs to know of the grid, and what tells it from another."""
        axes = {self.kind.column(name): list(map(shown_value, values)) for name, values in self.axes.items()}
        axes.pop("measures", None)
        content = " ".join(cell.task.identity + cell.task.evidence.text for cell in self.sample.values())
        return {
            "learner": self.kind.learner.name,
            "seed": self.seed,
            "axes": axes,
            "measures": self.measures,
            "content": digest(content.encode()),
        }

    def _build(self, number: int) -> Cell:
        return make_cell(self.kind, self.settings(number), self.seed)

    def _check_measures(self) -> None:
        taken = (*self.kind.settings, *self.kind.findings, *RESERVED, *map(self.kind.column, self.axes))
        for name in self.measures:
            if name in taken or name.endswith(SPREADS):
                raise ValueError(f'a measure cannot be called {name}: name it, as in {{"my_{name}_1": function}}')

    def _numbers_to_check(self) -> list[int]:
        """Of a large grid, return the corners and a Latin hypercube, which takes each axis through its values."""
        if self._size <= _MOST_CHECKED:
            return list(range(self._size))
        shape = [len(values) for values in self.axes.values() if len(values) > 1]
        corners = list(itertools.islice(itertools.product(*([0, length - 1] for length in shape)), _MOST_CORNERS))
        count = _MOST_CHECKED - len(corners)
        random = np.random.default_rng(0)
        hypercube = [random.permutation(count) * length // count for length in shape]
        places = np.hstack([hypercube, np.transpose(corners)])
        return np.unique(np.ravel_multi_index(tuple(places), shape)).tolist()


def _axes(kind: CellKind, settings: dict[str, Any]) -> dict[str, list[Any]]:
    """Return the values of each setting. A function's arguments get their prefix."""
    optional = optional_parameters(kind.learner.parameters)
    axes = {}
    for name, value in settings.items():
        _check_setting(kind, name, value)
        if value is not None or name in optional or name.startswith(ARGUMENT):
            axes[name] = kind.resolvers[name](value) if name in kind.resolvers else listed(name, value)
    if kind.subject not in axes:
        axes[kind.subject] = kind.resolvers[kind.subject](kind.defaults[kind.subject])

    arguments = [name for subject in axes[kind.subject] for name in kind.arguments_of(subject)]
    for name in settings:
        takes_any = name.startswith(ARGUMENT) and kind.subject == "function"
        if not (takes_any or name in kind.settings or name in arguments):
            _refuse_foreign(kind, name)
            known_names("setting", [name], [*kind.settings, "seed", *arguments])
    bare = set(arguments).difference(kind.settings)
    return {ARGUMENT + name if name in bare else name: values for name, values in axes.items()}


def _check_setting(kind: CellKind, name: str, value: Any) -> None:
    if not isinstance(name, str):
        raise ValueError(f"the names of settings are text, not {name!r}")
    if isinstance(value, Mapping) and name not in ("operators", "sampler", "measures", "problem"):
        raise ValueError(f"a sweep has no table [{name}]: write its settings at the top level")
    if name in kind.learner.derived:
        raise ValueError(f"a sweep sets {name} itself: give {kind.learner.derived[name]}")


def _refuse_foreign(kind: CellKind, name: str) -> None:
    """Raise `ValueError` if the setting is another learner's."""
    for owner in all_kinds():
        if name in owner.settings:
            selected = owner if kind.subject == "function" else kind
            raise ValueError(
                f"{name} is a setting of {owner.learner.name}, and this sweep runs {kind.learner.name}; "
                f"{selected.subject} selects {kind_for({selected.subject: None}).learner.name}"
            )
