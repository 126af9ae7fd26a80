"""Gupta's forecast: strengths by the tournament regression (Eqn 8), chances by F (Eqn 3)."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from levelrank.arrays import Floats
from levelrank.models.families.links import laplace
from levelrank.tournament.forecasts.fold import Fold, Forecast, Forecaster, centred, differences
from levelrank.tournament.forecasts.predictors import Predictor
from levelrank.tournament.forecasts.regression import regress
from levelrank.tournament.kaggle.folder import Event


def regression_on(predictors: Sequence[Predictor]) -> Forecaster:
    fits = [kind for predictor in predictors for kind in predictor.fits]
    return Forecaster(partial(_predict, predictors), fits)


def training_rows(fold: Fold, predictors: Sequence[Predictor]) -> tuple[list[int], Floats, Floats]:
    """The seasons used, each game's winner less loser, and each predictor's greatest size.

    Predictors are centred in each season, or the bound would cripple ratings that lie around 1000.
    """

    def extract(event: Event) -> tuple[Floats, Floats]:
        values = centred(fold.values(predictors, event))
        rows = values[event.games.winner] - values[event.games.loser]
        return rows, np.nanmax(abs(values), axis=0)

    by_season = fold.required_training_data(extract)
    rows, extremes = zip(*by_season.values(), strict=True)
    return list(by_season), np.vstack(rows), np.max(extremes, axis=0)


def _predict(predictors: Sequence[Predictor], fold: Fold) -> Forecast:
    values = fold.values(predictors)
    seasons, rows, extremes = training_rows(fold, predictors)
    fit = regress([predictor.name for predictor in predictors], rows, extremes)
    chances = laplace(differences(values @ fit.coefficients))
    return Forecast(chances, {"training_seasons": seasons, **fit.summary()})
