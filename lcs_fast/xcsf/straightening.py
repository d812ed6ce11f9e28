"""Turning an offspring so that each of its axes lies either among the directions that matter or among the others."""

import math
from typing import NamedTuple

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.templates import separate_routine
from lcs_fast.kernels.geometry import set_angles, set_rotation
from lcs_fast.kernels.random import random_uniform
from lcs_fast.michigan.representations.boxes import Boxes
from lcs_fast.michigan.sockets import fill

_RESHAPED_SHARE = 0.1  # the others keep their stretches, so that selection has the last word on them


class Frame(NamedTuple):
    active: int  # so many of the axes matter. If all do, the GA is left alone
    axes: Array  # orthonormal rows, by falling importance
    widths: Array  # along each, the length over which the function changes markedly


@separate_routine
def straighten(frame: Frame, random: Array, boxes: Boxes, slot: int, scratch: Array) -> None:
    """Within the active directions the offspring keeps the orientation that it has evolved."""
    n = len(frame.axes)
    active = frame.active
    rotation = boxes.rotations[slot]
    widths = boxes.stretches[slot]
    for place in range(active):
        _bring_forward(rotation, widths, place, _most_restrictive(frame, rotation, widths, place))
        _project(frame, rotation, place, scratch)
    for place in range(active, n):
        thinnest = place
        for axis in range(place + 1, n):
            if widths[axis] < widths[thinnest]:
                thinnest = axis
        widths[place], widths[thinnest] = widths[thinnest], widths[place]
        for i in range(n):
            rotation[i, place] = frame.axes[place, i]
    if random_uniform(random) < _RESHAPED_SHARE:
        for axis in range(n):
            limit = frame.widths[axis]
            widths[axis] = min(widths[axis], limit) if axis < active else max(widths[axis], limit)
    _recentre(frame, boxes.centres[slot], widths, scratch)
    set_angles(rotation, boxes.angles[slot])
    set_rotation(boxes.angles, boxes.rotations, slot)


@kernel
def _recentre(frame: Frame, centre: Array, widths: Array, shift: Array) -> None:
    """Slide towards the cube's middle along axes that span it. Crossing two far centres would leave their niche."""
    n = len(centre)
    share = 1.0
    fill(shift[:n], 0.0)
    for axis in range(frame.active, n):
        if widths[axis] ** 2 > n:
            to_middle = 0.0
            for i in range(n):
                to_middle += frame.axes[axis, i] * (0.5 - centre[i])
            for i in range(n):
                shift[i] += to_middle * frame.axes[axis, i]
    for i in range(n):
        if shift[i]:
            share = min(share, ((shift[i] > 0.0) - centre[i]) / shift[i])
    for i in range(n):
        centre[i] = min(max(centre[i] + share * shift[i], 0.0), 1.0)


@kernel
def _along(direction: Array, rotation: Array, axis: int) -> float:
    total = 0.0
    for i in range(len(direction)):
        total += direction[i] * rotation[i, axis]
    return total


@kernel
def _most_restrictive(frame: Frame, rotation: Array, widths: Array, place: int) -> int:
    """Of the axes from `place` on, the one that most narrows the condition within the active directions."""
    best = place
    most = 0.0
    for axis in range(place, len(widths)):
        inside = 0.0
        for direction in range(frame.active):
            inside += _along(frame.axes[direction], rotation, axis) ** 2
        if inside > 1e-6 and inside / widths[axis] ** 2 > most:
            best = axis
            most = inside / widths[axis] ** 2
    return best


@kernel
def _bring_forward(rotation: Array, widths: Array, place: int, axis: int) -> None:
    widths[place], widths[axis] = widths[axis], widths[place]
    for i in range(len(widths)):
        rotation[i, place], rotation[i, axis] = rotation[i, axis], rotation[i, place]


@kernel
def _project(frame: Frame, rotation: Array, place: int, parts: Array) -> None:
    """One step of Gram and Schmidt: the axis at `place` enters the active directions, and leaves the later axes."""
    n = len(rotation)
    norm = 0.0
    for direction in range(frame.active):
        parts[direction] = _along(frame.axes[direction], rotation, place)
        norm += parts[direction] ** 2
    norm = math.copysign(math.sqrt(norm), parts[0])  # so that one active direction always gives the same angles
    for i in range(n):
        rotation[i, place] = 0.0
        for direction in range(frame.active):
            rotation[i, place] += parts[direction] / norm * frame.axes[direction, i]
    for axis in range(place + 1, n):
        shared = _along(rotation[:, place], rotation, axis)
        for i in range(n):
            rotation[i, axis] -= shared * rotation[i, place]
