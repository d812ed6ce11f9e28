"""Safeguards for the settings at which rounding would ruin a local model. Other settings run untouched."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.michigan.predictors import PREDICTORS

if TYPE_CHECKING:
    from lcs_fast.michigan.params import LocalModelParams, Settings

_SMALLEST_OFFSET = 1e-30  # covering divides by it
_STRONG_FORGETTING = 0.9
_STRONGEST_FORGETTING = 0.01  # each step multiplies the rounding errors in V by 1/λ
_LARGEST_GAIN = 1e6  # under strong forgetting; Vφ is then still exact to about eight digits
_LARGEST_SPREAD = 1e15  # of φᵀVφ, beside which λ still counts


def _offset_swamps(params: "LocalModelParams") -> bool:
    return params.rls_scale * params.offset**2 > _LARGEST_SPREAD


def offset_gain(params: "LocalModelParams") -> float:
    return min(params.rls_scale, 1e12) / params.offset**2 if _offset_swamps(params) else params.rls_scale


def initial_gains(settings: "Settings", size: int) -> Array:
    """Return the matrix V of a new classifier."""
    return np.diag(np.where(np.arange(size), settings.rls_scale, settings.offset_gain))


def fragile_settings(params: "LocalModelParams") -> list[str]:
    """Return the names of the parameters whose values call for a safeguard."""
    kind = PREDICTORS[params.predictor]
    swamps = kind.has_gains and _offset_swamps(params)
    fragile = {
        "rls_forgetting": kind.has_gains and params.rls_forgetting < _STRONG_FORGETTING,
        "rls_scale": swamps,
        "offset": swamps or (kind.has_offset and 0 < params.offset < _SMALLEST_OFFSET),
    }
    return [name for name, applies in fragile.items() if applies]


def safeguards(params: "LocalModelParams", centred: bool) -> dict[str, Any]:
    """Return the `Settings` that keep the local models sound."""
    return {
        "offset": params.offset if params.offset >= _SMALLEST_OFFSET else 0.0,
        "rls_forgetting": max(params.rls_forgetting, _STRONGEST_FORGETTING),
        "watch_gains": params.rls_forgetting < 1 or not centred or params.rls_scale * max(params.offset, 1) ** 2 > 1e9,
        "offset_gain": offset_gain(params),
        "largest_gain": _LARGEST_GAIN if params.rls_forgetting < _STRONG_FORGETTING else math.inf,
    }
