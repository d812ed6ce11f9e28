"""Learning a population from a table: with which preset, on which columns, and how far to trust its votes."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.labels import stratify_groups
from lcs_fast._base.operators import Operators
from lcs_fast._base.weights import relative_weights, without_dominant_groups
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.messages import Reporter
from lcs_fast.estimators.scanning import screen_table, unordered
from lcs_fast.estimators.voting.vote import PLAIN_POWERS, Calibration, Vote, calibrate
from lcs_fast.screening import Screening
from lcs_fast.ucs import UCS, UCSParams


class Preset(NamedTuple):
    """One way to learn. Of a wider table it takes the scan's best columns, and more if more are significant."""

    make_params: Callable[..., UCSParams]
    population_size: int  # for up to ten classes
    theta_ga: float  # Over many passes a rare GA lets rules prove themselves, while a stream needs the usual one.
    n_columns: int
    is_guided: bool  # by the scan's scores


# Sharing and a high ν find exact rules, and ExSTraCS finds those that are right only more often than not.
PRESETS = {
    "default": Preset(UCSParams, 4000, theta_ga=100, n_columns=100, is_guided=False),
    "exstracs": Preset(UCSParams.exstracs, 2000, theta_ga=25, n_columns=20, is_guided=True),
}

_MOST_COLUMNS = 300
_FOLDS = 3
_ENOUGH_HELD_OUT = 1000  # rows
_FEWEST_VALIDATED = 20  # rows


@dataclass(frozen=True)
class Fit:
    """A checked table, in which every row has some weight, and what the user asks for."""

    table: Array
    columns: Sequence[Column]
    classes: tuple[Any, ...]
    labels: Array
    weights: Array
    groups: Array
    changes: dict[str, Any]  # to the engine's parameters
    operators: Operators
    screening: bool
    seed: int
    threads: int
    reporter: Reporter

    def run(self, presets: Sequence[str]) -> tuple[Vote, Array]:
        """Return a vote and the columns that it reads. A later preset must win by a standard error on held-out rows."""
        params = {name: self._params(PRESETS[name]) for name in presets}
        best = presets[0]
        powers: tuple[float, ...] = PLAIN_POWERS
        if len(self.labels) >= _FEWEST_VALIDATED:
            results = self._validate(params)
            for name in presets[1:]:
                gains = results[best].errors - results[name].errors
                if gains.mean() > gains.std() / np.sqrt(len(gains)):
                    best = name
            powers = results[best].powers
        self.reporter.say(f"learning from all rows, with the preset {best}")
        rows = np.arange(len(self.labels))
        vote, columns = self._learn(PRESETS[best], params[best], rows, self._scan(rows), threading.Event())
        return replace(vote, powers=powers), columns

    def _params(self, preset: Preset) -> UCSParams:
        """Size the population and the run to the table."""
        n_rows = len(self.labels)
        growth = min(max(len(self.classes) / 10, 1), 4)
        settings = {
            "compaction": False,  # It would drop all rules of a class that is nowhere the majority.
            "theta_ga": preset.theta_ga,
            "population_size": min(int(preset.population_size * growth), 100 + 20 * n_rows),
            "n_iterations": min(400 * n_rows, int(200_000 * growth) + 10 * n_rows, 3_000_000),
        }
        return preset.make_params(**settings | self.changes)

    def _held_out(self) -> list[Array]:
        """Return the rows of each fold that is needed, as flags. A group is held out as a whole."""
        groups = without_dominant_groups(self.groups, self.labels)
        folds = stratify_groups(self.labels, groups, _FOLDS, np.random.default_rng([self.seed, 2]))
        so_far = np.cumsum(np.bincount(folds))
        return [folds == fold for fold in range(1 + np.count_nonzero(so_far[:-1] < _ENOUGH_HELD_OUT))]

    def _validate(self, params: dict[str, UCSParams]) -> dict[str, Calibration]:
        """Test each preset on held-out rows. Each fold has its own scan, so that no held-out label leaks."""
        folds = self._held_out()
        scans = [self._scan(np.flatnonzero(~held_out)) for held_out in folds]
        stop = threading.Event()

        def test(name: str, held_out: Array, scan: Screening | None) -> Array:
            vote, columns = self._learn(PRESETS[name], params[name], np.flatnonzero(~held_out), scan, stop)
            self.reporter.say(f"validated the preset {name} on {held_out.sum():,} rows")
            return vote.evidence(self.table[np.ix_(held_out, columns)])

        pool = ThreadPoolExecutor(self.threads)
        try:
            runs = {
                name: [pool.submit(test, name, *fold) for fold in zip(folds, scans, strict=True)] for name in params
            }
            evidence = {name: np.vstack([run.result() for run in runs[name]]) for name in params}
        finally:
            stop.set()  # After Ctrl-C or an error, the other runs end at once.
            pool.shutdown(cancel_futures=True)
        rows = np.concatenate([np.flatnonzero(held_out) for held_out in folds])
        weights = relative_weights(self.weights[rows])
        return {name: calibrate(evidence[name], self.labels[rows], weights) for name in params}

    def _scan(self, rows: Array) -> Screening | None:
        if not self.screening or len(np.unique(self.labels[rows])) < 2:
            return None
        weights = np.zeros(len(self.labels))
        weights[rows] = self.weights[rows]
        # The scores choose the columns, so they need all rows, even if groups make their p-values too low.
        own_groups = np.arange(len(weights))
        options: dict[str, Any] = {"target": "labels", "n_jobs": self.threads, "bounded": True, "groups": own_groups}
        return screen_table(self.table, self.columns, self.labels, seed=self.seed, sample_weight=weights, **options)

    def _learn(
        self, preset: Preset, params: UCSParams, rows: Array, scan: Screening | None, stop: threading.Event
    ) -> tuple[Vote, Array]:
        columns = np.arange(len(self.columns))
        if scan:
            count = min(max(preset.n_columns, len(scan.significant())), _MOST_COLUMNS)
            columns = np.sort(scan.ranking[:count])
        table = self.table[np.ix_(rows, columns)]
        y = np.array(self.classes, object)[self.labels[rows]]
        weights = self.weights[rows]
        engine = UCS(params, seed=self.seed, operators=self.operators)
        engine.warns = False
        engine.fit(
            table,
            y,
            **declared([self.columns[index] for index in columns.tolist()]),
            scores=scan.scores[columns] if scan and preset.is_guided else None,
            sample_weight=weights,
            callback=lambda _: stop.is_set(),
            every=None,
        )
        totals = np.bincount(self.labels[rows], weights, len(self.classes))
        return Vote(_recounted(engine, table, y, weights), self.classes, totals), columns


def declared(columns: Sequence[Column]) -> dict[str, Any]:
    """Return `nominal` and `names` as the engine takes them."""
    return {"nominal": unordered(columns), "names": [column.name for column in columns]}


def _recounted(engine: UCS, table: Array, y: Array, weights: Array) -> UCS:
    """Return the engine with each row counted once by every rule, however young, and without its tracking table."""
    rules = engine.population
    counts = engine.count_matches(table, y, weights)
    matches = counts.sum(axis=1)
    hits = counts[np.arange(len(rules)), rules.action]
    experience = matches if (weights == 1).all() else engine.count_matches(table, y).sum(axis=1)
    error = 1 - hits / np.where(matches > 0, matches, 1)
    engine.population = replace(rules, experience=experience.astype(np.int64), error=error.clip(0, 1))
    return UCS.from_state(engine.to_state() | {"tracking": np.zeros((0, 0), np.float32), "code": engine.operators})
