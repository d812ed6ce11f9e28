"""What a model keeps in order to align its conditions: its latest samples, and the directions found in them."""

import dataclasses
from typing import Any, NamedTuple, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast.michigan import PREDICTORS
from lcs_fast.michigan.params import Settings
from lcs_fast.michigan.storage import check_rows
from lcs_fast.xcsf.directions import LEAST_SCALE, Directions, improved
from lcs_fast.xcsf.params import XCSFParams
from lcs_fast.xcsf.straightening import Frame

MEMORY = 2**15  # samples
_FIRST_ESTIMATE = 2**11


class Alignment(NamedTuple):
    memory: Array  # sample t has row t mod MEMORY, with its inputs and then its targets. No rows if nothing aligns
    directions: Directions
    estimated_at: int

    @classmethod
    def new(cls, params: Settings) -> Self:
        n = params.n_inputs if params.alignment and params.n_inputs > 1 else 0
        return cls(np.zeros((MEMORY if n else 0, n + params.n_outputs)), Directions.unknown(n), 0)

    @property
    def next_estimate(self) -> int:
        """The gaps double until the memory is full, and from then on each estimate sees new samples only."""
        return self.estimated_at + min(max(self.estimated_at, _FIRST_ESTIMATE), MEMORY) if len(self.memory) else 2**63

    def estimated(self, params: XCSFParams, iteration: int, centred: bool) -> Self:
        X, Y = np.hsplit(self.memory[:iteration], [len(self.directions.axes)])
        found = improved(self.directions, X, Y, detrend=centred and PREDICTORS[params.predictor].has_offset)
        return self._replace(directions=found, estimated_at=iteration)

    @property
    def frame(self) -> Frame:
        return Frame(self.directions.active, self.directions.axes, self.directions.length / self.directions.scales)

    def exported(self, iteration: int) -> dict[str, Any] | None:
        parts = {"memory": self.memory[:iteration].copy(), "estimated_at": self.estimated_at}
        return parts | dataclasses.asdict(self.directions) if len(self.memory) else None

    def imported(self, saved: Any, iteration: int) -> Self:
        """Return this new alignment with what `exported` gave, after checking that."""
        if not len(self.memory):
            return self
        like = {"memory": self.memory[:iteration], **vars(self.directions)}
        memory, axes, scales, evidence = (
            check_rows(name, saved[name], like[name], -1e100, 1e100).copy()
            for name in ("memory", "axes", "scales", "evidence")
        )
        sound = np.allclose(axes @ axes.T, np.eye(len(axes)))
        if not (sound and scales[0] == 1 and (np.diff(scales, append=LEAST_SCALE) <= 0).all()):
            raise ValueError("the samples or directions of its alignment are impossible")
        self.memory[:iteration] = memory
        length = real_number("length", saved["length"], "[1e-6, 1e3]")
        looks = whole_number("looks", saved["looks"], 0)
        at = whole_number("estimated_at", saved["estimated_at"], 0, iteration)
        return self._replace(directions=Directions(axes, scales, length, evidence, looks), estimated_at=at)
