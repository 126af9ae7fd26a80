"""Users' own columns beside a table, and ranks within them."""

import polars as pl

from levelrank.errors import counted, examples
from levelrank.games.side_tables.classes import class_headings, class_names, info_of
from levelrank.games.side_tables.team_info import read_team_info
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank.options import Options

RANGE = "rank_within_best", "rank_within_worst"


def with_team_info(
    table: pl.DataFrame, games: Games, options: Options
) -> tuple[pl.DataFrame, list[Note]]:
    """A rating table with the columns of --team-info and --rank-within, and notes on them."""
    if options.team_info is None:
        return table, []
    info, notes = read_team_info(options.team_info, games, options)
    facts = info_of(table["team"], table["season"], info)
    if options.rank_within:
        classes = class_names(facts, class_headings(options.rank_within, info))
        table, stray_notes = _with_rank_within(table, classes)
        notes += stray_notes
    return beside(table, facts), notes


def beside(table: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """Add users' columns to a table, with "_info" after any name that it has already."""
    taken = {name.casefold() for name in [*table.columns, "rank_within"]}
    clashing = [name for name in facts.columns if name.casefold() in taken]
    return table.hstack(facts.rename({name: f"{name}_info" for name in clashing}).get_columns())


def _with_rank_within(table: pl.DataFrame, classes: pl.Series) -> tuple[pl.DataFrame, list[Note]]:
    """Rank each class in the group that holds most of it, since groups cannot be compared."""
    when = [name for name in ("season", "date") if name in table.columns]
    rows = table.select(*when, "group", "rank", "team", label=classes)
    rows = rows.with_columns(held=pl.len().over(*when, "label", "group"))
    main_group = pl.col("group").filter(pl.col("held") == pl.col("held").max()).min()
    rows = rows.with_columns(is_stray=pl.col("group") != main_group.over(*when, "label"))
    rows = rows.with_columns(counts=pl.col("label").is_not_null() & pl.col("rank").is_not_null())
    rank = pl.col("rank").rank("min").over(*when, "label", "group").cast(pl.Int64)
    within = rows.select(rank_within=pl.when("counts", ~pl.col("is_stray")).then(rank))

    ranges = [name for name in RANGE if name in table.columns]
    at = table.columns.index("rank") + 1
    table = table.with_columns(within).with_columns(
        pl.when(pl.col("rank_within").is_not_null()).then(name) for name in ranges
    )
    others = [name for name in table.columns if name not in ("rank_within", *ranges)]
    table = table.select(*others[:at], "rank_within", *ranges, *others[at:])

    strays = rows.filter("counts", "is_stray")["team"].unique(maintain_order=True)
    if strays.is_empty():
        return table, []
    finding = (
        f"No rank within their class for {counted(len(strays), 'team')} ({examples(strays)}): no "
        f"chain of games links them to most of it{' on some dates' if 'date' in when else ''}."
    )
    return table, [Note("apart from class", finding, len(strays))]
