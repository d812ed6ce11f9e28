"""The one table of the learners, for model files, sweeps, plots and the commands."""

from typing import Any

from lcs_fast._base.checks import one_of
from lcs_fast._base.parameters import Parameters as Parameters
from lcs_fast._base.parameters import choice as choice
from lcs_fast._base.parameters import real as real
from lcs_fast._base.parameters import switch as switch
from lcs_fast._base.parameters import whole as whole
from lcs_fast.registry.gassist import GAssistLearner
from lcs_fast.registry.learner import Learner as Learner
from lcs_fast.registry.timing import generation_seconds as generation_seconds
from lcs_fast.registry.timing import measure_cost_model as measure_cost_model
from lcs_fast.registry.ucs import UCSLearner
from lcs_fast.registry.xcs import XCSLearner
from lcs_fast.registry.xcsf import XCSFLearner

LEARNERS: dict[str, Learner] = {
    learner.name: learner for learner in (GAssistLearner(), XCSFLearner(), XCSLearner(), UCSLearner())
}

_UNREGISTERED = "the kind of model {!r} is none of {}; a learner of your own needs lcs_fast.registry.register"


def register(learner: Learner) -> None:
    """Add a learner of your own, so that its models can be saved, loaded, shown, swept and reported.

    `learner` is an instance of a subclass of `Learner`. A sweep then finds it by its name in the setting `learner`, and
    takes its parameters as settings. The repository's `tests/test_new_learner.py` is a whole example.

    The registration holds only in this process, which includes calls of `lcs_fast.cli.main`. Register the learner again
    before another program loads its models or reads its sweeps. A sweep's worker processes must be able to import its
    module.
    """
    if not isinstance(learner, Learner):
        raise TypeError(f"register takes an instance of a subclass of Learner, not {learner!r}")
    for attribute in ("name", "engine", "parameters", "presets", "subject", "findings"):
        if not getattr(learner, attribute, None):
            raise ValueError(f"{type(learner).__name__} must set {attribute}; see help(lcs_fast.registry.Learner)")
    one_of("subject", learner.subject, ("data", "function", "problem"))
    namesake = _learners_by_kind().get(learner.title, learner)
    if namesake.name != learner.name:
        raise ValueError(f"model files know an engine by its name, and {learner.title} is that of {namesake.name}")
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
    raise TypeError(_UNREGISTERED.format(type(model).__name__, ", ".join(kinds)))


def model_class(kind: str) -> Any:
    """Return the engine or estimator that `kind_of` calls so."""
    kinds = _learners_by_kind()
    if kind not in kinds:
        raise ValueError(_UNREGISTERED.format(kind, ", ".join(kinds)))
    learner = kinds[kind]
    return learner.engine if kind == learner.title else learner.estimator_class()
