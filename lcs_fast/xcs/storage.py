"""XCS's buffers as a few plain arrays, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array, as_dictionary, new_record, numeric_array, shaped_like
from lcs_fast._base.operators import Operators
from lcs_fast.kernels.random import random_state
from lcs_fast.kernels.ternary import as_positions, pack_conditions, unpack_conditions
from lcs_fast.michigan import editing, storage
from lcs_fast.michigan.allocation import Layout
from lcs_fast.michigan.curve import Recording, new_recording
from lcs_fast.michigan.snapshot import Population
from lcs_fast.michigan.state import SLOT_ARRAYS
from lcs_fast.xcs.buffers import XCSBuffers, core_class, new_memory, new_rules
from lcs_fast.xcs.params import TERNARY, XCSParams
from lcs_fast.xcs.state import COUNTERS, GOING_ON, IDLE, POINT_FIELDS, STEP, WINDOW, Memory

STATE_VERSION = 1


def new_buffers(layout: Layout, operators: Operators, seed: int) -> XCSBuffers:
    own, problems = (random_state(np.random.SeedSequence(seed, spawn_key=(stream,))) for stream in (0, 1))
    core = core_class(layout).around(new_rules(layout, len(operators.fields)), new_record(**COUNTERS), own, operators)
    return XCSBuffers(core, new_memory(layout, new_record(**STEP), problems), _empty_recording(layout))


def _empty_recording(layout: Layout) -> Recording:
    return new_recording(POINT_FIELDS, WINDOW, len(layout.operators.get("columns", ())))


def with_positions(arrays: dict[str, Any], n_inputs: int) -> dict[str, Any]:
    """`arrays` with `conditions` in place of the packed words."""
    others = {name: array for name, array in arrays.items() if name not in ("tested", "bits")}
    return others | {"conditions": unpack_conditions(arrays["tested"], arrays["bits"], n_inputs)}


def export_arrays(buffers: XCSBuffers) -> dict[str, Any]:
    pop: Any = buffers.core.state.classifiers
    step = as_dictionary(buffers.memory.step)
    members = buffers.memory.members[: 0 if step["phase"] == IDLE else step["count"]].astype(np.int64)
    members = members[pop.vacated[members] <= step["formed_at"]]
    return with_positions(storage.export_core(buffers.core.state, buffers.recording), pop.params.n_inputs) | {
        "step": step | {"count": len(members), "formed_at": int(buffers.core.state.counters.departures)},
        "action_set": members,
        "input": pop.input.copy(),
        "problem_random": buffers.memory.random.copy(),
    }


def import_arrays(layout: Layout, operators: Operators, saved: Mapping[str, Any]) -> XCSBuffers:
    pop, settings = new_rules(layout, len(operators.fields)), layout.settings
    like = np.zeros((len(saved["slots"]), settings.n_inputs if pop.tested.size else 0), np.int8)
    tested, bits = pack_conditions(shaped_like("conditions", saved["conditions"], like))
    counters = storage.import_classifiers(pop, COUNTERS, {**saved, "tested": tested, "bits": bits})
    if (unknown := pop.action[(pop.action < 0) | (pop.action >= settings.n_actions)]).size:
        raise ValueError(f"each action must lie in 0..{settings.n_actions - 1}, unlike {unknown[0]}")
    return XCSBuffers(
        core_class(layout).around(pop, counters, storage.import_random(saved["random"]), operators),
        _import_memory(layout, pop, counters, saved),
        storage.import_recording(_empty_recording(layout), counters.iteration, saved),
    )


def _import_memory(layout: Layout, pop: Any, counters: Any, saved: Mapping[str, Any]) -> Memory:
    step = storage.import_record(STEP, saved["step"], "(-inf, inf)")
    members, pop.input[:] = saved["action_set"], shaped_like("input", saved["input"], pop.input)
    listed = members.dtype.kind == "i" and members.shape == (step.count,) and np.isin(members, saved["slots"]).all()
    in_step = (step.formed_at, step.finished) == (counters.departures, counters.iteration)
    in_range = step.phase <= GOING_ON and step.explored <= 1 and ((pop.input >= 0) & (pop.input <= 1)).all()
    if not (listed and in_step and in_range and (np.diff(members) > 0).all()):
        raise ValueError("its unfinished step is damaged")
    memory = new_memory(layout, step, storage.import_random(saved["problem_random"]))
    memory.members[: len(members)] = members
    return memory


def with_population(
    buffers: XCSBuffers, params: XCSParams, layout: Layout, given: Population | Mapping[str, Any]
) -> XCSBuffers:
    before = export_arrays(buffers)
    genes = ("conditions", "action") if params.condition == TERNARY else ("centres", "stretches", "action")
    arrays = editing.as_arrays(given, params.condition, layout.operators, genes)
    if arrays.get("conditions") is not None:
        arrays["conditions"] = as_positions(arrays["conditions"])
    if "weights" not in arrays:
        arrays["weights"] = _weights_for(arrays.pop("prediction", params.initial_prediction), arrays[genes[0]], layout)
    names = (*SLOT_ARRAYS, "action", "conditions")
    saved = editing.with_classifiers(before, params, layout.operators, arrays, names, genes)
    if not all(np.array_equal(saved[name], before[name]) for name in genes):  # the waiting action set is gone
        saved |= {"action_set": before["action_set"][:0], "step": before["step"] | {"count": 0}}
    return import_arrays(layout, buffers.core.operators, saved)


def _weights_for(prediction: Any, conditions: Any, layout: Layout) -> Array:
    """Of local models that predict it everywhere."""
    values, settings = numeric_array("prediction", prediction), layout.settings
    weights = np.zeros((len(np.atleast_1d(conditions)), *layout.shapes["weights"]))
    if values.shape not in ((), weights.shape[:1]):
        raise ValueError(f"prediction must be one number or have shape {weights.shape[:1]}, not {values.shape}")
    weights[:, 0, 0] = values / (settings.offset if settings.n_features > 1 and settings.offset else 1)
    return weights
