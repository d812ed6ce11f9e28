"""Compiled building blocks of classifier systems, for use from Python and from your own `@njit` code.

The kernels work on plain NumPy arrays, allocate nothing and release the GIL. Your own compiled functions may call them
with `prange` and `cache=True`. The functions that are marked "Python only" do allocate, so call them outside compiled
code. The examples assume `import numpy as np` and `from lcs_fast.kernels import *`.

**Which kernel does what**

- Random numbers: `random_state`, `random_bits`, `random_uniform`, `random_below` and `random_normal`.
- Matching real conditions: `distance`, `set_rotation`, `match_scan` and `match_closest`. An index is faster:
  `new_index`, `share_index`, `index_insert`, `index_remove`, `match_index` and `match_closest_index`.
- Making real conditions: `cover_condition`, `cross_conditions`, `mutate_condition` and `more_general`.
- Keeping real conditions: `new_slots`, `find_identical`, `insert_condition` and `delete_copy`.
- Matching ternary conditions: `pack_conditions`, `new_ternary_index`, `ternary_insert` and `match_ternary`.
- Making ternary conditions: `cover_ternary`, `cross_ternary`, `mutate_ternary`, `ternary_holds` and `same_ternary`.
- A population of ternary rules, which keeps its slots, index and deletion votes in step: `new_population`,
  `insert_rule`, `find_subsumer` and `update_votes`.
- Local models: `widrow_hoff_update`, `nlms_update`, `rls_update` and `rls_updater`.
- Error and fitness: `update_errors`, `accuracy` and `update_fitness`.
- Predictions and actions: `mix_predictions`, `prediction_array` and `form_action_set`.
- Timing and selection in the GA: `sum_time_stamps`, `ga_is_due`, `select_tournament_pair` and `select_roulette`.
- Deletion: `deletion_vote`, `new_wheel`, `set_votes` and `spin_wheel`.
- Decision lists: `new_table`, `pack_attribute`, `match_rules` and `score_list`.
- The counting behind the scan and MultiSURF: `cross_tabulate`, `row_distance` and `add_differences`.

**Arrays**

Each rule, or classifier, is one row of several parallel arrays. That row is called its slot, and `members` is an array
that lists slots. `state` comes from `random_state`, and `scratch` is working space that the kernel overwrites.

The docstrings give each array's type and shape, as in "float64 (N, n)", where N counts the slots and n the inputs.
Reals are `float64` unless the kernel says otherwise. An integer array may have any type that holds its values, except
`uint64`. The numbers of equations, as in "eq. 4", are those of Stalph et al. (2012).

A real condition is a row of `centres`, `stretches` and `rotations`. A stretch is the half-width along one axis, and
must be above 0. `shape` is one of the constants `RECTANGLE`, `ELLIPSOID`, `ROTATING_RECTANGLE` and
`ROTATING_ELLIPSOID`. The kernels that change conditions also take `angles`. For shapes that do not rotate, `angles` is
(N, 0) and `rotations` is (N, 0, 0). Give all these arrays a few rows beyond the population's capacity, in which to
prepare offspring.

A ternary condition over n bits is a row of `tested` and a row of `bits`, which are both uint64 (N, ⌈n/64⌉). The first
marks the inputs that the condition tests, and the second holds the values that it asks of them.

Decision lists are scored on a packed table, which has blocks of 1,024 rows. An attribute with k levels, which are its
values or bins, takes k + 1 columns. Its column j marks the rows whose level is at least j. The label is packed in the
same way. A rule is a list of pairs of columns (a, b), each of which rejects the levels from a up to, but not including,
b. The pairs of rule r are `exclusions[starts[r] : starts[r + 1]]`.

**What is checked**

A call from Python is checked before the kernel runs. A wrong shape, dtype or slot number raises an exception, and so
does a read-only output or a stretch of 0. The checks take microseconds or more, so put your loops in compiled code.

A call from compiled code is not checked at all: neither shapes, nor slot numbers, nor the room in output arrays. A
negative slot does not count from the end. Develop with the environment variable `NUMBA_BOUNDSCHECK=1`.

Numba's cache of your own `cache=True` functions notices neither that variable nor an upgrade of lcs_fast. A function
that is already cached therefore checks nothing. Clear your `__pycache__`, or point `NUMBA_CACHE_DIR` at an empty
folder.

**Which kernels the engines run**

The engines call the kernels themselves, except for the following. Each of these calls only kernels that the engines do
run, and a test holds them to that.

- `insert_rule`, `find_subsumer` and `update_votes`: the engines take the same steps on their own state, which has room
  for local models and operators.
- `find_identical` and `insert_condition`: the engines take the same steps for any kind of condition, and with the
  rule's action.
- `update_errors`: the engines count a set's copies in `sum_time_stamps`.
- `match_scan`: the engines always have an index.
- `set_votes`: the engines call it only for an operator's votes, and write the built-in ones straight to the wheel.
- `random_normal`: only users' operators draw normal numbers.

Examples
--------
>>> import numba
>>> import numpy as np
>>> from lcs_fast.kernels import RECTANGLE, match_scan
>>> @numba.njit
... def count_matches(centres, stretches, x):
...     size = len(centres)
...     members, rotations = np.empty(size, np.int64), np.empty((size, 0, 0))
...     return match_scan(RECTANGLE, centres, stretches, rotations, np.ones(size, np.int64), x, members)
>>> count_matches(np.array([[0.2], [0.6]]), np.full((2, 1), 0.3), np.array([0.4]))
2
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
