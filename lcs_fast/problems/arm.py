"""The velocity kinematics of a robot arm, after section 8 of Stalph et al. (2012)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, matrix
from lcs_fast._base.checks import real_number, whole_number


@dataclass(frozen=True)
class RobotArm:
    """A robot arm that moves in a plane, after section 8 of Stalph et al. (2012).

    Its links are equally long, and their lengths add up to 1. The velocity of its hand is a matrix, the Jacobian, times
    the velocities of its joints. That matrix depends on the joints' angles. So let XCSF's conditions see the angles,
    and pass the velocities as `predictor_inputs`. Each rule then learns the Jacobian for its region.

    Parameters
    ----------
    joints : int
        The number of joints.
    limit : float
        Each joint turns from −limit to limit. Its angle is in radians, from the line of the link before it.
    """

    joints: int = 2
    limit: float = math.pi / 2

    def __post_init__(self) -> None:
        object.__setattr__(self, "joints", whole_number("joints", self.joints, 1, 10_000))
        object.__setattr__(self, "limit", real_number("limit", self.limit, "(0, 1e6]"))

    @property
    def input_range(self) -> tuple[float, float]:
        """The lowest and the highest angle, as XCSF's `input_range` takes them."""
        return -self.limit, self.limit

    def position(self, angles: ArrayLike) -> Array:
        """Return the hand's (x, y) for each row of angles."""
        return self._links(angles).sum(axis=2)

    def jacobian(self, angles: ArrayLike) -> Array:
        """Return the derivatives of `position` by the angles, as an array of shape (rows, 2, joints)."""
        to_hand = self._links(angles)[:, :, ::-1].cumsum(axis=2)[:, :, ::-1]
        return np.stack([-to_hand[:, 1], to_hand[:, 0]], axis=1)

    def sample(self, rows: int, seed: int | None = 0) -> tuple[Array, Array, Array]:
        """Return `rows` random movements as three arrays: the angles, the joints' velocities and the hand's velocities.

        The angles are uniform within the limit, and the joints' velocities between −1 and 1. Both have a column for
        each joint. The hand's velocities have two columns. The same `seed` gives the same samples.
        """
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
