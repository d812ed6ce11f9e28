import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from lcs_fast import load, save
from lcs_fast.estimators import GAssistClassifier, XCSFRegressor

pytestmark = pytest.mark.filterwarnings("error")

X = np.random.default_rng(0).permutation(180).reshape(60, 3)
Y = (X[:, 0] > 90).astype(int)
MASK = X % 7 == 0
PRICES = [None, *(Decimal(int(cents)) / 100 for cents in X[1:, 0])]
LEVELS = [f"level {i}" for i in range(59)] + [None]
DAYS = [datetime.date(2020, 1, 1) + datetime.timedelta(int(days)) for days in X[:, 0]]
TIMES = [datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC) + datetime.timedelta(hours=int(h)) for h in X[:, 0]]
CLOCKS = [datetime.time(*divmod(int(minutes), 60)) for minutes in X[:, 0]]


def regressor():
    return XCSFRegressor(population_size=50, n_iterations=300, random_state=0)


def classifier():
    return GAssistClassifier(params={"n_generations": 5, "refinement_edits": 50}, random_state=0)


@pytest.mark.parametrize("form", [lambda a: a, list, lambda a: [list(row) for row in a], lambda a: a.astype(float)])
@pytest.mark.parametrize(("make", "method"), [(classifier, "fit"), (regressor, "fit"), (regressor, "partial_fit")])
def test_masked_inputs_are_missing(make, method, form):
    masked, plain = form(np.ma.array(np.where(MASK, -9999, X), mask=MASK)), np.where(MASK, np.nan, X)
    model, expected = (getattr(make(), method)(each, Y) for each in (masked, plain))
    assert model.predict(masked).tolist() == model.predict(plain).tolist() == expected.predict(plain).tolist()


def test_masked_text_is_missing():
    model = classifier().fit(np.ma.masked_equal([["a"], ["hidden"], ["b"]] * 20, "hidden"), [0, 1, 0] * 20)
    assert model.decision_list_.attributes[0].value_names == ("a", "b")


@pytest.mark.parametrize("form", [lambda y: y, list, lambda y: y[:, None]])
@pytest.mark.parametrize(("make", "method"), [(classifier, "fit"), (regressor, "fit"), (regressor, "partial_fit")])
def test_a_masked_target_is_refused(make, method, form):
    y = np.ma.masked_equal(np.where(np.arange(60) == 7, -9999, Y), -9999)
    with pytest.raises(ValueError, match="y at row 7 is masked"):
        getattr(make(), method)(X, form(y))
    assert getattr(make(), method)(X[8:], y[8:]).n_features_in_ == 3


def arrow_backed(values):
    return pd.DataFrame({"v": pd.arrays.ArrowExtensionArray(values)})


NUMBERS = {
    "Arrow decimals in pandas": arrow_backed(pa.array(PRICES)),
    "Arrow floats with NaN": arrow_backed(pa.array(np.array(PRICES, float))),
    "Arrow table": pa.table({"v": PRICES}),
    "polars decimals": pl.DataFrame({"v": PRICES}),
    "Decimals": pd.DataFrame({"v": PRICES}),
    "floats as objects": pd.DataFrame({"v": np.array(PRICES, float)}, dtype=object),
    "all sorts": pd.DataFrame({"v": [pd.NA, Fraction(PRICES[1]), float(PRICES[2]), *PRICES[3:]]}),
}


@pytest.mark.parametrize("form", NUMBERS)
def test_numbers_of_any_type_are_numbers(form):
    plain = pd.DataFrame({"v": np.array(PRICES, float)})
    assert (regressor().fit(NUMBERS[form], Y).predict(NUMBERS[form]) == regressor().fit(plain, Y).predict(plain)).all()


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame({"v": LEVELS}, {"v": pl.Categorical}),
        pl.DataFrame({"v": LEVELS}, {"v": pl.Enum(LEVELS[-2::-1])}),
        pa.table({"v": pa.array(LEVELS).dictionary_encode()}),
        arrow_backed(pa.array(LEVELS).dictionary_encode()),
    ],
    ids=["Categorical", "Enum", "Arrow table", "Arrow in pandas"],
)
def test_declared_categories_are_used_as_through_pandas(frame):
    ordered = isinstance(frame, pl.DataFrame) and frame["v"].dtype == pl.Enum
    plain = pd.DataFrame({"v": pd.Categorical(LEVELS, LEVELS[-2::-1] if ordered else None, ordered)})
    assert classifier().fit(frame, Y).rules_text() == classifier().fit(plain, Y).rules_text()


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_text_booleans_and_gaps_keep_their_types(make):
    columns = {
        "n": [None, *X[1:, 0].tolist()],
        "flag": [None, *[True, False] * 29, True],
        "text": ["a", "b", None] * 20,
    }
    y = np.where(np.array(columns["text"]) == "a", 2, np.arange(60) % 2)  # Unused categories would be forgotten.
    attributes = classifier().fit(make(columns), y).decision_list_.attributes
    assert [(a.name, a.value_names) for a in attributes] == [
        ("n", None),
        ("flag", ("False", "True")),
        ("text", ("a", "b")),
    ]


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table, lambda c: pa.table(c).to_pandas(types_mapper=pd.ArrowDtype)])
@pytest.mark.parametrize("when", [DAYS, TIMES, CLOCKS, [day - DAYS[0] for day in DAYS]])
def test_dates_and_times_are_left_out(make, when):
    frame = make({"x": X[:, 1], "when": [None, *when[1:]]})
    with pytest.warns(UserWarning, match="'when' looks like a date"):
        model = regressor().fit(frame, Y)
    assert model.engine_.n_inputs == 1 and len(model.predict(frame)) == 60


@pytest.mark.parametrize("when", [DAYS, TIMES])
def test_a_model_that_learned_from_the_number_behind_a_date_still_predicts(when):
    frame = pl.DataFrame({"x": X[:, 1] / 2, "when": [None, *when[1:]]})
    as_released = pd.DataFrame(np.asarray(frame), columns=frame.columns)
    model = regressor().fit(as_released, Y)
    assert (model.predict(frame) == model.predict(as_released)).all()


def test_labels_of_numpys_string_type_can_be_saved(tmp_path):
    save(classifier().fit(X, np.array(["a", "b"], np.dtypes.StringDType())[Y]), tmp_path / "model")
    assert load(tmp_path / "model").classes_.tolist() == ["a", "b"]


def test_a_lazy_frame_is_named():
    with pytest.raises(ValueError, match="collect"):
        regressor().fit(pl.LazyFrame({"x": Y}), Y)


def test_integer_labels_are_names_and_must_keep_their_order(tmp_path):
    frame = pd.DataFrame(X, columns=[2, 0, 1])
    save(classifier().fit(frame, Y), tmp_path / "model")
    model = load(tmp_path / "model")
    assert [a.name for a in model.decision_list_.attributes] == ["2", "0", "1"]
    assert (model.predict(frame) == model.predict(X)).all()
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[[0, 1, 2]])
    with pytest.warns(UserWarning, match="matched by position"):
        model.predict(frame.set_axis([5, 6, 7], axis=1))

    model.fit(pd.DataFrame(X), Y)
    assert [a.name for a in model.decision_list_.attributes] == ["x0", "x1", "x2"]
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame)


COUNTED = pd.DataFrame({"sample": np.arange(1001, 1061), "x": X[:, 1]})
SORTED_CLASSES = np.arange(60) >= 30


def test_a_classifier_leaves_out_a_row_counter_unless_it_is_of_floats():
    with pytest.warns(UserWarning, match="'sample' looks like a row counter: it is ignored"):
        model = classifier().fit(COUNTED, SORTED_CLASSES)
    assert [column.name for column in model.columns_] == ["x"]
    with pytest.warns(UserWarning, match="it is used"):
        assert model.fit(COUNTED.astype(float), SORTED_CLASSES).score(COUNTED, SORTED_CLASSES) == 1


def test_a_classifier_leaves_out_a_row_counter_that_is_named_as_an_identifier():
    with pytest.warns(UserWarning, match="'FID' looks like an identifier: it is ignored"):
        assert len(classifier().fit(COUNTED.rename(columns={"sample": "FID"}), SORTED_CLASSES).columns_) == 1


@pytest.mark.parametrize("name", ["sample", "FID"])
def test_a_regressor_takes_a_counter_for_a_time_index(name):
    frame, y = COUNTED.rename(columns={"sample": name}), 2 * COUNTED["sample"]
    with pytest.warns(UserWarning, match="it is used"):
        assert regressor().fit(frame, y).score(frame, y) > 0.99


@pytest.mark.parametrize("make", [classifier, regressor])
def test_no_column_of_numbers_is_left_out_for_its_name(make):
    frame = pd.DataFrame({"Reynolds number": 500 + np.arange(60) ** 2, "x": X[:, 1]})
    with pytest.warns(UserWarning, match="'Reynolds number' looks like an identifier: it is used"):
        assert len(make().fit(frame, SORTED_CLASSES.astype(int)).columns_) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("frame", [COUNTED[["sample"]], COUNTED.rename(columns={"sample": "year"}), COUNTED.to_numpy()])
def test_a_lone_counter_a_year_and_an_array_are_learned_from(frame):
    assert classifier().fit(frame, SORTED_CLASSES).score(frame, SORTED_CLASSES) == 1
