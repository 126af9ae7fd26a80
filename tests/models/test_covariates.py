"""--covariate, in every model that is fitted season by season."""

import sys

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import optimize, special

import levelrank
from tests.networks import dense_design

MODELS = ["least-squares", "offense-defense", "bradley-terry", "dual-proportion"]


@pytest.fixture
def games():
    """Each day of rest more than the opponent's is worth two points."""
    games = levelrank.simulate(30, seed=1, games_per_team=40)
    home_rest, away_rest = np.random.default_rng(1).integers(1, 7, size=(2, len(games)))
    return games.with_columns(
        home_rest=home_rest,
        away_rest=away_rest,
        home_score=pl.col("home_score") + 2 * home_rest,
        away_score=pl.col("away_score") + 2 * away_rest,
    )


def reported(fit, name="rest"):
    summary = fit.summary["fits"][0]
    return summary[f"covariate_{name}"], summary[f"covariate_{name}_se"]


def rows_and_margins(games):
    rows = np.c_[dense_design(games)[1][:, 1:], games["home_rest"] - games["away_rest"]]
    return rows, (games["home_score"] - games["away_score"]).to_numpy()


def test_least_squares_equals_a_dense_regression(games, solver):
    rows, margin = rows_and_margins(games)
    best, [squares], *_ = np.linalg.lstsq(rows, margin)
    covariance = squares / (len(rows) - len(best)) * np.linalg.inv(rows.T @ rows)
    fit = levelrank.rate(games, covariate="rest", solver=solver)
    assert reported(fit) == approx((best[-1], covariance[-1, -1] ** 0.5))
    residuals = fit.residuals()
    assert_allclose(residuals["adjusted"], rows @ best)
    assert_allclose(residuals["se"] ** 2, np.einsum("ij,jk,ik->i", rows, covariance, rows))


def test_bradley_terry_equals_a_logistic_regression(games):
    rows, margin = rows_and_margins(games)
    won = (1 + np.sign(margin)) / 2
    best = optimize.root(lambda at: (won - special.expit(rows @ at)) @ rows, 0 * rows[0]).x
    chance = special.expit(rows @ best)
    variance = np.linalg.inv(rows.T * (chance * (1 - chance)) @ rows)[-1, -1]
    fit = levelrank.rate(games, covariate="rest", model="bradley-terry", prior_ties=0)
    assert reported(fit) == approx((best[-1], variance**0.5))


@pytest.mark.parametrize("model", MODELS)
def test_units_and_row_order_change_nothing_else(games, model):
    fit = levelrank.rate(games, covariate="rest", model=model)
    value, se = reported(fit)
    assert value > 4 * se > 0
    other = games.with_columns(lead=1e9 * (pl.col("home_rest") - pl.col("away_rest"))).reverse()
    rescaled = levelrank.rate(other, covariate="lead", model=model)
    assert_allclose(reported(rescaled, "lead"), [value / 1e9, se / 1e9])
    assert_allclose(rescaled.table["rating", "se"], fit.table["rating", "se"], atol=1e-8)


@pytest.mark.parametrize("model", MODELS)
def test_fixtures_take_the_covariate_or_get_a_note(games, model, caplog):
    fit = levelrank.rate(games, covariate="rest", model=model)
    fixtures = pl.DataFrame({"home": "Sim 01", "away": "Sim 02", "rest": [-3, 0, 3]})
    margins = fit.predict(fixtures)["margin"]
    assert margins[0] < margins[1] < margins[2]
    assert margins[2] - margins[1] == approx(3 * reported(fit)[0], rel=0.25)
    caplog.clear()
    assert fit.predict([("Sim 01", "Sim 02")])["margin"].item() == approx(margins[1])
    assert "rest" in caplog.text


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("column", "reason"),
    [
        (pl.lit(7), "is 7 in every game"),
        (
            pl.col("home").str.tail(2).cast(int) - pl.col("away").str.tail(2).cast(int),
            "cannot be told from their strength",
        ),
        (3 * (1 - pl.col("neutral")), "cannot be told from home advantage"),
        ((pl.col("away_rest") - pl.col("home_rest")) / 7, "the covariates before it"),
    ],
    ids=["constant", "of the teams", "of the venue", "of another"],
)
def test_one_that_the_games_cannot_determine_is_left_out_with_a_note(games, model, column, reason):
    games = games.with_columns(extra=column)
    fit = levelrank.rate(games, covariate=["rest", "extra"], model=model)
    [note] = [note for note in fit.records if note.kind == "idle covariate"]
    assert '"extra"' in note.finding
    assert reason in note.finding
    assert "covariate_extra" not in fit.summary["fits"][0]
    assert reported(fit) == approx(reported(levelrank.rate(games, covariate="rest", model=model)))


def test_draws_include_the_covariate(games):
    fit = levelrank.rate(games, covariate="rest")
    estimate = fit.seasons[2025].estimate
    drawn = estimate.draw(np.random.default_rng(1), 5000).edges(estimate.league.played)
    edges = estimate.edges(estimate.league.played)
    assert_allclose(drawn.mean(axis=1), edges.mean, atol=0.2)
    assert_allclose(drawn.var(axis=1), edges.variance, rtol=0.1)


def test_the_command_prints_the_coefficient(games, cli, tmp_path, monkeypatch):
    games.write_csv(tmp_path / "games.csv")
    value, se = reported(levelrank.rate(games, covariate="rest"))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    said = cli("rate", tmp_path / "games.csv", "--covariate", "rest").out
    assert f"rest {value:.3g} ± {se:.2g}" in said
