"""Turning a Gymnasium space's observations into XCS's inputs."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from lcs_fast._base.arrays import Array

_UNBOUNDED = 1e30  # some environments write float32's largest number for infinity


class Encoding:
    """The numbers of a space, in order. They become real inputs if any is from a `Box`, and otherwise bits."""

    def __init__(self, space: Any) -> None:
        self.space = space
        names, lows, highs, reals = zip(*_numbers(space, ""), strict=True)
        self.names = [name or f"x{place}" for place, name in enumerate(names)]
        self.ends = np.array([lows, highs], float)
        self.is_unbounded = (abs(self.ends) > _UNBOUNDED).any(axis=0)
        self.values = None if any(reals) else [range(low, high + 1) for low, high in zip(lows, highs, strict=True)]
        self.widths = [max((len(values) - 1).bit_length(), 1) for values in self.values or ()]
        self.n_inputs = sum(self.widths) or len(names)

    def declared_range(self) -> tuple[Array, Array]:
        """Return the bounds of real inputs, with a placeholder where they are infinite or equal."""
        low, high = np.where(self.is_unbounded, 0.0, self.ends)
        margin = np.where(low < high, 0.0, np.maximum(abs(low), 1.0))
        return low - margin, high + margin

    def encode(self, observation: Any) -> Array:
        """Return the inputs for an observation. So few numbers are quicker in plain Python than in NumPy."""
        try:
            numbers = _flattened(observation, self.space)
            if self.values:
                return self._bits(numbers, self.values)
            if any(map(math.isnan, numbers)):
                raise ValueError("it holds NaN")
            return np.array(numbers, float).reshape(self.n_inputs)
        except (TypeError, ValueError, LookupError) as error:
            raise ValueError(f"the observation {observation!r:.80} is not in {self.space}: {error}") from None

    def _bits(self, numbers: list[Any], ranges: list[range]) -> Array:
        code = 0
        for number, values, width in zip(numbers, ranges, self.widths, strict=True):
            if number % 1 or not values.start <= number < values.stop:
                raise ValueError(f"it holds {number}")
            code = code << width | int(number) - values.start
        return np.frombuffer(f"{code:0{self.n_inputs}b}".encode(), np.uint8) - float(ord("0"))


def _numbers(space: Any, name: str) -> Iterator[tuple[str, Any, Any, bool]]:
    """Yield each number's name if a `Dict` gives it one, its lowest and highest value, and whether it is real."""
    if isinstance(space, spaces.Dict):
        for key, part in space.items():
            yield from _numbers(part, f"{name}.{key}" if name else str(key))
    elif isinstance(space, spaces.Tuple):
        for place, part in enumerate(space):
            yield from _numbers(part, name and f"{name}[{place}]")
    else:
        lows, highs = (np.ravel(end).tolist() for end in _bounds(space))
        for place, (low, high) in enumerate(zip(lows, highs, strict=True)):
            yield f"{name}[{place}]" if name and len(lows) > 1 else name, low, high, isinstance(space, spaces.Box)


def _bounds(space: Any) -> tuple[Any, Any]:
    if isinstance(space, spaces.Box):  # one of integers stores infinity as their largest
        return np.where(space.bounded_below, space.low, -np.inf), np.where(space.bounded_above, space.high, np.inf)
    if isinstance(space, spaces.Discrete):
        return space.start, space.start + (space.n - 1)
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + (space.nvec - 1)
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape, int), np.ones(space.shape, int)
    raise ValueError(f"XCS cannot read observations of {space}; gymnasium.wrappers.FlattenObservation makes them a Box")


def _flattened(observation: Any, space: Any) -> list[Any]:
    parts = getattr(space, "spaces", None)  # quicker than asking for the class, which is abstract
    if parts is None:
        return np.asarray(observation).ravel().tolist()
    if isinstance(parts, dict):
        observation = [observation[key] for key in parts]
        parts = parts.values()
    return [number for pair in zip(observation, parts, strict=True) for number in _flattened(*pair)]
