"""Merging specific ternary rules whose settled predictions agree."""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.michigan import DONT_CARE
from lcs_fast.xcs.snapshot import RulePopulation

_SHARE_OF_A_STEP = 0.1


def merged_conditions(rules: RulePopulation, target_error: float, discount: float) -> Array:
    """Return the rules' conditions, of which those that can share one rule have become the same general one.

    A rule drops a test unless it would then match a known input for which its action is untried, is still changing, or
    pays differently. It may come to match inputs that have never been seen.
    """
    conditions = rules.conditions.copy()
    predictions = rules.prediction
    # One needless step costs this share of a payoff, and merging must not hide that.
    tolerances = np.minimum(target_error, _SHARE_OF_A_STEP * (1 - discount) * abs(predictions))
    known, places = np.unique(conditions, axis=0, return_inverse=True)
    waiting = rules.error <= tolerances
    for action in np.unique(rules.action):
        own = np.flatnonzero(waiting & (rules.action == action))
        values = np.full(len(known), np.nan)
        values[places[own]] = predictions[own]
        for rule in own[np.argsort(-rules.experience[own], kind="stable")]:
            if not waiting[rule]:
                continue
            agrees = abs(values - predictions[rule]) <= tolerances[rule]
            general = _widened(conditions[rule], known[~agrees])
            taken = own[waiting[own] & ~_conflicts(general, conditions[own]).any(axis=1)]
            if len(taken) > 1:
                conditions[taken] = general
            waiting[taken] = False
    return conditions


def _conflicts(condition: Array, others: Array) -> Array:
    return (others != condition) & (others != DONT_CARE) & (condition != DONT_CARE)


def _widened(condition: Array, excluded: Array) -> Array:
    """Return a condition with few of these tests that still shuts out each of the excluded ones."""
    conflicts = _conflicts(condition, excluded)
    if not conflicts.any(axis=1).all():  # the user's own rules may overlap
        return condition
    widened = np.full_like(condition, DONT_CARE)
    while len(conflicts):
        position = conflicts.sum(axis=0).argmax()
        widened[position] = condition[position]
        conflicts = conflicts[~conflicts[:, position]]
    return widened
