"""XCSF in a sweep: its settings and its findings."""

import dataclasses
from typing import Any

import numpy as np

from lcs_fast import theory
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast._learners import LEARNERS
from lcs_fast.michigan.conditions.dispatch import KINDS as CONDITIONS
from lcs_fast.michigan.sockets import check_for_michigan
from lcs_fast.problems.functions import linear
from lcs_fast.sweeps.cells import xcsf_task
from lcs_fast.sweeps.cells.kind import ARGUMENT, CellKind, Settings
from lcs_fast.sweeps.cells.xcsf_task import NAMED_ARGUMENTS, XCSFTask
from lcs_fast.sweeps.functions import checked_arguments, parameters_of, swept_functions, swept_ranges
from lcs_fast.sweeps.materials import Materials, swept_samplers, try_operators
from lcs_fast.sweeps.problem import Problem
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.threads import interruptibly
from lcs_fast.sweeps.usercode.code import Code
from lcs_fast.xcsf import XCSF, XCSFParams
from lcs_fast.xcsf.buffers import CURVE_WINDOW, slot_shapes

DEFAULTS: dict[str, Any] = {
    "function": "linear",
    "dim": 2,
    "gradient": None,
    "n_min": None,
    "frequency": None,
    "input_range": None,
    "sampler": None,
    "noise": 0.0,
    "preset": "paper",
    "iterations": 500_000,
    "condensation": 0.1,
    "mode": None,
    "start": "theory",
    "max_population": 131_072,
    "runs": 10,
}

# The multiple of N_min at which searches usually end, and the presets that differ from it.
PAPER_OVERHEAD, _PRESET_OVERHEADS = 17.57, {"lean": 6.5}
_AVERAGED = ("macroclassifiers", "volume", "clipped_volume", "error_before", "macroclassifiers_before")
_MEASURED = (*_AVERAGED, "error", "worst_error")
_OVER_THEORY = ("optimal_volume", "population_factor", "macroclassifier_factor")


class XCSFSetup:
    overlap, measured = 0.0, _MEASURED

    def __init__(self, settings: Settings, seed: int) -> None:
        chosen = DEFAULTS | dict(settings)
        self.runs = whole_number("runs", chosen["runs"], 1, 10**6)
        dim = whole_number("dim", chosen["dim"], 1, 1000)
        iterations = whole_number("iterations", chosen["iterations"], CURVE_WINDOW, 10**12)
        share = real_number("condensation", chosen["condensation"], "[0, 1]")
        judged_from = min(round(iterations * (1 - (share or 0.1))), iterations - CURVE_WINDOW) // CURVE_WINDOW
        params = KIND.make_params(settings, condensation_start=judged_from * CURVE_WINDOW if share else None)
        self._overhead = _PRESET_OVERHEADS.get(chosen["preset"], PAPER_OVERHEAD)
        if params.pruned_share and "pruning_iterations" not in settings:  # finish within the final phase
            params = dataclasses.replace(params, pruning_iterations=max(round(0.8 * share * iterations), 1))

        materials, ends = Materials.of(chosen["function"], settings), chosen["input_range"]
        if materials.operators:
            try_operators(materials.operators, _compile)
            check_for_michigan(materials.own_operators, "XCSF", params.subsumption)
        own_range = None if ends == ((0,), (1,)) and materials.subject.name != "robot_arm" else ends
        on_unit_cube = not (own_range or materials.sampler)
        arguments = _function_arguments(materials.subject, chosen, dim, params.target_error, on_unit_cube)
        noise = real_number("noise", chosen["noise"], "[0, 1e12]")
        problem = Problem(dim, tuple(arguments.items()), own_range, noise)
        if own_range:
            problem.ends(materials)  # raises if it does not fit the dimension
        self.task = task = XCSFTask.of(params, materials, problem, iterations, judged_from)
        slot_shapes(params, dim, task.probe.n_outputs, task.probe.n_predictor_inputs or dim)  # raises if too large

        self._n_min = None
        if materials.subject.value is linear and on_unit_cube:
            structure = theory.linear_structure(arguments["gradient"], dim)
            self._n_min = float(f"{theory.minimal_population(structure, dim, params.target_error):.12g}")
        named = {name: value for name, value in arguments.items() if name in NAMED_ARGUMENTS}
        self.label = {"function": materials.subject.label, "dim": dim, **named, "n_min": self._n_min}
        self.label |= {name: value for name, value in KIND.shown(settings).items() if name not in self.label}

    def complete(self, means: Result, numbers: list[Result]) -> Result:
        params, found = self.task.params, {name: means[name] for name in _MEASURED}
        found = {"population_size": params.population_size, **found}
        found["error"] = float(np.mean([run["worst_error"] for run in numbers], axis=0).mean())
        found["learned"] = bool(found["worst_error"] < params.target_error)
        if self._n_min:
            found["optimal_volume"] = 1 / self._n_min
            found["population_factor"] = params.population_size / self._n_min
            found["macroclassifier_factor"] = found["macroclassifiers"] / self._n_min
        return found

    def estimate(self) -> float | None:
        task, n_min = self.task, self._n_min
        dim = task.problem.dim
        # A noisy function's estimate would differ each time, and a resumed search take another path.
        if task.probe.outcome == "noisy" or task.probe.n_predictor_inputs:
            return None
        if n_min is None:  # to two digits, so that every machine starts from the same size
            n_min = float(f"{theory.minimal_population(self._structure(), dim, task.params.target_error):.2g}")
        if CONDITIONS[task.params.condition].rotates or task.params.predictor != "constant":
            n_min **= 1 / dim  # aligned structure makes the growth linear (section 7)
        return self._overhead * n_min

    def _structure(self) -> float:
        problem, materials, n_outputs = self.task.problem, self.task.materials, self.task.probe.n_outputs
        low, high = problem.ends(materials)

        def values(unit: Any) -> Any:
            return problem.values(materials, low + unit * (high - low), None, n_outputs)

        try:
            return interruptibly(lambda: theory.integrated_structure(values, problem.dim, side=0.05))
        except (Exception, SystemExit):  # the runs will report it
            return 0.0


def _compile(operators: Any) -> None:
    XCSF(XCSFParams(population_size=2, subsumption=False), seed=0, operators=operators)


def _numbers(result: Result) -> Result:
    errors = result["errors"]
    return {name: result[name] for name in _AVERAGED} | {"error": float(np.mean(errors)), "worst_error": errors}


def _function_arguments(
    function: Code, chosen: Settings, dim: int, target_error: float, on_unit_cube: bool
) -> dict[str, Any]:
    given = {key: chosen[key] for key in (*NAMED_ARGUMENTS, "n_min") if chosen[key] is not None}
    if function.value is linear:
        if ("gradient" in given) == ("n_min" in given):
            raise ValueError("the linear function needs either gradient or n_min, and not both")
        if "n_min" in given:
            if not on_unit_cube or chosen.get("find") == "target_error":
                raise ValueError("n_min holds for one target_error and uniform inputs in [0, 1]: give gradient instead")
            n_min = real_number("n_min", given.pop("n_min"), "(0, 1e12]")
            # Rounded, so that the last digit of a power cannot differ between machines and change the seeds.
            given["gradient"] = float(f"{theory.gradient_for(n_min, dim, target_error):.13g}")
    named = {key: real_number(key, value, "[-1e12, 1e12]") for key, value in given.items()}
    own = {name.removeprefix(ARGUMENT): value for name, value in chosen.items() if name.startswith(ARGUMENT)}
    return checked_arguments(function, named | own)


def _arguments_of(function: Code) -> dict[str, Any]:
    parameters = parameters_of(function).values()
    named = (p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
    return {p.name: None if p.default is p.empty else p.default for p in named}


KIND = CellKind(
    learner=LEARNERS["xcsf"],
    version=lambda: xcsf_task.ALGORITHM_VERSION,
    make_setup=XCSFSetup,
    rebuild=XCSFTask.rebuild,
    stored_settings=xcsf_task.stored_settings,
    numbers=_numbers,
    curve_of=xcsf_task.curve_of,
    defaults=DEFAULTS,
    subject="function",
    own_axes={"function": swept_functions, "sampler": swept_samplers, "input_range": swept_ranges},
    arguments_of=_arguments_of,
    length="iterations",
    derived={"condensation_start": "condensation, the share of the iterations"},
    implied=("gradient", "n_min"),
    searched="population_size",
    criterion="worst_error < target_error",
    harder_when_larger=("dim", "gradient", "n_min", "frequency", "noise"),
    measured=_MEASURED,
    findings=(*_MEASURED, "learned", *_OVER_THEORY),
    spread=("error", "macroclassifiers", "volume", "clipped_volume"),
    details=("volume", "error_before", "macroclassifiers_before", "optimal_volume"),
    plotted=("error",),
    size="macroclassifiers",
    axes=("population_size", "n_min", "gradient", "frequency"),
)
