from lcs_fast.rules import Attribute, Condition, DecisionList, Rule, check_table, class_shares, first_matches, information  # MOVED  # fmt: skip  # noqa

__all__ = ["Attribute", "Condition", "DecisionList", "Rule", "check_table", "class_shares", "first_matches", "information"]  # MOVED  # fmt: skip  # noqa
