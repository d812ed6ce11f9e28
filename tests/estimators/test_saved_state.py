"""Whatever a field of an estimator's file is replaced with, `load` refuses it or the model works."""

import copy
import functools
import operator
import random

import numpy as np
import pytest

from lcs_fast import load
from lcs_fast._store.archive import read_archive, write_archive

WRONG = [None, True, -1, 0.5, "", "text", [], [7], ["a"], [["a"], ["b"]], {}, {"a": 1}]
WRONG += [np.array(1.0), np.array(["a", "b"]), np.zeros(1), np.zeros((2, 2)), np.zeros(2, complex)]
TABLE = "size,kind,y\n" + "".join(f"{i * 7 % 20}.5,{'ab'[i % 2]},{i % 2}\n" for i in range(20))
SETTINGS = [("gassist", "refinement_edits=10"), ("xcsf", "n_iterations=20"), ("xcsf", "max_models=2")]


def places(value, path=()):
    """The path to each field. The engine checks its own."""
    if isinstance(value, dict | list) and path != ("mixture", "engine"):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


@pytest.fixture(params=SETTINGS)
def fitted(request, cli, tmp_path):
    (table := tmp_path / "table.csv").write_text(TABLE)
    model, (learner, setting) = tmp_path / "model", request.param
    assert cli("fit", table, "--out", model, "--learner", learner, "--set", setting, "--seed", 0)[0] == 0
    with model.open("rb") as stream:
        content = read_archive(stream)

    def replace(path, value):
        changed = copy.deepcopy(content)
        functools.reduce(operator.getitem, path[:-1], changed["state"])[path[-1]] = value
        write_archive(model, changed)

    return table, model, content["state"], replace


@pytest.mark.parametrize("field", ["feature_names", "source"])
def test_a_field_of_the_wrong_type_is_named(fitted, field):
    _, model, _, replace = fitted
    replace((field,), [1, 2])
    with pytest.raises(ValueError, match=f"not a readable model file: its {field}"):
        load(model)


def test_any_field_of_any_type_is_refused_or_harmless(cli, fitted):
    table, model, state, replace = fitted
    choose = random.Random(0)
    for path in places({"rule_list": state["rule_list"]} if state.get("rule_list") else state):
        for value in choose.sample(WRONG, 1 if path[0] == "params" else 2 if len(path) > 3 else 4):
            replace(path, value)
            try:
                load(model)
            except ValueError:
                continue
            assert cli("show", model)[0] == 0, (path, value)
            code, out, err = cli("predict", model, table)
            # Another name, or no categories, makes a sound model of another table.
            other_table = (path[0] == "feature_names" or path[-1] == "categories") and "column" in err
            assert (code, len(out.splitlines())) == (0, 21) or (code == 2 and other_table), (path, value, err)
