"""Records the names, parameters and flags that a release's README and manual show. Never replace a record.

At each release, add one with: python -m tests.releases.interface tests/releases/COMMIT/interface.json
"""

import importlib
import inspect
import json
import re
import sys
from pathlib import Path

import typer

import lcs_fast
from lcs_fast.cli import app
from tests.stored import recipes

PACKAGES = "cli estimators gassist io kernels operators plots problems report rl sweeps theory xcs xcsf"


def parameters(function):
    """The name and the kind of each parameter, and whether it is required."""
    found = []
    for parameter in inspect.signature(function).parameters.values():
        is_required = parameter.default is parameter.empty and not parameter.kind.name.startswith("VAR")
        found.append([parameter.name, parameter.kind.name, is_required])
    return found


def _members(name, kind):
    if issubclass(kind, BaseException):
        return {name: None} | {f"{name} is a {base.__name__}": None for base in kind.__mro__}
    found = {name: parameters(kind.__init__)[1:]}
    for base in kind.__mro__:
        if base.__module__.startswith("lcs_fast"):
            for member in [*vars(base), *getattr(base, "__dataclass_fields__", ())]:
                value = getattr(kind, member, None)
                if not member.startswith("_"):
                    found[f"{name}.{member}"] = parameters(value) if callable(value) else None
    return found


def names():
    """Each public name, with its parameters if it has any."""
    found = {}
    for package in ["lcs_fast", *(f"lcs_fast.{name}" for name in PACKAGES.split())]:
        module = importlib.import_module(package)
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isclass(value):
                found |= _members(f"{package}.{name}", value)
            else:
                found[f"{package}.{name}"] = parameters(value) if callable(value) else None
    for make in recipes.MODELS.values():  # some attributes appear only on a model that has learned
        model = make()
        package = "lcs_fast" if hasattr(lcs_fast, type(model).__name__) else "lcs_fast.estimators"
        for attribute in vars(model):
            if not attribute.startswith("_"):
                found.setdefault(f"{package}.{type(model).__name__}.{attribute}", None)
    return found


def commands():
    """For each command, whether each argument and flag is required, and whether it takes a value."""
    root = typer.main.get_command(app)
    found = {}
    for name, command in {"": root, **root.commands}.items():
        arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
        options = [parameter for parameter in command.params if parameter not in arguments]
        given = {f"argument {place}": [argument.required, True] for place, argument in enumerate(arguments)}
        for option in options:
            given |= dict.fromkeys([*option.opts, *option.secondary_opts], (option.required, not option.is_flag))
        found[f"lcs-fast {name}".strip()] = given
    return found


def _words_in_code(pages):
    """The words in the pages' blocks and spans of code."""
    text = "\n".join(page.read_text("utf-8") for page in pages)
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))
    return set(re.findall(r"--[\w-]+|\w+", code))


def shown(words):
    """A positional parameter is kept even if its name is not shown, since examples pass it by position."""
    found = {}
    for name, listed in names().items():
        own_words = [part for part in name.split(" ")[0].split(".")[1:] if part not in PACKAGES.split()]
        if words.issuperset(own_words):
            kept = [item for item in listed or () if item[0] in words or item[1] != "KEYWORD_ONLY"]
            found[name] = None if listed is None else [[*item, item[0] in words] for item in kept]
    for command, given in commands().items():
        found[command] = {flag: kind for flag, kind in given.items() if flag in words or kind[0] or " " in flag}
    return found


def write_lines(path, content):
    """Write JSON with an entry on each line, so that a change shows in a diff."""
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in sorted(content.items()))
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    manual = [page for page in Path("docs").rglob("*.md") if page.name != "development.md"]
    write_lines(Path(sys.argv[1]), shown(_words_in_code([Path("README.md"), *manual])))
