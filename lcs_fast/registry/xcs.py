"""XCS as the outer layers know it."""

from collections.abc import Mapping
from typing import Any

from lcs_fast._store.defaults import XCS_DEFAULTS
from lcs_fast.problems import Maze
from lcs_fast.registry.learner import Learner
from lcs_fast.xcs import ALGORITHM_VERSION, XCS, XCSParams


class XCSLearner(Learner):
    name = "xcs"
    engine = XCS
    parameters = XCSParams
    presets = {"default": XCSParams, "maze": XCSParams.maze}
    subject = "problem"
    findings = {"macroclassifiers": lambda model: model.macroclassifiers}
    version = ALGORITHM_VERSION
    rewarded = True  # MOVED
    frozen_defaults = XCS_DEFAULTS
    derived = {"reward": "a problem with other rewards"}
    searched = "population_size"

    def make_params(self, settings: Mapping[str, Any]) -> XCSParams:
        problem = settings["problem"].value
        usual = {"preset": "maze"} if isinstance(problem, Maze) else {}
        if problem.input_range is not None:
            usual["condition"] = "rectangle"
        return super().make_params({**usual, **settings})
