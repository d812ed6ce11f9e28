"""XCSF cells: repeated runs at one population size, or a bisection."""

import dataclasses
import functools
import inspect
import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast import theory
from lcs_fast._base.checks import one_of, real_number, whole_number
from lcs_fast._learners import LEARNERS
from lcs_fast.michigan.conditions.dispatch import KINDS as CONDITIONS
from lcs_fast.problems.functions import linear
from lcs_fast.sweeps import bisection
from lcs_fast.sweeps.cells.kind import CellKind
from lcs_fast.sweeps.functions import Arguments, Function, SweptFunction, swept_functions
from lcs_fast.sweeps.runs import Evidence, Plan, Result, Run, Stop, identity_of
from lcs_fast.sweeps.threads import interruptibly
from lcs_fast.xcsf import XCSF, XCSFParams
from lcs_fast.xcsf.buffers import ALGORITHM_VERSION, CURVE_WINDOW, slot_shapes
from lcs_fast.xcsf.sampling import evaluate
from lcs_fast.xcsf.stability import fragile_settings

DEFAULTS: dict[str, Any] = {
    "function": "linear",
    "dim": 2,
    "gradient": None,
    "n_min": None,
    "frequency": None,
    "preset": "paper",
    "iterations": 500_000,
    "condensation": 0.1,
    "mode": None,
    "start": "theory",
    "max_population": 131_072,
    "runs": 10,
}

# The multiple of N_min at which bisections usually end, and the presets that differ from it.
_OVERHEAD, _PRESET_OVERHEADS = 17.57, {"lean": 6.5}
_AVERAGED = ("macroclassifiers", "volume", "clipped_volume", "error_before", "macroclassifiers_before")
_OVER_THEORY = ("optimal_volume", "population_factor", "macroclassifier_factor")


@dataclass(frozen=True)
class XCSFTask:
    params: XCSFParams
    subject: SweptFunction
    arguments: Arguments
    function_identity: str
    evidence: Evidence
    dim: int
    n_outputs: int
    iterations: int
    judged_from: int  # the learning curve's first point in the final phase

    @functools.cached_property
    def identity(self) -> str:
        return identity_of(
            xcsf=ALGORITHM_VERSION,
            params=self.params.changed(),
            function=self.function_identity,
            dim=self.dim,
            iterations=self.iterations,
            judged_from=self.judged_from,
        )

    @property
    def function(self) -> Function:
        return self.subject.bound(self.arguments)

    def learn(self, seed: int, iterations: int, stop: Stop = bool) -> XCSF:
        model = XCSF(self.params, self.dim, n_outputs=self.n_outputs, seed=seed)
        model.warns = False  # bisection tries hopeless sizes on purpose
        model.learn_function(self.function, iterations, callback=lambda _: stop(), every=None)
        return model

    def execute(self, seed: int, index: int, stop: Stop) -> Result:
        model = self.learn(seed, self.iterations, stop)
        if model.iteration < self.iterations:
            return {}
        curve, population, first = model.curve, model.population, self.judged_from
        before = slice(max(2 * first - len(curve.error), 0), max(first, 1))
        return {
            "errors": curve.error[first:].tolist(),
            "macroclassifiers": len(population),
            "volume": population.mean_volume(),
            "clipped_volume": population.mean_volume(clipped=True),
            "error_before": float(curve.error[before].mean()),
            "macroclassifiers_before": int(curve.macroclassifiers[before][-1]),
        }

    def estimate_seconds(self) -> float:
        # Early iterations are the dearest, since rules start general: time the second half of the trial.
        model, started = self.learn(0, 0), time.perf_counter()

        def trial(limit: float) -> tuple[int, float]:
            model.learn_function(
                self.function,
                self.iterations // 2,
                callback=lambda _: time.perf_counter() > started + limit,
                every=None,
            )
            return model.iteration, time.perf_counter() - started

        (early, early_seconds), (late, seconds) = trial(0.3), trial(0.6)
        return seconds + (self.iterations - late) * (seconds - early_seconds) / (late - early)

    def warm_up(self) -> None:
        XCSF(XCSFParams.paper(condensation_start=1, population_size=2)).learn([0.0, 0.0], [0.0, 0.0])


class XCSFCell:
    def __init__(self, settings: dict[str, Any], seed: int) -> None:
        chosen = DEFAULTS | settings
        self.mode = chosen["mode"] or ("repeat" if "population_size" in settings else "bisect")
        if one_of("mode", self.mode, ("bisect", "repeat")) == "bisect" and "population_size" in settings:
            raise ValueError('a bisection finds population_size itself: drop it, or use mode "repeat"')
        self.start = one_of("start", chosen["start"], ("theory", "doubling"))
        self.largest = whole_number("max_population", chosen["max_population"], 4, 10**9)
        self.runs, self.seed = whole_number("runs", chosen["runs"], 1, 10**6), seed
        dim = whole_number("dim", chosen["dim"], 1, 1000)
        iterations = whole_number("iterations", chosen["iterations"], CURVE_WINDOW, 10**12)
        share = real_number("condensation", chosen["condensation"], "[0, 1]")
        judged_from = min(round(iterations * (1 - (share or 0.1))), iterations - CURVE_WINDOW) // CURVE_WINDOW
        params = KIND.make_params(settings, condensation_start=judged_from * CURVE_WINDOW if share else None)
        self.overhead = _PRESET_OVERHEADS.get(chosen["preset"], _OVERHEAD)

        if params.pruned_share and "pruning_iterations" not in settings:  # finish within the final phase
            params = dataclasses.replace(params, pruning_iterations=max(round(0.8 * share * iterations), 1))

        swept: SweptFunction = chosen["function"]
        arguments = _function_arguments(swept.function, swept.label, chosen, dim, params.target_error)
        bound = tuple(arguments.items())
        probe = swept.probe(bound, dim)
        if probe.outcome == "noisy":  # an estimate would differ each time, and a resumed search take another path
            self.start = "doubling"
        identity, evidence = (
            identity_of(name=swept.name, content=probe.outcome, **arguments),
            swept.evidence(bound, dim),
        )
        if fragile_settings(params):  # format 1 holds such runs from before their safeguards
            evidence = Evidence(evidence.about, evidence.parts | {"safeguards": "1"})
        self.task = XCSFTask(params, swept, bound, identity, evidence, dim, probe.n_outputs, iterations, judged_from)
        slot_shapes(params, dim, probe.n_outputs, dim)  # raises if it cannot fit in memory

        self.n_min = None
        if swept.function is linear:
            structure = theory.linear_structure(arguments["gradient"], dim)
            self.n_min = float(f"{theory.minimal_population(structure, dim, params.target_error):.12g}")
        self.label = {"function": swept.label, "dim": dim, **arguments, "n_min": self.n_min}
        self.label |= {k: settings[k] for k in KIND.settings if k in settings and k not in self.label}

    @property
    def expected_runs(self) -> int:
        if self.mode == "repeat":
            return self.runs
        doublings = math.log2(np.clip(self.overhead * (self.n_min or 100), 4, self.largest))
        return self.runs * (5 if self.start == "theory" else math.ceil(doublings) + 3)

    def plan(self) -> Plan:
        if self.mode == "repeat":
            size = self.task.params.population_size
            return self._summarise(size, (yield self._runs(size)))
        search = bisection.search(self.largest, self._estimate() if self.start == "theory" else None)
        tried, size = {}, next(search)
        while True:
            tried[size] = self._summarise(size, (yield self._runs(size)))
            try:
                size = search.send(tried[size]["learned"])
            except StopIteration as end:
                return tried[end.value] | {"sizes_tried": len(tried)}

    def _runs(self, size: int) -> list[Run]:
        task = dataclasses.replace(self.task, params=dataclasses.replace(self.task.params, population_size=size))
        return [Run(task, self.seed, index) for index in range(self.runs)]

    def _estimate(self) -> float:
        task, n_min = self.task, self.n_min
        if n_min is None:
            try:
                values = functools.partial(evaluate, task.function, n_outputs=task.n_outputs)
                structure = interruptibly(lambda: theory.integrated_structure(values, task.dim, side=0.05))
            except Exception:  # the runs will report it
                structure = 0.0
            # Two digits, so that every machine starts from the same size.
            n_min = float(f"{theory.minimal_population(structure, task.dim, task.params.target_error):.2g}")
        if CONDITIONS[task.params.condition].rotates or task.params.predictor != "constant":
            n_min **= 1 / task.dim  # aligned structure makes the growth linear (section 7)
        return self.overhead * n_min

    def _summarise(self, size: int, results: list[Result]) -> Result:
        errors = np.mean([result["errors"] for result in results], axis=0)
        found = {name: float(np.mean([result[name] for result in results])) for name in _AVERAGED}
        summary = {
            "population_size": size,
            **found,
            "error": float(errors.mean()),
            "worst_error": float(errors.max()),
            "learned": bool(errors.max() < self.task.params.target_error),
        }
        if self.n_min:
            summary["optimal_volume"] = 1 / self.n_min
            summary["population_factor"] = size / self.n_min
            summary["macroclassifier_factor"] = found["macroclassifiers"] / self.n_min
        return summary


def _function_arguments(
    function: Function, name: str, chosen: dict[str, Any], dim: int, target_error: float
) -> dict[str, float]:
    given = {key: chosen[key] for key in ("gradient", "frequency", "n_min") if chosen[key] is not None}
    if function is linear:
        if ("gradient" in given) == ("n_min" in given):
            raise ValueError("the linear function needs either gradient or n_min, and not both")
        if "n_min" in given:
            n_min = real_number("n_min", given.pop("n_min"), "(0, 1e12]")
            # Rounded, so that the last digit of a power cannot differ between machines and change the seeds.
            given["gradient"] = float(f"{theory.gradient_for(n_min, dim, target_error):.13g}")
    for key in given:
        if hasattr(function, "py_func") or key not in inspect.signature(function).parameters:
            raise ValueError(f"{key} does not apply to the function {name}")
    return {key: real_number(key, value, "[-1e12, 1e12]") for key, value in given.items()}


KIND = CellKind(
    learner=LEARNERS["xcsf"],
    make_cell=XCSFCell,
    defaults=DEFAULTS,
    subject="function",
    find_subjects=swept_functions,
    length="iterations",
    derived={"condensation_start": "condensation, the share of the iterations"},
    searched="population_size",
    findings=(*_AVERAGED, "error", "worst_error", "learned", *_OVER_THEORY, "sizes_tried"),
    details=("volume", "error_before", "macroclassifiers_before", "optimal_volume", "sizes_tried"),
    plotted=("error",),
    axes=("population_size", "n_min", "gradient", "frequency"),
)
