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
    """A task for XCS, as two `@numba.njit` functions, which are compiled when it is first learned.

    Both get a `world`. `world.x` is the input that the model sees, `world.state` has `n_state` more numbers that it
    does not see, and `world.data` is `data`. The first two are float64, and 0 when an episode starts.

    Both also get `random`, a state for kernels such as `kernels.random_uniform`. Draw from that, because the model's
    seed does not govern `np.random`.

    The functions' indices are checked, unless they say `@numba.njit(boundscheck=False)`. Those in helpers that they
    call are not. If a function raises an exception, or leaves an impossible input or reward, the error names it. Its
    episode is dropped, and the model stays usable.

    Parameters
    ----------
    start : callable
        `start(world, random)` writes an episode's first input to `world.x`.
    step : callable
        `step(world, action, random)` carries out the action, and returns `(reward, done)`. Unless the episode is done,
        it leaves the next input in `world.x`.
    n_inputs, n_actions : int
        There can be up to 10,000 of each. Actions are the numbers from 0.
    input_range : (low, high), optional
        The range of real inputs. Each end is one number, or one per input. Without it the inputs are bits.
    max_steps : int
        An episode is cut short after so many steps. 1 marks a single-step problem.
    n_state : int
        The length of `world.state`.
    data : array, optional
        Constants of any shape, which the functions get as read-only float64.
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
