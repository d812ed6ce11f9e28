"""The compiled step of refinement: propose a rule, and keep the old one, the new one or neither."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.lanes import load, store, without
from lcs_fast._compiler.templates import entry_template
from lcs_fast.gassist.refinement.editable_list import best_place, insert_rule, recount, refresh, remove_rule
from lcs_fast.gassist.refinement.exclusions import apply_tests, drop_test, list_tested, nats_of_test, read_test
from lcs_fast.gassist.refinement.growing import draw_seed, grow_rule
from lcs_fast.gassist.refinement.state import DEFAULT_SLOT, EditableList, Search
from lcs_fast.gassist.refinement.table import LevelTable
from lcs_fast.gassist.refinement.tuning import tune_rule
from lcs_fast.kernels.random import random_below, random_uniform

_VARYING_SHARE = 0.4  # of the edits; the others grow a rule
_REPLACING_SHARE = 0.6  # Of those, so many first take a rule out.
_MOVING_SHARE = 0.3  # of the proposals, which are fitted to the rows that reach a random position


@entry_template(announce="GAssist's refinement")
def edit_list(work: Handle, given: Array, n_edits: int) -> None:
    """Append the `given` rules that fit, and then try so many edits."""
    table, current, search = opened(work)
    for rule in given:
        slot = current.order[current.size.length + 1]
        current.rules[slot] = rule
        _measure(table, current, search, slot)
        if not _is_full(current) and current.n_conditions[slot] <= current.size.room:
            insert_rule(table, current, slot, current.size.length)
    recount(table, current)
    loss = refresh(table, current, True)
    for _ in range(n_edits):
        _try_edit(table, current, search, loss)
        loss = refresh(table, current, True)


@kernel
def _is_full(current: EditableList) -> bool:
    return current.size.length + 2 == len(current.order)


@routine
def _measure(table: LevelTable, current: EditableList, search: Search, slot: int) -> None:
    """Find the rows that a slot's rule matches, its number of conditions, and the length of its code."""
    rule = current.rules[slot]
    apply_tests(table.blocks, rule, -1, current.matches[DEFAULT_SLOT], current.matches[slot])
    current.n_conditions[slot] = list_tested(rule, search.tested)
    current.nats[slot] = table.rule_nats
    for attribute in search.tested[: current.n_conditions[slot]]:
        read_test(table, rule, attribute, search.trial)
        current.nats[slot] += nats_of_test(table, attribute, search.trial)


@routine
def _try_edit(table: LevelTable, current: EditableList, search: Search, loss: float) -> None:
    """A rule's value is the loss that it saves, less its price. `loss` is that of the list before the edit."""
    size = current.size
    random = search.random
    new = current.order[size.length + 1]
    varies = size.length > 0 and random_uniform(random) < _VARYING_SHARE
    old = DEFAULT_SLOT  # for none
    old_place = 0
    old_value = 0.0
    if size.length and (varies or _is_full(current) or size.room == 0 or random_uniform(random) < _REPLACING_SHARE):
        old_place = random_below(random, size.length)
        old = current.order[old_place]
        remove_rule(table, current, old)
        old_value = refresh(table, current, False) - loss - search.price * current.nats[old]

    place = 0
    value = -math.inf
    if not _is_full(current) and _propose(table, current, search, varies, new, old, old_place):
        _measure(table, current, search, new)
        if 0 < current.n_conditions[new] <= size.room:
            place, saved = best_place(table, current, new)
            value = saved - search.price * current.nats[new]

    if old_value > max(value, 0.0) + 1e-9:  # A tie goes to the new rule, so that the search can drift.
        insert_rule(table, current, old, old_place)
    elif value > 1e-9:
        insert_rule(table, current, new, place)


@kernel
def _propose(
    table: LevelTable, current: EditableList, search: Search, varies: bool, new: int, old: int, place: int
) -> bool:
    """Fill the slot `new` with the old rule less a test, or one grown around a badly predicted row, and tune it."""
    random = search.random
    rule = current.rules[new]
    seed = -1
    latest_place = current.size.length
    if varies:
        current.rules[new] = current.rules[old]
        dropped = random_below(random, list_tested(rule, search.tested) + 1)
        if dropped < current.n_conditions[old]:
            drop_test(rule, search.tested[dropped])
    else:
        rule.n_runs = 0
        seed = draw_seed(table, current, search, current.matches[old])
        if seed < 0:
            return False
        place = latest_place = current.position[current.deciding[seed]]
    if random_uniform(random) < _MOVING_SHARE:
        place = random_below(random, latest_place + 1)

    for block in range(len(search.reaching)):
        rows = load(search.training, block)
        for earlier in current.order[:place]:
            rows = without(rows, load(current.matches[earlier], block))
        store(search.reaching, block, rows)
    attributes = search.candidates[: _draw_attributes(table.cumulative_odds, search.candidates, random)]
    if not varies:
        grow_rule(table, current, search, rule, seed, attributes)
    tune_rule(table, current, search, rule, current.rules[old], attributes)
    return True


@routine
def _draw_attributes(cumulative_odds: Array, candidates: Array, random: Array) -> int:
    """Return the number of candidates. They are all attributes, or else distinct ones by stratified sampling.

    If there are favoured attributes, half of the edits see only those, so that no chance test starts their rules.
    """
    is_focused = len(cumulative_odds) > 1 and random_uniform(random) < 0.5
    odds = cumulative_odds[1 if is_focused else 0]
    if len(odds) == len(candidates) and not is_focused:
        for attribute in range(len(candidates)):
            candidates[attribute] = attribute
        return len(candidates)
    count = attribute = 0
    for point in range(len(candidates)):
        target = (point + random_uniform(random)) / len(candidates)
        while odds[attribute] < target:
            attribute += 1
        candidates[count] = attribute
        count += count == 0 or candidates[count - 1] != attribute
    return count
