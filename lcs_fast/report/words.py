"""How a report names settings and findings."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

_WORDS = {
    "accuracy": "accuracy in training",
    "beta": "learning rate",
    "censored": "share censored",
    "data": "table",
    "dim": "inputs",
    "dont_care": "P#",
    "episode_steps": "steps per episode",
    "error": "mean absolute error",
    "generation": "generations",
    "iteration": "iterations",
    "macroclassifiers": "number of distinct rules",
    "n_generations": "generations",
    "n_iterations": "iterations",
    "n_min": "N in theory",
    "n_strata": "strata",
    "optimal_share": "share of optimal rules",
    "reward": "reward per episode",
    "rules": "number of rules",
    "seconds": "time per run in seconds",
    "shortfall": "shortfall from the optimum",
    "size": "model size",
    "solved": "share of runs solved",
    "step": "steps",
    "steps_to_goal": "steps to the goal",
    "test_r2": "test R²",
    "test_rmse": "test RMSE",
    "theta_ga": "GA threshold",
    "train_accuracy": "training accuracy",
    "train_r2": "training R²",
}
_SPEAK_FOR_THEMSELVES = ("learner", "operators", "data", "problem", "function")
_FILE = re.compile(r"(.*[/\\])?(?P<stem>[^/\\]+?)\.(arff|csv|dat|data|raw|trn|tsv|txt)(\.gz)?", re.IGNORECASE)
_MODULE = re.compile(r"^[\w.]+:(load_)?(?=[^\W\d])")


def words_for(name: str) -> str:
    """Return a column's name in words."""
    return _WORDS.get(name, name.removeprefix("arguments.").replace("_", " "))


def short_labels(values: Sequence[Any]) -> list[Any]:
    """Return the values of an axis without modules, folders and the endings of files, if they stay distinct."""
    short = [_shortened(value) if isinstance(value, str) else value for value in values]
    return short if len(set(map(str, short))) == len(set(map(str, values))) else list(values)


def _shortened(label: str) -> str:
    file = _FILE.fullmatch(label)
    return file["stem"] if file else _MODULE.sub("", label)


def settings_in_words(settings: Mapping[str, Any]) -> str:
    """Return some settings as a legend or a title has them, such as "mx11 (noise = 0.1)"."""
    shown = {name: f"{value:g}" if type(value) is float else str(value) for name, value in settings.items()}
    names = ", ".join(value for name, value in shown.items() if name in _SPEAK_FOR_THEMSELVES)
    others = ", ".join(f"{words_for(name)} = {shown[name]}" for name in shown if name not in _SPEAK_FOR_THEMSELVES)
    return f"{names} ({others})" if names and others else names or others


def enumerated(items: Sequence[str], conjunction: str = "and") -> str:
    """Return "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def capitalised(text: str) -> str:
    """Return the text with a capital first letter, and the others as they are."""
    return text[:1].upper() + text[1:]
