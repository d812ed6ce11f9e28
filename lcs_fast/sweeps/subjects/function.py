"""Runs on samples of a function, whose final phase is judged by the errors in its learning curve.

The notes of `Learner` say what the engine needs.
"""

import contextlib
import functools
import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast import theory
from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast.michigan import BLOCK, CURVE_WINDOW, RowByRow, block_random, drawing_pace
from lcs_fast.problems import linear, robot_arm
from lcs_fast.registry import Learner
from lcs_fast.sweeps.axes import swept_samplers
from lcs_fast.sweeps.runs import RefusedError, Result, identity_of
from lcs_fast.sweeps.subjects.base import ARGUMENT, CellKind, Settings
from lcs_fast.sweeps.subjects.function_settings import (
    BUILT_IN_FUNCTIONS,
    InputRange,
    check_arguments,
    parameters_of,
    swept_functions,
    swept_ranges,
)
from lcs_fast.sweeps.subjects.sampling import SampledFunction
from lcs_fast.sweeps.subjects.task import Task
from lcs_fast.sweeps.threads import interruptibly
from lcs_fast.sweeps.usercode import Code

_NAMED_ARGUMENTS = ("gradient", "frequency")  # are settings in their own right
_NOISE_STREAM = 2
_TEST_STREAM = 3
_VECTORISED_SECONDS = 2e-7  # for a sample; code that is faster has no Python loop over the rows


class FunctionTask(Task):
    usual_goal = "error < target_error"

    def __init__(self, kind: CellKind, settings: Settings, sweep_seed: int) -> None:
        super().__init__(kind, settings, sweep_seed)
        chosen = {**kind.defaults, **settings}
        function = self.subject
        self.preset = chosen.get("preset")
        self.n_inputs = whole_number("dim", chosen["dim"], 1, 1000)
        self.noise = real_number("noise", chosen["noise"], "[0, 1e12]")
        self.iterations = whole_number("iterations", chosen["iterations"], CURVE_WINDOW, 10**12)
        share = real_number("condensation", chosen["condensation"], "[0, 1]")
        final_phase = min(round(self.iterations * (1 - (share or 0.1))), self.iterations - CURVE_WINDOW)
        self.judged_from = final_phase // CURVE_WINDOW  # the first point of the learning curve that is judged
        chosen["condensation_start"] = self.judged_from * CURVE_WINDOW if share else None
        self.params = self.learner.make_params(chosen)

        self.input_range = chosen["input_range"]
        if self.input_range == ((0,), (1,)) and function.value is not robot_arm:
            self.input_range = None  # the default has the same runs when it is spelled out
        is_uniform = not (self.input_range or self.sampler)
        self.named_arguments = self._named_arguments(chosen, is_uniform)
        self.own_arguments = {key.removeprefix(ARGUMENT): chosen[key] for key in chosen if key.startswith(ARGUMENT)}
        sampled = self.sampled
        check_arguments(function, sampled.arguments)
        self.probe = sampled.known_probe()
        self.values_digest = self.probe.exact_digest
        if self.probe.seconds > _VECTORISED_SECONDS and (sampled.is_users_python or self.sampler):
            self.python_seconds = self.probe.seconds * self.iterations

        described = {"dim": self.n_inputs, **sampled.arguments}
        if self.input_range:
            described["input_range"] = tuple(self.input_range)
        about = f"{function.label} with " + ", ".join(f"{name}={value}" for name, value in described.items())
        self.evidence = self._evidence(about, function.name)

        self.n_min = None
        if function.value is linear and is_uniform:
            structure = theory.linear_structure(sampled.arguments["gradient"], self.n_inputs)
            self.n_min = self._minimal_population(structure, digits=12)
        checked = {"function": function.label, "dim": self.n_inputs, **self.named_arguments, "n_min": self.n_min}
        self.label = checked | self.label | checked  # these come first, and replace the values as they were given

    def _named_arguments(self, chosen: Settings, is_uniform: bool) -> dict[str, float]:
        given = {name: chosen[name] for name in (*_NAMED_ARGUMENTS, "n_min") if chosen[name] is not None}
        if self.subject.value is linear:
            if ("gradient" in given) == ("n_min" in given):
                raise ValueError("the linear function needs either gradient or n_min, and not both")
            if "n_min" in given:
                if not is_uniform or chosen.get("find") == "target_error":
                    raise ValueError(
                        "n_min holds for one target_error and uniform inputs in [0, 1]: give gradient instead"
                    )
                n_min = real_number("n_min", given.pop("n_min"), "(0, 1e12]")
                # Rounded, so that the last digit of a power cannot differ between machines and change the seeds.
                given["gradient"] = float(f"{theory.gradient_for(n_min, self.n_inputs, self.params.target_error):.13g}")
        return {name: real_number(name, value, "[-1e12, 1e12]") for name, value in given.items()}

    def _minimal_population(self, structure: ArrayLike, digits: int) -> float:
        n_min = theory.minimal_population(structure, self.n_inputs, self.params.target_error)
        return float(f"{n_min:.{digits}g}")

    @property
    def sampled(self) -> SampledFunction:
        arguments = self.named_arguments | self.own_arguments
        return SampledFunction(self.subject, self.sampler, self.n_inputs, self.input_range, arguments)

    def subject_identity(self) -> Result:
        function = {"name": self.subject.name, "content": self.probe.outcome, **self.named_arguments}
        if self.own_arguments:
            function["arguments"] = self.own_arguments
        optional = {"input_range": self.input_range, "noise": self.noise, "sampler": self.sampler.name}
        return {
            "function": identity_of(**function),
            "dim": self.n_inputs,
            "iterations": self.iterations,
            "judged_from": self.judged_from,
            **{name: value for name, value in optional.items() if value},
        }

    def verify(self) -> None:
        super().verify()
        if self.probe.outcome and not self.probe.agrees_with(self.sampled.probe()):
            raise RefusedError(
                f"its {self.subject.label} has other values than the client's. Give the workers the same "
                "files, libraries and environment, and restart them"
            )

    def model_key(self) -> tuple[Any, ...]:
        return super().model_key(), self.n_inputs, self.input_range, self.probe.n_outputs, self.probe.n_predictor_inputs

    def new_model(self, seed: int) -> Any:
        model = self.learner.engine(
            self.params,
            self.n_inputs,
            n_outputs=self.probe.n_outputs,
            n_predictor_inputs=self.probe.n_predictor_inputs,
            input_range=self.sampled.ends,
            seed=seed,
            operators=self.operators.value,
        )
        model.warns = False  # a search tries hopeless sizes on purpose
        return model

    def train(self, model: Any, index: int, callback: Callable[[Any], bool]) -> None:
        """Sample t depends only on the model's seed and on t."""
        sampled = self.sampled
        bind = functools.partial if sampled.is_users_python else RowByRow
        values = bind(sampled.values, n_outputs=self.probe.n_outputs)
        if not (self.noise or sampled.sampler or self.probe.n_predictor_inputs):
            model.learn_function(values, self.iterations, callback=callback, every=None)
            return
        pace = drawing_pace(values, self.n_inputs + self.probe.n_outputs)
        remaining = range(math.ceil(self.iterations / BLOCK))
        while blocks := remaining[: pace.steps]:
            remaining = remaining[len(blocks) :]
            with pace.timing(len(blocks)):
                drawn = [sampled.draw(block_random(model.seed, block), BLOCK) for block in blocks]
                inputs, own_inputs = zip(*drawn, strict=True)
                X = np.concatenate(inputs)
                Z = None if own_inputs[0] is None else np.concatenate(own_inputs)
                clean = values(X, Z)
                streams = (block_random(model.seed, block, _NOISE_STREAM) for block in blocks)
                noise = np.concatenate([random.standard_normal((BLOCK, clean.shape[1])) for random in streams])
            rows = slice(self.iterations - blocks.start * BLOCK)
            model.learn(
                X[rows],
                (clean + self.noise * noise)[rows],
                predictor_inputs=None if Z is None else Z[rows],
                noise_free=clean[rows] if self.noise else None,
                callback=callback,
                every=None,
            )
            if callback(model):
                return

    def share_done(self, model: Any) -> float:
        return model.iteration / self.iterations

    def score(self, model: Any, index: int, record: None) -> Result:
        curve = model.learning_curve()
        errors = curve.columns[curve.score]
        if len(errors) != model.iteration // CURVE_WINDOW:
            raise ValueError(f"a sweep judges a learning curve with one point for every {CURVE_WINDOW:,} samples")
        first = self.judged_from
        before = slice(max(2 * first - len(errors), 0), max(first, 1))  # as long a stretch as the final phase
        return {
            "errors": errors[first:].tolist(),
            "error_before": float(errors[before].mean()),
            f"{curve.size}_before": int(curve.columns[curve.size][before][-1]),
        }

    def test_data(self, model: Any, index: int) -> tuple[Any, Array]:
        """Return fresh samples without noise, shaped as `predict` takes and gives them."""
        X, Z = self.sampled.draw(block_random(model.seed, 0, _TEST_STREAM), BLOCK)
        y = self.sampled.values(X, Z, self.probe.n_outputs)
        inputs = X if Z is None else (X, Z)
        return inputs, y[:, 0] if self.probe.n_outputs == 1 else y

    def conclusions(self, means: Result, numbers: list[Result]) -> Result:
        found: Result = {"learned": means["worst_error"] < self.params.target_error}
        if self.n_min:
            found["optimal_volume"] = 1 / self.n_min
            found["population_factor"] = self.params.population_size / self.n_min
            found["macroclassifier_factor"] = means[self.kind.size] / self.n_min
        return found

    def estimate(self) -> float | None:
        # A noisy function's estimate would differ each time, and a resumed search take another path.
        if self.probe.outcome == "noisy" or self.probe.n_predictor_inputs:
            return None
        n_min = self.n_min
        if n_min is None:  # to two digits, so that every machine starts from the same size
            n_min = self._minimal_population(self._structure(), digits=2)
        return self.learner.estimate(self.params, self.preset, n_min, self.n_inputs)

    def _structure(self) -> float:
        low, high = self.sampled.ends

        def values(unit: Array) -> Array:
            return self.sampled.values(low + unit * (high - low), None, self.probe.n_outputs)

        with contextlib.suppress(Exception, SystemExit):  # the runs will report it
            return interruptibly(lambda: theory.integrated_structure(values, self.n_inputs, side=0.05))
        return 0.0


class FunctionKind(CellKind):
    subject = "function"
    learns = "a function"
    task_class = FunctionTask
    defaults = {
        "function": "linear",
        "dim": 2,
        "gradient": None,
        "n_min": None,
        "frequency": None,
        "input_range": None,
        "sampler": None,
        "noise": 0.0,
        "iterations": 500_000,
        "condensation": 0.1,
    }
    own_axes = {"function": swept_functions, "sampler": swept_samplers, "input_range": swept_ranges}
    length = "iterations"
    implied = ("gradient", "n_min")
    criterion = "worst_error < target_error"
    harder_when_larger = ("dim", "gradient", "n_min", "frequency", "noise")
    limits = {"error": (0, np.inf)}
    plotted = ("error",)
    axes = ("population_size", "n_min", "gradient", "frequency")

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner)
        before = ("error_before", f"{self.size}_before")
        self.measured = (*learner.findings, *before, "error", "worst_error")
        self.findings = (*self.measured, "learned", "optimal_volume", "population_factor", "macroclassifier_factor")
        self.spread = ("error", *learner.findings)
        self.details = ("volume", *before, "optimal_volume")

    def numbers(self, result: Result, is_compared: bool = False) -> Result:
        errors = result["errors"]
        return super().numbers(result | {"error": float(np.mean(errors)), "worst_error": errors}, is_compared)

    def arguments_of(self, subject: Code) -> Settings:
        named = [own for own in parameters_of(subject) if own.kind in (own.POSITIONAL_OR_KEYWORD, own.KEYWORD_ONLY)]
        return {own.name: None if own.default is own.empty else own.default for own in named}

    def subject_settings(self, identity: Result, recipe: Result) -> Result:
        function = json.loads(identity["function"])
        settings = {"function": function["name"]}
        settings |= {name: function[name] for name in _NAMED_ARGUMENTS if name in function}
        settings |= {ARGUMENT + name: value for name, value in function.get("arguments", {}).items()}
        settings |= {name: identity[name] for name in ("dim", "iterations", "noise", "sampler") if name in identity}
        if "input_range" in identity:
            settings["input_range"] = InputRange(*identity["input_range"]).label
        return settings

    def replay_settings(self, identity: Result, recipe: Result) -> Result:
        name = str(json.loads(identity["function"])["name"])
        judged = 1 - identity["judged_from"] * CURVE_WINDOW / identity["iterations"]
        return {
            "function": name if name in BUILT_IN_FUNCTIONS else None,
            "input_range": [identity["input_range"]] if "input_range" in identity else None,
            "condensation": judged if "condensation_start" in identity["params"] else 0,
        }
