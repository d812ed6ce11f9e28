"""The command show."""

from pathlib import Path
from typing import Annotated

from typer import Option

from lcs_fast import load
from lcs_fast._base.checks import one_of
from lcs_fast.cli.options import ModelFile, feature_of
from lcs_fast.cli.output import print_table, rows_of, tell
from lcs_fast.model import Model
from lcs_fast.rules import SizePath


def show(
    model: ModelFile,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Also draw the model into this PNG, SVG or PDF.")] = None,
    json: Annotated[bool, Option("--json", help="Print the decision list, or all local models, as JSON.")] = False,
    export: Annotated[str | None, Option(metavar="sql|python", help="Print a list of rules as code.")] = None,
    path: Annotated[bool, Option("--path", help="Show a list's held-out accuracy against its size instead.")] = False,
) -> None:
    """Print a model's rules or its fittest local models.

    --export and --path need a list of rules: a GAssist classifier, or a regressor that was fitted with --max-models.
    For several lists, --json prints an array. If a model needs operators of your own to predict, --plot draws only its
    learning curve.
    """
    if sum([json, bool(export), path]) > 1:
        raise ValueError("choose one of --json, --export and --path")
    fitted = load(model)
    if export:
        language = one_of("--export", export.lower(), ("sql", "python"))
        print(feature_of(fitted, f"to_{language}", "--export")())
    elif path:
        _show_path(feature_of(fitted, "size_path_", "--path"))
    elif json:
        print(feature_of(fitted, "to_json", "--json")())
    else:
        print(fitted.summary())
    if needed := getattr(fitted, "needed_operators", None):
        tell(f"it learned with operators of your own, which only Python can run: {needed}")
    if plot:
        _draw(fitted, ["plot_size_path"] if path else fitted.figures(), plot)
        tell(f"wrote {plot}")


def _show_path(path: SizePath | None) -> None:
    if path is None:
        raise ValueError(
            "this model has no path: it needs --max-models, its fit was interrupted or had no validation, "
            "or it is from an earlier lcs_fast"
        )
    rows = rows_of(path.columns())
    rows[path.chosen][""] = "chosen"
    print_table(rows)


def _draw(model: Model, figures: list[str], file: Path) -> None:
    from lcs_fast import plots

    panels = plots.style.panels(1, len(figures)) if len(figures) > 1 else [None]  # One figure chooses its own size.
    drawn = [getattr(plots, name)(model, ax) for name, ax in zip(figures, panels, strict=True)]
    plots.style.save(drawn[0], file)
