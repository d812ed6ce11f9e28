"""Bookkeeping of the lists' rows and of the rule pool."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import Chromosomes, Progress


@kernel
def offspring_rows(settings: GAssistSettings, progress: Progress) -> range:
    """Return the rows of the generation under way."""
    return range(progress.first_offspring, progress.first_offspring + settings.population_size)


@kernel
def copy_list(lists: Chromosomes, source: int, target: int) -> None:
    for position in range(lists.length[source]):
        lists.rules[target, position] = lists.rules[source, position]
    lists.length[target] = lists.length[source]
    lists.default[target] = lists.default[source]


@kernel
def new_rule(lists: Chromosomes) -> int:
    """Return a rule that neither the parents nor the champions use. The pool is sized so that there always is one."""
    progress = lists.progress
    if progress.n_free:
        progress.n_free -= 1
        rule = signed(lists.free[progress.n_free])
    else:
        rule = progress.pool_end
        progress.pool_end += 1
        lists.last_used[rule] = 0
    lists.fresh[rule] = True
    return rule


@kernel
def release_rule(lists: Chromosomes, rule: int) -> None:
    """Take back a fresh rule that its list no longer uses, which keeps any number of edits within the pool."""
    if lists.fresh[rule]:
        lists.fresh[rule] = False
        lists.free[lists.progress.n_free] = rule
        lists.progress.n_free += 1


@kernel
def duplicate_rule(lists: Chromosomes, original: int) -> int:
    rule = new_rule(lists)
    for word in range(lists.genes.shape[1]):
        lists.genes[rule, word] = lists.genes[original, word]
    lists.label[rule] = lists.label[original]
    return rule


@kernel
def own_rule(lists: Chromosomes, row: int, position: int) -> int:
    """Return the list's rule at `position`, copied first if other lists may share it."""
    rule = signed(lists.rules[row, position])
    if not lists.fresh[rule]:
        rule = duplicate_rule(lists, rule)
        lists.rules[row, position] = rule
    return rule


@routine
def collect_rules(lists: Chromosomes, distinct: Array) -> None:
    """List the `distinct` rules of the generation, and those that nobody uses any more. The loops have no branch."""
    progress = lists.progress
    stamp = progress.generation + 2
    n_distinct = 0
    for row in range(progress.first_offspring, progress.first_offspring + progress.n_scored):
        for rule in lists.rules[row, : lists.length[row]]:
            distinct[n_distinct] = rule
            n_distinct += lists.last_used[rule] != stamp
            lists.last_used[rule] = stamp
    progress.n_distinct = n_distinct
    for row in range(progress.first_champion, len(lists.length)):
        for rule in lists.rules[row, : lists.length[row]]:
            lists.last_used[rule] = stamp

    while lists.last_used[progress.pool_end - 1] != stamp:
        progress.pool_end -= 1
    n_free = 0
    for rule in range(progress.pool_end - 1, -1, -1):
        lists.fresh[rule] = False
        lists.free[n_free] = rule
        n_free += lists.last_used[rule] != stamp
    progress.n_free = n_free
