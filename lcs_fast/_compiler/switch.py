"""One compiled function that serves every kind in a table, so that no choice of kinds needs another compilation."""

from collections.abc import Sequence
from typing import Any

from lcs_fast._compiler.jit import kernel


def switch(functions: Sequence[Any]) -> Any:
    """A kernel (kind, *arguments) that calls `functions[kind]`. Kinds that share a function share its code."""
    return _first_of(list(dict.fromkeys(functions)), functions)


@kernel
def _among(kinds: int, kind: int) -> bool:
    return 0 <= kind < 64 and kinds >> kind & 1 == 1


def _first_of(distinct: list[Any], functions: Sequence[Any]) -> Any:
    first, *others = distinct
    kinds = sum(1 << kind for kind, function in enumerate(functions) if function is first)
    rest = _first_of(others, functions) if others else None

    def choose(kind: int, *arguments: Any) -> Any:
        return first(*arguments) if _among(kinds, kind) else rest(kind, *arguments)  # type: ignore[misc]

    def insist(kind: int, *arguments: Any) -> Any:
        if not _among(kinds, kind):
            raise ValueError("an unknown kind")
        return first(*arguments)

    chosen: Any = choose if others else insist
    chosen.__qualname__ = f"switch_{first.__module__}_{first.__name__}".replace(".", "_")  # its symbol must be unique
    return kernel(chosen)
