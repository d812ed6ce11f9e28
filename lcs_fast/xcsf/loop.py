"""XCSF's iteration (Stalph et al. 2012, section 2)."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger, rarely
from lcs_fast._compiler.templates import call_routine, entry_template
from lcs_fast.kernels.mixing import weighted_sum
from lcs_fast.kernels.sets import ga_is_due
from lcs_fast.michigan.curve import CURVE_WINDOW, STRETCH_PRODUCT, close_window
from lcs_fast.michigan.inputs import LARGEST_PREDICTOR_INPUT, LARGEST_TARGET, read_input
from lcs_fast.michigan.matching import match, match_closest
from lcs_fast.michigan.mixing import fitness_weight, weigh_members
from lcs_fast.michigan.predictors.dispatch import is_single_constant, update_members
from lcs_fast.michigan.replay import draw_row, next_row
from lcs_fast.michigan.sockets import all_between
from lcs_fast.michigan.state import REFUSED, Classifiers, MichiganState, Workspace
from lcs_fast.michigan.statistics import update_statistics
from lcs_fast.xcsf.curve import total_stretch_product
from lcs_fast.xcsf.ga import add_cover, run_ga
from lcs_fast.xcsf.state import LARGEST_TARGET_SEEN, WORST_ERROR


@entry_template(announce="XCSF")
def learn_rows(
    core: Handle,
    prepared: Handle,
    ends: Array,
    inputs: Array,
    own_inputs: Array,
    targets: Array,
    noise: Array,
    errors: Array,
) -> int:
    """Run one iteration per row, or none if any row is bad. An iteration learns the row, and then replays earlier ones.

    `own_inputs` is empty, or what the local models see. `noise` is empty, or what the errors leave out of each target.
    """
    state, work = opened(core)
    until, recording, own = opened(prepared)
    pop = state.classifiers
    counters = state.counters
    memory = own.replay_memory
    if counters.iteration + len(inputs) > until or not _are_sound(ends, inputs, own_inputs, targets, work.input):
        return REFUSED
    for row in range(len(inputs)):
        read_input(inputs[row], ends, False, work.input)
        x = work.input
        y = targets[row]
        z = own_inputs[row] if len(own_inputs) else x
        counters.iteration += 1
        prunes = pop.params.pruned_share > 0.0 and counters.condensing > 0 and counters.copies > 0
        match_set = 0

        # The new sample and the replayed ones share these lines, so that they are compiled once.
        for replayed in range(1 + pop.params.replay if memory.added[0] else 1):
            if rarely(replayed):
                sample = memory.rows[draw_row(memory, state.random)]
                x = sample[: len(x)]
                y = sample[len(x) : len(x) + len(y)]
                z = sample[len(x) + len(y) :] if len(own_inputs) else x

            count = form_match_set(state, work, x, prunes)
            if rarely(count == 0):
                work.members[0] = add_cover(state, work, x, y)
                count = 1
            members = work.members[:count]
            weights = work.weights[:count]
            error = teach_and_mix(pop, work, members, x, z, y)
            if not rarely(replayed):
                errors[row] = _error_without(noise[row], weights, work.outputs) if rarely(len(noise)) else error
                match_set = count
            copies, stamps = update_statistics(state, work, members, True)

            if rarely(prunes):
                call_routine(own.prune, state, own.pruning, members, weights, work.outputs, replayed)
            elif ga_is_due(copies, stamps, counters.iteration, pop.params.theta_ga):
                run_ga(state, work, own, members, x)

        # A sample is remembered last, so that one on which an operator fails never returns.
        x = work.input
        y = targets[row]
        if rarely(len(memory.rows)):
            _remember(memory.rows[next_row(memory)], x, y, own_inputs[row] if len(own_inputs) else x)
        if rarely(len(own.latest_samples)):
            _remember(own.latest_samples[(counters.iteration - 1) % len(own.latest_samples)], x, y, x)
        _note_extremes(own.extremes, y, errors[row])
        recording.window.error += errors[row]
        recording.window.match_set += match_set
        if rarely(counters.iteration % CURVE_WINDOW == 0):
            point = close_window(state, work, recording, x)
            total = total_stretch_product(pop.conditions.stretches, pop.numerosity[: state.slots.bounds.end])
            recording.points[point, STRETCH_PRODUCT] = total / counters.copies
    return len(inputs)


@kernel
def _are_sound(ends: Array, inputs: Array, own_inputs: Array, targets: Array, scratch: Array) -> bool:
    sound = True
    for row in range(len(inputs)):
        sound &= read_input(inputs[row], ends, False, scratch)
        sound &= all_between(targets[row], -LARGEST_TARGET, LARGEST_TARGET)
    for row in range(len(own_inputs)):
        sound &= all_between(own_inputs[row], -LARGEST_PREDICTOR_INPUT, LARGEST_PREDICTOR_INPUT)
    return sound


@kernel
def _note_extremes(extremes: Array, y: Array, error: float) -> None:
    extremes[WORST_ERROR] = larger(error, extremes[WORST_ERROR])
    for target in y:
        extremes[LARGEST_TARGET_SEEN] = larger(abs(target), extremes[LARGEST_TARGET_SEEN])


@kernel
def form_match_set(state: MichiganState, work: Workspace, x: Array, else_closest: bool) -> int:
    if not (state.classifiers.params.closest_matching and state.counters.condensing):
        count = match(state, work, x)
        if count or not else_closest:
            return count
    return match_closest(state, work, x)


@kernel
def teach_and_mix(pop: Classifiers, work: Workspace, members: Array, x: Array, z: Array, y: Array) -> float:
    """Update the members' predictors, and return the error that their mixture had before.

    Mixing the residuals spares a pass for the predictions. Fills `work.weights`, `work.outputs` and `work.errors`.
    """
    single = is_single_constant(pop, work) and not rarely(work.plugs.update)
    if single and not rarely(work.plugs.mix):
        return _teach_constants(pop, work, members, y[0], False)
    weigh_members(pop, work, members, x)
    if single:
        return _teach_constants(pop, work, members, y[0], True)
    update_members(pop, work, members, z, y)
    error = total_weight = 0.0
    for output in range(len(y)):
        mixed, total_weight = weighted_sum(work.weights[: len(members)], work.outputs, output)
        error += abs(mixed)
    return error / total_weight


@kernel
def _teach_constants(pop: Classifiers, work: Workspace, members: Array, target: float, weighed: bool) -> float:
    """`teach_and_mix` in one pass, for one constant output. With `weighed`, `work.weights` is already filled."""
    beta = pop.params.beta
    error = total_weight = 0.0
    for position in range(len(members)):
        slot = members[position]
        weight = work.weights[position] if weighed else fitness_weight(pop, slot)
        residual = target - pop.weights[slot, 0, 0]
        pop.weights[slot, 0, 0] += beta * residual
        work.weights[position] = weight
        work.outputs[position, 0] = residual
        work.errors[position] = abs(residual) * (1.0 - beta)
        error += weight * residual
        total_weight += weight
    return abs(error) / total_weight


@routine
def _error_without(noise: Array, weights: Array, residuals: Array) -> float:
    """After `teach_and_mix`: the mixture's error against the targets less their noise."""
    error = 0.0
    for output in range(len(noise)):
        mixed, total_weight = weighted_sum(weights, residuals, output)
        error += abs(mixed / total_weight - noise[output])
    return error


@routine
def _remember(row: Array, x: Array, y: Array, z: Array) -> None:
    """Write `x` and `y` in a row, and then `z` if the row has room for it."""
    start = len(x) + len(y)
    for i in range(start):
        row[i] = x[i] if i < len(x) else y[i - len(x)]
    for i in range(start, len(row)):
        row[i] = z[i - start]
