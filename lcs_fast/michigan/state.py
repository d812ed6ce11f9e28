"""What compiled code works on: settings as scalars, and classifiers as one array per field.

Keeping a classifier's statistics in one cache line, prefetching them, or updating them in fewer passes gains under 4%:
the loop is bound by its number of instructions.
"""

from typing import Any, NamedTuple

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.bundles import bundled
from lcs_fast.kernels.index import MatchIndex
from lcs_fast.kernels.sieve import Sieve
from lcs_fast.kernels.slots import Slots

SPARE_SLOTS = 2  # beyond the population's: they hold offspring before these are inserted


class MichiganSettings(NamedTuple):
    """A learner's parameters, each as a number."""

    condition: int  # a position in conditions.KINDS
    shape: int  # the kernels' shape that is, or that bounds, the condition
    predictor: int  # a position in predictors.KINDS
    n_features: int
    centred: bool  # predictors see x − c, rather than an input of their own
    population_size: int
    target_error: float
    alpha: float
    nu: float
    beta: float
    initial_fitness: float
    initial_error: float
    min_stretch: float
    cover_stretch: float
    cover_shift: float
    theta_ga: float
    tournament_fraction: float
    rank_scale: float  # log(1 − tournament_fraction), or 0 for 1
    crossover_rate: float
    mutation_rate: float
    offspring_fitness: float
    offspring_error: float
    subsumption: bool
    theta_sub: float
    theta_del: float
    delta: float
    offset: float
    nlms_rate: float
    rls_scale: float
    rls_forgetting: float
    watch_gains: bool  # whether rounding could ruin RLS
    offset_gain: float  # V₀₀ of a new classifier
    largest_gain: float  # forgetting pauses above it
    closest_matching: bool
    closest_copies: int


@bundled
class Classifiers(NamedTuple):
    """One row ("slot") per macroclassifier. Operators get a view of this as `population`."""

    params: MichiganSettings
    centres: Array
    stretches: Array
    angles: Array
    rotations: Array
    weights: Array
    gains: Array
    fitness: Array
    error: Array
    set_size: Array
    numerosity: Array  # 0 marks a free slot
    experience: Array
    time_stamp: Array
    fields: Array  # (the user's fields, slots)
    scratch: Array  # for use within one operator; each thread has its own


def slot_arrays(pop: Any) -> tuple[str, ...]:
    """The names of the arrays with a row per slot, in these or in a learner's extension of them."""
    return pop._fields[1 : pop._fields.index("fields")]


SLOT_ARRAYS = slot_arrays(Classifiers)

# The wheel's votes assume a mean fitness of `wheel_mean`; 0 means that it must be built anew.
COUNTERS = {
    "iteration": 0,
    "copies": 0,
    "macroclassifiers": 0,
    "condensing": 0,
    "covers": 0,
    "ga_runs": 0,
    "subsumptions": 0,
    "fitness_sum": 0.0,
    "wheel_mean": 0.0,
}


@bundled
class MichiganState(NamedTuple):
    classifiers: Classifiers
    counters: Any  # a record of COUNTERS
    random: Array
    # The rest follows from the above.
    slots: Slots
    index: MatchIndex  # type: ignore[assignment]  # hides tuple.index, which nothing needs
    sieve: Sieve  # without rows unless conditions rotate
    wheel: Array


@bundled
class Workspace(NamedTuple):
    """What one thread needs within an iteration. Values are by position in `members`."""

    plugs: Any  # a record: each operator's address, or 0 for the built-in one, and which is `running`
    members: Array
    weights: Array  # in the mixture
    outputs: Array  # (members, outputs): predictions, or while learning, y − p before the update
    errors: Array  # after the update
    others: Array  # slots, for the current step alone
    values: Array  # numbers, for the current step alone
    batch: Array  # for the rows of a few local models
    squares: Array  # for the axes of a few conditions
    initial_fields: Array
