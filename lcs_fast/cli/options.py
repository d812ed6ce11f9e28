"""Options that several commands share, and the parsing of their values."""

import contextlib
import dataclasses
import functools
import inspect
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from lcs_fast._base.writing import user_path

ModelFile = Annotated[Path, typer.Argument(help="A file that fit wrote.")]
Jobs = Annotated[int | None, typer.Option(help="How many cores to use. [default: every core]")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Any other setting or parameter; repeatable.")
]

_RULE_LISTS = "a list of rules: a GAssist classifier that fit wrote, or a regressor with --max-models"
_MODELS_FOR = {
    "--export": _RULE_LISTS,
    "--path": _RULE_LISTS,
    "--rule": _RULE_LISTS,
    "--json": "a list of rules, or a regressor that fit wrote; read a population in Python",
    "--probabilities": "a classifier that fit wrote",
    "--interval": "a regressor that fit wrote",
    "score": "a classifier or a regressor, as fit writes them, and not an engine",
}
_WORDS = {"true": True, "false": False, "none": None}


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass that the command takes as parameters of the command itself."""
    groups = {}
    listed: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        group: Any = parameter.annotation
        if isinstance(group, type) and dataclasses.is_dataclass(group):
            groups[name] = group
            listed += inspect.signature(group).parameters.values()
        else:
            listed.append(parameter)

    @functools.wraps(command)
    def grouping(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in dataclasses.fields(group)})
        command(**values)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in listed]
    vars(grouping)["__signature__"] = inspect.Signature(keywords)
    grouping.__annotations__ = {parameter.name: parameter.annotation for parameter in listed}
    return grouping


def given_flags(options: Any) -> dict[str, Any]:
    """Return the fields of a group of options that the user typed, but for --set."""
    return {name: value for name, value in vars(options).items() if value is not None and name != "assignments"}


def parse_value(text: str) -> Any:
    """Return the number, truth value, None or JSON object that the text spells, or else the text."""
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text)
        except ValueError as error:
            raise ValueError(f'{text} is not JSON, as {{"a": 5, "b": 1}} is: {error}') from None
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return _WORDS.get(text.strip().lower(), text.strip())


def parse_list(text: str) -> list[Any]:
    """Return the values between the commas."""
    return [parse_value(item) for item in text.split(",")]


def parse_axis(text: str) -> Any:
    """Return a list of values if the text has commas, and otherwise the one value."""
    return parse_list(text) if "," in text else parse_value(text)


def parse_assignments(assignments: list[str] | None, parse: Callable[[str], Any] = parse_value) -> dict[str, Any]:
    """Return the settings that --set gave."""
    settings = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {assignment!r}")
        settings[name.strip().replace("-", "_")] = parse(value)
    return settings


def output_file(flag: str, given: Path, inputs: Iterable[str | Path]) -> Path:
    """Return the path to write to. Refuse, before any work, one that cannot be written or that the work reads."""
    path = user_path(given)
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"{flag} must name a file in an existing folder, unlike {path}")
    if path.exists() and any(file.exists() and path.samefile(file) for file in map(user_path, inputs)):
        raise ValueError(f"{flag} must not name {path}: it is an input of this command")
    return path


def feature_of(model: Any, name: str, flag: str) -> Any:
    """Return the method or attribute of a loaded model that a flag needs."""
    if not hasattr(model, name):
        raise ValueError(f"{flag} needs {_MODELS_FOR[flag]}")
    return getattr(model, name)
