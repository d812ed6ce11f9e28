import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score
from sklearn.model_selection import cross_val_score

from lcs_fast import problems
from lcs_fast.estimators import GAssistClassifier
from lcs_fast.estimators.strata import automatic_strata
from tests.helpers import ctrl_c_when

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {"income": RANDOM.integers(10, 90, 400) * 1000, "city": RANDOM.choice(["Oslo", "Rome", "Lima"], 400)}
)
RICH = ((FRAME.income >= 50_000) & (FRAME.city == "Rome")).to_numpy()


def classifier(**arguments):
    return GAssistClassifier(random_state=0, **arguments)


def test_rules_speak_of_the_users_columns_and_units():
    model = classifier().fit(FRAME, np.where(RICH, "yes", "no"))
    table = model.rules_table()
    assert model.rules_text().startswith("if income >= 50000 and city = Rome then yes")
    assert table.support.tolist() == [RICH.sum(), (~RICH).sum()] and (table.accuracy == 1).all() and model.n_rules_ == 2


@pytest.mark.parametrize("labels", [["no", "yes"], [0, 2], [False, True]])
def test_predictions_are_the_users_labels(labels):
    y = np.array(labels)[RICH.astype(int)]
    predicted = classifier().fit(FRAME.to_numpy().tolist(), y).predict(FRAME.to_numpy())
    assert predicted.dtype == y.dtype and (predicted == y).all()


def test_three_hundred_labels():
    y = pd.Series([f"class {i % 300}" for i in range(400)])
    assert set(classifier().fit(FRAME, y).predict(FRAME)) <= set(y)


def test_one_class_and_a_default_rule_that_covers_nothing():
    assert (classifier().fit(FRAME, ["a"] * 400).predict_proba(FRAME) == 1).all()
    rules = classifier().fit(FRAME, RICH).decision_list_
    unreached = rules.counted(np.array([[80_000.0, 2]]), np.array([1]))
    probabilities = unreached.predict_proba([[0, 0]])
    assert unreached.rules[-1].support == 0 and probabilities.sum() == pytest.approx(1) and probabilities.argmax() == 0


def test_imbalanced_noisy_classes():
    X = RANDOM.normal(size=(1500, 2))
    y = RANDOM.random(1500) < np.where(X[:, 0] > 0.8, 0.35, 0.02)
    plain, balanced, vote = (
        classifier(**options).fit(X, y) for options in ({}, {"class_weight": "balanced"}, {"n_lists": 3})
    )
    for model in (plain, balanced, vote):
        assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()
    assert (balanced.predict(X) == balanced.decision_list_.predict(X)).all() and len(vote.decision_lists_) == 3
    assert recall_score(y, balanced.predict(X)) > 0.7 > recall_score(y, plain.predict(X))
    assert cross_val_score(classifier(class_weight="balanced"), X, y, cv=2, scoring="roc_auc").min() > 0.7


def test_new_categories_and_useless_columns():
    model = classifier().fit(FRAME.assign(constant=1, empty=None), RICH)
    rows = pd.DataFrame({"income": 80_000, "city": ["Paris", None, FRAME.city.mode()[0]], "constant": 5, "empty": 2})
    with pytest.warns(UserWarning, match="such as 'Paris'"):
        assert len(set(model.predict(rows))) == 1


def test_a_category_survives_being_saved_by_a_spreadsheet():
    model = classifier().fit(pd.DataFrame({"flag": RICH}), RICH)
    for spelled in (RICH.astype(int), np.where(RICH, "TRUE", "FALSE")):
        assert (model.predict(pd.DataFrame({"flag": spelled})) == RICH).all()


def test_a_missing_label_in_a_list_names_its_row():
    with pytest.raises(ValueError, match="y at row 1"):
        classifier().fit([[0], [1], [2]], ["a", np.nan, "b"])


def test_missing_can_be_a_value_of_its_own():
    model = classifier().fit(FRAME.assign(city=FRAME.city.mask(RICH)), RICH)
    assert "city is missing" in model.rules_text() or "city is present" in model.rules_text()


def test_the_cap_on_rules_holds():
    assert classifier(max_rules=5).fit(*problems.led()).n_rules_ == 5


def test_too_many_categories_are_refused():
    with pytest.raises(ValueError, match="1,000 categories in the column 'code'"):
        classifier().fit(pd.DataFrame({"code": pd.Categorical(np.arange(1200))}), np.arange(1200) % 2)


def test_automatic_strata_are_safe_and_useful():
    assert automatic_strata(np.arange(400) % 2) == 1
    assert 4 <= automatic_strata(np.arange(100_000) % 2) <= 50
    assert automatic_strata(np.arange(100_000) % 400 == 0) < 8


def test_ctrl_c_leaves_a_usable_model(capsys):
    model = classifier(params={"refinement_edits": 10**9}, verbose=1)
    with pytest.raises(KeyboardInterrupt), ctrl_c_when(lambda: "refining" in capsys.readouterr().err):
        model.fit(FRAME, RICH)
    assert model.score(FRAME, RICH) > 0.9
