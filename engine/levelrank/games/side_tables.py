"""Fixtures and team information, matched to the teams of the games."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from levelrank.errors import InputError, counted, examples
from levelrank.games.cells import numbers
from levelrank.games.containers import open_sheet
from levelrank.games.implied import with_implied_columns
from levelrank.games.listing import list_games
from levelrank.games.names import UNKNOWN, match_teams, no_such_team
from levelrank.games.omissions import Omissions
from levelrank.games.roles import chosen_columns, find_columns, known_headings
from levelrank.games.sheet import key
from levelrank.games.table import Games
from levelrank.games.tables import TEAM_HEADINGS, Table, read_table
from levelrank.games.team_lists import OUTSIDERS
from levelrank.games.timing import season_names
from levelrank.options import Options

__all__ = ["TEAM_HEADINGS", "Table", "read_fixtures", "read_table", "read_team_info"]


def read_fixtures(source: Any, games: Games, options: Options) -> pl.DataFrame:
    """Games to come, in any layout of games or as (home, away) pairs. Scores are ignored.

    The columns are home and away (positions in `games.teams`), at_home, date and line.
    """
    if isinstance(source, str | os.PathLike):
        source = Path(source)
    elif isinstance(source, list | tuple) and not (source and isinstance(source[0], dict)):
        source = _frame_of_pairs(source)
    chosen = chosen_columns(options.column)
    sheet = open_sheet(source, known_headings(chosen), "the fixtures")
    # --column speaks of the games, and holds here only if the fixtures have that column too.
    headings = set(map(key, sheet.header))
    shared = {role: name for role, name in chosen.items() if name and key(name) in headings}
    columns = with_implied_columns(find_columns(sheet, shared, need_results=False), shared)
    of_results = ("score", "result", "status", "notes", "played", "forfeit", "weight", "season")
    omissions = Omissions()
    listing = list_games(
        columns.without(*columns.score_roles, *of_results), omissions, schedule=True
    )
    omissions.refuse_bad_rows(can_skip=False)
    rows = listing.rows
    if rows.is_empty():
        raise InputError(f"{sheet.name}: there are no fixtures. Add a row for each game.")

    names = listing.spellings["name"]
    positions = match_teams(games, names)
    if "id" in listing.spellings.columns:
        by_id = match_teams(games, listing.spellings["id"])
        positions = np.where(by_id == UNKNOWN, positions, by_id)
    spelled = rows.select("home", "away").to_numpy()
    teams = positions[spelled].astype(np.int32)
    for row, side in np.argwhere(teams == UNKNOWN)[:1].tolist():
        problem = no_such_team(games, names[int(spelled[row, side])])
        raise InputError(f"{sheet.name}, line {rows['line'][row]}: {problem}")
    for row in np.flatnonzero(teams[:, 0] == teams[:, 1])[:1].tolist():
        raise InputError(
            f'{sheet.name}, line {rows["line"][row]}: "{games.teams[int(teams[row, 0])]}" '
            "plays itself. Correct one of the two names."
        )
    dates = pl.lit(None, pl.Date) if listing.date_doubt else pl.col("date")
    home, away = pl.Series("home", teams[:, 0]), pl.Series("away", teams[:, 1])
    return rows.select(home, away, "at_home", dates.alias("date"), "line")


def _frame_of_pairs(pairs: list[Any] | tuple[Any, ...]) -> pl.DataFrame:
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise InputError('A list of fixtures holds (home, away) pairs, such as [("A", "B")].')
    schema = {"home": pl.String, "away": pl.String}
    return pl.DataFrame([(str(home), str(away)) for home, away in pairs], schema, orient="row")


def read_team_info(source: Any, games: Games, options: Options) -> tuple[pl.DataFrame, list[str]]:
    """A row for each team, or for each team and season, named as in the games; and notes."""
    table = read_table(source, {"team": TEAM_HEADINGS, "season": ()}, name="the team info")
    if "team" not in table and not table.others:
        raise InputError(f"{table.name}: there is no column for team. Add one.")
    # Under any other heading, such as "country", the teams come first.
    team, *others = ("team", *table.others) if "team" in table else table.others
    names = table.text(team)
    positions = match_teams(games, names)
    found = positions != UNKNOWN
    if not found.any():
        problem = no_such_team(games, names[0]) if len(names) else "it has no rows."
        raise InputError(f"{table.name} matches none of the teams: {problem}")
    notes = list(table.sheet.notes)
    if len(strangers := names.filter(~found).unique(maintain_order=True)):
        notes.append(
            f"{table.name}: no games for {counted(len(strangers), 'team')} ({examples(strangers)})."
        )
    if len(lacking := np.setdiff1d(np.arange(len(games.teams)), positions)):
        listed = examples(games.teams.gather(lacking))
        notes.append(f"{table.name} has no row for {counted(len(lacking), 'team')} ({listed}).")

    if options.pool_outside is not None:  # what is true of one outsider is not true of the pool
        pooled = games.teams.gather(positions.clip(0)) == OUTSIDERS
        found &= ~(pooled & (names != OUTSIDERS)).to_numpy()
    table = table.keep(found)
    keys = [games.teams.gather(positions[found]).rename("team")]
    if "season" in table:
        seasons = season_names(table.text("season"))
        whole = seasons.cast(pl.Int64, strict=False)
        keys.append(seasons if whole.has_nulls() else whole)
    info = pl.DataFrame([*keys, *(_typed(table, heading) for heading in others)])
    distinct = info.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy()
    table, info = table.keep(distinct), info.filter(distinct)
    repeated = ~info.select(pl.struct(info.columns[: len(keys)]).is_first_distinct()).to_series()
    table.refuse(repeated.to_numpy(), team, ", which has other values above. Keep one row.")
    return info, notes


def _typed(table: Table, heading: str) -> pl.Series:
    """Numbers if every cell is one. A code such as 007 stays text."""
    if (column := table.raw(heading)).dtype != pl.String:
        return column
    text = table.text(heading, allow_empty=True)
    values, wrong = numbers(text)
    if wrong.any() or np.isnan(values).all() or text.str.contains(r"^(0\d|\+)").any():
        return text
    parsed = pl.Series(heading, values, nan_to_null=True)
    return parsed.cast(pl.Int64) if (parsed == parsed.floor()).all() else parsed
