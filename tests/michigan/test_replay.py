"""The ring of rows from which learners replay."""

import numba
import numpy as np
import pytest

from lcs_fast.kernels import random_state
from lcs_fast.michigan.replay import draw_row, export_memory, import_memory, new_memory, next_row, remembered
from tests.helpers import assert_frequencies


@numba.njit
def _add(memory, count):
    for number in range(count):
        memory.rows[next_row(memory)] = number


@numba.njit
def _draws(memory, random, count):
    return [draw_row(memory, random) for _ in range(count)]


def filled(count):
    memory = new_memory(5, 2)
    _add(memory, count)
    return memory


@pytest.mark.parametrize("count", [0, 3, 5, 7, 10])
def test_it_holds_the_latest_rows_and_is_stored_whole(count):
    memory = filled(count)
    assert remembered(memory)[:, 0].tolist() == list(range(count))[-5:]
    np.testing.assert_equal(import_memory(new_memory(5, 2), export_memory(memory), 0, 9), memory)


@pytest.mark.parametrize("count", [1, 3, 12])
def test_the_rows_in_use_are_drawn_uniformly(count):
    assert_frequencies(_draws(filled(count), random_state(1), 5000), np.arange(5) < count)


def test_its_size_is_bounded():
    assert len(new_memory(None, 3).rows) == 1_000_000
    assert new_memory(None, 1024).rows.nbytes == 2**28
    with pytest.raises(ValueError, match="lower memory_size"):
        new_memory(10**9, 10_000)


def test_an_old_file_has_an_empty_memory():
    assert len(remembered(import_memory(filled(3), None, 0, 9))) == 0


@pytest.mark.parametrize(
    "damage",
    [{"added": -1}, {"added": 2}, {"added": 4}, {"rows": np.full((3, 2), np.nan)}, {"rows": np.full((3, 2), 10.0)}],
)
def test_a_damaged_memory_is_refused(damage):
    with pytest.raises(ValueError, match=r"added|replay memory"):
        import_memory(new_memory(5, 2), export_memory(filled(3)) | damage, 0, 9)


def test_a_learner_without_a_memory_cannot_be_told_that_it_has_rows():
    with pytest.raises(ValueError, match="added"):
        import_memory(new_memory(0, 2), {"rows": np.zeros((0, 2)), "added": 1}, 0, 9)
