"""The list of a regressor with `max_models`. It has no version of its own, so the regressor's steps call this."""

from lcs_fast._store.migrations import State


def upgrade_list(readable: State) -> State:
    """Give each rule its own terms. In the regressor's format 2 it had pairs of a term's position and a slope."""
    models = readable["models"]
    for rule in models["rules"]:
        rule["terms"] = [models["terms"][position] | {"slope": slope} for position, slope in rule["slopes"]]
    return readable
