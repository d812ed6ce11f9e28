"""What XCS adds to the shared core's state: the step that waits for its payoff, and the steps that it remembers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array, as_dictionary, shaped_like
from lcs_fast._compiler.bundles import bundled
from lcs_fast._store.migrations import State
from lcs_fast.michigan import SMALLEST_STRETCH
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.curve import Window
from lcs_fast.michigan.params import NEVER
from lcs_fast.michigan.replay import ReplayMemory, export_memory, import_memory, new_memory
from lcs_fast.michigan.state import SPARE_SLOTS, Record
from lcs_fast.michigan.storage import check_rows, import_random, import_record
from lcs_fast.xcs.params import XCSParams
from lcs_fast.xcs.scale import Payoffs
from lcs_fast.xcs.transitions import limits_of_rows, row_width

# A step's phases. After its reward the episode goes on, has ended, or was cut short in a state that has a future.
IDLE, ACTED, GOING_ON, ENDED, CUT = range(5)

FIRST_REVIEW = 256  # steps
FIRST_REACH = 0.1


@dataclass
class Step(Record):
    """The latest step, its episode so far, and a few totals of the run."""

    phase: int = IDLE
    action: int = 0
    explored: int = 0
    is_test: int = 0  # nothing is learned from it
    is_logged: int = 0  # it came from `learn_transitions`, so there is no trying out what is unknown
    predicted: float = 0.0
    reward: float = 0.0
    payoff: float = 0.0
    matched: int = 0  # the size of its match set
    count: int = 0  # the size of its action set
    formed_at: int = 0  # the count of departures when they were formed
    earned: float = 0.0  # by the episode's earlier steps
    length: int = 0
    exploring_steps: int = 0
    episodes: int = 0  # of each kind, on compiled problems
    finished: int = 0  # the last iteration that no operator interrupted
    lowest_reward: float = 0.0  # or 0, if that is lower
    highest_reward: float = 0.0
    evolving: int = 1  # whether covers are random and the GA runs
    next_review: int = NEVER  # the number of remembered steps at which it is due
    has_own_rules: int = 0  # whether the user has assigned rules, which no review may replace
    condensed: int = 0  # whether there has been a review since condensation began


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
    seen: Payoffs
    action_set: Array
    random: Array  # a compiled problem's own stream
    memory: ReplayMemory
    transition: Array  # the latest step, as a row of the memory
    reach: Array  # how far a cover extends along each input, until the rules evolve
    routine: Array  # (1,): the address of `learn_and_replay`, or 0 until that is needed
    input: Array  # the present one
    payoffs: Array  # the prediction array
    totals: Array  # a number for each action, for the current kernel alone
    target: Array  # (1,): a payoff, as the predictors take it


def new_agent(params: XCSParams, n_inputs: int, n_actions: int, random: Array) -> Agent:
    has_reviews = params.generalise_late or params.observed_range
    return Agent(
        step=Step.new(evolving=not params.generalise_late, next_review=FIRST_REVIEW if has_reviews else NEVER),
        seen=Payoffs.new(),
        action_set=np.zeros(params.population_size + SPARE_SLOTS, np.uint32),
        random=random,
        memory=new_memory(params.memory_size if has_reviews or params.replay else 0, row_width(n_inputs)),
        transition=np.zeros(row_width(n_inputs)),
        reach=np.full(n_inputs, FIRST_REACH),
        routine=np.zeros(1, np.int64),
        input=np.zeros(n_inputs),
        payoffs=np.zeros(n_actions),
        totals=np.zeros(n_actions),
        target=np.zeros(1),
    )


def export_agent(agent: Agent, core: Core) -> State:
    """Return the agent, with those members of its action set that have not been deleted."""
    step = agent.step
    members = agent.action_set[: 0 if step.phase == IDLE else step.count].astype(np.int64)
    members = members[core.classifiers.vacated[members] <= step.formed_at]
    return {
        "step": as_dictionary(step) | {"count": len(members), "formed_at": int(core.counters.departures)},
        "seen": as_dictionary(agent.seen),
        "action_set": members,
        "input": core.classifiers.input.copy(),
        "problem_random": agent.random.copy(),
        "memory": export_memory(agent.memory),
        "payoffs": np.nan_to_num(agent.payoffs),
        "transition": agent.transition.copy(),
        "reach": agent.reach.copy(),
        "live_params": core.classifiers.live_params.copy(),
    }


def import_agent(saved: State, core: Core, params: XCSParams) -> Agent:
    """Return the agent that `export_agent` described, after checking it, and give the new core its part of that."""
    pop = core.classifiers
    settings = pop.params
    step = import_record(Step, saved["step"], "(-inf, inf)")
    members = saved["action_set"]
    x = shaped_like("input", saved["input"], pop.input)
    listed = members.dtype.kind == "i" and members.shape == (step.count,) and np.isin(members, saved["slots"]).all()
    in_step = (step.formed_at, step.finished) == (core.counters.departures, core.counters.iteration)
    in_range = step.phase <= GOING_ON and step.explored <= 1 and step.action < settings.n_actions
    if not (listed and in_step and in_range and ((x >= 0) & (x <= 1)).all() and (np.diff(members) > 0).all()):
        raise ValueError("its unfinished step is damaged")
    pop.input[:] = x
    pop.live_params[:] = check_rows("live_params", saved["live_params"], pop.live_params)
    agent = new_agent(params, settings.n_inputs, settings.n_actions, import_random(saved["problem_random"]))
    agent.action_set[: len(members)] = members
    agent.payoffs[:] = check_rows("payoffs", saved["payoffs"], agent.payoffs)
    agent.transition[:] = check_rows("transition", saved["transition"], agent.transition)
    agent.reach[:] = check_rows("reach", saved["reach"], agent.reach, SMALLEST_STRETCH, 1)
    seen = import_record(Payoffs, saved["seen"], "(-inf, inf)")
    memory = import_memory(agent.memory, saved["memory"], *limits_of_rows(settings))
    return agent._replace(step=step, seen=seen, memory=memory)
