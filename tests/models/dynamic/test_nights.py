"""A backtest and a history give what `predict` and `rate` would have given on each night."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import levelrank
from levelrank.models.dynamic import backtest, history
from tests.models.dynamic.leagues import drifting_league

CHANCES = ["win_probability", "tie_probability", "loss_probability"]
EVERYTHING = {"model": "dynamic", "covariate": ["rest"], "division": "tier"}
START = date(2021, 4, 20)


@pytest.fixture(scope="module")
def games():
    """Two newcomers join in the last season, one of them in its second month."""
    games, _ = drifting_league(14, 3, games_each=30, joins=[0] * 12 + [2, 2], seed=3)
    is_early = (pl.col("home") == "T013") | (pl.col("away") == "T013")
    return games.filter(~(is_early & (pl.col("date") < date(2022, 2, 20))))


def forecasts(games, **options):
    table = levelrank.backtest(games, test_from=START, per_game=True, **(EVERYTHING | options))
    return table.sort("line")


def predicted(games, first, last, **options):
    fixtures = games.filter(pl.col("date").is_between(first, last)).drop("^.*_score$")
    return levelrank.predict(games, fixtures, until=first - timedelta(1), **(EVERYTHING | options))


def telling_days(games):
    """The first days of a season, a newcomer's first day, and ordinary ones."""
    days = games.filter(season=2022)["date"].unique().sort()
    debut = games.filter((pl.col("home") == "T013") | (pl.col("away") == "T013"))["date"].min()
    return [*days[:2], debut, days[60], days[-1]]


@pytest.mark.parametrize("named_seasons", [True, False])
def test_a_backtest_scores_what_predict_said_that_night(games, named_seasons):
    given = games if named_seasons else games.drop("season")
    table = forecasts(given)
    for day in telling_days(games):
        columns = ["margin", *CHANCES]
        then = predicted(given, day, day).select(columns)
        assert_frame_equal(table.filter(date=day).select(columns), then, abs_tol=1e-9, rel_tol=0)


def test_a_weekly_backtest_scores_what_predict_said_before_the_week(games):
    table = forecasts(games, every="7d")
    for weeks in (36, 37, 42, 45):
        first = START + timedelta(weeks=weeks)
        last = first + timedelta(6)
        week = table.filter(pl.col("date").is_between(first, last)).select(CHANCES)
        assert_frame_equal(week, predicted(games, first, last).select(CHANCES), abs_tol=1e-9)


def test_for_wins_the_filter_stays_close_to_predict(games):
    table = forecasts(games, outcome="wins")
    for day in telling_days(games):
        then = predicted(games, day, day, outcome="wins")["win_probability"].to_numpy()
        assert table.filter(date=day)["win_probability"].to_numpy() == approx(then, abs=0.02)


def test_a_league_too_large_to_filter_gets_the_same_answers(games, monkeypatch):
    games = games.filter(pl.col("date") < date(2022, 1, 12))
    filtered = forecasts(games, jobs=1), levelrank.history(games, "5w", jobs=1, **EVERYTHING)
    for module in (backtest, history):
        monkeypatch.setattr(module, "MOST_TEAMS", 0)
    assert_frame_equal(forecasts(games, jobs=1), filtered[0])
    assert_frame_equal(levelrank.history(games, "5w", jobs=1, **EVERYTHING), filtered[1])


def test_later_results_move_no_earlier_forecast(games):
    cut = date(2022, 2, 10)
    is_later = pl.col("date") >= cut
    changed = games.with_columns(
        home_score=pl.when(is_later).then(pl.col("home_score") * 3).otherwise("home_score")
    )
    before, after = forecasts(games), forecasts(changed)
    shown = ["margin", *CHANCES]
    assert_frame_equal(*(t.filter(pl.col("date") <= cut).select(shown) for t in (before, after)))
    assert np.abs(before["margin"] - after["margin"]).max() > 10


def test_workers_change_no_digit(games, monkeypatch):
    monkeypatch.setattr(backtest, "TUNING_SECONDS", 100)  # so that workers are worth starting
    assert_frame_equal(forecasts(games, jobs=2), forecasts(games, jobs=1), check_exact=True)


@pytest.mark.parametrize("options", [{}, {"anchor": {"T001": 50}}])
def test_history_is_what_rate_gave_on_each_date(games, options):
    table = levelrank.history(games, every="3d", season=2022, **EVERYTHING, **options)
    for day in table["date"].unique().sort().gather([0, 1, 9, 20, -1]):
        then = levelrank.rate(games, until=day, season=2022, **EVERYTHING, **options).table
        assert_frame_equal(table.filter(date=day).drop("date", "sigma0"), then, abs_tol=1e-8)


def test_history_can_give_rank_ranges(games):
    table = levelrank.history(games, every="9w", season=2021, model="dynamic", rank_range=True)
    plain = levelrank.history(games, every="9w", season=2021, model="dynamic")
    assert_frame_equal(table.drop("rank_best", "rank_worst"), plain)


def test_hindsight_is_nearer_the_truth_and_ends_on_the_seasons_tables():
    games, truth = drifting_league(20, 2, games_each=40, drift=2.5)

    def error(table):
        day = table["date"].dt.ordinal_day().to_numpy() - 1
        team = table["team"].str.slice(1).cast(int).to_numpy()
        gaps = table.with_columns(gap=table["rating"] - truth[table["season"] - 2020, day, team])
        return gaps.select((pl.col("gap") - pl.col("gap").mean().over("date")).std()).item()

    known, smooth = (levelrank.history(games, model="dynamic", hindsight=h) for h in (False, True))
    assert error(smooth) < 0.85 * error(known)
    assert smooth["se"].mean() < known["se"].mean()
    ends = smooth.filter(pl.col("date") == pl.col("date").max().over("season"))
    assert_frame_equal(ends.drop("date", "sigma0"), levelrank.rate(games, model="dynamic").table)


def test_hindsight_needs_the_dynamic_model(games, cli, tmp_path):
    games.write_csv(tmp_path / "games.csv")
    refused = cli("history", tmp_path / "games.csv", "--hindsight")
    assert refused.status != 0
    assert "--model dynamic" in refused.err
    assert len(cli("history", tmp_path / "games.csv", "--hindsight", "--model", "dynamic").table)
