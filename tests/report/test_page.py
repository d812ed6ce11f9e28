"""What a report shows, and what it leaves out."""

import base64
import re
import shutil
import subprocess
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

from lcs_fast.plots import plot_sweep
from lcs_fast.report import write_report
from lcs_fast.report.curves import curve_figures
from lcs_fast.report.figures import result_figure
from lcs_fast.report.latex import escaped
from lcs_fast.report.panels import paper_style
from lcs_fast.report.words import short_labels
from lcs_fast.sweeps import Dataset, read_sweep, run_sweep
from tests.report.reading import Page, figure_names, study_of, table_of

REPEATED = {"n_min": [5, 10, 20], "population_size": 100, "beta": [0.1, 0.5], "iterations": 3000, "runs": 4}
TEXTS = ['<script>alert("x")</script>', "$\\frac$ --> ]]> &amp; 5%_#{", "=1+1", "[é α 中 ~^|`", "*\\input{/x}"]
TREE = "sklearn.tree:DecisionTreeClassifier"


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """The folder of a report in which tables and learners have awkward names."""
    out = tmp_path_factory.mktemp("reports") / "<b>&"
    X = np.random.default_rng(0).random((60, 5))
    tables = [Dataset(name, X, X[:, k] + X[:, k - 1] > 1) for k, name in enumerate(TEXTS)]
    learners = {name: {"learner": TREE, "max_depth": depth} for depth, name in enumerate(TEXTS[:3], 1)}
    assert not run_sweep({"data": tables, "learner": learners, "folds": 3, "runs": 1}, out).failures
    write_report(out)
    return out


def test_a_report_of_searches_stands_alone_and_is_the_same_each_time(tmp_path, cli):
    search = {"iterations": 10_000, "search": "adaptive", "precision": 0.2, "runs": 4}
    assert not run_sweep({"n_min": [5, 10, 20], "mutation_rate": [0.05, 0.2]} | search, tmp_path).failures
    assert cli("report", tmp_path, "--compare", "n-min")[0] == 0
    page, figures = Page(tmp_path / "report.html"), tmp_path / "report-figures"
    assert all(words in page.text for words in ("from N in theory = 5", "with an exponent", "theory"))
    drawn = [base64.b64decode(source.removeprefix("data:image/svg+xml;base64,")) for source in page.sources]
    assert drawn == [path.read_bytes() for path in sorted(figures.glob("*.svg"))] and b"theory: N_min" in drawn[0]
    assert figure_names(tmp_path) == ["population_size", "macroclassifiers", "curve-error"]
    before = (tmp_path / "report.html").read_bytes()
    assert write_report(tmp_path, compare="n_min").read_bytes() == before


def test_it_opens_with_what_was_found_and_its_spec_repeats_the_study(tmp_path):
    rows = run_sweep(REPEATED | {"seed": 7}, tmp_path / "first").rows
    text = Page(write_report(tmp_path / "first")).text
    assert text.index("What was found") < text.index("ranges from") < text.index("Learning curves")
    assert all(words in text for words in ("NumPy " + np.__version__, "derive from 7", "SciPy"))
    assert run_sweep(tmp_path / "first/report-tables/spec.toml").rows == rows
    seeds = [int(row["seed"]) for row in table_of(tmp_path / "first", "runs")]
    assert seeds == read_sweep(tmp_path / "first", "runs").seed.tolist()


def test_a_spec_marks_what_only_python_can_give(awkward):
    spec = tomllib.loads((awkward / "report-tables/spec.toml").read_text("utf-8"))
    assert spec["data"] == ["<given in Python>"] * 5 and list(spec["learner"]) == TEXTS[:3]


def test_what_is_constant_or_rests_on_two_cells_is_left_out(tmp_path):
    run_sweep({"problem": "mx6", "population_size": [400, 800], "episodes": 20_000, "runs": 3}, tmp_path)
    text = Page(write_report(tmp_path)).text
    assert "Every run gave 0 for the shortfall" in text and "Exponents" not in text and "Ranks" not in text
    assert not list(tmp_path.glob("report-tables/*shortfall*"))
    names = [name for name in figure_names(tmp_path) if name != "steps_to_goal"]
    assert names == ["macroclassifiers", "curve-shortfall", "curve-optimal_share"]


def test_a_solved_problem_gets_no_test_beside_one_that_does(tmp_path):
    spec = {"problem": ["mx6", "mx20"], "population_size": [400, 800], "steps": 20_000, "runs": 3}
    run_sweep(spec, tmp_path)
    write_report(tmp_path)
    assert [row["problem"] for row in table_of(tmp_path, "shortfall-differences")] == ["mx20"]
    steps = table_of(tmp_path, "steps_to_goal")
    assert [(row["median"], row["censored"]) for row in steps[2:]] == [("> 20000", "3")] * 2


def test_figures_fit_a_column_share_axes_and_need_no_colour(tmp_path):
    run_sweep(REPEATED | {"dim": [1, 2]}, tmp_path)
    study = study_of(tmp_path, "beta")
    with paper_style():
        figures = [result_figure(study, "error").figure, next(curve_figures(study)).figure]
    for figure in figures:
        first, *others = figure.axes
        assert figure.get_figwidth() < 3.4 and others
        assert all((ax.get_xlim(), ax.get_ylim()) == (first.get_xlim(), first.get_ylim()) for ax in others)
        lines, labels = first.get_legend_handles_labels()
        assert labels == ["learning rate = 0.1", "learning rate = 0.5"]
        assert len({line.get_marker() for line in lines}) == len({line.get_linestyle() for line in lines}) == 2
        assert figure.get_supylabel() == "mean absolute error"
        box = figure.get_tightbbox()
        assert box.x0 >= 0 and box.x1 <= figure.get_figwidth()


def test_problems_with_other_rewards_get_axes_of_their_own(tmp_path):
    spec = {"problem": ["mx11", "parity6", "FrozenLake-v1"], "population_size": [200, 400], "steps": 3000, "runs": 2}
    run_sweep(spec, tmp_path)
    study = study_of(tmp_path)
    with paper_style():
        assert [ax.get_xlim()[1] > 500 for ax in result_figure(study, "reward").figure.axes] == [True, False]
        assert [ax.get_ylim()[1] > 500 for ax in next(curve_figures(study)).figure.axes] == [True, True, False]


def test_it_says_when_no_run_held_its_goal(tmp_path):
    run_sweep({"problem": "mx20", "population_size": 100, "steps": 2000, "runs": 2}, tmp_path)
    assert "No run met and held its goal, shortfall < 0.01." in Page(write_report(tmp_path)).text


def test_a_store_of_an_earlier_release_gets_possible_intervals(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "stored/v3/runs.sqlite", tmp_path)
    write_report(tmp_path)
    assert [row["to"] for row in table_of(tmp_path, "train_accuracy")] == ["1.0"]


def test_labels_lose_their_folders_and_modules_if_they_stay_distinct():
    assert short_labels(["data/pima.arff", "sklearn.datasets:load_iris", "mx20:2000"]) == ["pima", "iris", "mx20:2000"]
    assert short_labels(["a/x.csv", "b/x.csv"]) == ["a/x.csv", "b/x.csv"]


def test_the_users_text_stays_text(awkward):
    page = Page(awkward / "report.html")
    assert not page.tags & {"script", "b"} and all(name in page.text for name in (*TEXTS, "<b>&"))
    for path in (awkward / "report-figures").glob("*.svg"):
        assert not [element for element in ElementTree.parse(path).iter() if re.search("script$", element.tag)]
    ranks = table_of(awkward, "ranks")
    assert list(ranks[0]) == ["problem", *TEXTS[:2], "'=1+1"] and ranks[2]["problem"] == "'=1+1"
    assert escaped("[é α 中 5%\\x") == r"{[}\'{e} $\alpha$ {[}U+4E2D{]} 5\%\textbackslash{}x"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles_without_a_package(awkward, tmp_path):
    tables = sorted((awkward / "report-tables").glob("*.tex"))
    assert [path.stem for path in tables] == [path.stem for path in sorted(awkward.glob("report-tables/*.csv"))]
    body = "\n".join(path.read_text("ascii") for path in tables)
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert ended.returncode == 0, ended.stdout[-1000:]


def test_failed_cells_are_told_and_single_runs_get_no_test(tmp_path):
    spec = {"function": lambda X: X[:, 1], "dim": [2, 3, 1], "population_size": 30, "iterations": 1000, "runs": 1}
    run_sweep(spec, tmp_path)
    text = Page(write_report(tmp_path)).text
    assert "1 of the cells failed" in text and "IndexError" in text and "Differences" not in text


def test_a_sweep_whose_cells_all_failed_has_a_report_that_says_why(tmp_path):
    run_sweep({"function": lambda X: X[:, 5], "population_size": 30, "iterations": 1000, "runs": 1}, tmp_path)
    assert "IndexError" in Page(write_report(tmp_path)).text


def test_mistakes_are_one_message(tmp_path, cli):
    assert cli("report", tmp_path) == (2, "", f"error: {tmp_path} holds no sweep: it has no runs.sqlite\n")
    run_sweep(REPEATED | {"runs": 1}, tmp_path)
    code, _, message = cli("report", tmp_path, "--compare", "betta")
    assert code == 2 and "did you mean 'beta'" in message and not (tmp_path / "report.html").exists()


def test_a_line_keeps_its_colour_where_another_is_missing_and_long_titles_stay_apart(tmp_path):
    def surface(X, panel, slope, line):
        assert (panel[-1], line) != ("1", "base")
        return slope * X[:, 0]

    axes = {"panel": [f"{'long ' * 60}{k}" for k in "123"], "slope": [1, 2, 3], "line": ["base", "idea"]}
    run_sweep({"function": surface, "population_size": 30, "iterations": 1000, "runs": 2} | axes, tmp_path)
    with paper_style():
        panels = result_figure(study_of(tmp_path), "error").figure.axes
    colours = {
        (label, line.get_color()) for ax in panels for line, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    assert len(colours) == len(dict(colours)) == 2 and len({ax.get_title() for ax in panels}) == 3


def test_a_sweeps_plot_has_a_line_for_each_other_setting_that_the_grid_listed():
    rows = run_sweep(REPEATED | {"beta": 0.1, "dim": [1, 2], "runs": 2}).rows
    ax = plot_sweep(rows, Figure().add_subplot())
    lines, labels = ax.get_legend_handles_labels()
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_xscale(), labels) == (
        "n_min",
        "error",
        "log",
        ["dim = 1", "dim = 2"],
    )
    assert lines[1].get_xydata().tolist() == [[row["n_min"], row["error"]] for row in rows if row["dim"] == 2]
    ax = plot_sweep(rows, Figure().add_subplot(), x="function", y="macroclassifiers")
    assert [label.get_text() for label in ax.get_xticklabels()] == ["linear"]
    assert len(ax.get_legend_handles_labels()[0]) == 6
