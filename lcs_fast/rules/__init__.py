"""Lists of rules that people can read: their conditions, wording, explanations and exports.

Start reading at `rule_list.py`. A `DecisionList` predicts labels, and a `FormulaList` quantities. Nothing here knows
how a list was found.
"""

from lcs_fast.rules.conditions import Attribute, Condition, Term, check_table, summands
from lcs_fast.rules.decision_list import DecisionList, Rule, check_rules, class_shares, information
from lcs_fast.rules.formula_list import UNLIMITED, FormulaList, FormulaRule
from lcs_fast.rules.matching import Matcher
from lcs_fast.rules.rule_list import RuleList
from lcs_fast.rules.size_path import SizePath
from lcs_fast.rules.thresholds import best_run, fine_cuts, gap_threshold, shortest_between, threshold_between
from lcs_fast.rules.wording import count_rows, number

__all__ = [
    "UNLIMITED",
    "Attribute",
    "Condition",
    "DecisionList",
    "FormulaList",
    "FormulaRule",
    "Matcher",
    "Rule",
    "RuleList",
    "SizePath",
    "Term",
    "best_run",
    "check_rules",
    "check_table",
    "class_shares",
    "count_rows",
    "fine_cuts",
    "gap_threshold",
    "information",
    "number",
    "shortest_between",
    "summands",
    "threshold_between",
]
