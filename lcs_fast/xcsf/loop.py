"""The compiled functions that Python calls: learning, predicting, condensing and restoring."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, kernel, routine
from lcs_fast.kernels.fitness import update_errors, update_fitness
from lcs_fast.kernels.index import MatchIndex
from lcs_fast.kernels.matching import match_closest_index, match_index
from lcs_fast.kernels.roulette import set_votes
from lcs_fast.xcsf.buffers import (
    CONDENSING,
    COPIES,
    CURVE_WINDOW,
    FITNESS_SUM,
    ITERATION,
    MACROCLASSIFIERS,
    WHEEL_MEAN,
    WINDOW_ERROR,
    Classifiers,
    Workspace,
    XCSFSettings,
    XCSFState,
)
from lcs_fast.xcsf.evolution import cover, ga_is_due, run_ga
from lcs_fast.xcsf.population import rebuild_wheel, register, used_slots, vote_of
from lcs_fast.xcsf.predictors import mix_predictions, update_predictors
from lcs_fast.xcsf.pruning import credit_members, prune


@entry(announce="XCSF")
def learn_rows(
    settings: XCSFSettings,
    state: XCSFState,
    work: Workspace,
    inputs: Array,
    predictor_inputs: Array,
    targets: Array,
    errors: Array,
    curve: Array,
) -> None:
    """One iteration per row."""
    pop = state.classifiers
    for row in range(len(inputs)):
        x, z, y = inputs[row], predictor_inputs[row], targets[row]
        state.counts[ITERATION] += 1
        now = state.counts[ITERATION]

        pruning = settings.pruned_share > 0.0 and state.counts[CONDENSING] > 0 and state.counts[COPIES] > 0
        count = _match(settings, state, work, x, pruning)
        if count == 0:
            work.members[0], count = cover(settings, state, x, y), 1
        members = work.members[:count]

        if pruning:
            credit_members(settings, pop, work, members, z, y)
        errors[row] = update_predictors(settings, pop, work, members, z, y)
        copies = _update_statistics(settings, state, members, work.member_values)
        if pruning:
            prune(settings, state)
        elif ga_is_due(settings, pop, members, copies, now):
            run_ga(settings, state, work, members, x)

        state.totals[WINDOW_ERROR] += errors[row]
        if now % CURVE_WINDOW == 0:
            _close_window(settings, state, curve[now // CURVE_WINDOW - 1])


@entry()
def predict_rows(
    settings: XCSFSettings, state: XCSFState, work: Workspace, inputs: Array, predictor_inputs: Array, out: Array
) -> None:
    pop = state.classifiers
    for row in range(len(inputs)):
        count = _match(settings, state, work, inputs[row], True)
        mix_predictions(settings, pop, work.features, work.members[:count], predictor_inputs[row], out[row])


@entry()
def rebuild_lookups(settings: XCSFSettings, state: XCSFState) -> None:
    """Fill the empty index, hash table and wheel of a state from its classifiers."""
    for slot in range(settings.population_size):
        if state.classifiers.numerosity[slot] > 0:
            register(settings, state, slot)
    slots = used_slots(settings, state)
    rebuild_wheel(settings, state.classifiers, state.wheel, slots, state.totals[WHEEL_MEAN])


@kernel
def _match(settings: XCSFSettings, state: XCSFState, work: Workspace, x: Array, else_closest: bool) -> int:
    pop, index, shape, members = state.classifiers, state.index, settings.shape, work.members
    if not (settings.closest_matching and state.counts[CONDENSING]):
        count = match_index(index, shape, pop.centres, pop.stretches, pop.rotations, x, members)
        if count or not else_closest:
            return count
    return _match_closest(settings, pop, index, work, x)


@routine
def _match_closest(settings: XCSFSettings, pop: Classifiers, index: MatchIndex, work: Workspace, x: Array) -> int:
    return match_closest_index(
        index,
        settings.shape,
        pop.centres,
        pop.stretches,
        pop.rotations,
        pop.numerosity,
        x,
        settings.closest_copies,
        work.members,
        work.member_values,
    )


@kernel
def _update_statistics(settings: XCSFSettings, state: XCSFState, members: Array, values: Array) -> int:
    """Eqs. 2 to 5 and the votes of eq. 7. Returns the set's size in copies.

    `values` comes with the members' errors and is then scratch.
    """
    pop, beta = state.classifiers, settings.beta
    copies = update_errors(members, values, beta, pop.numerosity, pop.experience, pop.error, pop.set_size)
    state.totals[FITNESS_SUM] += update_fitness(
        members,
        pop.numerosity,
        pop.error,
        pop.fitness,
        settings.target_error,
        settings.alpha,
        settings.nu,
        beta,
        values,
    )
    mean = state.totals[WHEEL_MEAN]
    for position in range(len(members)):
        values[position] = vote_of(settings, pop, members[position], mean)
    set_votes(state.wheel, members, values)
    return copies


@routine
def _close_window(settings: XCSFSettings, state: XCSFState, point: Array) -> None:
    """Record a point of the learning curve, and clear the rounding errors of the running fitness sum."""
    pop = state.classifiers
    fitness = stretch_products = copies = 0.0
    for slot in range(used_slots(settings, state)):
        if pop.numerosity[slot] > 0:
            product = 1.0
            for axis in range(pop.stretches.shape[1]):
                product *= pop.stretches[slot, axis]
            stretch_products += product * pop.numerosity[slot]
            copies += pop.numerosity[slot]
            fitness += pop.fitness[slot]
    point[0] = state.totals[WINDOW_ERROR] / CURVE_WINDOW
    point[1] = state.counts[MACROCLASSIFIERS]
    point[2] = stretch_products / copies
    state.totals[WINDOW_ERROR], state.totals[FITNESS_SUM] = 0.0, fitness
