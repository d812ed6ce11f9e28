"""The built-in problems with rewards, by the names that sweeps know them by."""

import functools
import re
from collections.abc import Callable

from lcs_fast.michigan import Problem
from lcs_fast.problems.labelling import Checkerboard, Multiplexer, Parity
from lcs_fast.problems.mazes import NAMED_MAZES, Maze

_GENERATED: dict[str, Callable[..., Problem]] = {
    r"mx(\d+)": Multiplexer,
    r"rmx(\d+)": functools.partial(Multiplexer, real=True),
    r"parity(\d+)(?:_(\d+))?": Parity,
    r"checkerboard(?:(\d+)x(\d+))?": Checkerboard,
}


def named_problem(name: str) -> Problem | None:
    """Return the problem with a name such as mx11, rmx6, parity20_5, checkerboard3x3 or maze4, if there is one."""
    if name.lower() in NAMED_MAZES:
        return Maze.named(name)
    for pattern, make in _GENERATED.items():
        if parts := re.fullmatch(pattern, name.lower()):
            return make(*(int(number) for number in parts.groups() if number))
    return None
