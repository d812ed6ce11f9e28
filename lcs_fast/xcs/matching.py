"""Match sets, and what they predict for each action."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast.kernels.mixing import prediction_array
from lcs_fast.michigan.ga import prepare_cover
from lcs_fast.michigan.matching import match, matches
from lcs_fast.michigan.mixing import predict_mixed
from lcs_fast.michigan.population import add_classifier
from lcs_fast.michigan.predictors.dispatch import is_single_constant
from lcs_fast.michigan.sockets import VOTE, fill
from lcs_fast.michigan.state import INITIAL_PREDICTION, Classifiers, MichiganState, Workspace
from lcs_fast.michigan.variation import checked_action
from lcs_fast.xcs.scale import SMALLEST_PAYOFF
from lcs_fast.xcs.state import Agent

_MOST_COVERS = 1000  # per action and step
_LONGEST_PATH = 1000  # steps of the largest reward that a future may be worth, beyond those that the discount implies
_RUNAWAY = (
    "the computed predictions have run away, far beyond any sum of the rewards, as they can when discount is near 1: "
    'begin again with a lower discount, or with predictor="constant"'
)


@kernel
def form_match_set(state: MichiganState, work: Workspace, agent: Agent, x: Array) -> tuple[int, int]:
    """Match `x` and predict every action's payoff. Returns the size of the set and the best action.

    While the rules evolve, each missing action is covered at once. Until then its payoff is NaN.
    """
    pop = state.classifiers
    payoffs = agent.payoffs
    most_covers = state.counters.covers + _MOST_COVERS * len(payoffs)
    while True:
        members = work.members[: match(state, work, x)]
        if rarely(work.plugs.crossover | work.plugs.mutate):
            for slot in members:
                checked_action(pop, work.plugs, slot)
        predict_payoffs(pop, work, members, x, payoffs, agent.totals)
        best = 0
        missing = False
        for action in range(len(payoffs)):
            best = action if payoffs[action] > payoffs[best] else best
            missing |= math.isnan(payoffs[action])
        if not (rarely(missing) and agent.step.evolving):
            return len(members), best
        _cover_missing(state, work, agent, members, x, most_covers)


@kernel
def fewest_advocates(pop: Classifiers) -> int:
    """Return how many rules an action needs before the rules evolve. Boxes must overlap, or their edges show."""
    return 1 if pop.params.binary else 2


@routine
def guess_untried(pop: Classifiers, agent: Agent, members: Array) -> int:
    """Give a payoff to each action that has too few rules, and return the best action.

    Hope for the highest payoff that has been seen draws the agent there, but only harms learning from a log.
    """
    payoffs = agent.payoffs
    advocates = agent.totals
    is_logged = agent.step.is_logged
    guess = pop.params.initial_prediction
    if math.isnan(guess):
        guess = agent.seen.lowest if is_logged else agent.seen.highest or SMALLEST_PAYOFF
    _count_advocates(pop.action, members, advocates)
    best = 0
    for action in range(len(payoffs)):
        if advocates[action] < (1 if is_logged else fewest_advocates(pop)):
            payoffs[action] = guess
        best = action if payoffs[action] > payoffs[best] else best
    return best


@kernel
def discounted_future(pop: Classifiers, work: Workspace, agent: Agent, best: int) -> float:
    """Computed predictions extrapolate, and learn from each other's highest, so they can grow without end."""
    params = pop.params
    step = agent.step
    future = params.discount * agent.payoffs[best] if params.discount else 0.0
    if has_plain_constants(pop, work):
        return future
    if params.generalise_late and params.discount < 1:
        steps = params.discount / (1 - params.discount)
        return min(max(future, steps * step.lowest_reward), steps * max(step.highest_reward, SMALLEST_PAYOFF))
    steps = _LONGEST_PATH + (2 / (1 - params.discount) if params.discount < 1 else 0.0)
    guess = 0.0 if math.isnan(params.initial_prediction) else abs(params.initial_prediction)
    if abs(future) > steps * max(step.highest_reward, -step.lowest_reward, guess, params.reward):
        raise ValueError(_RUNAWAY)
    return future


@routine
def _cover_missing(
    state: MichiganState, work: Workspace, agent: Agent, members: Array, x: Array, most_covers: int
) -> None:
    """Cover the lowest action that the set lacks, until it lacks none. Each cover's deletion can take a member."""
    pop = state.classifiers
    advocates = agent.totals
    spare = pop.params.population_size
    agent.target[0] = pop.live_params[INITIAL_PREDICTION]
    _count_advocates(pop.action, members, advocates)
    for reached in range(len(advocates)):
        action = reached
        while action <= reached and advocates[action] == 0:
            if state.counters.covers > most_covers:
                work.plugs.running = VOTE if work.plugs.vote else 0
                raise ValueError("deletion keeps removing the classifiers that covering adds: raise population_size")
            pop.action[spare] = action
            victim = prepare_cover(state, work, x, agent.target)
            advocates[action] += 1
            if victim >= 0 and pop.numerosity[victim] == 0 and matches(pop, work, victim, x):
                action = checked_action(pop, work.plugs, victim)
                advocates[action] -= 1
            add_classifier(state, work, spare)


@kernel
def _count_advocates(actions: Array, members: Array, counts: Array) -> None:
    fill(counts, 0.0)
    for slot in members:
        counts[actions[slot]] += 1


@kernel
def has_plain_constants(pop: Classifiers, work: Workspace) -> bool:
    return is_single_constant(pop, work) and not rarely(work.plugs.predict)


@kernel
def predict_payoffs(pop: Classifiers, work: Workspace, members: Array, x: Array, payoffs: Array, totals: Array) -> None:
    """The prediction array, with NaN for an action that no member has."""
    if has_plain_constants(pop, work) and not rarely(work.plugs.mix):
        prediction_array(members, pop.action, pop.fitness, pop.weights[:, 0, 0], payoffs, totals)
    else:
        _mix_each_action(pop, work, members, x, payoffs, totals)


@routine
def _mix_each_action(pop: Classifiers, work: Workspace, members: Array, x: Array, payoffs: Array, ends: Array) -> None:
    _sort_by_action(pop.action, members, work.others, ends)
    start = 0
    for action in range(len(payoffs)):
        end = int(ends[action])
        payoffs[action] = math.nan
        if end > start:
            predict_mixed(pop, work, work.others[start:end], x, x, payoffs[action : action + 1])
            if math.isnan(payoffs[action]):  # an overflow, which must not pass for a missing action
                payoffs[action] = 0.0
        start = end


@kernel
def _sort_by_action(actions: Array, members: Array, out: Array, places: Array) -> None:
    """A counting sort. It leaves in `places` where each action's members end."""
    _count_advocates(actions, members, places)
    start = 0.0
    for action in range(len(places)):
        start += places[action]
        places[action] = start - places[action]
    for slot in members:
        out[int(places[actions[slot]])] = slot
        places[actions[slot]] += 1
