"""XCS in a sweep: runs on one compiled problem."""

import functools
import time
import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast._base.checks import whole_number
from lcs_fast._base.operators import describe
from lcs_fast._learners import LEARNERS
from lcs_fast.michigan.curve import CURVE_WINDOW
from lcs_fast.problems import Maze
from lcs_fast.problems.labelling import Labelling
from lcs_fast.sweeps.cells.kind import CellKind, Settings
from lcs_fast.sweeps.cells.xcs_problems import MODULE_AND_NAME, content_of, swept_problems
from lcs_fast.sweeps.materials import BUILT_IN, Materials
from lcs_fast.sweeps.runs import Evidence, Result, Stop, identity_of
from lcs_fast.sweeps.usercode.code import Code
from lcs_fast.xcs import XCS, XCSParams
from lcs_fast.xcs.buffers import ALGORITHM_VERSION, make_layout
from lcs_fast.xcs.inputs import checked_operators

DEFAULTS: dict[str, Any] = {"problem": None, "preset": "default", "episodes": 50_000, "runs": 10}
_MEASURED = ("shortfall", "optimal_share", "reward", "steps", "macroclassifiers")
_TEST_ROWS = 8192
_last_tenths = weakref.WeakKeyDictionary[XCS, Result]()  # of a run's episodes, which a model does not keep


@dataclass(frozen=True)
class XCSTask:
    params: XCSParams
    materials: Materials
    evidence: Evidence
    episodes: int

    @functools.cached_property
    def identity(self) -> str:
        content = content_of(self.materials.subject.value)
        return identity_of(xcs=ALGORITHM_VERSION, params=self.params.changed(), problem=content, episodes=self.episodes)

    @property
    def recipe(self) -> Result:
        subject = self.materials.subject
        return {"problem": subject.label, "problem_from": subject.name} | self.materials.recipe

    def verify(self) -> None:
        self.materials.verify()

    def learn(self, seed: int, index: int, stop: Stop = bool) -> XCS:
        problem = self.materials.subject.value
        model = XCS.for_problem(problem, self.params, seed=seed, operators=self.materials.own_operators)
        model.warns = False  # a search tries hopeless sizes on purpose
        results = model.learn_problem(problem, self.episodes, callback=lambda _: stop(), every=None)
        rewards, steps = (float(values[9 * len(values) // 10 :].mean()) for values in results)
        _last_tenths[model] = {"reward": rewards, "steps": steps}
        return model

    def assess(self, model: XCS, index: int) -> Result:
        problem = self.materials.subject.value
        result: Result = {name: getattr(problem, name)(model) for name in _known_optima(problem)}
        result |= _last_tenths[model] | {"macroclassifiers": model.macroclassifiers, "curve": _curve_of(model)}
        return result | self.materials.measure(model, lambda: _test_data(problem, model.seed))

    def estimate_seconds(self) -> float:
        started = time.perf_counter()
        model = self.learn(0, 0, lambda: time.perf_counter() > started + 0.6)
        return (time.perf_counter() - started) * self.episodes / model.episodes

    def warm_up(self) -> None:
        problem = self.materials.subject.value
        model = XCS.for_problem(problem, self.params, seed=0)
        model.act(model.input_range[0])
        model.predict(model.input_range[0][None])


def _known_optima(problem: Any) -> list[str]:
    if isinstance(problem, Labelling):
        return ["shortfall", *["optimal_share"] * problem.has_few_niches]
    return ["shortfall"] * hasattr(problem, "shortfall")


def _test_data(problem: Any, seed: int) -> tuple[Any, Any]:
    if not hasattr(problem, "sample"):
        raise ValueError("this problem has no labelled rows, so a measure can take only the model")
    return problem.sample(_TEST_ROWS, seed)


def _curve_of(model: XCS) -> Result:
    """Without the windows in which no exploiting episode ended."""
    curve = model.curve
    kept = {name: getattr(curve, name) for name in ("iteration", "reward", "steps", "error", "macroclassifiers")}
    kept |= {f"own_{name}" if name in kept else name: values for name, values in curve.columns.items()}
    return {name: values[~np.isnan(curve.steps)] for name, values in kept.items()}


@functools.lru_cache(maxsize=256)
def _try_code(problem: Code, operators: Code | None, condition: str) -> None:
    """Compiles the user's functions, so that a mistake is told once and before any run."""
    params = XCSParams(population_size=2 * problem.value.n_actions, condition=condition, subsumption=False)
    try:
        XCS.for_problem(problem.value, params, operators=operators.value if operators else None).learn_problem(
            problem.value, 0
        )
    except TypeError as error:
        raise ValueError(str(error)) from error


def _task(params: XCSParams, materials: Materials, episodes: int) -> XCSTask:
    return XCSTask(params, materials, materials.evidence(materials.subject.label), episodes)


class XCSSetup:
    overlap = 0.0

    def __init__(self, settings: Settings, seed: int) -> None:
        chosen, materials = DEFAULTS | dict(settings), Materials.of(settings["problem"], settings)
        problem = materials.subject.value
        usual = {"preset": "maze"} if isinstance(problem, Maze) else {}
        usual |= {} if problem.input_range is None else {"condition": "rectangle"}
        params = KIND.make_params(usual | dict(settings))
        _try_code(materials.subject, materials.operators, params.condition)
        operators = describe(checked_operators(params, materials.own_operators))
        make_layout(params, problem.n_inputs, problem.n_actions, operators)  # raises if N is too small or too large
        self.task = _task(params, materials, whole_number("episodes", chosen["episodes"], CURVE_WINDOW, 10**9))
        self.runs = whole_number("runs", chosen["runs"], 1, 10**6)
        self.measured = [*_known_optima(problem), *_MEASURED[2:]]
        self.label = KIND.shown(settings)

    def complete(self, means: Result, numbers: list[Result]) -> Result:
        return {"population_size": self.task.params.population_size} | {name: means[name] for name in self.measured}

    def estimate(self) -> None:
        return None


def _stored_settings(identity: Result, recipe: Result) -> Result:
    params = {name: value for name, value in vars(XCSParams(**identity["params"])).items() if name not in KIND.derived}
    settings = {"problem": recipe.get("problem", identity["problem"]), "episodes": identity["episodes"]}
    return settings | params | {"operators": recipe.get("operators", BUILT_IN)}


def _rebuild(identity: Result, recipe: Result, given: Settings) -> XCSTask:
    name = str(recipe.get("problem_from", ""))
    if not given.get("problem") and (not name or MODULE_AND_NAME.fullmatch(name)):
        raise ValueError(f"this run learned {recipe.get('problem', 'a problem')}: give it as problem")
    (problem,) = swept_problems(given.get("problem") or name)
    if content_of(problem.value) != identity["problem"]:
        raise ValueError(f"{problem.label} is not the problem that this run learned")
    return _task(XCSParams(**identity["params"]), Materials.of(problem, given), identity["episodes"])


KIND = CellKind(
    learner=LEARNERS["xcs"],
    version=lambda: ALGORITHM_VERSION,
    make_setup=XCSSetup,
    rebuild=_rebuild,
    stored_settings=_stored_settings,
    numbers=lambda result: {name: result[name] for name in _MEASURED if name in result},
    curve_of=_curve_of,
    defaults=DEFAULTS,
    subject="problem",
    own_axes={"problem": swept_problems},
    length="episodes",
    derived={"reward": "a problem with other rewards"},
    searched="population_size",
    least_searched=lambda settings: 2 * settings["problem"].value.n_actions,
    criterion="shortfall < 0.01",
    measured=_MEASURED,
    findings=_MEASURED,
    spread=_MEASURED,
    limits={"shortfall": (0, np.inf), "optimal_share": (0, 1)},
    plotted=("shortfall", "reward"),
    size="macroclassifiers",
    axes=("population_size", "episodes"),
)
