"""The methods of an estimator that predicts with lists of rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.base import TableEstimator
from lcs_fast.rules import RuleList


class RuleListMixin(TableEstimator):
    """Prints, explains and exports the lists that a subclass's `rule_lists` gives."""

    @property
    def has_rules(self) -> bool:
        """Whether the model predicts with lists of rules."""
        return True

    def rule_lists(self) -> Sequence[RuleList[Any]]:
        """Return the lists that the model predicts with, or raise a ValueError that says why it has none."""
        raise NotImplementedError

    def rules_text(self) -> str:
        """Return the rules as `if ... then ... else if ...`, with a blank line between lists.

        What is printed is what `predict` computes, with no hidden digits. In a formula, `[zone = city]` is 1 if that
        test holds and otherwise 0. The values of a term such as `effect(shop)` are listed below the rules.
        """
        return "\n\n".join(map(str, self.rule_lists()))

    def summary(self) -> str:
        """Return the rules, which is what `lcs-fast show` prints."""
        return self.rules_text()

    def figures(self) -> list[str]:
        """Return the names of the figures that `lcs-fast show --plot` draws."""
        return ["plot_rule_coverage"]

    def rules_table(self) -> pd.DataFrame:
        """Return a DataFrame with a row for each rule.

        Its columns are the number of the rule's `list`, its `condition` in words, and its `support`, which is the
        number or weight of the training rows that it decides. A classifier adds `prediction` and `accuracy`, and a
        regressor adds `formula` and `error`.
        """
        lists = enumerate(self.rule_lists())
        return pd.DataFrame([{"list": number} | row for number, rules in lists for row in rules.table()])

    def apply(self, X: Any) -> Array:
        """Return the position of the rule that decides each row, from 0. Several lists give a column each."""
        model = self._fitted()
        table = model._table(X)
        positions = [rules.apply(table) for rules in model.rule_lists()]
        return positions[0] if len(positions) == 1 else np.column_stack(positions)

    def explain(self, row: Any) -> str:
        """Return in words why one row gets its prediction.

        The row is a table with one row, a Series, a dictionary or a sequence.
        """
        model = self._fitted()
        (cells,) = model._one_row(row)
        return "\n\n".join(rules.explain(cells) for rules in model.rule_lists())

    def to_sql(self) -> str:
        """Return an SQL expression that gives `predict`'s answer for a row with the training table's columns.

        One expression serves SQLite, DuckDB and PostgreSQL, on several lines or on one. Keep its comments. They hide
        from the other two a check by which SQLite refuses a table that lacks a column.

        Missing values and unknown categories are treated as in `predict`. In a column of numbers, an empty text is
        missing. Any other text that is no number gives NULL in SQLite, and an error elsewhere. A vote of several lists
        cannot be exported.
        """
        return self._only_list().to_sql()

    def to_python(self) -> str:
        """Return the source of a function `predict(row)` that needs no library. `row` maps names to values.

        Missing values and unknown categories are treated as in `predict`. A vote of several lists cannot be exported.
        """
        return self._only_list().to_python()

    def _only_list(self) -> RuleList[Any]:
        lists = self.rule_lists()
        if len(lists) > 1:
            raise ValueError(f"only a single list can be exported, and this model is a vote of {len(lists)}")
        return lists[0]
