"""A linear model, learned by recursive least squares."""

from lcs_fast.michigan.predictors.kind import PredictorKind, least_squares, linear_features

KIND = PredictorKind("linear_rls", lambda n: 1 + n, linear_features, least_squares, has_gains=True)
