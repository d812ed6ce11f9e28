"""The values of the setting `learner`: registered engines, and estimators."""

from collections.abc import Mapping
from typing import Any

from lcs_fast._base.checks import known_names, needs_extra
from lcs_fast.model import Model
from lcs_fast.registry import LEARNERS
from lcs_fast.sweeps.axes import labelled, spelled_none, split_own_settings
from lcs_fast.sweeps.subjects import engine_kind, kind_for, subject_of
from lcs_fast.sweeps.subjects.base import Settings, SweptLearner
from lcs_fast.sweeps.subjects.estimator import EstimatorKind, EstimatorLearner
from lcs_fast.sweeps.usercode import UserCode, imported


def swept_learners(settings: Settings) -> tuple[list[SweptLearner], list[dict[str, Any]]]:
    """Return the learners of a sweep, and the settings that hold for each of them alone."""
    if settings.get("learner") is None:
        kind = kind_for({name: value for name, value in settings.items() if name != "learner"})
        return [SweptLearner(kind, kind.learner.name)], [{}]
    given, own_settings = split_own_settings("learner", settings["learner"])
    is_compared = isinstance(given, Mapping | list | tuple)
    learners = []
    for (label, item), own in zip(labelled("learner", given, _label), own_settings, strict=True):
        learners.append(_swept_learner(label, item, own, subject_of(settings), is_compared))
    _check_agreement(learners)
    return learners, own_settings


def _label(item: Any) -> str:
    if isinstance(item, str):
        return item
    return getattr(item, "__name__", type(item).__name__)


def _swept_learner(label: str, item: Any, own: dict[str, Any], subject: str | None, is_compared: bool) -> SweptLearner:
    if isinstance(item, str) and item in LEARNERS:
        learner = LEARNERS[item]
        # An engine that needs samples of a function learns a table through its estimator.
        if not (subject == "data" and learner.subject == "function" and learner.estimator):
            return SweptLearner(engine_kind(learner, subject), label, is_compared)
        item = learner.estimator
    return _swept_estimator(label, item, own, subject)


def _swept_estimator(label: str, item: Any, own: dict[str, Any], subject: str | None) -> SweptLearner:
    """Return an estimator as a learner. Those of its `own` settings that are its arguments move into it."""
    built_in = {learner.estimator: learner for learner in LEARNERS.values() if learner.estimator}
    name = ""
    if isinstance(item, str) and ":" in item:
        item = imported("learner", item)
    elif isinstance(item, str):
        known_names("learner", [item], [*LEARNERS, *built_in, "module:name"])
        name = item
        item = built_in[name].estimator_class()
    with needs_extra("full"):
        from lcs_fast.estimators import baselines

    estimator = baselines.unfitted(item, label)
    if subject != "data":
        raise ValueError(f"{label} learns tables: give it data")
    names = baselines.argument_names(estimator)
    fixed = {key: spelled_none(own.pop(key)) for key in list(own) if key in names and key != "operators"}
    estimator = baselines.configured(estimator, fixed)
    free = [key for key in names if key not in fixed]
    learner = EstimatorLearner(label, baselines.classifies(estimator), free, has_curve=isinstance(estimator, Model))
    code = UserCode(estimator, "" if fixed else name, label, may_own_package=False)
    return SweptLearner(EstimatorKind(learner), label, is_compared=True, estimator=code)


def _check_agreement(learners: list[SweptLearner]) -> None:
    """Raise `ValueError` unless all learners learn the same kind of thing."""
    first = learners[0]
    for other in learners[1:]:
        if other.kind.learns != first.kind.learns:
            raise ValueError(
                f"{first.label} learns {first.kind.learns} and {other.label} learns {other.kind.learns}, "
                "so one sweep cannot compare them"
            )
