"""The papers' experiments, through `lcs-fast reproduce`."""

import csv

import pytest

from lcs_fast.papers import EXPERIMENTS, ilas_cost, xcsf_sine
from lcs_fast.papers.experiment import Experiment


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_reproduce_writes_a_table_a_comparison_and_a_figure(cli, tmp_path, monkeypatch, request, name):
    # The quick forms take minutes together; this checks their plumbing on shorter runs.
    sweep = Experiment.sweep

    def shorter(experiment, **settings):
        effort = {"n_generations": 10} if "data" in settings else {"iterations": 9000, "n_min": [3, 5]}
        effort = {"episodes": 100_000, "precision": 0.3} if "problem" in settings else effort
        return sweep(experiment, **settings | effort | {"runs": 1})

    monkeypatch.setattr(xcsf_sine, "_POPULATION", 100)
    monkeypatch.setattr(Experiment, "sweep", shorter)
    monkeypatch.setattr(ilas_cost, "_LARGE", ["mx6_4x2", "mx6_4x4"])
    monkeypatch.setattr(ilas_cost, "_CHECKS", ["mx11", "led", "mx11x2", "led:3000"])
    data = ["--data", request.getfixturevalue("data_folder")] if name == "ilas-2" else []
    code, out, err = cli("reproduce", name, "--quick", "--out", tmp_path, *data)
    assert code == 0, err
    assert out.split()[:3] == ["quantity", "lcs_fast", "paper"] and len(list(tmp_path.glob(f"{name}-quick*"))) == 3


def test_figure_3_by_the_adaptive_search_has_intervals(cli, tmp_path, monkeypatch):
    sweep = Experiment.sweep
    monkeypatch.setattr(
        Experiment,
        "sweep",
        lambda s, **given: sweep(s, **given | {"iterations": 9000, "n_min": [3, 5], "precision": 0.2}),
    )
    assert cli("reproduce", "xcsf-3", "--quick", "--search", "adaptive", "--out", tmp_path)[0] == 0
    with open(tmp_path / "xcsf-3-quick.csv") as stream:
        assert {(row["search"], bool(row["population_low"])) for row in csv.DictReader(stream)} == {("adaptive", True)}
    assert "has no search" in cli("reproduce", "ilas-4", "--search", "adaptive", "--out", tmp_path)[2]


def test_the_model_has_the_papers_exponents(cli, tmp_path):
    assert cli("reproduce", "xcsf-2", "--out", tmp_path)[0] == 0
    with open(tmp_path / "xcsf-2-comparison.csv", encoding="utf-8") as stream:
        exponents = [row for row in csv.DictReader(stream) if "exponent" in row["quantity"]]
    assert [(float(row["lcs_fast"]), int(row["paper"])) for row in exponents] == [(n, n) for n in range(1, 7)]
    assert (tmp_path / "xcsf-2.csv").read_text().startswith("dim,gradient,optimal_volume,n_min\n1,0.05,0.8,1.25\n")


def test_an_absent_table_is_named(cli, tmp_path):
    code, _, err = cli("reproduce", "ilas-2", "--data", tmp_path, "--out", tmp_path / "out")
    assert code == 2 and "breast-w.arff or breast-cancer-wisconsin.data" in err
