"""A whole XCS from the public kernels alone. It learns the 20-bit multiplexer, and explores on every step."""

import numba
import numpy as np

from lcs_fast import kernels as k
from lcs_fast.problems import Multiplexer

SIZE = 2000  # covering rules are prepared in row SIZE, and offspring in the next two


@numba.njit
def learn(population, X, y, random):
    """Return for each row whether the best action was right. The numbers are the defaults of `XCSParams`."""
    rules = population.rules
    members = np.empty(SIZE, np.uint32)
    scratch = np.empty(SIZE)
    payoffs = np.empty(2)
    right = np.empty(len(X))
    for now, x in enumerate(X):
        while True:  # cover until the match set has both actions
            match_set = members[: k.match_ternary(population.index, x, members)]
            k.prediction_array(match_set, rules.action, rules.fitness, rules.prediction, payoffs, scratch)
            if not np.isnan(payoffs.sum()):
                break
            k.cover_ternary(random, rules.tested, rules.bits, SIZE, x, 0.5)
            rules.action[SIZE] = 0 if np.isnan(payoffs[0]) else 1
            rules.time_stamp[SIZE] = now
            k.insert_rule(random, population, SIZE)
        right[now] = payoffs.argmax() == y[now]
        action = k.random_below(random, 2)
        reward = 1000.0 if action == y[now] else 0.0
        acting = members[: k.form_action_set(match_set, rules.action, action, members)]
        for position, slot in enumerate(acting):
            scratch[position] = abs(reward - rules.prediction[slot])
            rules.prediction[slot] += max(0.2, 1 / (rules.experience[slot] + 1)) * (reward - rules.prediction[slot])
        k.update_errors(acting, scratch, 0.2, rules.numerosity, rules.experience, rules.error, rules.set_size)
        change = k.update_fitness(acting, rules.numerosity, rules.error, rules.fitness, 10.0, 0.1, 5.0, 0.2, scratch)
        k.update_votes(population, acting, change)
        if k.ga_is_due(*k.sum_time_stamps(acting, rules.numerosity, rules.time_stamp), now, 25.0):
            rules.time_stamp[acting] = now
            parents = k.select_tournament_pair(random, acting, rules.fitness, rules.numerosity, 0.4, scratch)
            for child, parent in enumerate(parents, SIZE + 1):
                rules[child] = rules[parent]
                rules.fitness[child] *= 0.1 / rules.numerosity[parent]
            if k.random_uniform(random) < 0.8:
                k.cross_ternary(random, rules.tested, rules.bits, SIZE + 1, SIZE + 2)
            for child in (SIZE + 1, SIZE + 2):
                k.mutate_ternary(random, rules.tested, rules.bits, child, x, 0.04)
                if k.random_uniform(random) < 0.04:
                    rules.action[child] = 1 - rules.action[child]
                k.insert_rule(random, population, k.find_subsumer(population, parents, child, 20.0, 10.0))
    return right


if __name__ == "__main__":
    X, y = Multiplexer(20).sample(50_000)
    right = learn(k.new_population(SIZE, 20), X.astype(float), y, k.random_state(1))
    print("accuracy on the last 1,000 rows:", right[-1000:].mean())
