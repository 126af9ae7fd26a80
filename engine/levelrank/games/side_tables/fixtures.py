"""Games to come, matched to the teams of the games that were played."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from levelrank.errors import InputError
from levelrank.games.cleaning.duplicates import count_once
from levelrank.games.cleaning.names import UNKNOWN, match_teams, no_such_team
from levelrank.games.cleaning.omissions import Omissions
from levelrank.games.columns.implied import with_implied_columns
from levelrank.games.columns.layouts import LAYOUTS
from levelrank.games.columns.listing import Listing, list_games
from levelrank.games.columns.roles import Columns, chosen_columns, find_columns, known_headings
from levelrank.games.formats.containers import open_sheet
from levelrank.games.formats.sheet import key
from levelrank.games.side_tables.team_lists import OUTSIDERS
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank.options import Options

OF_RESULTS = ("score", "result", "status", "notes", "played", "forfeit", "weight", "season")
TEAM_ROLES = {side for layout in LAYOUTS for side in layout.sides}


def read_fixtures(
    source: Any, games: Games, options: Options, each_once: bool = False
) -> tuple[pl.DataFrame, list[Note]]:
    """Read any layout of games, or (home, away) pairs, and give notes too. Scores are ignored.

    The columns are home and away (positions in `games.teams`), at_home, date and line. With
    `each_once`, a game that is listed from each side, or twice under one id, has one row.
    """
    columns = _columns(source, options)
    name, notes = columns.sheet.name, list(columns.sheet.notes)
    omissions = Omissions()
    listing = list_games(columns, omissions, schedule=True)
    omissions.refuse_bad_rows(can_skip=False)
    rows = _with_teams(listing, games, name)
    if options.pool_outside is not None:
        home, away = (games.teams.gather(rows[side]) == OUTSIDERS for side in ("home", "away"))
        rows = omissions.drop(rows, home & away, "outside", "both teams are pooled")
    rows = omissions.drop_self_play(rows, games.teams)
    if each_once:
        rows = count_once(rows, omissions, notes, listing.date_doubt)
    omissions.refuse_bad_rows(can_skip=False)
    if rows.is_empty():
        why = omissions.account() or "Add a row for each game."
        raise InputError(f"{name}: there are no fixtures. {why}")
    notes += [note.about(name) for note in omissions.notes()]
    if listing.date_doubt:
        rows = rows.with_columns(date=pl.lit(None, pl.Date))
        unused = f"{name}: the dates are unclear, and go unused."
        notes.append(Note("dates unused", unused, advice="Write them like 2019-03-17."))
    return rows.select("home", "away", "at_home", "date", "line"), notes


def _columns(source: Any, options: Options) -> Columns:
    if isinstance(source, str | os.PathLike):
        source = Path(source)
    elif isinstance(source, list | tuple) and not (source and isinstance(source[0], dict)):
        source = _frame_of_pairs(source)
    chosen = chosen_columns(options.column)
    sheet = open_sheet(source, known_headings(chosen), "the fixtures")
    # --column speaks of the games. It holds here if it can, and never takes a team's column away.
    headings = set(map(key, sheet.header))
    shared = {
        role: name
        for role, name in chosen.items()
        if (key(name) in headings if name else role not in TEAM_ROLES)
    }
    columns = with_implied_columns(find_columns(sheet, shared, need_results=False), shared)
    return columns.without(*columns.score_roles, *OF_RESULTS)


def _frame_of_pairs(pairs: list[Any] | tuple[Any, ...]) -> pl.DataFrame:
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise InputError('A list of fixtures holds (home, away) pairs, such as [("A", "B")].')
    schema = {"home": pl.String, "away": pl.String}
    return pl.DataFrame([(str(home), str(away)) for home, away in pairs], schema, orient="row")


def _with_teams(listing: Listing, games: Games, file: str) -> pl.DataFrame:
    """The rows, with positions in `games.teams` for their spellings."""
    rows, spellings = listing.rows, listing.spellings
    by_name = match_teams(games, spellings["name"])
    by_id = match_teams(games, spellings["id"]) if "id" in spellings.columns else by_name
    positions = np.where(by_id == UNKNOWN, by_name, by_id).astype(np.int32)
    at_odds = (by_name != UNKNOWN) & (by_name != positions)
    spelled = rows.select("home", "away").to_numpy()
    for row, side in np.argwhere(((positions == UNKNOWN) | at_odds)[spelled])[:1].tolist():
        at = int(spelled[row, side])
        name = spellings["name"][at]
        problem = (
            f'"{name}" has the id {spellings["id"][at]}, which in the games is that of '
            f'"{games.teams[int(by_id[at])]}". Correct it, or remove the columns of ids.'
            if at_odds[at]
            else no_such_team(games, name)
        )
        raise InputError(f"{file}, line {rows['line'][row]}: {problem}")
    home, away = positions[spelled].T
    return rows.with_columns(home=home, away=away)
