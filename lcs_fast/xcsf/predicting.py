"""A population's outputs, their derivatives and its match sets."""

from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.templates import entry_template
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.inputs import LARGEST_PREDICTOR_INPUT, kernel_array, read_query
from lcs_fast.michigan.mixing import predict_mixed
from lcs_fast.michigan.sockets import all_between
from lcs_fast.michigan.state import REFUSED, Classifiers, Workspace
from lcs_fast.xcsf.loop import form_match_set

_SMALL_STEP = 2.0**-17  # balances rounding against curvature


@entry_template()
def predict_rows(core: Handle, ends: Array, inputs: Array, own_inputs: Array, out: Array, slopes: Array) -> int:
    """Fill `out`, (rows, outputs), or `slopes`, (rows, outputs, inputs), whichever has rows, unless a row is bad."""
    state, work = opened(core)
    pop = state.classifiers
    x = work.input
    for row in range(len(inputs)):
        z = own_inputs[row] if len(own_inputs) else x
        is_sound = read_query(inputs[row], ends, False, x)
        if not (is_sound and all_between(z, -LARGEST_PREDICTOR_INPUT, LARGEST_PREDICTOR_INPUT)):
            return REFUSED
        members = work.members[: form_match_set(state, work, x, True)]
        if len(out):
            predict_mixed(pop, work, members, x, z, out[row])
            continue
        for axis in range(len(z)):
            unit = 1.0 if len(own_inputs) else ends[1, axis] - ends[0, axis]
            _differentiate(pop, work, members, z, axis, unit, slopes[row])
    return len(inputs)


@kernel
def _differentiate(
    pop: Classifiers, work: Workspace, members: Array, z: Array, axis: int, unit: float, out: Array
) -> None:
    """Write central differences along one axis of `z` alone, so that the mixture stays the same."""
    # They are exact for the built-in models, whose degree is at most 2, and a long step rounds least.
    step = max(abs(z[axis]), 1.0) * (_SMALL_STEP if work.plugs.predict else 1.0)
    for i in range(len(z)):
        work.probe[i] = z[i]
    for side in range(2):
        work.probe[axis] = z[axis] + (step if side else -step)
        predict_mixed(pop, work, members, work.input, work.probe, work.answers[side])
    for output in range(len(out)):
        out[output, axis] = (work.answers[1, output] - work.answers[0, output]) / (2 * step) / unit


@entry_template()
def _match_rows(core: Handle, ends: Array, inputs: Array, numbers: Array, columns: Array, starts: Array) -> None:
    """List the `numbers` of the slots that predict each row, one set after another. Row i's begins at `starts[i]`."""
    state, work = opened(core)
    for row in range(len(inputs)):
        read_query(inputs[row], ends, False, work.input)
        count = form_match_set(state, work, work.input, True)
        for position in range(count):
            columns[starts[row] + position] = numbers[work.members[position]]
        starts[row + 1] = starts[row] + count


def match_sets(core: Core, ends: Array, inputs: Array) -> Any:
    """Return a sparse array (rows, macroclassifiers), with 1 for the classifiers that are mixed at each row."""
    from scipy.sparse import csr_array

    numbers = np.cumsum(core.classifiers.numerosity > 0, dtype=np.int32) - 1
    shape = len(inputs), core.counters.macroclassifiers
    columns = np.empty(shape[0] * shape[1], np.int32)
    starts = np.zeros(len(inputs) + 1, np.int32)
    core.predict(_match_rows, ends, kernel_array(inputs), numbers, columns, starts)
    columns = columns[: starts[-1]].copy()  # so that the unused room is freed
    return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=shape)
