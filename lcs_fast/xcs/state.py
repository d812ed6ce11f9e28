"""What XCS adds to the shared core's state."""

from collections import namedtuple
from typing import Any, NamedTuple

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.bundles import bundled
from lcs_fast.michigan import curve, state

_SETTINGS = (
    *state.MichiganSettings._fields,
    *("n_inputs", "n_actions", "reward", "discount", "exploration", "gradient", "initial_prediction", "dont_care"),
    *("averaging", "action_set_subsumption", "condensation_start"),
)
# Two classes, so that the loop for bits compiles no geometry.
BitSettings: Any = namedtuple("BitSettings", _SETTINGS)  # type: ignore[misc]
BoxSettings: Any = namedtuple("BoxSettings", _SETTINGS)  # type: ignore[misc]

# `Classifiers`, with a ternary condition in `tested` and `bits`; the arrays of the other kind of condition are empty.
# `input` is the one for which the action set was formed, and `vacated` the count of departures at a slot's last one.
_ARRAYS = ("params", *state.SLOT_ARRAYS, "action", "tested", "bits", "fields", "scratch", "input", "vacated")
Rules: Any = bundled(namedtuple("Rules", _ARRAYS))

COUNTERS = state.COUNTERS | {"departures": 0}

# A step's phases. After its reward the episode goes on, has ended, or was cut short in a state that has a future.
IDLE, ACTED, GOING_ON, ENDED, CUT = range(5)

STEP = {
    "phase": IDLE,
    "action": 0,
    "explored": 0,
    "predicted": 0.0,
    "reward": 0.0,
    "matched": 0,  # the sizes of its match set and its action set
    "count": 0,
    "formed_at": 0,  # the count of departures then
    "earned": 0.0,  # by the episode so far
    "length": 0,
    "exploring_steps": 0,
    "episodes": 0,  # of each kind, on compiled problems
    "finished": 0,  # the last iteration that no operator interrupted
    "largest_reward": 0.0,
}

POINT_FIELDS = (*curve.POINT_FIELDS, "reward", "steps")
WINDOW = curve.WINDOW | dict.fromkeys(("reward", "steps", "episodes"), 0.0)  # sums over exploiting episodes


@bundled
class Memory(NamedTuple):
    """What lasts from one step to the next, and a step's scratch space."""

    step: Any  # a record of STEP
    members: Array  # the action set
    random: Array  # a compiled problem's own stream
    seen: Array  # the present input
    payoffs: Array  # the prediction array
    totals: Array
    target: Array  # (1,)
