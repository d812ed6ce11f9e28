"""A program that follows a release's README and manual keeps working.

To break one on purpose, give the upgrade step in CHANGELOG.md and take the entry out of that release's record.
"""

import json
from pathlib import Path

import pytest

from tests.releases import interface

RECORDS = sorted(Path(__file__).parent.glob("*/interface.json"))
each_release = pytest.mark.parametrize("record", RECORDS, ids=lambda path: path.parent.name)


def recorded(record, commands):
    entries = json.loads(record.read_text()).items()
    return {name: entry for name, entry in entries if name.startswith("lcs-fast") == commands}


def still_callable(old, new):
    """Positional parameters keep their places, those that are shown keep their names, and no more are required."""
    for place, (name, kind, _, is_shown) in enumerate(old):
        if kind.startswith("POSITIONAL"):
            if place >= len(new) or new[place][1] != kind or (is_shown and new[place][0] != name):
                return False
        elif kind == "KEYWORD_ONLY" and name not in [parameter[0] for parameter in new]:
            return False
    return sum(parameter[2] for parameter in new) <= sum(parameter[2] for parameter in old)


@each_release
def test_the_names_and_parameters_that_it_showed(record):
    now = interface.names()
    old = recorded(record, commands=False)
    assert [name for name in old if name not in now] == []
    assert [name for name in old if old[name] is not None and not still_callable(old[name], now[name])] == []


@each_release
def test_the_commands_and_flags_that_it_showed(record):
    now = interface.commands()
    for command, old in recorded(record, commands=True).items():
        for flag, (_, takes_value) in old.items():
            assert flag in now[command] and now[command][flag][1] == takes_value, (command, flag)
        for flag, (is_required, _) in now[command].items():
            assert not is_required or (flag in old and old[flag][0]), (command, flag)


@pytest.mark.parametrize(
    ("new", "is_kept"),
    [
        (lambda X, weights=None, groups=None, *, seed=1: None, True),
        (lambda table, w=None, *, seed=0: None, False),
        (lambda X, *, seed=0: None, False),
        (lambda X, w=None: None, False),
        (lambda X, w, *, seed=0: None, False),
    ],
    ids=["extended", "renamed", "shortened", "without its keyword", "more required"],
)
def test_a_broken_signature_is_noticed(new, is_kept):
    old = [[*item, item[0] != "w"] for item in interface.parameters(lambda X, w=None, *, seed=0: None)]
    assert still_callable(old, interface.parameters(new)) == is_kept
