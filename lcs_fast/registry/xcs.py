"""XCS as the outer layers know it."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from lcs_fast._store.defaults import XCS_DEFAULTS
from lcs_fast.problems import Maze
from lcs_fast.registry.learner import Learner
from lcs_fast.xcs import ALGORITHM_VERSION, XCS, XCSParams, replaces_the_ga


class XCSLearner(Learner):
    name = "xcs"
    engine = XCS
    parameters = XCSParams
    presets = {"default": XCSParams, "paper": XCSParams.paper, "maze": XCSParams.maze}
    subject = "problem"
    findings = {"macroclassifiers": lambda model: model.macroclassifiers}
    version = ALGORITHM_VERSION
    frozen_defaults = XCS_DEFAULTS
    derived = {"reward": "a problem with other rewards"}
    searched = "population_size"

    def warm_up(self) -> None:
        X = np.random.default_rng(0).random((300, 2)).round()
        for condition in ("ternary", "rectangle"):
            params = XCSParams(population_size=50, condition=condition, predictor="linear_nlms", generalise_late=True)
            model = XCS(params, 2, seed=0)
            model.learn(X, X[:, 0])
            copy.copy(model).predict(X)

    def make_params(self, settings: Mapping[str, Any]) -> XCSParams:
        problem = settings["problem"].value
        usual = {"preset": "maze"} if isinstance(problem, Maze) else {}
        # The baseline of an operator must evolve too, or the comparison would be of more than that operator.
        evolves = any(map(replaces_the_ga, settings.get("all_operators", ())))
        return super().make_params({**usual, **settings}).for_problem(problem, evolves)

    def evidence(self, params: XCSParams) -> dict[str, str]:
        # Earlier releases rounded such runs' updates differently.
        return {} if params.averaging else {"without_averaging": "2"}
