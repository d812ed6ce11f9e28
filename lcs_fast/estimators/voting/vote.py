"""How a population's rules vote, and how their votes become probabilities."""

import functools
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from lcs_fast._base.arrays import Array
from lcs_fast._base.labels import positions_among
from lcs_fast._store.codec import Shape, Within
from lcs_fast.ucs import UCS, UCSPopulation

PLAIN_POWERS = (1.0, 0.0)

_ROWS_AT_ONCE = 2_000  # whose match sets then need little memory
_PRIOR_ROWS = 2  # A rule's ballot is as if it had also matched so many ordinary rows.
_RAREST = 1e-12


@dataclass(frozen=True, eq=False)
class Vote:
    """All that a `UCSClassifier` has learned. Its engine's rules count each training row once.

    A class's probability is proportional to its share of the votes and its frequency, each raised to one of `powers`.
    """

    engine: UCS
    classes: Annotated[tuple[Any, ...], Shape("classes")]
    totals: Annotated[Array, Shape("classes"), Within("[0, inf)")]  # the weight of each class's training rows
    classes_dtype: str = "O"
    powers: Annotated[tuple[float, ...], Shape(2), Within("[-100, 100]")] = PLAIN_POWERS

    def __post_init__(self) -> None:
        if not set(self.engine.schema.classes) <= set(self.classes) or not self.totals.any():
            raise ValueError("its rules do not fit its classes")

    @functools.cached_property
    def rules(self) -> UCSPopulation:
        return self.engine.population

    @functools.cached_property
    def labels(self) -> Array:
        """Each rule's class, as a position among `classes`."""
        return positions_among(self.classes, self.engine.schema.classes)[self.rules.action]

    @functools.cached_property
    def weights(self) -> Array:
        """Each rule's votes: its copies times accuracy^ν, where Laplace's correction distrusts a rule of few rows."""
        rules = self.rules
        accuracy = (rules.accuracy * rules.experience + 1) / (rules.experience + 2)
        return rules.numerosity * np.maximum(accuracy**self.engine.params.nu, 1e-200)

    @functools.cached_property
    def frequencies(self) -> Array:
        return np.maximum(self.totals / self.totals.sum(), _RAREST)

    @functools.cached_property
    def influences(self) -> Array:
        """Each rule's votes, times the rows that it gets right beyond chance."""
        excess = np.maximum(self.rules.accuracy - self.frequencies[self.labels], 0)
        return self.weights * self.rules.experience * excess

    @functools.cached_property
    def ballots(self) -> Array:
        """How each rule divides its votes, (rules, classes): by its accuracy, and the rest by the frequencies."""
        rules = self.rules
        usual = self.frequencies[self.labels]
        own = (rules.accuracy * rules.experience + _PRIOR_ROWS * usual) / (rules.experience + _PRIOR_ROWS)
        ballots = np.outer((1 - own) / np.maximum(1 - usual, _RAREST), self.frequencies)
        ballots[np.arange(len(rules)), self.labels] = own
        return ballots

    def votes(self, table: Array) -> Array:
        """Return each class's votes for each row."""
        divided = self.weights[:, None] * self.ballots
        blocks = np.split(table, range(_ROWS_AT_ONCE, len(table), _ROWS_AT_ONCE))
        return np.vstack([self.engine.match_sets(block) @ divided for block in blocks])

    def evidence(self, table: Array) -> Array:
        """Return what the `powers` weigh, and last what remains if no rule matches, (rows, classes, 3)."""
        votes = self.votes(table)
        totals = votes.sum(axis=1, keepdims=True)
        share = np.log(np.maximum(shares(votes, totals, 1), _RAREST))
        frequency = np.log(self.frequencies)
        return np.stack([share, frequency * (totals > 0), frequency * (totals == 0)], axis=-1)

    def probabilities(self, table: Array) -> Array:
        return softmax(self.evidence(table) @ (*self.powers, 1), axis=1)

    def blank_columns(self) -> set[int]:
        """Return the columns that have had no value so far."""
        return set(np.flatnonzero(self.engine.schema.n_levels == 0).tolist())

    def importances(self) -> Array:
        """Return each attribute's part of the `influences` of the rules that test it."""
        return (self.influences / np.maximum(self.rules.n_tests, 1)) @ self.rules.tested(self.engine.n_inputs)


def shares(parts: Array, totals: Array, otherwise: Array | float) -> Array:
    """Divide votes by their totals, where there are any."""
    return np.where(totals > 0, parts / np.where(totals > 0, totals, 1), otherwise)


class Calibration(NamedTuple):
    powers: tuple[float, ...]
    errors: Array  # each held-out row's Brier score, times its weight


def calibrate(evidence: Array, labels: Array, weights: Array) -> Calibration:
    """Find the `powers` with the least log loss on held-out rows. Few rows move them little."""
    observed = weights @ evidence[np.arange(len(labels)), labels]

    def loss(powers: Array) -> tuple[float, Array]:
        logs = log_softmax(evidence @ (*powers, 1), axis=1)
        expected = np.einsum("r,rc,rcp->p", weights, np.exp(logs), evidence)
        away = powers - PLAIN_POWERS
        return away @ away / 2 - weights @ logs[np.arange(len(labels)), labels], away + (expected - observed)[:2]

    best = minimize(loss, PLAIN_POWERS, jac=True, bounds=[(0, 100), (-100, 100)])
    errors = softmax(evidence @ (*best.x, 1), axis=1)
    errors[np.arange(len(labels)), labels] -= 1
    return Calibration(tuple(best.x.tolist()), weights * np.square(errors).sum(axis=1))
