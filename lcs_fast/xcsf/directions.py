"""The directions in which a function varies, from its samples alone.

Neighbours differ most in y where the step between them follows the gradient. So the metric is stretched along such
steps, which brings neighbours closer in just those directions and sharpens the next look. That ends when no direction
stands out, with a metric proportional to the root of the gradients' mean outer product.

Sums use einsum, since BLAS may round differently with another number of threads.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.xcsf.neighbours import nearest_others

LEAST_SCALE = 1 / 300  # float32 must still tell neighbours apart along the other directions
_IDLE_SCALE = 1 / 8
_ROUNDS = 8
_QUERIES = 4096
_NEIGHBOURS = 4
_CLOSEST_SHARE = 1 / 32
_SIGNIFICANT = 3.0  # in units of `_Dependence.noise`; chance gives an eigenvalue of up to about 2
_SETTLED = 1.15


@dataclass(frozen=True)
class Directions:
    axes: Array  # orthonormal rows, by falling importance
    scales: Array  # the gradient's size along each, over that along the first
    length: float  # along the first, over which the function changes by its standard deviation
    evidence: Array  # the sum of earlier looks that showed nothing alone
    looks: int  # their number

    @classmethod
    def unknown(cls, n: int) -> Self:
        return cls(np.eye(n), np.ones(n), 1.0, np.zeros((n, n)), 0)

    @property
    def metric(self) -> Array:
        return self.scales[:, None] * self.axes

    @property
    def active(self) -> int:
        """How many axes matter. Lesser differences in importance are left to the GA."""
        return int(np.count_nonzero(self.scales > _IDLE_SCALE))


class _Dependence(NamedTuple):
    """How the change in y depends on the direction of the step, among some pairs of neighbours."""

    excess: Array  # (n, n): by what share Δy² exceeds its mean along each direction of the whitened steps
    noise: float
    whitening: Array
    unrelated: float  # Δy² over that of random pairs
    length: float
    unseen: Array  # rows: directions in which the points differ but neighbours never do, such as a 0/1 column


def improved(known: Directions, X: Array, Y: Array, detrend: bool) -> Directions:
    """With `detrend`, a linear trend does not count, as linear local models follow it anyway."""
    distinct = np.sort(np.unique(X, axis=0, return_index=True)[1])
    fresh = len(distinct) == len(X)
    Y = _standardised(X[distinct], Y[distinct], detrend)
    X = X[distinct] - 0.5
    if not Y.any() or len(X) < 10 * X.shape[1]:
        return known
    for turn in range(_ROUNDS):
        points = np.einsum("ri,ai->ra", X, known.metric)
        rows = (turn * _QUERIES + np.arange(min(_QUERIES, len(X)))) % len(X)
        seen = _measure(points, Y, _pairs(points, rows, _NEIGHBOURS), known.active)
        known = replace(known, length=seen.length)
        excess = _significant(seen.excess, seen.noise, shrink=True)
        if not excess.any() and seen.unrelated > 0.5:  # most neighbours lie too far apart to tell anything
            seen = _measure(points, Y, _closest_pairs(points), known.active)
            if turn == 0 and fresh:
                known = replace(known, evidence=known.evidence + seen.excess, looks=known.looks + 1)
                seen = seen._replace(excess=known.evidence / known.looks, noise=seen.noise / math.sqrt(known.looks))
            excess = _significant(seen.excess, seen.noise, shrink=False)
        if not excess.any():
            break
        before = known
        known = _stretched(known, seen, excess)
        if np.linalg.cond(known.metric @ (before.axes.T / before.scales)) < _SETTLED:
            break
    return known


def _standardised(X: Array, Y: Array, detrend: bool) -> Array:
    """With a total variance of 1, or all 0 if only rounding errors are left."""
    Y = Y / (abs(Y).max() or 1.0)
    X = X - X.mean(axis=0)
    Y = Y - Y.mean(axis=0)
    if detrend:
        slopes = np.linalg.lstsq(np.einsum("ri,rj->ij", X, X), np.einsum("ri,ro->io", X, Y))[0]
        Y = Y - np.einsum("ri,io->ro", X, slopes)
    spread = math.sqrt(Y.var(axis=0).sum())
    return Y / spread if spread > 1e-12 else 0 * Y


def _pairs(points: Array, rows: Array, count: int) -> tuple[Array, Array]:
    """Each pair once, so that none counts as two pieces of evidence."""
    own = np.repeat(rows, count)
    others = nearest_others(points, rows, count).ravel()
    return np.divmod(np.unique(np.minimum(own, others) * len(points) + np.maximum(own, others)), len(points))


def _closest_pairs(points: Array) -> tuple[Array, Array]:
    first, second = _pairs(points, np.arange(len(points)), 1)
    order = np.argsort(((points[first] - points[second]) ** 2).sum(axis=1), kind="stable")
    kept = order[: max(int(_CLOSEST_SHARE * len(points)), 256)]
    return first[kept], second[kept]


def _measure(points: Array, Y: Array, pairs: tuple[Array, Array], active: int) -> _Dependence:
    steps = points[pairs[0]] - points[pairs[1]]
    changes = ((Y[pairs[0]] - Y[pairs[1]]) ** 2).sum(axis=1)
    count, n = steps.shape
    mean = max(changes.mean(), 1e-30)
    spreads, axes = np.linalg.eigh(np.einsum("pi,pj->ij", steps, steps) / count)
    whitening = (axes / np.sqrt(np.maximum(spreads, 1e-8 * spreads[-1] + 1e-100))) @ axes.T
    units = np.einsum("pi,ij->pj", steps, whitening)
    units /= np.maximum(np.sqrt((units**2).sum(axis=1, keepdims=True)), 1e-100)
    weights = changes / mean - 1
    excess = n / count * np.einsum("pi,pj->ij", units * weights[:, None], units)
    length = min(max(math.sqrt((steps[:, :active] ** 2).sum(axis=1).mean() / mean), 1e-6), 1e3)
    extents = np.einsum("ri,ij->rj", points, axes).var(axis=0)
    unseen = axes.T[(extents > 1e-12) & (spreads < 1e-3 * np.minimum(extents, spreads[-1]))]
    return _Dependence(excess, weights.std() * math.sqrt(n / count), whitening, mean / 2, length, unseen)


def _significant(excess: Array, noise: float, shrink: bool) -> Array:
    values, axes = np.linalg.eigh(excess)
    beyond = np.maximum(abs(values) - _SIGNIFICANT * noise, 0)
    return (axes * (np.sign(values) * beyond if shrink else values * (beyond > 0))) @ axes.T


def _stretched(known: Directions, seen: _Dependence, excess: Array) -> Directions:
    n = len(excess)
    values, axes = np.linalg.eigh(excess)
    # For a linear function, a direction with the share g of the squared gradient has an excess of 2(ng − 1)/(n + 2).
    # Pairs that are as good as unrelated dilute it.
    factors = np.sqrt(np.clip(1 + values * (n + 2) / 2 / max(1 - seen.unrelated, 0.1), 1 / 4, n))
    change = np.linalg.solve(seen.whitening, (axes * factors) @ axes.T @ seen.whitening)
    metric = change @ known.metric
    if len(seen.unseen):  # nothing shows that these are idle, so they count as much as any
        unseen = np.linalg.qr((seen.unseen @ known.metric).T)[0]
        most = np.linalg.norm(metric, 2)
        metric = np.vstack([metric - metric @ unseen @ unseen.T, most * unseen.T])
    _, scales, axes = np.linalg.svd(metric)
    return Directions(axes.copy(), np.maximum(scales / scales[0], LEAST_SCALE), known.length, np.zeros((n, n)), 0)
