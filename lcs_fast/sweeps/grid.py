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
from lcs_fast._base.writing import user_path
from lcs_fast.sweeps.cells import DEFAULT_KIND, KINDS, kind_for
from lcs_fast.sweeps.cells.cell import Cell
from lcs_fast.sweeps.cells.findings import SPREADS
from lcs_fast.sweeps.cells.kind import ARGUMENT, RESERVED, CellKind, shown_value
from lcs_fast.sweeps.materials import listed
from lcs_fast.sweeps.runs import Result, digest

Spec = Mapping[str, Any] | str | os.PathLike[str]

MOST_CELLS = 200_000
MOST_RUNS = 10_000_000
_MOST_CHECKED = 2000


def read_spec(spec: Spec) -> dict[str, Any]:
    """The table `arguments` is flattened, so that flags can override its entries."""
    try:
        settings = dict(spec) if isinstance(spec, Mapping) else tomllib.loads(user_path(spec).read_text("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{spec} is not valid TOML: {error}") from None
    if not isinstance(arguments := settings.pop("arguments", {}), Mapping):
        raise ValueError("arguments must be a table of the function's arguments and their values")
    return settings | {f"{ARGUMENT}{name}": value for name, value in arguments.items()}


class Grid:
    """One cell for each combination of the settings that are lists; the last of them varies fastest."""

    def __init__(self, spec: Spec) -> None:
        settings = read_spec(spec)
        self.kind = kind = kind_for(settings)
        settings.pop("learner", None)
        self.seed = whole_number("seed", settings.pop("seed", 0), 0, 2**128 - 1)
        self.axes = _axes(kind, settings)
        if len(self) > MOST_CELLS:
            raise ValueError(f"the grid has {math.prod(self.shape):,} cells, and the limit is {MOST_CELLS:,}")
        self.sample = {number: self._build(number) for number in self._numbers_to_check()}
        self.runs_per_cell = sum(cell.expected_runs for cell in self.sample.values()) / len(self.sample)
        if (count := round(self.runs_per_cell * len(self))) > MOST_RUNS:
            raise ValueError(f"the grid has about {count:,} runs, and the limit is {MOST_RUNS:,}")

    @property
    def shape(self) -> list[int]:
        return list(map(len, self.axes.values()))

    def __len__(self) -> int:
        return min(math.prod(self.shape), MOST_CELLS + 1)

    def legal_cells(self) -> Iterator[tuple[int, Cell]]:
        for number in range(len(self)):
            with contextlib.suppress(ValueError):
                yield number, self.cell(number)

    def cell(self, number: int) -> Cell:
        """Raises `ValueError` for a combination that the sample missed."""
        return self.sample.get(number) or self._build(number)

    def settings(self, number: int) -> dict[str, Any]:
        chosen = {}
        for name, values in reversed(self.axes.items()):
            number, place = divmod(number, len(values))
            chosen[name] = values[place]
        return dict(reversed(chosen.items()))

    def record(self) -> Result:
        """What a reader of the store needs to know of the grid, and what tells it from another."""
        axes = {name: values for name, values in self.axes.items() if name != "measures"}
        tasks = [cell.setup.task for cell in self.sample.values()]
        return {
            "learner": self.kind.learner.name,
            "seed": self.seed,
            "axes": {self.kind.column(name): [shown_value(name, v) for v in values] for name, values in axes.items()},
            "measures": [code.label for code in self.axes.get("measures", [()])[0]],
            "content": digest(" ".join(task.identity + task.evidence.text for task in tasks).encode()),
        }

    def _build(self, number: int) -> Cell:
        return Cell(self.kind, self.settings(number), self.seed)

    def _numbers_to_check(self) -> list[int]:
        """Of a large grid: the corners, and cells that take each axis through its values in an order of its own."""
        if len(self) <= _MOST_CHECKED:
            return list(range(len(self)))
        orders, random = (
            [_by_size(values) for values in self.axes.values() if len(values) > 1],
            np.random.default_rng(0),
        )
        corners = list(itertools.islice(itertools.product(*((order[0], order[-1]) for order in orders)), 256))
        count = _MOST_CHECKED - len(corners)
        spread = [
            random.permutation(order[np.linspace(0, len(order) - 1, count).round().astype(int)]) for order in orders
        ]
        places = np.hstack([spread, np.transpose(corners)])
        return np.unique(np.ravel_multi_index(tuple(places), [len(order) for order in orders])).tolist()


def _by_size(values: list[Any]) -> Any:
    """Places, with anything but a number last."""
    return np.argsort([v if type(v) in (int, float) and abs(v) < 1e300 else np.nan for v in values], kind="stable")


def _axes(kind: CellKind, settings: dict[str, Any]) -> dict[str, list[Any]]:
    for name, value in settings.items():
        _check_name(kind, name, value)
    given = {k: v for k, v in settings.items() if v is not None or k in kind.optional or k.startswith(ARGUMENT)}
    given.setdefault(kind.subject, kind.defaults[kind.subject])
    axes = {k: kind.resolvers[k](v) if k in kind.resolvers else listed(k, v) for k, v in given.items()}
    arguments = [name for subject in axes[kind.subject] for name in kind.arguments_of(subject)]
    bare = [name for name in settings if not (name.startswith(ARGUMENT) and kind.subject == DEFAULT_KIND.subject)]
    for name in bare:
        if name not in (*kind.settings, *arguments):
            _refuse_foreign(kind, name)
    known_names("setting", bare, [*kind.settings, "learner", "seed", *arguments])
    axes = {name if name in kind.settings or name not in bare else ARGUMENT + name: v for name, v in axes.items()}
    taken = {*kind.settings, *kind.findings, *RESERVED, *map(kind.column, axes)}
    for code in axes.get("measures", [()])[0]:
        if code.label in taken or code.label.endswith(SPREADS):
            raise ValueError(
                f'a measure cannot be called {code.label}: name it, as in {{"my_{code.label}_1": function}}'
            )
    return axes


def _check_name(kind: CellKind, name: str, value: Any) -> None:
    if not isinstance(name, str):
        raise ValueError(f"the names of settings are text, not {name!r}")
    if isinstance(value, Mapping) and name not in ("operators", "sampler", "measures", "problem"):
        raise ValueError(f"a sweep has no table [{name}]: write its settings at the top level")
    if name in kind.derived:
        raise ValueError(f"a sweep sets {name} itself: give {kind.derived[name]}")


def _refuse_foreign(kind: CellKind, name: str) -> None:
    if owner := next((other for other in KINDS.values() if name in other.settings), None):
        selected = owner if kind is DEFAULT_KIND else kind
        raise ValueError(
            f"{name} is a setting of {owner.learner.name}, and this sweep runs {kind.learner.name}; "
            f"{selected.subject} selects {selected.learner.name}"
        )
