"""XCSF as the outer layers know it."""

import contextlib
import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from lcs_fast._store.defaults import XCSF_DEFAULTS
from lcs_fast.michigan import MOST_RLS_INPUTS, SHAPES, fragile_settings
from lcs_fast.problems import oblique_sine
from lcs_fast.registry.learner import Learner
from lcs_fast.xcsf import ALGORITHM_VERSION, XCSF, XCSFParams

# The multiples of N_min at which searches usually end.
_PAPER_OVERHEAD = 17.57
_LEAN_OVERHEAD = 6.5


class XCSFLearner(Learner):
    name = "xcsf"
    engine = XCSF
    parameters = XCSFParams
    presets = {"paper": XCSFParams.paper, "lean": XCSFParams.lean, "default": XCSFParams, "aligned": XCSFParams.aligned}
    subject = "function"
    findings = {
        "macroclassifiers": lambda model: model.macroclassifiers,
        "volume": lambda model: model.population.mean_volume(),
        "clipped_volume": lambda model: model.population.mean_volume(clipped=True),
    }
    version = ALGORITHM_VERSION
    estimator = "XCSFRegressor"
    parts = "local models"
    frozen_defaults = XCSF_DEFAULTS
    derived = {"condensation_start": "condensation, the share of the iterations"}
    searched = "population_size"

    def count_parts(self, estimator: Any) -> int:
        return estimator.n_models_

    def warm_up(self) -> None:
        X = np.random.default_rng(0).random((100, 2))
        params = XCSFParams.lean(population_size=50, predictor="linear_nlms", condensation_start=50, compaction=True)
        model = XCSF(params, 2, seed=0)
        model.learn(X, X.sum(axis=1))
        model.predict(X)
        for n_inputs in range(1, MOST_RLS_INPUTS + 1):
            XCSF(XCSFParams(population_size=50), n_inputs, seed=0).learn(np.zeros((1, n_inputs)), 0.0)
        XCSF(XCSFParams.aligned(population_size=50), 2, seed=0).learn_function(oblique_sine, 3000)
        with contextlib.suppress(ImportError):  # the regressor needs an extra
            self.estimator_class()(population_size=50, n_iterations=100, random_state=0).fit(X, X[:, 0])

    def make_params(self, settings: Mapping[str, Any]) -> XCSFParams:
        params = super().make_params(settings)
        if not params.pruned_share or "pruning_iterations" in settings:
            return params
        within_final_phase = round(0.8 * settings["condensation"] * settings["iterations"])
        return dataclasses.replace(params, pruning_iterations=max(within_final_phase, 1))

    def evidence(self, params: XCSFParams) -> dict[str, str]:
        # Stores of format 1 hold such runs from before their safeguards.
        return {"safeguards": "1"} if fragile_settings(params) else {}

    def estimate(self, params: XCSFParams, preset: str | None, n_min: float, n_inputs: int) -> float:
        if SHAPES[params.condition].rotates or params.predictor != "constant":
            n_min **= 1 / n_inputs  # aligned structure makes the growth linear (section 7)
        return (_LEAN_OVERHEAD if preset == "lean" else _PAPER_OVERHEAD) * n_min

    def theory(self, result: str, row: Mapping[str, Any]) -> dict[str, float]:
        n_min = row.get("n_min")
        if not n_min or result not in (self.searched, "macroclassifiers"):
            return {}
        lines = {"theory: N_min": n_min}
        if result == self.searched:
            lines[f"{_PAPER_OVERHEAD} N_min (Stalph et al. 2012)"] = _PAPER_OVERHEAD * n_min
        return lines
