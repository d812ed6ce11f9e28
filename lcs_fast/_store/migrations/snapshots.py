"""The populations and learning curves that users pickled by themselves."""

from lcs_fast._store.migrations import State


def complete_population(attributes: State) -> State:
    """The first release's populations have no fields of the user's."""
    return {"fields": {}} | attributes


def complete_curve(attributes: State) -> State:
    """The first release's curves have no counts and no columns of the user's."""
    return dict.fromkeys(("match_set", "covers", "ga_runs", "subsumptions")) | {"columns": {}} | attributes
