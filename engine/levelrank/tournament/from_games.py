"""A tournament's outlook from a rating model's fit to a games file, and a list of the teams."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import FitError, InputError, examples
from levelrank.games.seasons import Season
from levelrank.inference.comparisons import linked_edges
from levelrank.inference.prediction import in_season
from levelrank.models.estimate import Estimate
from levelrank.models.pairings import Pairings
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.options.forecasts import forecast_model
from levelrank.options.kinds import ModelName, checked
from levelrank.options.ratings import idle_note
from levelrank.options.tournaments import FieldOptions
from levelrank.tournament.bracket.files import read_bracket_list
from levelrank.tournament.bracket.odds import as_square, with_known_results
from levelrank.tournament.bracket.results import read_results
from levelrank.tournament.bracket.series import (
    AWAY,
    HOME,
    NEUTRAL,
    Series,
    series_by_round,
    series_notes,
)
from levelrank.tournament.bracket.tree import Bracket
from levelrank.tournament.outlook import Outlook


def rating_options(options: FieldOptions, ratings: Options) -> Options:
    """The options of the fit, with the model and season that the tournament's own name."""
    if options.predictors or options.league:
        raise InputError("--predictors and --league are for a DATA folder, not for a games file.")
    named = checked("model", options.model[0], ModelName) if options.model else None
    return forecast_model(replace(ratings, season=options.season), named)


def games_outlook(
    season: Season,
    summary: dict[str, Any],
    estimate: Estimate,
    options: FieldOptions,
    ratings: Options,
) -> Outlook:
    """The chances in --bracket under an estimate, which comes with its `season` and `summary`."""
    bracket, bracket_notes = read_bracket_list(options.bracket, estimate.league.games)
    _require_ratings(estimate, bracket, season)
    series = series_by_round(bracket, options)
    reading = Options(aliases=ratings.aliases)
    known, under_way, result_notes = read_results(options.results, bracket, series, season, reading)

    first, second = np.triu_indices(bracket.size, 1)
    games = _SingleGames(estimate, bracket.positions[first], bracket.positions[second])
    rounds = bracket.meeting[first, second]

    def first_wins(round_: int, pairs: Bools, won: int = 0, lost: int = 0) -> Floats:
        played_as = series[round_]
        hosting = played_as.hosting(bracket.seeds[first[pairs]], bracket.seeds[second[pairs]])
        shared = games.at(HOME if played_as.has_host else NEUTRAL).shared_variance[pairs]
        return played_as.first_wins_with_error(
            lambda site: games.at(site).chance[pairs], shared, hosting, won, lost
        )

    from_start = np.empty(len(first))
    for round_ in np.unique(rounds).tolist():
        from_start[rounds == round_] = first_wins(round_, rounds == round_)
    from_now = from_start.copy()
    for one, other, won, lost in under_way:
        pair = (first == one) & (second == other)
        from_now[pair] = first_wins(bracket.meeting[one, other], pair, won, lost)
    notes = [
        *bracket_notes,
        *series_notes(bracket, series, options),
        *_idle_options(estimate, series, ratings),
        *result_notes,
    ]
    chances = with_known_results(bracket, as_square(bracket.size, from_now), known)
    return Outlook(
        season, bracket, known, as_square(bracket.size, from_start), chances, summary, notes
    )


class _Game(NamedTuple):
    chance: Floats
    shared_variance: Floats


class _SingleGames:
    """One game between each of some pairs. A site is worked out when it is first asked for."""

    def __init__(self, estimate: Estimate, first: Ints, second: Ints) -> None:
        self._estimate, self._first, self._second = estimate, first, second
        self._by_site: dict[int, _Game] = {}

    def at(self, site: int) -> _Game:
        if site not in self._by_site:
            estimate, sides = self._estimate, (self._first, self._second)
            home, away = sides[::-1] if site == AWAY else sides
            edges = linked_edges(estimate, _pairings(estimate, home, away, site != NEUTRAL))
            chance = estimate.outcomes.win_chance(edges)
            if np.isnan(chance).any():
                raise FitError(
                    f"{examples(estimate.league.games.files)}: the games are too few to show how "
                    "much results vary. Add games, or use --model dynamic."
                )
            chance = 1 - chance if site == AWAY else chance
            self._by_site[site] = _Game(chance, estimate.outcomes.shared_variance(edges))
        return self._by_site[site]


def _pairings(estimate: Estimate, home: Ints, away: Ints, at_home: bool) -> Pairings:
    """Undated games between teams given by their positions in `Games.teams`."""
    rows = pl.DataFrame({"home": home, "away": away})
    return estimate.league.pairings(rows.with_columns(at_home=at_home, date=pl.lit(None, pl.Date)))


def _require_ratings(estimate: Estimate, bracket: Bracket, season: Season) -> None:
    teams = bracket.positions
    is_rated = estimate.can_forecast(_pairings(estimate, teams, teams, at_home=False))
    if not is_rated.all():
        unrated = examples(bracket.names.filter(~is_rated))
        raise InputError(
            f"No games {in_season(season)} for {unrated}. Choose other games with --season, "
            "--since or --until, or carry ratings over with --model dynamic."
        )


def _idle_options(estimate: Estimate, series: Sequence[Series], ratings: Options) -> list[Note]:
    notes = []
    if estimate.home_advantage is None and any(each.has_host for each in series):
        notes.append(idle_note("home_side", "these chances, because no home advantage was fitted"))
    if ratings.team_info is not None and not ratings.division:
        notes.append(idle_note("team_info", "a tournament, unless --division names a column of it"))
    if ratings.rank_only is not None:
        notes.append(idle_note("rank_only", "a tournament"))
    return notes
