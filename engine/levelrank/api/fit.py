"""The result of rating: one season or many, behind the same methods."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from levelrank.api.display import as_html, as_text, plot_ratings
from levelrank.api.season import SeasonFit, table_of_seasons, with_season
from levelrank.api.summary_table import SummaryTable
from levelrank.api.team_info import with_team_info
from levelrank.arrays import Floats, Ints
from levelrank.errors import InputError, examples
from levelrank.games.seasons import Season
from levelrank.games.side_tables.fixtures import read_fixtures
from levelrank.games.table import Games
from levelrank.inference.advice import few_games_notes, half_life_notes
from levelrank.inference.comparisons import comparison
from levelrank.inference.contrasts import contrast_table, covariance_block, sampled_ratings
from levelrank.inference.explanation import explanation
from levelrank.inference.prediction import prediction
from levelrank.notes import Note, texts
from levelrank.options import Options
from levelrank.options.kinds import Count, Whole, checked
from levelrank.runtime.feedback import tell

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
        self.table, info_notes = with_team_info(table_of_seasons(seasons), games, options)
        latest = seasons[-1].summary
        own_notes = few_games_notes(latest["season"], latest["teams"], latest["games"], options)
        own_notes += merged_notes((fit.season, fit.notes) for fit in seasons) + info_notes
        own_notes += half_life_notes(games, list(self.seasons), options) + options.idle_notes()
        tell(own_notes)
        self.records = [*games.notes, *own_notes]
        self.notes = texts(self.records)
        self.summary: dict[str, Any] = {
            "fits": [fit.summary for fit in seasons],
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return as_text(self._season(None), len(self.seasons), len(self.notes))

    def _repr_html_(self) -> str:
        return as_html(self._season(None), len(self.seasons), len(self.notes))

    def compare(self, team: str, opponent: str, season: Season = None) -> pl.DataFrame:
        """Is `team` better than `opponent`, and by how much, at a neutral site?

        One row: `margin` with its `se`, `low` and `high`, `t`, `p_value` and `win_probability`.

        Examples
        --------
        >>> fit = levelrank.rate(levelrank.simulate(12, seed=1))
        >>> fit.compare("Sim 01", "Sim 02").select("team", "opponent").row(0)
        ('Sim 01', 'Sim 02')
        """
        fit = self._season(season)
        pair = fit.numbers([team, opponent])
        if pair[0] == pair[1]:
            raise InputError(f'"{team}" and "{opponent}" are the same team. Name two teams.')
        table = comparison(fit.estimate, pair[:1], pair[1:], self.options.confidence)
        return with_season(table, fit.season)

    def predict(self, fixtures: Any, season: Season = None) -> SummaryTable:
        """Margins and chances for a table of games to come, or a list of (home, away) pairs.

        A row for each fixture, from the home side's view, in real points even under a cap. It is
        empty where there is no forecast, and the table's `summary["notes"]` says why.

        Examples
        --------
        >>> fit = levelrank.rate(levelrank.simulate(12, seed=1))
        >>> fit.predict([("Sim 01", "Sim 02"), ("Sim 03", "Sim 01")])["home"].to_list()
        ['Sim 01', 'Sim 03']
        """
        fit = self._season(season)
        rows, notes = read_fixtures(fixtures, self.games, self.options, keep_unknown=True)
        table, unanswered = prediction(fit.estimate, rows, self.options.confidence)
        notes += unanswered
        tell(notes)
        return SummaryTable.of(table, {"fits": [fit.summary], "notes": self.notes + texts(notes)})

    def explain(self, team: str, season: Season = None) -> pl.DataFrame:
        """A team's games, and how each pulls its rating. The pulls add up to zero.

        Examples
        --------
        >>> fit = levelrank.rate(levelrank.simulate(12, seed=1))
        >>> abs(fit.explain("Sim 01")["pull"].sum()) < 1e-9
        True
        """
        fit = self._season(season)
        return explanation(fit.estimate, int(fit.numbers([team])[0]))

    def residuals(self) -> pl.DataFrame:
        """Every game of every season against the fit, with blunders flagged.

        Examples
        --------
        >>> fit = levelrank.rate(levelrank.simulate(12, seed=1))
        >>> fit.residuals()["flagged"].sum()
        0
        """
        tables = []
        for season, fit in self.seasons.items():
            tables.append(with_season(fit.residuals(self.options.confidence), season))
            if len(self.seasons) > 1:
                fit.estimate.release()
        return pl.concat(tables)

    def covariance(self, teams: Sequence[str], season: Season = None) -> pl.DataFrame:
        """The covariance of some teams' ratings, whose diagonal is the square of their `se`.

        It has a column for each team, and its rows are in the same order.

        Examples
        --------
        >>> fit = levelrank.rate(levelrank.simulate(12, seed=1))
        >>> variance = fit.covariance(["Sim 01", "Sim 02"])[0, "Sim 01"]
        >>> round(variance**0.5 / fit.table.filter(team="Sim 01")["se"].item(), 9)
        1.0
        """
        fit = self._season(season)
        numbers = fit.distinct_numbers(teams)
        return _by_team(covariance_block(fit.estimate, numbers), fit, numbers)

    def contrast(self, weights: Mapping[str, float], season: Season = None) -> pl.DataFrame:
        """A weighted sum of ratings, such as one conference's mean less another's.

        One row: `estimate` with its `se`, `low` and `high`, and `t` and `p_value` for the claim
        that it is zero. Unless the weights add up to zero, it is relative to the table's datum.

        Examples
        --------
        >>> fit = levelrank.rate(levelrank.simulate(12, seed=1))
        >>> row = fit.contrast({"Sim 01": 0.5, "Sim 02": 0.5, "Sim 03": -1}).row(0, named=True)
        >>> row["low"] < row["estimate"] < row["high"]
        True
        """
        fit = self._season(season)
        if not isinstance(weights, Mapping) or not all(map(_is_finite, weights.values())):
            raise InputError('Give a number for each team, as in {"A": 1, "B": -1}.')
        by_team = np.zeros(fit.estimate.league.size)
        by_team[fit.distinct_numbers(weights)] = list(weights.values())
        table = contrast_table(fit.estimate, by_team, self.options.confidence)
        return with_season(table, fit.season)

    def sample(
        self, n: int, teams: Sequence[str] | None = None, season: Season = None, seed: int = 0
    ) -> pl.DataFrame:
        """Draw all the ratings together `n` times, normally, with their exact covariance.

        It has a row for each draw, and a column for each of `teams`, or each team of the table.

        Examples
        --------
        >>> fit = levelrank.rate(levelrank.simulate(12, seed=1))
        >>> draws = fit.sample(1000)
        >>> draws.shape
        (1000, 12)
        >>> chance_of_being_better = (draws["Sim 01"] > draws["Sim 02"]).mean()
        """
        fit = self._season(season)
        numbers = fit.distinct_numbers(fit.table["team"] if teams is None else teams)
        random = np.random.default_rng(checked("seed", seed, Whole))
        draws = sampled_ratings(fit.estimate, numbers, random, checked("n", n, Count))
        return _by_team(draws.T, fit, numbers)

    def plot(
        self, teams: Sequence[str] | int = 25, season: Season = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw ratings with their intervals, for some teams or for so many from the top.

        It needs Matplotlib, which is the extra `plot`. It gives the axes, which are `ax` if given.

        Examples
        --------
        >>> fit = levelrank.rate(levelrank.simulate(12, seed=1))
        >>> len(fit.plot(5).get_yticks())
        5
        """
        fit = self._season(season)
        if isinstance(teams, Iterable):
            names = fit.estimate.league.teams.gather(fit.distinct_numbers(teams))
            rows = fit.table.filter(pl.col("team").is_in(names.implode()))
        else:
            rows = fit.table.head(checked("teams", teams, Count))
        return plot_ratings(fit, rows, self.options.confidence, ax)

    def _season(self, season: Season) -> SeasonFit:
        fits = {str(key): fit for key, fit in self.seasons.items()}
        if season is None:
            return next(reversed(fits.values()))
        if str(season) not in fits:
            raise InputError(f"Season {season} was not fitted. These were: {examples(fits)}.")
        return fits[str(season)]


def _by_team(values: Floats, fit: SeasonFit, numbers: Ints) -> pl.DataFrame:
    names = fit.estimate.league.teams.gather(numbers).to_list()
    return pl.DataFrame(values, names, orient="row", nan_to_null=True)


def _is_finite(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def merged_notes(notes: Iterable[tuple[Season, Sequence[Note]]]) -> list[Note]:
    """The seasons' notes, each said once, with the seasons that it is about."""
    listed = list(notes)
    about = defaultdict(list)
    for season, own in listed:
        for note in own:
            about[note].append(season)
    merged = []
    for note, seasons in about.items():
        subject = f"{'Seasons' if len(seasons) > 1 else 'Season'} {examples(seasons)}"
        merged.append(note if len(seasons) == len(listed) else note.about(subject))
    return merged
