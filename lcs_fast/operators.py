"""The built-in operators, and steps on ternary conditions and GAssist's lists, for your own operators to call.

Call these functions from compiled code. There is a built-in operator for each step of XCSF and XCS but `observe`.
`Operators` gives the contract of each step, and this text describes what the operators receive.

**XCSF**

- `population` holds the live arrays of `Population`, with one row, or slot, for each classifier. The arrays are
  read-only unless the operator's contract says otherwise. A free slot has a `numerosity` of 0, and its other values are
  stale, so leave it out of any statistic.
- `population.params` has the numeric parameters, and `population.iteration` counts the samples.
- `population.scratch` is room for N numbers, which the built-in operators also use.
- `members` lists the slots of the match set.
- `x` is the input, scaled to the unit cube. `z` is the input of the local models, and `y` holds the targets.
- `random` is the state for `kernels.random_uniform`, `random_normal` and `random_below`. The model's seed does not
  govern `np.random`.

Offspring arrive as copies of their parents, with the mean of both local models. After an operator has written genes,
the engine moves the centre back into the cube, and sets `rotations` from the angles. Alignment, if it is on, acts after
`mutate`: it turns the offspring, reorders its axes and slides its centre.

**What differs in XCS**

- `population` also has `action`, and `input`, which is the input for which the action set was formed. It has only the
  arrays of its own kind of condition. `population.iteration` counts the exploring steps.
- `members` is an action set. For `mix`, it is the part of the match set that has one action.
- `position` and `set_position` read and write a ternary condition. Neither compiles for a real condition. The arrays
  behind them are `tested` and `bits`, which `lcs_fast.kernels` describes.
- `cover` gets a slot that has the missing action. If its condition is ternary, every position is #. `y` holds
  `initial_prediction`, or the first payoff if `generalise_late=True`.
- `crossover` and `mutate` may change the action. Offspring take their parents' mean prediction only with crossover.
- The error learns from the `residuals` of `update`, which are from before the update. XCS ignores what `update`
  returns. With gradient updates, `update` gets a `y` that is nearer to the prediction.
- `params.target_error`, `params.beta` and `params.initial_prediction` show their present values, also where they
  follow the payoffs.
- A `distance` of your own can only narrow what a ternary condition matches.

**What differs in UCS**

- A rule's genes are its class, which is in `action`, and its tests. The tests are the first `n_tests[slot]` entries of
  `attributes[slot]`, `low[slot]` and `high[slot]`, and there are at most `params.max_tests` of them. The engine sorts
  the tests. It drops one that repeats an attribute, or that passes all of the attribute's `n_levels`.
- `x` and `population.input` hold each attribute's level, or -1 for a missing value.
- `cover` gets a slot with the row's class and no test.
- `members` is the match set for `mix`. For `select` it is the correct set, which is the part of the match set that has
  the row's class.
- `error` is one minus the share of a rule's matches that it got right.
- The built-in accuracy is `lcs_fast.ucs.accuracy`, whereas `accuracy` in this module is XCSF's. Without
  `fitness_sharing`, the accuracy is itself the fitness of a copy, and must not exceed 1.

**GAssist**

`fitness` gets a `score`, which describes one list on the generation's window. `list_fitness` is the built-in fitness.

- `score.accuracy` is the share of rows that the list gets right. It alone is weighted by `class_weight`.
- `score.correct` counts those rows, and `score.rows` counts all rows of the window.
- `score.correct_by_class` and `score.rows_by_class` give the same counts for each class. Classes are numbered in the
  order of the sorted labels. A window may have no row of a rare class.
- `score.length` counts the list's rules, and `score.alive_rules` those that decide a row. Both count a default rule.
- `score.theory_length` is the description length of the alive rules, and `score.mdl_weight` its present weight.
- `score.generation` counts from 0, and is -1 for the initial population.

`edit` gets an `offspring`, which has `n_classes`, `n_attributes`, `default_class`, `most_rules` and `generation`. The
following functions read and change it. They refuse a change that would leave no valid list.

- `mutate_list` is the built-in mutation.
- `count_rules`, `move_rule`, `drop_rule` and `copy_rule` work on the list, without its default rule.
- `rule_class` and `set_rule_class` work on a rule's class.
- `count_parts`, `part_passes` and `set_part` work on the nominal values or the intervals of a test.
"""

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
from lcs_fast.michigan import (
    accuracy,
    cover,
    crossover,
    distance,
    holds,
    mix,
    mutate,
    position,
    predict,
    select,
    set_position,
    update,
    vote,
)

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
