"""A sweep's settings as a checked grid, whose cells are built only when they are needed."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from lcs_fast._base.checks import whole_number
from lcs_fast.sweeps.cells import Cell, make_cell
from lcs_fast.sweeps.cells.findings import SPREADS
from lcs_fast.sweeps.runs import Result, digest
from lcs_fast.sweeps.settings import CheckedSettings
from lcs_fast.sweeps.specs import Spec, as_written, read_spec
from lcs_fast.sweeps.subjects.base import ARGUMENT, RESERVED, shown_value

MOST_CELLS = 200_000
MOST_RUNS = 10_000_000
_MOST_CHECKED = 2000
_MOST_CORNERS = 256


class Grid:
    """One cell for each combination of the settings that are lists. The last of them varies fastest."""

    def __init__(self, spec: Spec) -> None:
        settings = read_spec(spec)
        self.seed = whole_number("seed", settings.pop("seed", 0), 0, 2**128 - 1)
        self._settings = CheckedSettings(settings)
        self.kind = self._settings.learners[0].kind
        self.axes: dict[str, list[Any]] = self._settings.axes
        given = {name: value for name, value in settings.items() if value is not None or name in self.axes}
        self._spec = {name: as_written(name, value) for name, value in given.items()}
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
        """Return one value of each axis that the cell's learner takes, and the settings that come with those values.

        Beside them, "swept_learner" is that learner, and "all_operators" lists the operators of the whole grid.
        """
        chosen = dict.fromkeys(self.axes)
        own: dict[str, Any] = {}
        for name, values in reversed(self.axes.items()):
            number, place = divmod(number, len(values))
            chosen[name] = values[place]
            if name in self._settings.own:
                own |= self._settings.own[name][place]
        learner = chosen.get("learner") or self._settings.learners[0]
        taken = learner.kind.settings
        settings = {name: value for name, value in (chosen | own).items() if name in taken or name.startswith(ARGUMENT)}
        return settings | {"swept_learner": learner, "all_operators": self._settings.all_operators}

    def label(self, number: int) -> Result:
        """Return a cell's settings as its row has them."""
        settings = self.settings(number)
        return settings["swept_learner"].kind.shown(settings)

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
            "spec": self._spec | {"seed": self.seed},
        }

    def _build(self, number: int) -> Cell:
        settings = self.settings(number)
        return make_cell(settings["swept_learner"].kind, settings, self.seed)

    def _check_measures(self) -> None:
        taken = [*RESERVED, *map(self.kind.column, self.axes)]
        for learner in self._settings.learners:
            taken += [*learner.kind.settings, *learner.kind.findings, *(["size"] if learner.is_compared else [])]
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
