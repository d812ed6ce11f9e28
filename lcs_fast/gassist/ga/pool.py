"""Bookkeeping of lists and of the rule pool."""

from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.ga.state import GAssistState, Lists
from lcs_fast.gassist.ga.views import EditedState


@kernel
def offspring_row(state: GAssistState) -> int:
    """The first row of the generation under way."""
    return (state.progress.generation & 1) * len(state.tallies.correct)


@kernel
def parent_row(state: GAssistState) -> int:
    return len(state.tallies.correct) - offspring_row(state)


@kernel
def champion_row(state: GAssistState, stratum: int) -> int:
    return 2 * len(state.tallies.correct) + stratum


@kernel
def copy_rules(lists: Lists, source: int, target: int) -> None:
    for position in range(lists.length[source]):
        lists.rules[target, position] = lists.rules[source, position]
    lists.length[target], lists.default[target] = lists.length[source], lists.default[source]


@routine
def copy_scored(lists: Lists, source: int, target: int) -> None:
    copy_rules(lists, source, target)
    lists.fitness[target], lists.accuracy[target] = lists.fitness[source], lists.accuracy[source]
    lists.theory_length[target], lists.n_alive[target] = lists.theory_length[source], lists.n_alive[source]
    lists.size[target] = lists.size[source]


@kernel
def new_rule(state: GAssistState | EditedState) -> int:
    """A rule that neither the parents nor the champions use. The pool is sized so that there always is one."""
    progress = state.progress
    if progress.n_free:
        progress.n_free -= 1
        rule = signed(state.free[progress.n_free])
    else:
        rule = progress.pool_end
        progress.pool_end, state.pool.last_used[rule] = rule + 1, 0
    state.pool.fresh[rule] = True
    return rule


@kernel
def release_rule(state: EditedState, rule: int) -> None:
    """A list no longer uses `rule`. Taking a fresh one back at once keeps any number of edits within the pool."""
    if state.pool.fresh[rule]:
        state.free[state.progress.n_free], state.pool.fresh[rule] = rule, False
        state.progress.n_free += 1


@kernel
def duplicate_rule(state: GAssistState | EditedState, original: int) -> int:
    pool, rule = state.pool, new_rule(state)
    for word in range(pool.genes.shape[1]):
        pool.genes[rule, word] = pool.genes[original, word]
    pool.label[rule] = pool.label[original]
    return rule


@kernel
def own_rule(state: GAssistState | EditedState, row: int, position: int) -> int:
    """The list's rule at `position`, copied first if other lists may share it."""
    rule = signed(state.lists.rules[row, position])
    if not state.pool.fresh[rule]:
        rule = state.lists.rules[row, position] = duplicate_rule(state, rule)
    return rule


@routine
def collect_rules(state: GAssistState) -> None:
    """List the distinct rules of the generation, and those that nobody uses any more."""
    pool, lists, first = state.pool, state.lists, offspring_row(state)
    stamp, count = state.progress.generation + 2, 0
    for row in range(first, first + state.progress.n_scored):
        for rule in lists.rules[row, : lists.length[row]]:
            state.distinct[count] = rule
            count += pool.last_used[rule] != stamp
            pool.last_used[rule] = stamp
    for row in range(champion_row(state, 0), len(lists.length)):
        for rule in lists.rules[row, : lists.length[row]]:
            pool.last_used[rule] = stamp
    while pool.last_used[state.progress.pool_end - 1] != stamp:
        state.progress.pool_end -= 1
    free = 0
    for rule in range(state.progress.pool_end - 1, -1, -1):
        state.free[free], pool.fresh[rule] = rule, False
        free += pool.last_used[rule] != stamp
    state.progress.n_distinct, state.progress.n_free = count, free
