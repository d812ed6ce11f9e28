"""What a cell's settings say about its search, checked."""

import contextlib
import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.checks import known_names, one_of, real_number, whole_number
from lcs_fast.sweeps.cells.kind import ARGUMENT, SEARCH_DEFAULTS, CellKind, Settings
from lcs_fast.sweeps.search.scale import Scale

POPULATION = "population_size"
STARTS = ("theory", "doubling")
_RANGE = (1 / 1024, 64)  # times the start, unless the user sets limits


@dataclass(frozen=True)
class Goal:
    find: str
    method: str
    criterion: Any  # as it was given
    scale: Scale
    start: float | str  # one of STARTS only where the learner has a theory
    limits_given: tuple[bool, bool]

    @classmethod
    def of(cls, kind: CellKind, settings: Settings) -> Self | None:
        """None for a cell that only repeats runs."""
        chosen = SEARCH_DEFAULTS | dict(settings)
        start = chosen["start"]
        if start not in STARTS and type(start) not in (int, float):
            raise ValueError(f"start must be one of theory, doubling, or a number, not {start!r}")
        largest = whole_number("max_population", chosen["max_population"], 4, 10**9)
        if not _searches(kind, settings):
            return None
        find = _find(kind, settings)
        if find in settings:
            raise ValueError(
                f'a search finds {kind.column(find)} itself: drop it, make it the start, or use mode "repeat"'
            )
        if not (criterion := chosen["criterion"] or kind.criterion):
            raise ValueError(
                f'a search on {kind.learner.title} needs a criterion, such as "{kind.plotted[-1]} >= 0.95"'
            )
        method = one_of("search", chosen["search"], ("bisect", "adaptive"))
        usual = "largest" if find in kind.harder_when_larger else "smallest"
        wants_smallest = one_of("want", chosen["want"] or usual, ("smallest", "largest")) == "smallest"
        precision = real_number("precision", chosen["precision"], "[0.005, 0.5]")

        default = _default(kind, settings, find)
        whole = _is_whole(kind, find, [default, start, chosen["lowest"], chosen["highest"]])
        lowest, highest = (_positive(name, chosen[name], whole) for name in ("lowest", "highest"))
        given = lowest is not None, highest is not None
        if start not in STARTS:
            start = _positive("start", start, whole)
        elif find != kind.searched or not wants_smallest:
            start = _first_value(kind.column(find), default, lowest, highest)
        if find == kind.searched:
            lowest, highest = lowest or kind.least_searched(settings), highest or largest
        else:
            lowest, highest = lowest or start * _RANGE[0], highest or start * _RANGE[1]
            lowest = math.ceil(lowest) if whole else lowest
        if not lowest < highest or (start not in STARTS and not lowest <= start <= highest):
            raise ValueError(
                f"a search needs lowest < highest, with its start between: {lowest}, {highest} and {start}"
            )
        scale = Scale(lowest, highest, whole, wants_smallest, precision)
        return cls(find, method, criterion, scale, start if start in STARTS else scale.nearest(start), given)

    def legal_scale(self, make_setup: Callable[[float], object]) -> Scale:
        """The scale, with the limits that the user did not give drawn in to values that the setting may take."""
        if isinstance(self.start, str):
            return self.scale
        limits = [self.scale.lowest, self.scale.highest]
        for side in (side for side, given in enumerate(self.limits_given) if not given):
            legal, illegal, value = self.start, None, limits[side]
            while value not in (legal, illegal):
                with contextlib.suppress(ValueError):
                    make_setup(value)
                    legal = value
                illegal = illegal if legal == value else value
                value = self.scale.nearest(math.sqrt(legal * illegal)) if illegal else legal
            limits[side] = legal
        return dataclasses.replace(self.scale, lowest=limits[0], highest=limits[1])


def _searches(kind: CellKind, settings: Settings) -> bool:
    asking = [name for name in SEARCH_DEFAULTS if name in settings and name != "mode" and name not in kind.defaults]
    usual = "bisect" if asking or (kind.searched and kind.searched not in settings) else "repeat"
    if (mode := one_of("mode", settings.get("mode", usual), ("bisect", "repeat"))) == "repeat" and asking:
        raise ValueError(f'{asking[0]} belongs to a search, and the mode is "repeat"')
    return mode == "bisect"


def _find(kind: CellKind, settings: Settings) -> str:
    fields = (field for field in dataclasses.fields(kind.learner.parameters) if field.name in kind.parameters)
    names = [field.name for field in fields if field.metadata["check"][0] in (whole_number, real_number)]
    names = list(dict.fromkeys([*names, kind.length, *kind.harder_when_larger]))
    arguments = [ARGUMENT + name for name in kind.arguments_of(settings[kind.subject])]
    find = str(settings.get("find", POPULATION))
    if find not in names and ARGUMENT + find in arguments:
        return ARGUMENT + find
    known_names("numeric setting to find,", [find], [*names, *arguments])
    return find


def _default(kind: CellKind, settings: Settings, find: str) -> Any:
    if find in kind.parameters:
        return getattr(kind.make_params(settings), find)
    own = kind.arguments_of(settings[kind.subject]).get(find.removeprefix(ARGUMENT))
    return kind.defaults.get(find) or own


def _is_whole(kind: CellKind, find: str, examples: list[Any]) -> bool:
    for field in dataclasses.fields(kind.learner.parameters):
        if field.name == find:
            return field.metadata["check"][0] is whole_number
    if find in kind.defaults:
        return type(kind.defaults[find]) is int
    return float not in map(type, examples)  # of a function's argument, nothing else is known


def _positive(name: str, value: Any, whole: bool) -> Any:
    if value is None:
        return None
    return whole_number(name, value, 1, 10**12) if whole else real_number(name, value, "[1e-100, 1e100]")


def _first_value(name: str, default: Any, lowest: float | None, highest: float | None) -> float:
    if type(default) in (int, float) and default > 0:
        return min(max(default, lowest or 0), highest or math.inf)
    if lowest and highest:
        return math.sqrt(lowest * highest)
    raise ValueError(f"{name} has no positive default: give a number as start, or lowest and highest")
