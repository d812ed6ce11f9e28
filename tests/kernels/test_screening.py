"""The kernels of the scan and of MultiSURF, beside plain counting."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast.kernels import add_differences, cross_tabulate, row_distance

SEEDS = st.integers(0, 2**32 - 1)


def as_words(flags):
    return np.packbits(flags, axis=-1).view(np.uint64)


@given(SEEDS, st.integers(1, 4), st.integers(1, 3), st.integers(1, 3))
def test_cross_tabulate_counts_the_rows_of_each_part(seed, n_levels, n_classes, n_bands):
    random = np.random.default_rng(seed)
    words = random.integers(3, size=n_classes * n_bands)
    words[0] += 1
    runs = np.column_stack([words.cumsum() - words, words.cumsum()]).reshape(n_classes, n_bands, 2)
    labels, bands = np.divmod(np.repeat(np.arange(len(words)), 64 * words), n_bands)
    weights = random.integers(5, size=n_bands)
    levels = random.integers(n_levels, size=(16, len(labels)))
    cells = random.random((2, len(labels))) < 0.5
    terms = random.random((2, weights[bands].sum() + 1))
    block = as_words(levels == np.arange(n_levels)[:, None, None]).transpose(0, 2, 1).copy()
    out = np.empty((2, 16))
    cross_tabulate(as_words(cells), block, runs, weights, terms, np.empty((n_classes, 16), np.uint64), out)

    expected = np.zeros((2, 16))
    for cell, level, attribute in np.ndindex(len(cells), n_levels, 16):
        part = cells[cell] & (levels[attribute] == level)
        counts = np.bincount(labels, part * weights[bands], n_classes).astype(int)
        expected[:, attribute] += terms[:, counts.sum()]
        expected[0, attribute] -= terms[0, counts].sum()
    np.testing.assert_allclose(out, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"runs": np.array([[[0, 2]]])}, "runs must"),
        ({"runs": np.array([[[1, 0]]])}, "runs must"),
        ({"weights": np.array([-1])}, "weights must"),
        ({"weights": np.array([2])}, "terms must"),
        ({"block": np.ones((3, 1, 16), np.uint64)}, "only one level"),
    ],
)
def test_counts_that_would_leave_the_terms_are_refused(change, message):
    arguments = {
        "cells": np.ones((1, 1), np.uint64),
        "block": np.zeros((2, 1, 16), np.uint64),
        "runs": np.array([[[0, 1]]]),
        "weights": np.array([1]),
        "terms": np.zeros((2, 65)),
        "scratch": np.zeros((1, 16), np.uint64),
        "out": np.zeros((2, 16)),
    }
    with pytest.raises(ValueError, match=message):
        cross_tabulate(*(arguments | change).values())


@given(SEEDS, st.sampled_from([0, 64, 192]), st.sampled_from([0, 64, 192]))
def test_the_differences_between_rows(seed, n_codes, n_reals):
    random = np.random.default_rng(seed)
    codes = random.choice(np.array([0, 1, 255], np.uint8), (6, n_codes))
    reals = random.random((6, n_reals), np.float32)
    unequal = codes != codes[2]
    apart = abs(reals - reals[2])
    assert row_distance(codes, reals, 2, 4, 1.5) == pytest.approx(1.5 * unequal[4].sum() + apart[4].sum(), rel=1e-5)

    limits = random.random(n_reals, np.float32)
    neighbours = np.flatnonzero(random.random(6) < 0.5)
    factors = random.normal(size=6)
    scores = np.ones(n_codes + n_reals, np.float32)
    add_differences(codes, reals, limits, 2, neighbours, factors, scores)
    differences = np.hstack([unequal, np.where(apart > limits, 1, apart)])
    np.testing.assert_allclose(scores, 1 + factors[neighbours] @ differences[neighbours], atol=1e-5)


def test_rows_that_do_not_fill_their_vectors_are_refused():
    with pytest.raises(ValueError, match="multiples of 64"):
        row_distance(np.zeros((2, 63), np.uint8), np.zeros((2, 0), np.float32), 0, 1, 1.0)
