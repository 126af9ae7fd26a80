import numpy as np
import polars as pl
from numpy.testing import assert_allclose
from pytest import approx

import levelrank
from tests.networks import dense_design, league, shape


def test_equals_bassetts_regression_on_single_scores(solver):
    games = levelrank.simulate(25, seed=1)
    design = dense_design(games)[1]
    home, away, venue = design[:, :-1] > 0, design[:, :-1] < 0, design[:, -1:] / 2
    rows = np.block([[home, -1 * away, venue], [away, -1 * home, -venue]])
    scores = np.r_[games["home_score"], games["away_score"]]
    estimator = np.linalg.pinv(rows)
    fit = levelrank.rate(games, model="offense-defense", solver=solver)
    table = fit.table.sort("team")
    assert_allclose(table["offense"] + table["defense"], table["rating"], atol=1e-9)

    predicted = fit.predict(games.select("home", "away", "neutral"))
    fitted = rows @ estimator @ scores
    hosts, visitors = np.split(fitted, 2)
    assert_allclose(fit.residuals()["adjusted"], hosts - visitors)
    assert_allclose(predicted["home_score"] + predicted["away_score"], hosts + visitors)
    assert_allclose(predicted["home_score"] - predicted["away_score"], predicted["margin"])

    at_home, visiting = np.split(scores - fitted, 2)
    margin = ((at_home - visiting) ** 2).sum() / (len(games) - 25)
    total = ((at_home + visiting) ** 2).sum() / (len(games) - 25)
    pair = np.array([[total + margin, total - margin], [total - margin, total + margin]]) / 4
    covariance = np.kron(pair, np.eye(len(games)))
    for name, part in [("offense", estimator[:25]), ("defense", estimator[25:50])]:
        centred = part - part.mean(axis=0)
        assert_allclose(table[name], centred @ scores, atol=1e-9)
        assert_allclose(table[f"{name}_se"], np.diag(centred @ covariance @ centred.T) ** 0.5)


def test_two_sides_that_only_play_each_other(solver):
    random = np.random.default_rng(2)
    home, away = shape("layers", random, 16)
    games = league(home, away, random.integers(-20, 20, len(home)))
    fit = levelrank.rate(games, model="offense-defense", solver=solver)
    assert any("two sides" in note for note in fit.notes)

    table = fit.table.sort("team")
    rows = np.abs(dense_design(games)[1][:, :-1])
    totals = (games["home_score"] + games["away_score"]).to_numpy()
    estimator = np.linalg.pinv(rows)
    by_side = np.eye(16) - np.kron(np.eye(2), np.full((8, 8), 1 / 8))
    assert_allclose(table["offense"] - table["defense"], by_side @ estimator @ totals, atol=1e-9)
    variance = ((totals - rows @ estimator @ totals) ** 2).sum() / (len(games) - 15)
    tilt = variance * ((by_side @ estimator) ** 2).sum(axis=1)
    assert_allclose(table["offense_se"], np.sqrt(table["se"].to_numpy() ** 2 + tilt) / 2)
    predicted = fit.predict(games.select("home", "away"))
    total = predicted.select(pl.col("home_score") + pl.col("away_score")).to_series()
    assert total.to_list() == approx(list(rows @ estimator @ totals))


def test_a_blunder_in_both_scores_is_flagged():
    games = levelrank.simulate(20, seed=1)
    games[5, "home_score"] += 600
    games[5, "away_score"] += 600
    table = levelrank.residuals(games, model="offense-defense")
    assert table["flagged"].arg_true().to_list() == [5]
    assert table["studentized_total"].arg_max() == 5


def test_no_score_is_predicted_below_zero():
    scores = {"home_score": [4, 4, 5, 4], "away_score": [0, 0, 0, 1]}
    games = pl.DataFrame({"home": list("abcb"), "away": list("bcdd"), **scores})
    row = levelrank.predict(games, [("a", "d")], model="offense-defense", paper=True)
    assert row.select("home_score", "away_score").row(0) == (row["margin"].item(), 0)
