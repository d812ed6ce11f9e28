"""GAssist as the outer layers know it."""

import math
from typing import Any

from lcs_fast._base.checks import whole_number
from lcs_fast._base.operators import Operators
from lcs_fast._store.defaults import GASSIST_DEFAULTS
from lcs_fast._store.migrations.gassist import upgrade_params
from lcs_fast.gassist import ALGORITHM_VERSION, REFINEMENT_VERSION, GAssist, GAssistParams
from lcs_fast.registry.learner import Learner


class GAssistLearner(Learner):
    name = "gassist"
    engine = GAssist
    parameters = GAssistParams
    presets = {"paper": GAssistParams.paper, "keel": GAssistParams.keel, "tuned": GAssistParams.tuned}
    subject = "data"
    findings = {
        "rules": lambda model: model.n_rules,
        "generations": lambda model: model.generation,
        "population_rules": lambda model: float(model.history.mean_rules.mean()) if model.generation else None,
    }
    version = ALGORITHM_VERSION
    estimator = "GAssistClassifier"
    classifies = True
    frozen_defaults = GASSIST_DEFAULTS
    length = "n_generations"
    medians = ("generations",)
    harder_when_larger = ("n_strata",)

    def warm_up(self) -> None:
        params = GAssistParams.tuned(population_size=10, n_generations=2, refinement_edits=2)
        GAssist(params, seed=0).fit([[0], [1]], [0, 1])

    def limits(self, params: GAssistParams) -> dict[str, tuple[float, float]]:
        rules = (1, params.max_rules or math.inf)
        return super().limits(params) | {"rules": rules, "generations": (0, params.n_generations)}

    def stored_params(self, changed: dict[str, Any]) -> dict[str, Any]:
        return super().stored_params(upgrade_params(changed))

    def versions(self, params: GAssistParams) -> dict[str, int]:
        versions = super().versions(params)
        if params.refinement_edits or params.grids == "supervised":
            versions["refinement"] = REFINEMENT_VERSION
        return versions

    def check_on_table(self, params: GAssistParams, operators: Operators | None, name: str, n_rows: int) -> None:
        whole_number(f"n_strata for {name}", params.n_strata, 1, n_rows)
        if operators:  # only a fit compiles them
            GAssist(GAssistParams.paper(n_generations=1), seed=0, operators=operators).fit([[0], [1]], [0, 1])
