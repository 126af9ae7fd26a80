"""Files that lie beside a games file and complete it: its teams, and the starts of its seasons."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from levelrank.arrays import Floats
from levelrank.games.dates import read_dates
from levelrank.games.names import tidy, tidy_ids
from levelrank.games.sources import STDIN
from levelrank.games.tables import read_table

ENDINGS = (".csv", ".csv.gz", ".parquet", ".txt", ".txt.gz")


def teams_file(games: Path) -> Path | None:
    """Massey's 2019teams.txt for 2019games.txt, or Kaggle's MTeams.csv, WTeams.csv or Teams.csv."""
    twin = re.sub("(?i)games(?!.*games)", "teams", games.name)
    return _beside(games, [twin, *_kaggle_names(games, "teams")])


def seasons_file(games: Path) -> Path | None:
    return _beside(games, _kaggle_names(games, "seasons"))


def _kaggle_names(games: Path, table: str) -> list[str]:
    prefix = games.name[:1] if re.match("[MW][A-Z]", games.name) else None
    return [start + table + end for start in (prefix or "", "", "m", "w") for end in ENDINGS]


def _beside(games: Path, names: list[str]) -> Path | None:
    if games == STDIN:
        return None
    for name in names:
        if name.lower() != games.name.lower():
            for path in sorted(games.parent.glob(_literal(name), case_sensitive=False)):
                return path
    return None


def _literal(name: str) -> str:
    return re.sub(r"([*?\[])", r"[\1]", name)


def read_team_names(path: Path) -> pl.DataFrame:
    """The id and name of each team."""
    roles = {"id": ("team_id",), "name": ("team_name", "team", "school")}
    table = read_table(path, roles, required=("id", "name"), bare=("id", "name"))
    ids = tidy_ids(table.text("id"))
    table.refuse(~ids.is_first_distinct().to_numpy(), "id", ", as on an earlier line.")
    return pl.DataFrame([ids, tidy(table.text("name"))])


def read_day_zero(path: Path, seasons: Floats) -> Floats:
    """The day from which Kaggle counts each of some seasons, or NaN."""
    table = read_table(path, {"season": (), "day_zero": ()}, required=("season", "day_zero"))
    dates = read_dates(table.raw("day_zero"))
    table.refuse(dates.unreadable, "day_zero", ", not a date.")
    days = dates.days if dates.rival is None else dates.rival  # Kaggle puts the month first
    starts = dict(zip(table.numbers("season").tolist(), days.to_physical(), strict=True))
    return np.array([starts.get(season) for season in seasons.tolist()], dtype=float)
