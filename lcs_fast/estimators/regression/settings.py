"""The estimator's arguments, checked, and the empty model that follows from them."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from lcs_fast._base.checks import one_of, real_number, whole_number
from lcs_fast._base.operators import Operators
from lcs_fast.estimators.regression.input_encoding import InputEncoding
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.targets import TargetScale
from lcs_fast.xcsf import XCSF, XCSFParams

if TYPE_CHECKING:
    from lcs_fast.estimators.regressor import XCSFRegressor

_SMALLEST_TARGET_ERROR = 0.001  # in standard deviations of y
_MOST_MODELS = 200


class Settings:
    """An `XCSFRegressor`'s arguments, with None for "auto". `engine` has the fields of `XCSFParams` that it chose."""

    target_error: float | None = None  # in y's units
    n_iterations: int | None = None
    max_models: int | None = None

    def __init__(self, model: "XCSFRegressor", changes: dict[str, Any], operators: Operators) -> None:
        self.operators = operators
        self.engine: dict[str, Any] = {"condition": model.condition, "predictor": model.predictor}
        if model.population_size != "auto":
            self.engine["population_size"] = model.population_size
        self.engine |= changes
        if XCSFParams(**self.engine).replay:  # the constructor refuses bad ones
            raise ValueError("XCSFRegressor takes no replay, since its model would then hold training rows: use XCSF")
        if model.target_error != "auto":
            self.target_error = real_number("target_error", model.target_error, "(0, inf)")
        if model.n_iterations != "auto":
            self.n_iterations = whole_number("n_iterations", model.n_iterations, 1, 10**12)
        if model.max_models is not None:
            self.max_models = whole_number("max_models", model.max_models, 1, _MOST_MODELS)
        self.validation_fraction = real_number("validation_fraction", model.validation_fraction, "(0, 1)")
        self.condensation = real_number("condensation", model.condensation, "[0, 100]")
        self.extrapolate: bool = one_of("extrapolate", model.extrapolate, (True, False))
        self.drop_outliers: bool = one_of("drop_outliers", model.drop_outliers, (True, False))
        self.screening: bool = one_of("screening", model.screening, (True, False))
        self.threads = 1 if model.n_jobs is None else model.n_jobs
        self.verbose = model.verbose
        self.follows_noise = self.target_error is None and "target_error" not in changes
        # An iteration's cost grows with the square of a local model's weights.
        self.most_terms = 8 if self.engine["predictor"] == "quadratic_rls" else 18

    def new_mixture(self, inputs: InputEncoding, targets: TargetScale, rows: Rows, noise: float, seed: int) -> Mixture:
        """Return a model for scaled `rows` that has learned nothing yet."""
        n_axes = len(inputs.axes)
        n_outputs = len(targets.scale)
        target_error = self.target_error * (1 / targets.scale).sum() if self.target_error else target_error_for(noise)
        defaults: dict[str, Any] = {
            "population_size": min(max(len(rows) // 2, 1500), 3000),
            "target_error": target_error,
            # A new rule should cover a fair share of the rows in any dimension, and distances grow with sqrt(n).
            "min_stretch": 0.07 * math.sqrt(n_axes),
            "cover_stretch": 0.14 * math.sqrt(n_axes),
            "cover_shift": 0.9,  # or a stored model would hold training rows as its centres
            "theta_ga": 15.0,  # the joint fit makes the final models, so an iteration is there to breed regions
            "rls_scale": 100.0,
            # Rows repeat, so judge rules on many of them, and then vary them boldly.
            "beta": 0.05,
            "nu": 10.0,
            "mutation_rate": 0.35,
            "closest_matching": False,  # a batch fit needs regions that overlap, after condensation too
        }
        params = XCSFParams(**defaults | self.engine)
        engine = XCSF(
            params,
            n_axes,
            n_outputs=n_outputs,
            n_predictor_inputs=len(inputs.terms),
            seed=seed,
            operators=self.operators,
        )
        # Its warnings give advice about the other settings.
        engine.warns = bool(self.engine.keys() - {"condition", "predictor", "population_size"})
        mixture = Mixture(engine, inputs, targets, np.zeros((2, n_outputs)), np.zeros((0, n_outputs)))
        mixture.widen_target_range(rows)
        return mixture


def target_error_for(noise: float) -> float:
    """Return ε0, to two digits, so that rounding on another machine cannot matter."""
    return max(float(f"{noise:.2g}"), _SMALLEST_TARGET_ERROR)
