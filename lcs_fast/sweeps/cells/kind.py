"""What a learner declares to take part in sweeps."""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from lcs_fast._base.checks import one_of
from lcs_fast._base.parameters import optional_parameters
from lcs_fast._learners import Learner
from lcs_fast.sweeps.functions import range_label
from lcs_fast.sweeps.materials import swept_measures, swept_operators
from lcs_fast.sweeps.runs import Result, Task

Settings = Mapping[str, Any]

ARGUMENT = "arguments."  # opens the name of a setting that goes to the user's function
SEARCH_DEFAULTS: dict[str, Any] = {
    "mode": None,
    "start": "theory",
    "max_population": 131_072,
    "search": "bisect",
    "find": None,
    "want": None,
    "criterion": None,
    "lowest": None,
    "highest": None,
    "precision": 0.05,
}


class Setup(Protocol):
    """A learner with one value of every setting."""

    @property
    def label(self) -> Result:
        """The settings that open a row."""

    @property
    def task(self) -> Task: ...

    @property
    def runs(self) -> int:
        """How many make one result."""

    @property
    def overlap(self) -> float:
        """The share of one run's variance that no number of runs averages out, since they share their rows."""

    @property
    def measured(self) -> Sequence[str]:
        """Those of its kind's numbers that its runs give."""

    def complete(self, means: Result, numbers: list[Result]) -> Result:
        """All findings, from the means of the `measured` ones."""

    def estimate(self) -> float | None:
        """The theory's guess at the `searched` parameter."""


@dataclass(frozen=True, kw_only=True)
class CellKind:
    learner: Learner
    version: Callable[[], int]  # of the algorithm
    make_setup: Callable[[Settings, int], Setup]  # from single values and the sweep's seed
    rebuild: Callable[[Result, Result, Settings], Task]  # from a stored identity and recipe, and what the user gives
    stored_settings: Callable[[Result, Result], Result]  # an identity and a recipe, as columns
    # The `measured` values in a run's result. One that is the worst of several windows comes as their list.
    numbers: Callable[[Result], Result]
    curve_of: Callable[[Any], Result]  # a model's learning curve by columns, of which the first counts its steps

    defaults: Settings  # the settings that are not the engine's parameters, nor those of a search
    subject: str  # the setting that says what to learn
    own_axes: Mapping[str, Callable[[Any], list[Any]]]  # settings that have their own way from text to values
    arguments_of: Callable[[Any], Settings] = lambda _: {}  # the names and defaults that a subject adds
    length: str  # the setting that says how long a run is
    derived: Mapping[str, str] = field(default_factory=dict)  # parameters that a cell sets, and what to give instead
    implied: tuple[str, ...] = ()  # settings that a row shows though they follow from others

    searched: str | None = None  # the parameter that a search finds, unless told another
    least_searched: Callable[[Settings], int] = lambda _: 2
    criterion: str | None = None  # what judges it
    harder_when_larger: tuple[str, ...] = ()  # a search wants the largest value of these

    measured: tuple[str, ...]  # the numbers of each run
    findings: tuple[str, ...]  # the columns that may follow the settings in a row
    spread: tuple[str, ...]  # those that get a deviation and an interval
    limits: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # which no interval may cross
    successes: tuple[str, ...] = ()  # those that are 1 for a run that succeeded, and otherwise 0
    details: tuple[str, ...] = ()  # those that a terminal has no room for
    plotted: tuple[str, ...]  # the first of these that a sweep has is its main result
    axes: tuple[str, ...]  # and the first of these that it varies is what to plot that against
    size: str  # the finding that says how large a model is

    @functools.cached_property
    def parameters(self) -> list[str]:
        return [field.name for field in dataclasses.fields(self.learner.parameters) if field.name not in self.derived]

    @functools.cached_property
    def settings(self) -> list[str]:
        return list(dict.fromkeys([*self.defaults, "operators", *SEARCH_DEFAULTS, "measures", *self.parameters]))

    @functools.cached_property
    def resolvers(self) -> dict[str, Callable[[Any], list[Any]]]:
        return {**self.own_axes, "operators": swept_operators, "measures": swept_measures}

    @functools.cached_property
    def optional(self) -> list[str]:
        """The settings for which None is a value."""
        return optional_parameters(self.learner.parameters)

    def make_params(self, settings: Settings, **derived: Any) -> Any:
        presets = self.learner.presets
        preset = presets[one_of("preset", settings.get("preset", self.defaults["preset"]), presets)]
        return preset(**{name: value for name, value in settings.items() if name in self.parameters}, **derived)

    def column(self, setting: str) -> str:
        """An argument goes by its bare name, where nothing else has that."""
        bare = setting.removeprefix(ARGUMENT)
        return setting if bare in (*self.settings, *self.findings, *RESERVED) else bare

    def shown(self, settings: Settings) -> Result:
        """The given settings as a row has them."""
        names = [*(name for name in settings if name.startswith(ARGUMENT)), *self.settings]
        return {self.column(k): shown_value(k, settings[k]) for k in names if k in settings and k != "measures"}


def shown_value(setting: str, value: Any) -> Any:
    return range_label(value) if setting == "input_range" else getattr(value, "label", value)


# Columns of the rows and of the tables that `read_sweep` gives.
RESERVED = (
    *("learner", "seed", "failure", "sizes_tried", "runs_made", "runs_averaged", "cell", "run", "averaged", "seconds"),
    *("versions", "curve", "iteration", "generation", "step", "method", "score", "met", "estimate", "low", "high"),
)
