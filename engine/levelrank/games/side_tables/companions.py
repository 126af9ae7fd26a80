"""Files that lie beside a games file and complete it: its teams, and the starts of its seasons."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from levelrank.arrays import Floats
from levelrank.games.cleaning.names import tidy, tidy_ids
from levelrank.games.columns.dates import read_dates
from levelrank.games.columns.roles import Columns
from levelrank.games.side_tables.reader import read_table

ENDINGS = (".csv", ".csv.gz", ".parquet", ".txt", ".txt.gz")
SIDE_FILE = re.compile(r"(?i)teams|seasons\.")


def in_use(columns: Columns) -> dict[str, Path | None]:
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
    return games and _beside(games, _kaggle_names(games, "seasons"))


def _kaggle_names(games: Path, table: str) -> list[str]:
    """The men's and the women's files may share a folder."""
    own = games.name[0].lower() if re.match("[MW][A-Z]", games.name) else None
    return [start + table + end for start in ([own, ""] if own else ["", "m"]) for end in ENDINGS]


def _beside(games: Path, names: list[str]) -> Path | None:
    try:
        present = {path.name.lower(): path for path in games.parent.iterdir()}
    except (OSError, ValueError):
        return None
    own = games.name.lower()
    return next((present[name] for name in names if name in present and name != own), None)


def names_of(ids: pl.Series, columns: Columns) -> pl.Series:
    """An id that the teams file lacks stands in for its name."""
    if not (file := teams_file(columns.sheet.path)):
        return ids
    roles = {"id": ("team_id",), "name": ("team_name", "team", "school")}
    table = read_table(file, roles, required=tuple(roles), bare=tuple(roles))
    known = tidy_ids(table.text("id"))
    table.refuse(~known.is_first_distinct().to_numpy(), "id", ", as on an earlier line.")
    return ids.replace(known, tidy(table.text("name")))


def read_day_zero(path: Path, seasons: Floats) -> Floats:
    """The day from which Kaggle counts each of some seasons, or NaN."""
    table = read_table(path, {"season": (), "day_zero": ()}, required=("season", "day_zero"))
    dates = read_dates(table.raw("day_zero"))
    table.refuse(dates.unreadable, "day_zero", ", not a date.")
    days = dates.days if dates.rival is None else dates.rival  # Kaggle puts the month first
    starts = dict(zip(table.numbers("season").tolist(), days.to_physical(), strict=True))
    return np.array([starts.get(season) for season in seasons.tolist()], dtype=float)
