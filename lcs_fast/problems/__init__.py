"""Test functions and data generators."""

from lcs_fast.problems.functions import crossed_ridge, linear, oblique_sine, radial_sine, sine_in_sine

__all__ = ["crossed_ridge", "linear", "oblique_sine", "radial_sine", "sine_in_sine"]
