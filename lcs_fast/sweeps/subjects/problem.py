"""Runs on a compiled problem that rewards actions.

The engine is made by `engine.for_problem(problem, params, seed=, operators=)`, and needs `episodes` and
`learn_problem(problem, episodes, callback=, every=)`.
"""

import functools
import os
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from lcs_fast._base.checks import whole_number
from lcs_fast._base.writing import user_path
from lcs_fast.michigan import CURVE_WINDOW
from lcs_fast.problems import NAMED_MAZES, Checkerboard, Maze, Multiplexer, Parity, Problem
from lcs_fast.registry import Learner
from lcs_fast.sweeps.axes import labelled
from lcs_fast.sweeps.runs import Result, digest
from lcs_fast.sweeps.subjects.base import CellKind, Settings
from lcs_fast.sweeps.subjects.task import Task
from lcs_fast.sweeps.usercode import Code, UserCode, imported, name_of

_MODULE_AND_NAME = re.compile(r"[\w.]+:\w+")
_GENERATED: dict[str, Callable[..., Problem]] = {
    r"mx(\d+)": Multiplexer,
    r"rmx(\d+)": functools.partial(Multiplexer, real=True),
    r"parity(\d+)(?:_(\d+))?": Parity,
    r"checkerboard(?:(\d+)x(\d+))?": Checkerboard,
}
_EXAMPLES = f"mx11, rmx6, parity6, parity20_5, checkerboard3x3, {', '.join(NAMED_MAZES)}"
_TEST_ROWS = 8192


def _swept_problems(given: Any) -> list[Code]:
    problems = []
    for label, item in labelled("problem", given, _label):
        name = os.fspath(item) if isinstance(item, str | os.PathLike) else ""
        problem = _named_problem(name) if name else item
        if not isinstance(problem, Problem):
            raise ValueError(f"problem must be a Problem or a name such as {_EXAMPLES}, not {problem!r:.80}")
        make = Code if _is_built_in(problem) else UserCode
        problems.append(make(problem, name, label))
    return problems


def _label(item: Any) -> str:
    if not isinstance(item, Problem):
        return str(item)
    return f"{type(item).__name__}({item.n_inputs})" if _is_built_in(item) else name_of(item.step)


def _is_built_in(problem: Problem) -> bool:
    return all(part.__module__.startswith("lcs_fast.") for part in (type(problem), problem.start, problem.step))


def _named_problem(name: str) -> Any:
    if name.lower() in NAMED_MAZES:
        return Maze.named(name)
    for pattern, make in _GENERATED.items():
        if parts := re.fullmatch(pattern, name.lower()):
            return make(*(int(number) for number in parts.groups() if number))
    if os.path.isfile(user_path(name)):
        return Maze.read(user_path(name))
    if _MODULE_AND_NAME.fullmatch(name):
        return imported("problem", name)
    raise ValueError(f"the problem {name!r} is no maze's file, no module:name, and no name such as {_EXAMPLES}")


class ProblemTask(Task):
    def __init__(self, kind: CellKind, settings: Settings, sweep_seed: int) -> None:
        super().__init__(kind, settings, sweep_seed)
        self.params = self.learner.make_params(settings)
        self.evidence = self._evidence(self.subject.label, self._content())
        self.episodes = whole_number(
            "episodes", settings.get("episodes", kind.defaults["episodes"]), CURVE_WINDOW, 10**9
        )
        if not hasattr(self.problem, "shortfall"):
            self.measured.remove("shortfall")
        if not getattr(self.problem, "has_few_niches", False):
            self.measured.remove("optimal_share")

    @property
    def problem(self) -> Any:
        return self.subject.value

    @property
    def recipe(self) -> Result:
        return {"problem": self.subject.label, "problem_from": self.subject.name} | super().recipe

    def subject_identity(self) -> Result:
        return {"problem": self._content(), "episodes": self.episodes}

    def _content(self) -> str:
        """A problem is known by a digest of all but its code, and so has the same runs under any name."""
        problem = self.problem
        sizes = problem.n_inputs, problem.n_actions, problem.max_steps, problem.n_state, problem.data.shape
        outline = repr((problem.start.__name__, problem.step.__name__, sizes))
        numbers = np.append(problem.data, problem.input_range or ()).astype("<f8")
        return digest(outline.encode() + numbers.tobytes())

    def new_model(self, seed: int) -> Any:
        model = self.learner.engine.for_problem(self.problem, self.params, seed=seed, operators=self.operators.value)
        model.warns = False  # a search tries hopeless sizes on purpose
        return model

    def try_model(self, model: Any) -> None:
        if isinstance(self.subject, UserCode):  # the user's problem may not compile
            model.learn_problem(self.problem, 0)

    def train(self, model: Any, index: int, callback: Callable[[Any], bool]) -> Any:
        return model.learn_problem(self.problem, self.episodes, callback=callback, every=None)

    def share_done(self, model: Any) -> float:
        return model.episodes / self.episodes

    def score(self, model: Any, index: int, episodes: Any) -> Result:
        last_tenth = slice(9 * self.episodes // 10, None)
        result = {
            "reward": float(episodes.rewards[last_tenth].mean()),
            "steps": float(episodes.steps[last_tenth].mean()),
        }
        for name in ("shortfall", "optimal_share"):
            if name in self.measured:
                result[name] = getattr(self.problem, name)(model)
        return result

    def test_data(self, model: Any, index: int) -> tuple[Any, Any]:
        if not hasattr(self.problem, "sample"):
            raise ValueError("this problem has no labelled rows, so a measure can take only the model")
        return self.problem.sample(_TEST_ROWS, model.seed)


class ProblemKind(CellKind):
    subject = "problem"
    task_class = ProblemTask
    defaults = {"problem": None, "episodes": 50_000}
    own_axes = {"problem": _swept_problems}
    length = "episodes"
    criterion = "shortfall < 0.01"
    limits = {"shortfall": (0, np.inf), "optimal_share": (0, 1)}
    plotted = ("shortfall", "reward")
    axes = ("population_size", "episodes")

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner)
        self.measured = ("shortfall", "optimal_share", "reward", "steps", *learner.findings)
        self.findings = self.spread = self.measured

    def least_searched(self, subject: Code) -> int:
        return 2 * subject.value.n_actions

    def replay_settings(self, identity: Result, recipe: Result) -> Result:
        name = str(recipe.get("problem_from", ""))
        return {"problem": None if _MODULE_AND_NAME.fullmatch(name) else name}
