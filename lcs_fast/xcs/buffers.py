"""A model's buffers: the shared core, and what XCS adds to it."""

from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.parameters import as_settings
from lcs_fast._compiler.jit import repeated
from lcs_fast.kernels.index import MatchIndex
from lcs_fast.kernels.ternary import new_ternary_index, pack_conditions, unpack_conditions
from lcs_fast.michigan.allocation import Core, Layout, check_memory, new_classifiers, shapes_of_a_slot, shared_settings
from lcs_fast.michigan.curve import Recording
from lcs_fast.michigan.state import SPARE_SLOTS
from lcs_fast.xcs import loop
from lcs_fast.xcs.feed import Feed
from lcs_fast.xcs.params import TERNARY, XCSParams
from lcs_fast.xcs.state import ENDED, IDLE, BitSettings, BoxSettings, Memory, Rules

# Raise this whenever a seed's result changes, so that sweeps stop reusing stored runs. A test enforces it.
ALGORITHM_VERSION = 1

_CLOSEST_COPIES = 20  # they answer where nothing matches


class BoxCore(Core):
    take_turns, predict_rows = (
        staticmethod(repeated(loop.turns_on_reals)),
        staticmethod(repeated(loop.payoffs_of_reals)),
    )
    fill_lookups = staticmethod(loop.lookups_of_reals)

    def repair(self) -> None:
        pop: Any = self.state.classifiers
        pop.action.clip(0, pop.params.n_actions - 1, out=pop.action)
        if pop.tested.size:
            pop.tested[:], pop.bits[:] = pack_conditions(unpack_conditions(pop.tested, pop.bits, pop.params.n_inputs))
        super().repair()


class BitCore(BoxCore):
    take_turns, predict_rows = staticmethod(repeated(loop.turns_on_bits)), staticmethod(repeated(loop.payoffs_of_bits))
    fill_lookups = staticmethod(loop.lookups_of_bits)

    @staticmethod
    def new_index(pop: Any, counters: Any) -> MatchIndex:
        return new_ternary_index(len(pop.tested), pop.params.n_inputs)


class XCSBuffers(NamedTuple):
    """A model replaces them in one assignment, so that an interruption leaves either the old or the new."""

    core: BoxCore
    memory: Memory
    recording: Recording

    def run(self, feed: Feed, phase: int) -> None:
        """If the user's code fails, its step does not count, its episode is dropped, and the state stays usable."""
        core, memory, recording = self
        try:
            memory.step["phase"] = phase
            core.run(core.take_turns, memory, recording, feed)
        except Exception:
            core.state.counters.iteration, memory.step.phase = memory.step.finished, IDLE
            core.repair()
            raise
        finally:
            if memory.step["phase"] >= ENDED:  # Ctrl-C came before the call
                memory.step["phase"] = IDLE


def make_layout(params: XCSParams, n_inputs: int, n_actions: int, operators: dict[str, Any]) -> Layout:
    """After checking that the population suits the actions and fits in memory."""
    if params.population_size < 2 * n_actions:
        raise ValueError(f"population_size must be at least twice the {n_actions:,} actions, to cover them all")
    bits = params.condition == TERNARY
    shape = "rectangle" if bits else params.condition
    shared = shared_settings(params, shape, n_inputs, not bits) | ({"condition": -1} if bits else {})
    n_weights = max(shared["n_features"], operators.get("n_weights", 1))
    shapes = shapes_of_a_slot(shape, params.predictor, 0 if bits else n_inputs, 1, n_weights)
    shapes |= {"action": ()} | dict.fromkeys(("tested", "bits"), (-(-n_inputs // 64) if bits else 0,))
    check_memory(params.population_size, shapes, 180 + (2 if bits else 34) * n_inputs, n_inputs)
    settings = as_settings(
        BitSettings if bits else BoxSettings,
        params,
        n_inputs=n_inputs,
        n_actions=n_actions,
        cover_shift=0.0,
        closest_matching=False,
        closest_copies=_CLOSEST_COPIES,
        condensation_start=2**62 if params.condensation_start is None else params.condensation_start,
        **shared,
    )
    return Layout(settings, shapes, operators)


def core_class(layout: Layout) -> type[BoxCore]:
    return BitCore if isinstance(layout.settings, BitSettings) else BoxCore


def new_rules(layout: Layout, n_fields: int) -> Any:
    vacated = np.zeros(layout.settings.population_size + SPARE_SLOTS, np.int64)
    return new_classifiers(layout, n_fields, Rules, input=np.zeros(layout.settings.n_inputs), vacated=vacated)


def new_memory(layout: Layout, step: Any, random: Array) -> Memory:
    settings = layout.settings
    members, payoffs = np.zeros(settings.population_size + SPARE_SLOTS, np.uint32), np.zeros(settings.n_actions)
    return Memory(step, members, random, np.zeros(settings.n_inputs), payoffs, payoffs.copy(), np.zeros(1))
