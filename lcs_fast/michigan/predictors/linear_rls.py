"""A linear model, learned by recursive least squares."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast._compiler.simd.memory import prefetch_row
from lcs_fast._compiler.simd.vectors import add_up, element, loader, minus, plus, prepend, store, times
from lcs_fast._compiler.switch import switch
from lcs_fast.michigan.predictors.kind import PredictorKind, least_squares, linear_features

KIND = PredictorKind("linear_rls", lambda n: 1 + n, linear_features, least_squares, has_gains=True)

MOST_INPUTS = 10  # for which there is a loop of its own
_AHEAD = 4  # members


def _for_inputs(n: int) -> Any:
    """`rls_update` without forgetting, to the last bit. With a known size, a model stays in registers."""
    load_inputs, load_row, k = loader(n), loader(n + 1), n + 1

    def learn(models: Any, offset: float, members: Array, z: Array, y: Array, residuals: Array, left: Array) -> None:
        weights, gains, centres = models
        if gains.shape[1] != k or gains.shape[2] != k:  # tells the compiler the strides
            raise ValueError("the gains have another size")
        for position in range(len(members)):
            slot, inputs = signed(members[position]), load_inputs(z, (0,))
            prefetch_row(gains, signed(members[min(position + _AHEAD, len(members) - 1)]), k * k)
            features = prepend(offset, minus(inputs, load_inputs(centres, (slot, 0))) if len(centres) else inputs)
            along = times(load_row(gains, (slot, 0, 0)), offset)
            for i in range(1, k):
                along = plus(along, times(load_row(gains, (slot, i, 0)), element(features, i)))
            inverse = left[position] = 1.0 / (1.0 + abs(add_up(0.0, times(along, features))))
            for output in range(len(y)):
                row = load_row(weights, (slot, output, 0))
                residual = residuals[position, output] = y[output] - add_up(0.0, times(row, features))
                store(weights, (slot, output, 0), plus(row, times(along, residual * inverse)))
            for i in range(k):
                change = times(times(along, element(along, i)), inverse)
                store(gains, (slot, i, 0), minus(load_row(gains, (slot, i, 0)), change))

    learn.__name__ = learn.__qualname__ = f"learn_{n}"
    return kernel(learn)


_learn = switch([_for_inputs(n) for n in range(1, MOST_INPUTS + 1)])


@routine
def learn_members(
    models: Any, offset: float, members: Array, z: Array, y: Array, residuals: Array, left: Array
) -> None:
    """`models` is (weights, gains, centres), without any centres for an uncentred input.

    Writes the members' residuals, and the share of them that is `left` after the update.
    """
    _learn(len(z) - 1, models, offset, members, z, y, residuals, left)
