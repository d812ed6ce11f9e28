"""show."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lcs_fast import load
from lcs_fast._base.checks import one_of
from lcs_fast._learners import MODEL_KINDS, Learner, engine_of, has_few_models
from lcs_fast.cli.options import RULE_LISTS, Model
from lcs_fast.cli.output import print_table, tell

_SHOWN_MODELS, _SHOWN_NUMBERS = 5, 60


def show(
    model: Model,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the model into this PNG, SVG or PDF.")
    ] = None,
    json: Annotated[
        bool, typer.Option("--json", help="Print the decision list, or all local models, as JSON.")
    ] = False,
    export: Annotated[str | None, typer.Option(metavar="sql|python", help="Print a list of rules as code.")] = None,
    path: Annotated[
        bool, typer.Option("--path", help="Show a list's held-out accuracy against its size instead.")
    ] = False,
) -> None:
    """Print a model's rules or its fittest local models."""
    fitted = load(model)
    learner = MODEL_KINDS[type(fitted).__name__]
    if (export or path) and not (hasattr(fitted, "decision_lists_") or has_few_models(fitted)):
        raise ValueError(f"{'--export' if export else '--path'} needs {RULE_LISTS}")
    if json + bool(export) + path > 1:
        raise ValueError("choose one of --json, --export and --path")
    if export:
        print(fitted.to_sql() if one_of("--export", export.lower(), ("sql", "python")) == "sql" else fitted.to_python())
    elif path:
        _show_path(fitted.size_path_)
    elif has_few_models(fitted) and not json:
        print(fitted.rules_text())
    elif learner.has_population:
        _show_population(fitted, learner, json)
    else:
        lists = getattr(fitted, "decision_lists_", None) or [fitted.decision_list]
        documents = ", ".join(rules.to_json() for rules in lists) if json else ""
        print((f"[{documents}]" if len(lists) > 1 else documents) if json else "\n\n".join(map(str, lists)))
    if needed := getattr(fitted, "needed_operators", None):
        tell(f"it learned with operators of your own, which only Python can run: {needed}")
    if plot:
        _draw(fitted, learner, plot, path)
        tell(f"wrote {plot}")


def _show_path(path: Any) -> None:
    if path is None:
        raise ValueError(
            "this model has no path: its fit was interrupted, had no validation, or is from an earlier lcs_fast"
        )
    columns = {name: values.tolist() for name, values in vars(path).items() if name != "chosen" and values is not None}
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    print_table([row | {"": "chosen" * (place == path.chosen)} for place, row in enumerate(rows)])


def _draw(fitted: Any, learner: Learner, path: Path, sizes: bool) -> None:
    from lcs_fast import plots

    if not learner.has_population or has_few_models(fitted):
        ax = plots.plot_size_path(fitted) if sizes else plots.plot_rule_coverage(fitted)
    elif not learner.rewarded and _has_surface(fitted):
        ax, middle, right = plots.style.panels(1, 3)
        plots.plot_learning_curve(fitted, ax)
        plots.plot_conditions(fitted, middle)
        plots.plot_surface(fitted, right)
    else:
        ax = plots.plot_learning_curve(fitted)
    plots.style.save(ax, path)


def _has_surface(fitted: Any) -> bool:
    engine = engine_of(fitted)
    return engine.n_inputs == 2 and not engine.needed_operators  # no file holds the operators themselves


def _show_population(fitted: Any, learner: Learner, as_json: bool) -> None:
    engine = engine_of(fitted)
    if as_json and fitted is engine:
        raise ValueError("--json needs a model that fit wrote; read an engine's population in Python")
    if as_json:
        return print(fitted.local_models().to_json(orient="records", double_precision=15))
    params = engine.params
    print(f"{engine.macroclassifiers:,} {learner.parts} ({params.condition}, {params.predictor})")
    if learner.rewarded:
        print(engine.rules_text())
    elif fitted is not engine:
        best = fitted.local_models().head(_SHOWN_MODELS)
        print(f"The {len(best)} fittest; for a few that can be read as a whole, fit with --max-models:")
        print("\n".join(f"model {i}: {condition}" for i, condition in enumerate(best.pop("condition"), 1)))
        best = best.loc[:, best.any() & ~best.columns.str.startswith(("low[", "high["))].iloc[:, :_SHOWN_NUMBERS]
        print_table(
            [{"": name} | {f"model {i + 1}": float(v) for i, v in enumerate(column)} for name, column in best.items()]
        )
    return None
