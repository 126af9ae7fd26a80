"""A tournament's outlook from a rating model's fit to a games file, and a list of the teams."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.errors import FitError, InputError, examples
from levelrank.games.seasons import Season
from levelrank.inference.comparisons import win_chances
from levelrank.models.estimate import Estimate
from levelrank.models.pairings import Pairings
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.options.ratings import idle_note
from levelrank.options.tournaments import FieldOptions
from levelrank.tournament.bracket.odds import with_known_results
from levelrank.tournament.bracket.results import read_results
from levelrank.tournament.bracket.series import NEUTRAL, Series, series_by_round, series_notes
from levelrank.tournament.bracket.tree import Bracket
from levelrank.tournament.outlook import Outlook


def rating_options(options: FieldOptions, ratings: Options) -> Options:
    """The options of the fit, with the model and season that the tournament's own name."""
    if options.predictors or options.league:
        raise InputError("--predictors and --league are for a DATA folder, not for a games file.")
    model = Options.parse({"model": next(iter(options.model), None)}).model
    return replace(ratings, model=model, season=options.season)


def games_outlook(
    season: Season,
    summary: dict[str, Any],
    estimate: Estimate,
    bracket: Bracket,
    teams: Ints,
    options: FieldOptions,
    ratings: Options,
) -> Outlook:
    """`teams` are the estimate's numbers for those of the bracket."""
    series = series_by_round(bracket, options)
    reading = Options(aliases=ratings.aliases)
    known, under_way, result_notes = read_results(options.results, bracket, series, season, reading)

    def first_wins(round_: int, first: Ints, second: Ints, won: int = 0, lost: int = 0) -> Floats:
        hosting = series[round_].hosting(bracket.seeds[first], bracket.seeds[second])
        game = partial(_game_chances, estimate, teams[first], teams[second])
        return series[round_].first_wins(game, hosting, won, lost)

    pairings = np.full((bracket.size, bracket.size), 0.5)
    for round_ in np.unique(bracket.round).tolist():
        first, second = np.nonzero(np.triu(bracket.meeting == round_))
        pairings[first, second] = first_wins(round_, first, second)
        pairings[second, first] = 1 - pairings[first, second]
    if np.isnan(pairings).any():
        raise FitError(
            f"{examples(estimate.league.games.files)}: the games are too few to show how much "
            "results vary. Add games, or use --model bradley-terry."
        )
    chances = pairings.copy()
    for one, other, won, lost in under_way:
        pair = np.array([one]), np.array([other])
        [chance] = first_wins(bracket.meeting[one, other], *pair, won, lost)
        chances[one, other], chances[other, one] = chance, 1 - chance
    notes = [*series_notes(bracket, series, options), *_home_notes(estimate, series), *result_notes]
    chances = with_known_results(bracket, chances, known)
    return Outlook(season, bracket, known, pairings, chances, summary, notes)


def _game_chances(estimate: Estimate, first: Ints, second: Ints, site: int) -> Floats:
    if site == NEUTRAL:
        return win_chances(estimate, first, second)
    win_chances(estimate, first, second)  # refuses teams that no games link
    edges = estimate.edges(Pairings(first, second, np.full(len(first), float(site))))
    return estimate.outcomes.win_chance(edges)


def _home_notes(estimate: Estimate, series: Sequence[Series]) -> list[Note]:
    if estimate.home_advantage is None and any(each.has_host for each in series):
        return [idle_note("home_side", "these chances, because no home advantage was fitted")]
    return []
