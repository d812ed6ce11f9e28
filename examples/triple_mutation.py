"""The idea that xcs_mutations.toml tests: each offspring is mutated three times."""

import numba

from lcs_fast import Operators, operators


@numba.njit
def mutate_three_times(population, slot, random):
    for _ in range(3):
        operators.mutate(population, slot, random)


TRIPLE = Operators(mutate=mutate_three_times)
