"""Which attributes decide a row.

It would not do to count the tests of the matching rules: where two causes act in different rows, the fittest rules test
the attributes of both. So each attribute's value is compared with the others that it could have had.
"""

import numpy as np
from scipy.sparse import csr_array

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.voting.vote import Vote, shares

_CELLS_AT_ONCE = 2**20  # rows times tests


def attribute_effects(vote: Vote, table: Array, labels: Array) -> Array:
    """Return for each row and attribute how much of the class's share of the votes is lost without that value.

    Without it, a rule that passes its other tests keeps as large a part of its votes as its test passes levels.
    """
    rules = vote.rules
    schema = vote.engine.schema
    rule, place = np.nonzero(rules.in_use)
    attribute, low, high = (array[rule, place] for array in (rules.attributes, rules.low, rules.high))
    chance = (high - low + 1) / schema.n_levels[attribute]
    tests = np.arange(len(rule))
    by_rule = csr_array((np.ones(len(tests)), (tests, rule)), (len(tests), len(rules)))
    by_attribute = csr_array((vote.weights[rule], (tests, attribute)), (len(tests), len(schema.scales)))

    effects = np.empty(table.shape)
    step = 1 + _CELLS_AT_ONCE // (len(tests) + len(rules))
    for start in range(0, len(table), step):
        rows = slice(start, start + step)
        levels = schema.levels(table[rows])[:, attribute]
        fails = (levels < low) | (levels > high)
        n_failed = fails @ by_rule
        parts = vote.ballots.T[labels[rows]]
        usual = vote.frequencies[labels[rows], None]
        votes = (n_failed == 0) * vote.weights
        own = (votes * parts).sum(axis=1, keepdims=True)
        total = votes.sum(axis=1, keepdims=True)
        changes = (n_failed[:, rule] == fails) * (chance - ~fails)
        own_without = own + (changes * parts[:, rule]) @ by_attribute
        effects[rows] = shares(own, total, usual) - shares(own_without, total + changes @ by_attribute, usual)
    return effects
