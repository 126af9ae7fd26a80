"""Errors, intervals and settings against the truth, with every variance estimated."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import levelrank
from levelrank.models.dynamic import sampling
from tests.models.dynamic.leagues import HOME, NOISE, REST, drifting_league


@pytest.mark.parametrize("drift", [0, 1, 2.5])
def test_intervals_cover_drifting_ratings(drift):
    inside = []
    for seed in range(12):
        games, truth = drifting_league(30, 4, games_each=30, drift=drift, seed=seed)
        table = levelrank.rate(games, model="dynamic", covariate="rest").table.sort(
            "season", "team"
        )
        errors = table["rating"].to_numpy().reshape(4, 30) - truth[:, -1]
        errors -= errors.mean(axis=1, keepdims=True)
        inside.append(np.abs(errors.ravel()) < (table["high"] - table["rating"]).to_numpy())
    assert 0.93 < np.mean(inside) < 0.97


@pytest.mark.parametrize("most_ratings", [3500, 2000])
def test_the_summary_gives_the_true_settings(monkeypatch, most_ratings):
    """Also when they are estimated on a part of the league."""
    monkeypatch.setattr(sampling, "TUNING_RATINGS", most_ratings)
    games, _ = drifting_league(160, 5, games_each=40, drift=1.5, carry_over=0.6)
    summary = levelrank.rate(games, model="dynamic", covariate="rest").summary["fits"][-1]
    assert summary["tuning_games"] < len(games) * most_ratings / 4000
    assert summary["noise"] == approx(NOISE, rel=0.03)
    assert summary["drift_per_month"] == approx(1.5, rel=0.25)
    assert summary["carry_over"] == approx(0.6, abs=0.2)
    assert summary["softening"] is None
    for name, truth in [("home_advantage", HOME), ("covariate_rest", REST)]:
        assert summary[name] == approx(truth, abs=3 * summary[f"{name}_se"])


def test_intervals_cover_real_margins_and_mismatches(data):
    """Routs make a normal curve with one variance cover far fewer of these mismatches."""
    days = {"since": "2006-01-01", "test_from": "2012-01-01", "until": "2023-12-31"}
    file = data / "international_football.csv"
    table = levelrank.backtest(file, every="4w", per_game=True, jobs=1, **days)
    margin = pl.col("home_score") - pl.col("away_score")
    inside = margin.is_between("prediction_low", "prediction_high").mean()
    assert 0.93 < table.select(inside).item() < 0.97
    assert 0.93 < table.filter(pl.col("margin").abs() > 2).select(inside).item() < 0.97


def test_the_nfl_is_forecast_well_from_the_first_weeks(data):
    file = data / "forecast/nfl.csv.gz"
    table = levelrank.backtest(file, test_from="2010-08-01", per_game=True, jobs=1)
    assert table["log_loss"].mean() < 0.630
    assert table.filter(pl.col("week") <= 5)["log_loss"].mean() < 0.66
    assert table["margin"].abs().max() < 25
