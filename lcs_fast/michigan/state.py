"""What compiled code works on: classifiers as one array per field, and counters as records.

Keeping a classifier's statistics in one cache line, prefetching them, or updating them in fewer passes gains under 4%:
the loop is bound by its number of instructions.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from lcs_fast._base.arrays import Array, new_record
from lcs_fast._compiler.bundles import bundled
from lcs_fast.kernels.index import MatchIndex
from lcs_fast.kernels.slots import Slots

if TYPE_CHECKING:
    from lcs_fast.michigan.params import Settings

SPARE_SLOTS = 2  # beyond the population's: they hold offspring before these are inserted

REFUSED = -1  # what compiled code returns if it does not take its arguments

# The parameters that a learner may change while it learns, in the order of `Classifiers.live_params`.
LIVE_PARAMS = ("target_error", "beta", "initial_prediction", "rls_forgetting")
TARGET_ERROR, BETA, INITIAL_PREDICTION, RLS_FORGETTING = range(4)

Conditions = Any  # a representation's own NamedTuple of arrays, such as `Boxes` or `Bits`


class Record:
    """The base of dataclasses that declare a NumPy record, whose numbers both compiled code and Python can change.

    In Python, `record["name"]` is several times as fast as `record.name`.
    """

    __getitem__: Any
    __setitem__: Any

    @classmethod
    def new(cls, **values: float) -> Self:
        """Return the record, with these values in place of the declared ones."""
        return new_record(**vars(cls(**values)))


@dataclass
class Counters(Record):
    """A run's totals."""

    iteration: int = 0
    copies: int = 0
    macroclassifiers: int = 0
    condensing: int = 0
    covers: int = 0
    ga_runs: int = 0
    subsumptions: int = 0
    fitness_sum: float = 0.0
    wheel_mean: float = 0.0  # the mean fitness that the wheel's votes assume; 0 means that it must be built anew
    departures: int = 0  # how often a slot has lost its last copy


@dataclass
class Plugs(Record):
    """The address of each of the user's operators, or 0 for the built-in one."""

    cover: int = 0
    select: int = 0
    crossover: int = 0
    mutate: int = 0
    accuracy: int = 0
    vote: int = 0
    mix: int = 0
    observe: int = 0
    distance: int = 0
    holds: int = 0
    predict: int = 0
    update: int = 0
    running: int = 0  # a bit for each operator that is to blame if an exception is raised now
    # The addresses of the built-in routines that are compiled apart, or 0 for those that this population does not need.
    update_linear: int = 0
    update_each: int = 0
    audit: int = 0


@bundled
class Classifiers(NamedTuple):
    """One row ("slot") per macroclassifier. Operators get a view of this as `population`."""

    params: "Settings"
    live_params: Array  # the present values of LIVE_PARAMS
    conditions: Conditions
    action: Array  # all 0 for a learner without actions
    weights: Array
    gains: Array
    fitness: Array
    error: Array
    set_size: Array
    numerosity: Array  # 0 marks a free slot
    experience: Array
    time_stamp: Array
    vacated: Array  # the count of departures when the slot last became free, by which a waiting set is pruned
    fields: Array  # (the user's fields, slots)
    input_origins: Array  # what local models subtract from their input. It has no rows if they subtract nothing
    input: Array  # the one for which the action set was formed
    scratch: Array  # for use within one operator; each thread has its own


@bundled
class MichiganState(NamedTuple):
    """A population, and the structures that find things in it."""

    classifiers: Classifiers
    counters: Counters
    random: Array
    # The rest follows from the above.
    slots: Slots
    index: MatchIndex  # type: ignore[assignment]  # hides tuple.index, which nothing needs
    wheel: Array


@bundled
class Workspace(NamedTuple):
    """What one thread needs within an iteration. Values are by position in `members`."""

    plugs: Plugs
    members: Array
    weights: Array  # in the mixture
    outputs: Array  # (members, outputs): predictions, or while learning, y − p before the update
    errors: Array  # after the update
    others: Array  # slots, for the current step alone
    values: Array  # numbers, for the current step alone
    input: Array  # a row in the unit cube's coordinates
    probe: Array  # the local models' input, while it is varied
    answers: Array  # two rows, with a number for each output or action
    initial_fields: Array
