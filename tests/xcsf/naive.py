"""XCSF's learning step, in plain NumPy."""

import itertools

import numpy as np

from lcs_fast.kernels import random_below
from lcs_fast.michigan import SHAPES
from tests.kernels import naive


def features(params, z):
    if params.predictor == "constant":
        return np.ones(1)
    products = [a * b for a, b in itertools.combinations_with_replacement(z, 2)]
    return np.array([params.offset, *z, *(products if params.predictor == "quadratic_rls" else [])])


def distances(params, pop, x):
    conditions = zip(pop["centres"], pop["stretches"], pop["rotations"], strict=True)
    return np.array([naive.distance(list(SHAPES).index(params.condition), *condition, x) for condition in conditions])


def predict(params, pop, members, x, own_input=None):
    inputs = [features(params, x - pop["centres"][i] if own_input is None else own_input) for i in members]
    outputs = [pop["weights"][i] @ phi for i, phi in zip(members, inputs, strict=True)]
    return np.average(outputs, axis=0, weights=pop["fitness"][members]), inputs


def learn(params, pop, members, x, y, own_input=None):
    """Steps 2 to 4 of an iteration. Changes `pop` and returns the system error."""
    predicted, inputs = predict(params, pop, members, x, own_input)
    for i, phi in zip(members, inputs, strict=True):
        if params.predictor == "constant":
            pop["weights"][i] += params.beta * (y[:, None] - pop["weights"][i])
        elif params.predictor == "linear_nlms":
            pop["weights"][i] = naive.nlms(pop["weights"][i], phi, y, params.nlms_rate)
        else:
            pop["weights"][i], pop["gains"][i] = naive.rls(
                pop["weights"][i], pop["gains"][i], phi, y, params.rls_forgetting
            )
        pop["experience"][i] += 1
        rate = max(1 / pop["experience"][i], params.beta)
        pop["error"][i] += rate * (abs(pop["weights"][i] @ phi - y).sum() - pop["error"][i])
        pop["set_size"][i] += rate * (pop["numerosity"][members].sum() - pop["set_size"][i])
    accuracy = [naive.accuracy(pop["error"][i], params.target_error, params.alpha, params.nu) for i in members]
    shares = accuracy * pop["numerosity"][members]
    pop["fitness"][members] += params.beta * (shares / shares.sum() - pop["fitness"][members])
    return abs(predicted - y).sum()


def iterate(params, pop, memory, x, y, own_input=None):
    """An iteration with replay, but without covering or the GA. Changes `pop` and the list `memory`, a ring.

    Returns the new sample's error and the size of its match set.
    """
    samples = [(x, y, own_input)]
    if memory:
        samples += [memory[random_below(pop["random"], len(memory))] for _ in range(params.replay)]
    results = []
    for sample in samples:
        members = np.flatnonzero(distances(params, pop, sample[0]) < 1).tolist()
        results.append((learn(params, pop, members, *sample), len(members)))
    place = pop["counters"]["iteration"] % params.memory_size
    memory[place : place + 1] = samples[:1]
    pop["counters"]["iteration"] += 1
    return results[0]
