"""The problems that an XCS sweep can name."""

import os
import re
from typing import Any

import numpy as np

from lcs_fast._base.writing import user_path
from lcs_fast.problems import Checkerboard, Maze, Multiplexer, Parity, Problem
from lcs_fast.problems.mazes import NAMED
from lcs_fast.sweeps.materials import labelled
from lcs_fast.sweeps.runs import digest
from lcs_fast.sweeps.usercode.code import Code, imported, name_of

MODULE_AND_NAME = re.compile(r"[\w.]+:\w+")
_GENERATED = {
    r"mx(\d+)": Multiplexer,
    r"rmx(\d+)": lambda size: Multiplexer(size, real=True),
    r"parity(\d+)(?:_(\d+))?": Parity,
    r"checkerboard(?:(\d+)x(\d+))?": Checkerboard,
}
_EXAMPLES = f"mx11, rmx6, parity6, parity20_5, checkerboard3x3, {', '.join(NAMED)}"


def swept_problems(given: Any) -> list[Code]:
    return [_swept(*pair) for pair in labelled("problem", given, _label)]


def _label(item: Any) -> str:
    if not isinstance(item, Problem):
        return str(item)
    return f"{type(item).__name__}({item.n_inputs})" if _is_built_in(item) else name_of(item.step)


def _is_built_in(problem: Problem) -> bool:
    return all(part.__module__.startswith("lcs_fast.") for part in (type(problem), problem.start, problem.step))


def _swept(label: str, item: Any) -> Code:
    name = os.fspath(item) if isinstance(item, str | os.PathLike) else ""
    problem = _found(name) if name else item
    if not isinstance(problem, Problem):
        raise ValueError(f"problem must be a Problem or a name such as {_EXAMPLES}, not {problem!r:.80}")
    return Code(problem, name, label) if _is_built_in(problem) else Code.of_user(problem, name, label)


def _found(name: str) -> Any:
    if name.lower() in NAMED:
        return Maze.named(name)
    for pattern, make in _GENERATED.items():
        if parts := re.fullmatch(pattern, name.lower()):
            return make(*(int(number) for number in parts.groups() if number))  # type: ignore[operator]
    if os.path.isfile(path := user_path(name)):
        return Maze.read(path)
    if MODULE_AND_NAME.fullmatch(name):
        return imported("problem", name)
    raise ValueError(f"the problem {name!r} is no maze's file, no module:name, and no name such as {_EXAMPLES}")


def content_of(problem: Problem) -> str:
    """A digest of all but the code, from which seeds derive. So a problem has the same runs under any name."""
    sizes = problem.n_inputs, problem.n_actions, problem.max_steps, problem.n_state, problem.data.shape
    numbers = np.concatenate([problem.data.ravel(), np.ravel(problem.input_range or ())]).astype("<f8")
    return digest(repr((problem.start.__name__, problem.step.__name__, sizes)).encode() + numbers.tobytes())
