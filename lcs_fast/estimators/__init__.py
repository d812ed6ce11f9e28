"""scikit-learn estimators that take tables as they come. They need the extra `full`."""

from lcs_fast._base.checks import needs_extra

with needs_extra("full"):
    from lcs_fast.estimators import baselines as baselines
    from lcs_fast.estimators.classifier import GAssistClassifier
    from lcs_fast.estimators.encoding import TableEncoder as TableEncoder
    from lcs_fast.estimators.regressor import XCSFRegressor
    from lcs_fast.estimators.selector import InteractionSelector
    from lcs_fast.estimators.strata_report import strata_report as strata_report
    from lcs_fast.estimators.ucs_classifier import UCSClassifier

__all__ = ["GAssistClassifier", "InteractionSelector", "UCSClassifier", "XCSFRegressor"]
