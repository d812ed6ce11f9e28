"""How lists do on rows that they have not seen, and the price that this chooses."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.labels import stratify_groups
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.refinement.editor import Editor
from lcs_fast.gassist.refinement.table import LevelTable
from lcs_fast.rules import SizePath, class_shares

_SMOOTHINGS = (1.0, 2.0, 4.0, 8.0, 16.0)
_ENOUGH_HELD_OUT = 5000  # groups; a larger table needs fewer of its folds
_FINE_BELOW = 4.0  # Below this price it falls in smaller steps.
_LOWEST_PRICE = 0.1
_PATIENCE = 2  # prices
_TOLERANCE = 0.01


@dataclass(frozen=True)
class Trial:
    """The folds' lists at one price, with their mean size and their scores on the held-out rows."""

    price: float
    lists: list[Array]
    conditions: float
    rules: float
    accuracy: float
    log_loss: float
    brier: Array  # each group's part of a score that, unlike the log loss, no single row can sway
    smoothing: float


class Validation:
    """Cross-validation of a falling price. `held_out` has each fold's weights of the rows that judge it."""

    def __init__(self, data: TrainingData, groups: Array, n_folds: int, random: np.random.Generator) -> None:
        _, self._groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        self._labels = data.labels
        self.held_out = held_out_weights(data.labels, data.weights(), self._groups, n_folds, random)
        self._trials: list[Trial] = []
        # So many rows may be worth only one: Kish's factor within the classes, times the size of a typical group.
        # The right price and smoothing may then be that many times as high.
        class_means = np.bincount(data.labels, data.sample_weights) / np.bincount(data.labels)
        unevenness = np.mean((data.sample_weights / class_means[data.labels]) ** 2)
        self._design_effect = float(unevenness * np.median(sizes))

    def prices(self, table: LevelTable, weights: Array) -> Iterator[float]:
        """Yield prices from one that admits a rule or so, until the trials show that lower ones do harm."""
        one_rule = table.rule_nats + table.attribute_nats.max() + table.part_nats.mean()
        loss = -weights @ np.log(table.shares[table.labels])
        price = 2.0 ** math.ceil(math.log2(max(loss / (6 * one_rule), _FINE_BELOW * round(self._design_effect))))
        while True:
            yield price
            is_worsening = not self._nearly_best()[-_PATIENCE:].any()
            if price < _LOWEST_PRICE or (is_worsening and price < _FINE_BELOW):
                return
            price /= 2 if price > _FINE_BELOW else math.sqrt(2)

    def judge(self, price: float, editors: list[Editor]) -> None:
        """Record how the folds' lists do, with the smoothing that suits them best."""
        learned = [editor.tally(editor.list.weights) for editor in editors]
        unseen = np.vstack(list(map(Editor.tally, editors, self.held_out)))
        total = max(unseen.sum(), 1e-300)
        unseen /= total

        def log_loss(smoothing: float) -> float:
            return -(unseen * np.log(np.vstack([class_shares(counts, smoothing) for counts in learned]))).sum()

        smoothing = min(np.unique(np.outer(_SMOOTHINGS, (1, round(self._design_effect)))).tolist(), key=log_loss)
        brier = np.zeros(len(self._labels))
        for editor, counts, weights in zip(editors, learned, self.held_out, strict=True):
            shares = class_shares(counts, smoothing)
            errors = 1 - 2 * shares + (shares**2).sum(axis=1, keepdims=True)
            brier += weights * errors[editor.deciding(), self._labels]
        trial = Trial(
            price=price,
            lists=[editor.explicit_rules() for editor in editors],
            conditions=sum(editor.list.n_conditions[editor.slots].sum() for editor in editors) / len(editors),
            rules=len(unseen) / len(editors),
            accuracy=unseen[np.arange(len(unseen)), np.vstack(learned).argmax(axis=1)].sum(),
            log_loss=log_loss(smoothing),
            brier=np.bincount(self._groups, brier) / total,
            smoothing=smoothing,
        )
        self._trials.append(trial)

    def choose(self) -> tuple[Trial, SizePath]:
        """Return the trial of the shortest lists that are nearly the best, with the final price, and the whole path."""
        sizes = self._column("conditions")
        good = self._nearly_best()
        alike = np.flatnonzero(good & (sizes <= 1.05 * sizes[good].min()))
        chosen = int(alike[len(alike) // 2] if sizes[alike[0]] else alike[0])  # Of several, the middle one is safest.
        trial = self._trials[chosen]
        if trial.conditions >= 1:
            # The choice is noisy, so it is drawn towards the range from 1 to the design effect.
            trial = replace(trial, price=math.sqrt(trial.price * min(max(trial.price, 1.0), self._design_effect)))
        columns = {name: self._column(name) for name in ("conditions", "rules", "accuracy", "log_loss")}
        return trial, SizePath(**columns, chosen=chosen)

    def _column(self, name: str) -> Array:
        return np.array([getattr(trial, name) for trial in self._trials])

    def _nearly_best(self) -> Array:
        """Flag the trials whose Brier score exceeds the best by at most the tolerance, or the design's noise.

        That is the part of the excess's standard error that independent rows of equal weight would not have.
        """
        parts = self._column("brier")
        best = parts[parts.sum(axis=1).argmin()]
        excess = parts - best
        noise = excess.std(axis=1) * math.sqrt(len(best) * max(1 - 1 / self._design_effect, 0))
        return excess.sum(axis=1) <= np.maximum(_TOLERANCE * best.sum(), noise) + 1e-9


def held_out_weights(labels: Array, weights: Array, groups: Array, n_folds: int, random: np.random.Generator) -> Array:
    """Return shape (lists, rows). The groups, numbered from 0, are dealt to the folds by their first label."""
    n_groups = len(np.unique(groups))
    n_folds = min(n_folds, n_groups)
    n_used = min(max(math.ceil(n_folds * _ENOUGH_HELD_OUT / n_groups), 2), n_folds)
    return weights * (stratify_groups(labels, groups, n_folds, random) == np.arange(n_used)[:, None])
