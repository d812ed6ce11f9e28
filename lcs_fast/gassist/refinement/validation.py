"""How lists do on rows that they have not seen, and the price that this chooses."""

import math
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array, numbers_in
from lcs_fast._base.checks import whole_number
from lcs_fast._base.labels import stratify
from lcs_fast.gassist.refinement.bank import RuleBank
from lcs_fast.gassist.refinement.editor import Editor
from lcs_fast.gassist.refinement.rows import Rows
from lcs_fast.gassist.rules import class_shares

PATH_ARRAYS = ("conditions", "rules", "accuracy", "log_loss")
_SMOOTHINGS = (1.0, 2.0, 4.0, 8.0, 16.0)
_ENOUGH_HELD_OUT = 5000  # rows; a larger table needs fewer of its folds
_FINE_BELOW, _LOWEST_PRICE = 4.0, 0.1
_PATIENCE, _TOLERANCE = 2, 0.01


class Path:
    """The base of dataclasses that have arrays of one length, and a position among them that was `chosen`."""

    _SIGNED: tuple[str, ...] = ()  # the arrays that may be negative

    @classmethod
    def restored(cls: Any, saved: Any) -> Any:
        """From `dataclasses.asdict` of one, or None."""
        if saved is None:
            return None
        names = [field.name for field in fields(cls) if field.name != "chosen"]
        ranges = dict.fromkeys(names, "[0, inf)") | dict.fromkeys(cls._SIGNED, "(-inf, inf)")
        arrays = np.array([numbers_in(f"its path's {name}", saved[name], ranges[name]).ravel() for name in names])
        chosen = whole_number("its path's choice", saved["chosen"], 0, arrays.shape[1] - 1)
        return cls(**dict(zip(names, arrays, strict=True)), chosen=chosen)


@dataclass(frozen=True, eq=False)
class SizePath(Path):
    """Lists of growing size, from one fit. Each array has an entry for each price that it tried.

    The lists learned from a part of the rows, and the figures are their means on the rows that they had not seen.

    Attributes
    ----------
    conditions, rules : array of float
    accuracy, log_loss : array of float
    chosen : int
        The entry at whose price the final list learned from all rows.
    """

    conditions: Array
    rules: Array
    accuracy: Array
    log_loss: Array
    chosen: int


@dataclass(frozen=True)
class Verdict:
    conditions: float
    rules: float
    accuracy: float
    log_loss: float
    brier: float
    smoothing: float


class Ladder:
    """A falling price, with the lists that learned at each and their verdict.

    Up to `design_effect` rows may be worth only one, so the right price and smoothing may be that many times as high.
    """

    def __init__(self, rows: Rows, weights: Array, design_effect: float) -> None:
        self._design_effect = design_effect
        self.prices: list[float] = []
        self.lists: list[list[RuleBank]] = []
        self.verdicts: list[Verdict] = []
        one_rule = rows.rule_nats + rows.attribute_nats + rows.part_nats.mean()
        loss = -weights @ np.log(rows.shares[rows.labels])
        first = max(loss / (6 * one_rule), _FINE_BELOW * round(design_effect))  # it admits a rule or so
        self._first = 2.0 ** math.ceil(math.log2(first))

    def next_price(self) -> float | None:
        """None once lower prices have begun to do harm."""
        if not self.prices:
            return self._first
        last, scores = self.prices[-1], self._scores()
        worsening = len(scores) > _PATIENCE and (scores[-_PATIENCE:] > scores.min() * (1 + _TOLERANCE) + 1e-9).all()
        if last < _LOWEST_PRICE or (worsening and last < _FINE_BELOW):
            return None
        return last / (2 if last > _FINE_BELOW else math.sqrt(2))

    def add(self, price: float, editors: list[Editor], held_out: Array) -> None:
        self.prices.append(price)
        self.lists.append([editor.explicit_rules() for editor in editors])
        self.verdicts.append(judge(editors, held_out, self._design_effect))

    @property
    def chosen(self) -> int:
        """The shortest lists that are nearly the best. If several prices give them, the middle one is safest."""
        scores, sizes = self._scores(), np.array([verdict.conditions for verdict in self.verdicts])
        good = scores <= scores.min() * (1 + _TOLERANCE) + 1e-9
        alike = np.flatnonzero(good & (sizes <= 1.05 * sizes[good].min()))
        return int(alike[len(alike) // 2] if sizes[alike[0]] else alike[0])

    def final_price(self) -> float:
        """The choice is noisy, so it is drawn towards the range from 1 to the design effect, unless it is no rule."""
        price = self.prices[self.chosen]
        if self.verdicts[self.chosen].conditions < 1:
            return price
        return math.sqrt(price * min(max(price, 1.0), self._design_effect))

    def path(self) -> SizePath:
        columns = {name: np.array([getattr(verdict, name) for verdict in self.verdicts]) for name in PATH_ARRAYS}
        return SizePath(**columns, chosen=self.chosen)

    def _scores(self) -> Array:
        """Brier's score heeds both labels and probabilities, and unlike the log loss no single row can sway it."""
        return np.array([verdict.brier for verdict in self.verdicts])


def held_out_weights(labels: Array, weights: Array, groups: Array, folds: int, random: np.random.Generator) -> Array:
    """(lists, rows). Whole groups are dealt to the folds, evenly by the label of their first row."""
    _, firsts, members = np.unique(groups, return_index=True, return_inverse=True)
    folds = min(folds, len(firsts))
    used = min(max(math.ceil(folds * _ENOUGH_HELD_OUT / len(firsts)), 2), folds)
    return weights * (stratify(labels[firsts], folds, random)[members] == np.arange(used)[:, None])


def judge(editors: list[Editor], held_out: Array, design_effect: float) -> Verdict:
    learned = [editor.tally(editor.rules.weights) for editor in editors]
    unseen = np.vstack([editor.tally(weights) for editor, weights in zip(editors, held_out, strict=True)])
    unseen /= max(unseen.sum(), 1e-300)
    smoothings = {rows * factor for rows in _SMOOTHINGS for factor in (1, round(design_effect))}
    shares = {rows: np.vstack([class_shares(counts, rows) for counts in learned]) for rows in sorted(smoothings)}
    losses = {rows: float(-(unseen * np.log(each)).sum()) for rows, each in shares.items()}
    smoothing = min(losses, key=losses.__getitem__)
    squares = (shares[smoothing] ** 2).sum(axis=1, keepdims=True)
    return Verdict(
        conditions=float(np.mean([editor.n_conditions for editor in editors])),
        rules=float(np.mean([editor.n_rules for editor in editors])),
        accuracy=float(unseen[np.arange(len(unseen)), np.vstack(learned).argmax(axis=1)].sum()),
        log_loss=losses[smoothing],
        brier=float((unseen * (1 - 2 * shares[smoothing] + squares)).sum()),
        smoothing=smoothing,
    )


def design_effect(weights: Array, labels: Array, groups: Array) -> float:
    """Return how many rows may be worth only one independent row, because of uneven weights and of groups.

    This is Kish's factor within the classes, times the size of a typical group.
    """
    class_means = np.bincount(labels, weights) / np.bincount(labels).clip(1)
    relative = weights / class_means[labels]
    return float(np.mean(relative**2) * np.median(np.unique(groups, return_counts=True)[1]))
