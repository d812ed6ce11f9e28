"""What a user's `fitness` and `edit` operators can call. All of it is for compiled code only.

Rules are numbered from 0 in the order in which they are tried, without the default rule. Each function checks its
change before it makes it, so an offspring stays a list that the engine can score.
"""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.ga.encoding import WORD_VALUES, count_intervals, grid_of, interval_bits
from lcs_fast.gassist.ga.fitness import list_fitness
from lcs_fast.gassist.ga.pool import duplicate_rule, own_rule, release_rule
from lcs_fast.gassist.ga.variation import mutate_row
from lcs_fast.gassist.ga.views import EditedEncoding, EditedLists, Offspring

__all__ = [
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


@kernel
def mutate_list(offspring: Offspring, random: Array) -> None:
    """The built-in mutation: in one random rule, flip one part of a test or, one time in ten, change the class."""
    mutate_row(offspring.n_classes, offspring.engine.encoding, offspring.engine, offspring.row, random)


@kernel
def count_rules(offspring: Offspring) -> int:
    """The number of rules, which is at least 1."""
    return offspring.engine.lists.length[offspring.row]


@kernel
def move_rule(offspring: Offspring, rule: int, place: int) -> None:
    """Make `rule` the one numbered `place`. The others keep their order."""
    lists, row = offspring.engine.lists, offspring.row
    _move(lists.rules[row, : lists.length[row]], rule, place)


@kernel
def drop_rule(offspring: Offspring, rule: int) -> None:
    """Remove `rule`, which must not be the only one."""
    state, row, last = offspring.engine, offspring.row, offspring.engine.lists.length[offspring.row] - 1
    _move(state.lists.rules[row, : last + 1], rule, last)
    if last == 0:
        raise ValueError("a list must keep at least one rule")
    release_rule(state, state.lists.rules[row, last])
    state.lists.length[row] = last


@kernel
def copy_rule(offspring: Offspring, rule: int) -> None:
    """Append a copy of `rule` to a list that has fewer than `offspring.most_rules`."""
    state, row, length = offspring.engine, offspring.row, offspring.engine.lists.length[offspring.row]
    original = _in_pool(state.lists, row, rule)
    if length >= offspring.most_rules:
        raise ValueError("a list cannot have more rules than offspring.most_rules")
    state.lists.rules[row, length], state.lists.length[row] = duplicate_rule(state, original), length + 1


@kernel
def rule_class(offspring: Offspring, rule: int) -> int:
    """The class that `rule` predicts."""
    state = offspring.engine
    return signed(state.pool.label[_in_pool(state.lists, offspring.row, rule)])


@kernel
def set_rule_class(offspring: Offspring, rule: int, label: int) -> None:
    """Make `rule` predict the class `label`, from 0 to `offspring.n_classes` - 1."""
    if not 0 <= label < offspring.n_classes:
        raise IndexError("there is no class with that number")
    state = offspring.engine
    state.pool.label[own_rule(state, offspring.row, _position(state.lists.length[offspring.row], rule))] = label


@kernel
def count_parts(offspring: Offspring, rule: int, attribute: int) -> int:
    """How many parts the rule's test of `attribute` has: a nominal one's values, or a numeric one's intervals.

    Parts are in rising order, and each passes or fails. A test whose parts all pass is no condition.
    """
    state = offspring.engine
    genes = state.pool.genes[_in_pool(state.lists, offspring.row, rule)]
    return _count_parts(state.encoding, genes, attribute)


@kernel
def part_passes(offspring: Offspring, rule: int, attribute: int, part: int) -> bool:
    """Whether the rule accepts that part of `attribute`."""
    state = offspring.engine
    genes = state.pool.genes[_in_pool(state.lists, offspring.row, rule)]
    word, bits = _locate_part(state.encoding, genes, attribute, part)
    return genes[word] & bits != 0


@kernel
def set_part(offspring: Offspring, rule: int, attribute: int, part: int, passes: bool) -> None:
    """Make the rule accept that part of `attribute`, which generalises it, or reject it."""
    state = offspring.engine
    genes = state.pool.genes[own_rule(state, offspring.row, _position(state.lists.length[offspring.row], rule))]
    word, bits = _locate_part(state.encoding, genes, attribute, part)
    genes[word] = genes[word] | bits if passes else genes[word] & ~bits


@kernel
def _position(length: int, rule: int) -> int:
    if not 0 <= rule < length:
        raise IndexError("the list has no rule with that number")
    return np.int64(rule)  # type: ignore[return-value]


@kernel
def _in_pool(lists: EditedLists, row: int, rule: int) -> int:
    return lists.rules[row, _position(lists.length[row], rule)]


@kernel
def _move(rules: Array, rule: int, place: int) -> None:
    position, target = _position(len(rules), rule), _position(len(rules), place)
    while position != target:
        following = position + (1 if target > position else -1)
        rules[position], rules[following] = rules[following], rules[position]
        position = following


@kernel
def _count_parts(encoding: EditedEncoding, genes: Array, attribute: int) -> int:
    if not 0 <= attribute < len(encoding.n_values):
        raise IndexError("there is no attribute with that number")
    return encoding.n_values[attribute] or count_intervals(genes[encoding.first_word[attribute]])


@kernel
def _locate_part(encoding: EditedEncoding, genes: Array, attribute: int, part: int) -> tuple[int, int]:
    """Its word in a rule's genes, and its bits there."""
    if not 0 <= part < _count_parts(encoding, genes, attribute):
        raise IndexError("the test has no part with that number")
    word = encoding.first_word[attribute]
    if encoding.n_values[attribute]:
        return word + part // WORD_VALUES, 1 << (part % WORD_VALUES)
    return word, interval_bits(genes[word], encoding.grid_bins[word, grid_of(genes[word])], part)
