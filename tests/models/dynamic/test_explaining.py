import polars as pl
import pytest

import levelrank

GAMES = levelrank.simulate(12, seasons=3, seed=1)
LATEST = GAMES.filter(season=GAMES["season"].max())
OPENING_DAY = LATEST["date"].min()


def carried(fit, team, season=None):
    return fit.explain(team, season).filter(opponent="(carried over)")


def test_a_team_that_has_yet_to_play_is_all_carried_over():
    first_game = LATEST.filter(date=OPENING_DAY).head(1)
    games = pl.concat([GAMES.filter(pl.col("date") < OPENING_DAY), first_game])
    fit = levelrank.rate(games, model="dynamic", anchor={"Sim 01": 100})
    waiting = fit.table.filter(games=0).row(0, named=True)
    (row,) = fit.explain(waiting["team"]).to_dicts()
    assert row["opponent"] == "(carried over)"
    assert row["opponent_rating"] == pytest.approx(waiting["rating"])


def test_the_rating_that_is_carried_over_pulls_towards_itself():
    fit = levelrank.rate(GAMES, model="dynamic", until=OPENING_DAY)
    played = fit.table.filter(pl.col("games") > 0, season=LATEST["season"][0])
    assert len(played)
    for team, rating in played.select("team", "rating").iter_rows():
        row = carried(fit, team).row(0, named=True)
        assert (row["opponent_rating"] - rating) * row["pull"] > 0
    assert carried(fit, "Sim 01", GAMES["season"].min()).is_empty()
