"""What XCSF adds to the shared core's state."""

from typing import NamedTuple

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.bundles import bundled
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.replay import ReplayMemory
from lcs_fast.xcsf.alignment import Alignment
from lcs_fast.xcsf.pruning import Pruning, prune
from lcs_fast.xcsf.straightening import Frame, straighten

LARGEST_TARGET_SEEN, WORST_ERROR = range(2)


@bundled
class XCSFState(NamedTuple):
    """The state of pruning and of alignment, with the addresses of their routines, or 0 where they are off."""

    pruning: Pruning
    prune: int
    frame: Frame
    latest_samples: Array  # for alignment
    straighten: int
    extremes: Array  # the largest target and the worst error, by which unstable local models are noticed
    replay_memory: ReplayMemory  # a row has the inputs in the unit cube, the targets, and any predictor inputs


def own_state(core: Core, pruning: Pruning, alignment: Alignment, extremes: Array, memory: ReplayMemory) -> XCSFState:
    """Return the state for the loop, and compile the routines that the model's parameters call for."""
    pop = core.classifiers
    work = core.work
    frame = alignment.frame
    pruner = straightener = 0
    if pop.params.pruned_share:
        pruner = prune.compiled(core.classes, core.state, pruning, work.members, work.weights, work.outputs, 0)
    if len(alignment.memory):
        straightener = straighten.compiled((), frame, core.random, pop.conditions, 0, pop.scratch)
    return XCSFState(pruning, pruner, frame, alignment.memory, straightener, extremes, memory)
