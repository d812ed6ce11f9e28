"""Warnings about runs that go on without learning."""

import warnings
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast.michigan.predictors.dispatch import KINDS
from lcs_fast.michigan.watching import CALLERS_LEVEL, CoveringWatch
from lcs_fast.xcsf.params import XCSFParams

_ABSURD = 1e4  # an error of this many times the largest target
_COVERING = (
    "samples matched no classifier, so XCSF covers instead of learning. Raise min_stretch (1 spans the input range "
    "for rectangles, sqrt(n_inputs) for the other shapes) or population_size."
)


def covering_watch(params: XCSFParams, counters: Any) -> CoveringWatch:
    return CoveringWatch(params.population_size, counters, _COVERING)


class DivergenceWatch:
    """Warns, once, if errors dwarf the targets despite the safeguards. `scale` is that of earlier targets."""

    def __init__(self, params: XCSFParams, scale: float = 0.0) -> None:
        self._params, self._scale, self._watching = params, scale, KINDS[params.predictor].has_offset

    def look_at(self, targets: Array, errors: Array) -> None:
        if not self._watching:
            return
        self._scale = max(self._scale, abs(targets).max())
        if (worst := errors.max()) > _ABSURD * self._scale * targets.shape[1] > 0:
            self._watching = False
            names = ["offset", *["rls_scale", "rls_forgetting"] * KINDS[self._params.predictor].has_gains]
            settings = ", ".join(f"{name}={getattr(self._params, name):g}" for name in names)
            warnings.warn(
                f"XCSF's local models are unstable with {settings}: an error reached {worst:.3g}, for targets up to "
                f"{self._scale:.3g}. Move them towards their defaults, and scale any predictor_inputs to about 1.",
                RuntimeWarning,
                stacklevel=CALLERS_LEVEL,
            )
