"""The flags of run, bisect and sweep, and the settings that they stand for."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lcs_fast._base.writing import user_path
from lcs_fast._tables import read_dataset
from lcs_fast.cli.options import parse_list, parse_settings, parse_value
from lcs_fast.cli.output import tell
from lcs_fast.sweeps.cells import KINDS, kind_for
from lcs_fast.sweeps.datasets import GENERATED


def text(explanation: str, metavar: str | None = None) -> Any:
    return typer.Option(help=explanation, metavar=metavar)


Seed = Annotated[int | None, text("All runs derive their seeds from it. [default: 0]")]
Runs = Annotated[int | None, text("Runs per cell, or in a batch that a criterion judges. [default: 10]")]
Iterations = Annotated[int | None, text("XCSF's samples per run (500000 by default), or GAssist's generations.")]
Data = Annotated[str | None, text("Run GAssist on a table file, or on mx6, mx11, led, ...")]
Problem = Annotated[
    str | None, text("Run XCS on mx11, rmx6, parity6, checkerboard3x3, woods1, maze4, ..., a map file, or module:name.")
]
Episodes = Annotated[str | None, text("XCS's exploring episodes per run. [default: 50000]", "NUMBER")]
Noise = Annotated[str | None, text("The deviation of normal noise on what XCSF is taught.", "NUMBER")]
InputRange = Annotated[str | None, text('Such as -5:5, or "0:1 -5:5" for each input. [default: 0:1]', "LOW:HIGH")]
Sampler = Annotated[str | None, text("Your function that draws the inputs.", "MODULE:NAME")]
OwnOperators = Annotated[str | None, text("Your Operators, or none for the built-in ones.", "MODULE:NAME")]
Measures = Annotated[str | None, text("Your functions of a finished model; each adds a column.", "MODULE:NAME,...")]
Search = Annotated[str | None, text("bisect (default), or adaptive, which needs a third of the runs.")]
Find = Annotated[str | None, text("The setting to search. [default: population_size]", "SETTING")]
Criterion = Annotated[
    str | None, text('Such as "error < 0.02". [default: "worst_error < target_error"; XCS: "shortfall < 0.01"]')
]

_FLAGS = {name for kind in KINDS.values() for name in kind.settings} | {"seed", "strata"}


def typed_settings(context: Any, lists: bool = False, base: dict[str, Any] | None = None) -> dict[str, Any]:
    """`base`, overridden by the flags that the user gave, and those by --set."""
    given = (name for name in context.params if context.get_parameter_source(name).name != "DEFAULT")
    order = [parameter.name for parameter in context.command.params]  # that of the axes, however they were typed
    flags = {name: context.params[name] for name in sorted(_FLAGS.intersection(given), key=order.index)}
    chosen, length = dict(base or {}), flags.pop("iterations", None)
    for name, value in flags.items():
        if name == "data":
            value = datasets(value.split(","), Path())
        elif isinstance(value, str):
            values = parse_list(value)
            value = values if len(values) > 1 or name == "operators" else parse_value(str(values[0]))
        chosen[setting_name(name)] = value
    assigned = parse_settings(context.params["settings"], lists)
    kind = kind_for(chosen | assigned)
    if "find" in flags:
        names = [setting_name(name.strip(), kind.length) for name in flags["find"].split(",")]
        chosen["find"] = names if len(names) > 1 else names[0]
    return chosen | ({} if length is None else {kind.length: length}) | assigned


def setting_name(flag: str, length: str = "iterations") -> str:
    return {"strata": "n_strata", "iterations": length}.get(flag, flag.replace("-", "_"))


def datasets(names: Any, folder: Path) -> list[Any]:
    """Generated tables keep their names, and files are read relative to `folder`."""
    tables: list[Any] = []
    for name in map(str, names if isinstance(names, list) else [names]):
        tables.append(name if GENERATED.fullmatch(name) else read_dataset([folder / user_path(name)], name, tell))
    return tables
