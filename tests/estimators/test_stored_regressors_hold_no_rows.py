"""A saved or pickled regressor may hold ranges, thresholds and the categories that it uses, but no cell of a row."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import save
from lcs_fast._store.archive import read_archive
from lcs_fast.estimators import XCSFRegressor
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.summaries import summary_of

pytestmark = pytest.mark.filterwarnings("ignore:the column")
ALIGNED = {"condition": "rotating_ellipsoid", "params": {"alignment": True}}


def patients(seed, rows):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "ssn": random.integers(10**8, 10**9, rows).astype(float),
            "age": random.uniform(18, 90, rows),
            "x": random.lognormal(size=rows),
        }
    )
    return frame, np.sin(frame.age.to_numpy() / 10) + frame.x.to_numpy() + random.normal(0, 0.1, rows)


def numbers_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return np.concatenate([np.zeros(0), *map(numbers_in, value)])
    array = np.asarray(value)
    return array.ravel().astype(float) if array.dtype.kind in "fiu" else np.zeros(0)


def stored_state(model, folder):
    save(model, folder / "model")
    with (folder / "model").open("rb") as stream:
        return read_archive(stream)


@settings(max_examples=20)
@given(
    st.integers(0, 10_000),
    st.sampled_from([10, 64, 127, 300, 999]),
    st.sampled_from([{}, {"max_models": 3}, ALIGNED]),
    st.sampled_from(["fit", "stream", "both"]),
)
def test_no_cell_of_a_training_row_is_stored(tmp_path_factory, seed, rows, arguments, way):
    frame, y = patients(seed, rows)
    model = XCSFRegressor(population_size=100, n_iterations=600, random_state=seed, **arguments)
    if way != "stream" or not hasattr(model, "partial_fit"):
        model.fit(frame, y)
    if way != "fit" and hasattr(model, "partial_fit"):
        for batch in np.split(np.arange(rows), [5, 6, 7, rows - 1]):
            model.partial_fit(frame.iloc[batch], y[batch])
    cells = np.append(frame, y)
    ranks = model._mixture.inputs.axes_of(frame.to_numpy())
    secrets = np.append(cells, ranks[ranks * 1e6 % 1 > 0])
    assert not np.isin(secrets, numbers_in(stored_state(model, tmp_path_factory.mktemp("model")))).any()
    pickled = pickle.dumps(model)
    assert not any(cell.tobytes() in pickled or cell.byteswap().tobytes() in pickled for cell in cells[::7])


@pytest.mark.parametrize("max_models", [None, 3])
def test_nothing_is_stored_of_an_unused_column(tmp_path, max_models, recwarn):
    frame, y = patients(0, 1000)
    frame["doctor"] = np.array(["secret a", "secret b", "secret c"])[np.arange(1000) % 3]
    model = XCSFRegressor(population_size=100, n_iterations=2000, max_models=max_models, random_state=0).fit(frame, y)
    state = stored_state(model, tmp_path)
    numbers = numbers_in(state)
    assert not ((numbers > 10**8) & (numbers < 10**9)).any()
    assert "secret" not in str(state) and b"secret" not in pickle.dumps(model)
    recwarn.clear()
    assert model.score(frame, y) > 0.7 and not recwarn


@given(st.integers(0, 1000), st.integers(5, 3000), st.floats(0, 0.9))
def test_a_summary_has_the_columns_range_mean_and_gaps(seed, rows, gaps):
    random = np.random.default_rng(seed)
    known = random.normal(size=rows)
    cells = np.append(known, np.full(int(gaps * rows), np.nan))
    summary = summary_of(cells, Column(0, "x"))
    values = summary[~np.isnan(summary)]
    assert (np.diff(values) >= 0).all()
    assert values[0] <= known.min() < known.max() <= values[-1] <= known.max() + 0.1
    assert values[1:-1].mean() == pytest.approx(known.mean(), abs=0.05)
    assert np.isnan(summary).mean() == pytest.approx(np.isnan(cells).mean(), abs=0.005)


@pytest.mark.parametrize("slope", [3, 0])
def test_the_names_in_an_idle_column_are_not_stored(slope):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"name": pd.Categorical([f"secret {i % 200}" for i in range(600)]), "x": random.random(600)})
    model = XCSFRegressor(n_iterations=500, random_state=0).fit(frame, slope * frame.x + random.normal(0, 0.1, 600))
    assert b"secret" not in pickle.dumps(model)
