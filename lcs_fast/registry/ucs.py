"""UCS as the outer layers know it."""

import copy
from dataclasses import replace

import numpy as np

from lcs_fast._base.operators import Operators
from lcs_fast._store.defaults import UCS_DEFAULTS
from lcs_fast.registry.learner import Learner
from lcs_fast.ucs import ALGORITHM_VERSION, UCS, UCSParams


class UCSLearner(Learner):
    name = "ucs"
    engine = UCS
    parameters = UCSParams
    presets = {"default": UCSParams, "paper": UCSParams.paper, "exstracs": UCSParams.exstracs}
    subject = "data"
    findings = {"macroclassifiers": lambda model: model.macroclassifiers}
    version = ALGORITHM_VERSION
    estimator = "UCSClassifier"
    classifies = True
    frozen_defaults = UCS_DEFAULTS
    length = "n_iterations"

    def warm_up(self) -> None:
        X = np.eye(2)
        model = copy.copy(UCS(UCSParams.exstracs(n_iterations=10), seed=0).fit(X, [0, 1]))
        model.predict(X)
        model.match_sets(X)

    def check_on_table(self, params: UCSParams, operators: Operators | None, name: str, n_rows: int) -> None:
        if operators:  # only a fit compiles them
            UCS(replace(params, n_iterations=1), seed=0, operators=operators).fit([[0], [1]], [0, 1])
