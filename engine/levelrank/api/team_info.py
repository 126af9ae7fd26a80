"""Users' own columns beside the ratings, and ranks within them."""

import polars as pl

from levelrank.errors import InputError, suggestion
from levelrank.games.side_tables.team_info import read_team_info
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank.options import Options


def with_team_info(
    table: pl.DataFrame, games: Games, options: Options
) -> tuple[pl.DataFrame, list[Note]]:
    """The table with the columns of --team-info, and notes on that file."""
    if options.team_info is None:
        return table, []
    info, notes = read_team_info(options.team_info, games, options)
    keys = ["team"]
    if "season" in info.columns and table["season"].has_nulls():
        info = info.sort("season").unique("team", keep="last").drop("season")
    elif "season" in info.columns:
        keys.append("season")
        info = info.with_columns(pl.col("season").cast(table["season"].dtype, strict=False))
    taken = {name.casefold() for name in [*table.columns, "rank_within"]}
    added = {
        name: f"{name}_info" if name.casefold() in taken else name
        for name in info.columns
        if name not in keys
    }
    table = table.join(info.rename(added), on=keys, how="left", maintain_order="left")
    if options.rank_within is None:
        return table, notes

    known = {name.casefold(): column for name, column in added.items()}
    column = known.get(options.rank_within.strip().casefold())
    if column is None:
        raise InputError(
            f'--rank-within: the team info has no column "{options.rank_within}". It has '
            f"{', '.join(added)}.{suggestion(options.rank_within, added)}"
        )
    tables = [name for name in ("season", "date") if name in taken]
    within = pl.col("rank").rank("min").over(*tables, "group", column).cast(pl.Int64)
    within = pl.when(pl.col(column).is_not_null()).then(within).alias("rank_within")
    return table.insert_column(table.columns.index("rank") + 1, within), notes
