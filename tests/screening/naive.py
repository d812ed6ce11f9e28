"""Plain, slow twins of the scan and of MultiSURF."""

import itertools
import math

import numpy as np
from scipy.stats import norm

from lcs_fast.screening.counts import count_terms, inflations


def fit(levels, labels, weights, terms):
    """Return the deviance and the degrees of freedom of the labels, given some attributes' levels."""
    deviance = freedom = 0.0
    for cell in {tuple(row) for row in levels.T}:
        inside = (cell == levels.T).all(axis=1)
        counts = np.bincount(labels[inside], weights[inside]).astype(int)
        deviance += terms[0, counts.sum()] - terms[0, counts].sum()
        freedom += terms[1, counts.sum()]
    return deviance, freedom


def set_score(levels, labels, weights, members):
    """Return the score of a set of attributes: the least that it adds to any of its subsets."""
    terms = count_terms(labels, weights)
    inflation = inflations(levels[list(members)], weights).max(initial=1)
    deviance, freedom = fit(levels[list(members)], labels, weights, terms)
    roots = []
    for subset in itertools.combinations(members, len(members) - 1):
        subset_deviance, subset_freedom = fit(levels[list(subset)], labels, weights, terms)
        added = max(freedom - subset_freedom, 1)
        g = max((subset_deviance - deviance) / inflation, added)
        roots.append(math.sqrt(max(g - added - added * math.log(g / added), 0)))
    return -math.log(2 * norm.sf(min(roots))) - math.log(math.comb(len(levels) - 1, len(members) - 1))


def best_scores(levels, labels, weights, size):
    """Return each attribute's best score among the sets of one size."""
    best = np.full(len(levels), -np.inf)
    for members in itertools.combinations(range(len(levels)), size):
        best[list(members)] = np.maximum(best[list(members)], set_score(levels, labels, weights, members))
    return best


def multisurf(X, y, weights, real=False, numeric=False):
    """Return the scores of a table that is all categories or all real, for two classes or a numeric target."""
    differences = abs(X[:, None] - X) / np.ptp(X, axis=0) if real else 1.0 * (X[:, None] != X)
    alike = abs(y[:, None] - y) < (y.std(ddof=1) if numeric else 0.5)
    scores = np.zeros(X.shape[1])
    for row, distances in enumerate(differences.sum(axis=2)):
        others = np.arange(len(X)) != row
        near = others & (distances < distances[others].mean() - distances[others].std() / 2 - 1e-9)
        for sign, group in ((-1, near & alike[row]), (1, near & ~alike[row])):
            if group.any():
                scores += sign * weights[row] * np.average(differences[row, group], axis=0, weights=weights[group])
    return scores / weights.sum()
