"""Test functions on the unit cube. Each takes one point per row and returns one value per row."""

import numpy as np

from lcs_fast._base.arrays import Array


def _row_sums(X: Array) -> Array:
    # Adding columns is several times faster than a reduction over short rows.
    return sum(X.T[1:], start=X[:, 0])


def _two_columns(name: str, X: Array) -> tuple[Array, Array]:
    if X.shape[1] != 2:
        raise ValueError(f"{name} is a function of 2 inputs, not {X.shape[1]}")
    return X[:, 0], X[:, 1]


def linear(X: Array, gradient: float = 1.0) -> Array:
    """Return γ·Σx_i for each row of `X`, where γ is the `gradient`.

    This plane, of any number of inputs, is eq. 21 of Stalph et al. (2012). They test their theory on it.
    """
    return gradient * _row_sums(X)


def oblique_sine(X: Array, frequency: float = 4.0) -> Array:
    """Return sin(mπ·Σx_i) for each row of `X`, where m is the `frequency`.

    It takes any number of inputs. Its waves run along the diagonal, so it suits conditions that rotate.
    """
    return np.sin(frequency * np.pi * _row_sums(X))


def radial_sine(X: Array, frequency: float = 4.0) -> Array:
    """Return rings that fade away from the middle of the unit cube, for each row of `X`.

    The value is exp(−16s/n)·cos(2πms), where s = Σ(x_i − 1/2)², n is the number of inputs, and m is the `frequency`.
    """
    s = _row_sums((X - 0.5) ** 2)
    return np.exp(-16 * s / X.shape[1]) * np.cos(2 * np.pi * frequency * s)


def sine_in_sine(X: Array, frequency: float = 4.0) -> Array:
    """Return waves with curved crests, for each row of `X`, which has two columns.

    The value is sin(mπ·(x_1 + sin(πx_2))), where m is the `frequency`.
    """
    first, second = _two_columns("sine_in_sine", X)
    return np.sin(frequency * np.pi * (first + np.sin(np.pi * second)))


def crossed_ridge(X: Array) -> Array:
    """Return two ridges that cross at a hill, for each row of `X`, which has two columns.

    The value is max(exp(−10u²), exp(−50v²), 1.25·exp(−5(u² + v²))), where u = 2x_1 − 1 and v = 2x_2 − 1.
    """
    u2, v2 = ((2 * column - 1) ** 2 for column in _two_columns("crossed_ridge", X))
    return np.maximum(np.exp(-np.minimum(10 * u2, 50 * v2)), 1.25 * np.exp(-5 * (u2 + v2)))


FUNCTIONS = {f.__name__: f for f in (linear, oblique_sine, radial_sine, sine_in_sine, crossed_ridge)}
