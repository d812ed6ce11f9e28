"""One run of XCSF in a sweep."""

import functools
import json
import time
from dataclasses import dataclass
from typing import Self

from lcs_fast.michigan.stability import fragile_settings
from lcs_fast.sweeps.cells.kind import ARGUMENT, Settings
from lcs_fast.sweeps.functions import BUILT_IN_FUNCTIONS, range_label, swept_functions
from lcs_fast.sweeps.materials import BUILT_IN, Materials, swept_samplers
from lcs_fast.sweeps.problem import Probe, Problem
from lcs_fast.sweeps.runs import Evidence, Result, Stop, identity_of
from lcs_fast.xcsf import XCSF, XCSFParams
from lcs_fast.xcsf.buffers import ALGORITHM_VERSION

NAMED_ARGUMENTS = ("gradient", "frequency")  # settings in their own right


@dataclass(frozen=True)
class XCSFTask:
    params: XCSFParams
    materials: Materials
    evidence: Evidence
    problem: Problem
    probe: Probe
    iterations: int
    judged_from: int  # the learning curve's first point in the final phase

    @classmethod
    def of(cls, params: XCSFParams, materials: Materials, problem: Problem, iterations: int, judged_from: int) -> Self:
        probe, arguments = problem.probe(materials), (("dim", problem.dim), *problem.arguments)
        about = f"{materials.subject.label} with " + ", ".join(f"{name}={value}" for name, value in arguments)
        about += f", input_range={problem.input_range}" if problem.input_range else ""
        # Format 1 holds such runs from before their safeguards.
        safeguards = {"safeguards": "1"} if fragile_settings(params) else {}
        evidence = materials.evidence(about, probe.exact_digest, **safeguards)
        return cls(params, materials, evidence, problem, probe, iterations, judged_from)

    @classmethod
    def rebuild(cls, identity: Result, recipe: Result, given: Settings) -> Self:
        function = json.loads(identity["function"])
        arguments = {name: function[name] for name in NAMED_ARGUMENTS if name in function}
        ends = identity.get("input_range")
        problem = Problem(
            identity["dim"],
            tuple((arguments | function.get("arguments", {})).items()),
            ends and (tuple(ends[0]), tuple(ends[1])),
            identity.get("noise", 0.0),
        )
        if "function" not in given and str(function["name"]) not in BUILT_IN_FUNCTIONS:
            raise ValueError(f"this run learned the function {function['name']}: give it as function")
        if "sampler" not in given and "sampler" in identity:
            raise ValueError(f"this run had the sampler {identity['sampler']}: give it as sampler")
        (subject,) = swept_functions(given.get("function", function["name"]))
        (sampler,) = swept_samplers(given.get("sampler"))
        materials, params = Materials.of(subject, {**given, "sampler": sampler}), XCSFParams(**identity["params"])
        return cls.of(params, materials, problem, identity["iterations"], identity["judged_from"])

    @functools.cached_property
    def identity(self) -> str:
        problem, sampler = self.problem, self.materials.sampler
        named = {name: value for name, value in problem.arguments if name in NAMED_ARGUMENTS}
        others = {name: value for name, value in problem.arguments if name not in named}
        function = {"name": self.materials.subject.name, "content": self.probe.outcome, **named}
        optional = {"input_range": problem.input_range, "noise": problem.noise, "sampler": sampler and sampler.name}
        return identity_of(
            xcsf=ALGORITHM_VERSION,
            params=self.params.changed(),
            function=identity_of(**function, **{"arguments": others} if others else {}),
            dim=problem.dim,
            iterations=self.iterations,
            judged_from=self.judged_from,
            **{name: value for name, value in optional.items() if value},
        )

    @property
    def recipe(self) -> Result:
        return self.materials.recipe

    def verify(self) -> None:
        self.problem.verify(self.materials, self.probe)

    def new_model(self, seed: int) -> XCSF:
        model = XCSF(
            self.params,
            self.problem.dim,
            n_outputs=self.probe.n_outputs,
            n_predictor_inputs=self.probe.n_predictor_inputs,
            input_range=self.problem.ends(self.materials),
            seed=seed,
            operators=self.materials.own_operators,
        )
        model.warns = False  # a search tries hopeless sizes on purpose
        return model

    def learn(self, seed: int, index: int, stop: Stop = bool) -> XCSF:
        model = self.new_model(seed)
        self.problem.teach(model, self.materials, self.iterations, stop)
        return model

    def assess(self, model: XCSF, index: int) -> Result:
        curve, population, first = model.curve, model.population, self.judged_from
        before = slice(max(2 * first - len(curve.error), 0), max(first, 1))
        return {
            "errors": curve.error[first:].tolist(),
            "macroclassifiers": len(population),
            "volume": population.mean_volume(),
            "clipped_volume": population.mean_volume(clipped=True),
            "error_before": float(curve.error[before].mean()),
            "macroclassifiers_before": int(curve.macroclassifiers[before][-1]),
            "curve": curve_of(model),
        } | self.materials.measure(model, lambda: self.problem.test_data(model, self.materials))

    def estimate_seconds(self) -> float:
        # Early iterations are the dearest, since rules start general: time the second half of the trial.
        model, started = self.new_model(0), time.perf_counter()

        def trial(limit: float) -> tuple[int, float]:
            self.problem.teach(
                model, self.materials, self.iterations // 2, lambda: time.perf_counter() > started + limit
            )
            return model.iteration, time.perf_counter() - started

        (early, early_seconds), (late, seconds) = trial(0.3), trial(0.6)
        return seconds + (self.iterations - late) * (seconds - early_seconds) / max(late - early, 1)

    def warm_up(self) -> None:
        XCSF(XCSFParams.paper(condensation_start=1, population_size=2)).learn([0.0, 0.0], [0.0, 0.0])


def curve_of(model: XCSF) -> Result:
    curve = model.curve
    kept = {"iteration": curve.iteration, "error": curve.error, "macroclassifiers": curve.macroclassifiers}
    return kept | {f"own_{name}" if name in kept else name: values for name, values in curve.columns.items()}


def stored_settings(identity: Result, recipe: Result) -> Result:
    function = json.loads(identity["function"])
    settings = {"function": function["name"]} | {name: function[name] for name in NAMED_ARGUMENTS if name in function}
    settings |= {ARGUMENT + name: value for name, value in function.get("arguments", {}).items()}
    settings |= {name: identity[name] for name in ("dim", "iterations", "noise", "sampler") if name in identity}
    settings |= {"input_range": range_label(identity["input_range"])} if "input_range" in identity else {}
    return settings | vars(XCSFParams(**identity["params"])) | {"operators": recipe.get("operators", BUILT_IN)}
