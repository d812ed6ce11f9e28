"""Which bits of the input matter, judged from remembered transitions.

A bit matters if it changes in an orderly way, or if it helps to predict the reward, the end of the episode, or the
next value of the bits that matter. The best policy needs no others (Givan, Dean and Greig 2003).
"""

import math

import numpy as np
from scipy.special import betaln

from lcs_fast._base.arrays import Array
from lcs_fast.xcs.transitions import Transitions

_ODDS = 10_000  # against taking any of the random bits for one that matters
_REWARD_BINS = 16


def relevant_bits(log: Transitions) -> Array:
    """Return for each bit whether it matters."""
    X = log.X.astype(np.uint8)
    X_next = log.X_next.astype(np.uint8)
    n = X.shape[1]
    enough = math.log(_ODDS * n)
    going_on = ~log.done
    relevant = np.array([_orderliness(X[going_on, i], log.actions[going_on], X_next[going_on, i]) for i in range(n)])
    relevant = relevant > enough
    results = _numbered(_binned(log.rewards), log.done)

    while not relevant.all():
        outcomes = results, _numbered(*(X_next[:, relevant] * going_on[:, None]).T, log.done)
        others = np.flatnonzero(~relevant)
        context = _numbered(log.actions, *X[:, relevant].T)
        evidence = np.max([_dependence(X[:, others], context, outcome) for outcome in outcomes], axis=0)
        if evidence.max() <= enough:
            break
        relevant[others[evidence.argmax()]] = True
    return relevant


def _orderliness(bit: Array, actions: Array, next_bit: Array) -> float:
    """Return the evidence that a bit which changes depends on its former value and the action."""
    if (bit == next_bit).all():
        return 0.0
    return _dependence(next_bit[:, None], np.zeros(len(bit), int), _numbered(bit, actions))[0]


def _binned(rewards: Array) -> Array:
    """Return the rewards' ranks among their distinct values, in a few bins, since noise makes each one unique."""
    values, ranks = np.unique(rewards, return_inverse=True)
    return ranks * min(len(values), _REWARD_BINS) // len(values)


def _numbered(*columns: Array) -> Array:
    """Return a number for each row, which is equal for equal rows and counts from 0."""
    numbers = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        keys = numbers * (int(column.max()) + 1) + column
        numbers = np.unique(keys, return_inverse=True)[1]
    return numbers


def _dependence(bits: Array, context: Array, outcome: Array) -> Array:
    """Return for each column of bits the log Bayes factor for its depending on the outcome, given the context.

    The dependence may be spread over all contexts, or lie in one alone.
    """
    cell = _numbered(context, outcome)
    context_of_cell = np.zeros(cell.max() + 1, int)
    context_of_cell[cell] = context
    factors = []
    for bit in bits.T:
        gains = np.bincount(context_of_cell, _log_likelihoods(bit, cell)) - _log_likelihoods(bit, context)
        factors.append(max(gains.sum(), gains.max() - math.log(len(gains))))
    return np.array(factors)


def _log_likelihoods(bit: Array, group: Array) -> Array:
    """Return the marginal likelihood of each group's bits, under Jeffreys's prior for their chance of being 1."""
    ones = np.bincount(group, bit)
    return betaln(ones + 0.5, np.bincount(group) - ones + 0.5) - betaln(0.5, 0.5)
