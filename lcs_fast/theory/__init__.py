"""The formulas of both papers."""

from lcs_fast.theory.xcsf import (
    classifier_error,
    covering_bound,
    covering_population,
    covering_probability,
    gradient_for,
    integrated_structure,
    learning_time,
    linear_structure,
    minimal_population,
    mutations_needed,
    niche_distribution,
    optimal_volume,
    volume_after_mutations,
)

__all__ = [
    "classifier_error",
    "covering_bound",
    "covering_population",
    "covering_probability",
    "gradient_for",
    "integrated_structure",
    "learning_time",
    "linear_structure",
    "minimal_population",
    "mutations_needed",
    "niche_distribution",
    "optimal_volume",
    "volume_after_mutations",
]
