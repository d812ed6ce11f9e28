"""A user's operators that only call the built-in ones."""

import numba

from lcs_fast import operators


@numba.njit
def cover(population, slot, x, y, random):
    operators.cover(population, slot, x, y, random)


@numba.njit
def select(population, members, random):
    return operators.select(population, members, random)


@numba.njit
def crossover(population, first, second, random):
    operators.crossover(population, first, second, random)


@numba.njit
def mutate(population, slot, random):
    operators.mutate(population, slot, random)


@numba.njit
def accuracy(population, slot):
    return operators.accuracy(population, slot)


@numba.njit
def vote(population, slot, mean_fitness):
    return operators.vote(population, slot, mean_fitness)


@numba.njit
def mix(population, members, x, weights):
    operators.mix(population, members, x, weights)


@numba.njit
def distance(population, slot, x):
    return operators.distance(population, slot, x)


@numba.njit
def holds(population, general, specific):
    return operators.holds(population, general, specific)


@numba.njit
def predict(population, slot, z, out):
    operators.predict(population, slot, z, out)


@numba.njit
def update(population, slot, z, y, residuals):
    return operators.update(population, slot, z, y, residuals)


@numba.njit
def fitness(score):
    return operators.list_fitness(score)


@numba.njit
def edit(offspring, random):
    pass


XCSF_OPERATORS = {
    step.__name__: {step.__name__: step} for step in (cover, select, crossover, mutate, accuracy, vote, mix)
}
XCSF_OPERATORS["shape"] = {"distance": distance, "holds": holds}
XCSF_OPERATORS["predictor"] = {"predict": predict, "update": update}
GASSIST_OPERATORS = {"fitness": {"fitness": fitness}, "edit": {"edit": edit}}
