"""A user's table of season, team and value."""

from os.path import isfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from levelrank.arrays import Floats
from levelrank.errors import InputError, counted, examples
from levelrank.games.cleaning.names import UNKNOWN, match_teams
from levelrank.games.side_tables.reader import TEAM_HEADINGS, read_table
from levelrank.games.table import Games
from levelrank.notes import Note


def locate_table(text: str, folder: Path) -> tuple[Path, str | None] | None:
    """The file and column that FILE[:COLUMN] names. The file is here, or else in the folder."""
    file, _, column = text.rpartition(":")
    for name, chosen in [(text, None), (file, column)]:
        for path in (Path(name), folder / name):
            if isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
                return path, chosen
    return None


def read_team_values(
    source: Any, column: str | None, games: Games
) -> tuple[dict[int, Floats], list[Note]]:
    """For each season, a value or NaN for each of `games.teams`; and notes."""
    value, notes = column or "value", []
    roles = {"season": ("year",), "team": ("team_id", *TEAM_HEADINGS)}
    if value in roles:
        raise InputError(f'{source}: "{value}" cannot be the column of values. Name another.')
    headings = roles | {value: () if column else ("rating",)}
    table = read_table(source, headings, tuple(headings if column else roles), "the ratings")
    if value not in table:
        if not table.others:
            raise InputError(f"{table.name} needs a column of values beside season and team.")
        value = table.others[0]
        if len(table.others) > 1:
            notes.append(
                Note(
                    "column chosen",
                    f"{table.name}: used the column {value}.",
                    advice="Name another as FILE:COLUMN.",
                )
            )

    names = table.text("team")
    positions = match_teams(games, names)
    if len(strangers := names.filter(positions == UNKNOWN).unique(maintain_order=True)):
        listed = f"{counted(len(strangers), 'team')} ({examples(strangers)})"
        notes.append(
            Note("listed without games", f"{table.name}: left out {listed} with no games.")
        )
    table, positions = table.keep(positions != UNKNOWN), positions[positions != UNKNOWN]
    seasons, row = np.unique(table.numbers("season"), return_inverse=True)
    repeated = ~pl.Series(row * len(games.teams) + positions).is_first_distinct().to_numpy()
    table.refuse(repeated, "team", ", which already has a row in that season. Keep one.")
    values = np.full((len(seasons), len(games.teams)), np.nan)
    values[row, positions] = table.numbers(value, allow_empty=True)
    return dict(zip(map(int, seasons), values, strict=True)), notes
