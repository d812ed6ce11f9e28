"""Match sets, and what they predict for each action."""

import math
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import ZERO, bit, popcount, rarely
from lcs_fast._compiler.switch import extends
from lcs_fast.kernels.index import MatchIndex
from lcs_fast.kernels.matching import keep_below
from lcs_fast.kernels.mixing import prediction_array
from lcs_fast.kernels.sieve import Sieve
from lcs_fast.kernels.ternary import match_ternary, ternary_holds
from lcs_fast.michigan.conditions import dispatch
from lcs_fast.michigan.conditions.dispatch import is_near, match, match_closest, measure, measure_singly, scan_closest
from lcs_fast.michigan.ga import ready_cover
from lcs_fast.michigan.mixing import predict_mixed
from lcs_fast.michigan.population import add_classifier
from lcs_fast.michigan.predictors.dispatch import is_single_constant
from lcs_fast.michigan.sockets import RUNNING
from lcs_fast.michigan.state import MichiganState, Workspace
from lcs_fast.xcs.state import BitSettings, Memory

_MOST_COVERS = 1000  # per action and step
_VOTE = RUNNING["vote"]
_WRITING_ACTIONS = RUNNING["crossover"] | RUNNING["mutate"]


@extends(dispatch.condition_distance, BitSettings)
def _failed_tests(pop: Any, slot: int, x: Array) -> float:
    failed = 0
    for word in range(pop.tested.shape[1]):
        ones = ZERO
        for i in range(64 * word, min(64 * word + 64, len(x))):
            ones |= bit(i) if x[i] else ZERO
        failed += popcount((ones ^ pop.bits[slot, word]) & pop.tested[slot, word])
    return float(failed)


@extends(dispatch.condition_holds, BitSettings)
def _holds_bits(pop: Any, general: int, specific: int) -> bool:
    return ternary_holds(pop.tested, pop.bits, general, specific)


@extends(dispatch.measure, BitSettings)
def _measure_bits(pop: Any, work: Workspace, slots: Array, x: Array) -> None:
    measure_singly(pop, work, slots, x)


@extends(dispatch.match, BitSettings)
def _match_bits(pop: Any, index: MatchIndex, sieve: Sieve, work: Workspace, x: Array) -> int:
    count = match_ternary(index, x, work.members)
    if not rarely(work.plugs.distance):
        return count
    measure(pop, work, work.members[:count], x)
    return keep_below(work.members, count, work.values, 1.0)


@extends(dispatch.match_closest, BitSettings)
def _match_closest_bits(pop: Any, index: MatchIndex, sieve: Sieve, work: Workspace, x: Array) -> int:
    return scan_closest(pop, index, work, x)


@kernel
def perceive(state: MichiganState, work: Workspace, memory: Memory) -> tuple[int, int]:
    """Form the match set, covering until it has every action. Returns its size and the best action."""
    pop: Any = state.classifiers
    x, payoffs = memory.seen, memory.payoffs
    most_covers = state.counters.covers + _MOST_COVERS * len(payoffs)
    while True:
        count = match(pop, state.index, state.sieve, work, x)
        if rarely(work.plugs.crossover | work.plugs.mutate):
            for slot in work.members[:count]:
                checked_action(pop, work.plugs, slot)
        predict_payoffs(pop, work, work.members[:count], x, payoffs, memory.totals)
        best, missing = 0, False
        for action in range(len(payoffs)):
            best = action if payoffs[action] > payoffs[best] else best
            missing |= math.isnan(payoffs[action])
        if not rarely(missing):
            return count, best
        _cover_missing(state, work, memory, work.members[:count], most_covers)


@kernel
def checked_action(pop: Any, plugs: Any, slot: int) -> int:
    """Actions serve as indices, and an operator can write that of any slot."""
    if not 0 <= pop.action[slot] < pop.params.n_actions:
        plugs.running = _WRITING_ACTIONS
        raise ValueError("it left an action that is not from 0 to n_actions - 1, in a slot that it was not given")
    return pop.action[slot]


@routine
def _cover_missing(state: MichiganState, work: Workspace, memory: Memory, members: Array, most_covers: int) -> None:
    """Cover the lowest action that the set lacks, until it lacks none. Each cover's deletion can take a member."""
    pop: Any = state.classifiers
    x, advocates, spare = memory.seen, memory.totals, pop.params.population_size
    _count_advocates(pop.action, members, advocates)
    for reached in range(len(advocates)):
        action = reached
        while action <= reached and advocates[action] == 0:
            if state.counters.covers > most_covers:
                work.plugs.running = _VOTE if work.plugs.vote else 0
                raise ValueError("deletion keeps removing the classifiers that covering adds: raise population_size")
            pop.action[spare], memory.target[0] = action, pop.params.initial_prediction
            victim = ready_cover(state, work, x, memory.target)
            advocates[action] += 1
            if victim >= 0 and pop.numerosity[victim] == 0 and _was_member(pop, work, victim, x):
                action = checked_action(pop, work.plugs, victim)
                advocates[action] -= 1
            add_classifier(state, work, spare)


@kernel
def _was_member(pop: Any, work: Workspace, slot: int, x: Array) -> bool:
    """A ternary condition must match as well as the user's `distance`."""
    return is_near(pop, work, slot, x) and (pop.tested.shape[1] == 0 or _failed_tests(pop, slot, x) == 0)


@kernel
def _count_advocates(actions: Array, members: Array, counts: Array) -> None:
    for action in range(len(counts)):
        counts[action] = 0
    for slot in members:
        counts[actions[slot]] += 1


@kernel
def has_plain_constants(pop: Any, work: Workspace) -> bool:
    return is_single_constant(pop, work) and not rarely(work.plugs.predict)


@kernel
def predict_payoffs(pop: Any, work: Workspace, members: Array, x: Array, payoffs: Array, totals: Array) -> None:
    """The prediction array, with NaN for an action that no member has."""
    if has_plain_constants(pop, work) and not rarely(work.plugs.mix):
        prediction_array(members, pop.action, pop.fitness, pop.weights[:, 0, 0], payoffs, totals)
    else:
        _mix_each_action(pop, work, members, x, payoffs, totals)


@routine
def _mix_each_action(pop: Any, work: Workspace, members: Array, x: Array, payoffs: Array, places: Array) -> None:
    _sort_by_action(pop.action, members, work.others, places)
    start = 0
    for action in range(len(payoffs)):
        payoffs[action], end = math.nan, int(places[action])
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
        places[action], start = start, start + places[action]
    for slot in members:
        out[int(places[actions[slot]])] = slot
        places[actions[slot]] += 1


@kernel
def list_advocates(actions: Array, members: Array, action: int, advocates: Array) -> int:
    count = 0
    for slot in members:
        advocates[count] = slot
        count += actions[slot] == action
    return count


@kernel
def predict_rows(state: MichiganState, work: Workspace, inputs: Array, payoffs: Array, totals: Array) -> None:
    pop = state.classifiers
    for row in range(len(inputs)):
        count = match(pop, state.index, state.sieve, work, inputs[row])
        if count == 0:
            count = match_closest(pop, state.index, state.sieve, work, inputs[row])
        predict_payoffs(pop, work, work.members[:count], inputs[row], payoffs[row], totals)
