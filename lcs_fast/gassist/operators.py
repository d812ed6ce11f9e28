"""What a user's `fitness` and `edit` operators can call. All of it is for compiled code only.

Rules are numbered from 0 in the order in which they are tried, without the default rule. Each function checks its
change before it makes it, so an offspring stays a list that the engine can score.
"""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.ga.genotype import count_test_parts, locate_part
from lcs_fast.gassist.ga.pool import duplicate_rule, own_rule, release_rule
from lcs_fast.gassist.ga.user_operators import Offspring
from lcs_fast.gassist.ga.variation import mutate_row


@kernel
def mutate_list(offspring: Offspring, random: Array) -> None:
    """The built-in mutation: in one random rule, flip one part of a test or, one time in ten, change the class."""
    mutate_row(offspring.n_classes, offspring.encoding, offspring.lists, offspring.row, random)


@kernel
def count_rules(offspring: Offspring) -> int:
    """Return the number of rules, which is at least 1."""
    return offspring.lists.length[offspring.row]


@kernel
def move_rule(offspring: Offspring, rule: int, place: int) -> None:
    """Make `rule` the one numbered `place`. The others keep their order."""
    rules = offspring.lists.rules[offspring.row]
    position = _checked(offspring, rule)
    target = _checked(offspring, place)
    while position != target:
        following = position + (1 if target > position else -1)
        rules[position], rules[following] = rules[following], rules[position]
        position = following


@kernel
def drop_rule(offspring: Offspring, rule: int) -> None:
    """Remove `rule`, which must not be the only one."""
    last = count_rules(offspring) - 1
    move_rule(offspring, rule, last)
    if last == 0:
        raise ValueError("a list must keep at least one rule")
    release_rule(offspring.lists, _in_pool(offspring, last))
    offspring.lists.length[offspring.row] = last


@kernel
def copy_rule(offspring: Offspring, rule: int) -> None:
    """Append a copy of `rule` to a list that has fewer than `offspring.most_rules`."""
    lists = offspring.lists
    original = _in_pool(offspring, rule)
    length = count_rules(offspring)
    if length >= offspring.most_rules:
        raise ValueError("a list cannot have more rules than offspring.most_rules")
    lists.rules[offspring.row, length] = duplicate_rule(lists, original)
    lists.length[offspring.row] += 1


@kernel
def rule_class(offspring: Offspring, rule: int) -> int:
    """Return the class that `rule` predicts."""
    return signed(offspring.lists.label[_in_pool(offspring, rule)])


@kernel
def set_rule_class(offspring: Offspring, rule: int, label: int) -> None:
    """Make `rule` predict the class `label`, from 0 to `offspring.n_classes` - 1."""
    if not 0 <= label < offspring.n_classes:
        raise IndexError("there is no class with that number")
    offspring.lists.label[_owned(offspring, rule)] = label


@kernel
def count_parts(offspring: Offspring, rule: int, attribute: int) -> int:
    """Return how many parts the rule's test of `attribute` has: a nominal one's values, or a numeric one's intervals.

    Parts are in rising order, and each passes or fails. A test whose parts all pass is no condition.
    """
    genes = offspring.lists.genes[_in_pool(offspring, rule)]
    if not 0 <= attribute < offspring.n_attributes:
        raise IndexError("there is no attribute with that number")
    return count_test_parts(offspring.encoding, genes, attribute)


@kernel
def part_passes(offspring: Offspring, rule: int, attribute: int, part: int) -> bool:
    """Return whether the rule accepts that part of `attribute`."""
    word, bits = _locate(offspring, rule, attribute, part)
    return offspring.lists.genes[_in_pool(offspring, rule), word] & bits != 0


@kernel
def set_part(offspring: Offspring, rule: int, attribute: int, part: int, passes: bool) -> None:
    """Make the rule accept that part of `attribute`, which generalises it, or reject it."""
    word, bits = _locate(offspring, rule, attribute, part)
    genes = offspring.lists.genes[_owned(offspring, rule)]
    genes[word] = genes[word] | bits if passes else genes[word] & ~bits


@kernel
def _checked(offspring: Offspring, rule: int) -> int:
    if not 0 <= rule < count_rules(offspring):
        raise IndexError("the list has no rule with that number")
    return signed(rule)


@kernel
def _in_pool(offspring: Offspring, rule: int) -> int:
    """Return the rule's number in the pool, for reading."""
    return offspring.lists.rules[offspring.row, _checked(offspring, rule)]


@kernel
def _owned(offspring: Offspring, rule: int) -> int:
    """Return the rule's number in the pool, after copying it if other lists may share it."""
    return own_rule(offspring.lists, offspring.row, _checked(offspring, rule))


@kernel
def _locate(offspring: Offspring, rule: int, attribute: int, part: int) -> tuple[int, int]:
    if not 0 <= part < count_parts(offspring, rule, attribute):
        raise IndexError("the test has no part with that number")
    return locate_part(offspring.encoding, offspring.lists.genes[_in_pool(offspring, rule)], attribute, part)
