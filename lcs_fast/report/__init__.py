"""A sweep as one HTML page, with its figures as files. It needs the extra `full`."""

from lcs_fast._base.checks import needs_extra

with needs_extra("full"):
    from lcs_fast.report.page import write_report

__all__ = ["write_report"]
