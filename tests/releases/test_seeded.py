"""A changed seeded result of an engine raises its version, so that sweeps never mix old and new runs."""

import json

import numpy as np
import pytest

from tests.releases import seeded


def about(expected):
    return expected if np.asarray(expected).dtype.kind == "U" else pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("name", seeded.SEEDED)
def test_the_same_version_gives_the_same_result(name):
    recorded = json.loads(seeded.RECORD.read_text())[name]
    assert recorded["version"] == seeded.version_of(name), "record the new version: python -m tests.releases.seeded"
    now = seeded.SEEDED[name]()
    for what, old in recorded["result"].items():
        assert now[what] == about(old), f"{what} has changed: raise the ALGORITHM_VERSION, or the REFINEMENT_VERSION"
