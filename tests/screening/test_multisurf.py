"""MultiSURF beside its plain twin. `benchmarks/screening.py` compares it with skrebate."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast.screening import multisurf
from tests.screening import naive
from tests.screening.test_scan import noisy_pair


@given(st.integers(0, 2**32 - 1), st.integers(11, 40), st.integers(1, 70), st.booleans(), st.booleans(), st.booleans())
def test_the_scores_equal_the_plain_twin(seed, n_rows, n_columns, real, numeric, weighted):
    random = np.random.default_rng(seed)
    X = random.random((n_rows, n_columns)) if real else random.integers(3, size=(n_rows, n_columns))
    y = random.random(n_rows) if numeric else random.integers(2, size=n_rows)
    weights = random.exponential(size=n_rows) if weighted else np.ones(n_rows)
    expected = naive.multisurf(X, y, weights, real, numeric)
    np.testing.assert_allclose(multisurf(X, y, sample_weight=weights), expected, atol=1e-5)


def test_a_pair_is_found_in_a_mixed_table_with_gaps_and_several_classes_on_any_threads():
    X, y, random = noisy_pair(columns=21)
    X = X.astype(float)
    X[:, :5] += random.random((len(X), 5)) / 4
    X[random.random(X.shape) < 0.03] = np.nan
    y = 2 * y + random.integers(2, size=len(y))
    scores = multisurf(X, y, n_jobs=1)
    assert set(np.argsort(-scores)[:2]) == {3, 20}
    np.testing.assert_array_equal(scores, multisurf(X, y, n_jobs=3))
