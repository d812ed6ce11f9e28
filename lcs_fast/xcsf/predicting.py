"""A population's outputs and their derivatives."""

from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.michigan.allocation import Core
from lcs_fast.michigan.inputs import FARTHEST_INPUT, Spaces, kernel_array
from lcs_fast.michigan.model import in_pieces
from lcs_fast.xcsf.loop import match_rows, predict_rows

_SMALL_STEP = 2.0**-17  # balances rounding against curvature


def predictions(core: Core, spaces: Spaces, inputs: Array, own_inputs: Array | None, threads: int) -> Array:
    out = np.empty((len(inputs), spaces.n_outputs))

    def fill(rows: slice) -> None:
        core.predict(predict_rows, *_seen(spaces, inputs, own_inputs, rows), out[rows])

    in_pieces(fill, len(inputs), _genes(core), threads)
    return out


def match_sets(core: Core, points: Array) -> Any:
    """Sparse (points, macroclassifiers): 1 for those whose predictions are mixed at each point of the unit cube."""
    from scipy.sparse import csr_array

    living = core.state.classifiers.numerosity > 0
    positions, members, sizes = np.cumsum(living, dtype=np.int32) - 1, [], []

    def fill(rows: slice) -> None:
        piece = kernel_array(points[rows])
        slots, ends = np.empty(len(piece) * len(living), np.int32), np.empty(len(piece), np.int64)
        core.predict(match_rows, piece, slots, ends)
        members.append(positions[slots[: ends[-1]]])
        sizes.append(np.diff(ends, prepend=0))

    in_pieces(fill, len(points), len(living), 1)
    columns, ends = np.concatenate(members), np.cumsum(np.concatenate([[0], *sizes]), dtype=np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, ends), shape=(len(points), int(living.sum())))


def jacobians(core: Core, spaces: Spaces, inputs: Array, own_inputs: Array | None) -> Array:
    """Central differences in the local models' input alone, so that the mixture stays the same."""
    n = spaces.n_predictor_inputs or spaces.n_inputs
    out, moves = np.empty((len(inputs), spaces.n_outputs, n)), np.stack([np.eye(n), -np.eye(n)])[:, None]

    def fill(rows: slice) -> None:
        x, z = _seen(spaces, inputs, own_inputs, rows)
        # They are exact for the built-in models, whose degree is at most 2, and a long step rounds least.
        steps = np.maximum(abs(z), 1)[:, :, None] * (_SMALL_STEP if core.operators.predict else 1)
        moved, values = z[:, None] + steps * moves, np.empty((2, len(x), n, spaces.n_outputs))
        repeated = np.broadcast_to(x[:, None], (2, len(x), n, spaces.n_inputs))
        core.predict(predict_rows, *(kernel_array(a.reshape(-1, a.shape[-1])) for a in (repeated, moved, values)))
        out[rows] = ((values[0] - values[1]) / (2 * steps)).transpose(0, 2, 1)

    in_pieces(fill, len(inputs), _genes(core), 1, 2 * n)
    low, high = spaces.input_range
    return out / (high - low) if own_inputs is None else out


def _seen(spaces: Spaces, inputs: Array, own_inputs: Array | None, rows: slice) -> tuple[Array, Array]:
    unit, own = spaces.prepare(inputs, own_inputs, rows)
    unit = np.clip(unit, -FARTHEST_INPUT, FARTHEST_INPUT)
    return unit, unit if own_inputs is None else own


def _genes(core: Core) -> int:
    return core.state.counters["macroclassifiers"] * core.state.classifiers.centres.shape[1]
