"""Who is ranked against whom: the members of --rank-only, and the classes of --rank-within.

Both reach a fit as columns of its games, so that it needs no files of its own.
"""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import InputError, suggestion
from levelrank.games.formats.cells import as_text
from levelrank.games.formats.sheet import key
from levelrank.games.seasons import with_seasons
from levelrank.games.side_tables.team_info import read_team_info
from levelrank.games.side_tables.team_lists import read_team_list
from levelrank.games.table import CLASSES, OUTSIDER_MARKS, SIDES, Games
from levelrank.options import Options

KEYS = "team", "season"


def with_outsiders(games: Games, options: Options) -> Games:
    """Mark the sides that --rank-only does not list."""
    if options.rank_only is None:
        return games
    listed = read_team_list(options.rank_only, games, "the --rank-only list")
    marks = (
        pl.Series(name, ~listed.holds[games.rows[side].to_numpy()])
        for side, name in zip(SIDES, OUTSIDER_MARKS, strict=True)
    )
    return replace(games, rows=games.rows.with_columns(marks)).noting(*listed.notes)


def with_classes(games: Games, options: Options) -> Games:
    """Give each side its class, if rank ranges are to follow it."""
    if not (options.rank_within and options.rank_range):
        return games
    info, _ = read_team_info(options.team_info, games, options)
    headings = class_headings(options.rank_within, info)
    seasons = with_seasons(games, options).rows["season"]
    if options.all_together:
        seasons = seasons.clear(len(seasons))
    classes = (
        class_names(info_of(games.teams.gather(games.rows[side]), seasons, info), headings)
        for side in SIDES
    )
    return replace(games, rows=games.rows.with_columns(**dict(zip(CLASSES, classes, strict=True))))


def info_of(teams: pl.Series, seasons: pl.Series, info: pl.DataFrame) -> pl.DataFrame:
    """The team info of each team in the season beside it; its latest, if that season is null."""
    keys = ["team"]
    if "season" in info.columns and seasons.has_nulls():
        info = info.sort("season").unique("team", keep="last").drop("season")
    elif "season" in info.columns:
        keys.append("season")
        info = info.with_columns(pl.col("season").cast(seasons.dtype, strict=False))
    wanted = pl.DataFrame({"team": teams, "season": seasons})
    return wanted.join(info, on=keys, how="left", maintain_order="left").drop(KEYS)


def class_headings(typed: Sequence[str], info: pl.DataFrame) -> list[str]:
    """The columns that --rank-within names. A comma parts two names, unless a heading has it."""
    known = {key(name): name for name in info.columns if name not in KEYS}
    names = [part for name in typed for part in ([name] if key(name) in known else name.split(","))]
    for name in names:
        if key(name) not in known:
            raise InputError(
                f'--rank-within: the team info has no column "{name.strip()}". It has '
                f"{', '.join(known.values())}.{suggestion(name, known.values())}"
            )
    return list(dict.fromkeys(known[key(name)] for name in names))


def class_names(info: pl.DataFrame, headings: Sequence[str]) -> pl.Series:
    """Such as "WV, AAA" for each row; null where any part is missing."""
    parts = [as_text(info[heading]) for heading in headings]
    return pl.select(pl.concat_str(parts, separator=", ")).to_series()


def last_by_team(rows: pl.DataFrame, pair: tuple[str, str], teams: Ints) -> pl.Series:
    """Each team's value in a pair of columns by side, from the last row that gives it one."""
    values = pl.concat(
        rows.select("date", team=side, value=name) for side, name in zip(SIDES, pair, strict=True)
    )
    latest = values.drop_nulls("value").sort("date", "value").unique("team", keep="last")
    wanted = pl.DataFrame({"team": pl.Series(teams, dtype=values["team"].dtype)})
    return wanted.join(latest, on="team", how="left", maintain_order="left")["value"]
