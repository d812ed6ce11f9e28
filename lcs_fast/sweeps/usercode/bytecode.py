"""What a function's bytecode assigns, and which variables it may read through text."""

import dis
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import CodeType, FunctionType, ModuleType
from typing import Any

Variable = tuple[str, str]  # a module and a name

_CONSTRUCTORS = {"__init__", "__post_init__", "__new__", "__setstate__"}
_EVALUATORS = {"eval", "evaluate", "re_evaluate"}  # of pandas and numexpr
_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_MARKED = re.compile(r"@([^\W\d][\w.]*)")


def with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_nested(constant)


def steps_of(code: CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]


def texts_of(steps: Iterable[dis.Instruction]) -> list[str]:
    return [step.argval for step in steps if step.opname == "LOAD_CONST" and type(step.argval) is str]


def evaluates_text(steps: list[dis.Instruction], loaded: Iterable[Any]) -> bool:
    """Whether the code calls an `eval` that reads bare names from its caller. Torch's `eval()` takes no text."""
    return any(map(_is_evaluator, loaded)) or any(
        step.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
        and step.argval in _EVALUATORS
        and not (following.opname in ("PRECALL", "CALL") and following.arg == 0)
        for step, following in itertools.pairwise(steps)
    )


def evaluates_hidden_text(steps: list[dis.Instruction], scope: dict[str, Any]) -> bool:
    """Whether `pandas.eval` or numexpr, which take any name for a variable, gets other text than a constant."""
    values: list[Any] = []  # what each step loads, where that is known
    for step in (step for step in steps if step.opname != "PUSH_NULL"):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and values and isinstance(values[-1], ModuleType):
            values[-1] = vars(values[-1]).get(step.argval)
        else:
            values.append(
                scope.get(step.argval) if step.opname == "LOAD_GLOBAL" else next(iter(texts_of([step])), None)
            )
    return any(_is_evaluator(callee) and type(argument) is not str for callee, argument in itertools.pairwise(values))


def _is_evaluator(value: Any) -> bool:
    named = isinstance(value, FunctionType) and value.__name__ in _EVALUATORS
    return named and str(value.__module__).partition(".")[0] in ("pandas", "numexpr")


def identifiers(texts: Iterable[str]) -> list[str]:
    return sorted({name for text in texts for name in _IDENTIFIER.findall(text)})


def marked_identifiers(texts: Iterable[str]) -> list[str]:
    """Those after an @, by which a DataFrame's `eval` and `query` tell variables from columns."""
    return identifiers(name for text in texts for name in _MARKED.findall(text))


@dataclass
class Assignments:
    """What calling some code may change, as far as its statements show."""

    rebound: set[Variable] = field(default_factory=set)
    filled: set[Variable] = field(default_factory=set)  # as in `memo[key] = value`
    attributes: set[str] = field(default_factory=set)  # and the variables of closures
    _stored_keys: set[str] = field(default_factory=set)
    _texts: set[str] = field(default_factory=set)

    def note(self, code: CodeType, steps: list[dis.Instruction], module: str) -> None:
        self._texts.update(texts_of(steps))
        for place, step in enumerate(steps):
            if step.opname == "STORE_GLOBAL":
                self.rebound.add((module, step.argval))
            elif code.co_name in _CONSTRUCTORS:  # what they set is the object's constants
                continue
            elif step.opname == "STORE_ATTR" or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars):
                self.attributes.add(step.argval)
            elif step.opname in ("STORE_SUBSCR", "STORE_SLICE"):
                self._note_item(step, steps[:place], module)

    def _note_item(self, store: dis.Instruction, earlier: list[dis.Instruction], module: str) -> None:
        """The container and its key are loaded by the steps that lie within the target's place in the source."""
        if not (target := _span(store)):
            return
        inside = [(span[0], step) for step in earlier if (span := _span(step)) and target[0] <= span[0] < target[1]]
        self._stored_keys.update(texts_of(step for _, step in inside))
        for step in (step for start, step in inside if start == target[0]):
            if step.opname == "LOAD_GLOBAL":
                self.filled.add((module, step.argval))
            elif step.opname in ("LOAD_ATTR", "LOAD_DEREF"):
                self.attributes.add(step.argval)

    def changes(self, variable: Variable) -> bool:
        return variable in self.rebound or variable in self.filled

    def steady_part(self, variable: Variable, value: Any) -> Any:
        """What calls leave alone of a global. A dictionary can hold settings beside what the code stores in it."""
        if variable not in self.rebound and variable in self.filled and isinstance(value, dict):
            return [(key, value[key]) for key in sorted(self._texts - self._stored_keys) if key in value]
        return None if self.changes(variable) else value


def _span(step: dis.Instruction) -> tuple[tuple[int, int], tuple[int, int]] | None:
    place: Any = step.positions
    if place is None or None in place:
        return None
    return (place.lineno, place.col_offset), (place.end_lineno, place.end_col_offset)
