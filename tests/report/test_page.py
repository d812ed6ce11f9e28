import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from lcs_fast.plots import plot_sweep
from lcs_fast.report import statistics, write_report
from lcs_fast.report.figures import result_figures
from lcs_fast.report.study import Study
from lcs_fast.sweeps import Dataset, read_sweep, run_sweep
from lcs_fast.sweeps.storage.reading import StoredSweep

REPEATED = {"n_min": [5, 10, 20], "population_size": 100, "beta": [0.1, 0.5], "iterations": 3000, "runs": 4}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data + "\n"


def rows_of(folder, table):
    with StoredSweep(folder) as sweep:
        return table(Study(sweep, None))


def test_differences_and_exponents_are_scipys(tmp_path):
    run_sweep(REPEATED, tmp_path)
    runs, results = read_sweep(tmp_path, "runs"), read_sweep(tmp_path)
    rows = [row for row in rows_of(tmp_path, statistics.comparisons) if row["result"] == "error"]
    for row, (_, cells) in zip(rows, runs.groupby("n_min"), strict=True):
        welch = stats.ttest_ind(cells.error[cells.beta == 0.5], cells.error[cells.beta == 0.1], equal_var=False)
        assert (row["p"], row["95% from"], row["to"]) == pytest.approx((welch.pvalue, *welch.confidence_interval()))
        assert row["p"] <= row["corrected p"] <= 6 * row["p"]
    row, cells = next(rows_of(tmp_path, statistics.exponents)), results[results.beta == 0.1]
    fit = stats.linregress(np.log(cells.n_min), np.log(cells.error))
    assert row["exponent"] == pytest.approx(fit.slope)
    assert row["to"] - row["exponent"] >= 0.999 * stats.t.isf(0.025, 1) * fit.stderr


def test_holms_correction():
    assert statistics.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_a_report_of_searches_stands_alone_and_is_the_same_each_time(tmp_path, cli):
    search = {"iterations": 10_000, "search": "adaptive", "precision": 0.2, "runs": 4}
    assert not run_sweep({"n_min": [5, 10], "mutation_rate": [0.05, 0.2]} | search, tmp_path).failures
    assert cli("report", tmp_path, "--compare", "n-min")[0] == 0
    page, figures = Page(tmp_path / "report.html"), tmp_path / "report-figures"
    assert all(heading in page.text for heading in ("Differences from n_min = 5", "Exponents", "theory", "Learning"))
    drawn = [base64.b64decode(source.removeprefix("data:image/svg+xml;base64,")) for source in page.sources]
    assert drawn == [path.read_bytes() for path in sorted(figures.glob("*.svg"))] and b"theory: N_min" in drawn[0]
    assert [path.read_bytes()[:4] for path in figures.glob("*.pdf")] == [b"%PDF"] * 6
    before = (tmp_path / "report.html").read_bytes()
    assert write_report(tmp_path, compare="n_min").read_bytes() == before


def test_the_users_text_stays_text(tmp_path):
    names = ['<script>alert("x")</script>', "$\\frac$ --> ]]> &amp;"]
    X = np.random.default_rng(0).random((40, 2))
    tables = [Dataset(name, X, X[:, k] > 0.5) for k, name in enumerate(names)]
    run_sweep({"data": tables, "n_strata": [1, 2], "n_generations": 5, "runs": 2}, out := tmp_path / "<b>&")
    page = Page(write_report(out))
    assert not page.tags & {"script", "b"} and all(name in page.text for name in (*names, "<b>&"))
    for path in (out / "report-figures").glob("*.svg"):
        assert not [element for element in ElementTree.parse(path).iter() if re.search("script$", element.tag)]


def test_failed_cells_and_single_runs_are_told_and_get_no_test(tmp_path):
    spec = {"function": lambda X: X[:, 1], "dim": [2, 3, 1], "population_size": 30, "iterations": 1000, "runs": 1}
    run_sweep(spec, tmp_path)
    text = Page(write_report(tmp_path)).text
    assert all(words in text for words in ("1 of the cells failed", "IndexError", "no test\n"))


def test_mistakes_are_one_message(tmp_path, cli):
    assert cli("report", tmp_path) == (2, "", f"error: {tmp_path} holds no sweep: it has no runs.sqlite\n")
    run_sweep(REPEATED | {"runs": 1}, tmp_path)
    code, _, message = cli("report", tmp_path, "--compare", "betta")
    assert code == 2 and "did you mean 'beta'" in message and not (tmp_path / "report.html").exists()


def test_a_line_keeps_its_colour_where_another_is_missing_and_long_titles_stay_apart(tmp_path):
    def surface(X, panel, slope, line):
        assert (panel[-1], line) != ("1", "base")
        return slope * X[:, 0]

    axes = {"panel": [f"{'long ' * 60}{k}" for k in "123"], "slope": [1, 2], "line": ["base", "idea"]}
    run_sweep({"function": surface, "population_size": 30, "iterations": 1000, "runs": 2} | axes, tmp_path)
    panels = next(d for d in rows_of(tmp_path, result_figures) if d.name == "error-by-slope").figure.axes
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
