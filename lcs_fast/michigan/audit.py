"""Checks of the operators' contracts that visit every classifier, and so run only now and then."""

from lcs_fast._base.arrays import Array
from lcs_fast._base.operators import Operators
from lcs_fast._compiler.templates import separate_routine
from lcs_fast.kernels.matching import list_living
from lcs_fast.michigan.deletion import check_user_votes
from lcs_fast.michigan.matching import measure_by_user
from lcs_fast.michigan.population import rule_digest
from lcs_fast.michigan.representations import interface as representation
from lcs_fast.michigan.sockets import COVER, CROSSOVER, DISTANCE, MUTATE, UPDATE
from lcs_fast.michigan.state import MichiganState, Workspace
from lcs_fast.michigan.variation import check_finite

_BEYOND_THE_BOX = (
    "its shape reaches beyond the box of params.condition, where nothing is matched; "
    "a shape that ignores the angles needs a condition that does not rotate, such as rectangle"
)


def needs_audit(operators: Operators) -> bool:
    """Return whether any of the operators has a contract that `audit_operators` checks."""
    roles = ("cover", "crossover", "mutate", "update", "distance", "vote", "fields")
    return any(getattr(operators, role) for role in roles)


@separate_routine
def audit_operators(state: MichiganState, work: Workspace, x: Array) -> None:
    pop = state.classifiers
    plugs = work.plugs
    living = work.others[: list_living(pop.numerosity, work.others)]
    for slot in living:
        plugs.running = COVER | CROSSOVER | MUTATE
        if rule_digest(pop, slot) != state.slots.hashes[slot]:
            raise ValueError("it changed the condition of a classifier other than the one that it was given")
        plugs.running |= UPDATE
        check_finite(pop.weights, pop.fields, plugs, slot)
    plugs.running = 0
    if plugs.vote and state.counters.wheel_mean > 0.0:
        check_user_votes(work, state.wheel, state.counters.wheel_mean, living)
    if plugs.distance and not pop.params.binary:  # on bits, a distance is meant only to narrow a match set
        measure_by_user(plugs, living, x, work.values)
        for position in range(len(living)):
            if work.values[position] < 1.0 and not representation.encloses(pop.conditions, living[position], x):
                plugs.running = DISTANCE
                raise ValueError(_BEYOND_THE_BOX)
