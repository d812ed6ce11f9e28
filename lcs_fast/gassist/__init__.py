"""GAssist with ILAS windowing: decision lists by a Pittsburgh-style genetic algorithm (Bacardit et al. 2004)."""

from lcs_fast.gassist.model import GAssist, History
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.population import ListPopulation
from lcs_fast.gassist.refinement.validation import SizePath
from lcs_fast.gassist.rules import DecisionList

__all__ = ["DecisionList", "GAssist", "GAssistParams", "History", "ListPopulation", "SizePath"]
