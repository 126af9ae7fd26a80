"""A season's standings, coming games and projection, from one reading and one fit of its games."""

from dataclasses import replace
from typing import Any

import polars as pl

from levelrank.api.fit import Fit
from levelrank.api.project import projection_of
from levelrank.api.season import fit_seasons, seasons_up_to, spans_seasons
from levelrank.api.standings import standings_of
from levelrank.api.summary_table import SummaryTable
from levelrank.games.read import read_schedule
from levelrank.games.seasons import split_seasons
from levelrank.games.side_tables.fixtures import read_fixtures
from levelrank.inference.prediction import prediction
from levelrank.options import Options
from levelrank.options.season import ProjectOptions, StandingsOptions
from levelrank.runtime.feedback import tell
from levelrank.season.remaining import with_fixtures
from levelrank.season.so_far import in_playing_order, played_by, season_so_far


class Outlook:
    """The season under way. Under --until, later games are taken as still to play."""

    def __init__(self, source: Any, options: Options) -> None:
        self.options = replace(options, no_se=False, rank_range=False)
        self.schedule = read_schedule(source, options)
        self._fits: dict[str, Fit] = {}

    def standings(self, model: str, rules: StandingsOptions) -> SummaryTable:
        return standings_of(self.schedule, self._under(model), rules)

    def projection(self, model: str, rules: ProjectOptions) -> SummaryTable:
        return projection_of(self.schedule, self._under(model), rules, self._fits.get(model))

    def predictions(self, model: str, fixtures: Any = None) -> SummaryTable:
        """`predict` for the coming games: those of `fixtures`, or else the unplayed rows."""
        options = self._under(model)
        [fit] = self._fit(options).seasons.values()
        rows = self._coming_games(fixtures, options)
        table, notes = prediction(fit.estimate, rows, options.confidence)
        tell(notes)
        return SummaryTable.of(table, {"model": model})

    def _under(self, model: str) -> Options:
        return replace(self.options, model=model)

    def _fit(self, options: Options) -> Fit:
        """Fit the latest season that has games. The fit is kept for the projection."""
        games = self.schedule.played
        last, own = list(split_seasons(games, options).items())[-1]
        seasons = seasons_up_to(last, games, options) if spans_seasons(options) else {last: own}
        self._fits[options.model] = Fit(games, fit_seasons(seasons, options, [last]), options)
        return self._fits[options.model]

    def _coming_games(self, fixtures: Any, options: Options) -> pl.DataFrame:
        """The games to come, playoffs too, but none whose day has passed without a result."""
        listed = self.schedule.listed
        so_far = season_so_far(listed, options, None, looks_ahead=fixtures is None)
        is_played = played_by(options.until)
        so_far = replace(so_far, played=so_far.games.rows.filter(is_played))
        if fixtures is None:
            rows = in_playing_order(so_far.games.rows.filter(~is_played))
            names = (listed.teams.gather(rows[s]).alias(f"{s}_name") for s in ("home", "away"))
            rows = rows.with_columns(names)
        else:
            rows, notes = read_fixtures(
                fixtures, listed, options, each_once=True, keep_unknown=True
            )
            rows = with_fixtures(so_far, rows, None).left
            tell(notes)
        last_day = listed.rows.filter(is_played)["date"].max()
        return rows.filter((pl.col("date") >= pl.lit(last_day, pl.Date)).fill_null(True))
