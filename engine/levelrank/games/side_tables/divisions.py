"""Each side's division, from the games' own columns and the team info."""

from dataclasses import replace

import polars as pl

from levelrank.errors import InputError, examples
from levelrank.games.formats.cells import BLANKS, as_text
from levelrank.games.formats.sheet import key
from levelrank.games.formats.spelling import fold, one_spelling
from levelrank.games.seasons import with_seasons
from levelrank.games.side_tables.classes import info_of
from levelrank.games.side_tables.team_info import read_team_info
from levelrank.games.side_tables.team_lists import OUTSIDERS
from levelrank.games.table import CONFERENCES, DIVISIONS, SIDES, Games
from levelrank.options import Options

DIVISION_OF = dict(zip(SIDES, DIVISIONS, strict=True))


def with_divisions(games: Games, options: Options, known: Games | None = None) -> Games:
    """Complete the columns of --division. For fixtures, `known` holds the played games."""
    if not options.division:
        return games
    rows, listed = games.rows, _listed(games, options)
    if DIVISIONS[0] not in rows.columns:
        if listed is None and known is None:
            name = options.division
            raise InputError(
                f"{examples(games.files)}: for --division, there is no column {name}, nor "
                f"home_{name} and away_{name}. Add them, or give --team-info with a column {name}."
            )
        rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in DIVISIONS)
    if listed is not None:
        seasons = with_seasons(games, options).rows["season"] if known is None else rows["season"]
        rows = rows.with_columns(
            info_of(rows[side], seasons, listed)["division"].fill_null(rows[name]).alias(name)
            for side, name in DIVISION_OF.items()
        )
    rows = _spelled_alike(rows, DIVISIONS, None if known is None else known.rows)
    if options.pool_outside is not None and OUTSIDERS in games.teams:
        pool = games.teams.index_of(OUTSIDERS)
        rows = rows.with_columns(
            pl.when(pl.col(side) != pool).then(name) for side, name in DIVISION_OF.items()
        )
    return replace(games, rows=rows)


def with_tidy_conferences(games: Games) -> Games:
    if CONFERENCES[0] not in games.rows.columns:
        return games
    return replace(games, rows=_spelled_alike(games.rows, CONFERENCES))


def _spelled_alike(
    rows: pl.DataFrame, pair: tuple[str, str], model: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Give each label of two columns one spelling, which is that of `model` if it has the label."""
    labels = one_spelling(pl.concat(rows[name] for name in pair))
    if model is not None:
        theirs = pl.concat(model[name] for name in pair).drop_nulls().unique()
        labels = fold(labels).replace_strict(fold(theirs), theirs, default=labels)
    labels = labels.set(labels.str.to_lowercase().is_in(BLANKS).fill_null(False), None)
    return rows.with_columns(
        labels.slice(at * len(rows), len(rows)).alias(name) for at, name in enumerate(pair)
    )


def _listed(games: Games, options: Options) -> pl.DataFrame | None:
    """The team info's divisions, by team number and perhaps season, if it has that column."""
    if options.team_info is None:
        return None
    info, _ = read_team_info(options.team_info, games, options)
    for heading in info.columns[1:]:
        if key(heading) == key(options.division or ""):
            numbers = games.teams.search_sorted(info["team"]).cast(pl.Int32)
            season = pl.col("^season$")
            return info.select(season, team=numbers, division=as_text(info[heading]))
    return None


def with_opponents_divisions(rows: pl.DataFrame) -> pl.DataFrame:
    """A team's log may give only its own division. An opponent's is in the opponent's own rows."""
    if not {"listed_home", *DIVISIONS} <= set(rows.columns):
        return rows
    own = pl.concat(
        rows.select("season", team=side, division=name) for side, name in DIVISION_OF.items()
    )
    own = own.drop_nulls("division").unique().filter(pl.len().over("season", "team") == 1)
    return rows.with_columns(
        rows[name].fill_null(info_of(rows[side], rows["season"], own)["division"])
        for side, name in DIVISION_OF.items()
    )
