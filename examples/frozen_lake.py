"""Gymnasium's FrozenLake, with and without slipping, beside value iteration. Needs the extra `rl`."""

import gymnasium
import numpy as np

from lcs_fast import XCS
from lcs_fast.rl import Environment


def action_values(lake, discount, policy=None):
    """Value iteration on the lake's own table of transitions: of the best policy, or of a given one."""
    values = np.zeros((16, 4))
    for _ in range(500):
        future = values.max(axis=1) if policy is None else values[np.arange(16), policy]
        for state, action in np.ndindex(16, 4):
            outcomes = lake.unwrapped.P[state][action]
            values[state, action] = sum(p * (r + discount * future[s] * (not done)) for p, s, r, done in outcomes)
    return values


def share_of_the_best_value(slippery, seed):
    lake = gymnasium.make("FrozenLake-v1", is_slippery=slippery)
    environment = Environment(lake)
    model = XCS.for_problem(environment, seed=seed)
    environment.learn(model, steps=50_000)
    print(environment.policy_text(model, input_names=["position"], action_names=["left", "down", "right", "up"]))
    policy = model.predict([environment.encode(state) for state in range(16)])
    discount = model.params.discount
    return action_values(lake, discount, policy)[0, policy[0]] / action_values(lake, discount)[0].max()


if __name__ == "__main__":
    for slippery in (False, True):
        share = share_of_the_best_value(slippery, seed=1)
        print(f"slippery={slippery}: from the start, the policy is worth {share:.1%} of value iteration's")
