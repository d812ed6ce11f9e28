"""What an XCSF task learns: a function with its arguments, the source of its inputs, and seeded noise."""

import contextlib
import dataclasses
import functools
import inspect
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba.extending import is_jitted

from lcs_fast._base.arrays import Array, matrix, refuse_cells
from lcs_fast.michigan.inputs import check_range
from lcs_fast.problems import RobotArm
from lcs_fast.problems.arm import robot_arm
from lcs_fast.sweeps.functions import Range
from lcs_fast.sweeps.materials import Materials
from lcs_fast.sweeps.runs import RefusedError, Stop, digest
from lcs_fast.sweeps.threads import interruptibly
from lcs_fast.sweeps.usercode.code import Code
from lcs_fast.xcsf import XCSF
from lcs_fast.xcsf.sampling import BLOCK, block_random, evaluate

_PROBED_POINTS = 2048
_NOISE_STREAM, _TEST_STREAM = 2, 3


@dataclass(frozen=True, eq=False)
class Probe:
    """A problem's behaviour at fixed points."""

    n_outputs: int = 1
    n_predictor_inputs: int | None = None
    outcome: str = ""  # "noisy", "unknown" if it failed, or a digest of the values in single precision
    values: Array | None = None

    @functools.cached_property
    def exact_digest(self) -> str:
        return "" if self.values is None else digest(self.values.tobytes())

    def agrees_with(self, other: Self) -> bool:
        """Allows for the last digits, which vary between machines."""
        if self.values is None or other.values is None or self.values.shape != other.values.shape:
            return (self.n_outputs, self.outcome) == (other.n_outputs, other.outcome)
        tolerance = 1e-6 * np.ptp(self.values, axis=0) + 1e-13 * abs(self.values).max(axis=0)
        return bool((abs(self.values - other.values) <= tolerance).all())


@dataclass(frozen=True)
class Problem:
    """Its methods take the code that it applies to, which travels apart."""

    dim: int
    arguments: tuple[tuple[str, Any], ...] = ()
    input_range: Range | None = None
    noise: float = 0.0

    def ends(self, materials: Materials) -> tuple[Array, Array]:
        usual = RobotArm().input_range if materials.subject.value is robot_arm else (0.0, 1.0)
        return check_range(self.input_range or usual, self.dim)

    def probe(self, materials: Materials) -> Probe:
        function = materials.subject
        if function.fingerprint or materials.sampler:
            noise_free = dataclasses.replace(self, noise=0.0)
            return _remembered_probe(noise_free, repr(self.arguments), function, materials.sampler)
        if function.value is robot_arm:
            return Probe(2, self.dim)
        function.value(np.zeros((1, self.dim)), **dict(self.arguments))  # raises for a wrong dimension
        return Probe()

    def verify(self, materials: Materials, probe: Probe) -> None:
        materials.verify(probe.values is not None)
        if probe.outcome and not probe.agrees_with(_probe(self, materials)):
            raise RefusedError(
                f"its {materials.subject.label} has other values than the client's. Give the workers the same files, "
                "libraries and environment, and restart them"
            )

    def teach(self, model: XCSF, materials: Materials, iterations: int, stop: Stop) -> None:
        """Sample t depends only on the model's seed and on t."""
        options: dict[str, Any] = {"callback": lambda _: stop(), "every": None}
        if not (self.noise or materials.sampler or model.n_predictor_inputs):
            function = functools.partial(self.values, materials, n_outputs=model.n_outputs)
            return model.learn_function(function, iterations, **options)
        end = model.iteration + iterations
        while model.iteration < end and not stop():
            block, start = divmod(model.iteration, BLOCK)
            X, Z = self.draw(materials, block_random(model.seed, block), BLOCK)
            clean = self.values(materials, X, Z, model.n_outputs)
            y = clean + self.noise * block_random(model.seed, block, _NOISE_STREAM).standard_normal(clean.shape)
            rows = slice(start, min(start + end - model.iteration, BLOCK))
            own_inputs, noise_free = None if Z is None else Z[rows], clean[rows] if self.noise else None
            model.learn(X[rows], y[rows], predictor_inputs=own_inputs, noise_free=noise_free, **options)
        return None

    def test_data(self, model: XCSF, materials: Materials) -> tuple[Any, Array]:
        """Samples that the model has not seen, without noise, and shaped as `predict` takes and gives them."""
        X, Z = self.draw(materials, block_random(model.seed, 0, _TEST_STREAM), BLOCK)
        y = self.values(materials, X, Z, model.n_outputs)
        return X if Z is None else (X, Z), y[:, 0] if model.n_outputs == 1 else y

    def draw(self, materials: Materials, random: np.random.Generator, rows: int) -> tuple[Array, Array | None]:
        """The inputs of the conditions, and of the local models if they have their own."""
        low, high = self.ends(materials)
        if not (sampler := materials.sampler):
            X = (low + random.random((rows, self.dim)) * (high - low)).clip(low, high)
            return X, random.uniform(-1, 1, X.shape) if materials.subject.value is robot_arm else None
        try:
            drawn = sampler.value(random, rows, low.copy(), high.copy())
            X, Z = drawn if isinstance(drawn, tuple) else (drawn, None)
            X = matrix("X", X, self.dim).astype(float)
            Z = None if Z is None else matrix("Z", Z, np.size(Z) // max(len(Z), 1)).astype(float)
            if len(X) != rows or (Z is not None and len(Z) != rows):
                raise ValueError(f"it must return X, or a pair (X, Z), of {rows} rows")
            refuse_cells("X", X, (low > X) | (high < X), "lies outside input_range")
        except Exception as error:
            raise ValueError(f"the sampler {sampler.label} failed: {type(error).__name__}: {error}") from error
        return X, Z

    def values(self, materials: Materials, X: Array, Z: Array | None = None, n_outputs: int = 1) -> Array:
        function, following = self.bound(materials, Z)
        return evaluate(function, X.copy(), n_outputs, following)

    def bound(self, materials: Materials, Z: Array | None) -> tuple[Any, tuple[Any, ...]]:
        """The function, and what follows the inputs in a call."""
        function, arguments = materials.subject.value, dict(self.arguments)
        if not is_jitted(function):
            return functools.partial(function, **arguments), () if Z is None else (Z.copy(),)
        if Z is not None:
            raise ValueError("with predictor inputs the function gets blocks of rows, so it cannot be an @njit one")
        if not arguments:
            return function, ()
        call = inspect.signature(function.py_func).bind(None, **arguments)
        call.apply_defaults()
        return function, call.args[1:]


@functools.lru_cache(maxsize=1024)
def _remembered_probe(problem: Problem, _spelling: str, function: Code, sampler: Code | None) -> Probe:
    """The spelling tells 1 from 1.0 and True, which compare equal."""
    return interruptibly(lambda: _probe(problem, Materials(function, sampler)))


def _probe(problem: Problem, materials: Materials) -> Probe:
    first, second = (problem.draw(materials, np.random.default_rng(0), _PROBED_POINTS) for _ in range(2))
    X, Z = first
    n_own = None if Z is None else Z.shape[1]
    function, following = problem.bound(materials, Z)
    # If the function fails, its runs will in turn and be reported, each in its own cell.
    with contextlib.suppress(Exception, SystemExit):
        if is_jitted(function):
            n_outputs = np.size(function.py_func(X[0].copy(), *following))
        else:
            n_outputs = max(np.size(function(X.copy(), *following)) // len(X), 1)
        values, again = (_observed(problem, materials, *inputs, n_outputs) for inputs in (first, second))
        if not np.array_equal(values, again):
            return Probe(n_outputs, n_own, "noisy")
        with np.errstate(over="ignore"):  # single precision, so that seeds are the same on every machine
            return Probe(n_outputs, n_own, digest(values.astype(np.float32).tobytes()), values)
    return Probe(1, n_own, "unknown")


def _observed(problem: Problem, materials: Materials, X: Array, Z: Array | None, n_outputs: int) -> Array:
    drawn = [inputs for inputs in (X, Z) if inputs is not None and materials.sampler]
    return np.hstack([problem.values(materials, X, Z, n_outputs), *drawn]).astype("<f8")
