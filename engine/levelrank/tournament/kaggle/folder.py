"""A DATA folder as seasons and tournaments, each built when it is first asked for."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from levelrank.arrays import Floats, Ints
from levelrank.errors import examples
from levelrank.games.seasons import split_seasons
from levelrank.games.table import Games
from levelrank.options import Options
from levelrank.tournament.bracket.results import Played, played_in
from levelrank.tournament.bracket.tree import Bracket
from levelrank.tournament.kaggle import files as kaggle
from levelrank.tournament.kaggle.draws import Draws
from levelrank.tournament.kaggle.rating_tables import read_team_values
from levelrank.tournament.kaggle.season import MissingDataError, RegularSeason


@dataclass
class Event:
    """One season's tournament. Its results are looked at only to train on it or to score it."""

    season: int
    bracket: Bracket
    results: Games | None
    values: dict[object, Floats] = field(default_factory=dict)  # by predictor, once worked out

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
        return self.bracket.through_after(self.played.winner, self.played.loser, source)

    @property
    def is_finished(self) -> bool:
        return bool(self.through.max() == self.bracket.rounds)


class Folder:
    def __init__(self, path: Path, league: str | None, options: Options, needs_draws: bool) -> None:
        self.path = path
        self.files = kaggle.find_files(path, league, needs_draws)
        self.games = kaggle.read_regular_season(self.files)
        self.seasons = {
            int(season or 0): RegularSeason(games, options)
            for season, games in split_seasons(self.games, Options()).items()
        }
        results = kaggle.read_tournament_games(self.files.get("results"))
        self.results = split_seasons(results, Options()) if results else {}
        self.notes = [*self.games.notes, *(results.notes if results else ())]
        seeds, slots = self.files.get("seeds"), self.files.get("slots")
        self.draws = Draws(seeds, slots, self.games) if seeds and slots else None
        self.tournaments = self.draws.seasons if self.draws else []
        self.sagarin: dict[int, Floats] = {}
        if "sagarin" in self.files:
            self.sagarin, notes = read_team_values(self.files["sagarin"], None, self.games)
            self.notes += notes if self.sagarin else []  # else it is the other league's
        self.dynamic_ratings: dict[int, Floats | str] = {}  # by season; or why there are none
        self._events: dict[int, Event] = {}

    def regular(self, season: int) -> RegularSeason:
        if season not in self.seasons:
            seeded = "has seeds but no" if season in self.tournaments else "has no"
            raise MissingDataError(
                f"season {season} {seeded} games in {self.files['games'].name}, which covers "
                f"{min(self.seasons)} to {max(self.seasons)}."
            )
        return self.seasons[season]

    def tournaments_before(self, season: int) -> list[int]:
        return [year for year in self.tournaments if year < season]

    def event(self, season: int) -> Event:
        if self.draws is None:
            raise MissingDataError("there are no files of seeds and slots.")
        if season not in self._events:
            bracket = self.draws.bracket(season)
            self._events[season] = Event(season, bracket, self.results.get(season))
        return self._events[season]
