"""A population's outputs, their derivatives and its match sets, for inputs `x` in the unit cube's coordinates."""

from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.inputs import kernel_array
from lcs_fast.xcsf.loop import match_rows, predict_rows

_SMALL_STEP = 2.0**-17  # balances rounding against curvature


def predictions(core: Core, x: Array, z: Array) -> Array:
    """Return the outputs, (rows, outputs). `z` holds the local models' inputs."""
    out = np.empty((len(x), core.classifiers.params.n_outputs))
    core.predict(predict_rows, x, z, out)
    return out


def jacobians(core: Core, x: Array, z: Array) -> Array:
    """Return central differences in `z` alone, so that the mixture stays the same, as (rows, outputs, inputs)."""
    rows, n = z.shape
    # They are exact for the built-in models, whose degree is at most 2, and a long step rounds least.
    steps = np.maximum(abs(z), 1)[:, :, None] * (_SMALL_STEP if core.operators.predict else 1)
    repeated = x.repeat(n, axis=0)
    above, below = (
        predictions(core, repeated, kernel_array((z[:, None] + move * np.eye(n)).reshape(-1, n)))
        for move in (steps, -steps)
    )
    return ((above - below).reshape(rows, n, above.shape[1]) / (2 * steps)).transpose(0, 2, 1)


def match_sets(core: Core, x: Array) -> Any:
    """Return a sparse array (rows, macroclassifiers), with 1 for the classifiers that are mixed at each row."""
    from scipy.sparse import csr_array

    positions = np.cumsum(core.classifiers.numerosity > 0, dtype=np.int32) - 1
    shape = len(x), core.counters.macroclassifiers
    slots = np.empty(shape[0] * shape[1], np.int32)
    starts = np.zeros(len(x) + 1, np.int32)
    core.predict(match_rows, x, slots, starts)
    columns = positions[slots[: starts[-1]]]
    return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=shape)
