"""A population's outputs, their derivatives and its match sets."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.templates import entry_template
from lcs_fast.michigan.inputs import LARGEST_PREDICTOR_INPUT, read_query
from lcs_fast.michigan.matching import list_members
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
def match_rows(core: Handle, inputs: Array, numbers: Array, columns: Array, starts: Array, ends: Array) -> None:
    """Fill a sparse array with the classifiers that predict each row."""
    state, work = opened(core)
    for row in range(len(inputs)):
        read_query(inputs[row], ends, False, work.input)
        count = form_match_set(state, work, work.input, True)
        list_members(work.members[:count], row, numbers, columns, starts)
