"""What all subjects share: the settings and columns of a cell."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from lcs_fast.registry import Learner
from lcs_fast.sweeps.axes import BUILT_IN, swept_operators
from lcs_fast.sweeps.measures import swept_measures
from lcs_fast.sweeps.runs import Result

Settings = Mapping[str, Any]

ARGUMENT = "arguments."  # opens the name of a setting that goes to the user's function
SEARCH_DEFAULTS: dict[str, Any] = {
    "start": "theory",
    "search": "bisect",
    "find": "population_size",
    "want": None,
    "criterion": None,
    "lowest": None,
    "highest": None,
    "precision": 0.05,
}
# The columns of the rows and of the tables that `read_sweep` gives.
RESERVED = (
    *("seed", "failure", "sizes_tried", "runs_made", "runs_averaged", "cell", "run", "averaged", "seconds"),
    *("versions", "curve", "iteration", "generation", "step", "method", "score", "met", "estimate", "low", "high"),
)


class CellKind:
    """The settings and the columns of one learner's cells. A subclass adds those of the learner's subject."""

    subject: str  # the setting that says what to learn
    task_class: Callable[..., Any]  # makes a `Task` from the kind, a cell's settings and the sweep's seed
    defaults: ClassVar[Settings]  # of the subject's own settings
    own_axes: ClassVar[Mapping[str, Callable[[Any], list[Any]]]]  # each turns what the user gave into an axis's values
    length: str  # the setting that says how long a run is
    implied: tuple[str, ...] = ()  # the settings that a row shows though they follow from others
    criterion: str | None = None  # the default of a search
    harder_when_larger: tuple[str, ...] = ()  # the settings of which a search wants the largest value

    measured: tuple[str, ...]  # the numbers of each run
    findings: tuple[str, ...]  # the columns that may follow the settings in a row
    spread: tuple[str, ...]  # those that get a deviation and an interval
    limits: ClassVar[Mapping[str, tuple[float, float]]] = {}  # which no interval may cross
    successes: tuple[str, ...] = ()  # those that are 1 for a run that succeeded, and otherwise 0
    details: tuple[str, ...] = ()  # those that a terminal has no room for
    plotted: tuple[str, ...]  # the first of these that a sweep has is its main result
    axes: tuple[str, ...]  # the first of these that a sweep varies is what to plot that result against

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.searched = learner.searched
        self.size = next(iter(learner.findings))
        fields = dataclasses.fields(learner.parameters)
        self.parameters = {field.name: field for field in fields if field.name not in learner.derived}
        self.resolvers = {**self.own_axes, "operators": swept_operators, "measures": swept_measures}
        shared = ("preset", "runs", "operators", "mode", *SEARCH_DEFAULTS, "measures")
        self.settings = ("learner", *self.defaults, *shared, *self.parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.learner,)

    def column(self, setting: str) -> str:
        """Return a setting's column. An argument goes by its bare name, where nothing else has that."""
        bare = setting.removeprefix(ARGUMENT)
        return setting if bare in (*self.settings, *self.findings, *RESERVED) else bare

    def shown(self, settings: Settings) -> Result:
        """Return the given settings as a row has them."""
        arguments = [name for name in settings if name.startswith(ARGUMENT)]
        others = [name for name in self.settings if name in settings and name != "measures"]
        return {self.column(name): shown_value(settings[name]) for name in arguments + others}

    def numbers(self, result: Result) -> Result:
        """Return a run's `measured` numbers and its measures. The worst of several windows comes as their list."""
        return {name: result[name] for name in self.measured if name in result} | result.get("measures", {})

    def arguments_of(self, subject: Any) -> Settings:
        """Return the names and defaults of the settings that this subject adds."""
        return {}

    def least_searched(self, subject: Any) -> int:
        """Return the lowest value of `searched` that suits this subject."""
        return 2

    def stored_settings(self, identity: Result, recipe: Result) -> Result:
        """Return all settings of a stored run, as columns."""
        params = self.learner.stored_params(identity["params"])
        return self.subject_settings(identity, recipe) | params | {"operators": recipe.get("operators", BUILT_IN)}

    def subject_settings(self, identity: Result, recipe: Result) -> Result:
        """Return the subject's own settings of a stored run, as columns."""
        return {name: recipe.get(name, identity[name]) for name in self.defaults}

    def replay_settings(self, identity: Result, recipe: Result) -> Result:
        """Return what a replay takes in place of those columns. The subject is None unless it is built in."""
        raise NotImplementedError


def shown_value(value: Any) -> Any:
    return getattr(value, "label", value)
