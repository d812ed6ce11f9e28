"""Recording the learning curve."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import routine
from lcs_fast._compiler.templates import call_routine
from lcs_fast._store.migrations.snapshots import complete_curve
from lcs_fast.michigan.deletion import rebuild_wheel
from lcs_fast.michigan.sockets import OBSERVE, all_between, call_observe, fill
from lcs_fast.michigan.state import MichiganState, Record, Workspace

CURVE_WINDOW = 1000  # iterations per point, as in the paper

# A point's first numbers. The learner's own follow, and then the user's columns. Only XCSF fills the third.
POINT_FIELDS = ("error", "macroclassifiers", "stretch_product", "match_set", "covers", "ga_runs", "subsumptions")
_ERROR, _MACROCLASSIFIERS, STRETCH_PRODUCT, _MATCH_SET, _COVERS, _GA_RUNS, _SUBSUMPTIONS = range(7)


@dataclass
class Window(Record):
    """Two sums over the iterations since the last point, and three of the counters as they stood then."""

    error: float = 0.0
    match_set: float = 0.0
    covers: float = 0.0
    ga_runs: float = 0.0
    subsumptions: float = 0.0


class Recording(NamedTuple):
    """A learning curve while it grows."""

    window: Any  # a record of `Window`, or of the learner's extension of it
    points: Array  # a row for each, and room for more
    first_column: int  # where the user's columns begin

    def with_room(self, iterations: int) -> Self:
        """Return a recording that can hold the points of so many iterations."""
        needed = iterations // CURVE_WINDOW
        if needed <= len(self.points):
            return self
        points = np.zeros((2 * needed, self.points.shape[1]))
        points[: len(self.points)] = self.points
        return self._replace(points=points)


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve:
    """A copy of a learning curve, with one point per window of 1,000 iterations in each array.

    Attributes
    ----------
    iteration
        At which the window ended.
    error
        The mean distance between a target and its prediction, in the window.
    macroclassifiers, match_set
        The population's size at the window's end, and the mean number of macroclassifiers in a match set.
    covers, ga_runs, subsumptions
        How often each happened in the window.
    columns
        What the operator `observe` wrote, by name.
    """

    iteration: Array
    error: Array
    macroclassifiers: Array
    match_set: Array
    covers: Array
    ga_runs: Array
    subsumptions: Array
    columns: dict[str, Array] = field(default_factory=dict)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(complete_curve(saved))

    def table(self, *names: str) -> dict[str, Array]:
        """Return a dictionary of the arrays with these names, followed by your own `columns`.

        A column of yours whose name is already taken appears as `own_NAME`.
        """
        own = {f"own_{name}" if name in names else name: values for name, values in self.columns.items()}
        return {name: getattr(self, name) for name in names} | own


@routine
def close_window(state: MichiganState, work: Workspace, recording: Recording, x: Array) -> int:
    """Check the operators, record a point, and return its row. `x` is the latest input."""
    pop = state.classifiers
    counters = state.counters
    plugs = work.plugs
    end = state.slots.bounds.end
    if plugs.audit:
        call_routine(plugs.audit, state, work, x)

    row = counters.iteration // CURVE_WINDOW - 1
    point = recording.points[row]
    if plugs.observe:
        columns = point[recording.first_column :]
        fill(columns, math.nan)
        plugs.running = OBSERVE
        call_observe(plugs.observe, columns)
        if not all_between(columns, -math.inf, math.inf):
            raise ValueError("it wrote NaN, or left a column unwritten")
        plugs.running = 0
        if plugs.vote:  # it may read fields that the observer has changed
            rebuild_wheel(pop, work, state.wheel, end, counters.wheel_mean)

    counters.fitness_sum = 0.0  # summed anew, which clears its rounding errors
    for slot in range(end):
        if pop.numerosity[slot] > 0:
            counters.fitness_sum += pop.fitness[slot]

    window = recording.window
    point[_ERROR] = window.error / CURVE_WINDOW
    point[_MACROCLASSIFIERS] = counters.macroclassifiers
    point[_MATCH_SET] = window.match_set / CURVE_WINDOW
    point[_COVERS] = counters.covers - window.covers
    point[_GA_RUNS] = counters.ga_runs - window.ga_runs
    point[_SUBSUMPTIONS] = counters.subsumptions - window.subsumptions
    window.error = window.match_set = 0.0
    window.covers = counters.covers
    window.ga_runs = counters.ga_runs
    window.subsumptions = counters.subsumptions
    return row
