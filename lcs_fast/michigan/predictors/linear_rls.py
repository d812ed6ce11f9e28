"""A linear model, learned by recursive least squares."""

import functools
from typing import Any

from lcs_fast._compiler.switch import switch
from lcs_fast._compiler.templates import Template, separate_routine
from lcs_fast.kernels.linear_rls import rls_updater
from lcs_fast.michigan.predictors.kind import PredictorKind, least_squares, linear_features

KIND = PredictorKind(lambda n: 1 + n, linear_features, least_squares, has_gains=True)

MOST_RLS_INPUTS = 10  # for which there is a loop of its own

_update = switch([rls_updater(n) for n in range(1, MOST_RLS_INPUTS + 1)])


@functools.cache
def routine_for(n_inputs: int) -> Template:
    """Return `rls_updater`'s kernel as a routine that all learners share. It takes the arguments as one tuple."""
    place = n_inputs - 1  # Numba can cache a function that refers to a number, but not to a kernel

    def update(arguments: Any) -> None:
        _update(place, *arguments)

    update.__name__ = f"update_linear_{n_inputs}"
    return separate_routine(update)
