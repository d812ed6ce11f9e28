"""A model's buffers: the shared core, and what XCSF adds to it."""

from typing import Any, NamedTuple

from lcs_fast._base.parameters import as_settings
from lcs_fast.michigan.allocation import Core, Layout, Shapes, check_memory, shapes_of_a_slot, shared_settings
from lcs_fast.michigan.curve import CURVE_WINDOW as CURVE_WINDOW
from lcs_fast.michigan.curve import Recording
from lcs_fast.michigan.predictors import dispatch as predictors
from lcs_fast.michigan.state import MichiganSettings
from lcs_fast.xcsf.alignment import Alignment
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


def make_layout(
    params: XCSFParams, n_inputs: int, n_outputs: int, n_predictor_inputs: int | None, operators: dict[str, Any]
) -> Layout:
    shapes = slot_shapes(params, n_inputs, n_outputs, n_predictor_inputs or n_inputs, operators.get("n_weights", 1))
    alleles = 2 * n_inputs + shapes["angles"][0]
    settings = as_settings(
        MichiganSettings,
        params,
        mutation_rate=1 / alleles if params.mutation_rate is None else params.mutation_rate,
        **shared_settings(params, params.condition, n_predictor_inputs or n_inputs, n_predictor_inputs is None),
    )
    return Layout(settings, shapes, operators)


def slot_shapes(params: XCSFParams, n_inputs: int, n_outputs: int, n_predictor_inputs: int, least: int = 1) -> Shapes:
    """The shape of one slot of each array, after checking that the population fits in memory."""
    n_weights = max(predictors.KINDS[params.predictor].n_features(n_predictor_inputs), least)
    shapes = shapes_of_a_slot(params.condition, params.predictor, n_inputs, n_outputs, n_weights)
    check_memory(params.population_size, shapes, 130 + 34 * n_inputs + 8 * n_outputs, n_inputs)
    return shapes
