"""A league's games in portions that stand alone, for programs that cache fits or send them away.

A portion's fit depends only on its own games, not on the files and lines that they came from or
on the other seasons. A `Directory` puts the real places back.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from levelrank.api.season import spans_seasons
from levelrank.games.cleaning.names import UNKNOWN, find_teams, match_teams
from levelrank.games.read import NoGamesError as NoGamesError
from levelrank.games.read import read_games
from levelrank.games.seasons import Season as Season
from levelrank.games.seasons import split_seasons as split_seasons
from levelrank.games.table import SIDES
from levelrank.games.table import Games as Games
from levelrank.inference.advice import few_games_notes, half_life_notes
from levelrank.notes import Note
from levelrank.options import Options, Scope

Frames = dict[str, pl.DataFrame]

# These choose the games or dress the table. A fit sees only their effect on its games.
NOT_FOR_FITS = Scope.READING | Scope.CHOOSING | Scope.TEAM_INFO | Scope.RUNNING
ANY_FILE = "the games"


def read_with_public_names(source: Any, options: Options, public: Callable[[str], str]) -> Games:
    """The games, with each file called by its `public` name from here on."""
    games = read_games(source, options)
    return replace(games, files=tuple(map(public, games.files)))


def advice_on(games: Games, seasons: Mapping[Season, Games], options: Options) -> list[Note]:
    """The notes that `rate` gives when a model is asked for more than it can give."""
    latest, own = list(seasons.items())[-1]
    teams = pl.concat([own.rows[side] for side in SIDES]).n_unique()
    few_games = few_games_notes(latest, teams, len(own.rows), options)
    return few_games + half_life_notes(games, list(seasons), options)


def anchored_teams(games: Games, options: Options) -> list[str]:
    """The teams of --anchor, as the tables spell them."""
    return games.teams.gather(find_teams(games, [name for name, _ in options.anchor])).to_list()


def options_for_fits(options: Options, games: Games) -> Options:
    """Only what a fit heeds, so that no other option makes it be done again."""
    kept = {each.name: getattr(options, each.name) for each in Options.within(~NOT_FOR_FITS)}
    values = (value for _, value in options.anchor)
    kept["anchor"] = tuple(zip(anchored_teams(games, options), values, strict=True))
    heeds_idle_days = options.half_life or spans_seasons(options)
    return Options(**kept, until=options.until if heeds_idle_days else None)


@dataclass(frozen=True)
class Portion:
    """The games of one season, or of several in turn, with teams numbered among themselves."""

    sizes: list[tuple[Season, int]]  # the games in each season
    rows: pl.DataFrame
    teams: pl.Series
    files: tuple[str, ...]

    @classmethod
    def of(cls, seasons: Mapping[Season, Games], anchors: Sequence[str]) -> "Portion":
        """The `anchors` stay known, whether they play or not."""
        games = next(iter(seasons.values()))
        rows = pl.concat((part.rows for part in seasons.values()), rechunk=True)
        sides = {side: rows[side].to_numpy() for side in SIDES}
        is_named = np.zeros(len(games.teams), dtype=bool)
        for teams in (*sides.values(), find_teams(games, anchors)):
            is_named[teams] = True
        number = np.cumsum(is_named, dtype=np.int32) - 1
        rows = rows.with_columns(pl.Series(side, number[teams]) for side, teams in sides.items())
        sizes = [(season, len(part.rows)) for season, part in seasons.items()]
        return cls(sizes, rows, games.teams.filter(is_named), games.files)

    def digest(self) -> str:
        """A hash that is equal for equal games, wherever they stand in the files."""
        rows = self.rows.drop("file", "line")
        digest = hashlib.sha256(repr((self.sizes, rows.schema, self.teams.to_list())).encode())
        digest.update(rows.hash_rows().to_numpy().tobytes())
        return digest.hexdigest()

    def by_position(self) -> "Portion":
        """With each game's position in the portion for its line."""
        rows = self.rows.with_columns(file=pl.lit(0, pl.Int32), line=pl.int_range(pl.len()))
        return replace(self, rows=rows, files=(ANY_FILE,))

    def seasons(self) -> dict[Season, Games]:
        starts = np.cumsum([0] + [size for _, size in self.sizes]).tolist()
        return {
            season: Games(self.rows.slice(start, size), self.teams, self.files)
            for (season, size), start in zip(self.sizes, starts, strict=False)
        }

    def stored(self) -> tuple[Any, Frames]:
        """As plain values and frames."""
        return [self.sizes, self.files], {"rows": self.rows, "teams": self.teams.to_frame()}

    @classmethod
    def restored(cls, about: Any, frames: Frames) -> "Portion":
        sizes, files = about
        teams = frames["teams"].to_series()
        return cls([(season, size) for season, size in sizes], frames["rows"], teams, tuple(files))


@dataclass(frozen=True)
class Directory:
    """A league's teams with their other spellings, and its games in the order of its seasons."""

    games: Games

    @classmethod
    def of(cls, seasons: Mapping[Season, Games]) -> "Directory":
        rows = pl.concat(part.rows for part in seasons.values())
        return cls(replace(next(iter(seasons.values())), rows=rows))

    def results(self) -> pl.DataFrame:
        """What tells one game from another: its season, date, teams and scores."""
        rows, teams = self.games.rows, self.games.teams
        named = [teams.gather(rows[side]).alias(side) for side in SIDES]
        season = pl.col("season").cast(pl.String)
        return rows.select(season, "date", *named, "home_score", "away_score")

    def with_lines(self, note: Note, first_row: int) -> Note:
        """A note on the portion that starts at `first_row`, with real places for its positions."""
        if not note.places:
            return note
        rows = self.games.rows[[first_row + place.line for place in note.places]]
        return replace(note, places=self.games.places(rows))

    def with_line_columns(self, table: pl.DataFrame, first_row: int) -> pl.DataFrame:
        """As `with_lines`, for a table of games, which gains the column `file`."""
        places = self.games.rows.select("file", "line")[table["line"] + first_row]
        files = pl.Series("file", self.games.files).gather(places["file"])
        return table.with_columns(files, places["line"])

    def current_names(self, names: pl.Series) -> pl.Series:
        """What teams are called now, if an alias or a commoner spelling has renamed them."""
        positions = match_teams(self.games, names)
        current = self.games.teams.gather(positions.clip(0)).alias(names.name)
        return current.zip_with(pl.Series(positions != UNKNOWN), names)

    def stored(self) -> tuple[Any, Frames]:
        games = self.games
        teams = games.teams.to_frame()
        return games.files, {"rows": games.rows, "teams": teams, "spellings": games.spellings}

    @classmethod
    def restored(cls, about: Any, frames: Frames) -> "Directory":
        teams = frames["teams"].to_series()
        return cls(Games(frames["rows"], teams, tuple(about), spellings=frames["spellings"]))
