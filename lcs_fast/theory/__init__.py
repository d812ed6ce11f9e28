"""Formulas for what XCSF needs in rules and time, and for what the strata of ILAS risk and save.

Those for XCSF are from Stalph et al. (2012), and those for ILAS from Bacardit et al. (2004). Equation numbers refer to
these papers. Most functions take numbers or arrays, which broadcast as in NumPy. A volume is a share of the input
space.

Three equations of Stalph et al. are misprinted. `covering_bound` corrects eqs. 10 and 16, and `learning_time` eq. 13.

Examples
--------
>>> from lcs_fast import theory
>>> theory.minimal_population(theory.linear_structure(gradient=0.3, dim=[1, 2, 3]), dim=[1, 2, 3]).round(1)
array([   7.5,  100. , 1810.3])
>>> theory.safe_strata([1 / 16] * 16, n_rows=2048)
15
"""

from lcs_fast.theory.ilas import (
    CostModel,
    approximate_success,
    equal_time_generations,
    fit_overhead,
    missing_rule_probability,
    relative_time,
    safe_strata,
    simulated_success,
    success_probability,
)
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
    "CostModel",
    "approximate_success",
    "classifier_error",
    "covering_bound",
    "covering_population",
    "covering_probability",
    "equal_time_generations",
    "fit_overhead",
    "gradient_for",
    "integrated_structure",
    "learning_time",
    "linear_structure",
    "minimal_population",
    "missing_rule_probability",
    "mutations_needed",
    "niche_distribution",
    "optimal_volume",
    "relative_time",
    "safe_strata",
    "simulated_success",
    "success_probability",
    "volume_after_mutations",
]
