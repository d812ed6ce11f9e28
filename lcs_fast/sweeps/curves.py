"""A run's learning curve, thinned and packed for the store."""

import json
import zlib
from collections.abc import Mapping

import numpy as np

from lcs_fast._base.arrays import Array

CURVE_POINTS = 100


def pack_curve(columns: Mapping[str, Array]) -> bytes:
    """Thin and pack a curve, whose first column counts the steps.

    A point is the mean over a stretch of them, and stands at its end.
    The bytes are compressed: a line of JSON with the names, the steps as int64, and each other column as float32.
    """
    steps, *others = columns.values()
    points = min(len(steps), CURVE_POINTS)
    edges = np.arange(points + 1) * len(steps) // max(points, 1)
    starts = edges[:-1]
    ends = edges[1:]
    series = np.reshape(others, (len(others), len(steps)))
    with np.errstate(all="ignore"):
        sums = np.add.reduceat(series, starts, axis=1)
        means = (sums / (ends - starts)).astype("<f4")
    header = json.dumps(list(columns)).encode() + b"\n"
    return zlib.compress(header + steps[ends - 1].astype("<i8").tobytes() + means.tobytes())


def unpack_curve(packed: bytes | None) -> dict[str, Array]:
    """Give a curve's columns, or none if the run has no curve or a damaged one."""
    try:
        header, _, body = zlib.decompress(packed or b"").partition(b"\n")
    except (zlib.error, TypeError):
        return {}
    first, *names = json.loads(header)
    count = len(body) // (8 + 4 * len(names))
    values = np.frombuffer(body, "<f4", offset=8 * count).reshape(len(names), count)
    return {first: np.frombuffer(body, "<i8", count), **dict(zip(names, values.astype(float), strict=True))}
