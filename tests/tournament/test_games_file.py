"""Tournaments on a games file: which model is used, and which teams and results count."""

import polars as pl
import pytest

import levelrank
from tests.conftest import ROOT

GAMES, BRACKET = ROOT / "jobs/examples/stevens.csv", ROOT / "jobs/examples/bracket.csv"


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ({}, "dynamic"),
        ({"no_home": True}, "dynamic"),
        ({"cap": 3}, "least-squares"),
        ({"paper": True}, "least-squares"),
        ({"model": "bradley-terry"}, "bradley-terry"),
    ],
)
def test_the_model_is_that_of_predict(options, model):
    for table in (
        levelrank.odds(GAMES, bracket=BRACKET, **options),
        levelrank.bracket(GAMES, bracket=BRACKET, **options),
        levelrank.pool(GAMES, bracket=BRACKET, entries=3, simulations=100, **options),
    ):
        assert table.summary["fits"][0]["model"] == model
    single = levelrank.compare(GAMES, ("BLAINE", "MTK"), **options | {"model": model})
    odds = levelrank.odds(GAMES, bracket=BRACKET, **options).filter(team="BLAINE")
    assert odds["round_1"].item() == pytest.approx(single["win_probability"].item())


def test_a_team_with_no_game_yet_this_season_carries_its_rating_over(stevens):
    later = stevens.filter(pl.col("home") != "EDINA", pl.col("away") != "EDINA")
    games = pl.concat(
        [stevens.with_columns(season=year) for year in (1, 2)] + [later.with_columns(season=3)] * 3
    )
    odds = levelrank.odds(games, bracket=BRACKET)
    assert odds.filter(team="EDINA")["round_3"].item() > 1 / 4
    with pytest.raises(levelrank.InputError, match="No games in season 3 for EDINA"):
        levelrank.odds(games, bracket=BRACKET, model="least-squares")


def test_the_winner_of_a_forfeit_goes_through():
    results = {"winner": ["MTK"], "loser": ["BLAINE"], "forfeit": [True]}
    odds = levelrank.odds(GAMES, bracket=BRACKET, results=results)
    assert odds.filter(team="MTK")["round_1"].item() == 1
    assert not any("forfeit" in note for note in odds.summary["notes"])
