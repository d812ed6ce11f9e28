"""The state that compiled code works on: settings as scalars, and classifiers as one array per field."""

import math
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast.kernels.index import MatchIndex, new_index
from lcs_fast.kernels.roulette import new_wheel
from lcs_fast.xcsf import stability
from lcs_fast.xcsf.params import CONDITIONS, PREDICTORS, XCSFParams

# Raise this whenever a seed's result changes, so that sweeps stop reusing stored runs. A test enforces it.
ALGORITHM_VERSION = 1

CONSTANT, LINEAR_NLMS, LINEAR_RLS, QUADRATIC_RLS = range(4)

# Positions in XCSFState.counts. No slot is free in the index words before FREE_WORD.
ITERATION, COPIES, MACROCLASSIFIERS, COVERS, CONDENSING, FREE_WORD = range(6)
# Positions in XCSFState.totals. The wheel's votes assume a mean fitness of WHEEL_MEAN.
FITNESS_SUM, WHEEL_MEAN, WINDOW_ERROR = range(3)

CURVE_WINDOW = 1000  # iterations per point of the learning curve, as in the paper


class XCSFSettings(NamedTuple):
    """`XCSFParams` with every field a number."""

    shape: int
    predictor: int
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
    theta_ga: float
    tournament_fraction: float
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
    pruned_share: float
    pruning_iterations: int
    closest_matching: bool
    closest_copies: int


class Classifiers(NamedTuple):
    """One row ("slot") per macroclassifier. The two last slots hold offspring before they are inserted."""

    centres: Array
    stretches: Array
    angles: Array
    rotations: Array
    weights: Array
    gains: Array
    fitness: Array
    error: Array
    set_size: Array
    benefit: Array  # in pruning: what the classifier has lately saved in system error
    numerosity: Array  # 0 marks a free slot
    experience: Array
    time_stamp: Array


class XCSFState(NamedTuple):
    classifiers: Classifiers
    counts: Array
    totals: Array
    random: Array
    # The rest follows from the above.
    index: MatchIndex  # type: ignore[assignment]  # hides tuple.index, which nothing needs
    wheel: Array
    buckets: Array  # a hash table of conditions: the first slot of each bucket, or -1
    chain: Array  # each slot's successor in its bucket, or -1
    hashes: Array


class Workspace(NamedTuple):
    members: Array
    subsumers: Array
    member_values: Array
    features: Array
    feature_values: Array
    residuals: Array
    mixed: Array


def make_settings(params: XCSFParams, n_inputs: int, centred: bool) -> XCSFSettings:
    values = {name: getattr(params, name, None) for name in XCSFSettings._fields}
    values.update(
        shape=CONDITIONS.index(params.condition), predictor=PREDICTORS.index(params.predictor), centred=centred
    )
    values.update(stability.safeguards(params, centred))
    if params.mutation_rate is None:
        values["mutation_rate"] = 1 / (2 * n_inputs + _count_angles(params, n_inputs))
    return XCSFSettings(**values)  # type: ignore[arg-type]


def _count_angles(params: XCSFParams, n_inputs: int) -> int:
    return math.comb(n_inputs, 2) if params.condition.startswith("rotating") else 0


def slot_shapes(
    params: XCSFParams, n_inputs: int, n_outputs: int, n_predictor_inputs: int
) -> dict[str, tuple[int, ...]]:
    """The shape of one slot of each field, after checking that the population fits in memory."""
    n, z = n_inputs, n_predictor_inputs
    k = {"constant": 1, "quadratic_rls": 1 + z + z * (z + 1) // 2}.get(params.predictor, 1 + z)
    shapes: dict[str, tuple[int, ...]] = dict.fromkeys(Classifiers._fields, ())
    shapes.update(
        centres=(n,),
        stretches=(n,),
        angles=(_count_angles(params, n),),
        rotations=(n, n) if params.condition.startswith("rotating") else (0, 0),
        weights=(n_outputs, k),
        gains=(k, k) if params.predictor.endswith("rls") else (0, 0),
    )
    bookkeeping = 100 + 18 * n
    must_fit_in_memory(
        (params.population_size + 2) * (8 * sum(map(math.prod, shapes.values())) + bookkeeping),
        f"population_size={params.population_size:,} with {n} inputs",
        "lower population_size, or choose a simpler condition or predictor",
    )
    return shapes


def new_state(settings: XCSFSettings, shapes: dict[str, tuple[int, ...]], random: Array) -> XCSFState:
    slots = settings.population_size + 2
    whole = ("numerosity", "experience", "time_stamp")
    fields = {name: np.zeros((slots, *s), np.int64 if name in whole else float) for name, s in shapes.items()}
    return XCSFState(
        Classifiers(**fields),
        np.zeros(6, np.int64),
        np.zeros(3),
        random,
        new_index(slots, shapes["centres"][0], shape=settings.shape),
        new_wheel(settings.population_size),
        np.full(2 << slots.bit_length(), -1, np.int32),
        np.zeros(slots, np.int32),
        np.zeros(slots, np.uint32),
    )


def new_workspace(state: XCSFState) -> Workspace:
    slots, n_outputs, n_features = state.classifiers.weights.shape
    return Workspace(
        np.empty(slots, np.uint32),
        np.empty(slots, np.uint32),
        np.empty(slots),
        np.empty(n_features),
        np.empty(n_features),
        np.empty(n_outputs),
        np.empty(n_outputs),
    )
