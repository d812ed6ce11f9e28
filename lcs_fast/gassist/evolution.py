"""One run of the genetic algorithm: sets up its buffers and steps the compiled loop."""

from concurrent.futures import Executor

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import LARGEST_COUNT
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast.gassist import buffers
from lcs_fast.gassist.buffers import Encoding, GAssistSettings, Tallies, Windows
from lcs_fast.gassist.encoding import START_BITS, WORD_VALUES, allowed_columns
from lcs_fast.gassist.grids import CUT_COUNTS, make_grids, readable_thresholds
from lcs_fast.gassist.ilas import stratify
from lcs_fast.gassist.loop import evolve, score_share
from lcs_fast.gassist.packing import Levels, nominal_thresholds, pack, row_positions
from lcs_fast.gassist.params import INITIALISATIONS, GAssistParams
from lcs_fast.gassist.rules import Rule
from lcs_fast.gassist.training_data import TrainingData
from lcs_fast.kernels.random import random_state

_FEWEST_SHARED_BLOCKS = 8  # smaller windows take less time than handing them to threads
_BLOCKS_PER_CALL = 64  # Ctrl-C is noticed between calls


class Evolution:
    def __init__(self, params: GAssistParams, data: TrainingData, seed: int) -> None:
        strata_seed, evolution_seed = np.random.SeedSequence(seed).spawn(2)
        self.settings = _make_settings(params, data)
        self.levels, self.encoding = _encode(params, data)
        self.strata = stratify(data.labels, params.n_strata, np.random.default_rng(strata_seed))
        self.windows = _make_windows(data, self.levels, self.strata, params.n_strata)
        width = min(3 * params.initial_rules, self.settings.most_explicit_rules)
        n_weights = len(self.windows.class_weights)
        self.state = buffers.new_state(self.settings, self.encoding, n_weights, width, random_state(evolution_seed))
        self.history = np.zeros((params.n_generations, 3))
        self._shares: list[Tallies] = []

    @property
    def generation(self) -> int:
        """How many generations are complete; -1 until the initial population is scored."""
        return int(self.state.counts[buffers.GENERATION])

    @property
    def finished(self) -> bool:
        return bool(self.state.counts[buffers.FINISHED])

    def advance(self, until: int, pool: Executor | None = None, threads: int = 1) -> None:
        most_blocks = _FEWEST_SHARED_BLOCKS if threads > 1 else _BLOCKS_PER_CALL
        while self.generation < until and not self.finished:
            evolve(self.settings, self.encoding, self.windows, self.state, until, most_blocks, self.history)
            if self.state.counts[buffers.BRED]:
                self._score_in_shares(pool, threads)
            elif self.generation < until and not self.finished:
                self.state, self._shares = buffers.widened(self.settings, self.encoding, self.state), []

    def _score_in_shares(self, pool: Executor | None, threads: int) -> None:
        """Tallies are whole numbers and flags, so the way the window is divided cannot change their sum."""
        state, total = self.state, self.state.tallies
        while len(self._shares) < threads - 1:
            self._shares.append(Tallies(*(aligned_array(array.shape, array.dtype.type) for array in total)))
        window = self.windows.table[state.counts[buffers.FIRST_BLOCK] : state.counts[buffers.END_BLOCK]]
        for start in range(0, len(window), threads * _BLOCKS_PER_CALL):
            own, *others = np.array_split(window[start : start + threads * _BLOCKS_PER_CALL], threads)
            futures = [
                pool.submit(score_share, self.encoding, blocks, state, share)
                for blocks, share in zip(others, self._shares, strict=True)
                if pool
            ]
            score_share(self.encoding, own, state, total)
            for future in futures:
                future.result()
        for share in self._shares:
            total.correct[:] += share.correct
            total.alive[:] |= share.alive
            share.correct[:], share.alive[:] = 0, False

    def rules_of(self, row: int) -> tuple[list[Rule], int]:
        """A list's explicit rules, and its default class or -1.

        They are read from the genes, since after Ctrl-C the meanings may already be the next generation's.
        """
        pool, lists = self.state.pool, self.state.lists
        rules = [
            Rule(self.levels.conditions(allowed_columns(self.encoding, pool.genes[rule])), int(pool.label[rule]))
            for rule in lists.rules[row, : lists.length[row]]
        ]
        return rules, int(lists.default[row])

    def best(self) -> tuple[list[Rule], int]:
        return self.rules_of(self.state.counts[buffers.BEST])


def _make_settings(params: GAssistParams, data: TrainingData) -> GAssistSettings:
    frequency = np.bincount(data.labels) * np.array(data.class_weights or 1)
    defaults = {
        "disabled": buffers.NO_DEFAULT,
        "auto": buffers.AUTO_DEFAULT,
        "major": int(frequency.argmax()),
        "minor": int(frequency.argmin()),
    }
    values = {name: getattr(params, name, None) for name in GAssistSettings._fields}
    values.update(
        n_classes=len(data.classes),
        default_class=defaults[params.default_rule],
        initialisation=INITIALISATIONS.index(params.initialisation),
        most_explicit_rules=(params.max_rules or LARGEST_COUNT) - 1,
        hierarchical_start=LARGEST_COUNT if params.hierarchical_start is None else params.hierarchical_start,
        deletion_floor=params.deletion_floor or len(data.classes) + 3,
    )
    return GAssistSettings(**values)  # type: ignore[arg-type]


def _encode(params: GAssistParams, data: TrainingData) -> tuple[Levels, Encoding]:
    thresholds: list[Array] = []
    words: list[tuple[int, list[Array]]] = []  # each word's attribute, and the levels at its grids' bin edges
    n_values = np.zeros(len(data.attributes), np.int64)
    for index, attribute in enumerate(data.attributes):
        if attribute.values is not None:
            thresholds.append(nominal_thresholds(attribute))
            n_values[index] = len(thresholds[-1]) + 1
            edges = np.arange(n_values[index] + 1)
            words += [(index, [edges[first:][: WORD_VALUES + 1]]) for first in edges[:-1:WORD_VALUES]]
            continue
        column = data.column(index)
        ordered = np.sort(column)
        grids = make_grids(params.grids, column, ordered, data.labels)
        cuts, starts = readable_thresholds(np.concatenate(grids), ordered)
        thresholds.append(cuts)
        inner_edges = np.split(starts, np.cumsum([len(grid) for grid in grids])[:-1])
        words.append((index, [np.array([0, *inner, len(cuts) + 1]) for inner in inner_edges]))

    levels = Levels(thresholds)
    first_columns, owners = levels.first_columns, [index for index, _ in words]
    grid_bins = np.ones((len(words), len(CUT_COUNTS)), np.int64)
    grid_columns = np.zeros((*grid_bins.shape, WORD_VALUES + 1), np.uint32)
    for word, (index, grid_edges) in enumerate(words):
        for grid, edges in enumerate(grid_edges):
            grid_bins[word, grid] = len(edges) - 1
            grid_columns[word, grid, : len(edges)] = first_columns[index] + edges
    return levels, Encoding(
        first_word=np.cumsum([0, *np.bincount(owners)]),
        first_bit=np.cumsum([0, *n_values]),
        first_column=first_columns,
        n_values=n_values,
        numeric=np.flatnonzero(n_values == 0).copy(),
        start_bits=np.where(n_values[owners], 0, START_BITS),
        grid_bins=grid_bins,
        grid_columns=grid_columns,
    )


def _make_windows(data: TrainingData, levels: Levels, strata: Array, n_strata: int) -> Windows:
    positions, blocks = row_positions(strata, n_strata)
    weights = np.array(data.class_weights or [1.0])
    totals = np.bincount(strata, weights[data.labels] if data.class_weights else None, n_strata).astype(float)
    return Windows(
        table=pack(data, levels, positions, blocks * n_strata),
        blocks_per_stratum=blocks,
        class_weights=weights,
        total_weight=np.append(totals, totals.sum()),
        rows_by_class=positions[np.argsort(data.labels, kind="stable")],
        class_starts=np.cumsum([0, *np.bincount(data.labels)]),
    )
