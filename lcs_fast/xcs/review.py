"""What XCS concludes from its memory each time that this has doubled."""

from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.michigan.params import Settings
from lcs_fast.michigan.replay import remembered
from lcs_fast.xcs.relevance import relevant_bits, rules_needed
from lcs_fast.xcs.state import Agent
from lcs_fast.xcs.transitions import Transitions, from_rows


class Findings(NamedTuple):
    """What a population is built on."""

    ends: Array  # the inputs' range
    reach: Array  # of the covers
    evolving: bool


def review(agent: Agent, params: Settings, ends: Array) -> Findings | None:
    """Return what the remembered transitions suggest, or None if the rules that there are can stay."""
    if not agent.memory.added[0]:
        return None
    log = from_rows(remembered(agent.memory))
    evolving = not params.generalise_late or log.done.all()
    reach = agent.reach
    new_ends = ends
    if params.observed_range:
        new_ends = _observed_range(log)
    if not evolving and params.binary:
        relevant = relevant_bits(log, params.population_size)
        reach = np.where(relevant, 0.1, 1.0)
        evolving = rules_needed(log, relevant) > params.population_size
        reach = agent.reach if evolving else reach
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
