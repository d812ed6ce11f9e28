"""GAssist's stored formats."""

import itertools
from typing import Any

from lcs_fast._store.migrations import State

_DELETED_PARAMS = ("imitation", "recombination_rate", "random_start_rate")
_USUAL_CONDITION_PRICE = 0.3
_GRID_SHIFT = 52  # A numeric test's word holds the number of its grid above so many bits.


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


def genes_as_exclusions(population: State) -> list[tuple[list[tuple[list[Any], int]], int]]:
    """Return each list of a population that was pickled with its genes, as its rules and its default class.

    A rule is the pairs of columns that it rejects, and its label.
    """
    *_, grid_bins, grid_columns = population["_encoding"].parts
    genes, labels, lengths, defaults = population["_lists"].parts
    rules = []
    for words, label in zip(genes.tolist(), labels.tolist(), strict=True):
        exclusions = []
        for word, test in enumerate(words):
            grid = test >> _GRID_SHIFT
            rejected = [cell for cell in range(grid_bins[word, grid]) if not test >> cell & 1]
            exclusions += [grid_columns[word, grid, cell : cell + 2] for cell in rejected]
        rules.append((exclusions, label))
    remaining = iter(rules)
    lists = [list(itertools.islice(remaining, length)) for length in lengths]
    return list(zip(lists, defaults.tolist(), strict=True))
