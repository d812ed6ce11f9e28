"""The built-in operators, for your own `@numba.njit` operators to call. Each has the signature of its role."""

from lcs_fast.michigan.conditions.dispatch import distance, holds
from lcs_fast.michigan.deletion import vote
from lcs_fast.michigan.ga import select
from lcs_fast.michigan.mixing import mix
from lcs_fast.michigan.predictors.dispatch import predict, update
from lcs_fast.michigan.statistics import accuracy
from lcs_fast.michigan.variation import cover, crossover, mutate

__all__ = [
    "accuracy",
    "cover",
    "crossover",
    "distance",
    "holds",
    "mix",
    "mutate",
    "predict",
    "select",
    "update",
    "vote",
]
