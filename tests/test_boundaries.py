"""A package is used only through what it exports, and the outer layers do not name a learner."""

import ast
import re
from pathlib import Path

import pytest

import lcs_fast
from lcs_fast.registry import LEARNERS

ROOT = Path(lcs_fast.__file__).parent
FILES = {file.relative_to(ROOT).as_posix(): ast.parse(file.read_text("utf-8")) for file in ROOT.rglob("*.py")}
PACKAGES = {folder.parent.name for folder in ROOT.glob("*/__init__.py")}

OPEN_TO_ALL = {"_base", "_compiler", "_store"}
# The modules of these packages are the public parts from which engines are built.
ENGINES = ("michigan/", "xcsf/", "xcs/", "ucs/", "gassist/")
OPEN_TO_ENGINES = {"kernels", "michigan"}
MAY_NAME_LEARNERS = ("__init__.py", "operators.py", "rl/", "registry/", "estimators/", "papers/", "_store/")


def imported_modules(tree):
    """The dotted name of all that a file imports from lcs_fast, without that first part."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        yield from (name.removeprefix("lcs_fast.") for name in names if name.startswith("lcs_fast."))


def is_private(dotted):
    """Whether an import passes by a package's `__init__.py`, to one of its modules."""
    package, _, rest = dotted.partition(".")
    if package not in PACKAGES - OPEN_TO_ALL or not rest:
        return False
    if "." in rest or rest.startswith("_"):
        return True
    exports = [node for node in ast.walk(FILES[f"{package}/__init__.py"]) if isinstance(node, ast.alias)]
    is_module = f"{package}/{rest}.py" in FILES or f"{package}/{rest}/__init__.py" in FILES
    return is_module and rest not in [alias.asname or alias.name for alias in exports]


def learners_named(tree):
    """The learners that a file's code imports, calls or compares with. Messages and docstrings do not count."""
    words = set(imported_modules(tree))
    words |= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    words |= {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    words |= {text for text in texts if text.isidentifier()}
    patterns = {name: re.compile(rf"(?i){name}(params|regressor|classifier)?(\W.*|_.*)?") for name in LEARNERS}
    return {name for name, pattern in patterns.items() if any(map(pattern.fullmatch, words))}


def test_the_checks_find_what_they_look_for():
    tree = ast.parse("from lcs_fast.xcs.model import A; from lcs_fast.sweeps import api, run_sweep; b == 'gassist'")
    assert list(filter(is_private, imported_modules(tree))) == ["xcs.model.A", "sweeps.api"]
    assert learners_named(tree) == {"xcs", "gassist"}


@pytest.mark.parametrize("package", sorted(PACKAGES - OPEN_TO_ALL))
def test_no_import_reaches_into_another_package(package):
    allowed = (f"{package}/", *(ENGINES if package in OPEN_TO_ENGINES else ()))
    reaching = [
        (file, name)
        for file, tree in FILES.items()
        for name in imported_modules(tree)
        if name.startswith(f"{package}.") and not file.startswith(allowed) and is_private(name)
    ]
    assert reaching == []


@pytest.mark.parametrize("name", sorted(LEARNERS))
def test_a_learner_is_named_only_where_it_must_be(name):
    others = {file: tree for file, tree in FILES.items() if not file.startswith((f"{name}/", *MAY_NAME_LEARNERS))}
    assert [file for file, tree in others.items() if name in learners_named(tree)] == []
