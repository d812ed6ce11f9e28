"""The examples run, and their ideas do what they claim."""

import re
import runpy
from pathlib import Path

import pytest

from lcs_fast import XCSF, XCSFParams

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize("name", ["self_adaptive_mutation", "inverse_error_mixing", "diamond_condition"])
def test_the_idea_lowers_the_error(name, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    built_in, own = map(float, re.findall(r"error.*: (\S+)", capsys.readouterr().out))
    assert own < built_in


def test_diamonds_match_as_diamonds():
    model = XCSF(XCSFParams.paper(), 2, operators=runpy.run_path(str(EXAMPLES / "diamond_condition.py"))["DIAMOND"])
    model.population = {"centres": 2 * [[0.5, 0.5]], "stretches": [[0.2, 0.2], [9, 9]], "weights": [[[2]], [[0]]]}
    assert model.predict([[0.69, 0.5], [0.59, 0.59], [0.61, 0.61]]).tolist() == [1, 1, 0]


@pytest.mark.parametrize(("slippery", "least"), [(False, 0.999), (True, 0.95)])
def test_frozen_lakes_policy_is_worth_about_that_of_value_iteration(slippery, least):
    assert runpy.run_path(str(EXAMPLES / "frozen_lake.py"))["share_of_the_best_value"](slippery, 1) > least


def test_the_mountain_car_reaches_the_top(capsys):
    runpy.run_path(str(EXAMPLES / "mountain_car.py"), run_name="__main__")
    assert float(capsys.readouterr().out.split()[-1]) < 90
