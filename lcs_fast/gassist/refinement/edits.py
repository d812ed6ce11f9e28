"""The compiled step of refinement: propose a rule, and keep the old one, the new one or neither."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.refinement.editable_list import (
    DEFAULT_SLOT,
    EditableList,
    Rows,
    apply_tests,
    best_place,
    insert_rule,
    list_rows,
    remove_rule,
)
from lcs_fast.gassist.refinement.rule_search import Search, allow_only, cost_of_test, grow_rule, rule_cost, tune_rule
from lcs_fast.kernels.random import random_below, random_uniform


@entry(announce="GAssist's refinement")
def edit_list(rows: Rows, rules: EditableList, search: Search, new_rules: int, edits: int, price: float) -> float:
    """Append the `new_rules` that wait in the free slots, then try `edits` edits. Returns the list's length."""
    for _ in range(new_rules):
        slot = rules.order[rules.size.length + 1]
        apply_tests(rows, rules.allowed[slot], -1, rules.matches[DEFAULT_SLOT], rules.matches[slot])
        insert_rule(rows, rules, slot, rules.size.length)
    for _ in range(edits):
        _try_edit(rows, rules, search, price)
    length = 0.0
    for slot in rules.order[: rules.size.length]:
        length += rule_cost(rows, rules.allowed[slot])
    return length


@routine
def _try_edit(rows: Rows, rules: EditableList, search: Search, price: float) -> None:
    """Perhaps take a rule out, propose another, and keep the old one, the new one or neither."""
    random, old, old_place, old_value = search.random, -1, 0, 0.0
    full = rules.size.length + 2 == len(rules.order)
    if rules.size.length and (full or random_uniform(random) < 0.7):
        old_place = random_below(random, rules.size.length)
        old = rules.order[old_place]
        old_value = remove_rule(rows, rules, old) - price * rule_cost(rows, rules.allowed[old])
    new = rules.order[rules.size.length + 1 + (old >= 0)]
    place, value = 0, -math.inf
    if _propose(rows, rules, search, new, old, old_place, price):
        apply_tests(rows, rules.allowed[new], -1, rules.matches[DEFAULT_SLOT], rules.matches[new])
        place, value = best_place(rows, rules, new)
        value -= price * rule_cost(rows, rules.allowed[new])
    if old >= 0 and max(value, 0.0) < old_value:  # a tie goes to the new rule, so the search can drift
        insert_rule(rows, rules, old, old_place)
    elif value > 0.0:
        insert_rule(rows, rules, new, place)


@kernel
def _propose(rows: Rows, rules: EditableList, search: Search, new: int, old: int, place: int, price: float) -> bool:
    """Fill the slot `new` with the old rule less one test, or with a rule grown from an error; then tune it."""
    random, allowed, seed = search.random, rules.allowed[new], -1
    vary = old >= 0 and random_uniform(random) < 0.6
    for column in range(len(allowed)):
        allowed[column] = rules.allowed[old, column] if vary else True
    if vary:
        rules.label[new] = rules.label[old]
        _drop_a_test(rows, random, allowed)
    else:
        seed = _draw_error(rules, random, rules.matches[max(old, DEFAULT_SLOT)])
        if seed < 0:
            return False
        rules.label[new], place = rows.labels[seed], rules.position[rules.owner[seed]]
    if random_uniform(random) < 0.3:
        place = random_below(random, (rules.size.length if vary else place) + 1)
    for word in range(len(search.reach)):
        search.reach[word] = rules.matches[DEFAULT_SLOT, word]
    for earlier in rules.order[:place]:
        for word in range(len(search.reach)):
            search.reach[word] &= ~rules.matches[earlier, word]
    if not vary:
        grow_rule(rows, rules, search, new, seed)
    tune_rule(rows, rules, search, new, price)
    return True


@kernel
def _drop_a_test(rows: Rows, random: Array, allowed: Array) -> None:
    chosen, tests = -1, 1  # dropping none is one of the choices
    for attribute in range(len(rows.nominal)):
        if cost_of_test(rows, allowed, attribute) > 0.0:
            tests += 1
            chosen = attribute if random_below(random, tests) == 0 else chosen
    if chosen >= 0:
        allow_only(rows, allowed, chosen, 0, len(allowed))


@kernel
def _draw_error(rules: EditableList, random: Array, among: Array) -> int:
    """A misclassified row from the mask `among`, or -1."""
    chosen, errors = -1, 0
    for row in rules.listed[: list_rows(among, rules.listed)]:
        if not rules.right[row]:
            errors += 1
            chosen = signed(row) if random_below(random, errors) == 0 else chosen
    return chosen
