"""The result of the tournament functions."""

from typing import Any, Self

import polars as pl

from levelrank.api.summary_table import SummaryTable


class TournamentTable(SummaryTable):
    """A Polars frame that also carries `summary`, as `--summary` writes it, and `tree`.

    `tree` has a row for each slot, the final last: slot, round, and for each of the sides `first`
    and `second` either `_slot`, the slot that feeds it, or `_team` and `_seed`. A backtest has
    no tree. Both survive pickling and copying, but frames derived from this one have neither.
    """

    _carried = ("summary", "tree")
    tree: pl.DataFrame | None = None

    @classmethod
    def of(
        cls, table: pl.DataFrame, summary: dict[str, Any], tree: pl.DataFrame | None = None
    ) -> Self:
        result = super().of(table, summary)
        result.tree = tree
        return result
