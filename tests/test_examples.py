"""The examples run, and their ideas do what they claim."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

from lcs_fast import XCSF, XCSFParams
from lcs_fast.report import write_report
from lcs_fast.sweeps import read_sweep
from tests.sweeps.watching import stored_runs, wait_for_runs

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


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("name", "small", "found"),
    [
        ("learners_on_tables", "folds=2 n_generations=3 refinement_edits=5 n_iterations=1000 max_iter=2", "Friedman"),
        ("xcs_mutations", "steps=2000", "optimal rules"),
    ],
)
def test_a_study_is_killed_resumed_to_the_same_result_and_reported(name, small, found, tmp_path, cli):
    spec = EXAMPLES / f"{name}.toml"
    assert len(spec.read_text().splitlines()) < 25
    arguments = [
        "sweep",
        spec,
        "--runs",
        "1" if "folds" in small else "2",
        *(f"--set={each}" for each in small.split()),
    ]
    process = subprocess.Popen([sys.executable, "-m", "lcs_fast", *arguments, "--out", tmp_path / "killed"])
    wait_for_runs(process, tmp_path / "killed", 5)
    process.kill()
    process.wait()
    before = stored_runs(tmp_path / "killed")
    results = []
    for folder in (tmp_path / "killed", tmp_path / "undisturbed"):
        assert cli(*arguments, "--out", folder)[0] == 0
        results.append(read_sweep(folder).filter(regex="^(?!seconds)"))
    assert 5 <= before < stored_runs(tmp_path / "killed") == stored_runs(tmp_path / "undisturbed")
    assert_frame_equal(*results, check_exact=True)
    assert found in write_report(tmp_path / "killed").read_text("utf-8")
