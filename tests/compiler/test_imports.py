"""What the package's files import: the cache's digest must cover it, and Numba's insides stay in one folder."""

import ast
import importlib
import importlib.util
from pathlib import Path

import pytest

import lcs_fast.xcsf
from lcs_fast._base import version
from lcs_fast._compiler import cache, hooks

PACKAGE = Path(lcs_fast.__file__).parent
FILES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
TREES = {module: ast.parse(path.read_text(encoding="utf-8")) for module, path in FILES.items()}
WITH_ENTRIES = sorted(
    module
    for module, tree in TREES.items()
    if any(getattr(node, "id", "") in ("entry", "entry_template", "separate_routine") for node in ast.walk(tree))
)


def file_of(module):
    return FILES[module].relative_to(PACKAGE).as_posix()


def imported_names(module):
    """Dotted names, from anywhere in the file: `from a import b` gives a.b."""
    package = ".".join(FILES[module].parent.relative_to(PACKAGE.parent).parts)
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
            # A table of kinds loads files beside it. Any other computed import could load anything.
            beside = ast.unparse(node.args[0]).startswith("f'{__package__}.")
            yield from (other for other in FILES if other.startswith(package) or not beside)


def reachable(module):
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        name = name if name in FILES else name.rpartition(".")[0]
        if name in FILES and name not in found:
            found.add(name)
            waiting += imported_names(name)
    return found


def cached_name(module):
    def function(): ...

    function.__module__ = module
    cache.name_for_cache(function)
    return function.__qualname__


def test_the_search_finds_entries_and_indirect_imports():
    assert {"lcs_fast.xcsf.loop", "lcs_fast.xcsf.neighbours", "lcs_fast.michigan.population"} <= set(WITH_ENTRIES)
    far = {"lcs_fast.michigan.predictors.quadratic_rls", "lcs_fast._compiler.simd.vectors"}
    assert far <= reachable("lcs_fast.xcsf.loop")


@pytest.mark.parametrize("module", WITH_ENTRIES)
def test_an_edit_to_any_file_that_an_entry_can_import_renames_its_cache(module, monkeypatch):
    plain = "_store/", "model.py", "rules/"  # they compile nothing, and compiled code takes nothing from them
    files = sorted(file for file in map(file_of, reachable(module)) if not file.startswith(plain))
    name = cached_name(module)
    assert [file for file in files if not file.startswith(cache.reachable_sources(module))] == []
    for file in files:
        with monkeypatch.context() as patch:
            patch.setitem(version._FILES, file, "edited")
            assert cached_name(module) != name, file
    monkeypatch.setitem(version._FILES, file_of("lcs_fast.cli"), "edited")
    assert cached_name(module) == name


def test_cached_names_do_not_depend_on_which_hooks_have_been_tried(monkeypatch):
    name = cached_name("lcs_fast.gassist.ga.loop")
    monkeypatch.delitem(hooks.active, "bundles")
    assert cached_name("lcs_fast.gassist.ga.loop") == name
    monkeypatch.setitem(hooks.active, "bundles", False)
    assert cached_name("lcs_fast.gassist.ga.loop") != name


def test_only_the_compiler_folder_knows_numbas_insides():
    def knows(module):
        attributes = [ast.unparse(node) for node in ast.walk(TREES[module]) if isinstance(node, ast.Attribute)]
        names = *imported_names(module), *attributes
        return any(f"{name}.".startswith(("numba.core.", "llvmlite.")) for name in names)

    assert {file_of(module).split("/")[0] for module in FILES if knows(module)} == {"_compiler"}
