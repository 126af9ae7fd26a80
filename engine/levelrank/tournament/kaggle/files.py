"""The files of a DATA folder, in the layout of Kaggle's March Machine Learning Mania."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from levelrank.errors import InputError, counted
from levelrank.games.cleaning.names import match_teams
from levelrank.games.read import read_games
from levelrank.games.side_tables.companions import find_file, kaggle_names
from levelrank.games.side_tables.reader import read_table
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank.options import Options

PREFIXES = {"men": ("M", ""), "women": ("W",)}
STEMS = {
    "games": ("RegularSeasonCompactResults", "RegularSeasonDetailedResults"),
    "seeds": ("NCAATourneySeeds", "TourneySeeds"),
    "slots": ("NCAATourneySlots", "TourneySlots"),
    "results": ("NCAATourneyCompactResults", "NCAATourneyDetailedResults", "TourneyCompactResults"),
    "box_scores": ("RegularSeasonDetailedResults",),
    "secondary": ("SecondaryTourneyTeams",),
    "teams": ("Teams",),
    "seasons": ("Seasons",),
    "sagarin": ("sagarin",),
    "vegas": ("vegas",),
}
REQUIRED = ("games", "seeds", "slots")
SHARED = ("sagarin", "vegas")  # these need no prefix
BOX_SCORE = ("FGA", "FGM3", "FGA3", "FTM", "FTA", "Ast", "TO")


def find_files(folder: Path, league: str | None, needs_draws: bool = True) -> dict[str, Path]:
    """A folder's files by role. The men's are taken if it holds both and neither is asked for."""
    required = REQUIRED if needs_draws else ("games",)
    offers = {name: _files_of(folder, name) for name in ([league] if league else PREFIXES)}
    chosen = max(offers, key=lambda name: len(offers[name].keys() & required))
    files, prefix = offers[chosen], PREFIXES[chosen][0]
    if missing := [f"{prefix}{STEMS[role][0]}.csv" for role in required if role not in files]:
        raise InputError(
            f"{folder} has no {' or '.join(missing)}. A DATA folder needs Kaggle's results, seeds "
            "and slots. For any other knockout, give a games file and --bracket FILE."
        )
    return files


def leagues_in(folder: Path, chosen: str | None) -> list[str]:
    """The league that was asked for, or else each that has games in the folder."""
    if chosen:
        return [chosen]
    return [name for name in PREFIXES if "games" in _files_of(folder, name)] or ["men"]


def _files_of(folder: Path, league: str) -> dict[str, Path]:
    found = {}
    for role, stems in STEMS.items():
        prefixes = (*PREFIXES[league], "") if role in SHARED else PREFIXES[league]
        names = [name for stem in stems for name in kaggle_names(stem, prefixes)]
        if path := find_file(folder, names):
            found[role] = path
    return found


def read_regular_season(files: dict[str, Path]) -> Games:
    """The games, with home_FGA, away_FGA and so on where there are box scores."""
    games = read_games(files["games"], Options())
    if games.rows["season"].dtype != pl.Int64 or games.rows["season"].has_nulls():
        raise InputError(f"{files['games']} needs a Season column of years.")
    if games.rows["date"].has_nulls():
        games = _dated_by_day_number(games, files["games"])
    return _with_box_scores(games, files["box_scores"]) if "box_scores" in files else games


def read_tournament_games(path: Path | None) -> Games | None:
    """None before the first tournament, when the file is missing or has only its header."""
    if path is None or not len(read_table(path, {"season": ()}, ("season",))):
        return None
    return read_games(path, Options())


def _dated_by_day_number(games: Games, path: Path) -> Games:
    """Only the days between games matter, so any day zero will do, with seasons a year apart."""
    table = read_table(path, {"day_num": ()}, ("day_num",))
    days = table.numbers("day_num")[table.lines.searchsorted(games.rows["line"].to_numpy())]
    years = (games.rows["season"] - games.rows["season"].min()).to_numpy().clip(max=1000)
    dates = pl.Series("date", (365 * years + days.clip(-1000, 1000)).astype(np.int32)).cast(pl.Date)
    return replace(games, rows=games.rows.with_columns(dates))


def _with_box_scores(games: Games, path: Path) -> Games:
    """Box scores are matched to games by season, teams and score."""
    counts = ("score", *BOX_SCORE)
    roles = {side + name: () for side in "WL" for name in ("TeamID", *counts)} | {"season": ()}
    table = read_table(path, roles, tuple(roles))
    sides = {
        side: {"": match_teams(games, table.text(f"{side}TeamID")).astype(np.int32)}
        | {f"_{name}": table.numbers(side + name, allow_empty=True) for name in counts}
        for side in "WL"
    }
    season = {"season": table.numbers("season").astype(np.int64)}
    either_way = pl.concat(
        pl.DataFrame(
            season
            | {f"home{name}": column for name, column in sides[home].items()}
            | {f"away{name}": column for name, column in sides[away].items()}
        )
        for home, away in ("WL", "LW")
    )
    keys = ["season", "home", "away", "home_score", "away_score"]
    either_way = either_way.unique(keys, keep="first")
    rows = games.rows.join(either_way, keys, "left", maintain_order="left")
    notes = games.notes
    if (spare := len(table) - rows["home_FGA"].count()) > 0:
        finding = f"{path}: left out {counted(spare, 'box score')} that no game matches."
        notes += (Note("spare box scores", finding, spare),)
    return replace(games, rows=rows, notes=notes)
