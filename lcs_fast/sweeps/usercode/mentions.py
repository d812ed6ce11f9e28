"""The names that a function mentions.

Its code object lists them all, but does not tell a global from an attribute or an imported module. Its source does.
Without one, as for a lambda or after `exec`, each name is taken for whatever it could be.
"""

import ast
import contextlib
import importlib.util
import inspect
import sys
import textwrap
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

_CONSTRUCTORS = {"__init__", "__post_init__", "__new__", "__setstate__"}


class Mentions:
    """What one function's code names, with the functions nested in it."""

    def __init__(self, code: CodeType) -> None:
        self._code = code
        codes = list(_with_nested(code))
        self._locals = {name for inner in codes for name in inner.co_varnames + inner.co_cellvars}
        self.texts = {constant for inner in codes for constant in inner.co_consts if type(constant) is str}
        self.names = {name for inner in codes for name in inner.co_names}
        self._nodes = _syntax_of(code, self.names)
        attributes = {node.attr for node in self._nodes if isinstance(node, ast.Attribute)}
        variables = {node.id for node in self._nodes if isinstance(node, ast.Name)}
        self.bare_names = self.names - (attributes - variables)  # those that may be globals

    def assigned(self) -> set[str]:
        """What a call assigns or stores items in. Attributes and constant keys have a leading dot."""
        if self._code.co_name in _CONSTRUCTORS:  # what they set is the object's constants
            return set()
        targets = (node for node in self._nodes if isinstance(getattr(node, "ctx", None), ast.Store))
        return {name for target in targets for name in _names_in(target)} - self._locals

    def imported_modules(self, scope: dict[str, Any]) -> Iterator[ModuleType]:
        """Make the imports in the function's body."""
        for node in self._nodes:
            with contextlib.suppress(Exception):  # a call will meet the same error, if it gets there
                if isinstance(node, ast.Import):
                    yield from (__import__(alias.name) for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    yield __import__(node.module or "", scope, None, [alias.name for alias in node.names], node.level)

    def may_hide_imports(self, scope: dict[str, Any]) -> bool:
        """Whether code without a source names a module. To import that on a guess could run a user's script."""
        parameters = self._code.co_argcount + self._code.co_kwonlyargcount
        # An import is a statement, which a lambda cannot hold, and it binds a local variable.
        if self._nodes or self._code.co_name == "<lambda>" or len(self._locals) <= parameters:
            return False
        packages = {name.partition(".")[0] for name in self.names - scope.keys()} - sys.stdlib_module_names
        return bool(scope.get("__package__")) or any(map(importlib.util.find_spec, packages))


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in filter(inspect.iscode, code.co_consts):
        yield from _with_nested(constant)


def _syntax_of(code: CodeType, names: set[str]) -> list[ast.AST]:
    """Give all nodes of a function's definition, or none if it is not found or its file was edited to lose a name."""
    with contextlib.suppress(Exception):
        source = textwrap.dedent(inspect.getsource(code))
        definition: Any = ast.parse(source).body[0]
        if definition.name == code.co_name and all(name in source or name.startswith("_") for name in names):
            return list(ast.walk(definition))
    return []


def _names_in(target: ast.AST) -> Iterator[str]:
    while isinstance(target, ast.Subscript):
        if isinstance(target.slice, ast.Constant):
            yield f".{target.slice.value!s}"
        target = target.value
    yield f".{target.attr}" if isinstance(target, ast.Attribute) else ast.unparse(target)
