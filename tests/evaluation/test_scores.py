"""Scores against sums done by hand, and Elo against a twin that plays game by game."""

import math
from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from pytest import approx

import levelrank
from levelrank.evaluation import elo
from tests.networks import dates, league

# A win, a tie and a loss, each with the bookmaker's chances of a win and of a tie.
THREE = league(
    [0, 1, 2], [1, 2, 0], [2, 0, -1], date=dates(range(3)),
    book_win=[0.5, 0.2, 0.6], book_tie=[0.3, 0.25, 0.1],
)  # fmt: skip


def book(games, **options):
    table = levelrank.backtest(
        games, test_from="2020-01-01", model="elo", benchmark="book", **options
    )
    return table.row(-1, named=True), table.summary


def test_three_way_scores():
    row, summary = book(THREE)
    assert (summary["ties"], row["games"], row["ties"]) == ("count", 3, 1)
    assert row["log_loss"] == approx(-math.log(0.5 * 0.25 * 0.3) / 3)
    assert row["brier"] == approx((0.38 + 0.905 + 0.86) / 2 / 3)
    assert row["rps"] == approx((0.25 + 0.04 + 0.04 + 0.3025 + 0.36 + 0.49) / 2 / 3)
    assert row["accuracy"] == approx(1 / 3)
    bins = [each for each in summary["calibration"] if each["model"] == "book"]
    assert [(each["high"], each["games"], each["win_rate"]) for each in bins] == [
        (0.5, 1, 1.0),
        (0.6, 2, 0.0),
    ]


def test_two_way_scores_leave_ties_out():
    row, summary = book(THREE, ties="omit")
    assert row["log_loss"] == approx(-math.log(5 / 7 * 1 / 3) / 2)
    assert row["brier"] == row["rps"] == approx(((2 / 7) ** 2 + (2 / 3) ** 2) / 2)
    assert row["accuracy"] == 0.5
    assert "two-way (win, loss), and leave out 1 tied game" in str(summary["notes"])


def test_rare_ties_are_left_out_unless_asked_for():
    margins = [0] + [1] * 39
    games = league([0, 1] * 20, [1, 0] * 20, margins, date=dates(range(40)), book_win=[0.5] * 40)
    assert book(games)[0]["log_loss"] == approx(math.log(2))
    row, summary = book(games, ties="count")
    assert row["log_loss"] == approx((39 * math.log(2) + math.log(1e6)) / 40)
    assert "book: Gave no chance to 1 tie" in str(summary["notes"])


def textbook_elo(games, k):
    rating, chances = defaultdict(lambda: 1500.0), []
    for home, away, home_score, away_score, _ in games.rows():
        chances.append(1 / (1 + 10 ** ((rating[away] - rating[home]) / 400)))
        change = k * ((home_score > away_score) - chances[-1])
        rating[home], rating[away] = rating[home] + change, rating[away] - change
    return np.array(chances)


def test_elo_follows_the_textbook_elo_that_has_done_best_so_far():
    random = np.random.default_rng(1)
    pairs = np.concatenate([random.permutation(10).reshape(-1, 2) for _ in range(60)])
    won = random.normal((pairs[:, 0] - pairs[:, 1]) / 4) > 0
    games = league(*pairs.T, 2 * won - 1, date=dates(np.arange(300) // 5))
    chances = np.array([textbook_elo(games, step * 400 / math.log(10)) for step in elo.STEPS])
    losses = -np.log(np.where(won, chances, 1 - chances)).reshape(-1, 60, 5).sum(axis=2)
    best = np.r_[0, losses.cumsum(axis=1).argmin(axis=0)[:-1]].repeat(5)
    wins = games.select("date", "home", "away", result=pl.Series(won).cast(pl.Int8))
    table = levelrank.backtest(
        wins, test_from="2020-01-01", model="elo", no_home=True, per_game=True
    )
    assert len(set(best)) > 2
    assert table.sort("line")["win_probability"].to_numpy() == approx(chances[best, np.arange(300)])


def test_elo_stays_steady_when_teams_play_all_day():
    random = np.random.default_rng(2)
    home = random.integers(4, size=6000)
    away = (home + random.integers(1, 4, size=6000)) % 4
    games = league(home, away, random.normal(home - away, 2), date=dates(np.arange(6000) // 200))
    row = levelrank.backtest(games, test_from="2020-01-10", model="elo").row(0, named=True)
    assert row["margin_rmse"] == approx(2, rel=0.1)


@pytest.mark.parametrize(
    ("name", "start", "market", "fair_elo"),
    [("nfl", "2010-08-01", 0.6098, 0.635), ("england", "2015-07-01", 1.0073, 1.03)],
)
def test_the_markets_known_scores(data, name, start, market, fair_elo):
    games = data / "forecast" / f"{name}.csv.gz"
    table = levelrank.backtest(games, test_from=start, model="elo", benchmark="market", totals=True)
    assert table[1, "log_loss"] == approx(market, abs=5e-5)
    assert market < table[0, "log_loss"] < fair_elo
