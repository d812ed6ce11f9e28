"""Plain, slow twins of the kernels, written from the papers."""

import itertools

import numpy as np


def rotation(angles, n):
    result = np.eye(n)
    for angle, (i, j) in zip(angles, itertools.combinations(range(n), 2), strict=False):
        plane = np.eye(n)
        plane[[i, i, j, j], [i, j, i, j]] = np.cos(angle), -np.sin(angle), np.sin(angle), np.cos(angle)
        result = plane @ result
    return result


def distance(shape, centre, stretch, turn, x):
    local = (turn.T @ (x - centre) if shape >= 2 else x - centre) / stretch
    return (local**2).sum() if shape % 2 else abs(local).max()


def closest(distances, numerosity, copies):
    taken = []
    for slot in sorted(np.flatnonzero(numerosity), key=lambda slot: distances[slot]):
        if numerosity[taken].sum() < copies:
            taken.append(slot)
    return taken


def rls(weights, gains, features, y, forgetting):
    gain = gains @ features / (forgetting + features @ gains @ features)
    return weights + np.outer(y - weights @ features, gain), (gains - np.outer(gain, features @ gains)) / forgetting


def nlms(weights, features, y, rate):
    return weights + rate * np.outer(y - weights @ features, features) / (features @ features)


def accuracy(error, target_error, alpha, nu):
    return 1.0 if error <= target_error else alpha * (target_error / error) ** nu


def vote(set_size, numerosity, fitness, experience, mean, theta_del, delta):
    per_copy = fitness / numerosity
    weak = experience >= theta_del and per_copy < delta * mean
    return set_size * numerosity * (mean / per_copy if weak else 1)


def tournament_odds(fitness, numerosity, fraction):
    """A member wins if it enters and no better one does."""
    odds, nobody_better = np.zeros(len(fitness)), 1.0
    for member in sorted(range(len(fitness)), key=lambda i: -fitness[i] / numerosity[i]):
        absent = (1 - fraction) ** numerosity[member]
        odds[member], nobody_better = nobody_better * (1 - absent), nobody_better * absent
    return odds


def score_list(passes, rule_labels, default, labels, n_classes):
    """Row by row. `passes[r][row]` says whether rule r matches."""
    alive, correct = np.zeros(len(passes) + 1, bool), np.zeros(n_classes, int)
    for row, label in enumerate(labels):
        first = next((r for r, matched in enumerate(passes) if matched[row]), len(passes))
        predicted = rule_labels[first] if first < len(passes) else default
        alive[first] |= predicted >= 0
        correct[label] += predicted == label
    return alive, correct
