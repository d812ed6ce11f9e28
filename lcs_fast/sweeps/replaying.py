"""Making a stored run's model again."""

import os
import re
from typing import Any

import numpy as np

from lcs_fast.sweeps.grid import Grid
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.storage.reading import StoredRun, StoredSweep
from lcs_fast.sweeps.subjects.task import Task


def replay(out: str | os.PathLike[str], run: str | int, **given: Any) -> Any:
    """Compute a stored run again from its seed, and return its finished model.

    Parameters
    ----------
    out : str or path
        The sweep's folder.
    run : str or int
        The `run` or the `seed` of a row of `read_sweep(out, "runs")`.
    **given
        Your own `function`, `sampler`, `operators`, `data` or `problem`, or another library's estimator as `learner`,
        as the sweep had them. A replay never imports what a folder names, so it needs these again. It finds built-in
        functions, tables and problems by their names, and a maze by its file.

    Returns
    -------
    model
        The trained engine or estimator. A model of lcs_fast has its whole learning curve.

    Raises
    ------
    ValueError
        If the folder has no such run, or the run does not end with the stored result.
    """
    return replay_run(out, run, given)[1]


def replay_run(out: str | os.PathLike[str], run: str | int, given: dict[str, Any]) -> tuple[StoredRun, Any]:
    """Return the stored run that the replay agrees with, and its model."""
    candidates = _candidates(out, run)
    choices = {stored.recipe.get("operators", "no operators"): stored.id for stored in candidates}
    if len(choices) > 1 and "operators" not in given:
        listed = ", ".join(f"{name} with {label}" for label, name in choices.items())
        raise ValueError(f"several runs have the seed {run}: choose from {listed}")
    stored = candidates[0]
    model, result = _task(stored, given).run(stored.seed, stored.recipe.get("index", 0))
    for candidate in candidates:
        if _agree(candidate.result, result):
            return candidate, model
    raise ValueError(
        f"the replay of {stored.id} ends with other results than were stored. Its learner, function or operators "
        "are not what they were, or draw random numbers that no seed governs"
    )


def _candidates(out: str | os.PathLike[str], run: str | int) -> list[StoredRun]:
    """Return the runs with that id or seed. They differ at most in the user's code, which moves no seed."""
    with StoredSweep(out) as sweep:
        if re.fullmatch(r"r[0-9a-f]{6,32}", str(run)):
            found = list(sweep.runs("key GLOB ?", f"{str(run)[1:]}*"))
        elif seed := re.fullmatch(r"(\d{1,18})(\.0)?", str(run)):  # a row of a DataFrame may hold it as a float
            found = list(sweep.runs("seed = ? ORDER BY rowid DESC", int(seed[1])))
        else:
            raise ValueError(f'run must be the "run" or the "seed" of a stored run, not {run!r:.80}')
    if not found:
        raise ValueError(f"{out} holds no run {run}")
    return found


def _task(stored: StoredRun, given: dict[str, Any]) -> Task:
    """Return the task of a cell that has the stored settings, and the user's code in place of its stored names."""
    kind = stored.kind
    identity = stored.identity
    recipe = stored.recipe
    shown = kind.subject_settings(identity, recipe)
    own = [kind.subject, *(name for name in ("sampler", "learner") if name in (*kind.defaults, *shown)), "operators"]
    if others := given.keys() - own:
        raise ValueError(f"a replay has its stored settings, so it takes no {min(others)}; only {', '.join(own)}")
    if "operators" in recipe and "operators" not in given:
        raise ValueError(f"this run had the operators {recipe['operators']}: give them as operators")
    settings = {"learner": kind.learner.name} | shown | kind.replay_settings(identity, recipe) | given
    if not settings["learner"]:
        raise ValueError(f"this run is one of {shown['learner']}: give it as learner")
    if not settings[kind.subject]:
        raise ValueError(f"this run learned {shown[kind.subject]}: give it as {kind.subject}")
    if "sampler" in shown and "sampler" not in given:
        raise ValueError(f"this run had the sampler {shown['sampler']}: give it as sampler")

    settings |= kind.replay_params(identity)
    settings |= {name: recipe[name] for name in ("goal", "hold") if name in recipe}
    grid = Grid(settings | {"seed": recipe.get("sweep_seed", 0), "mode": "repeat"})
    if len(grid) > 1:
        raise ValueError(f"a run has one value of {', '.join(own)}, not a list")
    task = grid.cell(0).task
    if not kind.learner.versions(task.params).items() <= identity.items():
        made_by = stored.versions or "an earlier one"
        raise ValueError(f"another version of {kind.learner.title} made this run: {made_by}")
    # A function may come under another name, so only the result can show whether it is the same.
    if kind.subject != "function" and task.subject_identity()[kind.subject] != identity[kind.subject]:
        raise ValueError(f"{task.label[kind.subject]} is not the {kind.subject} that this run learned")
    return task


def _agree(stored: Result, again: Result) -> bool:
    """Whether a replay gave the stored result. It takes no measures."""
    names = stored.keys() - {"seconds", "measures"}
    return all(name in again and np.allclose(stored[name], again[name], rtol=1e-9, atol=0) for name in names)
