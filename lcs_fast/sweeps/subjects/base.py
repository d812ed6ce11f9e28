"""What all subjects share: the settings and columns of a cell, and the making of one run."""

import contextlib
import copy
import dataclasses
import functools
import time
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from lcs_fast._base.checks import whole_number
from lcs_fast.model import Model
from lcs_fast.registry import Learner
from lcs_fast.sweeps.components import BUILT_IN, Components, swept_measures, swept_operators
from lcs_fast.sweeps.runs import Evidence, Result, Stop, identity_of, never
from lcs_fast.sweeps.threads import interruptibly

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

_TRIAL_SECONDS = 0.6


class CellKind:
    """The settings and the columns of one learner's cells. A subclass adds those of the learner's subject."""

    subject: str  # the setting that says what to learn
    task_class: Callable[..., "Task"]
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


class Task:
    """A learner with one value of every setting. A subclass reads the settings, and teaches and scores a model."""

    params: Any
    evidence: Evidence
    overlap = 0.0  # the share of one run's variance that no number of runs averages out, since they share their rows

    def __init__(self, kind: CellKind, settings: Settings, sweep_seed: int) -> None:
        self.learner = kind.learner
        self.components = Components.of(settings[kind.subject], settings)
        self.runs = whole_number("runs", settings.get("runs", 10), 1, 10**6)  # that make one result
        self.label = kind.shown(settings)  # opens a row
        self.measured = list(kind.measured)  # those that its runs give

    @functools.cached_property
    def identity(self) -> str:
        """The settings and the algorithm's version, from which seeds derive."""
        params = self.learner.changed_params(self.params)
        return identity_of(params=params, **self.learner.versions(self.params), **self.subject_identity())

    @property
    def recipe(self) -> Result:
        """What a replay needs beside the identity."""
        return self.components.recipe

    def with_components(self, components: Any) -> Self:
        """Return a copy that derives its identity anew. The components travel to a worker on their own."""
        task = copy.copy(self)
        task.components = components
        vars(task).pop("identity", None)
        return task

    def check(self) -> None:
        """Raise `ValueError` now for what would fail every run. Since it builds a model, it is rather slow."""
        try:
            self.try_model(self.new_model(0))
        except TypeError as error:  # the user's operators or problem do not compile
            raise ValueError(str(error)) from error

    def try_model(self, model: Any) -> None:
        """Raise if a new model does not fit the subject."""

    def verify(self) -> None:
        """On a worker, raise `RefusedError` unless the components are the client's."""
        self.components.verify()

    def run(self, seed: int, index: int, stop: Stop = never) -> tuple[Model, Result]:
        """Return a finished model and what is kept of it. Once `stop()` is true, the result is empty."""
        model = self.new_model(seed)
        record = self.teach(model, index, lambda _: stop())
        if stop():
            return model, {}
        findings = {name: find(model) for name, find in self.learner.findings.items()}
        result = {name: value for name, value in findings.items() if value is not None}
        result |= self.score(model, index, record)
        return model, result | self.components.measure(model, lambda: self.test_data(model, index))

    def warm_up(self) -> None:
        """Compile what a run needs, before threads or workers race to do so."""
        with contextlib.suppress(Exception, SystemExit):  # the runs will report it
            interruptibly(lambda: self.run(0, 0, stop=lambda: True))

    def estimate_seconds(self) -> float:
        """Return the cost of a run, from a short trial."""
        started = time.perf_counter()
        seconds = [0.0]
        shares = [0.0]

        def note_progress(model: Model) -> bool:
            seconds.append(time.perf_counter() - started)
            shares.append(self.share_done(model))
            return seconds[-1] > _TRIAL_SECONDS

        model = self.new_model(0)
        self.teach(model, 0, note_progress)
        # The first steps are the dearest, since rules start general, so the rest goes at the second half's pace.
        half = seconds[-1] / 2
        gained = shares[-1] - np.interp(half, seconds, shares)
        rest = half * (1 - shares[-1]) / gained if seconds[-1] > _TRIAL_SECONDS and gained else 0
        return time.perf_counter() - started + max(rest, 0)

    def conclusions(self, means: Result, numbers: list[Result]) -> Result:
        """Return the findings that follow from the runs' numbers and their means."""
        return {}

    def estimate(self) -> float | None:
        """Return the theory's guess at the searched parameter."""
        return None

    def subject_identity(self) -> Result:
        """Return the part of the identity that says what is learned, and for how long."""
        raise NotImplementedError

    def new_model(self, seed: int) -> Any:
        raise NotImplementedError

    def teach(self, model: Any, index: int, callback: Callable[[Any], bool]) -> Any:
        """Let the model learn until the end, or until the callback returns True. `score` gets the return value."""
        raise NotImplementedError

    def share_done(self, model: Any) -> float:
        """Return how far `teach` has come."""
        raise NotImplementedError

    def score(self, model: Any, index: int, record: Any) -> Result:
        """Return how well a finished model has learned the subject."""
        raise NotImplementedError

    def test_data(self, model: Any, index: int) -> tuple[Any, Any]:
        """Return the X and y that the user's measures get."""
        raise NotImplementedError
