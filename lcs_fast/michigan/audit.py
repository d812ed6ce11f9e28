"""Checks of the operators' contracts that visit every classifier, and so run only now and then."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast.kernels.geometry import half_extent
from lcs_fast.michigan.conditions.dispatch import list_living, measure
from lcs_fast.michigan.deletion import check_told_votes
from lcs_fast.michigan.genes import hash_genes
from lcs_fast.michigan.sockets import RUNNING
from lcs_fast.michigan.state import Classifiers, MichiganState, Workspace
from lcs_fast.michigan.variation import check_fields

_VARYING = RUNNING["cover"] | RUNNING["crossover"] | RUNNING["mutate"]
_UPDATE, _DISTANCE = RUNNING["update"], RUNNING["distance"]
_BEYOND_THE_BOX = (
    "its shape reaches beyond the box of params.condition, where nothing is matched; "
    "a shape that ignores the angles needs a condition that does not rotate, such as rectangle"
)


@routine
def audit_operators(state: MichiganState, work: Workspace, x: Array) -> None:
    pop, plugs = state.classifiers, work.plugs
    writes = plugs.cover | plugs.crossover | plugs.mutate | plugs.update | len(pop.fields)
    if not (writes | plugs.distance | plugs.vote):
        return
    living = work.others[: list_living(pop.numerosity, work.others)]
    for slot in living:
        _check_classifier(pop, work, state.slots.hashes, slot)
    if plugs.vote and state.counters.wheel_mean > 0.0:
        check_told_votes(pop, work, state.wheel, state.counters.wheel_mean, living)
    if plugs.distance:
        measure(pop, work, living, x)
        for position in range(len(living)):
            slot = living[position]
            for axis in range(pop.centres.shape[1] if work.values[position] < 1.0 else 0):
                reach = half_extent(pop.params.shape, pop.stretches, pop.rotations, slot, axis)
                if abs(x[axis] - pop.centres[slot, axis]) > reach * (1 + 1e-9):
                    plugs.running = _DISTANCE
                    raise ValueError(_BEYOND_THE_BOX)


@kernel
def _check_classifier(pop: Classifiers, work: Workspace, hashes: Array, slot: int) -> None:
    if hash_genes(pop, slot) != hashes[slot]:
        work.plugs.running = _VARYING
        raise ValueError("it changed the condition of a classifier other than the one that it was given")
    for output in range(pop.weights.shape[1]):
        for i in range(pop.weights.shape[2]):
            if not abs(pop.weights[slot, output, i]) < math.inf:
                work.plugs.running = _VARYING | _UPDATE
                raise ValueError("it left NaN or infinity in a classifier's weights")
    check_fields(pop.fields, work.plugs, slot)
