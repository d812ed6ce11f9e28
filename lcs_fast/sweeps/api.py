"""Running a sweep, a single bisection, or a dry run."""

import math
import os
import statistics
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.writing import user_path
from lcs_fast.sweeps.grid import Grid
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.scheduler import Progress, run_grid
from lcs_fast.sweeps.specs import Spec
from lcs_fast.sweeps.storage.database import FILE_NAME
from lcs_fast.sweeps.storage.store import Store
from lcs_fast.sweeps.subjects.task import Task
from lcs_fast.sweeps.threads import interruptibly

Folder = str | os.PathLike[str] | None

_MOST_TRIALS = 8


@dataclass(frozen=True)
class SweepResult:
    """What `run_sweep` returns.

    Parameters
    ----------
    rows : list of dict
        One per cell in the grid's order, as in `results.csv`: the settings, and then the findings. A cell that
        failed says why under "failure" instead.
    seconds : list of float
        The processor time of each cell's runs, whenever they were computed.
    computed_runs : int
        The number of runs that this call computed. Runs that were reused or that failed do not count.
    """

    rows: list[Result]
    seconds: list[float]
    computed_runs: int

    @property
    def failures(self) -> list[Result]:
        """The rows of the cells that have no findings."""
        return [row for row in self.rows if "failure" in row]


@dataclass(frozen=True)
class SweepEstimate:
    """What `estimate_sweep` returns.

    Parameters
    ----------
    cells : int
        The combinations of settings in the grid.
    stored_runs : int
        The runs that are stored in the folder, and can be reused.
    remaining_runs : int
        The runs still to compute. For a search this is a guess.
    cpu_seconds : float
        Roughly their processor time on this machine, summed over the jobs.
    """

    cells: int
    stored_runs: int
    remaining_runs: int
    cpu_seconds: float


def run_sweep(
    spec: Spec,
    out: Folder = None,
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    recompute: bool = False,
) -> SweepResult:
    """Run a grid of settings, in which each cell repeats runs or makes a search.

    The sections below list the settings that `spec` can have. `read_sweep` describes the columns of the results.

    Parameters
    ----------
    spec : mapping or path
        The settings, or a TOML file of them.
    out : str or path, optional
        The folder in which runs are stored and reused, and `results.csv` is written. Without it, nothing is stored. In
        this and every other path, a leading `~` is your home folder.
    jobs : int, optional
        The number of runs at a time, by default one for every core. It never changes a result.
    executor : concurrent.futures.Executor, optional
        Executes the runs in place of the sweep's own threads and worker processes. For Dask, pass
        `client.get_executor(pure=False)`.
    progress : callable, optional
        Called as `progress(done, expected)` as runs finish.
    recompute : bool
        Replace the grid's stored runs instead of reusing them. This also deletes the other stored runs that have the
        same function or table, and the same code of yours. Use it after a change that a sweep cannot see, such as one
        on a server that your function asks.

    Returns
    -------
    SweepResult
        A row for each cell. A cell that fails says why in its row, and the other cells go on.

    Raises
    ------
    ValueError
        If the settings are illegal.
    FileExistsError
        If a file of your own in `out` has a name that the sweep or its report needs.
    ConnectionError
        If a worker process or the cluster is lost. The same call resumes the sweep.

    How to write a spec
    -------------------
    Every setting but `seed` and `measures` may be a list, which becomes an axis of the grid. The last axis varies
    fastest.

    The parameters of the learner are settings too: see `XCSFParams`, `XCSParams`, `UCSParams` and `GAssistParams`.
    There are two exceptions. XCSF's `condensation_start` follows from `condensation`, and XCS's `reward` is up to the
    problem. A setting holds for every learner that has one of its name, and the others ignore it.

    Your own code is named as `"module:name"`, or in Python given as it is. Modules and files are also looked for beside
    a TOML spec. TOML spells None as `"none"`.

    The values of `learner`, `data`, `problem`, `operators`, `sampler` and `measures` can be given as a dictionary,
    whose keys are their labels in the results: `{"baseline": None, "idea": idea}`.

    A learner, a table or a problem can have settings of its own. Write it as a dictionary, such as
    `{"learner": "gassist", "preset": "tuned"}`. This is the only way to give an estimator an argument that is itself a
    list, or that has the name of a sweep's setting, such as `criterion`.

    A grid has at most 200,000 cells and 10 million runs. Up to 2,000 cells are checked before any work starts. In a
    larger grid these include corners, where each list is at its first or last value. An illegal combination that the
    check misses fails in its own row.

    Settings of every sweep
    -----------------------
    - `learner`: the engine `"xcsf"`, `"xcs"`, `"gassist"` or `"ucs"`, an estimator (see the settings for a table), or
      the name of a learner that you have registered. By default, `function` selects XCSF, `problem` selects XCS, and
      `data` selects GAssist.
    - `preset`: the parameters from which the engine starts. XCSF has `"paper"` (the default), `"lean"`, `"default"` and
      `"aligned"`. GAssist has `"paper"` (the default), `"keel"` and `"tuned"`. UCS has `"default"`, `"paper"` and
      `"exstracs"`. XCS has `"default"`, `"paper"` and `"maze"`. Mazes start from `"maze"`, and other problems from
      `"default"`, which chooses as `XCS.for_problem` does.
    - `seed` (default 0): each run's seed derives from it, the run's settings and the run's number.
    - `runs` (default 10): the runs in each cell, or in each batch that a search's criterion judges.
    - `mode`: `"bisect"` makes a search of either kind in each cell, and `"repeat"` repeats runs. A cell searches by
      default if any setting of a search is given. Otherwise it repeats runs if it has `population_size`, `data`,
      `steps` or an environment, and searches if it has none of those.
    - `operators` (default `"none"`): your `Operators`, where `"none"` stands for the built-in ones. Operators do not
      change the seeds, so a baseline sees the same samples, and its stored runs are reused. If any of them replaces a
      step of XCS's GA, all cells evolve from the start, so that the comparison is fair.
    - `measures`: your functions of a finished model. Each takes `(model)` or `(model, X, y)`, and returns one finite
      number. Its column has the function's name, or its key in a dictionary. For a function, `X` and `y` are 8,192
      fresh samples without noise, and `X` is a pair if the local models have their own inputs. For a table they are the
      test fold, or without folds the whole table. For a built-in single-step problem they are fresh rows. Models are
      not stored, so a new or edited measure computes the runs again, from the same seeds.
    - `goal`: a criterion on a column of the learning curve, such as `"reward >= 400"`. Each run notes the first point
      from which it holds to the end. A goal does not change the seeds, but a new one computes the runs again.
    - `hold`: the number of steps for which the goal must hold, if it need not hold to the end.

    The usual goal, and the distance between the points at which it is judged, depend on what is learned:

    - For a function it is `error < target_error`, with a point every 1,000 iterations.
    - For classes it is `accuracy >= 1` in training. A point is 1,000 rows, or one generation of GAssist on its window.
      Other libraries' estimators have no curve, and so no goal.
    - For a built-in problem it is `shortfall < 0.01`. A point is 1,000 episodes, or in a maze a hundredth of the
      episodes.
    - For an environment it is that `reward` reaches the registered threshold, if there is one. A point is a hundredth
      of the episodes, and at least ten.

    Settings for a function
    -----------------------
    - `function` (default `"linear"`): or `"oblique_sine"`, `"radial_sine"`, `"sine_in_sine"`, `"crossed_ridge"`,
      `"robot_arm"` with a joint for each input, or your own. Yours takes a block of rows, and returns a value or a row
      of values for each. An `@njit` function takes one point instead. Its other arguments are settings, and may be
      numbers, text or booleans.
    - `arguments`: a dictionary for those of your function's arguments that have the name of another setting. On the
      command line, write `--set arguments.beta=1,2`.
    - `dim` (default 2): the number of inputs.
    - `gradient` or `n_min`: the linear function needs one of them. `gradient` is its slope. `n_min` chooses the slope
      at which the theory needs at least that many rules, N_min.
    - `frequency` (default 4): the frequency of the sines.
    - `input_range` (default `"0:1"`): `"LOW:HIGH"`, or a range for each input, as in `"0:1 -5:5"`. In Python it can
      also be `(low, high)`.
      The robot arm's default is the range of its joints.
    - `sampler` (default uniform): your function that draws the inputs. It takes `(random, rows, low, high)`, where
      `random` is a seeded NumPy generator, and returns `X` within the range. If it returns a pair `(X, Z)`, the
      conditions see `X`, the local models see `Z`, and the function is called with both.
    - `noise` (default 0): the standard deviation of seeded normal noise on the targets. Errors are measured against the
      values without noise.
    - `iterations` (default 500,000): the length of a run.
    - `condensation` (default 0.1): the share of the run, at its end, that condenses and is judged. This is the final
      phase. With 0 there is no condensation, and the last tenth is judged.

    Settings for a problem with rewards
    -----------------------------------
    - `problem`: a name such as `"mx11"`, `"rmx6"`, `"parity6"`, `"checkerboard3x3"` or `"maze4"`, a maze's file, or a
      `Problem`. It can also be the name of a Gymnasium environment, such as `"CartPole-v1"`, or a function without
      arguments that makes a `gymnasium.Env` or an `rl.Environment`.
    - `episodes` (default 50,000): the number of exploring episodes, and also of exploiting ones. A compiled problem
      needs at least 1,000.
    - `steps`: the steps that the model learns from, in place of `episodes`. An environment has 100,000 by default.
      Exploiting steps count, except on a compiled single-step problem, where they are only tests.
    - `noise` (default 0): the standard deviation of normal noise on each reward, as a share of the rewards' range. Only
      the model sees the noise, and the results are without it.
    - `reward_range`: that range. It is 1,000 for the built-in problems. For others, 10,000 random steps find it. If
      those all earn the same reward, as on CartPole, it is the size of that reward.
    - `label_noise` (default 0): the share of the labels that are flipped, on a multiplexer, parity or a checkerboard.

    Settings for a table
    --------------------
    - `data`: the table, in one of the forms below.
    - `folds` (default 1): above 1, each run is a cross-validation, which for classes is stratified. All learners get
      the same folds. With 1, the model trains on all rows, and there are no test scores.
    - `steps` (default 100,000): for XCS only, the number of rows that it learns from. It is rewarded for each row's
      class.

    `data` can be:

    - a file's path. The file is read as `lcs-fast fit` reads it without flags, so the target is the last column.
    - a whole multiplexer such as `"mx11"`, one with redundant bits such as `"mx6_2"`, one with repeated rows such as
      `"mx6x4"`, or the noisy digits `"led"`.
    - a number of random rows of a problem, such as `"mx37:5000"`, `"rmx6:2000"`, `"parity8_3:500"` or
      `"checkerboard2x3:1000"`.
    - a `Dataset`, or a function that returns a `Dataset`, `(X, y)` or what scikit-learn's loaders return. The function
      gets `random_state=0` if it takes that argument.

    On a table, `learner` can be:

    - the engine `"gassist"`, `"ucs"` or `"xcs"`, which starts from its `preset`.
    - `"GAssistClassifier"`, `"UCSClassifier"` or `"XCSFRegressor"`, for which `"xcsf"` also stands. The estimator's
      arguments and its engine's parameters are settings.
    - any scikit-learn classifier or regressor, as an instance, a class, or a function that makes one. Its arguments are
      settings. Each `random_state` that is None gets the run's seed.

    The learners must all learn classes, or all learn a quantity. XCS and other libraries' estimators get a column of 0
    and 1 for each value of a nominal attribute, or a single column if it has two values. Unless they take missing
    numbers, each of those is replaced by the median of the training rows. The columns have no names, so a pipeline
    cannot select by name. XCS's inputs are also scaled to the range of the training rows.

    Settings of a search
    --------------------
    `bisect` describes how the two methods work.

    - `search` (default `"bisect"`): or `"adaptive"`.
    - `find` (default `"population_size"`): the setting to search. It can be any positive number, such as a parameter,
      `iterations`, `noise` or an argument of your function. An argument is searched over whole numbers, unless its
      default, the start or a limit is a float such as `1.0`.
    - `criterion`: what must hold for the mean over a batch of `runs` runs. It consists of a number that each run gives
      or a measure, then one of `<`, `<=`, `>` and `>=`, and then a number or a parameter. For a function the default is
      `"worst_error < target_error"`: in every window of 1,000 iterations of the final phase, the mean error must be
      below the target. For a problem it is `"shortfall < 0.01"`. A problem of your own needs another, such as
      `"reward > 990"`. Tables have no default.
    - `want`: `"smallest"` or `"largest"`. The default is the largest for `n_strata`, `noise`, `label_noise`, `dim`,
      `gradient`, `n_min` and `frequency`, and otherwise the smallest.
    - `precision` (default 0.05): as a share of the answer, the width of bisection's last bracket, or half the width of
      the adaptive search's interval before that is widened.
    - `start` (default `"theory"`): where a search for the smallest N of XCSF or XCS begins. `"theory"` is the theory's
      estimate, and `"doubling"` is the lowest value. Any other search begins at its setting's default. Every search can
      also begin at a number that you give.
    - `lowest`, `highest`: the limits of the search. For N they are 2 and 131,072, but XCS needs at least twice its
      number of actions. Otherwise they are 1/1024 of the start and 64 times the start, as far as the setting allows.

    The folder
    ----------
    Each run is committed to `runs.sqlite` as it finishes. A sweep that was stopped can be repeated with any `jobs`, and
    gives the results of an undisturbed one. Failed runs are tried again. A power cut can cost the last few runs, which
    are then computed again. So is a run that fails its checksum. Worse damage is reported with the file's name.

    The folder must be writable, and on a file system with locks. A second sweep in the same folder is refused, but
    other processes on the same machine can read it meanwhile.

    `results.csv` has a row for each cell, in the grid's order, and exists only when the latest grid is complete. Until
    then, `results.partial.csv` has the cells that have ended. The previous results and report move to `earlier/` when
    the grid changes or runs are to be computed.

    lcs_fast replaces, moves and deletes only the files that `.lcs_fast-files` lists, and that nobody has edited since.
    A sweep checks the names that it needs before its first run. In a folder that has results but no such list, lcs_fast
    recognises its files by how they begin, which cannot show an edit. So it first copies them to a folder
    `before-upgrade-…`, which it never touches again and you may delete.

    When a stored run is reused
    ---------------------------
    A run is reused only for the same settings, seed and version of the algorithm. A table is known by its content. Runs
    of lcs_fast's own estimators are reused only by the same build of lcs_fast.

    A function, sampler, operator or measure of your own must also be the same in all of these respects:

    - Its code, including the helpers and classes that it reaches.
    - Its state: defaults, closures, attributes and the globals that it names, also after an `@` in the text of pandas'
      `query`. Of a random generator, only a seed given to `default_rng` counts.
    - The source of each of your modules that it uses, apart from comments and layout. The running script is exempt, so
      that you can extend its grid. Your modules are those that are not installed, and the whole package that defines
      the function, unless that is NumPy, SciPy, pandas, scikit-learn or Numba.
    - The files of the libraries that it uses.
    - For a function and its sampler, the exact values at 2,048 points. This cannot be checked if the function is noisy,
      which here means that it draws random numbers of its own. Operators and measures are not probed, and so are
      treated as noisy functions are.

    If anything differs, the sweep says what, and computes the runs again. The old runs stay, and serve again if you
    undo the edit. In these cases, runs are not reused although you have changed nothing:

    - Your code calls `eval` (pandas' too), `exec`, `globals`, `import_module` or numexpr, uses `sys.modules`, or holds
      something unreadable such as an open file. The sweep says so.
    - Calls of your function change its state, as with a counter or a memo, and the sweep is repeated in the same
      process.
    - A noisy function, an operator or a measure names a usual way to read a file or the environment, such as `open`,
      `np.loadtxt`, `read_csv` or `os.environ`. What code reads from outside would show only in the 2,048 values. Read
      the data into a variable beforehand, and the runs are reused for as long as it is the same.
    - A noisy function reaches `@njit` code that reads globals or closure values, which Numba freezes when it compiles.
      Such runs are reused only if a sweep saw that code before it was compiled, it has no `cache=True`, and the values
      are unchanged.

    A lambda is judged more strictly, and so is a function that has no source because `exec` or Python's plain prompt
    made it. Scripts, modules and notebooks do have a source. In such a function, an attribute's name also counts as a
    global's. So `model.eval()` counts as `eval`, and `X.size` as a use of your variable `size`. If it imports anything
    but the standard library in its body, its runs are never reused.

    A sweep cannot see other sources of data, such as a server. After one changes, pass `recompute=True`.

    Nor does a sweep read the code of a learner that you have registered. Raise its `version` after an edit that changes
    its results. Workers in other processes must be able to import its module. Register it again before you read its
    sweep in another program.

    Threads and processes
    ---------------------
    The runs of all cells share one pool of threads. The engines, the built-in functions and `@njit` functions all work
    without Python's global interpreter lock, the GIL.

    A plain Python function or sampler may hold the GIL, so the sweep times it at 2,048 points. Its runs go to worker
    processes if it takes more than 0.2 µs a sample, and would take more than 4 s over the whole sweep. The workers are
    those of the library loky, and need about a second to start. Lambdas, closures, notebooks and scripts without a
    `__main__` guard all work. A sweep that begins while its own module is being imported stays on threads.

    - A worker has its own copy of your function, sampler, operators and measures. What their calls change there stays
      there, and each copy of a random generator draws the same numbers. To keep the runs in your process, pass `jobs=1`
      or `executor=ThreadPoolExecutor()`.
    - The runs stay on threads if a worker cannot prove that it has your code, if the code cannot be pickled, or if the
      workers would not fit in memory. The sweep says why.
    - A run that raises in a worker is repeated in your process, so that its `failure` is the same as with one job.
    - The workers end with the sweep, also after Ctrl-C or a kill.

    Estimators take turns within a process, since some share a random generator or the threads of BLAS. Slow ones go to
    worker processes.

    Each run holds the GIL for a few milliseconds, to build its model and to sum it up. So threads finish at most a few
    hundred runs a second. For very short runs on many cores, pass a process pool as the `executor`. Do the same for
    measures that are slow Python code, which the sweep does not time.

    Clusters
    --------
    Every machine needs the same lcs_fast, minor version of Python and modules of your own. For Dask it also needs the
    extra `cluster`. Workers run whatever they are sent, so only trusted machines must be able to reach them.

    - A worker in another process first proves that it has your lcs_fast and your code. If it does not, it refuses the
      run, and the row's `failure` names what differs. Restart the workers after you edit a module.
    - A function's state may differ on a worker if its values at the 2,048 points agree, and so do its constants. Those
      are the numbers, strings, tuples and arrays that its code reads but never assigns. For a noisy function, only the
      globals that its code assigns may differ.
    - Dask gets each table or function once for each worker. Other executors get it with every run.
    - Only the machine that runs the sweep writes to the folder. Dask repeats the runs of a lost worker.
    - The sweep ends if the scheduler dies, is silent for 40 s, or has no workers for 30 s. It goes on waiting if your
      cluster object has workers on order, as from a batch queue.
    """
    folder = None if out is None else user_path(out)
    scheduler = run_grid(Grid(spec), folder, resolve_jobs(jobs), executor, progress, recompute)
    return SweepResult([row for _, row in sorted(scheduler.rows.items())], scheduler.seconds, scheduler.computed)


def run_cell(
    settings: dict[str, Any], jobs: int | None, progress: Progress | None, keep: Callable[[Any], object] | None = None
) -> Result:
    """Return the row of a sweep with a single cell. A failure is raised, and `keep` is given each finished model."""
    grid = Grid(settings)
    for name, values in grid.axes.items():
        if len(values) != 1:
            raise ValueError(f"{name} takes only single values here; use a sweep for lists")
    scheduler = run_grid(grid, None, resolve_jobs(jobs), None, progress, keep=keep)
    if error := grid.cell(0).error:
        raise error
    return scheduler.rows[0]


def bisect(*, jobs: int | None = None, progress: Progress | None = None, **settings: Any) -> Result:
    """Make one search, by default for the smallest population that learns a function.

    Parameters
    ----------
    jobs : int, optional
        The number of runs at a time, by default one for every core. It never changes the answer.
    progress : callable, optional
        Called as `progress(done, expected)` as runs finish.
    **settings
        The settings of `run_sweep`, each with a single value. Unlike in a sweep, `start` is `"doubling"` by default, as
        in the paper.

    Returns
    -------
    dict
        The row of the search, with the columns that `read_sweep` describes. The answer is under the name of the
        searched setting. Its 95% interval is under `population_low` and `population_high`, or under names such as
        `iterations_low` and `iterations_high`. An end is None if a limit of the search leaves it open.

    Raises
    ------
    GaveUpError
        If the criterion fails all the way to the search's limit.

    Notes
    -----
    The criterion must hold on one side of the answer and fail on the other. That is not so for N if the runs are too
    short for a large population.

    **Bisection** follows the appendix of Stalph et al. (2012). It doubles N from 2 until a batch of runs meets the
    criterion. It then halves the bracket between the last failure and that success, until the bracket is within
    `precision`. The answer is the end that passes.

    The interval and `start="theory"` are our own additions. With that start, bisection opens the bracket at the
    theory's estimate and verifies both ends, which usually takes four or five sizes. The theory has no estimate for
    XCS, for a function that draws its own random numbers, or for local models with separate inputs. Bisection then
    doubles.

    **The adaptive search** is our own method. Each run says by how much it missed the criterion. Near the answer, that
    miss is a straight line in the logarithm of the setting.

    1. Two runs on each side of an estimate, 14% away from it, give a first line. They are repeated elsewhere until the
       line crosses zero nearby. The first estimate for N is the theory's, or else 100.
    2. Further rounds of at least four runs go to the crossing, or to its sides while the slope is in doubt. The worst
       window of a batch is estimated from how the runs' windows vary together.
    3. The search stops when Fieller's interval for the crossing is within `precision`, and enough runs lie near it.
       Enough is ten, or `runs` if that is more. After about five times as many it stops anyway, with a wider interval.

    Bisection's answer lies on average 0.4 times `precision` past the crossing. The adaptive search adds the same
    amount, so that the two can be compared. Both widen their interval by that much at each end, to allow for this and
    for the bend that a line leaves out.

    The adaptive search runs no batch at its answer. The row's other findings are those of the runs nearby, moved along
    their trend. So `worst_error` can lie slightly above the target error.

    The adaptive search falls back on bisection in these cases:

    - A run is an outlier, as when it stalls.
    - The means of the runs leave the line, as at a step.
    - The runs scatter so much that a single one says next to nothing.
    - The answer is near a limit, or is a whole number below 20.

    The interval then comes from a logistic model of passes and failures, and is wider. It is cut off at any batch that
    failed or passed beyond doubt. Such a search costs more than a plain bisection. In a sweep,
    `read_sweep(out, "trail")` shows the change of `method`.

    A round has few runs, so one adaptive search keeps only four to six cores busy. A sweep searches as many cells at
    once as the cores need.
    """
    return run_cell({"start": "doubling"} | settings | {"mode": "bisect"}, jobs, progress)


def estimate_sweep(spec: Spec, out: Folder = None) -> SweepEstimate:
    """Estimate what `run_sweep` has left to do, from short trials of a few cells. It stores nothing.

    Parameters
    ----------
    spec : mapping or path
        The settings, or a TOML file of them, as `run_sweep` takes them.
    out : str or path, optional
        The sweep's folder. The runs that are stored there count as done.

    Returns
    -------
    SweepEstimate
        The numbers of cells and runs, and a rough processor time.
    """
    grid = Grid(spec)
    stored = left = 0
    tasks = []
    folder = user_path(out) if out is not None and (user_path(out) / FILE_NAME).exists() else None
    with Store(folder, writing=False) as store:
        for cell in grid.legal_cells() if folder else grid.sample.values():
            tasks += [run.task for run in cell.advance(store.get).values()][:1]
            stored += len(cell.keys) - cell.waiting
            left += cell.runs_left
    if not folder:
        left = round(left * len(grid) / len(grid.sample))
    return SweepEstimate(len(grid), stored, left, left * _seconds_per_run(tasks) if tasks else 0.0)


def _seconds_per_run(tasks: list[Task]) -> float:
    n_learners = len({task.swept for task in tasks})
    step = math.ceil(len(tasks) / _MOST_TRIALS)
    while math.gcd(step, n_learners) > 1:  # or every trial might be of the same learner
        step += 1
    trials = tasks[step // 2 :: step] or tasks[:1]
    for task in trials:
        task.warm_up_once()
    try:
        return statistics.fmean(interruptibly(task.estimate_seconds) for task in trials)
    except Exception as error:  # the user's function can raise anything
        raise ValueError(f"a trial run failed: {type(error).__name__}: {error}") from error
