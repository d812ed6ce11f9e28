"""The action set, and the trigger of the GA within a set."""

from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require


def _check_room(members: Array, action_set: Array, **_: Any) -> None:
    require((members <= np.iinfo(action_set.dtype).max).all(), "action_set must have a type that holds every member")


@public(_check_room, action="int[N]", members="int[m]<N", chosen="int", action_set="int[m+]!")
def form_action_set(members: Array, action: Array, chosen: int, action_set: Array) -> int:
    """Write the members whose action is `chosen` to `action_set`, in their order, and return their number.

    `members` and `action_set` are integer (m,), and `action` is integer (N,). In compiled code, `action_set` may be
    the array that holds the members.

    Examples
    --------
    >>> action_set = np.zeros(3, int)
    >>> action_set[: form_action_set(np.arange(3), np.array([1, 0, 1]), 1, action_set)].tolist()
    [0, 2]
    """
    count = 0
    for slot in members:
        action_set[count] = slot
        count += action[slot] == chosen
    return count


@public(numerosity="int[N]", members="int[m]<N", time_stamp="int[N]")
def sum_time_stamps(members: Array, numerosity: Array, time_stamp: Array) -> tuple[int, int]:
    """Return the number of copies in a set, and the sum of those copies' time stamps. Changes nothing.

    `members` is integer (m,), and `numerosity` and `time_stamp` are integer (N,).

    Examples
    --------
    >>> sum_time_stamps(np.arange(2), np.array([1, 3]), np.array([10, 20]))
    (4, 70)
    """
    copies = 0
    stamps = 0
    for slot in members:
        copies += numerosity[slot]
        stamps += numerosity[slot] * time_stamp[slot]
    return copies, stamps


@public()
def ga_is_due(copies: int, stamps: int, now: int, theta_ga: float) -> bool:
    """Return whether a set's copies last saw the GA at least `theta_ga` steps before `now`, on average.

    `sum_time_stamps` gives `copies` and `stamps`. When you run the GA, set each member's time stamp to `now`.

    Examples
    --------
    >>> ga_is_due(4, 70, 42, 25.0), ga_is_due(4, 70, 43, 25.0)
    (False, True)
    """
    return now * copies - stamps >= theta_ga * copies
