"""The sparse fit and its marginal likelihood, against answers worked out another way."""

from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx
from scipy import stats

import levelrank
from levelrank.games.read import read_games
from levelrank.models.dynamic.evidence import Evidence
from levelrank.models.dynamic.posterior import Equations
from levelrank.models.dynamic.replay import Replay
from levelrank.models.dynamic.settings import Variances
from levelrank.options import Options
from tests.models.dynamic.kalman_twin import smoothed_tables
from tests.models.dynamic.leagues import drifting_league, last_estimate

EVERYTHING = {"model": "dynamic", "covariate": ("rest",), "division": "tier"}


@pytest.fixture(scope="module")
def games():
    """With newcomers, a promoted team, a team that misses a season and one that stops early."""
    games, _ = drifting_league(8, 4, games_each=20, joins=[0, 0, 0, 0, 0, 0, 1, 2])

    def plays(team):
        return (pl.col("home") == team) | (pl.col("away") == team)

    def promoted(side):
        is_up = (pl.col(side) == "T001") & (pl.col("season") > 2021)
        return pl.when(is_up).then(pl.lit("upper")).otherwise(f"{side}_tier").alias(f"{side}_tier")

    return games.filter(
        ~(plays("T002") & (pl.col("season") == 2021)),
        ~(plays("T003") & (pl.col("date") > date(2023, 2, 1))),
    ).with_columns(promoted("home"), promoted("away"))


def test_the_fit_equals_a_dense_kalman_smoother(games, solver):
    fit = levelrank.rate(games, solver=solver, **EVERYTHING)
    settings = last_estimate(fit).posterior.settings
    assert settings.period < 60
    twin = smoothed_tables(games, settings)
    for summary in fit.summary["fits"]:
        ratings, covariance, shared = twin[summary["season"]]
        table = fit.table.filter(season=summary["season"]).sort("team")
        ranked = table["rank"].is_not_null().to_numpy()
        centring = np.eye(len(table)) - ranked / ranked.sum()
        covariance = centring @ covariance @ centring.T
        assert table["rating"].to_numpy() == approx(ratings, abs=1e-8)
        assert table["se"].to_numpy() == approx(np.sqrt(covariance.diagonal()), abs=1e-8)
        block = fit.covariance(table["team"], summary["season"]).to_numpy()
        assert block == approx(covariance, abs=1e-8)
        for name, own in [("home_advantage", "home"), ("covariate_rest", "rest")]:
            assert (summary[name], summary[f"{name}_se"]) == approx(shared[own], abs=1e-8)


def trial_of(games, **options):
    options = Options(**EVERYTHING, **options)
    replay = Replay.of(read_games(games, options), options)
    variances = Variances(0.2, 0.3, 0.4, 0.7, 0.9, 0.5, division=0.15, carry_over=0.7)
    settings = replace(replay.settings(len(replay.record)), variances=variances)
    return Evidence(Equations(replay.record, replay.coding, settings), settings).at(settings)


@pytest.mark.parametrize("outcome", ["margins", "wins"])
def test_the_gradient_matches_finite_differences(games, outcome):
    trial = trial_of(games, outcome=outcome)
    here = trial.settings.variances.unbounded()

    def value(step):
        variances = Variances.from_unbounded(here + step)
        return trial.evidence.at(replace(trial.settings, variances=variances)).value

    differences = [(value(step) - value(-step)) / 2e-4 for step in 1e-4 * np.eye(len(here))]
    assert np.abs(differences).min() > 0.01
    assert trial.gradient == approx(differences, rel=1e-5)


def test_the_marginal_likelihood_is_the_density_of_the_margins(games):
    """Up to a constant, and with the noise's own small prior."""

    def dense(trial):
        posterior, noise = trial.posterior, trial.settings.noise
        rows = posterior.nodes.game_rows.toarray()
        shape = rows @ np.linalg.solve(posterior.precision.toarray(), rows.T) + np.eye(len(rows))
        density = stats.multivariate_normal(cov=noise * shape).logpdf(posterior.likelihood.observed)
        return density - 2 * (np.log(noise) + 0.7 * trial.evidence.usual_margin**2 / noise)

    one = trial_of(games)
    other = one.varied(Variances(0.01, 1.0, 0.1, 3.0, 0.2, 2.0, 0.5, 0.2))
    assert abs(one.value - other.value) > 1
    assert one.value - other.value == approx(dense(one) - dense(other), abs=1e-8)


@pytest.mark.parametrize("outcome", ["margins", "wins"])
def test_ratings_alone_are_the_same_ratings(games, outcome):
    full, alone = (
        levelrank.rate(games, outcome=outcome, no_se=no_se, **EVERYTHING) for no_se in (False, True)
    )
    assert alone.summary["fits"][0]["solver"] == "conjugate-gradients"
    assert alone.table["se"].is_null().all()
    assert_frame_equal(*(fit.table.select("team", "rating") for fit in (full, alone)), abs_tol=1e-7)


def test_under_given_settings_weight_two_is_a_repeated_row(games):
    options = Options(model="dynamic")
    weighted = games.with_columns(weight=pl.int_range(pl.len()).eq(len(games) - 1) + 1)
    replays = [
        Replay.of(read_games(each, options), options)
        for each in (weighted, pl.concat([games, games[-1]]))
    ]
    settings = replays[0].settings(100)
    one, other = (replay.fit(slice(None), settings).mean for replay in replays)
    assert one == approx(other, abs=1e-9)


def test_row_order_and_the_unit_of_scores_change_nothing(games):
    table = levelrank.rate(games, **EVERYTHING).table
    shuffled = games.sample(fraction=1, shuffle=True, seed=1)
    assert_frame_equal(levelrank.rate(shuffled, **EVERYTHING).table, table, check_exact=True)
    scaled = games.with_columns(pl.col("home_score", "away_score") * 1000, pl.col("rest") / 50)
    larger = levelrank.rate(scaled, **EVERYTHING).table
    assert_frame_equal(larger.select("rating", "se") / 1000, table.select("rating", "se"))


def test_draws_have_the_forecasts_means_and_covariance(games):
    fit = levelrank.rate(games, **EVERYTHING)
    estimate = last_estimate(fit)
    days = [date(2023, 5, 1), date(2023, 6, 20), date(2024, 1, 5), date(2024, 4, 1)]
    rows = estimate.league.games.rows[:4].with_columns(
        date=pl.Series(days), season=pl.Series([2023, 2023, 2024, 2024]), home=0, away=3
    )
    pairings = estimate.league.pairings(rows.with_columns(home_division=None, away_division=None))
    draws = estimate.draw(np.random.default_rng(0), 40_000)
    edges, expected = draws.edges(pairings), estimate.edges(pairings)
    assert edges.mean(axis=1) == approx(expected.mean, abs=0.1)
    assert edges.var(axis=1) == approx(expected.variance, rel=0.04)
    assert draws.ratings.var(axis=1) == approx(estimate.rating_variance(), rel=0.04)
    # Each draw follows one path, however its fixtures are asked for.
    assert draws.edges(pairings.take(slice(1, 2))) == approx(edges[1:2])
