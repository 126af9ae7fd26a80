"""Files that lie beside a games file and complete it: its teams, and the starts of its seasons."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from levelrank.arrays import Floats
from levelrank.games.columns.dates import date_series, read_dates
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.listing import Listing
from levelrank.games.formats.cells import distinct, numbers
from levelrank.games.formats.spelling import tidy, tidy_ids
from levelrank.games.side_tables.reader import read_table

ENDINGS = (".csv", ".csv.gz", ".parquet", ".txt", ".txt.gz")
LONGEST_DAY_NUMBER = 1000


def in_use(columns: GameColumns) -> dict[str, Path | None]:
    """What a sheet lacks, and the file that has it, if there is one."""
    needs = {
        "names": (columns.lacks_names, teams_file),
        "dates": (columns.counts_days, seasons_file),
    }
    return {what: find(columns.sheet.path) for what, (lacks, find) in needs.items() if lacks}


def teams_file(games: Path | None) -> Path | None:
    """Massey's 2019teams.txt for 2019games.txt, or Kaggle's MTeams.csv, WTeams.csv or Teams.csv."""
    if games is None:
        return None
    twin = re.sub("games(?!.*games)", "teams", games.name.lower())
    return _beside(games, [twin, twin.removesuffix(".gz"), *_kaggle_names(games, "teams")])


def seasons_file(games: Path | None) -> Path | None:
    """Kaggle's MSeasons.csv, WSeasons.csv or Seasons.csv."""
    if games is None:
        return None
    return _beside(games, _kaggle_names(games, "seasons"))


def kaggle_names(stem: str, prefixes: Iterable[str]) -> list[str]:
    """The names that one of Kaggle's tables may have, such as MTeams.csv."""
    return [prefix + stem + ending for prefix in prefixes for ending in ENDINGS]


def find_file(folder: Path, names: Iterable[str]) -> Path | None:
    """The first of some names that is in a folder, in any letter case."""
    try:
        present = {path.name.lower(): path for path in folder.iterdir()}
    except (OSError, ValueError):
        return None
    return next((present[name.lower()] for name in names if name.lower() in present), None)


def _kaggle_names(games: Path, table: str) -> list[str]:
    """The men's and the women's files may share a folder."""
    own = games.name[0] if re.match("[MW][A-Z]", games.name) else None
    return kaggle_names(table, [own, ""] if own else ["", "M"])


def _beside(games: Path, names: list[str]) -> Path | None:
    return find_file(games.parent, (name for name in names if name.lower() != games.name.lower()))


def with_names(listing: Listing, columns: GameColumns) -> Listing:
    """Name the teams that a sheet only numbers. An id that has no name stands in for one."""
    if not columns.lacks_names:
        return listing
    spellings = listing.spellings
    if file := teams_file(columns.sheet.path):
        roles = {"id": ("team_id",), "name": ("team_name", "team", "school")}
        table = read_table(file, roles, required=tuple(roles), bare=tuple(roles))
        known = tidy_ids(table.text("id"))
        table.refuse(~known.is_first_distinct().to_numpy(), "id", ", as on an earlier line.")
        names = spellings["id"].replace(known, tidy(table.text("name")))
        spellings = spellings.with_columns(name=names)
    if columns.sheet.format_name:  # Massey numbers the teams anew in every file
        spellings = spellings.drop("id")
    return listing._replace(spellings=spellings)


def with_dates(columns: GameColumns) -> GameColumns:
    """Kaggle counts days from a start that each season has in a file of its own."""
    if not (columns.counts_days and (file := seasons_file(columns.sheet.path))):
        return columns
    seasons, codes = distinct(columns["season"])
    days = read_day_zero(file, numbers(seasons)[0])[codes]
    days += np.clip(numbers(columns["day_number"])[0], -LONGEST_DAY_NUMBER, LONGEST_DAY_NUMBER)
    return columns.with_role("date", date_series(days), "date")


def read_day_zero(path: Path, seasons: Floats) -> Floats:
    """The day from which Kaggle counts each of some seasons, or NaN."""
    table = read_table(path, {"season": (), "day_zero": ()}, required=("season", "day_zero"))
    dates = read_dates(table.raw("day_zero"))
    table.refuse(dates.unreadable, "day_zero", ", not a date.")
    days = dates.days if dates.rival is None else dates.rival  # Kaggle puts the month first
    starts = dict(zip(table.numbers("season").tolist(), days.to_physical(), strict=True))
    return np.array([starts.get(season) for season in seasons.tolist()], dtype=float)
