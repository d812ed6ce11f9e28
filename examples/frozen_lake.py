"""Gymnasium's FrozenLake, with and without slipping, beside value iteration. Needs the extra `rl`."""

import gymnasium
import numpy as np

from lcs_fast import XCS, XCSParams
from lcs_fast.rl import Environment

DISCOUNT = 0.9
SETTINGS = {
    False: (XCSParams.maze(population_size=800, discount=DISCOUNT), 1000),
    # Where chance decides the payoff, a rule that also covers calm states looks more accurate than a right one, and
    # takes over. So on slippery ice each rule is kept to one state, which makes XCS a table of action values.
    True: (XCSParams(population_size=800, discount=DISCOUNT, beta=0.01, dont_care=0, mutation_rate=0), 4000),
}


def action_values(lake, policy=None):
    """Value iteration on the lake's own table of transitions: of the best policy, or of a given one."""
    values = np.zeros((16, 4))
    for _ in range(300):
        future = values.max(axis=1) if policy is None else values[np.arange(16), policy]
        for state, action in np.ndindex(16, 4):
            outcomes = lake.unwrapped.P[state][action]
            values[state, action] = sum(p * (r + DISCOUNT * future[s] * (not done)) for p, s, r, done in outcomes)
    return values


def share_of_the_best_value(slippery, seed):
    lake, (params, episodes) = gymnasium.make("FrozenLake-v1", is_slippery=slippery), SETTINGS[slippery]
    environment = Environment(lake, reward_scale=1000)
    model = XCS.for_problem(environment, params, seed=seed)
    environment.learn(model, episodes)
    policy = model.predict([environment.encode(state) for state in range(16)])
    return action_values(lake, policy)[0, policy[0]] / action_values(lake)[0].max()


if __name__ == "__main__":
    for slippery in (False, True):
        share = share_of_the_best_value(slippery, seed=1)
        print(f"slippery={slippery}: from the start, the policy is worth {share:.1%} of value iteration's")
