"""Figures. Each function draws on a matplotlib `ax`, or on a new one, and returns it. They need the extra `full`."""

from lcs_fast._base.checks import needs_extra

with needs_extra("full"):
    from lcs_fast.plots import style as style
    from lcs_fast.plots.learning import plot_learning_curve
    from lcs_fast.plots.lines import Estimate as Estimate
    from lcs_fast.plots.lines import draw_estimates as draw_estimates
    from lcs_fast.plots.lines import draw_lines as draw_lines
    from lcs_fast.plots.lines import fit_scale as fit_scale
    from lcs_fast.plots.lines import is_numeric as is_numeric
    from lcs_fast.plots.lines import line_style as line_style
    from lcs_fast.plots.lines import wrapped as wrapped
    from lcs_fast.plots.mazes import plot_maze
    from lcs_fast.plots.rules import plot_rule_coverage, plot_size_path
    from lcs_fast.plots.style import draw_intervals as draw_intervals
    from lcs_fast.plots.style import literal as literal
    from lcs_fast.plots.style import log_scale as log_scale
    from lcs_fast.plots.style import short_numbers as short_numbers
    from lcs_fast.plots.subgroups import plot_subgroups
    from lcs_fast.plots.surfaces import plot_conditions, plot_surface, plot_surface_error
    from lcs_fast.plots.sweeps import plot_sweep

__all__ = [
    "plot_conditions",
    "plot_learning_curve",
    "plot_maze",
    "plot_rule_coverage",
    "plot_size_path",
    "plot_subgroups",
    "plot_surface",
    "plot_surface_error",
    "plot_sweep",
]
