"""XCS in sweeps and at the command line."""

import json
import os
import sys

import pytest

from lcs_fast import XCS, Operators, XCSParams, load
from lcs_fast.problems import Maze, Multiplexer
from lcs_fast.report import write_report
from lcs_fast.sweeps import GaveUpError, bisect, read_sweep, replay, run_sweep
from tests.helpers import assert_same_state, python
from tests.xcs.test_operators import mutate

SMALL = {"episodes": 2000, "population_size": 200, "runs": 2}
OWN = """
import numba
from lcs_fast import kernels
from lcs_fast.problems import Problem

@numba.njit
def start(world, random):
    world.x[0] = kernels.random_below(random, 2)

@numba.njit
def step(world, action, random):
    return 500.0 * (action == world.x[0]), True

ECHO = Problem(start, step, n_inputs=1, n_actions=2, max_steps=1)
"""


@pytest.mark.parametrize("search", ["bisect", "adaptive"])
def test_both_searches_find_the_smallest_population(search):
    row = bisect(problem="mx6", episodes=10_000, search=search)
    assert 64 < row["population_low"] <= row["population_size"] <= row["population_high"] < 300


def test_a_search_starts_where_all_actions_fit_and_says_when_it_gives_up():
    with pytest.raises(
        GaveUpError,
        match=r"no population_size up to 40 met shortfall < 0.01; change highest, episodes or the criterion$",
    ):
        bisect(problem="woods1", episodes=1000, runs=1, highest=40)


def test_a_grid_resumes_replays_and_is_reported(tmp_path):
    def copies(model):
        return model.population.numerosity.sum()

    problems = ["mx6", "rmx6", "parity5_2", "checkerboard2x2", "woods1", Maze("OF**O")]
    spec = SMALL | {"problem": problems, "operators": [None, Operators(mutate=mutate)], "measures": {"copies": copies}}
    rows = run_sweep(spec, tmp_path, jobs=2).rows
    assert run_sweep(spec, tmp_path).computed_runs == 0 and run_sweep(spec, jobs=1).rows == rows
    assert [row["reward"] for row in rows[::2]] == [row["reward"] for row in rows[1::2]]
    assert rows[8]["shortfall"] < 0.5 and "optimal_share" not in rows[8] and rows[0]["copies"] == 200
    runs = read_sweep(tmp_path, "runs")
    assert replay(tmp_path, runs.run[0]).macroclassifiers == runs.macroclassifiers[0]
    with pytest.raises(ValueError, match="give it as problem"):
        replay(tmp_path, runs.run[20])
    assert replay(tmp_path, runs.run[20], problem=problems[-1]).params.gradient
    assert not read_sweep(tmp_path, "curves").steps.isna().any() and len(read_sweep(tmp_path, "stored")) == 24
    assert "has 12 cells" in write_report(tmp_path).read_text("utf-8")


def test_the_reward_is_that_of_the_last_tenth_of_the_episodes(tmp_path):
    (row,) = run_sweep({"problem": "mx6", "episodes": 1990, "population_size": 400, "runs": 1}, tmp_path).rows
    model = XCS(XCSParams(population_size=400), 6, seed=int(read_sweep(tmp_path, "runs").seed[0]))
    assert row["reward"] == model.learn_problem(Multiplexer(6), 1990).rewards[-199:].mean()


def test_a_problem_has_the_same_runs_under_any_name(tmp_path):
    run_sweep(SMALL | {"problem": "mx6"}, tmp_path)
    assert run_sweep(SMALL | {"problem": [Multiplexer(6), "parity6"]}, tmp_path).computed_runs == 2


def test_a_users_problem_is_computed_again_once_edited(tmp_path):
    code = f"from lcs_fast.sweeps import *; r = run_sweep({SMALL | {'problem': 'own:ECHO'}}, 'out')"
    code += "; print(r.computed_runs, r.rows[0]['reward'])"
    outputs = []
    for text in (OWN, OWN, OWN.replace("500.0", "70.0")):
        (tmp_path / "own.py").write_text(text)
        outputs.append(python(code, tmp_path, PYTHONPATH=os.pathsep.join(sys.path)).stdout.split())
    assert outputs == [["2", "500.0"], ["0", "500.0"], ["2", "70.0"]]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"problem": "maze99"}, "no maze's file"),
        ({"problem": "mx7"}, "a multiplexer has"),
        ({"problem": "os:path"}, "must be a Problem"),
        ({"problem": "rmx6", "condition": "ternary"}, "real inputs"),
        ({"problem": "maze4", "population_size": 10}, "twice the 8 actions"),
        ({"problem": "mx6", "dim": 3}, "problem selects xcs"),
        ({"problem": "mx6", "episodes": 10}, "episodes"),
        ({"learner": "xcs"}, "must be a Problem"),
    ],
)
def test_an_impossible_sweep_is_refused_before_any_run(settings, complaint):
    with pytest.raises(ValueError, match=complaint):
        run_sweep(settings)


def test_the_commands(cli, tmp_path):
    (tmp_path / "map.txt").write_text("OOOOO\nO**FO\nOOOOO\n")
    model, curve = tmp_path / "model.npz", tmp_path / "curve.csv"
    code, out, _ = cli("run", "--problem", "mx6", "--episodes", 9000, "--save", model, "--curve", curve, "--json")
    assert (code, json.loads(out)["shortfall"], len(curve.read_text().splitlines())) == (0, 0, 10)
    assert " → " in cli("show", model, "--plot", tmp_path / "curve.png")[1] and (tmp_path / "curve.png").exists()
    (tmp_path / "rows.csv").write_text("a,b,c,d,e,f\n0,0,1,0,0,0\n0,1,1,0,1,1\n")
    assert cli("predict", model, tmp_path / "rows.csv")[1].split() == ["prediction", "1", "0"]
    (tmp_path / "spec.toml").write_text('problem = ["map.txt", "woods1"]\nepisodes = 1000\nruns = 2\nmode = "repeat"')
    assert cli("sweep", tmp_path / "spec.toml", "--out", tmp_path / "out")[0] == 0
    run = read_sweep(tmp_path / "out", "runs").run[0]
    assert cli("run", "--replay", tmp_path / "out", "--run", run, "--save", model)[0] == 0
    assert_same_state(load(model), replay(tmp_path / "out", run))
    assert "steps" in cli("run", "--problem", tmp_path / "map.txt", "--iterations", 1000)[1]
    assert cli("fit", tmp_path / "rows.csv", "--learner", "xcs", "--out", model)[0] == 2


def test_recomputing_with_a_measure_keeps_the_runs_of_other_problems(tmp_path):
    spec = SMALL | {"measures": {"size": lambda model: model.macroclassifiers}}
    run_sweep(spec | {"problem": [Multiplexer(6), Multiplexer(11)]}, tmp_path)
    run_sweep(spec | {"problem": Multiplexer(6)}, tmp_path, recompute=True)
    assert run_sweep(spec | {"problem": Multiplexer(11)}, tmp_path).computed_runs == 0


def test_only_the_runs_without_averaging_of_an_earlier_release_are_computed_again(tmp_path, monkeypatch, caplog):
    spec = SMALL | {"problem": "mx6", "averaging": [True, False], "runs": 1}
    with monkeypatch.context() as patched:
        patched.delattr("lcs_fast.registry.xcs.XCSLearner.evidence")
        run_sweep(spec, tmp_path)
    assert run_sweep(spec | {"averaging": True}, tmp_path).computed_runs == 0
    assert [run_sweep(spec, tmp_path).computed_runs for _ in range(2)] == [1, 0]
    assert "an earlier lcs_fast" in caplog.text
