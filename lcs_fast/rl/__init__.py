"""XCS on Gymnasium's environments. Needs the extra `rl`."""

from lcs_fast._base.checks import needs_extra

with needs_extra("rl"):
    from lcs_fast.rl.environment import Environment

__all__ = ["Environment"]
