"""What XCS concludes from its memory each time that this has doubled, and learning its rules anew from there."""

import dataclasses
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array, copy_record
from lcs_fast._base.pacing import Pace
from lcs_fast.michigan.core import Core, new_classifiers
from lcs_fast.michigan.inputs import InputSpace
from lcs_fast.michigan.params import Settings
from lcs_fast.michigan.replay import remembered
from lcs_fast.xcs.experience import learn_and_replay, rehearse
from lcs_fast.xcs.relevance import relevant_bits
from lcs_fast.xcs.state import Agent
from lcs_fast.xcs.transitions import Transitions, from_rows

_PASSES = 20


class Findings(NamedTuple):
    """What a population is built on."""

    ends: Array  # the inputs' range
    reach: Array  # of the covers
    evolving: bool


def review(agent: Agent, params: Settings, ends: Array) -> Findings | None:
    """Return what the remembered transitions suggest, or None if the rules that there are can stay."""
    log = from_rows(remembered(agent.memory))
    evolving = bool(agent.step.evolving or log.done.all())
    reach = agent.reach
    new_ends = ends
    if params.observed_range:
        new_ends = _observed_range(log)
    if not evolving and params.binary:
        relevant = relevant_bits(log)
        reach = np.where(relevant, 0.1, 1.0)
        evolving = len(np.unique(np.column_stack([log.actions, log.X[:, relevant]]), axis=0)) > params.population_size
    elif not evolving:
        reach = np.full(params.n_inputs, 0.1)
    if evolving == agent.step.evolving and np.array_equal(reach, agent.reach) and np.array_equal(ends, new_ends):
        return None
    return Findings(new_ends, reach, evolving)


def _observed_range(log: Transitions) -> Array:
    low = log.X.min(axis=0)
    high = log.X.max(axis=0)
    margin = np.where(low < high, 0.0, np.maximum(abs(low), 1.0))
    return np.array([low - margin, high + margin])


def compile_routine(core: Core, agent: Agent, ends: Array) -> None:
    """Give the agent the address of the routine that learns from transitions."""
    agent.routine[0] = learn_and_replay.compiled(core.classes, core.state, core.work, agent, ends, 0, 0)


def relearned(old: Core, old_agent: Agent, findings: Findings) -> tuple[Core, Agent, InputSpace]:
    """Return a population that has been learned from the memory alone. The old one stays, in case of Ctrl-C."""
    params = old.classifiers.params
    pop = new_classifiers(old.representation, params, old.operators)
    pop.live_params[:] = old.classifiers.live_params
    counters = copy_record(old.counters)
    counters.copies = counters.macroclassifiers = counters.fitness_sum = counters.wheel_mean = 0
    core = dataclasses.replace(old, classifiers=pop, counters=counters, random=old.random.copy())
    agent = old_agent._replace(step=copy_record(old_agent.step), reach=findings.reach)
    agent.step.evolving = findings.evolving
    agent.step.count = 0

    compile_routine(core, agent, findings.ends)
    core.prepare(rehearse, (agent,), findings.ends, 0)
    pace = Pace(1000)
    left = _PASSES * min(int(agent.memory.added[0]), len(agent.memory.rows))
    while left:
        count = min(left, pace.steps)
        with pace.timing(count):
            core.run(rehearse, findings.ends, count)
        left -= count
    return core, agent, InputSpace(*findings.ends, params.binary)
