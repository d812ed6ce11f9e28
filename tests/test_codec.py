"""The codec gives back what it was given, and names the faulty field of anything else."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pytest

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Below, Shape, Within, decode, encode
from lcs_fast._store.migrations import migrate


@dataclass
class Term:
    column: Annotated[int, Below("columns")]
    kind: Literal["number", "category"]


@dataclass
class Line:
    terms: Annotated[tuple[Term, ...], Shape("terms")]
    slopes: Annotated[Array, Shape("terms", "outputs")]
    error: Annotated[float, Within("[0, inf)")] | None
    notes: dict[str, list[str]]


LINE = Line((Term(0, "number"), Term(2, "category")), np.ones((2, 1)), None, {"a": ["b"]})


def test_a_dataclass_comes_back_whole():
    stored = encode(LINE)
    assert stored["terms"] == [{"column": 0, "kind": "number"}, {"column": 2, "kind": "category"}]
    assert repr(decode(Line, stored, columns=3, outputs=1)) == repr(LINE)


def test_each_object_has_its_own_free_sizes():
    short = Line(LINE.terms[:1], np.ones((1, 1)), 0.5, {})
    assert repr(decode(list[Line], encode([LINE, short]), columns=3)) == repr([LINE, short])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"terms": [{"column": 3, "kind": "number"}]}, r"column must lie in \[0, 3\)"),
        ({"terms": [{"column": 0.5, "kind": "number"}]}, "column must be a whole number"),
        ({"terms": [{"column": 0, "kind": "date"}]}, "kind must be one of"),
        ({"terms": "ab"}, "terms cannot be"),
        ({"slopes": np.ones((3, 1))}, r"slopes must have shape \(2, 1\)"),
        ({"slopes": np.ones(2)}, "slopes must have shape"),
        ({"slopes": np.full((2, 1), np.nan)}, "slopes must be finite"),
        ({"slopes": np.array([["a"], ["b"]])}, "slopes must be numbers"),
        ({"slopes": [[1], [1]]}, "slopes cannot be"),
        ({"error": -1.0}, "error must lie in"),
        ({"error": np.nan}, "error must be a number"),
        ({"notes": {"a": [1]}}, "notes cannot be 1"),
    ],
)
def test_damage_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        decode(Line, encode(LINE) | change, columns=3, outputs=1)


@pytest.mark.parametrize(("version", "path"), [(1, "ab"), (2, "b"), (3, "")])
def test_a_state_takes_the_steps_after_its_version(version, path):
    steps = [lambda state, step=step: state | {"path": state["path"] + step} for step in "ab"]
    assert migrate("Toy", {"version": version, "path": ""}, steps)["path"] == path


@pytest.mark.parametrize("version", [0, 2, "1", None])
def test_an_unknown_version_is_refused(version):
    with pytest.raises(ValueError, match="upgrade lcs_fast"):
        migrate("Toy", {"version": version}, [])
