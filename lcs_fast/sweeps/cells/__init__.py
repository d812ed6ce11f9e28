"""A file per learner, each declaring its settings and findings as a `CellKind`."""

from collections.abc import Mapping
from typing import Any

from lcs_fast._base.checks import one_of
from lcs_fast.sweeps.cells import gassist, xcs, xcsf
from lcs_fast.sweeps.cells.kind import CellKind

KINDS = {kind.learner.name: kind for kind in (xcsf.KIND, gassist.KIND, xcs.KIND)}
DEFAULT_KIND = xcsf.KIND


def kind_for(settings: Mapping[str, Any]) -> CellKind:
    """For a sweep's settings or one of its rows: the learner that they name, or whose subject they give."""
    if "learner" in settings:
        return KINDS[one_of("learner", settings["learner"], KINDS)]
    others = (kind for kind in KINDS.values() if kind.subject != DEFAULT_KIND.subject)
    return next((kind for kind in others if kind.subject in settings), DEFAULT_KIND)
