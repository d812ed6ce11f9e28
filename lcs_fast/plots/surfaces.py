"""Local models of two inputs: their conditions, the fitted surface and its error."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number
from lcs_fast.michigan import SHAPES, evaluate
from lcs_fast.plots.style import axes, literal

_GRID = 150


@dataclass(frozen=True)
class _Plane:
    """An engine or an estimator, seen in the user's units."""

    engine: Any
    names: list[str]
    to_user_units: Callable[[Array], Array]
    predict: Callable[[Array], Array]

    def corners(self) -> Array:
        return self.to_user_units(np.array([[0.0, 0.0], [1.0, 1.0]]))

    def frame(self, ax: Any) -> None:
        (left, bottom), (right, top) = self.corners()
        ax.set(xlim=(left, right), ylim=(bottom, top), xlabel=literal(self.names[0]), ylabel=literal(self.names[1]))
        ax.set_box_aspect(1)

    def grid(self) -> Array:
        low, high = self.corners()
        ticks = np.linspace(low, high, _GRID).T
        return np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 2)

    def paint(self, ax: Any, values: Array, label: str, **style: Any) -> Any:
        ax = axes(ax, (5.6, 4.4))
        x, y = self.grid().T.reshape(2, _GRID, _GRID)
        mesh = ax.pcolormesh(x, y, values.reshape(_GRID, _GRID), rasterized=True, **style)
        ax.figure.colorbar(mesh, ax=ax, label=label)
        self.frame(ax)
        return ax


def _plane(model: Any) -> _Plane:
    engine = getattr(model, "engine_", model)
    if not hasattr(engine, "learn_function") or engine.n_inputs != 2 or not engine.iteration:
        raise ValueError("this plot needs a fitted model of a function with two inputs")
    if engine is not model:
        return _Plane(engine, model.input_names_, model.to_user_units, model.predict_inputs)
    low, high = engine.input_range
    return _Plane(engine, ["x1", "x2"], lambda points: low + points * (high - low), engine.predict)


def plot_conditions(model: Any, ax: Any = None, *, scale: float = 0.2) -> Any:
    """Draw the condition of each rule. The fitter the rule, the darker it is.

    Parameters
    ----------
    model : XCSF or XCSFRegressor
        A trained model with exactly two inputs.
    ax : matplotlib.axes.Axes, optional
        The axes to draw in. By default, a new figure is made.
    scale : float
        Each condition is drawn at this share of its size, because at full size they would hide each other.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn in.
    """
    plane = _plane(model)
    population = plane.engine.population
    turns = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    outline = np.column_stack([np.cos(turns), np.sin(turns)])
    outline /= SHAPES[population.condition].gauge(outline)[:, None]
    offsets = real_number("scale", scale, "(0, inf)") * outline * population.stretches[:, None]
    if population.rotations.size:
        offsets = offsets @ population.rotations.transpose(0, 2, 1)
    shapes = plane.to_user_units((population.centres[:, None] + offsets).reshape(-1, 2)).reshape(offsets.shape)
    strength = population.fitness / population.fitness.max()
    colours = np.column_stack([np.tile([0.12, 0.35, 0.65], (len(strength), 1)), 0.04 + 0.5 * strength])
    ax = axes(ax, (4.8, 4.6))
    ax.add_collection(PolyCollection(list(shapes), facecolors=colours, edgecolors=colours, linewidths=0.6))
    if "distance" in plane.engine.needed_operators:
        ax.set_title("the outlines that bound your own shape")
    plane.frame(ax)
    return ax


def plot_surface(model: Any, ax: Any = None, *, output: int = 0) -> Any:
    """Draw the model's predictions over its input range, as a map of colours.

    Parameters
    ----------
    model : XCSF or XCSFRegressor
        A trained model with exactly two inputs.
    ax : matplotlib.axes.Axes, optional
        The axes to draw in. By default, a new figure is made.
    output : int
        Which of the model's outputs to draw, counted from 0.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn in.
    """
    plane = _plane(model)
    return plane.paint(ax, plane.predict(plane.grid()).reshape(_GRID**2, -1)[:, output], "prediction")


def plot_surface_error(model: Any, function: Callable[..., Any], ax: Any = None, *, output: int = 0) -> Any:
    """Draw the predictions minus the true values. Red is too high, and blue is too low.

    Parameters
    ----------
    model : XCSF or XCSFRegressor
        A trained model with exactly two inputs.
    function : callable
        The true function, in the form that `XCSF.learn_function` takes.
    ax : matplotlib.axes.Axes, optional
        The axes to draw in. By default, a new figure is made.
    output : int
        Which of the model's outputs to draw, counted from 0.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn in.
    """
    plane = _plane(model)
    truth = evaluate(function, plane.grid(), plane.engine.n_outputs)
    error = (plane.predict(plane.grid()).reshape(truth.shape) - truth)[:, output]
    limit = abs(error).max() or 1.0
    return plane.paint(ax, error, "prediction − truth", cmap="RdBu_r", vmin=-limit, vmax=limit)
