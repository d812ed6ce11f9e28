"""Checks a sweep's settings against its learners, and turns them into axes."""

from collections.abc import Mapping
from typing import Any

from lcs_fast._base.checks import known_names
from lcs_fast.sweeps.axes import listed, spelled_none, split_own_settings
from lcs_fast.sweeps.learners import swept_learners
from lcs_fast.sweeps.subjects import all_kinds, kind_for
from lcs_fast.sweeps.subjects.base import ARGUMENT, CellKind

_LABELLED = ("learner", "data", "problem", "operators", "sampler", "measures")
_OF_THE_WHOLE_SWEEP = ("learner", "data", "problem", "function", "seed", "measures")


class CheckedSettings:
    """A setting must be known to at least one of the sweep's learners, and holds for all that know it.

    Attributes
    ----------
    learners : list of SweptLearner
    axes : dict of str to list
        The values of each setting. A function's arguments have their prefix.
    own : dict of str to list of dict
        For each value of an axis, the settings that hold for it alone.
    all_operators : list of Operators
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        self.learners, own_of_learners = swept_learners(settings)
        self._names_learner = settings.get("learner") is not None
        self._kinds = [learner.kind for learner in self.learners]
        first = self._kinds[0]
        subject = first.subject

        own = {"learner": own_of_learners}
        settings = dict(settings)
        if settings.get(subject) is None:
            settings[subject] = first.defaults[subject]
        elif subject in _LABELLED:
            settings[subject], own[subject] = split_own_settings(subject, settings[subject])
        for name, value in settings.items():
            self._check_form(name, value)
        given = [name for name, value in settings.items() if name == subject or self._is_value(name, value)]
        axes = {name: self.learners if name == "learner" else self._values(name, settings[name]) for name in given}

        arguments = [name for value in axes[subject] for name in first.arguments_of(value)]
        for name in settings:
            if name not in arguments and not (name.startswith(ARGUMENT) and subject == "function"):
                self._check_known(name, self._kinds, arguments)
        bare = set(arguments).difference(first.settings)
        self.axes = {ARGUMENT + name if name in bare else name: values for name, values in axes.items()}
        self.own = {axis: [self._own(axis, place, each) for place, each in enumerate(own[axis])] for axis in own}

        all_own = [each for entries in self.own.values() for each in entries]
        exclusive = [name for name in first.exclusive if any(name in each for each in (self.axes, *all_own))]
        if len(exclusive) > 1:
            raise ValueError(f"give either {' or '.join(exclusive)}, and not both")
        operators = [*self.axes.get("operators", ()), *(each["operators"] for each in all_own if "operators" in each)]
        self.all_operators = [code.value for code in operators]

    def _is_value(self, name: str, value: Any) -> bool:
        """None stands for the default, unless it is one of a setting's values."""
        return value is not None or name.startswith(ARGUMENT) or any(name in kind.nullable for kind in self._kinds)

    def _values(self, name: str, value: Any) -> list[Any]:
        resolvers = self._kinds[0].resolvers
        if name in resolvers:
            return resolvers[name](value)
        is_nullable = any(name in kind.nullable for kind in self._kinds)
        return [spelled_none(item) if is_nullable else item for item in listed(name, value)]

    def _own(self, axis: str, place: int, settings: dict[str, Any]) -> dict[str, Any]:
        """Return the checked settings of one value of an axis."""
        checked = {}
        for name, value in settings.items():
            self._check_form(name, value)
            if name in _OF_THE_WHOLE_SWEEP:
                raise ValueError(f"{name} holds for the whole sweep: write it at the top level")
            self._check_known(name, [self._kinds[place]] if axis == "learner" else self._kinds, [])
            first, *others = self._values(name, value)
            if others:
                raise ValueError(f"{name} takes one value for a single {axis}: write a list at the top level")
            if self._is_value(name, value):
                checked[name] = first
        return checked

    def _check_form(self, name: str, value: Any) -> None:
        if not isinstance(name, str):
            raise ValueError(f"the names of settings are text, not {name!r}")
        if isinstance(value, Mapping) and name not in _LABELLED:
            raise ValueError(f"a sweep has no table [{name}]: write its settings at the top level")
        for kind in self._kinds:
            if name in kind.learner.derived:
                raise ValueError(f"a sweep sets {name} itself: give {kind.learner.derived[name]}")

    def _check_known(self, name: str, kinds: list[CellKind], arguments: list[str]) -> None:
        """Raise `ValueError` unless one of these kinds has the setting. If another learner has it, say so."""
        known = dict.fromkeys(setting for kind in kinds for setting in kind.settings)
        if name in known:
            return
        for advice in filter(None, (kind.advice(name) for kind in kinds)):
            raise ValueError(f"{name} is a name that sweeps use themselves; {advice}")
        for owner in all_kinds():
            if name in owner.settings:
                labels = " and ".join(learner.label for learner in self.learners if learner.kind in kinds)
                message = f"{name} is a setting of {owner.learner.name}, and this sweep runs {labels}"
                if not self._names_learner:
                    subject = owner.subject if kinds[0].subject == "function" else kinds[0].subject
                    message += f"; {subject} selects {kind_for({subject: None}).learner.name}"
                raise ValueError(message)
        known_names("setting", [name], [*known, "seed", *arguments])
