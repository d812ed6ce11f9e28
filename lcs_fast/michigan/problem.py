"""A task with actions and rewards, whose episodes can run inside a learner's compiled loop."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import numeric_array
from lcs_fast._base.checks import whole_number
from lcs_fast._base.operators import check_function
from lcs_fast._compiler.sockets import INTEGER, OUTCOME, RANDOM, Socket
from lcs_fast.michigan.inputs import MOST_INPUTS, check_range

MOST_ACTIONS = 10_000
_MOST_STEPS = 100_000  # Ctrl-C waits for an episode of each kind

_OF_A_PROBLEM: dict[str, Any] = {"noun": "problem's function", "checks_indices": True}
START = Socket("start", (RANDOM,), signature="(world, random)", **_OF_A_PROBLEM)
STEP = Socket(
    "step", (INTEGER, RANDOM), OUTCOME, signature="(world, action, random) -> (reward, done)", **_OF_A_PROBLEM
)


class Problem:
    """A task for XCS, as two `@numba.njit` functions.

    Both get a `world`: `world.x` is the input, `world.state` has `n_state` more numbers, and `world.data` is `data`.
    The first two are float64, and 0 when an episode starts. `random` is a state for `kernels.random_uniform`;
    the seed does not govern `np.random`. Their indices are checked, unless they say `boundscheck=False`.

    Parameters
    ----------
    start : (world, random)
        Writes an episode's first input.
    step : (world, action, random) -> (reward, done)
        Carries out the action, and unless the episode is done, leaves the next input.
    n_inputs, n_actions : int
    input_range : (low, high), optional
        Each one number, or one per input. Without it the inputs are bits.
    max_steps : int
        An episode is cut short after so many. 1 marks a single-step problem.
    n_state : int
    data : array, optional
        Constants of any shape, as read-only float64.
    """

    has_range = True  # an environment may leave its range to be observed

    def __init__(
        self,
        start: Callable[..., Any],
        step: Callable[..., Any],
        *,
        n_inputs: int,
        n_actions: int,
        input_range: tuple[ArrayLike, ArrayLike] | None = None,
        max_steps: int = 50,
        n_state: int = 0,
        data: ArrayLike = (),
    ) -> None:
        for socket, function in ((START, start), (STEP, step)):
            check_function(socket.role, function, socket.signature, socket.noun)
        self.start = start
        self.step = step
        self.n_inputs = whole_number("n_inputs", n_inputs, 1, MOST_INPUTS)
        self.n_actions = whole_number("n_actions", n_actions, 1, MOST_ACTIONS)
        self.input_range = None if input_range is None else check_range(input_range, self.n_inputs)
        self.max_steps = whole_number("max_steps", max_steps, 1, _MOST_STEPS)
        self.n_state = whole_number("n_state", n_state, 0, 10**7)
        self.data = np.array(numeric_array("data", data), np.float64, order="C", ndmin=1)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {self.n_inputs} inputs and {self.n_actions} actions>"


def checked_copy(problem: Problem) -> Problem:
    """Its attributes may have been assigned since it was made, and may be again by a callback."""
    names = ("n_inputs", "n_actions", "input_range", "max_steps", "n_state", "data")
    return Problem(problem.start, problem.step, **{name: getattr(problem, name) for name in names})
