"""The compiled building blocks that the engines run, for use from Python and from your own `@njit` code.

Calls from Python check shapes, dtypes and slot numbers. Calls from compiled code check nothing.
"""

from lcs_fast.kernels.contingency import cross_tabulate
from lcs_fast.kernels.decision_lists import match_rules, new_table, pack_attribute, score_list
from lcs_fast.kernels.fitness import accuracy, update_errors, update_fitness
from lcs_fast.kernels.generality import more_general
from lcs_fast.kernels.geometry import (
    ELLIPSOID,
    RECTANGLE,
    ROTATING_ELLIPSOID,
    ROTATING_RECTANGLE,
    distance,
    set_rotation,
)
from lcs_fast.kernels.index import index_insert, index_remove, new_index, share_index
from lcs_fast.kernels.linear_rls import rls_updater
from lcs_fast.kernels.matching import match_closest, match_closest_index, match_index, match_scan
from lcs_fast.kernels.mixing import mix_predictions, prediction_array
from lcs_fast.kernels.population import find_subsumer, insert_rule, new_population, update_votes
from lcs_fast.kernels.predictors import nlms_update, rls_update, widrow_hoff_update
from lcs_fast.kernels.random import random_below, random_bits, random_normal, random_state, random_uniform
from lcs_fast.kernels.relief import add_differences, row_distance
from lcs_fast.kernels.roulette import deletion_vote, new_wheel, set_votes, spin_wheel
from lcs_fast.kernels.selection import select_roulette, select_tournament_pair
from lcs_fast.kernels.sets import form_action_set, ga_is_due, sum_time_stamps
from lcs_fast.kernels.slots import delete_copy, find_identical, insert_condition, new_slots
from lcs_fast.kernels.ternary import (
    match_ternary,
    new_ternary_index,
    pack_conditions,
    same_ternary,
    ternary_holds,
    ternary_insert,
)
from lcs_fast.kernels.ternary_variation import cover_ternary, cross_ternary, mutate_ternary
from lcs_fast.kernels.variation import cover_condition, cross_conditions, mutate_condition

__all__ = [
    "ELLIPSOID",
    "RECTANGLE",
    "ROTATING_ELLIPSOID",
    "ROTATING_RECTANGLE",
    "accuracy",
    "add_differences",
    "cover_condition",
    "cover_ternary",
    "cross_conditions",
    "cross_tabulate",
    "cross_ternary",
    "delete_copy",
    "deletion_vote",
    "distance",
    "find_identical",
    "find_subsumer",
    "form_action_set",
    "ga_is_due",
    "index_insert",
    "index_remove",
    "insert_condition",
    "insert_rule",
    "match_closest",
    "match_closest_index",
    "match_index",
    "match_rules",
    "match_scan",
    "match_ternary",
    "mix_predictions",
    "more_general",
    "mutate_condition",
    "mutate_ternary",
    "new_index",
    "new_population",
    "new_slots",
    "new_table",
    "new_ternary_index",
    "new_wheel",
    "nlms_update",
    "pack_attribute",
    "pack_conditions",
    "prediction_array",
    "random_below",
    "random_bits",
    "random_normal",
    "random_state",
    "random_uniform",
    "rls_update",
    "rls_updater",
    "row_distance",
    "same_ternary",
    "score_list",
    "select_roulette",
    "select_tournament_pair",
    "set_rotation",
    "set_votes",
    "share_index",
    "spin_wheel",
    "sum_time_stamps",
    "ternary_holds",
    "ternary_insert",
    "update_errors",
    "update_fitness",
    "update_votes",
    "widrow_hoff_update",
]
