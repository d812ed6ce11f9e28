"""The built-in operators, and steps on ternary conditions and GAssist's lists, for your own operators to call."""

from lcs_fast.gassist import (
    copy_rule,
    count_parts,
    count_rules,
    drop_rule,
    list_fitness,
    move_rule,
    mutate_list,
    part_passes,
    rule_class,
    set_part,
    set_rule_class,
)
from lcs_fast.michigan.conditions.dispatch import distance, holds
from lcs_fast.michigan.deletion import vote
from lcs_fast.michigan.ga import select
from lcs_fast.michigan.mixing import mix
from lcs_fast.michigan.predictors.dispatch import predict, update
from lcs_fast.michigan.statistics import accuracy
from lcs_fast.michigan.variation import cover, crossover, mutate
from lcs_fast.xcs.genes import position, set_position

__all__ = [
    "accuracy",
    "copy_rule",
    "count_parts",
    "count_rules",
    "cover",
    "crossover",
    "distance",
    "drop_rule",
    "holds",
    "list_fitness",
    "mix",
    "move_rule",
    "mutate",
    "mutate_list",
    "part_passes",
    "position",
    "predict",
    "rule_class",
    "select",
    "set_part",
    "set_position",
    "set_rule_class",
    "update",
    "vote",
]
