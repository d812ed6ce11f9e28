"""UCSClassifier: what it finds, how it explains that, and what it stores."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score

from lcs_fast import load, plots, save
from lcs_fast.estimators import GAssistClassifier, UCSClassifier
from tests.ucs import naive
from tests.ucs.tables import mixed, two_causes

QUICK = {"n_iterations": 10_000, "population_size": 400}


def quick(**arguments):
    return UCSClassifier(params=QUICK, random_state=0, **arguments)


def frame(rows=300, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"age": random.integers(20, 80, rows), "town": random.choice(["Ely", "Hull", "York"], rows)})
    X["dose"] = pd.Categorical(random.choice(["low", "high"], rows), ["none", "low", "some", "high"], ordered=True)
    return X, np.where((X.age > 50) & (X.town == "York") | (X.dose == "high"), "sick", "well")


@pytest.fixture(scope="module")
def causes():
    X, y, subgroups = two_causes(columns=300)
    return quick().fit(X, y), X, y, subgroups


def test_it_finds_two_pairs_in_a_wide_table(causes):
    model, *_ = causes
    assert set(np.argsort(-model.feature_importances_)[:4]) == {0, 1, 2, 3}
    X, y, _ = two_causes(2000, 300, seed=1)
    assert model.score(X, y) > 0.7
    ambiguous = X[:, 0] ^ X[:, 1] != X[:, 2] ^ X[:, 3]
    certainty = model.predict_proba(X).max(axis=1)
    assert certainty[ambiguous].mean() < 0.75 and certainty[~ambiguous].mean() > 0.85


def test_subgroups_follow_the_pair_that_explains_the_label(causes):
    model, X, y, subgroups = causes
    telling = X[:, 0] ^ X[:, 1] != X[:, 2] ^ X[:, 3]
    agreement = np.mean(model.subgroups(X[telling], y[telling]) == subgroups[telling])
    assert max(agreement, 1 - agreement) > 0.95
    ax = plots.plot_subgroups(model, X, y)
    assert {label.get_text() for label in ax.get_xticklabels()} >= {"x0", "x1", "x2", "x3"}
    plt.close(ax.figure)
    with pytest.raises(ValueError, match="needs a model that tells"):
        plots.plot_subgroups(GAssistClassifier(), X)


def test_shuffled_labels_give_no_confidence():
    X, y, _ = two_causes(400, 300)
    model = quick().fit(X, np.random.default_rng(0).permutation(y))
    assert model.predict_proba(two_causes(400, 300, seed=1)[0]).max(axis=1).mean() < 0.58


def test_groups_keep_copies_from_inflating_the_confidence():
    random = np.random.default_rng(0)
    X = np.repeat(random.random((60, 4)), 5, axis=0) + random.normal(0, 1e-4, (300, 4))
    y = np.repeat(random.integers(2, size=60), 5)
    new = random.random((300, 4))
    grouped, leaky = (quick().fit(X, y, groups=groups) for groups in (np.arange(300) // 5, None))
    assert grouped.predict_proba(new).max(axis=1).mean() < 0.7 < leaky.predict_proba(new).max(axis=1).mean()


def test_the_table_counts_the_training_rows_and_the_effects_follow_their_definition():
    X, y = mixed(0)
    model = quick(preset="default").fit(X, y)
    engine = model.engine_
    rules = engine.population
    conditions = naive.conditions_of(rules)
    levels = engine.schema.levels(X)
    matching = np.array([[naive.matches(condition, row) for condition in conditions] for row in levels])
    hits = (matching & (y[:, None] == rules.action)).sum(axis=0)
    weights = rules.numerosity * ((hits + 1) / (matching.sum(axis=0) + 2)) ** 10
    table = model.rules_table()
    assert sorted(table.matches) == sorted(matching.sum(axis=0)) and sorted(table.votes) == pytest.approx(
        sorted(weights)
    )

    def share(row, label, attribute=None):
        values = [row] if attribute is None else np.tile(row, (engine.schema.n_levels[attribute], 1))
        if attribute is not None:
            values[:, attribute] = range(len(values))
        votes = weights * [sum(naive.matches(condition, value) for value in values) for condition in conditions]
        usual = np.bincount(y) / len(y)
        own = (hits + 2 * usual[rules.action]) / (matching.sum(axis=0) + 2)
        parts = np.where(rules.action == label, own, (1 - own) * usual[label] / (1 - usual[rules.action]))
        return votes @ parts / votes.sum() if votes.any() else usual[label]

    expected = [[share(levels[i], y[i]) - share(levels[i], y[i], a) for a in range(5)] for i in range(6)]
    np.testing.assert_allclose(model.deciding_attributes(X[:6], y[:6]), expected, atol=1e-9)


@pytest.mark.parametrize("preset", ["default", "exstracs"])
def test_rules_and_explanations_use_the_tables_words(preset):
    X, y = frame()
    model = quick(preset=preset).fit(X, y)
    assert model.score(*frame(seed=1)) > 0.95
    rules = model.rules_table().set_index("condition")
    high = rules.filter(regex=r"^dose (= high|>= (some|high)|> (low|some))$", axis=0)
    assert high[["class", "matches", "accuracy"]].to_numpy().tolist() == [["sick", (X.dose == "high").sum(), 1]]
    text = model.explain({"age": 30, "town": "Ely", "dose": "high"})
    assert "share of sick: dose (high)" in text and "So it predicts sick" in text
    assert "probability of" in model.explain(dict.fromkeys(X))
    assert model.rules_text(2).splitlines()[2] == f"… and {model.n_rules_ - 2:,} more"


def test_threads_and_the_scale_of_weights_change_nothing():
    X, y = mixed(0)
    weights = np.arange(len(y)) % 3
    model = quick().fit(X, y, sample_weight=weights)
    assert quick(n_jobs=2).fit(X, y, sample_weight=1024 * weights).rules_text() == model.rules_text()
    assert quick().fit(X[weights > 0], y[weights > 0], weights[weights > 0]).rules_text() == model.rules_text()


def test_class_weights_favour_a_rare_class():
    random = np.random.default_rng(0)
    X = random.random((3000, 2))
    y = (X[:, 0] > 0.7) & (random.random(3000) < 0.3)
    plain, balanced = (quick(class_weight=weight).fit(X[:1500], y[:1500]) for weight in (None, "balanced"))
    assert recall_score(y[1500:], plain.predict(X[1500:])) < 0.3
    assert recall_score(y[1500:], balanced.predict(X[1500:])) > 0.8


def test_a_class_that_is_nowhere_the_majority_gets_its_risk():
    random = np.random.default_rng(0)
    X = random.integers(3, size=(3000, 6))
    exposed = X[:, 0] == 2
    risk = quick().fit(X, random.random(3000) < np.where(exposed, 0.35, 0.02)).predict_proba(X)[:, 1]
    assert risk[exposed].mean() == pytest.approx(0.35, abs=0.07) and risk[~exposed].mean() < 0.05


def test_a_few_large_groups_do_not_hide_a_column():
    X = np.random.default_rng(0).normal(size=(800, 200))
    y = X[:, 150] > 0
    assert quick().fit(X[:400], y[:400], groups=np.arange(400) % 5).score(X[400:], y[400:]) > 0.9


def test_where_no_rule_matches_the_frequencies_remain():
    X = np.random.default_rng(0).random((300, 1))
    y = X[:, 0] > 0.8
    params = QUICK | {"crossover_rate": 0, "shift_rate": 0}  # These could make a rule without tests.
    model = UCSClassifier(params=params, random_state=0).fit(X, y)
    assert model.predict_proba([[np.nan]])[0, 1] == pytest.approx(y.mean())
    assert model.explain([np.nan]).startswith("No rule matches")


def test_a_stream_may_begin_with_a_blank_column_and_lack_a_weighted_class():
    model = quick(class_weight={2: 5})
    model.partial_fit(pd.DataFrame({"a": [None, None], "b": [1, 2]}), np.uint8([0, 1]))
    labels = np.uint8([0, 1, 2] * 300)
    X = pd.DataFrame({"a": np.array(list("xyz"))[labels], "b": 1})
    assert model.partial_fit(X, labels).score(X, labels) == 1 and model.classes_.dtype == np.uint8
    assert "a = z then 2" in model.rules_text()


def test_a_stream_with_new_categories_and_classes():
    X, y = frame(6000)
    model = quick().partial_fit(X[:1], y[:1], classes=["sick", "well"])
    assert model.classes_.tolist() == ["sick", "well"]
    for start in range(1, 6000, 500):
        model.partial_fit(X[start : start + 500], y[start : start + 500])
    assert model.score(*frame(seed=1)) > 0.95
    new = X[:1500].assign(town="Bath")
    model.partial_fit(new, ["away"] * 1500)
    assert model.classes_.tolist() == ["away", "sick", "well"] and np.mean(model.predict(new) == "away") > 0.9


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda X, y: quick(preset="best").fit(X, y), "preset"),
        (lambda X, y: UCSClassifier(params={"nu": -1}).fit(X, y), "nu"),
        (lambda X, y: quick(class_weight={"sick": -1}).fit(X, y), "class_weight"),
        (lambda X, y: quick(class_weight="balanced").partial_fit(X, y), "as a dictionary"),
        (lambda X, y: quick().partial_fit(X, y, sample_weight=1e6), "weight in partial_fit"),
        (lambda X, y: quick().partial_fit(X, y).partial_fit(X.assign(dose="mid"), y), "first batch must list all"),
        (lambda X, y: quick().partial_fit(X, y).subgroups(X, ["gone"] * len(y)), "'gone'"),
    ],
)
def test_bad_input(action, message):
    with pytest.raises(ValueError, match=message):
        action(*frame())


def test_a_stored_model_goes_on_alike_and_holds_nothing_per_row(tmp_path):
    X, y = frame(777)
    model = quick(preset="exstracs").fit(X, y)
    save(model, tmp_path / "model")
    assert all(777 not in np.shape(part) for part in model.engine_.to_state().values() if isinstance(part, np.ndarray))
    twins = [load(tmp_path / "model"), pickle.loads(pickle.dumps(model))]
    model.partial_fit(X, y)
    for twin in twins:
        assert (twin.partial_fit(X, y).predict_proba(X) == model.predict_proba(X)).all()


def test_the_commands(cli, tmp_path):
    X, y = frame()
    table = tmp_path / "table.csv"
    model = tmp_path / "model.npz"
    X.assign(state=y).to_csv(table, index=False)
    flags = "--learner", "ucs", "--seed", 1, "--set", "n_iterations=5000"
    code, out, _ = cli("fit", table, "--out", model, *flags)
    assert code == 0 and out.startswith("Importance: ") and cli("show", model)[1] in out
    assert cli("predict", model, table, "--probabilities")[1].startswith("state,P(sick),P(well)")
    assert cli("cv", table, "--folds", 2, *flags)[0] == cli("score", model, table)[0] == 0
    assert "--max-rules is for GAssist" in cli("fit", table, "--out", model, "--max-rules", 3, *flags)[2]
    assert "needs a list of rules" in cli("show", model, "--export", "sql")[2]
