from itertools import product

import numpy as np
import polars as pl
from pytest import approx
from scipy import stats

import levelrank
from levelrank.season.strength_of_record import chance_of_fewer_wins
from tests.season.conftest import league, round_robin


def test_the_chance_of_fewer_wins_equals_enumeration():
    random = np.random.default_rng(0)
    team = random.permutation(np.repeat([0, 1, 2, 3], [5, 2, 7, 3]))
    chance, wins = random.random((len(team), 2)), np.array([3, 0, 4.5, 3])
    found = chance_of_fewer_wins(team, chance, wins)
    for number, draw in product(range(4), range(2)):
        own, expected = chance[team == number, draw], 0
        for won in product([0, 1], repeat=len(own)):
            expected += (sum(won) < wins[number]) * np.prod(np.where(won, own, 1 - own))
        assert found[number, draw] == approx(expected)


def test_it_is_that_of_the_leading_team_on_each_schedule():
    games = levelrank.simulate(8, seed=2, games_per_team=300)
    fit = levelrank.rate(games)
    ratings, about = dict(fit.table.select("team", "rating").rows()), fit.summary["fits"][0]
    table = levelrank.standings(games, strength_of_record=True, reference_teams=3)
    leading = fit.table["rating"].head(3).mean()
    row = table.row(1, named=True)
    own = games.filter((pl.col("home") == row["team"]) | (pl.col("away") == row["team"]))
    edges = [
        leading
        - ratings[game["away" if game["home"] == row["team"] else "home"]]
        + about["home_advantage"]
        * (not game["neutral"])
        * (1 if game["home"] == row["team"] else -1)
        for game in own.to_dicts()
    ]
    chances = stats.norm.cdf(edges, scale=about["sigma0"])
    expected = stats.norm.cdf(row["wins"] - 0.5, chances.sum(), np.sqrt(chances @ (1 - chances)))
    assert row["strength_of_record_low"] < expected < row["strength_of_record_high"]
    assert row["strength_of_record"] == approx(expected, abs=0.04)


def test_the_same_record_is_worth_more_against_better_teams():
    background = round_robin("ABCDEF", goals=60, rounds=2).drop("date")
    order = levelrank.rate(background).table["team"]
    extra = league(f"X 61 {order[1]} 60", f"X 61 {order[2]} 60", *[f"Y 61 {order[5]} 60"] * 2)
    games = pl.concat([background, extra.drop("date")])
    table = (
        levelrank.standings(games, strength_of_record=True).filter(wins=2, losses=0).sort("team")
    )
    assert table["team"].to_list() == ["X", "Y"]
    assert table["strength_of_record"][0] > table["strength_of_record_high"][1]


def test_too_few_games_give_none():
    table = levelrank.standings(league("A 70 B 60", "C 70 D 60"), strength_of_record=True)
    assert table["strength_of_record"].count() == 0
