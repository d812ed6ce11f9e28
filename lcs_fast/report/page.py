"""What a report says, section by section."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import scipy
import tomli_w

from lcs_fast._base.version import BUILD
from lcs_fast.report import tables
from lcs_fast.report.curves import curve_figures
from lcs_fast.report.diagram import critical_difference_diagram
from lcs_fast.report.differences import LEVEL, Difference, differences
from lcs_fast.report.exponents import exponents
from lcs_fast.report.figures import result_figure
from lcs_fast.report.markup import Page
from lcs_fast.report.panels import paper_style
from lcs_fast.report.ranks import Comparison, across_problems
from lcs_fast.report.study import Study
from lcs_fast.report.summary import p_in_words, sentences
from lcs_fast.report.words import capitalised, enumerated, settings_in_words
from lcs_fast.sweeps import FIGURES, PYTHON_VALUE, REPORT, STEPS_TO_GOAL, TABLES, OutputFolder, StoredSweep

_MOST_OPEN_ROWS = 12  # a longer table is folded
_MOST_GOALS = 6
_SPEC_FILE = "spec.toml"


def write_report(out: str | os.PathLike[str], *, compare: str | None = None) -> Path:
    """Write a sweep's report into its folder, as one HTML page that needs no other file.

    `report.html` says what was found in a few sentences. It has a figure and tables for each result, and ends with the
    spec, the versions and the seeds. This needs the extra `full`.

    `report-figures/` gets each figure as PDF and SVG. The figures are 84 mm wide, and their markers and dashes need no
    colour. `report-tables/` gets each table as CSV, and as a LaTeX `tabular` that needs no package. It also gets
    `spec.toml`, which repeats the study.

    Parameters
    ----------
    out : str or path
        The sweep's folder. The sweep may still be running.
    compare : str, optional
        The setting whose values are each tested against its first. By default it is `operators` or `learner`, if one of
        them varies. Otherwise it is the last setting of the learner that is not a number, or else that has two values,
        or else that varies at all.

    Returns
    -------
    pathlib.Path
        The path of `report.html`.

    Raises
    ------
    FileExistsError
        If a file of your own, or one that you have edited, has a name that the report needs.
    ValueError
        If no cell of the sweep has finished.

    What is reported
    ----------------
    The results are a search's answer or else the score, the steps to the goal, the model's size, and your measures.
    Where learners are compared, the time is a result too. A result that is the same in all runs is only mentioned.

    The learning curves show the score, XCS's share of optimal rules, and your operators' columns. Learners whose steps
    differ in kind, such as generations and iterations, get no common curves.

    If a positive setting has at least three values, a power law is fitted along it to each result that has no ceiling.
    The report gives its exponent.

    Tests on one problem
    --------------------
    Each value of the compared setting is tested against the first, at the 5% level. Runs that share folds or seeds are
    compared in pairs. The test depends on the result:

    - Means get the paired t test, on folds with the correction of Nadeau and Bengio (2003). Independent runs get
      Welch's t test.
    - Shares of successes, and runs that do not vary, get the sign test, which for successes is McNemar's. Independent
      runs get Fisher's exact test.
    - Steps to the goal get Wilcoxon's signed-rank test, with the censored runs tied last. Independent runs get Mann and
      Whitney's test.
    - The answers of searches get a normal test of their logarithms.

    Holm's method corrects for all these tests on the page, but not for those across problems. The intervals are not
    corrected. An interval ends where its result must, such as an accuracy at 1. No such limits are known for your own
    measures.

    Cells with single runs get no test, and nor do two cells in which all runs agree.

    Tests across problems
    ---------------------
    A problem is one combination of the settings that say what is learned, such as `data` and `noise`. A method is one
    combination of all other settings. If `data`, `problem` or `function` varies, the methods are ranked on each
    problem, as Demšar (2006) advises.

    - Friedman's test asks whether any of the methods differ. Its p comes from 9,999 permutations, since the usual χ²
      approximation can reject too often on a few problems.
    - Wilcoxon's signed-rank test, with Holm's correction, says which pairs differ. A verdict needs both tests.
    - The critical-difference diagram joins the mean ranks that Nemenyi's test cannot tell apart.

    The ranked result is the score, the steps to the goal or the smallest population, whichever tells the methods apart
    on the most problems. That must be at least three problems, or six for two methods. Wilcoxon's tests need more, such
    as eight for four methods. With more than twelve methods, there is no ranking.

    Limits
    ------
    - A figure has at most 12 panels of 8 lines, or 6 panels of learning curves. If there are more, it shows an evenly
      spread selection, and says so.
    - Problems whose rewards have different ranges get separate axes.
    - On the page and in LaTeX, a table has at most 500 rows. A table of differences is often too wide for one column of
      a paper.
    - The PDFs lack the letters that Matplotlib's font lacks, such as Chinese ones. LaTeX shows those by their codes.
    """
    with StoredSweep(out) as sweep:
        study = Study(sweep, compare)
    if not study.ended:
        raise ValueError(f"no cell of the sweep in {out} has finished yet")
    folder = OutputFolder(sweep.path.parent)
    folder.claim(REPORT)
    for name in (FIGURES, TABLES):
        folder.claim_subfolder(name)
    with paper_style():
        files = _page(study, folder.path.resolve().name).files()
    folder.claim(*files)
    for name, content in files.items():
        folder.write(name, content)
    folder.remove(*({*folder.own_files(FIGURES), *folder.own_files(TABLES)} - files.keys()))
    return folder.path / REPORT


def _page(study: Study, title: str) -> Page:
    comparison = across_problems(study)
    tested = differences(study)
    fitted = list(exponents(study))
    failures = tables.failures_table(study)

    page = Page(title)
    if len(study.ended) < study.n_cells:
        page.paragraph(f"Unfinished: only {len(study.ended):,} of {study.n_cells:,} cells had ended.", "warning")
    if failures.rows:
        page.paragraph(f"{len(failures.rows):,} of the cells failed, and are in no figure or test.", "warning")
        page.table(failures, is_folded=len(failures.rows) > _MOST_OPEN_ROWS)
    if study.cells:
        page.heading("What was found")
        page.bullets(sentences(study, comparison, tested, fitted))
    if comparison:
        _add_ranks(page, study, comparison)
    for result in study.results:
        _add_result(page, study, result, [each for each in tested if each.first.result == result])
    if drawings := list(curve_figures(study)):
        page.heading("Learning curves")
        for drawing in drawings:
            page.figure(drawing)
    if fitted:
        page.heading("Exponents")
        page.paragraph("Each interval is the wider of those from the cells' errors and from their scatter.", "note")
        page.table(tables.exponents_table(study, fitted), is_folded=len(fitted) > _MOST_OPEN_ROWS)
    _add_method(page, study, tested)
    return page


def _add_ranks(page: Page, study: Study, comparison: Comparison) -> None:
    ranking = comparison.ranking
    page.heading("Ranks across the problems")
    page.figure(critical_difference_diagram(comparison, study.words(comparison.result)))
    page.table(tables.ranks_table(study, comparison), is_folded=ranking.n_problems > 2 * _MOST_OPEN_ROWS)
    page.paragraph(
        f"Friedman's test: χ² = {ranking.chi_square:.2f} with df = {ranking.n_methods - 1}, and "
        f"{p_in_words(ranking.p)} by permutations. The verdicts below need both it and Wilcoxon's test to reject. That "
        "test weighs the differences by their size, so it may part other pairs than the diagram does."
    )
    page.table(tables.pairs_table(comparison), is_folded=len(ranking.pairs) > _MOST_OPEN_ROWS)


def _add_result(page: Page, study: Study, result: str, tested: Sequence[Difference]) -> None:
    page.heading(capitalised(study.words(result)))
    if result == STEPS_TO_GOAL:
        page.paragraph(_goals(study), "note")
    elif result == "size":
        page.paragraph("A model's size counts its rules, its trees' leaves, or else its coefficients or rows.", "note")
    if result in ("size", study.grid.kind.size) and any(cell.stored.overlap for cell in study.cells):
        page.paragraph("These intervals and tests hold for the tables at hand. New rows may give other sizes.", "note")
    # Steps of different kinds have no common axis.
    drawing = result_figure(study, result) if result != STEPS_TO_GOAL or study.counts_alike else None
    if drawing:
        page.figure(drawing)
    page.table(tables.values_table(study, result), is_folded=bool(drawing))
    if tested:
        page.table(tables.differences_table(study, result, tested), is_folded=len(tested) > _MOST_OPEN_ROWS)


def _goals(study: Study) -> str:
    subject = study.grid.kind.subject
    subjects: dict[str, dict[str, None]] = {}
    for point in study.points(STEPS_TO_GOAL):
        shown = (point.cell.row | study.settings(point.cell))[subject]
        subjects.setdefault(point.cell.stored.goal, {})[settings_in_words({subject: shown})] = None
    goals = [f"{goal} on {enumerated(list(names))}" for goal, names in subjects.items()]
    listed = "; ".join(goals[:_MOST_GOALS]) if len(goals) > 1 else next(iter(subjects))
    return f"The goal is {listed}. It counts as met from where the learning curve holds it."


def _add_method(page: Page, study: Study, tested: Sequence[Difference]) -> None:
    page.heading("How to repeat it")
    cells = f"{study.n_cells:,} cells" if study.n_cells > 1 else "one cell"
    page.paragraph(f"The study has {cells}. The seeds of its {len(study.runs):,} runs derive from {study.grid.seed}.")
    if spec := study.grid.spec:
        text = tomli_w.dumps(spec)
        page.listing(text, _SPEC_FILE)
        advice = f"Put {TABLES}/{_SPEC_FILE} beside any files and modules that it names, and run lcs-fast sweep on it."
        if PYTHON_VALUE in text:
            advice = f"Pass these settings to run_sweep, with your own objects in place of {PYTHON_VALUE}."
        page.paragraph(advice, "note")
    else:
        page.bullets(f"{name}: {', '.join(map(str, values))}" for name, values in study.grid.axes.items())
    versions = Counter(run.versions or "an earlier lcs_fast" for _, run in study.runs)
    made_by = [f"{count:,} runs were made by {version}." for version, count in versions.most_common()]
    page.bullets([*made_by, f"This report was made by lcs_fast {BUILD} and SciPy {scipy.__version__}."])
    if tested:
        page.paragraph(
            "In the tables of differences, runs that share folds or seeds are compared in pairs, and those that share "
            f"training rows with Nadeau and Bengio's correction. Holm's method corrects p for all {len(tested):,} of "
            f"those tests, and the verdicts are at {LEVEL:.0%}. The intervals are not corrected. Cells with single "
            "runs, or in which all runs agree with the baseline's, get no test.",
            "note",
        )
    if study.runs:
        page.table(tables.runs_table(study), is_folded=True)
