"""XCS's state."""

import numpy as np

from lcs_fast._store.migrations import State


def _remember_nothing(state: State) -> State:
    """Format 2 has a replay memory, and parameters that follow the payoffs. A model of format 1 uses neither."""
    params = state["params"]
    n_inputs = len(state["input"])
    largest_reward = state["step"]["largest_reward"]
    switched_off = dict.fromkeys(("annealing", "advantage", "settling", "replay"), 0)
    live = ("target_error", "beta", "initial_prediction", "rls_forgetting")
    step = {
        "lowest_reward": -largest_reward,
        "highest_reward": largest_reward,
        "is_test": 0,
        "is_logged": 0,
        "payoff": 0.0,
        "evolving": 1,
        "next_review": 2**62,
        "has_own_rules": 0,
        "condensed": 0,
    }
    return state | {
        "params": params | switched_off | {"generalise_late": False, "observed_range": False},
        "step": state["step"] | step,
        "seen": dict.fromkeys(("count", "lowest", "highest", "average", "deviation", "lead", "noise"), 0),
        "memory": None,
        "payoffs": np.zeros(np.clip(state["n_actions"], 0, 10_000)),
        "transition": np.zeros(3 + 2 * n_inputs),
        "reach": np.ones(n_inputs),
        "live_params": np.array([params[name] for name in live], float),
    }


STEPS = (_remember_nothing,)
