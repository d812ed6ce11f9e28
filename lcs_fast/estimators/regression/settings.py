"""The estimator's arguments, checked, and the engine that follows from them."""

import math
from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.checks import one_of, real_number, whole_number
from lcs_fast.estimators.regression.inputs import Inputs
from lcs_fast.estimators.regression.targets import TargetScale
from lcs_fast.xcsf import XCSF, XCSFParams

_SMALLEST_TARGET_ERROR = 0.001  # in standard deviations of y
MOST_MODELS = 200


@dataclass(frozen=True)
class Settings:
    """None stands for "auto"."""

    engine: dict[str, Any]  # the fields of `XCSFParams` that the user chose
    target_error: float | None  # in y's units
    n_iterations: int | None
    early_stopping: bool
    validation_fraction: float
    condensation: float
    max_models: int | None
    extrapolate: bool
    drop_outliers: bool

    @classmethod
    def of(cls, model: Any, changes: dict[str, Any]) -> Self:
        engine = {"condition": model.condition, "predictor": model.predictor}
        engine |= {} if model.population_size == "auto" else {"population_size": model.population_size}
        XCSFParams(**engine | changes)
        return cls(
            engine | changes,
            None if model.target_error == "auto" else real_number("target_error", model.target_error, "(0, inf)"),
            None if model.n_iterations == "auto" else whole_number("n_iterations", model.n_iterations, 1, 10**12),
            one_of("early_stopping", model.early_stopping, (True, False)),
            real_number("validation_fraction", model.validation_fraction, "(0, 1)"),
            real_number("condensation", model.condensation, "[0, 100]"),
            None if model.max_models is None else whole_number("max_models", model.max_models, 1, MOST_MODELS),
            one_of("extrapolate", model.extrapolate, (True, False)),
            one_of("drop_outliers", model.drop_outliers, (True, False)),
        )

    @property
    def most_terms(self) -> int:
        """In a local model, since an iteration's cost grows with the square of its features."""
        return 8 if self.engine["predictor"] == "quadratic_rls" else 18

    @property
    def follows_noise(self) -> bool:
        return self.target_error is None and "target_error" not in self.engine

    def new_engine(self, inputs: Inputs, targets: TargetScale, rows: int, noise: float, seed: int) -> XCSF:
        n = len(inputs.axes)
        defaults: dict[str, Any] = {
            "population_size": min(max(rows // 2, 1500), 3000),
            "target_error": self.target_error * (1 / targets.scale).sum() if self.target_error else target_for(noise),
            # A new rule should cover a fair share of the rows in any dimension, and distances grow with sqrt(n).
            "min_stretch": 0.1 * math.sqrt(n),
            "cover_stretch": 0.2 * math.sqrt(n),
            "cover_shift": 0.9,  # or a stored model would hold training rows as its centres
            "rls_scale": 100.0,
            # Rows repeat, so judge rules on many of them, and then vary them boldly.
            "beta": 0.05,
            "nu": 10.0,
            "mutation_rate": 0.35,
            "closest_matching": False,  # a batch fit needs regions that overlap, after condensation too
        }
        sizes = {"n_outputs": len(targets.scale), "n_predictor_inputs": len(inputs.terms)}
        engine = XCSF(XCSFParams(**defaults | self.engine), n, **sizes, seed=seed)  # type: ignore[arg-type]
        # Its warnings give advice about the other settings.
        engine.warns = bool(self.engine.keys() - {"condition", "predictor", "population_size"})
        return engine


def target_for(noise: float) -> float:
    """To two digits, so that rounding on another machine cannot matter."""
    return max(float(f"{noise:.2g}"), _SMALLEST_TARGET_ERROR)
