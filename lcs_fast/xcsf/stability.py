"""Safeguards for the settings at which rounding would ruin a local model. Other settings run untouched."""

import math
import warnings
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast.xcsf.params import XCSFParams

_SMALLEST_OFFSET = 1e-30  # covering divides by it
_STRONG_FORGETTING = 0.9
_STRONGEST_FORGETTING = 0.01  # each step multiplies the rounding errors in V by 1/λ
_LARGEST_GAIN = 1e6  # under strong forgetting; Vφ is then still exact to about eight digits
_LARGEST_SPREAD = 1e15  # of φᵀVφ, beside which λ still counts
_ABSURD = 1e4  # an error of this many times the largest target


def _offset_swamps(params: XCSFParams) -> bool:
    return params.rls_scale * params.offset**2 > _LARGEST_SPREAD


def offset_gain(params: XCSFParams) -> float:
    return min(params.rls_scale, 1e12) / params.offset**2 if _offset_swamps(params) else params.rls_scale


def fragile_settings(params: XCSFParams) -> list[str]:
    rls = params.predictor.endswith("rls")
    fragile = {
        "rls_forgetting": rls and params.rls_forgetting < _STRONG_FORGETTING,
        "rls_scale": rls and _offset_swamps(params),
        "offset": (rls and _offset_swamps(params))
        or (params.predictor != "constant" and 0 < params.offset < _SMALLEST_OFFSET),
    }
    return [name for name, applies in fragile.items() if applies]


def safeguards(params: XCSFParams, centred: bool) -> dict[str, Any]:
    """Fields of `XCSFSettings`."""
    return {
        "offset": params.offset if params.offset >= _SMALLEST_OFFSET else 0.0,
        "rls_forgetting": max(params.rls_forgetting, _STRONGEST_FORGETTING),
        "watch_gains": params.rls_forgetting < 1 or not centred or params.rls_scale * max(params.offset, 1) ** 2 > 1e9,
        "offset_gain": offset_gain(params),
        "largest_gain": _LARGEST_GAIN if params.rls_forgetting < _STRONG_FORGETTING else math.inf,
    }


class DivergenceWatch:
    """Warns, once, if errors dwarf the targets despite the safeguards."""

    def __init__(self, params: XCSFParams) -> None:
        self._params, self._watching = params, params.predictor != "constant"
        self.scale = 0.0  # the largest target so far

    def look_at(self, targets: Array, errors: Array) -> None:
        if not self._watching:
            return
        self.scale = max(self.scale, abs(targets).max())
        if (worst := errors.max()) > _ABSURD * self.scale * targets.shape[1] > 0:
            self._watching = False
            names = ["offset", *(["rls_scale", "rls_forgetting"] if self._params.predictor.endswith("rls") else [])]
            settings = ", ".join(f"{name}={getattr(self._params, name):g}" for name in names)
            warnings.warn(
                f"XCSF's local models are unstable with {settings}: an error reached {worst:.3g}, for targets up to "
                f"{self.scale:.3g}. Move them towards their defaults, and scale any predictor_inputs to about 1.",
                RuntimeWarning,
                stacklevel=5,
            )
