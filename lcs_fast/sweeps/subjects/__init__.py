"""What learners learn in a sweep: a function, a table or a problem. Each has a file with its kind and its task."""

import functools
from collections.abc import Container, Mapping
from typing import Any

from lcs_fast.registry import LEARNERS, Learner
from lcs_fast.sweeps.subjects.base import CellKind
from lcs_fast.sweeps.subjects.estimator import EstimatorKind, EstimatorLearner
from lcs_fast.sweeps.subjects.function import FunctionKind
from lcs_fast.sweeps.subjects.problem import ProblemKind
from lcs_fast.sweeps.subjects.rewarded_rows import RewardedRowsKind
from lcs_fast.sweeps.subjects.table import TableKind

_SUBJECTS = ("data", "problem", "function")
# By the subject that a learner declares, and the one that a sweep gives it.
_KINDS = {
    ("data", "data"): TableKind,
    ("problem", "problem"): ProblemKind,
    ("problem", "data"): RewardedRowsKind,
    ("function", "function"): FunctionKind,
}
_ANY_ESTIMATOR = EstimatorKind(EstimatorLearner("estimator", classifies=True, arguments=[]))  # enough to read results


@functools.cache
def _kind_of(learner: Learner, subject: str) -> CellKind:
    if (learner.subject, subject) not in _KINDS:
        raise ValueError(f"{learner.name} learns from the setting {learner.subject}, and not from {subject}")
    return _KINDS[learner.subject, subject](learner)


def all_kinds() -> list[CellKind]:
    """Return a kind for each registered learner."""
    return [_kind_of(learner, learner.subject) for learner in LEARNERS.values()]


def subject_of(names: Container[str]) -> str | None:
    """Return the one among these names of settings that says what to learn."""
    return next((subject for subject in _SUBJECTS if subject in names), None)


def kind_for(row: Mapping[str, Any]) -> CellKind:
    """Return the kind of a row, or of one cell's settings: that of the learner named, or the first for the subject.

    A row of a table whose learner is an estimator, or has a label of the user's, gets the kind that reads any.
    """
    subject = subject_of(row)
    learner = LEARNERS.get(row.get("learner", ""))
    if learner and (learner.subject, subject or learner.subject) in _KINDS:
        return _kind_of(learner, subject or learner.subject)
    if "learner" in row and subject == "data":
        return _ANY_ESTIMATOR
    return next(kind for kind in all_kinds() if kind.subject == (subject or "function"))


def engine_kind(learner: Learner, subject: str | None) -> CellKind:
    """Return how an engine learns a subject, by default its own. Raise `ValueError` if it cannot."""
    return _kind_of(learner, subject or learner.subject)


def stored_kind(names: Container[str]) -> CellKind:
    """Return the kind whose learner and subject are among stored names, such as the keys of a run's identity."""
    if EstimatorLearner.name in names:
        return _ANY_ESTIMATOR
    for learner in LEARNERS.values():
        if learner.name in names:
            return engine_kind(learner, subject_of(names))
    raise ValueError("this sweep holds runs of a learner of your own: register it first")
