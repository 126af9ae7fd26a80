"""The result of rating: one season or many, behind the same methods."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from levelrank.api.season import SeasonFit, playing, with_season
from levelrank.api.team_info import with_team_info
from levelrank.errors import InputError, examples
from levelrank.games.seasons import Season
from levelrank.games.side_tables.fixtures import read_fixtures
from levelrank.games.table import Games
from levelrank.inference.comparisons import comparison, prediction
from levelrank.inference.explanation import explanation
from levelrank.notes import Note, texts
from levelrank.options import Options
from levelrank.runtime.feedback import tell


class Fit:
    """Ratings, with all that follows from them.

    `table` has a row for each season and team, `summary["fits"]` an entry for each season, and
    `notes` says what was assumed, left out or flagged. Questions about one team or pairing are
    answered from the latest season, unless another is named.
    """

    def __init__(self, games: Games, seasons: Sequence[SeasonFit], options: Options) -> None:
        self.games = games
        self.seasons = {fit.season: fit for fit in seasons}
        self.options = options
        tables = [fit.table for fit in seasons]
        self.table, info_notes = with_team_info(pl.concat(tables, rechunk=True), games, options)
        own_notes = merged_notes((fit.season, fit.notes) for fit in seasons) + info_notes
        own_notes += options.idle_notes()
        tell(own_notes)
        self.records = [*games.notes, *own_notes]
        self.notes = texts(self.records)
        self.summary: dict[str, Any] = {
            "fits": [fit.summary for fit in seasons],
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return f"Fit({self.options.model})\n{self.table}"

    def compare(self, team: str, opponent: str, season: Season = None) -> pl.DataFrame:
        """Is `team` better than `opponent`, and by how much, at a neutral site?"""
        fit = self._season(season)
        pair = fit.numbers([team, opponent])
        if pair[0] == pair[1]:
            raise InputError(f'"{team}" and "{opponent}" are the same team. Name two teams.')
        table = comparison(fit.estimate, pair[:1], pair[1:], self.options.confidence)
        return with_season(table, fit.season)

    def predict(self, fixtures: Any, season: Season = None) -> pl.DataFrame:
        """Margins and chances for a table of games to come, or a list of (home, away) pairs."""
        fit = self._season(season)
        rows, notes = read_fixtures(fixtures, self.games, self.options)
        tell(notes)
        league = fit.estimate.league
        playing(league, rows.select("home", "away").to_numpy().ravel())
        table = prediction(fit.estimate, league.pairings(rows), self.options.confidence)
        return table.insert_column(0, rows["date"])

    def explain(self, team: str, season: Season = None) -> pl.DataFrame:
        """A team's games, and how each pulls its rating."""
        fit = self._season(season)
        return explanation(fit.estimate, int(fit.numbers([team])[0]))

    def residuals(self) -> pl.DataFrame:
        """Every game of every season against the fit, with blunders flagged."""
        tables = []
        for season, fit in self.seasons.items():
            tables.append(with_season(fit.residuals(self.options.confidence), season))
            if len(self.seasons) > 1:
                fit.estimate.release()
        return pl.concat(tables)

    def _season(self, season: Season) -> SeasonFit:
        fits = {str(key): fit for key, fit in self.seasons.items()}
        if season is None:
            return next(reversed(fits.values()))
        if str(season) not in fits:
            raise InputError(f"Season {season} was not fitted. These were: {examples(fits)}.")
        return fits[str(season)]


def merged_notes(notes: Iterable[tuple[Season, Sequence[Note]]]) -> list[Note]:
    """The seasons' notes, each said once, with the seasons that it is about."""
    listed = list(notes)
    about = defaultdict(list)
    for season, own in listed:
        for note in own:
            about[note].append(season)
    return [
        note
        if len(seasons) == len(listed)
        else note.about(f"Season{'s' * (len(seasons) > 1)} {examples(seasons)}")
        for note, seasons in about.items()
    ]
