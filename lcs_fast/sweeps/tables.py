"""A sweep's folder as tidy tables."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lcs_fast._base.checks import needs_extra, one_of
from lcs_fast._base.text import column_names
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.storage.reading import StoredRun, StoredSweep


def read_sweep(out: str | os.PathLike[str], table: str = "results") -> Any:
    """Read what a sweep has stored so far as a pandas DataFrame.

    The sweep may still be running. This needs the extra `full`.

    Parameters
    ----------
    out : str or path
        The sweep's folder.
    table : str
        One of `"results"`, `"runs"`, `"curves"`, `"trail"` and `"stored"`, which are described below.

    Returns
    -------
    pandas.DataFrame
        The table.

    The tables
    ----------
    All tables but `"stored"` are about the latest grid. Their rows start with `cell`, which counts from 0, and the
    cell's settings. Functions or tables that have the same name are numbered, as with `#2`, and a `functools.partial`
    shows its arguments.

    - `"results"` has a row for each cell that has ended, with the findings below. These are also the columns of
      `results.csv` and of the rows that `run_sweep` returns.
    - `"runs"` has a row for each run. It has the run's id in `run`, its `seed`, its findings, its `seconds` and the
      `versions` of the software. `averaged` says whether the run went into its cell's row.
    - `"curves"` has a row for each point of a run's learning curve. A stored curve has at most 100 points. Each is the
      mean over a stretch of the run, and stands at the end of that stretch.
    - `"trail"` has a row for each value that was tried at a `step` of a search. It has the `method`, the `runs_made`,
      their `score`, and whether that `met` the criterion. `estimate`, `low` and `high` are the answer and its interval
      after that step.
    - `"stored"` has a row for each run in the folder, whichever grid made it. It has no `cell`, but has every
      parameter.

    A curve has the columns `iteration`, `error` and `macroclassifiers`, and those that your operators add. GAssist's
    has `generation`, `accuracy` and `rules` instead. UCS adds `accuracy`. XCS adds `reward`, `steps`, `shortfall` and,
    outside searches, `optimal_share`. With the setting `steps`, XCS's `iteration` is called `step`, and its `steps` are
    called `episode_steps`.

    Findings for a function
    -----------------------
    Findings are means over a cell's runs, unless stated otherwise. The final phase is the end of a run, which the
    setting `condensation` marks.

    - `population_size` is N, and `macroclassifiers` is the number of distinct rules at the end.
    - `error` is the mean error in the final phase, and `worst_error` is that of its worst window of 1,000 iterations.
      `learned` says whether `worst_error` is below the target error.
    - `error_before` is the error over an equally long stretch before the final phase. `macroclassifiers_before` is the
      number of distinct rules at the start of that phase.
    - `volume` is the mean volume of the conditions, over all copies of the rules. `clipped_volume` counts only what
      lies inside the input space.
    - For the linear function, `population_factor` and `macroclassifier_factor` are N and `macroclassifiers` divided by
      the theory's N_min. `optimal_volume` is the theory's best volume, V_opt.

    Findings for a problem with rewards
    -----------------------------------
    - `reward` and `steps` are the reward and the length of an episode, over the last tenth of the exploiting episodes.
      On an environment, they come from 20 new episodes of the finished model. With the setting `steps`, or on an
      environment, the length is in `episode_steps`.
    - `shortfall` says how far the policy is from the best one, and `optimal_share` is the share of the optimal rules
      that the model has. They appear only if the problem can tell.
    - `macroclassifiers` is the number of distinct rules at the end.

    Findings for a table
    --------------------
    - `train_accuracy` and `test_accuracy` are the scores for classes. For a quantity they are `train_r2`, `test_r2`,
      `train_rmse` and `test_rmse`. The test scores need `folds` above 1.
    - `solved` is the share of the runs that got all training rows right.
    - For GAssist, `rules` is the length of the final list, and `population_rules` is the mean length in the population.
      `generations` and `median_generations` count the generations. With `stop_when_perfect`, that is the time to an
      accuracy of 100%.
    - For UCS and XCS, `macroclassifiers` is the number of distinct rules.

    Other columns
    -------------
    - `size` and `seconds` appear if `learner` is a list or an estimator. `size` counts rules, or the leaves of all
      trees, or else support vectors, stored rows or coefficients that are not 0.
    - `seconds` is the processor time to fit, to score and to take your measures, on one thread and without compilation.
      It misses the other threads of an estimator whose `n_jobs` is above one. It is the only finding that differs when
      a run is computed again.
    - `steps_to_goal` is the median of the steps until the runs hold their goal. A run that never does is censored, and
      counts as slower than all that do. `censored` is the share of such runs. If it is half or more, the median is
      empty. A cell that reuses runs which were stored without this finding lacks it, until you give a `goal` or
      recompute them.
    - Each of your measures has a column of its name.
    - `population_low` and `population_high` are the 95% interval of a search's answer. For another setting than N, they
      have names such as `iterations_low`.
    - `sizes_tried` and `runs_made` count the values and the runs that a search took. `runs_averaged` counts the runs
      behind the findings.
    - `failure` says why a cell has no findings, for example because a run raised an exception or gave NaN.

    A search's `criterion` can use any finding that a single run has, and any measure.

    Intervals
    ---------
    The main findings and each measure have three more columns. The one that ends in `_sd` is the standard deviation of
    one run. Those that end in `_low` and `_high` are the 95% interval of the mean.

    The interval is Student's, and ends where a built-in finding must, such as an accuracy at 1. Folds share their
    training rows, so their intervals are widened by the correction of Nadeau and Bengio (2003). On a problem with
    rewards, most runs may end near the optimum and a few far from it. Those intervals are widened for that skew, as
    Hall (1992) proposes. They are still too narrow if failures are so rare that the runs at hand show none.

    `solved` is a share of successes, and so is a measure that gave 0 or 1 in every run. These get Clopper and Pearson's
    exact interval, which for ten successes of ten is 0.69 to 1. From six runs on, `steps_to_goal` has the exact
    interval of a median, from order statistics.

    After a search, the intervals of the findings hold for the answer as it was found. They leave out the doubt about
    that answer.
    """
    rows = _TABLES[one_of("table", table, _TABLES)]
    with needs_extra("full"):
        import pandas as pd
    with StoredSweep(out) as sweep:
        if table == "runs" and not sweep.has_grid():
            rows = _stored
        if rows is not _stored:
            sweep.grid()  # raises if there is none
        frame = pd.DataFrame(list(rows(sweep)))
    return _row_per_point(frame) if table == "curves" and not frame.empty else frame


def _row_per_point(runs: Any) -> Any:
    """Spread each run's curve over rows. It goes column by column, since a DataFrame for each run would be slow."""
    curves = runs.pop("curve")
    lengths = [len(next(iter(curve.values()))) for curve in curves]
    points = runs.loc[runs.index.repeat(lengths)].reset_index(drop=True)
    for name in column_names(curves):
        parts = [curve.get(name, np.full(length, np.nan)) for curve, length in zip(curves, lengths, strict=True)]
        points[f"own_{name}" if name in runs else name] = np.concatenate(parts)
    return points


def _results(sweep: StoredSweep) -> Iterator[Result]:
    return ({"cell": cell.number} | cell.row for cell in sweep.cells() if cell.ended)


def _runs(sweep: StoredSweep) -> Iterator[Result]:
    for cell in sweep.cells():
        for columns, run in sweep.runs_of(cell):
            yield columns | outcome_of(run, is_compared="seconds" in cell.row)


def _curves(sweep: StoredSweep) -> Iterator[Result]:
    for cell in sweep.cells():
        for columns, run in sweep.runs_of(cell):
            if curve := run.curve:
                yield columns | {"curve": curve}


def _trail(sweep: StoredSweep) -> Iterator[Result]:
    for cell in sweep.cells():
        for line in cell.trail:
            named: dict[Any, Any] = {cell.found if name == "value" else name: value for name, value in line.items()}
            yield {"cell": cell.number, **cell.label, **named}


def _stored(sweep: StoredSweep) -> Iterator[Result]:
    for run in sweep.runs():
        settings = run.kind.stored_settings(run.identity, run.recipe)
        yield {"learner": run.kind.learner.name, **settings, "run": run.id} | outcome_of(run)


def outcome_of(run: StoredRun, is_compared: bool = False) -> Result:
    """Give the columns that follow a run's settings."""
    # Of a number that comes for each window, a table shows the worst.
    numbers = run.kind.numbers(run.result, is_compared)
    numbers = {name: max(value) if isinstance(value, list) else value for name, value in numbers.items()}
    return {"seed": run.seed, **numbers, "seconds": run.result["seconds"], "versions": run.versions}


_TABLES: dict[str, Callable[[StoredSweep], Iterator[Result]]] = {
    "results": _results,
    "runs": _runs,
    "curves": _curves,
    "trail": _trail,
    "stored": _stored,
}
