"""A model's buffers: the shared core, and what XCSF adds to it."""

import math
from typing import Any, NamedTuple

from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._base.parameters import as_settings
from lcs_fast.michigan.allocation import Core, Shapes, shapes_of_a_slot
from lcs_fast.michigan.conditions import dispatch as conditions
from lcs_fast.michigan.predictors import dispatch as predictors
from lcs_fast.michigan.state import SPARE_SLOTS, MichiganSettings
from lcs_fast.xcsf import stability
from lcs_fast.xcsf.alignment import Alignment
from lcs_fast.xcsf.curve import CURVE_WINDOW as CURVE_WINDOW
from lcs_fast.xcsf.curve import Recording
from lcs_fast.xcsf.params import XCSFParams
from lcs_fast.xcsf.pruning import Pruning

# Raise this whenever a seed's result changes, so that sweeps stop reusing stored runs. A test enforces it.
ALGORITHM_VERSION = 1


class XCSFBuffers(NamedTuple):
    """A model replaces them in one assignment, so that an interruption leaves either the old or the new."""

    core: Core
    pruning: Pruning
    recording: Recording
    alignment: Alignment


class XCSFLayout(NamedTuple):
    """All that decides the buffers' shapes."""

    settings: MichiganSettings
    shapes: Shapes
    operators: dict[str, Any]  # as described in a model file


def make_layout(
    params: XCSFParams, n_inputs: int, n_outputs: int, n_predictor_inputs: int | None, operators: dict[str, Any]
) -> XCSFLayout:
    n_features = predictors.KINDS[params.predictor].n_features(n_predictor_inputs or n_inputs)
    shapes = slot_shapes(params, n_inputs, n_outputs, n_predictor_inputs or n_inputs, operators.get("n_weights", 1))
    alleles = 2 * n_inputs + shapes["angles"][0]
    settings = as_settings(
        MichiganSettings,
        params,
        condition=conditions.NAMES.index(params.condition),
        shape=conditions.KINDS[params.condition].shape,
        predictor=predictors.NAMES.index(params.predictor),
        n_features=n_features,
        centred=n_predictor_inputs is None,
        rank_scale=math.log1p(-params.tournament_fraction) if params.tournament_fraction < 1 else 0.0,
        mutation_rate=1 / alleles if params.mutation_rate is None else params.mutation_rate,
        **stability.safeguards(params, n_predictor_inputs is None),
    )
    return XCSFLayout(settings, shapes, operators)


def slot_shapes(params: XCSFParams, n_inputs: int, n_outputs: int, n_predictor_inputs: int, least: int = 1) -> Shapes:
    """The shape of one slot of each array, after checking that the population fits in memory."""
    n_weights = max(predictors.KINDS[params.predictor].n_features(n_predictor_inputs), least)
    shapes = shapes_of_a_slot(params.condition, params.predictor, n_inputs, n_outputs, n_weights)
    bookkeeping = 130 + 34 * n_inputs + 8 * n_outputs
    must_fit_in_memory(
        (params.population_size + SPARE_SLOTS) * (8 * sum(map(math.prod, shapes.values())) + bookkeeping),
        f"population_size={params.population_size:,} with {n_inputs} inputs",
        "lower population_size, or choose a simpler condition or predictor",
    )
    return shapes
