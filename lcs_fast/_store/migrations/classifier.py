"""The stored formats of `GAssistClassifier`."""

import json

from lcs_fast._store.migrations import State
from lcs_fast._store.migrations.decision_list import from_strict_json
from lcs_fast._store.migrations.estimator import add_screening, complete_columns, split_pickle
from lcs_fast._store.migrations.gassist import upgrade_params

# Old pickles hold these attributes, which the state has under other names.
_PICKLED = {
    "decision_lists_": "lists",
    "classes_": "classes",
    "n_strata_": "n_strata",
    "history_": "history",
    "_size_path": "size_path",
}


def _upgrade_arguments(arguments: State) -> State:
    params = arguments["params"]
    return {"max_conditions": None} | arguments | {"params": params and upgrade_params(params)}


def _unpack_lists(state: State) -> State:
    """Version 1 held each list as the text of its JSON."""
    lists = [from_strict_json(json.loads(text)) for text in state["lists"]]
    return complete_columns(state) | {"lists": lists, "params": _upgrade_arguments(state["params"])}


STEPS = (_unpack_lists, add_screening)


def upgrade_pickle(attributes: State) -> State:
    """Return the attributes that releases up to 183d810 pickled as the arguments and a state of version 2."""
    upgraded = _upgrade_arguments(split_pickle(attributes, _PICKLED))
    if upgraded["_state"]:
        state = {_PICKLED.get(name, name): value for name, value in upgraded["_state"].items()}
        upgraded["_state"] = complete_columns(state) | {"version": 2, "classes_dtype": state["classes"].dtype.str}
    return upgraded
