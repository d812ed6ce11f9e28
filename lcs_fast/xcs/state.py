"""What XCS adds to the shared core's state: the step that waits for its payoff."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array, as_dictionary, shaped_like
from lcs_fast._compiler.bundles import bundled
from lcs_fast._store.migrations import State
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.curve import Window
from lcs_fast.michigan.params import Settings
from lcs_fast.michigan.state import SPARE_SLOTS, Record
from lcs_fast.michigan.storage import import_random, import_record

# A step's phases. After its reward the episode goes on, has ended, or was cut short in a state that has a future.
IDLE, ACTED, GOING_ON, ENDED, CUT = range(5)


@dataclass
class Step(Record):
    """The latest step, its episode so far, and a few totals of the run."""

    phase: int = IDLE
    action: int = 0
    explored: int = 0
    predicted: float = 0.0
    reward: float = 0.0
    matched: int = 0  # the size of its match set
    count: int = 0  # the size of its action set
    formed_at: int = 0  # the count of departures when they were formed
    earned: float = 0.0  # by the episode's earlier steps
    length: int = 0
    exploring_steps: int = 0
    episodes: int = 0  # of each kind, on compiled problems
    finished: int = 0  # the last iteration that no operator interrupted
    largest_reward: float = 0.0


@dataclass
class RewardWindow(Window):
    """Adds sums over the exploiting episodes that have ended."""

    reward: float = 0.0
    steps: float = 0.0
    episodes: float = 0.0


@bundled
class Agent(NamedTuple):
    """What lasts from one step to the next, and a step's scratch space."""

    step: Step
    action_set: Array
    random: Array  # a compiled problem's own stream
    input: Array  # the present one
    payoffs: Array  # the prediction array
    totals: Array  # a number for each action, for the current kernel alone
    target: Array  # (1,): a payoff, as the predictors take it


def new_agent(params: Settings, step: Step, random: Array) -> Agent:
    return Agent(
        step=step,
        action_set=np.zeros(params.population_size + SPARE_SLOTS, np.uint32),
        random=random,
        input=np.zeros(params.n_inputs),
        payoffs=np.zeros(params.n_actions),
        totals=np.zeros(params.n_actions),
        target=np.zeros(1),
    )


def export_agent(agent: Agent, core: Core) -> State:
    """Return the step, with those members of its action set that have not been deleted."""
    step = agent.step
    members = agent.action_set[: 0 if step.phase == IDLE else step.count].astype(np.int64)
    members = members[core.classifiers.vacated[members] <= step.formed_at]
    return {
        "step": as_dictionary(step) | {"count": len(members), "formed_at": int(core.counters.departures)},
        "action_set": members,
        "input": core.classifiers.input.copy(),
        "problem_random": agent.random.copy(),
    }


def import_agent(saved: State, core: Core) -> Agent:
    """Return the agent that `export_agent` described, after checking it, and give the new core its input."""
    step = import_record(Step, saved["step"], "(-inf, inf)")
    members = saved["action_set"]
    x = shaped_like("input", saved["input"], core.classifiers.input)
    listed = members.dtype.kind == "i" and members.shape == (step.count,) and np.isin(members, saved["slots"]).all()
    in_step = (step.formed_at, step.finished) == (core.counters.departures, core.counters.iteration)
    in_range = step.phase <= GOING_ON and step.explored <= 1 and ((x >= 0) & (x <= 1)).all()
    if not (listed and in_step and in_range and (np.diff(members) > 0).all()):
        raise ValueError("its unfinished step is damaged")
    core.classifiers.input[:] = x
    agent = new_agent(core.classifiers.params, step, import_random(saved["problem_random"]))
    agent.action_set[: len(members)] = members
    return agent
