"""Mazes, in which an agent sees its eight neighbours, and earns 1000 when it steps on food."""

import os
from pathlib import Path
from typing import Any, Self

import numba
import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import known_names
from lcs_fast.kernels import random_below
from lcs_fast.michigan import Problem
from lcs_fast.problems.agent import Agent

MOVES = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))  # clockwise from north
# A cell is the two bits that the animat sees.
EMPTY = 0
OBSTACLE = 1
FOOD = 3
NAMED_MAZES = {
    "woods1": "***** ***** OOF** OOO** OOO**",
    "maze4": "OOOOOOOO O**O**FO OO**O**O OO*O**OO O******O OO*O***O O****O*O OOOOOOOO",
    "maze5": "OOOOOOOOO O******FO O**O*OO*O O*O*****O O***OO**O O*O*O**OO O*O**O**O O*****O*O OOOOOOOOO",
    "maze6": "OOOOOOOOO O*****OFO O**O*OO*O O*O*****O O***OO**O O*O*O**OO O*O*****O O*****O*O OOOOOOOOO",
    "woods14": "OOOOOOOOOOOOO OO***OOOO*OO* O*OOO*OO*O*O* O*OOO*O*OOO*O OFOOO*OO*OOOO OOOOOO**OOOOO",
}

_SYMBOLS = {"*": EMPTY, ".": EMPTY, "O": OBSTACLE, "#": OBSTACLE, "T": OBSTACLE, "F": FOOD}
_MOST_CELLS = 40_000
# For each empty cell, `data` has a row with its inputs, and then the cell that each move leads to.
_N_INPUTS = 16
_FED = -1  # in place of a cell, for a move onto food


@numba.njit
def _enter(world: Any, cell: int) -> None:
    world.state[0] = cell
    for i in range(_N_INPUTS):
        world.x[i] = world.data[cell, i]


@numba.njit
def _start_anywhere(world: Any, random: Array) -> None:
    _enter(world, random_below(random, len(world.data)))


@numba.njit
def _move(world: Any, action: int, random: Array) -> tuple[float, bool]:
    cell = int(world.data[int(world.state[0]), _N_INPUTS + action])
    if cell == _FED:
        return 1000.0, True
    _enter(world, cell)
    return 0.0, False


class Maze(Problem):
    """A maze in which an agent sees its eight neighbours, and earns 1000 when it steps on food.

    The eight actions move clockwise from north. Edges wrap, and a blocked move stays put. An episode starts in a random
    empty cell. The input has two bits for each neighbour, in the order of the actions: 00 is empty, 01 an obstacle and
    11 food. So the agent cannot tell apart cells whose neighbours are alike.

    A sweep knows a maze by one of the names that `named` takes, or by the path of its file.

    Parameters
    ----------
    text : str
        The map, with a line for each row and up to 40,000 cells. `*` or `.` is empty, `O`, `#` or `T` is an obstacle,
        and `F` is food. Spaces and blank lines are ignored. Food must be reachable from every empty cell.
    max_steps : int, optional
        An episode is cut short after so many steps. By default that is 50, or twice the longest way to food if that is
        more.

    Attributes
    ----------
    cells : array
        The map as (rows, columns), in which 0 is empty, 1 an obstacle and 3 food.
    distances : array
        The fewest steps from each cell to food, and -1 on obstacles.
    optimum : float
        The mean of the empty cells' distances. Where two cells look alike, no policy may be able to reach it.
    """

    def __init__(self, text: str, *, max_steps: int | None = None) -> None:
        self.cells = _cells(text)
        empty = self.cells == EMPTY
        numbers = np.full(empty.shape, _FED)
        numbers[empty] = np.arange(empty.sum())
        seen = _neighbours(self.cells)[empty]
        self._inputs = np.stack([seen >> 1, seen & 1], axis=2).reshape(-1, _N_INPUTS)
        self._moves = np.where(seen == OBSTACLE, numbers[empty, None], _neighbours(numbers)[empty])
        distances = _distances(self._moves)
        if not distances.all():
            row, column = np.argwhere(empty)[distances.argmin()] + 1
            raise ValueError(f"no food can be reached from row {row}, column {column} of the maze")
        longest = distances.max()
        if max_steps is None:
            max_steps = max(50, 2 * longest)
        data = np.hstack([self._inputs, self._moves])
        super().__init__(
            _start_anywhere, _move, n_inputs=_N_INPUTS, n_actions=8, max_steps=max_steps, n_state=1, data=data
        )
        if longest > self.max_steps:
            raise ValueError(f"a cell is {longest} steps from food, more than max_steps={self.max_steps}")
        self.optimum = float(distances.mean())
        self.distances = np.where(self.cells == FOOD, 0, -1)
        self.distances[empty] = distances

    @classmethod
    def named(cls, name: str, *, max_steps: int | None = None) -> Self:
        """Return woods1 (Wilson 1994), maze4, maze5 or maze6 (Lanzi), or woods14 (Cliff and Ross)."""
        known_names("maze", [str(name).lower()], NAMED_MAZES)
        return cls(NAMED_MAZES[name.lower()].replace(" ", "\n"), max_steps=max_steps)

    @classmethod
    def read(cls, path: str | os.PathLike[str], *, max_steps: int | None = None) -> Self:
        """Read a maze from a UTF-8 text file with its map."""
        if os.path.getsize(path) > 16 * _MOST_CELLS:
            raise ValueError(f"{path} is too large for a maze, which has at most {_MOST_CELLS:,} cells")
        try:
            return cls(Path(path).read_text("utf-8-sig"), max_steps=max_steps)
        except UnicodeDecodeError:
            raise ValueError(f"{path} is not UTF-8 text: save it as that") from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    def policy(self, model: Agent) -> Array:
        """Return the model's best action in each cell, (rows, columns), with -1 on obstacles and food."""
        if model.n_inputs != self.n_inputs or model.n_actions != self.n_actions:
            raise ValueError("a maze's model has 16 inputs and 8 actions")
        actions = np.full(self.cells.shape, -1)
        actions[self.cells == EMPTY] = model.predict(self._inputs)
        return actions

    def mean_path(self, model: Agent) -> float:
        """Return the mean steps that `policy` takes from an empty cell to food. A path is cut after `max_steps`."""
        following = self._moves[np.arange(len(self._moves)), self.policy(model)[self.cells == EMPTY]]
        reached = following
        steps = 0
        for _ in range(self.max_steps):
            steps += len(reached)
            reached = following[reached[reached != _FED]]
        return steps / len(following)

    def shortfall(self, model: Agent) -> float:
        """Return by what share `mean_path` exceeds `optimum`. That is 0 for a perfect policy."""
        return self.mean_path(model) / self.optimum - 1


def _cells(text: str) -> Array:
    if not isinstance(text, str):
        raise TypeError(f"a maze's map is text, not {type(text).__name__}; Maze.read takes a file")
    rows = ["".join(line.split()).upper() for line in text.splitlines() if line.strip()]
    if sum(map(len, rows)) > _MOST_CELLS:
        raise ValueError(f"a maze has at most {_MOST_CELLS:,} cells")
    for number, row in enumerate(rows, 1):
        if odd := row.lstrip("".join(_SYMBOLS))[:1]:
            hint = "; Maze.named takes a name, and Maze.read a file" if len(rows) == 1 else ""
            raise ValueError(f"row {number} of the maze has {odd!r}, but cells are * (empty), O (obstacle) or F{hint}")
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} of the maze has {len(row)} cells, but the first has {len(rows[0])}")
    cells = np.array([[_SYMBOLS[symbol] for symbol in row] for row in rows], np.int8)
    if FOOD not in cells or EMPTY not in cells:
        raise ValueError("a maze needs food (F) and an empty cell (*)")
    return cells


def _neighbours(grid: Array) -> Array:
    """Return (rows, columns, 8): the grid's value where each move from each cell ends."""
    return np.dstack([np.roll(grid, np.negative(move), (0, 1)) for move in MOVES])


def _distances(moves: Array) -> Array:
    """Return the steps from each cell to food, or 0 if there is no way. Any move between cells can be undone."""
    distances = (moves == _FED).any(axis=1).astype(int)
    queue = np.flatnonzero(distances).tolist()
    for cell in queue:  # A breadth-first search: the queue grows as it is read.
        for neighbour in moves[cell]:
            if neighbour != _FED and not distances[neighbour]:
                distances[neighbour] = distances[cell] + 1
                queue.append(neighbour)
    return distances
