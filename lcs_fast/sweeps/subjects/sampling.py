"""A function with its arguments and the source of its inputs, and its values at fixed points."""

import contextlib
import functools
import inspect
import time
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numba.extending import is_jitted

from lcs_fast._base.arrays import Array, matrix, refuse_cells
from lcs_fast.michigan import check_range, evaluate
from lcs_fast.problems import RobotArm, robot_arm
from lcs_fast.sweeps.runs import digest
from lcs_fast.sweeps.subjects.function_settings import InputRange
from lcs_fast.sweeps.threads import interruptibly
from lcs_fast.sweeps.usercode import Code, UserCode

_PROBED_POINTS = 2048


@dataclass(frozen=True, eq=False)
class Probe:
    """A function's behaviour at fixed points."""

    n_outputs: int = 1
    n_predictor_inputs: int | None = None
    outcome: str = ""  # "noisy", "unknown" if it failed, or a digest of the values in single precision
    values: Array | None = None
    seconds: float = 0.0  # of processor time, to draw and evaluate one sample

    @functools.cached_property
    def exact_digest(self) -> str:
        return "" if self.values is None else digest(self.values.tobytes())

    def agrees_with(self, other: Self) -> bool:
        """Compare, and allow for the last digits, which vary between machines."""
        if self.values is None or other.values is None or self.values.shape != other.values.shape:
            return (self.n_outputs, self.outcome) == (other.n_outputs, other.outcome)
        tolerance = 1e-6 * np.ptp(self.values, axis=0) + 1e-13 * abs(self.values).max(axis=0)
        return bool((abs(self.values - other.values) <= tolerance).all())


@dataclass(frozen=True)
class SampledFunction:
    """X are the inputs of the conditions, and Z those of the local models if they have their own."""

    function: Code
    sampler: Code
    n_inputs: int
    input_range: InputRange | None
    arguments: dict[str, Any] = field(hash=False)

    @property
    def is_users_python(self) -> bool:
        """Whether the function is neither built in nor compiled."""
        return isinstance(self.function, UserCode) and not is_jitted(self.function.value)

    @functools.cached_property
    def ends(self) -> tuple[Array, Array]:
        usual = RobotArm().input_range if self.function.value is robot_arm else (0.0, 1.0)
        return check_range(self.input_range or usual, self.n_inputs)

    def draw(self, random: np.random.Generator, rows: int) -> tuple[Array, Array | None]:
        """Return X and Z."""
        low, high = self.ends
        if not self.sampler:
            X = (low + random.random((rows, self.n_inputs)) * (high - low)).clip(low, high)
            return X, random.uniform(-1, 1, X.shape) if self.function.value is robot_arm else None
        try:
            drawn = self.sampler.value(random, rows, low.copy(), high.copy())
            X, Z = drawn if isinstance(drawn, tuple) else (drawn, None)
            X = matrix("X", X, self.n_inputs).astype(float)
            if Z is not None:
                Z = matrix("Z", Z, np.size(Z) // max(len(Z), 1)).astype(float)
            if len(X) != rows or (Z is not None and len(Z) != rows):
                raise ValueError(f"it must return X, or a pair (X, Z), of {rows} rows")
            refuse_cells("X", X, (low > X) | (high < X), "lies outside input_range")
        except Exception as error:
            raise ValueError(f"the sampler {self.sampler.label} failed: {type(error).__name__}: {error}") from error
        return X, Z

    def values(self, X: Array, Z: Array | None = None, n_outputs: int = 1) -> Array:
        function, following = self._bound(Z)
        return evaluate(function, X.copy() if isinstance(self.function, UserCode) else X, n_outputs, following)

    def known_probe(self) -> Probe:
        """Return the probe, for which the user's code is called only once in a sweep, and built-in code not at all."""
        if isinstance(self.function, UserCode) or self.sampler:
            return _remembered_probe(self, repr(self.arguments))
        if self.function.value is robot_arm:
            return Probe(2, self.n_inputs)
        self.values(np.zeros((1, self.n_inputs)))  # raises for a wrong dimension
        return Probe()

    def probe(self) -> Probe:
        X, Z = self.draw(np.random.default_rng(0), _PROBED_POINTS)
        n_predictor_inputs = None if Z is None else Z.shape[1]
        function, following = self._bound(Z)
        # If the function fails, its runs will in turn and be reported, each in its own cell.
        with contextlib.suppress(Exception, SystemExit):
            if is_jitted(function):
                n_outputs = np.size(function.py_func(X[0].copy(), *following))
            else:
                n_outputs = max(np.size(function(X.copy(), *following)) // len(X), 1)
            values = self._observe(n_outputs)
            started = time.thread_time()
            is_repeatable = np.array_equal(values, self._observe(n_outputs))
            seconds = (time.thread_time() - started) / _PROBED_POINTS
            if not is_repeatable:
                return Probe(n_outputs, n_predictor_inputs, "noisy", None, seconds)
            with np.errstate(over="ignore"):  # single precision, so that seeds are the same on every machine
                outcome = digest(values.astype(np.float32).tobytes())
            return Probe(n_outputs, n_predictor_inputs, outcome, values, seconds)
        return Probe(1, n_predictor_inputs, "unknown")

    def _observe(self, n_outputs: int) -> Array:
        """Return the function's values at the fixed points, beside the points if the user's sampler drew them."""
        X, Z = self.draw(np.random.default_rng(0), _PROBED_POINTS)
        drawn = [inputs for inputs in (X, Z) if inputs is not None and self.sampler]
        return np.hstack([self.values(X, Z, n_outputs), *drawn]).astype("<f8")

    def _bound(self, Z: Array | None) -> tuple[Any, tuple[Any, ...]]:
        """Return the function, and what follows X in a call."""
        function = self.function.value
        if not is_jitted(function):
            return functools.partial(function, **self.arguments), () if Z is None else (Z.copy(),)
        if Z is not None:
            raise ValueError("with predictor inputs the function gets blocks of rows, so it cannot be an @njit one")
        if not self.arguments:
            return function, ()
        call = inspect.signature(function.py_func).bind(None, **self.arguments)
        call.apply_defaults()
        return function, call.args[1:]


@functools.lru_cache(maxsize=1024)
def _remembered_probe(function: SampledFunction, _spelling: str) -> Probe:
    """The spelling of the arguments tells 1 from 1.0 and True, which compare equal."""
    return interruptibly(function.probe)
