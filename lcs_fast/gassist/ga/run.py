"""One run of the genetic algorithm: sets up its buffers and steps the compiled loop."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.labels import stratify
from lcs_fast._base.operators import Operators
from lcs_fast._compiler.handles import Handle
from lcs_fast._compiler.sockets import blaming
from lcs_fast.gassist.data.grids import rank_attributes
from lcs_fast.gassist.data.levels import Layout
from lcs_fast.gassist.data.lists import evolved_list
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.ga.genotype import Encoding, exclusions_of, make_encoding
from lcs_fast.gassist.ga.given_lists import Chromosome, ListEncoder
from lcs_fast.gassist.ga.ilas import make_windows
from lcs_fast.gassist.ga.loop import ALL_STEPS, BREED, SCORE, SURVIVE, evolve
from lcs_fast.gassist.ga.settings import make_settings
from lcs_fast.gassist.ga.state import Chromosomes, GAssistState, new_state, new_tallies, widened
from lcs_fast.gassist.ga.user_operators import connect_operators, reads_classes, running_operator
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.kernels.random import random_state
from lcs_fast.rules import DecisionList, Rule

_FEWEST_SHARED_BLOCKS = 8  # Smaller windows take less time than handing them to threads.
_BLOCKS_PER_CALL = 64  # Ctrl-C is noticed between calls.
_MOST_EVOLVED = 200  # attributes, where refinement follows and sees them all; each rule has a gene for each


class Evolution:
    """A population on a training set. With several `threads`, use `executor` as a context manager to end them."""

    def __init__(
        self,
        params: GAssistParams,
        data: TrainingData,
        seed: int,
        operators: Operators | None = None,
        given: Sequence[DecisionList] = (),
        threads: int = 1,
    ) -> None:
        self.data = data
        self.operators = operators or Operators()
        self.executor = ThreadPoolExecutor(threads)
        self._threads = threads
        self._max_conditions = params.max_conditions or math.inf
        strata_seed, evolution_seed = np.random.SeedSequence(seed).spawn(2)

        counted = data.resampled()
        attributes: Iterable[int] = range(len(data.attributes))
        if params.refinement_edits and len(data.attributes) > _MOST_EVOLVED and not (given or self.operators.edit):
            attributes = sorted(rank_attributes(counted)[:_MOST_EVOLVED].tolist())
        self.settings = make_settings(params, counted)
        self.layout, self.encoding = make_encoding(params.grids, counted, attributes)
        self.strata = stratify(counted.labels, params.n_strata, np.random.default_rng(strata_seed))
        by_class = self.operators.fitness is not None and reads_classes(self.operators.fitness)
        self.windows = make_windows(counted, self.layout, self.strata, by_class)

        encoder = ListEncoder(self.settings, counted, self.layout, self.encoding)
        chromosomes = [encoder.encode(number, one) for number, one in enumerate(given)]
        lengths = [len(labels) for _, labels, _ in chromosomes]
        width = min(max([3 * params.initial_rules, *lengths]), self.settings.most_explicit_rules)
        n_weights = len(self.windows.class_weights)
        self.use(new_state(self.settings, self.encoding, n_weights, width, random_state(evolution_seed)))
        for chromosome in chromosomes:
            self._add_given(chromosome)

    def use(self, state: GAssistState) -> None:
        """Go on with this state. Each thread gets a handle of it, with tallies of its own."""
        self._connected = connect_operators(self.operators, self.encoding, self.windows, state)
        n_lists, n_weights = state.tallies.correct.shape
        width = state.lists.rules.shape[1]
        self._other_tallies = [new_tallies(n_lists, width, n_weights) for _ in range(1, self._threads)]
        states = [state, *(state._replace(tallies=tallies) for tallies in self._other_tallies)]
        self._runs = [Handle((self.settings, self.encoding, self.windows, each)) for each in states]
        self.state = state

    def _add_given(self, chromosome: Chromosome) -> None:
        genes, labels, default = chromosome
        lists = self.state.lists
        progress = lists.progress
        row = progress.first_offspring + progress.n_given
        rules = progress.pool_end + np.arange(len(labels))
        lists.genes[rules] = genes
        lists.label[rules] = labels
        lists.last_used[rules] = 0
        lists.rules[row, : len(rules)] = rules
        lists.length[row] = len(rules)
        lists.default[row] = default
        progress.pool_end += len(rules)
        progress.n_given += 1

    @property
    def generation(self) -> int:
        """How many generations are complete; -1 until the initial population is scored."""
        return int(self.state.progress.generation)

    def advance(self, until: int) -> None:
        """Run generations up to `until`. A window that is too large for one call is scored in pieces."""
        progress = self.state.progress
        most_blocks = _FEWEST_SHARED_BLOCKS if self._threads > 1 else _BLOCKS_PER_CALL
        last = self.settings.n_generations - 1  # Its window is the whole table.
        with blaming(lambda: running_operator(self.operators, progress)):
            while progress.generation < until and not progress.finished:
                if progress.most_rules > self.state.lists.rules.shape[1]:
                    self.use(widened(self.settings, self.encoding, self.state))
                is_last = progress.generation == last
                n_blocks = len(self.windows.table) if is_last else self.windows.blocks_per_stratum
                if n_blocks <= most_blocks:
                    self.run_steps(ALL_STEPS, until if is_last else min(until, last), stop=n_blocks)
                else:
                    self.run_steps(BREED, until)
                    self._score_in_pieces(n_blocks, until)
                    self.run_steps(SURVIVE, self.generation + 1)

    def run_steps(self, steps: int, until: int, thread: int = 0, start: int = 0, stop: int = 0) -> None:
        """Call `evolve` with one thread's handle."""
        arguments = self._runs[thread], until, steps, start, stop
        evolve.compiled((), *arguments)(*arguments)

    def _score_in_pieces(self, n_blocks: int, until: int) -> None:
        """Tallies are whole numbers and flags, so the way the window is divided cannot change their sum."""
        state = self.state
        size = min(math.ceil(n_blocks / self._threads), _BLOCKS_PER_CALL)

        def score(thread: int, first: int) -> None:
            start = first + thread * size
            self.run_steps(SCORE, until, thread, start, min(start + size, n_blocks))

        for first in range(0, n_blocks, self._threads * size):
            futures = [self.executor.submit(score, thread, first) for thread in range(1, self._threads)]
            score(0, first)
            for future in futures:
                future.result()
        for tallies in self._other_tallies:
            state.tallies.correct[:] += tallies.correct
            state.tallies.alive[:] |= tallies.alive
            tallies.correct.fill(0)
            tallies.alive.fill(False)

    def ranked_rows(self) -> Array:
        """Return the latest complete generation, the best list first. In the last one the champions compete too."""
        size = self.settings.population_size
        progress = self.state.progress
        is_last = progress.generation == self.settings.n_generations
        rows = progress.first_parent + np.arange(progress.n_scored if is_last else size)
        return rows[np.lexsort((self.state.scores["fitness"][rows], rows != progress.best))][:size]

    def best(self) -> tuple[list[Rule], int]:
        """Return the best list's explicit rules, and its default class or -1."""
        return decode_list(self.layout, self.encoding, self.state.lists, self.state.progress.best)

    def decision_list(self) -> DecisionList:
        """Return the best list so far."""
        rules, default = self.best()
        # Only refinement heeds this cap, and the run may stop before it.
        while sum(len(rule.conditions) for rule in rules) > self._max_conditions:
            rules.pop()
        return evolved_list(self.data, rules, default)


def decode_list(layout: Layout, encoding: Encoding, lists: Chromosomes, row: int) -> tuple[list[Rule], int]:
    """Return a list's explicit rules, and its default class or -1.

    They are read from the genes, since after Ctrl-C the phenotypes may already be the next generation's.
    """
    rules = [
        Rule(layout.conditions(exclusions_of(encoding, lists.genes[rule])), int(lists.label[rule]))
        for rule in lists.rules[row, : lists.length[row]]
    ]
    return rules, int(lists.default[row])
