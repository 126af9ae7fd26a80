"""West's reference model (Gupta's Appendix C): ordinal logistic regression of tournament wins."""

from dataclasses import replace

import numpy as np
from scipy import special

from levelrank.arrays import Floats, Ints
from levelrank.linalg.regression import DensePoint
from levelrank.notes import Note
from levelrank.tournament.forecasts.fold import Fold, Forecast
from levelrank.tournament.forecasts.predictors import BUILT_IN
from levelrank.tournament.forecasts.regression import (
    Regression,
    fit_within,
    require_independent,
)
from levelrank.tournament.kaggle.folder import Event
from levelrank.tournament.kaggle.season import MissingDataError

EVERY_SEASON = ("win-share", "point-differential", "schedule-strength")
ORIGINAL = (*EVERY_SEASON, "top-30-wins")
PASSING = ("assists", "assist-turnover-ratio")
BOUND = 30.0  # on standardised coefficients; it is reached only where wins are perfectly foretold


def west(fold: Fold) -> Forecast:
    bracket, notes = fold.event.bracket, []
    plain, squared = _terms(fold.event.season)
    if set(PASSING) & set(plain) and not _has_box_scores(fold):
        plain = tuple(name for name in plain if name not in PASSING)
        notes.append(Note("stand-in", "Without box scores, assists and turnovers are left out."))

    def terms(event: Event | None = None) -> Floats:
        values = fold.values([BUILT_IN[name] for name in (*plain, *squared)], event)
        return np.hstack([values[:, : len(plain)], values[:, len(plain) :] ** 2])

    def extract(event: Event) -> tuple[Floats, Ints]:
        if not event.is_finished or event.bracket.rounds != bracket.rounds:
            raise MissingDataError("the tournament is unfinished, or has other rounds.")
        played = np.union1d(event.games.winner, event.games.loser)
        return terms(event)[played], event.through[played].clip(0)

    target = terms()
    earlier = fold.folder.tournaments_before(fold.event.season)
    by_season = replace(fold, training=earlier).required_training_data(extract)
    rows, wins = (np.concatenate(part) for part in zip(*by_season.values(), strict=True))
    if any(season not in fold.folder.sagarin for season in [*by_season, fold.event.season]):
        notes.append(
            Note(
                "stand-in",
                "Least-squares ratings stand in for Sagarin's in seasons that lack them.",
            )
        )

    names = [*plain, *(f"{name}²" for name in squared)]
    mean, scale = rows.mean(axis=0), rows.std(axis=0) + 1e-12
    rows = (rows - mean) / scale
    require_independent(names, rows)
    slopes, cuts, se, value = ordinal_logit(rows, wins, bracket.rounds)
    fit = Regression(names, slopes / scale, se / scale, value, len(wins) - len(by_season))

    # He scales each round's chances to the number of its winners, whatever the draw.
    plays = (bracket.slot_of >= 0) & fold.contenders
    at_least = special.expit((target - mean) / scale @ slopes - np.append(cuts[0], cuts)[:, None])
    winners = np.bincount(bracket.round, minlength=bracket.rounds + 1)
    totals = np.where(plays, at_least, 0).sum(axis=1)
    by_round = np.where(plays, at_least * (winners / np.maximum(totals, 1e-300))[:, None], 0)
    own = np.take_along_axis(at_least.T, bracket.meeting.clip(max=bracket.rounds), axis=1)
    summary = {"training_seasons": list(by_season), **fit.summary()}
    return Forecast(own / (own + own.T), summary, notes, by_round)


def ordinal_logit(rows: Floats, wins: Ints, most: int) -> tuple[Floats, Floats, Floats, float]:
    """P(wins ≥ k) = expit(rows·slopes − cuts[k − 1]). Gives slopes, cuts, the slopes' se, and ℓ."""
    count = rows.shape[1]
    at_cut = np.eye(most + 2)[:, 1:-1]
    upper, lower = np.hstack([rows, -at_cut[wins]]), np.hstack([rows, -at_cut[wins + 1]])

    def evaluate(parameters: Floats) -> DensePoint:
        reached = np.where(wins == 0, 1, special.expit(upper @ parameters))
        passed = np.where(wins == most, 0, special.expit(lower @ parameters))
        chance = np.maximum(reached - passed, 1e-100)
        high, low = reached * (1 - reached) / chance, passed * (1 - passed) / chance
        scores = high[:, None] * upper - low[:, None] * lower
        second_derivatives = (
            upper.T * (high * (1 - 2 * reached)) @ upper
            - lower.T * (low * (1 - 2 * passed)) @ lower
        )
        value = float(np.log(chance).sum()) if (np.diff(parameters[count:]) > 0).all() else -np.inf
        return DensePoint(value, scores.sum(axis=0), scores.T @ scores - second_derivatives)

    tallies = np.bincount(wins, minlength=most + 1) + 0.5
    start = np.append(np.zeros(count), special.logit(tallies.cumsum()[:-1] / tallies.sum()))
    parameters, se, value = fit_within(evaluate, start, np.eye(count + most), BOUND)
    return parameters[:count], parameters[count:], se[:count], value


def _terms(season: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The predictors that West used in a season, and those that he also squared."""
    if season < 2010:
        return ORIGINAL, ORIGINAL if season == 2009 else ()
    return (*EVERY_SEASON, *PASSING), ("point-differential",)


def _has_box_scores(fold: Fold) -> bool:
    """Whether this season has them, and the last too, so that there is something to train on."""
    try:
        for season in (fold.event.season, fold.event.season - 1):
            if np.isnan(fold.folder.regular(season).column("home_Ast")).all():
                return False
    except MissingDataError:
        return False
    return True
