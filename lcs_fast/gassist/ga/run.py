"""One run of the genetic algorithm: sets up its buffers and steps the compiled loop."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.operators import Operators
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast._compiler.sockets import blaming
from lcs_fast.gassist.data.grids import relevance
from lcs_fast.gassist.data.ilas import make_windows, stratify
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.ga.encoding import make_encoding
from lcs_fast.gassist.ga.gene_lists import GeneLists, decode_list, encode_lists
from lcs_fast.gassist.ga.loop import breed, evolve, score, survive
from lcs_fast.gassist.ga.plugs import plug_in, reads_classes, running_operator
from lcs_fast.gassist.ga.settings import make_settings
from lcs_fast.gassist.ga.state import GAssistState, Tallies, new_state, widened
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.rules import DecisionList, Rule
from lcs_fast.kernels.random import random_state

_FEWEST_SHARED_BLOCKS = 8  # smaller windows take less time than handing them to threads
_MOST_EVOLVED = 200  # attributes, where refinement follows and sees them all; each rule has a gene for each
_BLOCKS_PER_CALL = 64  # Ctrl-C is noticed between calls


class Evolution:
    def __init__(
        self,
        params: GAssistParams,
        data: TrainingData,
        seed: int,
        operators: Operators | None = None,
        given: Sequence[DecisionList] = (),
    ) -> None:
        strata_seed, evolution_seed = np.random.SeedSequence(seed).spawn(2)
        self.operators = operators or Operators()
        kept = None
        if params.refinement_edits and len(data.attributes) > _MOST_EVOLVED and not (given or self.operators.edit):
            kept = np.sort(np.argsort(-relevance(data), kind="stable")[:_MOST_EVOLVED]).tolist()
            data = replace(data, table=data.table[:, kept], attributes=tuple(data.attributes[i] for i in kept))
        self.settings = make_settings(params, data)
        levels, self.encoding = make_encoding(params, data)
        self.levels = replace(levels, attributes=kept)
        self.strata = stratify(data.labels, params.n_strata, np.random.default_rng(strata_seed))
        by_class = self.operators.fitness is not None and reads_classes(self.operators.fitness)
        self.windows = make_windows(data, self.levels, self.strata, params.n_strata, by_class)
        first_lists = encode_lists(given, self.settings, data, self.levels, self.encoding)
        width = min(
            max(3 * params.initial_rules, int(first_lists.length.max(initial=0))), self.settings.most_explicit_rules
        )
        n_weights = len(self.windows.class_weights)
        self._use(new_state(self.settings, self.encoding, n_weights, width, random_state(evolution_seed)))
        self._copy_in(first_lists)

    def _use(self, state: GAssistState) -> None:
        self._plugs = plug_in(self.operators, self.encoding, self.windows, state)
        self.state, self._shares = state, list[Tallies]()

    def _rows(self, generation: int, count: int) -> Array:
        return generation % 2 * len(self.state.tallies.correct) + np.arange(count)

    def _copy_in(self, given: GeneLists) -> None:
        pool, lists, progress = self.state.pool, self.state.lists, self.state.progress
        rows, end = self._rows(-1, len(given.length)), len(given.label)
        pool.genes[:end], pool.label[:end], pool.last_used[:end] = given.genes, given.label, 0
        lists.length[rows], lists.default[rows] = given.length, given.default
        lists.rules[self._places(rows)] = np.arange(end)
        progress.n_given, progress.pool_end = len(rows), end

    def copy_out(self, rows: Array) -> GeneLists:
        """They are read from the genes, since after Ctrl-C the meanings may already be the next generation's."""
        pool, lists = self.state.pool, self.state.lists
        rules = lists.rules[self._places(rows)]
        return GeneLists(pool.genes[rules], pool.label[rules], lists.length[rows], lists.default[rows])

    def _places(self, rows: Array) -> tuple[Array, Array]:
        """The row and the position of each rule of these lists."""
        lists = self.state.lists
        which, positions = np.nonzero(np.arange(lists.rules.shape[1]) < lists.length[rows, None])
        return rows[which], positions

    @property
    def generation(self) -> int:
        """How many generations are complete; -1 until the initial population is scored."""
        return int(self.state.progress.generation)

    @property
    def finished(self) -> bool:
        return bool(self.state.progress.finished)

    def advance(self, until: int, pool: Executor | None = None, threads: int = 1) -> None:
        """Run generations up to `until`."""
        whole_until = min(until, self._first_large_window(threads))
        with blaming(lambda: running_operator(self.operators, self.state.progress)):
            while self.generation < until and not self.finished:
                if self.state.progress.room > self.state.lists.rules.shape[1]:
                    self._use(widened(self.settings, self.encoding, self.state))
                run = self.settings, self.encoding, self.windows, self.state
                if self.generation < whole_until:
                    evolve(*run, whole_until)
                else:
                    breed(*run)
                    self._score_in_shares(pool, threads)
                    survive(*run)

    def _first_large_window(self, threads: int) -> int:
        """The generation from which windows are scored in pieces. Only the last one's is larger than a stratum."""
        most_blocks = _FEWEST_SHARED_BLOCKS if threads > 1 else _BLOCKS_PER_CALL
        if self.windows.blocks_per_stratum > most_blocks:
            return -1
        return self.settings.n_generations - (len(self.windows.table) > most_blocks)

    def _score_in_shares(self, pool: Executor | None, threads: int) -> None:
        """Tallies are whole numbers and flags, so the way the window is divided cannot change their sum."""
        state, total = self.state, self.state.tallies
        while len(self._shares) < threads - 1:
            self._shares.append(Tallies(*(aligned_array(array.shape, array.dtype.type) for array in total)))
        window = self.windows.table[state.progress.first_block : state.progress.end_block]
        for start in range(0, len(window), threads * _BLOCKS_PER_CALL):
            own, *others = np.array_split(window[start : start + threads * _BLOCKS_PER_CALL], threads)
            futures = [
                pool.submit(score, self.encoding, blocks, state, share)
                for blocks, share in zip(others, self._shares, strict=True)
                if pool
            ]
            score(self.encoding, own, state, total)
            for future in futures:
                future.result()
        for share in self._shares:
            total.correct[:] += share.correct
            total.alive[:] |= share.alive
            share.correct[:], share.alive[:] = 0, False

    def rules_of(self, row: int) -> tuple[list[Rule], int]:
        """A list's explicit rules, and its default class or -1."""
        return decode_list(self.levels, self.encoding, self.copy_out(np.array([row])), 0)

    def ranked_rows(self) -> Array:
        """The latest complete generation, the best list first. In the last one the champions compete for a place."""
        size, progress = self.settings.population_size, self.state.progress
        last = self.generation == self.settings.n_generations
        rows = self._rows(self.generation - 1, progress.n_scored if last else size)
        return rows[np.lexsort((self.state.lists.fitness[rows], rows != progress.best))][:size]

    def best(self) -> tuple[list[Rule], int]:
        return self.rules_of(self.state.progress.best)
