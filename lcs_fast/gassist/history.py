"""The record of a run."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Shape
from lcs_fast.model import LearningCurve

# The columns of a run's record, which has a row for each generation.
N_COLUMNS = 4
ACCURACY, RULES, MEAN_RULES, SECONDS = range(N_COLUMNS)

PerGeneration = Annotated[Array, Shape("generations")]


@dataclass(frozen=True, eq=False)
class History:
    """How a run went, with one entry per generation in each array. Refinement's follow, and end at the result.

    Attributes
    ----------
    accuracy : array of float
        The best list's accuracy on the generation's window.
    rules : array of int
        The best list's alive rules: those that decide a row of the window.
    mean_rules : array of float
        The population's mean length.
    seconds : array of float
        The time since the first generation began. Generations run in chunks, within which it is interpolated.
    """

    accuracy: PerGeneration
    rules: PerGeneration
    mean_rules: PerGeneration
    seconds: PerGeneration

    def learning_curve(self) -> LearningCurve:
        """Return the best list's accuracy and size in each generation."""
        return LearningCurve(
            columns={"generation": np.arange(1, len(self.rules) + 1), "accuracy": self.accuracy, "rules": self.rules},
            score="accuracy",
            size="rules",
            labels={"accuracy": "the best list's accuracy in training", "rules": "rules of the best list"},
        )
