"""GAssist with ILAS windowing: decision lists by a Pittsburgh-style genetic algorithm (Bacardit et al. 2004)."""

from lcs_fast.gassist.history import History
from lcs_fast.gassist.model import ALGORITHM_VERSION, REFINEMENT_VERSION, GAssist
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.population import ListPopulation
from lcs_fast.gassist.refinement.validation import SizePath
from lcs_fast.gassist.rules import DecisionList

__all__ = [
    "ALGORITHM_VERSION",
    "REFINEMENT_VERSION",
    "DecisionList",
    "GAssist",
    "GAssistParams",
    "History",
    "ListPopulation",
    "SizePath",
]
