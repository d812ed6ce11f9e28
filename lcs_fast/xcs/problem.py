"""Checking a `Problem` against a model, and binding it to the loop."""

import contextlib
from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.handles import Handle
from lcs_fast._compiler.sockets import Plug, blaming
from lcs_fast.michigan.problem import START, STEP, Problem
from lcs_fast.xcs.feed import EMPTY_FEED, PROBLEM, Cursor


class Episodes(NamedTuple):
    """How the exploiting episodes went, in their order.

    Attributes
    ----------
    rewards : array
        The sum of each episode's rewards, which is also called its return.
    steps : array
        The length of each episode.
    """

    rewards: Array
    steps: Array


def check_problem(model: Any, problem: Any) -> None:
    """Refuse a `Problem` or an environment that the model cannot learn."""
    if (problem.n_inputs, problem.n_actions) != (model.n_inputs, model.n_actions):
        raise ValueError(
            f"the problem has {problem.n_inputs} inputs and {problem.n_actions} actions, but the model has "
            f"{model.n_inputs} and {model.n_actions}; XCS.for_problem(problem) makes one that fits"
        )
    model.params.for_problem(problem)
    low, high = problem.input_range or (0, 1)
    own_low, own_high = model.input_range
    if not model.params.observed_range and ((low < own_low).any() or (high > own_high).any()):
        raise ValueError("the problem's inputs reach beyond the model's input_range; use XCS.for_problem(problem)")


class World(NamedTuple):
    x: Array
    state: Array
    data: Array


class BoundProblem:
    """A problem, compiled and given a world of its own, and a feed of its episodes that writes to `results`."""

    def __init__(self, problem: Problem, results: Episodes) -> None:
        numbers = np.zeros(problem.n_inputs + problem.n_state)
        data = problem.data.view()
        data.flags.writeable = False
        world = World(numbers[: problem.n_inputs], numbers[problem.n_inputs :], data)
        self._plugs = start, step = Plug(START, problem.start, world), Plug(STEP, problem.step, world)
        self.cursor = Cursor.new(source=PROBLEM, max_steps=problem.max_steps, start=start.address, step=step.address)
        self.feed = Handle(EMPTY_FEED._replace(cursor=self.cursor, world=numbers, **results._asdict()))

    def blaming(self) -> contextlib.AbstractContextManager[None]:
        """Return a context that puts the name of the problem's running function into the message of an exception."""
        return blaming(self._running, START.noun)

    def _running(self) -> str:
        plugs = (plug for plug in self._plugs if plug.address == self.cursor.running)
        return "".join(f"{plug.socket.role}={plug.function.__name__}" for plug in plugs)
