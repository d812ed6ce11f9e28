"""What learners learn in a sweep: a function, a table or a problem. Each has a file with its kind and its task."""

import functools
from collections.abc import Container, Mapping
from typing import Any

from lcs_fast._base.checks import one_of
from lcs_fast.registry import LEARNERS, Learner
from lcs_fast.sweeps.subjects.base import CellKind
from lcs_fast.sweeps.subjects.function import FunctionKind
from lcs_fast.sweeps.subjects.problem import ProblemKind
from lcs_fast.sweeps.subjects.table import TableKind

_KINDS = {kind.subject: kind for kind in (TableKind, ProblemKind, FunctionKind)}


@functools.cache
def kind_of_learner(learner: Learner) -> CellKind:
    return _KINDS[one_of(f"the subject of {learner.name}", learner.subject, _KINDS)](learner)


def all_kinds() -> list[CellKind]:
    """Return a kind for each registered learner."""
    return list(map(kind_of_learner, LEARNERS.values()))


def kind_for(settings: Mapping[str, Any]) -> CellKind:
    """Return the kind of a sweep's settings or row: the learner that they name, or the first for their subject."""
    if "learner" in settings:
        return kind_of_learner(LEARNERS[one_of("learner", settings["learner"], LEARNERS)])
    subject = next((subject for subject in _KINDS if subject in settings), FunctionKind.subject)
    return next(kind for kind in all_kinds() if kind.subject == subject)


def stored_kind(names: Container[str]) -> CellKind:
    """Return the kind whose learner is among stored names, such as the keys of a run's identity."""
    for kind in all_kinds():
        if kind.learner.name in names:
            return kind
    raise ValueError("this sweep holds runs of a learner of your own: register it first")
