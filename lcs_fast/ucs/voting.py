"""The votes of the rules that match a row."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.templates import entry_template
from lcs_fast.michigan.matching import list_members, match
from lcs_fast.michigan.mixing import weigh_members
from lcs_fast.michigan.sockets import fill
from lcs_fast.michigan.state import Classifiers, Workspace


@kernel
def elect(pop: Classifiers, work: Workspace, members: Array, x: Array, class_counts: Array, votes: Array) -> int:
    """Write each class's votes, and return the class with the most. Where no rule matches, earlier rows vote."""
    fill(votes, 0.0)
    if len(members):
        weigh_members(pop, work, members, x)
    for position in range(len(members)):
        votes[pop.action[members[position]]] += work.weights[position]
    rows = len(votes)  # Each class counts one more row, so that no frequency is 0 or 1.
    for count in class_counts:
        rows += count
    winner = 0
    for label in range(len(votes)):
        frequency = (class_counts[label] + 1) / rows
        if not len(members):
            votes[label] = frequency
        elif pop.params.balanced_votes and len(votes) > 1:
            votes[label] *= 1.0 - frequency
        if votes[label] > votes[winner]:
            winner = label
    return winner


@entry_template()
def vote_on_rows(core: Handle, table: Array, class_counts: Array, votes: Array) -> None:
    """Fill `votes`, (rows, classes), for a table of levels."""
    state, work = opened(core)
    for row in range(len(table)):
        members = work.members[: match(state, work, table[row])]
        elect(state.classifiers, work, members, table[row], class_counts, votes[row])


@entry_template()
def match_rows(core: Handle, table: Array, numbers: Array, columns: Array, starts: Array) -> None:
    """Fill a sparse array with the rules that match each row of a table of levels."""
    state, work = opened(core)
    for row in range(len(table)):
        list_members(work.members[: match(state, work, table[row])], row, numbers, columns, starts)
