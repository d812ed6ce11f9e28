"""The classifiers beside their peers, for docs/results/accuracy.md, and what each part of the list's search gains."""

import functools
import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks import datasets
from benchmarks.excerpts import excerpt
from benchmarks.report import cpu_seconds, main
from lcs_fast import GAssistParams
from lcs_fast.estimators import GAssistClassifier, UCSClassifier

# Test accuracy and rules that were measured with KEEL's Java GAssist on the same folds, and the strata it used.
KEEL = {"bre": (96.1, 4.5, 2), "ion": (91.2, 4.0, 2), "pim": (76.3, 5.4, 2)}
KEEL |= {"pen": (64.3, 13.5, 10), "sat": (76.0, 7.0, 10), "thy": (94.4, 4.0, 10)}
NO_EVOLUTION = {"n_generations": 1}
VARIANTS = {
    "defaults": {},
    "no evolved list": NO_EVOLUTION,
    "nor validation: one price for all": NO_EVOLUTION | {"validation_folds": 0},
    "only the evolved list": {"refinement_edits": 0},
}


@functools.cache
def _table(name):
    X, y = datasets.load(name)
    numbers = SimpleImputer().fit_transform(pd.get_dummies(X, dtype=float))
    return X, numbers, np.unique(y, return_inverse=True)[1]


def _folds(name, of_large):
    y = _table(name)[2]
    return list(StratifiedKFold(10, shuffle=True, random_state=0).split(y, y))[: 10 if len(y) < 2000 else of_large]


def _scores(y, classes, chances):
    every = np.full((len(y), max(y.max(), classes.max()) + 1), 1e-15)
    every[:, classes] = chances
    return {
        "accuracy": 100 * np.mean(every.argmax(axis=1) == y),
        "loss": log_loss(y, every, labels=range(every.shape[1])),
        "auc": roc_auc_score(y, every[:, 1]) if every.shape[1] == 2 else np.nan,
    }


def _ours(name, fold, train, test, estimator=GAssistClassifier, **arguments):
    X, _, y = _table(name)
    seconds, model = cpu_seconds(lambda: estimator(random_state=fold, **arguments).fit(X.iloc[train], y[train]))
    sizes = {"size": getattr(model, "n_conditions_", np.nan), "rules": model.n_rules_, "seconds": seconds}
    return _scores(y[test], model.classes_, model.predict_proba(X.iloc[test])) | sizes


def _tree(name, fold, train, test):
    """Return the scores of a pruned tree, whose probabilities are smoothed by one row."""
    _, X, y = _table(name)
    alphas = {"ccp_alpha": [0, *np.geomspace(1e-4, 3e-2, 8)]}
    inner_folds = StratifiedKFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), alphas, cv=inner_folds)
    tree = search.fit(X[train], y[train]).best_estimator_
    rows = tree.tree_.n_node_samples[tree.apply(X[test])][:, None]
    usual = np.bincount(y[train])[tree.classes_] / len(train)
    chances = (rows * tree.predict_proba(X[test]) + usual) / (rows + 1)
    return _scores(y[test], tree.classes_, chances) | {"size": tree.get_n_leaves() - 1}


def _boosting(name, fold, train, test):
    _, X, y = _table(name)
    model = HistGradientBoostingClassifier(random_state=0, early_stopping=False).fit(X[train], y[train])
    return {"accuracy": 100 * model.score(X[test], y[test])}


def _over_folds(learner, name, of_large=3, **arguments):
    GAssistClassifier().fit([[0], [1]], [0, 1])  # compiles
    return pd.DataFrame([learner(name, fold, *rows, **arguments) for fold, rows in enumerate(_folds(name, of_large))])


def mean_scores(name, of_large=3, **arguments):
    """Return the means over a set's folds for one of our classifiers, which is `estimator` or else one list."""
    return _over_folds(_ours, name, of_large, **arguments).mean()


def groups(frame):
    aside = frame.index.isin(datasets.KEPT_ASIDE)
    return {"**all**": frame, "**used in tuning**": frame[~aside], "**kept aside**": frame[aside]}


@excerpt("table", "list", "UCS", "tree", "boosting", "list's conditions", "tree's splits")
def classification():
    found = {}
    for name in datasets.CLASSIFICATION:
        ours, tree, boosting = (_over_folds(learner, name).mean() for learner in (_ours, _tree, _boosting))
        ucs = mean_scores(name, estimator=UCSClassifier).add_prefix("ucs_")
        found[name] = pd.concat([ours, ucs, tree.add_prefix("tree_"), boosting.add_prefix("boosting_")])
    frame = pd.DataFrame(found).T.eval("ratio = size / tree_size")
    rows = {f"{name} †" if name in datasets.KEPT_ASIDE else name: frame.loc[[name]] for name in frame.index}
    for name, part in (rows | groups(frame)).items():
        mean = part.mean()
        single = len(part) == 1
        has_auc = single and mean.auc > 0
        yield {
            "table": name,
            "list": f"{mean.accuracy:.1f}",
            "UCS": f"{mean.ucs_accuracy:.1f}",
            "tree": f"{mean.tree_accuracy:.1f}",
            "lead": f"{mean.accuracy - mean.tree_accuracy:+.1f}",
            "boosting": f"{mean.boosting_accuracy:.1f}",
            "log loss": f"{mean.loss:.3f}",
            "tree's log loss": f"{mean.tree_loss:.3f}",
            "AUC": f"{mean.auc:.3f}" if has_auc else "",
            "tree's AUC": f"{mean.tree_auc:.3f}" if has_auc else "",
            "list's conditions": f"{mean['size']:.0f}" if single else "",
            "tree's splits": f"{mean.tree_size:.0f}" if single else "",
            "ratio": f"{part.ratio.median():.2f}",
            "rules": f"{mean.rules:.0f}" if single else "",
            "s per fit": f"{mean.seconds:.1f}",
        }


@excerpt("tables", "list", "FIGS", "tables that FIGS wins")
def figs():
    from imodels import FIGSClassifier

    def both(name, fold, train, test):
        _, X, y = _table(name)
        ours = _ours(name, fold, train, test, max_conditions=30)
        theirs = FIGSClassifier(max_rules=max(ours["size"], 1), random_state=0).fit(X[train], y[train])
        return {"ours": ours["accuracy"], "theirs": 100 * np.mean(theirs.predict(X[test]) == y[test])}

    frame = pd.DataFrame({name: _over_folds(both, name, 1).mean() for name in datasets.CLASSIFICATION}).T
    for name, part in groups(frame).items():
        lead = part.ours - part.theirs
        yield {
            "tables": name,
            "list": f"{part.ours.mean():.1f}",
            "FIGS": f"{part.theirs.mean():.1f}",
            "tables that FIGS wins": (lead < -0.05).sum(),
            "FIGS is ahead on": ", ".join(f"{set_} ({-points:.1f})" for set_, points in lead[lead < -0.05].items()),
        }


def classifier_options():
    for label, changes in VARIANTS.items():
        means = pd.DataFrame([mean_scores(name, 1, params=changes) for name in datasets.CLASSIFICATION])
        yield {
            "variant": label,
            "accuracy": f"{means.accuracy.mean():.1f}",
            "log loss": f"{means.loss.mean():.3f}",
            "median conditions": f"{means['size'].median():.0f}",
        }


def interactions():
    random = np.random.default_rng(0)
    bits = random.integers(2, size=(6000, 20))
    reals = random.random((6000, 20))
    tables = {
        "20-bit multiplexer": (bits, bits[np.arange(6000), 4 + bits[:, :4] @ [8, 4, 2, 1]]),
        "parity of 4 among 20 bits": (bits, bits[:, :4].sum(axis=1) % 2),
        "parity of 6 among 20 bits": (bits, bits[:, :6].sum(axis=1) % 2),
        "XOR of 4 among 20 reals": (reals, (reals[:, :4] > 0.5).sum(axis=1) % 2),
        "XOR of 3 among 20 reals": (reals, (reals[:, :3] > 0.5).sum(axis=1) % 2),
    }
    for name, (X, y) in tables.items():
        row = {"problem": name}
        for label, changes in {"defaults": {}, "without evolution": NO_EVOLUTION}.items():
            models = (GAssistClassifier(random_state=seed, params=changes).fit(X[:3000], y[:3000]) for seed in range(5))
            row[label] = f"{100 * np.mean([model.score(X[3000:], y[3000:]) for model in models]):.1f}"
        yield row


@excerpt("table", "accuracy", "KEEL's accuracy", "rules", "KEEL's rules")
def keel():
    as_keel = {name: getattr(GAssistParams.keel(), name) for name in GAssistParams.tuned().changed()}
    for name, (accuracy, rules, strata) in KEEL.items():
        ours = mean_scores(name, 10, params=as_keel | {"n_strata": strata})
        yield {
            "table": name,
            "strata": strata,
            "accuracy": f"{ours.accuracy:.1f}",
            "rules": f"{ours.rules:.1f}",
            "s per fit": f"{ours.seconds:.1f}",
            "KEEL's accuracy": accuracy,
            "KEEL's rules": rules,
        }


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")  # about rare classes and wholly missing columns
    tables = classification, figs, classifier_options, interactions, keel
    main(__doc__, {table.__name__: table for table in tables})
