"""The one table of the learners, for model files, sweeps, plots and the commands."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from lcs_fast._base.checks import needs_extra, one_of
from lcs_fast._base.parameters import Parameters
from lcs_fast.gassist import GAssist, GAssistParams
from lcs_fast.xcs import XCS, XCSParams
from lcs_fast.xcsf import XCSF, XCSFParams


@dataclass(frozen=True, kw_only=True)
class Learner:
    name: str  # as --learner and a sweep's setting spell it
    engine: type
    parameters: type[Parameters]
    presets: Mapping[str, Callable[..., Any]]
    estimator: str = ""  # a name in `lcs_fast.estimators`, which is imported only when needed
    classifies: bool = False
    rewarded: bool = False  # whether it chooses actions
    has_population: bool  # whether its model is a population of classifiers, or else a decision list
    parts: str  # what its model consists of
    count_parts: Callable[[Any], int] = len  # of a fitted estimator

    @property
    def title(self) -> str:
        return self.engine.__name__

    @property
    def description(self) -> str:
        return f"{self.title}, a {'classifier' if self.classifies else 'regressor'}"

    def estimator_class(self) -> Any:
        with needs_extra("full"):
            return getattr(importlib.import_module("lcs_fast.estimators"), self.estimator)


_ROWS = (
    Learner(
        name="gassist",
        engine=GAssist,
        parameters=GAssistParams,
        presets={"paper": GAssistParams.paper, "keel": GAssistParams.keel, "tuned": GAssistParams.tuned},
        estimator="GAssistClassifier",
        classifies=True,
        has_population=False,
        parts="rules",
        count_parts=lambda model: model.n_rules_,
    ),
    Learner(
        name="xcsf",
        engine=XCSF,
        parameters=XCSFParams,
        presets={
            "paper": XCSFParams.paper,
            "lean": XCSFParams.lean,
            "default": XCSFParams,
            "aligned": XCSFParams.aligned,
        },
        estimator="XCSFRegressor",
        classifies=False,
        has_population=True,
        parts="local models",
        count_parts=lambda model: model.n_models_,
    ),
    Learner(
        name="xcs",
        engine=XCS,
        parameters=XCSParams,
        presets={"default": XCSParams, "maze": XCSParams.maze},
        rewarded=True,
        has_population=True,
        parts="rules",
    ),
)
LEARNERS = {learner.name: learner for learner in _ROWS}
TABLE_LEARNERS = {learner.name: learner for learner in _ROWS if learner.estimator}  # MOVED
MODEL_KINDS = {kind: learner for learner in _ROWS for kind in (learner.title, learner.estimator) if kind}  # MOVED


def register(learner: Learner) -> None:
    """Add a learner of your own, so that its models can be saved, loaded, shown, swept and reported."""
    LEARNERS[learner.name] = learner


def default_learner(classifies: bool) -> Learner:
    """Return the first learner in the table that learns classes, or numbers."""
    return next(learner for learner in LEARNERS.values() if learner.classifies == classifies)


def _learners_by_kind() -> dict[str, Learner]:
    return {kind: learner for learner in LEARNERS.values() for kind in (learner.title, learner.estimator) if kind}


def kind_of(model: Any) -> str:
    """Return the name of the registered engine or estimator that `model` is, as a model file records it."""
    kinds = _learners_by_kind()
    for base in type(model).__mro__:
        if base.__name__ in kinds:
            return base.__name__
    raise TypeError(f"a model must be one of {', '.join(kinds)}, not {type(model).__name__}")


def model_class(kind: str) -> Any:
    """Return the engine or estimator that `kind_of` calls so."""
    kinds = _learners_by_kind()
    learner = kinds[one_of("its kind", kind, kinds)]
    return learner.engine if kind == learner.title else learner.estimator_class()


def learner_of(model: Any) -> Learner:
    return _learners_by_kind()[kind_of(model)]


def engine_of(model: Any) -> Any:
    """An estimator's engine where it keeps one, and otherwise the model itself."""
    return getattr(model, "engine_", model)


def has_few_models(model: Any) -> bool:
    """Whether it is a regressor that predicts with a list of rules."""
    return hasattr(model, "engine_") and model.size_path_ is not None
