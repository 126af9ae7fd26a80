"""Games to come, matched to the teams of the games that were played."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from levelrank.errors import InputError, counted, examples, suggestion
from levelrank.games.cleaning.duplicates import count_once
from levelrank.games.cleaning.names import UNKNOWN, match_teams, no_such_team
from levelrank.games.cleaning.omissions import Omissions
from levelrank.games.columns.extras import Extras
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.implied import with_implied_columns
from levelrank.games.columns.layouts import LAYOUTS
from levelrank.games.columns.listing import WORKING_COLUMNS, Listing, list_games
from levelrank.games.columns.roles import chosen_columns, expected_games, find_columns
from levelrank.games.formats.cells import BLANKS, distinct, translate
from levelrank.games.formats.containers import open_sheet
from levelrank.games.formats.sheet import Sheet, key
from levelrank.games.formats.sources import is_list
from levelrank.games.formats.spelling import one_spelling
from levelrank.games.side_tables import companions
from levelrank.games.side_tables.divisions import with_divisions
from levelrank.games.side_tables.team_lists import OUTSIDERS
from levelrank.games.table import SIDES, Games
from levelrank.notes import Note, on_lines
from levelrank.options import Options

OF_RESULTS = ("score", "sets", "result", "status", "notes", "played", "forfeit", "weight")
TEAM_ROLES = {side for layout in LAYOUTS for side in layout.sides}
NOT_OF_FIXTURES = ("home_score", "away_score", "result", "weight", "file", "forfeit", "overtime")
MOST_SUGGESTIONS = 5


def read_fixtures(
    source: Any, games: Games, options: Options, each_once: bool = False, keep_unknown: bool = False
) -> tuple[pl.DataFrame, list[Note]]:
    """Read any layout of games, or (home, away) pairs, and give notes too. Scores are ignored.

    The columns are home and away (positions in `games.teams`), at_home, date, season, line,
    home_name, away_name, and those of --covariate and --division. With `each_once`, a game that is
    listed from each side, or twice under one id, has one row. With `keep_unknown`, a team that
    is not in the games is UNKNOWN, and no error.
    """
    columns = _columns(source, options)
    name = columns.sheet.name
    extras = Extras(options.covariate, options.division, required=False)
    listing = list_games(companions.with_dates(columns), options, extras, schedule=True)
    listing = companions.with_names(listing, columns)
    omissions = Omissions()
    omissions.add_file(name, listing)
    omissions.refuse_bad_rows(can_skip=False)
    rows, teams = _with_teams(listing, games, name, keep_unknown)
    notes = [*columns.sheet.notes, *(note.about(name) for note in listing.notes)]
    if options.pool_outside is not None:
        home, away = (teams.gather(rows[side]) == OUTSIDERS for side in SIDES)
        rows = omissions.drop(rows, home & away, "outside", "both teams are pooled")
    rows = omissions.drop_self_play(rows, teams)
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
    rows = rows.drop(*NOT_OF_FIXTURES, *WORKING_COLUMNS, strict=False)
    rows = rows.with_columns(teams.gather(rows[side]).alias(f"{side}_name") for side in SIDES)
    rows = rows.with_columns(
        pl.when(pl.col(side) < len(games.teams)).then(side).otherwise(UNKNOWN) for side in SIDES
    )
    notes += [note.about(name) for note in _unknown_teams(rows, games)]
    return with_divisions(replace(games, rows=rows), options, known=games).rows, notes


def _unknown_teams(rows: pl.DataFrame, games: Games) -> list[Note]:
    unknown = rows.filter((pl.col("home") == UNKNOWN) | (pl.col("away") == UNKNOWN))
    if unknown.is_empty():
        return []
    names = pl.concat(unknown.filter(pl.col(side) == UNKNOWN)[f"{side}_name"] for side in SIDES)
    names, known = names.unique(maintain_order=True), games.teams.to_list()
    near = {name: suggestion(name, known) for name in names.head(MOST_SUGGESTIONS)}
    quoted = examples(f'"{name}"' for name in names)
    return [
        Note(
            "unknown team",
            f"There are no games for {quoted}, named in {counted(len(unknown), 'fixture')}.",
            len(unknown),
            on_lines(unknown["line"]),
            " ".join(f'For "{name}":{hint}' for name, hint in near.items() if hint),
        )
    ]


def _columns(source: Any, options: Options) -> GameColumns:
    if is_list(source):
        source = _frame_of_pairs(source)
    chosen = chosen_columns(options.column)
    sheet = open_sheet(
        source, expected_games(replace(options, query=None, no_header=False)), "the fixtures"
    )
    shared = {role: name for role, name in chosen.items() if _applies(role, name, sheet)}
    columns = with_implied_columns(find_columns(sheet, shared, need_results=False), shared)
    if "season" in columns and (translate(columns["season"], BLANKS.__contains__) == 1).any():
        columns = columns.without("season")
    return columns.without(*columns.score_roles, *OF_RESULTS)


def _applies(role: str, name: str, fixtures: Sheet) -> bool:
    """--column speaks of the games. It holds here if it can, and never takes a team's column."""
    if not name:
        return role not in TEAM_ROLES
    if key(name) in map(key, fixtures.header):
        return True
    return not any(fixtures.header) and name.isdecimal() and int(name) <= len(fixtures.header)


def _frame_of_pairs(pairs: list[Any] | tuple[Any, ...]) -> pl.DataFrame:
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise InputError('A list of fixtures holds (home, away) pairs, such as [("A", "B")].')
    schema = {"home": pl.String, "away": pl.String}
    return pl.DataFrame([(str(home), str(away)) for home, away in pairs], schema, orient="row")


def _with_teams(
    listing: Listing, games: Games, file: str, keep_unknown: bool
) -> tuple[pl.DataFrame, pl.Series]:
    """The rows, with positions in a list of teams: those of the games, and then any others."""
    rows, spellings = listing.rows, listing.spellings
    by_name = match_teams(games, spellings["name"])
    by_id = match_teams(games, spellings["id"]) if "id" in spellings.columns else by_name
    positions = np.where(by_id == UNKNOWN, by_name, by_id).astype(np.int32)
    at_odds = (by_name != UNKNOWN) & (by_name != positions)
    spelled = rows.select("home", "away").to_numpy()
    unknown = positions == UNKNOWN
    refused = at_odds if keep_unknown else unknown | at_odds
    if len(faults := np.argwhere(refused[spelled])):
        row, side = faults[0].tolist()
        at = int(spelled[row, side])
        name = spellings["name"][at]
        problem = (
            f'"{name}" has the id {spellings["id"][at]}, which in the games is that of '
            f'"{games.teams[int(by_id[at])]}". Correct it, or remove the columns of ids.'
            if at_odds[at]
            else no_such_team(games, name)
        )
        raise InputError(f"{file}, line {rows['line'][row]}: {problem}")
    strangers, codes = distinct(one_spelling(spellings["name"].filter(unknown)))
    positions[unknown] = len(games.teams) + codes
    home, away = positions[spelled].T
    return rows.with_columns(home=home, away=away), pl.concat([games.teams, strangers])
