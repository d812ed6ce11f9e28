import io
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import XCSF, XCSFParams, load, problems, save
from lcs_fast._store import archive
from lcs_fast._store.archive import read_archive, write_archive
from tests.helpers import assert_same_state
from tests.stored import recipes


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    model, path = XCSF(XCSFParams(population_size=50), 2, seed=1), tmp_path_factory.mktemp("models") / "model"
    model.learn_function(problems.crossed_ridge, 1500)
    save(model, path)
    return model, path.read_bytes(), path


@pytest.mark.parametrize("name", recipes.MODELS)
def test_a_loaded_model_predicts_and_learns_bit_for_bit(tmp_path, name):
    model, X = recipes.MODELS[name](), recipes.inputs(name)
    save(model, tmp_path / "model")
    for twin in (load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert type(twin) is type(model) and twin.predict(X).dtype == model.predict(X).dtype
        assert (twin.predict(X) == model.predict(X)).all()
    twin = load(tmp_path / "model")
    if step := {"xcsf": "learn", "regressor": "partial_fit"}.get(name):
        for each in (model, twin):
            getattr(each, step)(X, recipes.VALUES)
        assert_same_state(getattr(model, "engine_", model), getattr(twin, "engine_", twin))


@settings(max_examples=150)
@given(st.floats(0, 1), st.integers(0, 255), st.booleans())
def test_damaged_bytes_give_the_model_or_a_clear_error(saved, place, value, cut):
    model, content, path = saved
    at = int(place * (len(content) - 1))
    path.write_bytes(content[:at] if cut else content[:at] + bytes([value]) + content[at + 1 :])
    try:
        loaded = load(path)
    except ValueError as error:
        assert "not a readable model file" in str(error)
    else:
        assert_same_state(loaded, model)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("slots", lambda a: a + 40),
        ("slots", lambda a: a * 0),
        ("centres", lambda a: a[:, :1]),
        ("stretches", lambda a: -a),
        ("fitness", lambda a: a * np.nan),
        ("numerosity", lambda a: a * 2),
        ("numerosity", lambda a: a.astype(float)),
        ("counters", lambda counters: dict.fromkeys(counters, 0)),
        ("counters", lambda counters: counters | {"macroclassifiers": 1}),
        ("counters", lambda counters: counters | {"iteration": -1}),
        ("counters", lambda counters: counters | {"fitness_sum": 1e3}),
        ("counters", lambda counters: counters | {"wheel_mean": 1e3}),
        ("counters", lambda counters: list(counters.values())),
        ("fields", lambda a: np.zeros((len(a), 1))),
        ("window", lambda a: a[1:]),
        ("random", lambda a: a * np.uint64(0)),
        ("operators", lambda _: {"fields": {"age": 0}}),
        ("operators", lambda _: {"columns": ["age"]}),
        ("operators", lambda _: {"unheard_of": "name"}),
        ("curve", lambda a: a[:0]),
        ("version", lambda v: v + 1),
    ],
)
def test_arrays_are_checked_before_a_kernel_sees_them(saved, name, change):
    content = read_archive(io.BytesIO(saved[1]))
    content["state"][name] = change(content["state"][name])
    write_archive(saved[2], content)
    with pytest.raises(ValueError, match="not a readable model file"):
        load(saved[2])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": np.zeros(3)}, "did not write it"),
        ({"document": np.array([print], object)}, "allow_pickle"),
        (
            {"document": np.frombuffer(json.dumps({"format": "lcs_fast model", "version": 99}).encode(), np.uint8)},
            "upgrade",
        ),
    ],
)
def test_foreign_and_newer_files(tmp_path, arrays, message):
    np.savez(tmp_path / "model.npz", **arrays)
    with pytest.raises(ValueError, match=message):
        load(tmp_path / "model.npz")


def test_a_failed_save_keeps_the_old_file_and_oversized_files_are_refused(tmp_path, saved, monkeypatch):
    def fail(stream, **arrays):
        stream.write(b"half")
        raise OSError(28, "No space left on device")

    (path := tmp_path / "model").write_bytes(saved[1])
    monkeypatch.setattr(np, "savez_compressed", fail)
    with pytest.raises(OSError, match="No space"):
        save(saved[0], path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == saved[1]
    monkeypatch.setattr(archive, "MOST_BYTES", 100)
    with pytest.raises(ValueError, match="the limit"):
        load(path)
