"""What a model keeps in order to align its conditions: its latest samples, and the directions found in them."""

import dataclasses
from typing import Any, NamedTuple, Self

import numpy as np

from lcs_fast._base.arrays import Array, shaped_like
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast.michigan.predictors.dispatch import KINDS
from lcs_fast.michigan.straightening import Frame
from lcs_fast.xcsf.directions import LEAST_SCALE, Directions, improved
from lcs_fast.xcsf.params import XCSFParams

MEMORY = 2**15  # samples
_FIRST_ESTIMATE = 2**11


class Alignment(NamedTuple):
    memory: Array  # sample t has row t mod MEMORY, with its inputs and then its targets. No rows if nothing aligns
    directions: Directions
    estimated_at: int

    @classmethod
    def new(cls, params: XCSFParams, n_inputs: int, n_outputs: int) -> Self:
        aligns = params.alignment and n_inputs > 1
        return cls(np.zeros((MEMORY * aligns, n_inputs + n_outputs)), Directions.unknown(n_inputs * aligns), 0)

    @property
    def next_estimate(self) -> int:
        """The gaps double until the memory is full, and from then on each estimate sees new samples only."""
        return self.estimated_at + min(max(self.estimated_at, _FIRST_ESTIMATE), MEMORY) if len(self.memory) else 2**63

    def estimated(self, params: XCSFParams, iteration: int, centred: bool) -> Self:
        X, Y = np.hsplit(self.memory[:iteration], [len(self.directions.axes)])
        found = improved(self.directions, X, Y, detrend=centred and KINDS[params.predictor].has_offset)
        return self._replace(directions=found, estimated_at=iteration)

    @property
    def frame(self) -> Frame:
        return Frame(self.directions.active, self.directions.axes, self.directions.length / self.directions.scales)

    def exported(self, iteration: int) -> dict[str, Any] | None:
        parts = {"memory": self.memory[:iteration].copy(), "estimated_at": self.estimated_at}
        return parts | dataclasses.asdict(self.directions) if len(self.memory) else None

    def imported(self, saved: Any, iteration: int) -> Self:
        """For a new one. It trusts nothing."""
        if not len(self.memory):
            return self
        like = {"memory": self.memory[:iteration], **vars(self.directions)}
        memory, axes, scales, evidence = arrays = [
            shaped_like(name, saved[name], like[name]).copy() for name in ("memory", "axes", "scales", "evidence")
        ]
        sound = all((abs(array) <= 1e100).all() for array in arrays) and np.allclose(axes @ axes.T, np.eye(len(axes)))
        if not (sound and scales[0] == 1 and (np.diff(scales, append=LEAST_SCALE) <= 0).all()):
            raise ValueError("the samples or directions of its alignment are impossible")
        self.memory[:iteration] = memory
        length, looks = real_number("length", saved["length"], "[1e-6, 1e3]"), whole_number("looks", saved["looks"], 0)
        at = whole_number("estimated_at", saved["estimated_at"], 0, iteration)
        return self._replace(directions=Directions(axes, scales, length, evidence, looks), estimated_at=at)
