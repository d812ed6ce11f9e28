"""With the paper's settings, results lie within 15% of those measured with JavaXCSF."""

import pytest

from lcs_fast.sweeps import run_sweep

LONG = pytest.mark.long
RIDGE = {"function": "crossed_ridge", "preset": "default", "population_size": 6400, "iterations": 100_000}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"dim": 1, "gradient": 4}, (0.0056, 0.0095, 427, 155)),
        ({"dim": 2, "gradient": 0.3}, (0.0073, 0.0093, 766, 109)),
        pytest.param({"dim": 3, "gradient": 0.11425}, (0.0078, 0.0092, 1127, 121), marks=LONG),
        pytest.param({"dim": 6, "gradient": 0.03786}, (0.0089, 0.0096, 1475, 161), marks=LONG),
        pytest.param({"gradient": 0.3, "condition": "rotating_rectangle"}, (0.0024, 0.0020, 900, 206), marks=LONG),
        pytest.param(RIDGE, (0.0048, 0.0028, 5036, 1299), marks=LONG),
    ],
)
def test_errors_and_sizes_match_the_reference(settings, expected):
    (row,) = run_sweep({"population_size": 1760, "runs": 4} | settings).rows
    found = [row[name] for name in ("error_before", "error", "macroclassifiers_before", "macroclassifiers")]
    assert found == pytest.approx(expected, rel=0.15)


def test_the_lean_preset_learns_with_half_the_population():
    paper, lean = run_sweep({"n_min": 100, "population_size": 750, "runs": 3, "preset": ["paper", "lean"]}).rows
    assert lean["learned"] and lean["macroclassifiers"] <= 130 and not paper["learned"]
