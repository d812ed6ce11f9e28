"""An XCSF of format 1 goes on as it does in the release that wrote that format.

That release made v2/xcsf_v1_continued.npz, by running this file.
"""

import platform
import sys
from pathlib import Path

import numpy as np
import pytest

from lcs_fast import load, save

OLD, CONTINUED = (Path(__file__).parent / name for name in ("v1/xcsf.npz", "v2/xcsf_v1_continued.npz"))
X = np.column_stack([np.arange(3000) * 37 % 101 / 100, np.arange(3000) * 11 % 17 / 16])
ARRAYS = "slots centres stretches angles weights gains fitness error set_size numerosity experience time_stamp random"
# Other systems' sines and powers may differ in the last bit.
TOLERANCE = 0 if (sys.platform, platform.machine()) == ("linux", "x86_64") else 1e-9


def continued(model):
    model.learn(X[:2400], X[:2400].prod(axis=1))
    model.start_condensation()
    errors, state, curve = model.learn(X[2400:], X[2400:].prod(axis=1)), model.__getstate__(), model.curve
    return {name: state[name] for name in ARRAYS.split()} | {
        "last_errors": errors[-20:],
        "predictions": model.predict(X[:20]),
        "curve": np.array([curve.error, curve.macroclassifiers, curve.volume]),
    }


@pytest.mark.parametrize("saved_again", [False, True])
def test_it_learns_on_bit_for_bit(saved_again, tmp_path):
    save(load(OLD), tmp_path / "model")
    now = continued(load(tmp_path / "model" if saved_again else OLD))
    with np.load(CONTINUED) as released:
        assert set(released) == set(now)
        for name, value in now.items():
            if value.dtype.kind == "f":
                np.testing.assert_allclose(value, released[name], rtol=TOLERANCE, atol=TOLERANCE, err_msg=name)
            else:
                np.testing.assert_array_equal(value, released[name], err_msg=name)


def test_what_format_1_did_not_count_is_nan_until_a_window_begins():
    model = load(OLD)
    assert model.iteration == 1200 and model.needed_operators == {}
    continued(model)
    for name in ("match_set", "covers", "ga_runs", "subsumptions"):
        assert np.isnan(getattr(model.curve, name)).tolist() == [True, True, False, False], name


if __name__ == "__main__":
    assert load(OLD).__getstate__()["version"] == 1, "only a release that writes format 1 may record this"
    np.savez_compressed(CONTINUED, **continued(load(OLD)))
