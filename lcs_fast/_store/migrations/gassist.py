"""GAssist's stored formats."""

from lcs_fast._store.migrations import State

_DELETED_PARAMS = ("imitation", "recombination_rate", "random_start_rate")
_USUAL_CONDITION_PRICE = 0.3


def upgrade_params(stored: State) -> State:
    """Return some or all of GAssist's parameters, as any release stored them, under their present names."""
    params = {name: value for name, value in stored.items() if name not in _DELETED_PARAMS}
    if "condition_price" in params:
        params["price_factor"] = params.pop("condition_price") / _USUAL_CONDITION_PRICE
    return params


def _add_operators(state: State) -> State:
    return state | {"operators": {}}


def _add_size_path(state: State) -> State:
    return state | {"size_path": None}


def _rename_params(state: State) -> State:
    return state | {"params": upgrade_params(state["params"])}


STEPS = (_add_operators, _add_size_path, _rename_params)
