"""Runs on a problem that rewards actions: a compiled one, or an environment of Gymnasium.

The notes of `Learner` say what the engine needs.
"""

import math
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast.michigan import CURVE_WINDOW
from lcs_fast.problems import Labelling, Maze
from lcs_fast.registry import Learner
from lcs_fast.sweeps.runs import Result, digest
from lcs_fast.sweeps.subjects.base import CellKind, Limits, Settings
from lcs_fast.sweeps.subjects.problem_curves import Watch
from lcs_fast.sweeps.subjects.problem_settings import EnvironmentFactory, reward_ends, swept_problems
from lcs_fast.sweeps.subjects.task import Task
from lcs_fast.sweeps.usercode import Code, UserCode

_TEST_ROWS = 8192
_TEST_EPISODES = 20
_LOOKS = 25  # at a model during its run
_MAZE_LOOKS = 100  # where episodes have several steps, whose runs take longer
_MOST_UNWATCHED_STEPS = 20_000  # Ctrl-C waits for the next look
_USUAL_EPISODE = 20  # steps of an exploring and an exploiting episode together, where they have several
_PYTHON_STEP_SECONDS = 3e-5


class ProblemTask(Task):
    """A run lasts for `episodes` of each kind, or for `steps` that the model learns from. The other is None."""

    def __init__(self, kind: CellKind, settings: Settings, sweep_seed: int) -> None:
        problem = settings["problem"].value
        self.usual_goal = self._usual_goal(problem)
        super().__init__(kind, settings, sweep_seed)
        self.params = self.learner.make_params(settings)
        self.evidence = self._evidence(self.subject.label, self._content())
        self.episodes = self.steps = None
        if _counts_steps(settings):
            self.steps = whole_number("steps", settings.get("steps", kind.defaults["steps"]), CURVE_WINDOW, 10**9)
        else:
            episodes = settings.get("episodes", kind.defaults["episodes"])
            self.episodes = whole_number("episodes", episodes, self._least_episodes, 10**9)
        self.noise = self._noise(settings)

        # The setting `steps` takes the column of that name.
        self._episode_length = "episode_steps" if self.steps else "steps"
        self.measured.remove("steps" if self.steps else "episode_steps")
        if not hasattr(problem, "shortfall"):
            self.measured.remove("shortfall")
        if not getattr(problem, "has_few_niches", False):
            self.measured.remove("optimal_share")

    _least_episodes = CURVE_WINDOW

    def _usual_goal(self, problem: Any) -> str:
        return "shortfall < 0.01" if hasattr(problem, "shortfall") else ""

    def _noise(self, settings: Settings) -> Result:
        """Return those of the settings of noise that are not 0."""
        noise = {
            "noise": real_number("noise", settings.get("noise", 0), "[0, 100]"),
            "label_noise": real_number("label_noise", settings.get("label_noise", 0), "[0, 1]"),
        }
        if noise["label_noise"] and not isinstance(self.problem, Labelling):
            raise ValueError(f"{self.subject.label} has no labels to flip: give noise in place of label_noise")
        if noise["noise"] and "reward_range" in settings:
            noise["reward_range"] = real_number("reward_range", settings["reward_range"], "(0, 1e80]")
        elif noise["noise"]:
            lowest, highest = reward_ends(self.subject)
            # Where each step earns the same, the payoffs differ by multiples of that.
            noise["reward_range"] = highest - lowest or abs(highest)
            if not noise["reward_range"]:
                raise ValueError(f"random actions on {self.subject.label} earn nothing, so noise needs a reward_range")
        return {name: value for name, value in noise.items() if value}

    @property
    def problem(self) -> Any:
        return self.subject.value

    @property
    def recipe(self) -> Result:
        return {"problem": self.subject.label, "problem_from": self.subject.name} | super().recipe

    @property
    def limits(self) -> Limits:
        limits = super().limits | {self._episode_length: (1, self.problem.max_steps)}
        if isinstance(self.problem, Labelling):
            limits["shortfall"] = (0, 1)
        if isinstance(self.problem, Labelling | Maze):
            limits["reward"] = reward_ends(self.subject)
        return limits

    def subject_identity(self) -> Result:
        length = {"steps": self.steps} if self.steps else {"episodes": self.episodes}
        return {"problem": self._content(), **length, **self.noise}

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

    def train(self, model: Any, index: int, callback: Callable[[Any], bool]) -> Watch:
        watch = self._new_watch()

        def look(model: Any) -> bool:
            if watch.period:
                watch.look(model)
            return callback(model)

        options: Result = {"callback": look, "every": watch.period}
        if "noise" in self.noise:
            options["noise"] = self.noise["noise"] * self.noise["reward_range"]
        if "label_noise" in self.noise:
            options["label_noise"] = self.noise["label_noise"]
        watch.finish(model, self._learn(model, options))
        return watch

    def _new_watch(self) -> Watch:
        if self.problem.max_steps > 1:
            episodes = self.episodes or (self.steps or 0) // _USUAL_EPISODE
            period = min(math.ceil(episodes / _MAZE_LOOKS), _MOST_UNWATCHED_STEPS // _USUAL_EPISODE)
            return Watch(period, {"shortfall": self.problem.shortfall} if "shortfall" in self.measured else {})
        # The looks hold the GIL, which a search's many short runs cannot spare.
        if "optimal_share" not in self.measured or (self.is_searched and not self.goal.given):
            return Watch(None, {})
        period = min(math.ceil((self.episodes or self.steps or 0) / _LOOKS), _MOST_UNWATCHED_STEPS)
        return Watch(period, {"optimal_share": self.problem.optimal_share})

    def _learn(self, model: Any, options: Result) -> Any:
        # The exploiting episodes of a single-step problem are only tests, so they count as no steps.
        if self.steps and self.problem.max_steps > 1:
            return model.learn_problem(self.problem, steps=self.steps, **options)
        return model.learn_problem(self.problem, self.episodes or self.steps, **options)

    def share_done(self, model: Any) -> float:
        if self.steps and self.problem.max_steps > 1:
            return min(2 * model.iteration / self.steps, 1)  # roughly half of the steps explore
        return model.episodes / (self.episodes or self.steps or 1)

    def curve(self, model: Any, watch: Watch) -> dict[str, Array]:
        is_single_step = self.problem.max_steps == 1
        columns = watch.curve(model, is_single_step, counts_all_steps=bool(self.steps) and not self._only_tests)
        if isinstance(self.problem, Labelling):
            _, full_reward = reward_ends(self.subject)
            columns["shortfall"] = ((full_reward - columns["reward"]) / full_reward).round(12)
        names = {"iteration": "step", "steps": "episode_steps"} if self.steps else {}
        return {names.get(name, name): values for name, values in columns.items()}

    @property
    def _only_tests(self) -> bool:
        """Whether the model learns nothing from its exploiting episodes."""
        return self.problem.max_steps == 1

    def score(self, model: Any, index: int, watch: Watch) -> Result:
        rewards, steps = self._judged_episodes(model, watch)
        result = {"reward": float(rewards.mean()), self._episode_length: float(steps.mean())}
        for name in ("shortfall", "optimal_share"):
            if name in self.measured:
                result[name] = getattr(self.problem, name)(model)
        return result

    def _judged_episodes(self, model: Any, watch: Watch) -> tuple[Array, Array]:
        """Return the rewards and the steps of the last tenth of the exploiting episodes."""
        rewards, steps = watch.episodes
        first = 9 * len(steps) // 10
        return rewards[first:], steps[first:]

    def test_data(self, model: Any, index: int) -> tuple[Any, Any]:
        if not hasattr(self.problem, "sample"):
            raise ValueError("this problem has no labelled rows, so a measure can take only the model")
        return self.problem.sample(_TEST_ROWS, model.seed)


class EnvironmentTask(ProblemTask):
    _least_episodes = 1
    _only_tests = False

    def __init__(self, kind: CellKind, settings: Settings, sweep_seed: int) -> None:
        super().__init__(kind, settings, sweep_seed)
        self._expected_steps = self.steps or (self.episodes or 0) * self.problem.max_steps
        self.python_seconds = _PYTHON_STEP_SECONDS * self._expected_steps
        self._step_rewards = reward_ends(self.subject)  # which also shows now that the environment works

    def _usual_goal(self, problem: Any) -> str:
        return "" if problem.reward_threshold is None else f"reward >= {problem.reward_threshold:g}"

    @property
    def limits(self) -> Limits:
        ends = np.outer(self._step_rewards, [1, self.problem.max_steps])
        return super().limits | {"reward": (float(ends.min()), float(ends.max()))}

    def _content(self) -> str:
        """An environment is known by its sizes. Its code is evidence, and so moves no seed."""
        problem = self.problem
        return digest(repr((problem.n_inputs, problem.n_actions, problem.max_steps, problem.class_name)).encode())

    def try_model(self, model: Any) -> None:
        with self.problem.opened() as environment:
            environment.learn(model, 0)

    def _new_watch(self) -> Watch:
        return Watch(1, {})

    def _learn(self, model: Any, options: Result) -> Any:
        with self.problem.opened() as environment:
            return environment.learn(model, self.episodes, steps=self.steps, **options)

    def share_done(self, model: Any) -> float:
        return min(2 * model.iteration / self._expected_steps, 1)

    def _judged_episodes(self, model: Any, watch: Watch) -> tuple[Array, Array]:
        """Return new episodes of the finished model, since the last tenth of a run may hold very few."""
        with self.problem.opened() as environment:
            return environment.evaluate(model, _TEST_EPISODES, seed=model.seed)


def _counts_steps(settings: Settings) -> bool:
    is_environment = isinstance(settings["problem"].value, EnvironmentFactory)
    return "steps" in settings or (is_environment and "episodes" not in settings)


def _new_task(kind: CellKind, settings: Settings, sweep_seed: int) -> ProblemTask:
    is_environment = isinstance(settings["problem"].value, EnvironmentFactory)
    return (EnvironmentTask if is_environment else ProblemTask)(kind, settings, sweep_seed)


class ProblemKind(CellKind):
    subject = "problem"
    learns = "actions"
    task_class = staticmethod(_new_task)
    defaults = {
        "problem": None,
        "episodes": 50_000,
        "steps": 100_000,
        "noise": 0.0,
        "label_noise": 0.0,
        "reward_range": None,
    }
    own_axes = {"problem": swept_problems}
    length = "episodes"
    exclusive = ("episodes", "steps")
    criterion = "shortfall < 0.01"
    harder_when_larger = ("noise", "label_noise")
    limits = {"shortfall": (0, np.inf), "optimal_share": (0, 1)}
    plotted = ("shortfall", "reward")
    axes = ("population_size", "episodes", "steps")

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner)
        self.measured = ("shortfall", "optimal_share", "reward", "steps", "episode_steps", *learner.findings)
        self.findings = self.spread = self.skewed = self.measured

    def searches_unasked(self, settings: Settings) -> bool:
        """A budget of steps is for comparing how fast models learn."""
        is_environment = isinstance(settings["problem"].value, EnvironmentFactory)
        return super().searches_unasked(settings) and not ("steps" in settings or is_environment)

    def least_searched(self, subject: Code) -> int:
        return 2 * subject.value.n_actions

    def replay_settings(self, identity: Result, recipe: Result) -> Result:
        name = str(recipe.get("problem_from", ""))
        return {"problem": None if ":" in name and not os.path.isfile(name) else name}
