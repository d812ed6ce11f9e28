"""XCSF's iteration (Stalph et al. 2012, section 2), and prediction."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, kernel
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast.kernels.index import MatchIndex
from lcs_fast.kernels.sieve import Sieve
from lcs_fast.michigan.audit import audit_operators
from lcs_fast.michigan.conditions.dispatch import match, match_closest
from lcs_fast.michigan.curve import CURVE_WINDOW, Recording, close_window
from lcs_fast.michigan.ga import add_cover, ga_is_due, run_ga
from lcs_fast.michigan.mixing import error_without, predict_mixed, teach_and_mix
from lcs_fast.michigan.state import Classifiers, MichiganState, Workspace
from lcs_fast.michigan.statistics import update_statistics
from lcs_fast.michigan.straightening import Frame
from lcs_fast.xcsf.pruning import Pruning, prune


@entry(announce="XCSF")
def learn_rows(
    state: MichiganState,
    work: Workspace,
    pruning: Pruning,
    recording: Recording,
    frame: Frame,
    memory: Array,
    inputs: Array,
    predictor_inputs: Array,
    targets: Array,
    noise: Array,
    errors: Array,
) -> None:
    """One iteration per row. `noise` is empty, or what the errors leave out of each target."""
    pop, counters = state.classifiers, state.counters
    for row in range(len(inputs)):
        x, z, y = inputs[row], predictor_inputs[row], targets[row]
        counters.iteration += 1
        prunes = pruning.share > 0.0 and counters.condensing > 0 and counters.copies > 0

        count = form_match_set(pop, state.index, state.sieve, work, x, counters.condensing, prunes)
        if rarely(count == 0):
            work.members[0], count = add_cover(state, work, x, y), 1
        members = work.members[:count]
        errors[row] = teach_and_mix(pop, work, members, x, z, y)
        if rarely(len(noise)):
            errors[row] = error_without(noise[row], work.weights[:count], work.outputs)
        copies, stamps = update_statistics(state, work, members)

        if rarely(prunes):
            prune(state, pruning, members, work.weights[:count], work.outputs)
        elif ga_is_due(pop, copies, stamps, counters.iteration):
            run_ga(state, work, frame, members, x)

        if rarely(len(memory)):
            _remember(memory[(counters.iteration - 1) % len(memory)], x, y)
        recording.window.error += errors[row]
        recording.window.match_set += count
        if rarely(counters.iteration % CURVE_WINDOW == 0):
            audit_operators(state, work, x)
            close_window(state, work, recording)


@entry()
def predict_rows(state: MichiganState, work: Workspace, inputs: Array, predictor_inputs: Array, out: Array) -> None:
    pop = state.classifiers
    for row in range(len(inputs)):
        count = form_match_set(pop, state.index, state.sieve, work, inputs[row], state.counters.condensing, True)
        predict_mixed(pop, work, work.members[:count], inputs[row], predictor_inputs[row], out[row])


@entry()
def match_rows(state: MichiganState, work: Workspace, inputs: Array, slots: Array, ends: Array) -> None:
    """The classifiers that predict each row, one set after another. `ends` says where each set ends."""
    end, pop = 0, state.classifiers
    for row in range(len(inputs)):
        count = form_match_set(pop, state.index, state.sieve, work, inputs[row], state.counters.condensing, True)
        for position in range(count):
            slots[end + position] = work.members[position]
        ends[row] = end = end + count


@kernel
def form_match_set(
    pop: Classifiers, index: MatchIndex, sieve: Sieve, work: Workspace, x: Array, condensing: int, else_closest: bool
) -> int:
    if not (pop.params.closest_matching and condensing):
        count = match(pop, index, sieve, work, x)
        if count or not else_closest:
            return count
    return match_closest(pop, index, sieve, work, x)


@kernel
def _remember(row: Array, x: Array, y: Array) -> None:
    for i in range(len(row)):
        row[i] = x[i] if i < len(x) else y[i - len(x)]
