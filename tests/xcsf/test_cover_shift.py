import numpy as np
import pytest

from lcs_fast import XCSF, XCSFParams


@pytest.mark.parametrize("condition", ["rectangle", "ellipsoid", "rotating_rectangle", "rotating_ellipsoid"])
def test_a_shifted_cover_matches_its_input_and_is_not_centred_on_it(condition):
    params = XCSFParams(condition=condition, cover_shift=0.99, min_stretch=0.05, cover_stretch=0.3)
    for seed, x in enumerate(np.random.default_rng(0).random((30, 4))):
        model = XCSF(params, 4, seed=seed)
        model.learn([x], [1.0])
        assert model.population.distances(x) < 1
        assert (model.population.centres != x).all()
