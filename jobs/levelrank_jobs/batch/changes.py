"""How each team has moved since an earlier table, wherever the two figures are comparable."""

from collections.abc import Collection

import polars as pl

GROUPS = ["season", "group", "group_then"]


def with_changes(
    table: pl.DataFrame, earlier: pl.DataFrame | None, anchors: Collection[str]
) -> pl.DataFrame:
    """Add rank_change (places gained) and rating_change. `earlier` has today's names of teams."""
    now = table.select(pl.col("season").cast(pl.String), "team", "group", "rank", "rating")
    then = now.clear() if earlier is None else _one_row_a_team(earlier)
    both = now.with_columns(size=pl.len().over("season", "group")).join(
        then.with_columns(size=pl.len().over("season", "group")),
        on=["season", "team"],
        how="left",
        suffix="_then",
        nulls_equal=True,
        maintain_order="left",
    )
    comparable = pl.when(_on_one_scale(anchors))
    changes = both.select(
        rank_change=comparable.then(pl.col("rank_then") - pl.col("rank")),
        rating_change=comparable.then(pl.col("rating") - pl.col("rating_then")),
    )
    return table.hstack(changes)


def _one_row_a_team(earlier: pl.DataFrame) -> pl.DataFrame:
    """Where an alias has joined two spellings, the one with more games speaks for the team."""
    rows = earlier.sort("games", descending=True, maintain_order=True)
    rows = rows.unique(["season", "team"], keep="first")
    return rows.select(pl.col("season").cast(pl.String), "team", "group", "rank", "rating")


def _on_one_scale(anchors: Collection[str]) -> pl.Expr:
    """Each group has its own zero and its own ranks, so they hold only while it is one group."""
    in_both = pl.col("group_then").is_not_null()
    shared = pl.len().over(GROUPS)
    is_whole = (shared == in_both.sum().over("season", side) for side in ("group", "group_then"))
    is_same_group = pl.all_horizontal(is_whole)
    is_mostly_known = 2 * shared > pl.max_horizontal("size", "size_then")
    # An anchor moves the zero of the group that it enters.
    is_anchor = pl.col("team").is_in(list(anchors))
    same_anchor = is_anchor.sum().over(GROUPS) == is_anchor.sum().over("season", "group")
    return in_both & is_same_group & is_mostly_known & same_anchor
