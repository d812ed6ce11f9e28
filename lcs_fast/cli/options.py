"""Options that several commands share, and the parsing of their values."""

import contextlib
import json
from pathlib import Path
from typing import Annotated, Any

import typer

RULE_LISTS = "a classifier that fit wrote, or a regressor with --max-models"

Model = Annotated[Path, typer.Argument(help="A file that fit wrote.")]
Jobs = Annotated[int | None, typer.Option(help="Threads. [default: every core]")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Any other setting or parameter; repeatable.")
]

_WORDS = {"true": True, "false": False, "none": None}


def parse_value(text: str) -> Any:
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
    return [parse_value(item) for item in text.split(",")]


def parse_settings(assignments: list[str] | None, lists: bool = False) -> dict[str, Any]:
    settings = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {assignment!r}")
        settings[name.strip().replace("-", "_")] = parse_list(value) if lists and "," in value else parse_value(value)
    return settings
