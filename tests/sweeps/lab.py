"""A user's module with every kind of code that a sweep takes. Tests copy it to where a process can import it."""

import numba
import numpy as np

from lcs_fast import Operators, operators

SPEC = """
function = "lab:wave"
sampler = "lab:towards_the_middle"
operators = ["none", "lab:twice"]
measures = ["lab:copies", "lab:worst_miss"]
input_range = "-1:2"
dim = 1
noise = 0.002
iterations = 20000
search = "adaptive"
precision = 0.2
criterion = "error < 0.012"

[arguments]
height = [0.1, 0.15]
"""


def wave(X, height=1.0):
    return height * np.sin(X[:, 0])


def towards_the_middle(random, rows, low, high):
    return low + random.beta(2, 2, (rows, len(low))) * (high - low)


@numba.njit
def mutate_twice(population, slot, random):
    operators.mutate(population, slot, random)
    operators.mutate(population, slot, random)


twice = Operators(mutate=mutate_twice)


def copies(model):
    return model.population.numerosity.sum()


def worst_miss(model, X, y):
    return abs(model.predict(X) - y).max()
