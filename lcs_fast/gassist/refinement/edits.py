"""The compiled step of refinement: propose a rule, and keep the old one, the new one or neither."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast._compiler.simd.lanes import load, store, without
from lcs_fast.gassist.refinement.bank import (
    RuleBank,
    apply_tests,
    copy_rule,
    drop_test,
    list_tested,
    nats_of_test,
    read_test,
)
from lcs_fast.gassist.refinement.editable_list import (
    DEFAULT_SLOT,
    EditableList,
    best_place,
    insert_rule,
    list_rows,
    recount,
    refresh_losses,
    refresh_scores,
    remove_rule,
    score_classes,
)
from lcs_fast.gassist.refinement.growing import grow_rule
from lcs_fast.gassist.refinement.rows import Rows
from lcs_fast.gassist.refinement.tuning import tune_rule
from lcs_fast.gassist.refinement.weighing import Search
from lcs_fast.kernels.random import random_below, random_uniform

_VARY, _GROW = range(2)
_ENOUGH_FOR_A_SEED = 4000  # rows
_VARYING_SHARE = 0.4  # of the edits that adopt no rule
_REPLACING_SHARE = 0.6  # of the other edits, those that first take a rule out


@entry(announce="GAssist's refinement")
def edit_list(rows: Rows, rules: EditableList, search: Search, given: RuleBank, edits: int) -> None:
    """Append the `given` rules that fit, and then try so many edits."""
    for origin in range(len(given.n_runs)):
        slot = rules.order[rules.size.length + 1]
        copy_rule(given, origin, rules.bank, slot)
        _prepare(rows, rules, search, slot)
        if not _is_full(rules) and rules.size.conditions + rules.n_conditions[slot] <= search.terms.most_conditions:
            insert_rule(rows, rules, slot, rules.size.length)
    recount(rows, rules)
    for edit in range(edits + 1):
        loss = refresh_losses(rows, rules)
        refresh_scores(rows, rules)
        if edit < edits:
            _try_edit(rows, rules, search, loss)


@kernel
def _is_full(rules: EditableList) -> bool:
    return rules.size.length + 2 == len(rules.order)


@routine
def _prepare(rows: Rows, rules: EditableList, search: Search, slot: int) -> None:
    apply_tests(rows, rules.bank, slot, -1, rules.matches[DEFAULT_SLOT], rules.matches[slot])
    rules.n_conditions[slot], rules.nats[slot] = list_tested(rules.bank, slot, search.tested), rows.rule_nats
    for attribute in search.tested[: rules.n_conditions[slot]]:
        read_test(rows, rules.bank, slot, attribute, search.trial)
        rules.nats[slot] += nats_of_test(rows, attribute, search.trial)


@routine
def _try_edit(rows: Rows, rules: EditableList, search: Search, loss: float) -> None:
    random, terms = search.random, search.terms
    kind = _VARY if rules.size.length and random_uniform(random) < _VARYING_SHARE else _GROW
    new, old, old_place, old_value = rules.order[rules.size.length + 1], -1, 0, 0.0
    crowded = _is_full(rules) or rules.size.conditions == terms.most_conditions
    if rules.size.length and (kind == _VARY or crowded or random_uniform(random) < _REPLACING_SHARE):
        old = rules.order[random_below(random, rules.size.length)]
        old_place = rules.position[old]
        remove_rule(rows, rules, old)
        old_value = refresh_losses(rows, rules) - loss - terms.price * rules.nats[old]
    terms.room = terms.most_conditions - rules.size.conditions
    place, value = 0, -math.inf
    if not _is_full(rules) and _propose(rows, rules, search, kind, new, old, old_place):
        _prepare(rows, rules, search, new)
        place, value = best_place(rows, rules, new)
        value = value - terms.price * rules.nats[new] if 0 < rules.n_conditions[new] <= terms.room else -math.inf
    if old >= 0 and max(value, 0.0) + 1e-9 < old_value:  # a tie goes to the new rule, so the search can drift
        insert_rule(rows, rules, old, old_place)
    elif value > 1e-9:
        insert_rule(rows, rules, new, place)


@kernel
def _propose(rows: Rows, rules: EditableList, search: Search, kind: int, new: int, old: int, place: int) -> bool:
    """Fill the slot `new` with the old rule less a test, an adopted one, or one grown around a surprising row."""
    random, seed = search.random, -1
    if kind == _VARY:
        copy_rule(rules.bank, old, rules.bank, new)
        dropped = random_below(random, list_tested(rules.bank, new, search.tested) + 1)
        if dropped < rules.n_conditions[old]:
            drop_test(rules.bank, new, search.tested[dropped])
    elif kind == _GROW:
        rules.bank.n_runs[new] = 0
        seed = _draw_surprise(rows, rules, search, rules.matches[max(old, DEFAULT_SLOT)])
        if seed < 0:
            return False
        place = rules.position[rules.owner[seed]]
    if random_uniform(random) < 0.3:
        place = random_below(random, (place if kind == _GROW else rules.size.length) + 1)
    _find_reach(rules, search.reach, place)
    attributes = search.candidates[: _draw_attributes(rows.appeal, search.candidates, random)]
    if kind == _GROW:
        _aim(rows, rules, search, seed)
        grow_rule(rows, rules, search, new, seed, attributes)
    tune_rule(rows, rules, search, new, attributes)
    return True


@kernel
def _find_reach(rules: EditableList, reach: Array, place: int) -> None:
    for lane in range(len(reach)):
        store(reach, lane, load(rules.training, lane))
    for earlier in rules.order[:place]:
        matches = rules.matches[earlier]
        for lane in range(len(reach)):
            store(reach, lane, without(load(reach, lane), load(matches, lane)))


@routine
def _draw_attributes(appeal: Array, candidates: Array, random: Array) -> int:
    """All, or if there are too many, distinct ones from evenly spaced points on their `appeal`."""
    if len(appeal) == len(candidates):
        for attribute in range(len(appeal)):
            candidates[attribute] = attribute
        return len(appeal)
    count = attribute = 0
    for point in range(len(candidates)):
        target = (point + random_uniform(random)) / len(candidates)
        while appeal[attribute] < target:
            attribute += 1
        candidates[count] = attribute
        count += count == 0 or candidates[count - 1] != attribute
    return count


@routine
def _draw_surprise(rows: Rows, rules: EditableList, search: Search, among: Array) -> int:
    """A training row of the mask `among`, in proportion to its loss, or -1."""
    count, total = list_rows(among, rules.listed), 0.0
    step = 1 + count // _ENOUGH_FOR_A_SEED
    listed = rules.listed[random_below(search.random, step) : count : step]
    for place in range(len(listed)):
        row = listed[place]
        total -= rules.weights[row] * rules.scores[rules.owner[row], rows.labels[row]]
        search.gains[place] = total
    target = random_uniform(search.random) * total
    for place in range(len(listed)):
        if search.gains[place] > target:
            return signed(listed[place])
    return -1


@kernel
def _aim(rows: Rows, rules: EditableList, search: Search, seed: int) -> None:
    """Hope for the frequencies of the seed's present rule, shifted towards the seed's class by a random share."""
    counts, total, shift = rules.counts[rules.owner[seed]], 0.0, 0.1 + 0.89 * math.sqrt(random_uniform(search.random))
    for label in range(len(counts)):
        search.scores[label] = (1.0 - shift) * counts[label]
        total += counts[label]
    search.scores[rows.labels[seed]] += shift * total
    score_classes(search.scores, rows.shares, 0.0, search.scores)
