"""Making a stored run's model again."""

import os
import re
from typing import Any

import numpy as np

from lcs_fast.sweeps.materials import swept_operators
from lcs_fast.sweeps.runs import Task
from lcs_fast.sweeps.storage.record import Record, StoredRun


def replay(out: str | os.PathLike[str], run: str | int, **given: Any) -> Any:
    """Compute a stored run again from its seed, and return its finished model.

    Raises `ValueError` unless the model gives the stored result.

    Parameters
    ----------
    out : str or path
        The sweep's folder.
    run : str or int
        The `run` or the `seed` of a row of `read_sweep(out, "runs")`.
    **given
        `function`, `sampler`, `operators`, `data` or `problem`, as the sweep had them. Only built-in ones may be
        left out, since a replay never imports what a store names.
    """
    return replay_run(out, run, given)[1]


def _candidates(out: str | os.PathLike[str], run: str | int, given: dict[str, Any]) -> list[StoredRun]:
    """The runs with that id or seed. They differ at most in the user's code, which moves no seed."""
    with Record(out) as record:
        if re.fullmatch(r"r[0-9a-f]{6,32}", str(run)):
            found = list(record.runs("key GLOB ?", f"{str(run)[1:]}*"))
        elif seed := re.fullmatch(r"(\d{1,18})(\.0)?", str(run)):  # a row of a DataFrame may hold it as a float
            found = list(record.runs("seed = ? ORDER BY rowid DESC", int(seed[1])))
        else:
            raise ValueError(f'run must be the "run" or the "seed" of a stored run, not {run!r:.80}')
    if not found:
        raise ValueError(f"{out} holds no run {run}")
    choices = {item.recipe.get("operators", "no operators"): item.id for item in found}
    if len(choices) > 1 and "operators" not in given:
        listed = ", ".join(f"{name} with {label}" for label, name in choices.items())
        raise ValueError(f"several runs have the seed {run}: choose from {listed}")
    return found


def replay_run(out: str | os.PathLike[str], run: str | int, given: dict[str, Any]) -> tuple[StoredRun, Any]:
    """The stored run that the replay agrees with, and its model."""
    candidates = _candidates(out, run, given)
    stored = candidates[0]
    task, index = _task(stored, given), stored.recipe.get("index", 0)
    model = task.learn(stored.seed, index)
    again = task.assess(model, index)
    if not (agreeing := [candidate for candidate in candidates if _agree(candidate.result, again)]):
        raise ValueError(
            f"the replay of {stored.id} ends with other results than were stored. Its function, sampler or operators "
            "are not what they were, or draw random numbers that no seed governs"
        )
    return agreeing[0], model


def _task(stored: StoredRun, given: dict[str, Any]) -> Task:
    kind, recipe = stored.kind, stored.recipe
    needed = [name for name in (kind.subject, "sampler", "operators") if name in kind.settings]
    if others := given.keys() - needed:
        raise ValueError(f"a replay has its stored settings, so it takes no {min(others)}; only {', '.join(needed)}")
    if stored.identity[kind.learner.name] != kind.version():
        raise ValueError(
            f"another version of {kind.learner.title} made this run: {stored.versions or 'an earlier one'}"
        )
    if "operators" in recipe and "operators" not in given:
        raise ValueError(f"this run had the operators {recipe['operators']}: give them as operators")
    operators, *more = swept_operators(given.get("operators"))
    if more:
        raise ValueError("a run has one set of operators, not a list")
    return kind.rebuild(stored.identity, recipe, given | {"operators": operators})


def _agree(stored: dict[str, Any], again: dict[str, Any]) -> bool:
    names = stored.keys() - {"seconds", "measures"}
    return all(name in again and np.allclose(stored[name], again[name], rtol=1e-9, atol=0) for name in names)
