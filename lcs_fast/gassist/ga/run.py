"""One run of the genetic algorithm: sets up its buffers and steps the compiled loop."""

from concurrent.futures import Executor

import numpy as np

from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast.gassist.data.ilas import make_windows, stratify
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.ga.encoding import allowed_columns, make_encoding
from lcs_fast.gassist.ga.loop import breed, evolve, score, survive
from lcs_fast.gassist.ga.settings import make_settings
from lcs_fast.gassist.ga.state import Tallies, new_state, widened
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.rules import Rule
from lcs_fast.kernels.random import random_state

_FEWEST_SHARED_BLOCKS = 8  # smaller windows take less time than handing them to threads
_BLOCKS_PER_CALL = 64  # Ctrl-C is noticed between calls


class Evolution:
    def __init__(self, params: GAssistParams, data: TrainingData, seed: int) -> None:
        strata_seed, evolution_seed = np.random.SeedSequence(seed).spawn(2)
        self.settings = make_settings(params, data)
        self.levels, self.encoding = make_encoding(params, data)
        self.strata = stratify(data.labels, params.n_strata, np.random.default_rng(strata_seed))
        self.windows = make_windows(data, self.levels, self.strata, params.n_strata)
        width = min(3 * params.initial_rules, self.settings.most_explicit_rules)
        n_weights = len(self.windows.class_weights)
        self.state = new_state(self.settings, self.encoding, n_weights, width, random_state(evolution_seed))
        self._shares: list[Tallies] = []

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
        while self.generation < until and not self.finished:
            if self.state.progress.room > self.state.lists.rules.shape[1]:
                self.state, self._shares = widened(self.settings, self.encoding, self.state), []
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
        return self.rules_of(self.state.progress.best)
