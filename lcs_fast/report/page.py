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
    """Write `report.html` into a sweep's folder, and return its path.

    Beside it, each figure comes as PDF and SVG, and each table as CSV and LaTeX. Raises `FileExistsError` if a file of
    your own, or one that you have edited, has one of those names.

    Parameters
    ----------
    out : str or path
        The sweep's folder. The sweep may still be running.
    compare : str, optional
        The setting whose values are each tested against its first. By default it is `operators` or `learner` if one
        varies, and otherwise the last setting of the learner that is not a number, or has two values, or varies at all.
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
        f"Friedman's test: χ² = {ranking.chi_square:.2f} with {ranking.n_methods - 1} degrees of freedom, and "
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
