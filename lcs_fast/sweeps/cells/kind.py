"""What a learner declares to take part in sweeps."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lcs_fast._base.checks import one_of
from lcs_fast._base.parameters import optional_parameters
from lcs_fast._learners import Learner
from lcs_fast.sweeps.runs import Cell


@dataclass(frozen=True, kw_only=True)
class CellKind:
    learner: Learner
    make_cell: Callable[[dict[str, Any], int], Cell]  # from single values and the sweep's seed

    defaults: Mapping[str, Any]  # the settings that are not the engine's parameters
    subject: str  # the setting that says what to learn
    find_subjects: Callable[[list[Any]], list[Any]]
    length: str  # the setting that says how long a run is
    derived: Mapping[str, str] = field(default_factory=dict)  # parameters that a cell sets, and what to give instead
    searched: str | None = None  # the parameter that a bisection finds

    findings: tuple[str, ...]  # the columns that may follow the settings in a row
    details: tuple[str, ...] = ()  # those that a terminal has no room for
    plotted: tuple[str, ...]  # the first of these that a sweep has is its main result
    axes: tuple[str, ...]  # and the first of these that it varies is what to plot that against

    @functools.cached_property
    def parameters(self) -> list[str]:
        return [field.name for field in dataclasses.fields(self.learner.parameters) if field.name not in self.derived]

    @functools.cached_property
    def settings(self) -> list[str]:
        return [*self.defaults, *self.parameters]

    @functools.cached_property
    def optional(self) -> list[str]:
        """The settings for which None is a value."""
        return optional_parameters(self.learner.parameters)

    def make_params(self, settings: Mapping[str, Any], **derived: Any) -> Any:
        presets = self.learner.presets
        preset = presets[one_of("preset", settings.get("preset", self.defaults["preset"]), presets)]
        return preset(**{name: value for name, value in settings.items() if name in self.parameters}, **derived)
