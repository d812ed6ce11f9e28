"""The stored formats of `XCSFRegressor`."""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._store.migrations import State
from lcs_fast._store.migrations.estimator import add_screening, complete_columns, split_pickle
from lcs_fast._store.migrations.formula_list import upgrade_list

_PICKLED = ("engine_", "_scaler", "_y_mean", "_y_scale", "_y_is_vector", "_mixture", "_stream", "_readable")


def from_1_to_2(state: State) -> State:
    """Turn format 1's scaler into features. It had an input for each number or category, and no bounds or intervals."""
    axes: list[State] = []
    terms: list[State] = []
    summaries = []
    shares = np.linspace(0, 1, 256)
    stored = zip(state["scaler"]["fills"], np.sort(state["scaler"]["knots"]), strict=True)
    for index, column in enumerate(state["columns"]):
        is_number = column["categories"] is None
        size = 1 if is_number else max(len(column["categories"]), 1)
        for code in [1] if size == 2 else range(size):
            fill, knots = next(stored)
            lines = _lines_of_format_1(knots)
            for features, (values, outputs) in zip((axes, terms), lines, strict=True):
                feature = {"column": index, "kind": "number", "missing": np.interp(fill, values, outputs)}
                if not is_number:
                    feature["kind"] = "indicator"
                    outputs = np.interp(np.arange(size) == code, values, outputs)
                    values = np.arange(size)
                features.append(feature | {"values": values, "outputs": outputs})
        summaries.append(np.quantile(knots, shares) if is_number else (shares * (size - 1)).round())
    unlimited = np.full(len(state["y"]["mean"]), 1e300)
    shared = {"shared": [], "shared_slopes": np.zeros((0, len(unlimited)))}
    return state | {
        "inputs": {"axes": axes, "terms": terms, "typical": np.column_stack(summaries)} | shared,
        "y": state["y"] | {"low": -unlimited, "high": unlimited},
        "scores": np.zeros(0),
        "usual_error": 0.0,
        "stream": {"early": None, "scaled_on": 0, "surprise": None, "absorbed": 0, "strays": 0},
        "readable": None,
    }


def _lines_of_format_1(knots: Array) -> list[tuple[Array, Array]]:
    """Return the knots of an input's rank, and those of its linear term."""
    values, counts = np.unique(knots, return_counts=True)
    ranks = counts.cumsum() - counts / 2
    middle = knots[32]
    spread = knots[-2] - knots[1] or np.ptp(knots) or np.inf
    reach = np.ptp(knots) / 4
    ends = np.clip([knots[0] - reach, knots[-1] + reach], middle - 1e4 * spread, middle + 1e4 * spread)
    return [(values, (ranks - ranks[0]) / max(np.ptp(ranks), 1)), (ends, (ends - middle) / spread)]


def from_2_to_3(state: State) -> State:
    """Drop a stream's first rows, which the model has learned. Its predictions and intervals stay unchanged."""
    n_outputs = len(state["y"]["mean"])
    stream = state["stream"]
    blank = np.isnan(stream["early"]["table"]).all(axis=0) if stream["early"] else []
    return complete_columns(state) | {
        "params": _present_arguments(state["params"]),
        "mixture": {
            "engine": state["engine"],
            "inputs": state["inputs"] | {"summaries": state["inputs"]["typical"]},
            "targets": state["y"],
            "target_range": np.outer([-1e300, 1e300], np.ones(n_outputs)),
            "scores": state["scores"].reshape(-1, n_outputs),
            "usual_error": state["usual_error"],
            "widening": 0.0,
        },
        "stream": {
            "blank": list(np.flatnonzero(blank)),
            "scaled_on": stream["scaled_on"],
            "extra_rows": stream["absorbed"],
            "n_outliers": stream["strays"],
            "error_ratio": stream["surprise"],
        },
        "rule_list": state["readable"] and upgrade_list(state["readable"]),
    }


STEPS = (from_1_to_2, from_2_to_3, add_screening)


def upgrade_pickle(attributes: State) -> State:
    """Gather the raw attributes of a pickle into the state of its release's model file."""
    pickled = split_pickle(_present_arguments(attributes), _PICKLED)
    state = pickled["_state"]
    if state is None:
        return pickled
    state["validation_errors"] = pickled.pop("validation_errors_", [])
    if mixture := state.get("_mixture"):
        state |= mixture | {"y": mixture["targets"], "stream": state["_stream"], "readable": state["_readable"]}
        state["version"] = 2
    else:
        state |= {"engine": state["engine_"], "scaler": state["_scaler"]}
        state["y"] = {name: state[f"_y_{name}"] for name in ("mean", "scale", "is_vector")}
    return pickled


def _present_arguments(arguments: State) -> State:
    """Add the arguments that format 1 lacked, as it behaved, and remove the one that has gone."""
    present = {"max_models": None, "extrapolate": False, "drop_outliers": True} | arguments
    present.pop("early_stopping", None)
    return present
