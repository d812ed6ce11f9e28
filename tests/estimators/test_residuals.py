"""The scan for regions that a fit gets wrong."""

import numpy as np
import pytest

from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.residuals import wrong_regions
from lcs_fast.estimators.regression.rows import Rows


@pytest.mark.parametrize("seed", range(16, 21))
def test_a_region_may_lose_the_column_that_it_started_from(seed):
    """The mean of two columns shows their corner first, but is not needed once both are tested."""
    random = np.random.default_rng(seed)
    X = random.random((1500, 3))
    X[:, 2] = X[:, :2].mean(axis=1)
    residuals = (random.normal(0, 1, 1500) + 3 * (X[:, :2] > 0.7).all(axis=1))[:, None]
    columns = tuple(Column(position, name) for position, name in enumerate("abc"))
    scan = (Rows(X, residuals, np.ones(1500)), residuals, np.arange(1500), columns)
    assert wrong_regions(*scan, tested={0, 1, 2}) == []
    assert wrong_regions(*scan, tested=set())
