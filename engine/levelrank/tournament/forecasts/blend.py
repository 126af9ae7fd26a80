"""The default forecast's rating: a season's components and earlier seasons, weighed together.

The weights are those that best predicted left-out games in earlier regular seasons.
"""

from contextlib import suppress

import numpy as np

from levelrank.arrays import Floats
from levelrank.linalg.regression import ridge
from levelrank.tournament.kaggle.folder import Folder
from levelrank.tournament.kaggle.season import MissingDataError

TRAINING_SEASONS = 10
PAST = {"last-season": (1,), "seasons-before": (2, 3, 4)}  # how many years back
WEIGHT_PRIOR_SD = 0.3  # about the plain rating by margin, which stands where games are few


def blended_ratings(folder: Folder, season: int) -> Floats:
    """The weighted sum of a season's ratings, in points, by position in `Games.teams`."""
    weights = blend_weights(folder, season)
    ratings = folder.regular(season).components.ratings | _past_ratings(folder, season)
    return np.asarray(sum(weight * ratings[name] for name, weight in weights.items()))


def blend_weights(folder: Folder, season: int) -> dict[str, float]:
    """Each measure's weight, by ridge regression of earlier seasons' margins on their edges.

    If no earlier season has all of this one's measures, its own games train the weights.
    """
    own = _training_games(folder, season)
    names = list(own[0])
    training = []
    for earlier in range(season - TRAINING_SEASONS, season):
        with suppress(MissingDataError):
            training.append(_training_games(folder, earlier))
    training = [games for games in training if games[0].keys() >= set(names)] or [own]
    edges = np.array([np.concatenate([edge[name] for edge, _ in training]) for name in names])
    margins = np.concatenate([margin for _, margin in training])

    sizes = (edges**2).sum(axis=1) + 1e-9
    noise = folder.regular(season).components.game_variance
    precision = noise / WEIGHT_PRIOR_SD**2 * sizes / sizes[0]
    margin_alone = np.eye(len(names))[0]
    weights, _ = ridge(edges.T, margins, margin_alone, precision)
    return dict(zip(names, weights.tolist(), strict=True))


def _training_games(folder: Folder, season: int) -> tuple[dict[str, Floats], Floats]:
    """Each measure's edge in a season's late games, and those games' margins."""
    fit = folder.regular(season).components
    past = _past_ratings(folder, season)
    edges = fit.edges | {name: past[name][fit.home] - past[name][fit.away] for name in past}
    return edges, fit.neutral_margin


def _past_ratings(folder: Folder, season: int) -> dict[str, Floats]:
    past = {}
    for name, years in PAST.items():
        ratings = []
        for back in years:
            with suppress(MissingDataError):
                ratings.append(folder.regular(season - back).components.filled_ratings)
        if ratings:
            past[name] = np.mean(ratings, axis=0)
    return past
