"""UCS's steps in plain Python. A condition is a dictionary from an attribute to its lowest and highest level.

The operators draw the engine's random numbers in the engine's order.
"""

import numpy as np

from lcs_fast import kernels


def conditions_of(rules):
    tests = zip(rules.attributes.tolist(), rules.low.tolist(), rules.high.tolist(), rules.n_tests, strict=True)
    return [{attributes[i]: (low[i], high[i]) for i in range(count)} for attributes, low, high, count in tests]


def matches(condition, levels):
    return all(low <= levels[attribute] <= high for attribute, (low, high) in condition.items())


def holds(general, specific):
    return all(a in specific and low <= specific[a][0] and specific[a][1] <= high for a, (low, high) in general.items())


def level(scale, value):
    if np.isnan(value) or not scale.values:
        return -1
    if scale.is_nominal:
        return scale.values.index(value) if value in scale.values else -1
    return sum(edge <= value for edge in scale.edges) - 1


def votes(rules, params, levels, class_counts):
    frequencies = (class_counts + 1) / (class_counts + 1).sum()
    members = [matches(condition, levels) for condition in conditions_of(rules)]
    if not any(members):
        return frequencies
    totals = np.bincount(rules.action[members], rules.fitness[members], len(class_counts))
    totals *= 1 - frequencies if params.balanced_votes else 1
    return totals / totals.sum()


def updated(rules, params, levels, label):
    """Return the statistics after a row whose correct set is not empty."""
    members = np.array([matches(condition, levels) for condition in conditions_of(rules)])
    correct = members & (rules.action == label)
    experience = rules.experience + members
    hits = (1 - rules.error) * rules.experience + correct
    accuracy = np.where(members, hits / np.maximum(experience, 1), 1 - rules.error)

    niche, count = (members, experience) if params.match_set_niche else (correct, hits)
    rate = np.maximum(1 / np.maximum(count, 1), params.beta)
    set_size = rules.set_size + niche * rate * (rules.numerosity[niche].sum() - rules.set_size)

    if params.fitness_sharing:
        enough = 1 - params.target_error
        claims = np.where(accuracy > enough, 1, params.alpha * (accuracy / enough) ** params.nu)
        claims *= correct * rules.numerosity
        fitness = rules.fitness + members * params.beta * (claims / claims.sum() - rules.fitness)
    else:
        fitness = np.where(members, accuracy**params.nu * rules.numerosity, rules.fitness)
    return {"experience": experience, "error": 1 - accuracy, "set_size": set_size, "fitness": fitness}


class Variation:
    """Covering, crossover and mutation. `scores` are positive or None, and `feedback` is a tracked row or None."""

    def __init__(self, params, n_levels, is_nominal, scores, feedback, random):
        self.params = params
        self.n_levels = n_levels
        self.is_nominal = is_nominal
        self.scores = scores
        self.feedback = feedback
        self.random = random

    def uniform(self):
        return kernels.random_uniform(self.random)

    def below(self, count):
        return kernels.random_below(self.random, count)

    def successes(self, trials, chance):
        return sum(self.uniform() < chance for _ in range(trials))

    def tracked(self, attribute):
        return 0.5 if self.feedback is None else self.feedback[attribute] / self.feedback.max()

    def add(self, condition, attribute, low, high):
        if high - low + 1 < self.n_levels[attribute]:
            condition.setdefault(attribute, (low, high))

    def add_passing(self, condition, attribute, x):
        level = int(x[attribute])
        last = self.n_levels[attribute] - 1
        if level < 0:
            return
        reach = 0
        if not self.is_nominal[attribute]:
            stretch = self.params.min_stretch + self.params.cover_stretch * self.uniform()
            reach = int(stretch * last + self.uniform())
        low = max(level - reach, 0)
        high = min(level + reach, last)
        if 0 < last == high - low:
            low, high = (1, last) if self.uniform() * last < level else (0, last - 1)
        self.add(condition, attribute, low, high)

    def add_drawn(self, condition, count, odds, x):
        wanted = min(len(condition) + count, self.params.max_tests)
        for _ in range(20 * count):
            if len(condition) < wanted and odds is None:
                self.add_passing(condition, self.below(len(x)), x)
            elif len(condition) < wanted:
                self.add_passing(condition, int(np.sum(np.cumsum(odds) <= self.uniform() * odds.sum())), x)

    def cover(self, x):
        condition = {}
        if self.params.per_attribute:
            count = min(self.successes(len(x), 1 - self.params.dont_care), self.params.max_tests)
        else:
            count = 1 + self.below(self.params.max_tests)
        for attribute in [] if self.scores is None else np.argsort(-self.scores, kind="stable").tolist():
            if len(condition) < count:
                self.add_passing(condition, attribute, x)
        self.add_drawn(condition, count - len(condition), None, x)
        return condition

    def cross(self, mother, father):
        children = {}, {}
        for attribute in [*sorted(mother), *sorted(father.keys() - mother.keys())]:
            if attribute in mother and attribute in father:
                bounds = zip(mother[attribute], father[attribute], strict=True)
                lows, highs = (pair[::-1] if self.uniform() < 0.5 else pair for pair in bounds)
                for child, low, high in zip(children, lows, highs, strict=True):
                    self.add(child, attribute, low, high)
            else:
                child = children[0 if self.uniform() < self.tracked(attribute) else 1]
                self.add(child, attribute, *(mother | father)[attribute])
        for child in children:
            while len(child) > self.params.max_tests:
                del child[min([sorted(child)[self.below(len(child))], *sorted(child)], key=self.tracked)]
        return children

    def changes(self, count):
        params = self.params
        if params.per_attribute:
            removals = self.successes(count, params.mutation_rate)
            return removals, self.successes(len(self.n_levels) - count, params.mutation_rate)
        reach = 0
        while reach < params.max_tests and self.uniform() < params.mutation_rate:
            reach += 1
        counts = range(max(count - reach, 1), max(min(count + reach, params.max_tests), 1) + 1)
        change = counts[self.below(len(counts))] - count
        if change == 0 and self.uniform() < params.swap_rate:
            return 1, 1
        return max(-change, 0), max(change, 0)

    def mutate(self, parent, x):
        condition = dict(parent)
        removals, additions = self.changes(len(condition))
        by_scores = self.scores is not None and self.uniform() < 0.5
        for _ in range(removals):
            total = 0
            for attribute in sorted(condition):
                odds = 1 / self.scores[attribute] if by_scores else max(1 - self.tracked(attribute), 1e-9)
                total += odds
                if self.uniform() * total < odds:
                    lost = attribute
            del condition[lost]
        for attribute in sorted(condition, reverse=True):
            has_bounds = self.params.nominal_runs or not self.is_nominal[attribute]
            if has_bounds and self.uniform() < self.params.shift_rate:
                self.add(condition, attribute, *self.shifted(*condition.pop(attribute), attribute, x))
        self.add_drawn(condition, additions, self.scores if by_scores else self.feedback, x)
        return condition

    def shifted(self, low, high, attribute, x):
        last = self.n_levels[attribute] - 1
        level = int(np.clip(x[attribute], low, high))
        step = 1 + int(self.uniform() ** 2 * last / 2)
        step *= -1 if self.uniform() < 0.5 else 1
        if self.uniform() < 0.5:
            return int(np.clip(low + step, 0, level)), high
        return low, int(np.clip(high + step, level, last))
