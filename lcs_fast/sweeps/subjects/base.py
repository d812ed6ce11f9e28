"""What all subjects share: the settings and columns of a cell."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from lcs_fast._base.parameters import optional_parameters
from lcs_fast.registry import Learner
from lcs_fast.sweeps.axes import BUILT_IN, swept_operators
from lcs_fast.sweeps.goals import GOAL_FINDINGS, GOAL_INTERVAL
from lcs_fast.sweeps.measures import swept_measures
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.usercode import Code

Settings = Mapping[str, Any]
Limits = dict[str, tuple[float, float]]  # the least and the most that each finding can be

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
    *GOAL_FINDINGS,
    *GOAL_INTERVAL,
)


class CellKind:
    """The settings and the columns of one learner's cells. A subclass adds those of the learner's subject."""

    subject: str  # the setting that says what to learn
    learns: str  # what that is, in words
    task_class: Callable[..., Any]  # makes a `Task` from the kind, a cell's settings and the sweep's seed
    defaults: ClassVar[Settings]  # of the subject's own settings
    own_axes: ClassVar[Mapping[str, Callable[[Any], list[Any]]]] = {}  # each makes an axis of what the user gave
    length: str  # the setting that says how long a run is
    exclusive: tuple[str, ...] = ()  # the settings of which a sweep may give only one
    implied: tuple[str, ...] = ()  # the settings that a row shows though they follow from others
    criterion: str | None = None  # the default of a search
    harder_when_larger: tuple[str, ...] = ()  # the settings of which a search wants the largest value

    measured: tuple[str, ...]  # the numbers of each run
    findings: tuple[str, ...]  # the columns that may follow the settings in a row
    spread: tuple[str, ...]  # those that get a deviation and an interval
    limits: ClassVar[Mapping[str, tuple[float, float]]] = {}  # which no interval may cross
    skewed: tuple[str, ...] = ()  # those in which most runs end near the best value, and a few far from it
    successes: tuple[str, ...] = ()  # those that are 1 for a run that succeeded, and otherwise 0
    details: tuple[str, ...] = ()  # those that a terminal has no room for
    plotted: tuple[str, ...]  # the first of these that a sweep has is its main result
    axes: tuple[str, ...]  # the first of these that a sweep varies is what to plot that result against

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.searched = learner.searched
        self.size = next(iter(learner.findings))
        self.parameters = learner.parameter_fields()
        # The settings for which None is a value.
        self.nullable: Collection[str] = optional_parameters(learner.parameters) if self.parameters else ()
        self.resolvers = {**self.own_axes, "operators": swept_operators, "measures": swept_measures}
        shared = ("preset", "runs", "operators", "mode", *SEARCH_DEFAULTS, "goal", "hold", "measures")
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

    def numbers(self, result: Result, is_compared: bool = False) -> Result:
        """Return a run's `measured` numbers and its measures. The worst of several windows comes as their list.

        Learners that are compared also give their size under one name, and their time.
        """
        numbers = {name: result[name] for name in (*self.measured, *GOAL_FINDINGS) if name in result}
        if is_compared and self.size in result:
            numbers["size"] = result[self.size]
        if is_compared:
            numbers["seconds"] = result["seconds"]
        return numbers | result.get("measures", {})

    def searches_unasked(self, settings: Settings) -> bool:
        """Whether a cell that has no setting of a search still searches."""
        return bool(self.searched) and self.searched not in settings

    def advice(self, name: str) -> str:
        """Return what to do about a name that is no setting of this kind, if there is more to say."""
        return ""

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
        return {name: recipe.get(name, identity[name]) for name in self.defaults if name in identity}

    def replay_params(self, identity: Result) -> Result:
        """Return those of a stored run's parameters that are settings today."""
        params = self.learner.stored_params(identity["params"])
        return {name: value for name, value in params.items() if name in self.parameters}

    def replay_settings(self, identity: Result, recipe: Result) -> Result:
        """Return what a replay takes in place of those columns. The subject is None unless it is built in."""
        raise NotImplementedError


@dataclass(eq=False)
class SweptLearner:
    """One value of the setting `learner`. All its tasks share it."""

    kind: CellKind
    label: str
    is_compared: bool = False  # whether its rows have the model's size and the time
    estimator: Code = field(default_factory=Code)
    is_warm: bool = False  # whether this process has loaded its code
    latest_seconds: float = 0.0  # of an estimator's run in this process

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kind, self.label, self.is_compared, self.estimator)


def shown_value(value: Any) -> Any:
    return getattr(value, "label", value)
