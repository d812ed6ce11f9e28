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


def more_general(shape, centres, stretches, rotations, a, b):
    """By trying every corner of a rectangle, or every end of an ellipsoid's axes."""
    n = centres.shape[1]
    turn = rotations[b] if shape >= 2 else np.eye(n)
    ends = np.vstack([np.eye(n), -np.eye(n)]) if shape % 2 else np.array(list(itertools.product((-1, 1), repeat=n)))
    points = centres[b] + (ends * stretches[b]) @ turn.T
    return all(distance(shape, centres[a], stretches[a], rotations[a], point) <= 1 + 1e-12 for point in points)


def cover(random, x, n_angles, min_stretch, cover_stretch):
    """A centre, stretches and angles. Like the next two, it draws from NumPy's generator in the kernel's order."""
    stretch = np.maximum(min_stretch + cover_stretch * random.random(len(x)), 1e-12)
    return x, stretch, 2 * np.pi * random.random(n_angles)


def cross(random, first, second):
    """The alleles of one kind, swapped by one random bit each."""
    words = random.bit_generator.random_raw(-(-len(first) // 64)).tolist()
    swap = np.array([words[i // 64] >> i % 64 & 1 for i in range(len(first))], bool)
    return np.where(swap, second, first), np.where(swap, first, second)


def mutate(random, centre, stretch, angles, rate):
    def draws(count):
        """For each allele a uniform number, or NaN if it stays."""
        return np.array([random.random() if random.random() < rate else np.nan for _ in range(count)])

    moves, scales, turns = draws(len(centre)), draws(len(centre)), draws(len(angles))
    centre = centre + rotation(angles, len(centre)) @ np.nan_to_num((2 * moves - 1) * stretch)
    stretch = stretch * np.nan_to_num(np.interp(scales, [0, 0.5, 1], [0.5, 1, 2]), nan=1)
    angles = angles + np.nan_to_num((2 * turns - 1) * np.pi / 4)
    return centre.clip(0, 1), stretch.clip(1e-12, 1e9), angles % (2 * np.pi)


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


def cover_ternary(random, x, dont_care):
    """A row of 0, 1 and -1 for #. Like the next, it draws from NumPy's generator in the kernel's order."""
    return np.where(random.random(len(x)) < dont_care, -1, x)


def mutate_ternary(random, condition, x, rate):
    toggled = np.where(condition == -1, x, -1)
    return np.where(random.random(len(x)) < rate, toggled, condition)


def ternary_holds(general, specific):
    return all(ours in (-1, theirs) for ours, theirs in zip(general, specific, strict=True))
