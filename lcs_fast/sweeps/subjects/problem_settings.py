"""The problems that a sweep names: compiled ones, and Gymnasium's environments."""

import contextlib
import functools
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from lcs_fast._base.checks import needs_extra
from lcs_fast._base.writing import user_path
from lcs_fast.problems import NAMED_MAZES, Labelling, Maze, Problem, named_problem, random_rewards
from lcs_fast.sweeps.axes import labelled
from lcs_fast.sweeps.usercode import MODULE_AND_NAME, Code, UserCode, imported, label_of, name_of

_ENVIRONMENT_NAME = re.compile(r".+-v\d+")
_EXAMPLES = f"mx11, rmx6, parity6, parity20_5, checkerboard3x3, {', '.join(NAMED_MAZES)}, CartPole-v1"
_RANDOM_STEPS = 10_000
_BUILT_IN_REWARDS = (0.0, 1000.0)


class EnvironmentFactory:
    """Makes a new environment for each run. It has the attributes by which an engine knows a problem."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make
        with self.opened() as environment:
            self.n_inputs = environment.n_inputs
            self.n_actions = environment.n_actions
            self.input_range = environment.input_range
            self.has_range = environment.has_range
            self.max_steps = environment.max_steps
            self.reward_threshold = getattr(environment.env.spec, "reward_threshold", None)
            # A factory may reach its code only through Gymnasium's registry, where an edit would go unnoticed.
            self._class = type(environment.env.unwrapped)
            self._arguments = getattr(environment.env.spec, "kwargs", None)
            self.class_name = self._class.__name__

    @contextlib.contextmanager
    def opened(self) -> Iterator[Any]:
        """Yield a new `rl.Environment`, and close it afterwards."""
        from lcs_fast.rl import Environment

        made = self._make()
        environment = made if isinstance(made, Environment) else Environment(made)
        with contextlib.closing(environment.env):
            yield environment


def swept_problems(given: Any) -> list[Code]:
    """Check the values of the setting `problem`."""
    problems: list[Code] = []
    for label, item in labelled("problem", given, _label):
        name = os.fspath(item) if isinstance(item, str | os.PathLike) else ""
        problem = _named(name) if name else item
        if isinstance(problem, Problem):
            make = Code if _is_built_in(problem) else UserCode
            problems.append(make(problem, name, label))
        elif callable(problem):
            problems.append(UserCode(_factory(problem, label), name or name_of(item), label, may_own_package=False))
        else:
            raise ValueError(
                f"problem must be a Problem, a function that makes an environment for each run, or a name such as "
                f"{_EXAMPLES}, not {problem!r:.80}"
            )
    return problems


def _label(item: Any) -> str:
    if isinstance(item, Problem):
        return f"{type(item).__name__}({item.n_inputs})" if _is_built_in(item) else name_of(item.step)
    return label_of(item) if callable(item) else str(item)


def _is_built_in(problem: Problem) -> bool:
    return all(part.__module__.startswith("lcs_fast.") for part in (type(problem), problem.start, problem.step))


def _named(name: str) -> Any:
    if problem := named_problem(name):
        return problem
    if os.path.isfile(user_path(name)):
        return Maze.read(user_path(name))
    if MODULE_AND_NAME.fullmatch(name):
        return imported("problem", name)
    if _ENVIRONMENT_NAME.fullmatch(name):
        return _registered(name)
    raise ValueError(f"the problem {name!r} is no maze's file, no module:name, and no name such as {_EXAMPLES}")


def _registered(name: str) -> Callable[[], Any]:
    """Return a function that makes the environment from its whole spec, which a worker need not have registered."""
    with needs_extra("rl"):
        import gymnasium
    try:
        with contextlib.closing(gymnasium.make(name)) as env:
            return functools.partial(gymnasium.make, env.spec or name)
    except (gymnasium.error.Error, ImportError) as error:
        raise ValueError(f"Gymnasium cannot make {name}: {error}") from None


def _factory(make: Callable[[], Any], label: str) -> EnvironmentFactory:
    try:
        return EnvironmentFactory(make)
    except Exception as error:  # the user's function can raise anything
        raise ValueError(f"the problem {label} gives no environment to learn: {error}") from error


@functools.lru_cache(maxsize=256)
def reward_ends(problem: Code) -> tuple[float, float]:
    """Return the lowest and the highest reward of one step. Unless it is built in, random actions find them."""
    value = problem.value
    if isinstance(value, Labelling | Maze):
        return _BUILT_IN_REWARDS
    try:
        if isinstance(value, Problem):
            return _ends(random_rewards(value))
        with value.opened() as environment:
            return _ends(environment.random_rewards())
    except Exception as error:  # the user's problem can raise anything
        raise ValueError(f"random actions on {problem.label} failed: {type(error).__name__}: {error}") from error


def _ends(rewards: Iterable[float]) -> tuple[float, float]:
    seen = np.fromiter(itertools.islice(rewards, _RANDOM_STEPS), float)
    if not np.isfinite(seen).all():
        raise ValueError("a reward is not a finite number")
    return float(seen.min()), float(seen.max())
