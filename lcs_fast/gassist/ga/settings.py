"""The parameters as compiled code takes them."""

from typing import NamedTuple

import numpy as np

from lcs_fast._base.checks import LARGEST_COUNT
from lcs_fast._base.parameters import as_settings
from lcs_fast._compiler.bundles import bundled
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.params import INITIALISATIONS, GAssistParams

RANDOM_RULES = INITIALISATIONS.index("random")
SMART = INITIALISATIONS.index("smart")
NO_DEFAULT = -1
AUTO_DEFAULT = -2


@bundled
class GAssistSettings(NamedTuple):
    """`GAssistParams` with every field a number."""

    n_classes: int
    default_class: int  # or NO_DEFAULT or AUTO_DEFAULT
    initialisation: int
    most_explicit_rules: int
    population_size: int
    n_generations: int
    n_strata: int
    stop_when_perfect: bool
    initial_rules: int
    one_probability: float
    tournament_size: int
    crossover_rate: float
    mutation_rate: float
    elitism: bool
    hierarchical_start: int
    hierarchical_threshold: float
    mdl: bool
    mdl_start: int
    mdl_ratio: float
    mdl_relax: float
    size_penalty: int
    deletion_start: int
    deletion_floor: int
    max_intervals: int
    split_rate: float
    merge_rate: float
    reinitialise_begin: float
    reinitialise_end: float


def make_settings(params: GAssistParams, data: TrainingData) -> GAssistSettings:
    """Return the parameters, with those that depend on the data worked out."""
    frequency = np.bincount(data.labels) * np.array(data.class_weights or 1)
    defaults = {"disabled": NO_DEFAULT, "auto": AUTO_DEFAULT, "major": frequency.argmax(), "minor": frequency.argmin()}
    return as_settings(
        GAssistSettings,
        params,
        n_classes=len(data.classes),
        default_class=int(defaults[params.default_rule]),
        initialisation=INITIALISATIONS.index(params.initialisation),
        most_explicit_rules=(params.max_rules or LARGEST_COUNT) - 1,
        hierarchical_start=LARGEST_COUNT if params.hierarchical_start is None else params.hierarchical_start,
        deletion_floor=params.deletion_floor or len(data.classes) + 3,
    )
