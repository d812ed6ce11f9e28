"""The velocity kinematics of a robot arm, after section 8 of Stalph et al. (2012)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, matrix
from lcs_fast._base.checks import real_number, whole_number


@dataclass(frozen=True)
class RobotArm:
    """A planar arm of equal links that add up to 1. Its hand's velocity is J(angles)·(the joints' velocities).

    So XCSF's conditions see the angles, its local models see the joints' velocities, and each learns one J.

    Parameters
    ----------
    joints : int
        Their number.
    limit : float
        Each joint turns from −limit to limit, in radians from the line of the link before it.
    """

    joints: int = 2
    limit: float = math.pi / 2

    def __post_init__(self) -> None:
        object.__setattr__(self, "joints", whole_number("joints", self.joints, 1, 10_000))
        object.__setattr__(self, "limit", real_number("limit", self.limit, "(0, 1e6]"))

    @property
    def input_range(self) -> tuple[float, float]:
        """The range of the angles."""
        return -self.limit, self.limit

    def position(self, angles: ArrayLike) -> Array:
        """Return the hand's (x, y) for each row of angles."""
        return self._links(angles).sum(axis=2)

    def jacobian(self, angles: ArrayLike) -> Array:
        """Return the derivatives of `position`, as (rows, 2, joints)."""
        to_hand = self._links(angles)[:, :, ::-1].cumsum(axis=2)[:, :, ::-1]
        return np.stack([-to_hand[:, 1], to_hand[:, 0]], axis=1)

    def sample(self, rows: int, seed: int | None = 0) -> tuple[Array, Array, Array]:
        """Return uniform angles, the joints' velocities, uniform in [−1, 1], and the hand's velocities."""
        size = whole_number("rows", rows, 0), 2, self.joints
        draws = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0)).uniform(-1, 1, size)
        angles = self.limit * draws[:, 0]
        velocities = draws[:, 1].copy()
        return angles, velocities, robot_arm(angles, velocities)

    def _links(self, angles: ArrayLike) -> Array:
        headings = matrix("angles", angles, self.joints).cumsum(axis=1, dtype=float)
        return np.stack([np.cos(headings), np.sin(headings)], axis=1) / self.joints


def robot_arm(angles: Array, velocities: Array) -> Array:
    """Return the hand's velocity, for an arm with a joint per column."""
    return np.einsum("roj,rj->ro", RobotArm(angles.shape[1]).jacobian(angles), velocities)
