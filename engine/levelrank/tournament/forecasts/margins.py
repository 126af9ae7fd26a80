"""Forecasts of the margin in points: the default, and a user's table of ratings.

Past tournaments' margins say more than their winners do, so the regression is on those. Its prior
takes a rating at face value, which is all that is left when there is no tournament to train on.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from levelrank.arrays import Floats
from levelrank.linalg.regression import ridge
from levelrank.notes import Note
from levelrank.tournament.forecasts.blend import blend_weights
from levelrank.tournament.forecasts.fold import Fold, Forecast, Forecaster, centred, differences
from levelrank.tournament.forecasts.predictors import BUILT_IN, DYNAMIC, Predictor, of_field
from levelrank.tournament.forecasts.regression import Regression
from levelrank.tournament.kaggle.folder import Event, Folder
from levelrank.tournament.kaggle.season import COMPONENTS, MissingDataError

RATING_PRIOR_SD = 0.15  # of the rating's coefficient, about 1
OTHER_PRIOR_SD = 0.1  # of any other, about 0, in standard deviations of one game
NOISE_PRIOR_GAMES = 50  # the weight of the belief that tournament games vary as others do
HOSTING_SEASONS = 3
UNTRAINED = Note("untrained", "With no tournament to train on, the ratings are taken as they are.")


def default(fold: Fold) -> Forecast:
    is_seeded = not np.isnan(fold.event.bracket.seeds).all()
    names = ("blend", "log-seed") if is_seeded else ("blend",)
    forecast = _predict([BUILT_IN[name] for name in names], fold, DYNAMIC)
    forecast.summary["blend_weights"] = blend_weights(fold.folder, fold.event.season)
    return forecast


def from_ratings(table: Predictor) -> Forecaster:
    in_points = replace(table, compute=partial(_in_points, table.compute))
    return Forecaster(partial(_predict, [in_points]), [COMPONENTS])


def _in_points(compute: Callable[[Folder, Event], Floats], folder: Folder, event: Event) -> Floats:
    """Ratings in any unit, either way up, scaled to match least squares across the field."""
    values = compute(folder, event)
    points = of_field(event, folder.regular(event.season).components.ratings["margin"])
    both = ~np.isnan(values + points)
    if len(np.unique(values[both])) < 2:
        raise MissingDataError("its ratings do not tell the teams of the field apart.")
    spread = centred(values[both])
    return np.asarray(values * (spread @ points[both]) / (spread @ spread))


def _predict(
    predictors: Sequence[Predictor], fold: Fold, second_rating: Predictor | None = None
) -> Forecast:
    """Chances from a ridge regression of margins. The first predictor is a rating in points.

    A `second_rating` is averaged with it in the tournament to predict. Past tournaments go without,
    since a fit for each would cost much and move the coefficients little.
    """
    folder = fold.folder

    def extract(event: Event) -> Floats:
        """Each game's predictors and then its margin, in units of its standard deviation."""
        values, games = fold.values(predictors, event), event.games
        if np.isnan(games.margin).any():
            raise MissingDataError("the tournament has no scores.")
        home = folder.regular(event.season).components.home_advantage * games.at_home
        rows = np.column_stack([values[games.winner] - values[games.loser], games.margin - home])
        return np.asarray(rows / _spreads(folder, event)[games.winner, games.loser, None])

    values = fold.values(predictors)
    if second_rating:
        values[:, 0] = (values[:, 0] + fold.values([second_rating])[:, 0]) / 2
    season = folder.regular(fold.event.season).components
    by_season = fold.training_data(extract)
    table = np.vstack([np.empty((0, len(predictors) + 1)), *by_season.values()])
    rows, margins = table[:, :-1], table[:, -1]

    is_rating = np.arange(len(predictors)) == 0
    precision = (
        np.where(is_rating, RATING_PRIOR_SD, OTHER_PRIOR_SD * season.game_variance**0.5) ** -2
    )
    coefficients, covariance = ridge(rows, margins, is_rating * 1.0, precision)
    misses = margins - rows @ coefficients
    noise = np.sqrt((misses @ misses + NOISE_PRIOR_GAMES) / (len(misses) + NOISE_PRIOR_GAMES))

    edge = differences(values @ coefficients) + season.home_advantage * _hosting(fold)
    fit = Regression(
        [predictor.name for predictor in predictors],
        coefficients,
        noise * np.sqrt(covariance.diagonal()),
        float(special.log_ndtr(rows @ coefficients / noise).sum()),
        len(rows),
    )
    return Forecast(
        special.ndtr(edge / (noise * _spreads(folder, fold.event))),
        {"training_seasons": list(by_season), **fit.summary()},
        [] if by_season else [UNTRAINED],
    )


def _spreads(folder: Folder, event: Event) -> Floats:
    season = folder.regular(event.season).components
    return season.spreads(of_field(event, season.variance))


def _hosting(fold: Fold) -> Floats:
    """[i, j]: how likely i is to be at home, less j, going by that seed and round in past years.

    The women's best seeds play their first rounds at home.
    """
    bracket = fold.event.bracket

    def extract(event: Event) -> Floats:
        games = event.games
        seeds = event.bracket.seeds[np.append(games.winner, games.loser)]
        return np.array([seeds, np.tile(games.round, 2), np.append(games.at_home, -games.at_home)])

    earlier = [season for season in fold.training if season < fold.event.season]
    by_season = replace(fold, training=earlier[-HOSTING_SEASONS:]).training_data(extract)
    seeds, rounds, at_home = np.hstack([np.empty((3, 0)), *by_season.values()])
    same_seed = (bracket.seeds[:, None] == seeds) * 1.0
    same_round = rounds[:, None] == np.arange(bracket.rounds + 2)
    share = same_seed * (at_home > 0) @ same_round / np.maximum(same_seed @ same_round, 1)
    hosts = np.take_along_axis(share, bracket.meeting, axis=1)
    return np.asarray(hosts - hosts.T)
