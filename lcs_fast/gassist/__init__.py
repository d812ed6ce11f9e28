"""GAssist with ILAS windowing: decision lists by a Pittsburgh-style genetic algorithm (Bacardit et al. 2004).

`ga/` is the genetic algorithm, `refinement/` the local search that may follow it, and `data/` what both read.
"""

from lcs_fast.gassist.ga.fitness import list_fitness
from lcs_fast.gassist.history import History
from lcs_fast.gassist.model import ALGORITHM_VERSION, REFINEMENT_VERSION, GAssist
from lcs_fast.gassist.operators import (
    copy_rule,
    count_parts,
    count_rules,
    drop_rule,
    move_rule,
    mutate_list,
    part_passes,
    rule_class,
    set_part,
    set_rule_class,
)
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.population import ListPopulation
from lcs_fast.rules import DecisionList, SizePath

__all__ = [
    "ALGORITHM_VERSION",
    "REFINEMENT_VERSION",
    "DecisionList",
    "GAssist",
    "GAssistParams",
    "History",
    "ListPopulation",
    "SizePath",
    "copy_rule",
    "count_parts",
    "count_rules",
    "drop_rule",
    "list_fitness",
    "move_rule",
    "mutate_list",
    "part_passes",
    "rule_class",
    "set_part",
    "set_rule_class",
]
