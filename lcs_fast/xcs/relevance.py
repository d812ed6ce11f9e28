"""Which bits of the input matter, judged from remembered transitions.

A bit matters if it changes in an orderly way, or if it helps to predict the reward, the end of the episode, or the
next value of the bits that matter. The best policy needs no others.
"""

import math

import numpy as np
from scipy.special import betaln, xlogy

from lcs_fast._base.arrays import Array
from lcs_fast.xcs.transitions import Transitions

_ODDS = 10_000  # against taking any of the random bits for one that matters
_MOST_REWARDS = 16  # distinct ones that are told apart
_REWARD_BINS = 4


def relevant_bits(log: Transitions, most_rules: int) -> Array:
    """Return for each bit whether it matters.

    One that stays the same within each episode may name a goal that has seldom been reached yet. So it counts as
    mattering for as long as a rule for each input and action fits among `most_rules`.
    """
    X = log.X.astype(np.int8)
    X_next = np.where(log.done[:, None], X, log.X_next).astype(np.int8)
    log = log._replace(X=X, X_next=X_next)
    enough = math.log(_ODDS * X.shape[1])
    steady = (X_next == X).all(axis=0)
    orderly = ~steady & (_orderliness(log) > enough)
    relevant = _with_predictors(log, orderly | steady, enough)
    return relevant if rules_needed(log, relevant) <= most_rules else _with_predictors(log, orderly, enough)


def rules_needed(log: Transitions, tested: Array) -> int:
    """Return how many rules it takes to tell the transitions' actions and these bits apart."""
    return int(_numbered(log.X[:, tested], log.actions).max()) + 1


def _orderliness(log: Transitions) -> Array:
    """Return for each bit the evidence that its next value depends on its present one and the action."""
    going_on = ~log.done
    actions = log.actions[going_on]
    pairs = zip(log.X[going_on].T, log.X_next[going_on].T, strict=True)
    everywhere = np.zeros_like(actions)
    return np.array([_dependence(later, everywhere, _numbered(bit, actions)) for bit, later in pairs])


def _with_predictors(log: Transitions, relevant: Array, enough: float) -> Array:
    """Add the bit that tells most about the outcomes to the relevant ones, until none tells anything."""
    relevant = relevant.copy()
    results = _numbered(_binned(log.rewards), log.done)
    while not relevant.all():
        others = np.flatnonzero(~relevant)
        context = _numbered(log.X[:, relevant], log.actions)
        evidence = np.zeros(len(others))
        for outcome in (results, _numbered(log.X_next[:, relevant], log.done)):
            cells = _numbered(context, outcome)
            evidence = np.maximum(evidence, [_dependence(log.X[:, i], context, cells) for i in others])
        if evidence.max() <= enough:
            evidence = _joint_evidence(log, others, results)
        if evidence.max() <= enough:
            break
        relevant[others[evidence.argmax()]] = True
    return relevant


def _joint_evidence(log: Transitions, bits: Array, results: Array) -> Array:
    """Return the evidence for each of these bits given all others, which finds those that only matter together."""
    keys = _keys(log.X.shape[1] + 1)
    hashes = log.X @ keys[1:] + log.actions * keys[0]
    contexts = (_numbered(hashes - log.X[:, i] * keys[1 + i]) for i in bits)
    pairs = zip(bits, contexts, strict=True)
    return np.array([_dependence(log.X[:, i], context, _numbered(context, results)) for i, context in pairs])


def _binned(rewards: Array) -> Array:
    """Return the rewards' ranks among their distinct values, or a few bins of those where noise makes each unique."""
    values, ranks = np.unique(rewards, return_inverse=True)
    return ranks if len(values) <= _MOST_REWARDS else ranks * _REWARD_BINS // len(values)


def _keys(count: int) -> Array:
    """Return odd factors, by which a row of whole numbers sums to a hash of 64 bits."""
    return np.random.default_rng(0).integers(2**63, size=count) | 1


def _numbered(*columns: Array) -> Array:
    """Return a number for each row of whole numbers, which is equal for equal rows and counts from 0."""
    table = np.column_stack(columns).astype(np.int64)
    return np.unique(table @ _keys(table.shape[1]), return_inverse=True)[1]


def _dependence(bit: Array, context: Array, cells: Array) -> float:
    """Return the evidence that a bit depends on the cells into which an outcome divides each context.

    It is the logarithm of a ratio: the bits' likelihood with a chance of 1 for each cell, under Jeffreys's prior, over
    their highest likelihood with one for each context. Without dependence, a ratio of r or more then has a chance of
    at most 1/r. The dependence may be spread out, or lie in one context.
    """
    context_of_cell = np.zeros(cells.max() + 1, np.int64)
    context_of_cell[cells] = context
    ones, zeros = _counts(bit, cells)
    gains = np.bincount(context_of_cell, betaln(ones + 0.5, zeros + 0.5) - betaln(0.5, 0.5))
    ones, zeros = _counts(bit, context)
    gains -= xlogy(ones, ones / (ones + zeros)) + xlogy(zeros, zeros / (ones + zeros))
    is_divided = np.bincount(context_of_cell) > 1
    return max(gains[is_divided].sum(), gains.max() - math.log(len(gains)))


def _counts(bit: Array, group: Array) -> tuple[Array, Array]:
    """Return how often the bit is 1 in each group, and how often 0."""
    return np.bincount(group, bit), np.bincount(group, 1 - bit)
