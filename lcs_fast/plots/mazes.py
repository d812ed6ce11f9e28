"""A maze with a model's policy."""

from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap

from lcs_fast.plots.style import axes
from lcs_fast.problems import FOOD, MOVES, Maze

_COLOURS = ListedColormap(["white", "0.3", "white", "C2"])  # by a cell's code
_MOST_RULED = 40  # cells along a side


def plot_maze(maze: Maze, model: Any = None, ax: Any = None) -> Any:
    """Draw a maze, with dark obstacles and green food, and return the axes.

    Parameters
    ----------
    maze : Maze
        The maze to draw.
    model : XCS, optional
        Arrows show its best action in each cell. One is blue if it lies on a shortest path to food, and otherwise red.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on.
    """
    if not isinstance(maze, Maze):
        raise TypeError(f"plot_maze takes a Maze and then a model, not {type(maze).__name__} first")
    policy = None if model is None else maze.policy(model)
    height, width = maze.cells.shape
    title = f"shortest mean path {maze.optimum:.4g}"
    ax = axes(ax)
    ax.imshow(maze.cells, cmap=_COLOURS, vmin=0, vmax=FOOD, interpolation="nearest")
    if policy is not None:
        rows, columns = np.nonzero(policy >= 0)
        moves = np.array(MOVES)[policy[rows, columns]]
        reached = (rows + moves[:, 0]) % height, (columns + moves[:, 1]) % width
        colours = np.where(maze.distances[reached] == maze.distances[rows, columns] - 1, "C0", "C3")
        down, right = 0.7 * moves.T / np.hypot(*moves.T)
        style = {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "x", "width": 0.07, "pivot": "middle"}
        ax.quiver(columns, rows, right, down, color=colours.tolist(), **style)
        title = f"mean path {maze.mean_path(model):.4g}; the shortest is {maze.optimum:.4g}"
    if max(height, width) <= _MOST_RULED:
        ax.hlines(np.arange(1, height) - 0.5, -0.5, width - 0.5, color="0.8", linewidth=0.5)
        ax.vlines(np.arange(1, width) - 0.5, -0.5, height - 0.5, color="0.8", linewidth=0.5)
    ax.set(xticks=[], yticks=[], title=title)
    return ax
