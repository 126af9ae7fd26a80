"""A DATA folder as seasons and tournaments, each built when it is first asked for."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from levelrank.arrays import Floats, Ints
from levelrank.errors import examples
from levelrank.games.names import UNKNOWN, match_teams
from levelrank.games.seasons import split_seasons
from levelrank.games.table import Games
from levelrank.games.tables import TEAM_HEADINGS, read_table
from levelrank.options import Options
from levelrank.tournament import kaggle
from levelrank.tournament.bracket import Bracket, Entrant
from levelrank.tournament.bracket_files import Played, played_in, slotted_bracket
from levelrank.tournament.rating_tables import read_team_values
from levelrank.tournament.season import MissingDataError, RegularSeason


@dataclass
class Event:
    """One season's tournament. Its results are looked at only to train on it or to score it."""

    season: int
    bracket: Bracket
    results: Games | None
    values: dict[str, Floats] = field(default_factory=dict)  # of the predictors worked out so far

    @cached_property
    def played(self) -> Played:
        if self.results is None:
            raise MissingDataError("the tournament has no results.")
        return played_in(self.bracket, self.results)

    @cached_property
    def games(self) -> Played:
        """The games after the play-ins: those that are trained on and scored."""
        games = self.played.from_round(1)
        if not len(games.round):
            raise MissingDataError("the tournament has no results after its play-ins.")
        return games

    @cached_property
    def through(self) -> Ints:
        files = self.results.files if self.results else ()
        source = f"{examples(files)}, season {self.season}"
        return self.bracket.after(self.played.winner, self.played.loser, source)


class Folder:
    def __init__(self, path: Path, league: str | None, options: Options) -> None:
        self.path = path
        self.files = kaggle.find_files(path, league)
        self.games = kaggle.read_regular_season(self.files)
        self.seasons = {
            int(season or 0): RegularSeason(games, options)
            for season, games in split_seasons(self.games, Options()).items()
        }
        results = kaggle.read_tournament_games(self.files.get("results"))
        self.results = split_seasons(results, Options()) if results else {}
        self.notes = [*self.games.notes, *(results.notes[1:] if results else ())]

        roles = {"season": (), "seed": (), "team": ("team_id", *TEAM_HEADINGS)}
        self._seeds = read_table(self.files["seeds"], roles, tuple(roles))
        ids = self._seeds.text("team")
        positions = match_teams(self.games, ids)
        names = self.games.teams.gather(positions).zip_with(pl.Series(positions != UNKNOWN), ids)
        self._entrants = pl.DataFrame([self._seeds.text("seed"), names.rename("name"), ids])
        self._entrants = self._entrants.with_columns(position=positions).with_row_index()
        self._seed_seasons = self._seeds.numbers("season")
        self.tournaments = sorted({int(season) for season in self._seed_seasons})

        columns = ("slot", "strong_seed", "weak_seed")
        self._slots = read_table(
            self.files["slots"], dict.fromkeys(("season", *columns), ()), columns
        )
        # Kaggle's older women's file has one set of slots for all seasons.
        self._slot_seasons = self._slots.numbers("season") if "season" in self._slots else None
        self._events: dict[int, Event] = {}
        self.table_names: set[str] = set()

    @cached_property
    def sagarin(self) -> dict[int, Floats]:
        path = self.files.get("sagarin")
        return read_team_values(path, None, self.games, self.notes) if path else {}

    def regular(self, season: int) -> RegularSeason:
        if season not in self.seasons:
            seeded = "has seeds but no" if season in self.tournaments else "has no"
            raise MissingDataError(
                f"season {season} {seeded} games in {self.files['games'].name}, which covers "
                f"{min(self.seasons)} to {max(self.seasons)}."
            )
        return self.seasons[season]

    def event(self, season: int) -> Event:
        if season not in self._events:
            seeded = self._seeded(season)
            slots = self._slots
            if self._slot_seasons is not None:
                slots = slots.keep(self._slot_seasons == season)
            if not len(slots):
                raise MissingDataError(f"{self.files['slots'].name} has no slots for {season}.")
            bracket = slotted_bracket(slots, seeded)
            self._events[season] = Event(season, bracket, self.results.get(season))
        return self._events[season]

    def _seeded(self, season: int) -> dict[str, Entrant]:
        """The entrants by their codes, such as W01 and X16a."""
        if season not in self.tournaments:
            known = examples(reversed(self.tournaments))
            raise MissingDataError(f"{self.files['seeds'].name} has no {season}, only {known}.")
        seeded: dict[str, Entrant] = {}
        keys = set()
        for row, code, name, key, position in self._entrants.filter(
            self._seed_seasons == season
        ).rows():
            seed = re.search(r"[1-9]\d{0,5}", code)
            if not seed:
                raise self._seeds.error(row, f'the seed "{code}" needs a number, as in W01.')
            if code in seeded or key in keys:
                twice = f"seed {code}" if code in seeded else f"{name}, as {code},"
                raise self._seeds.error(row, f"{twice} stands twice in {season}. Keep one.")
            seeded[code] = Entrant(name, key, int(seed[0]), position)
            keys.add(key)
        return seeded
