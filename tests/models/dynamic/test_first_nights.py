"""Leagues with little or odd history: the answers must be modest, and there must be answers."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import levelrank
from levelrank.errors import InputError
from tests.models.dynamic.leagues import drifting_league
from tests.networks import dates, league, names, random_pairs


def rate(games, **options):
    return levelrank.rate(games, model="dynamic", **options)


def plays(team):
    return (pl.col("home") == team) | (pl.col("away") == team)


@pytest.mark.parametrize("outcome", ["margins", "wins"])
@pytest.mark.parametrize("margins", [[60], [0], [60, 45], [3, 3], [0, 0]])
def test_a_game_or_two_give_modest_chances(margins, outcome):
    games = league([0, 1][: len(margins)], [1, 2][: len(margins)], margins)
    fit = rate(games, outcome=outcome)
    assert (fit.table["se"] > 0).all()
    row = fit.predict([tuple(names([0, len(margins)]))]).row(0, named=True)
    assert row["loss_probability"] <= row["win_probability"] + 1e-9 < 0.9
    assert 0 <= row["margin"] + 1e-9 <= max(*margins, 1)
    assert row["low"] < 0 < row["high"]


def test_without_dates_seasons_are_still_linked():
    games, _ = drifting_league(12, 3)
    undated, dated = rate(games.drop("date")), rate(games)
    assert any("no dates" in note for note in undated.notes)
    summary = undated.summary["fits"][-1]
    assert summary["drift_per_month"] is None
    assert 0 < summary["carry_over"] < 1
    both = undated.table.join(dated.table, on=["season", "team"])
    assert np.corrcoef(both["rating"], both["rating_right"])[0, 1] > 0.97


def test_a_game_with_no_date_counts_on_its_seasons_last_day():
    games, _ = drifting_league(8, 2)
    last = games.filter(season=2020)["date"].max()
    blank, moved = (
        games.with_columns(games["date"].clone().scatter(5, day)) for day in (None, last)
    )
    fit = rate(blank)
    assert_frame_equal(fit.table, rate(moved).table)
    assert any("1 game with no date" in note for note in fit.notes)


def test_without_scores_it_rates_by_wins():
    games, _ = drifting_league(8, 1)
    games = games.filter(pl.col("home_score") != pl.col("away_score")).with_columns(neutral=1)
    won = pl.col("home_score") > pl.col("away_score")
    results = games.select(
        "date",
        winner=pl.when(won).then("home").otherwise("away"),
        loser=pl.when(won).then("away").otherwise("home"),
    )
    expected = rate(games, outcome="wins").table.drop("season")
    assert_frame_equal(rate(results).table.drop("season"), expected, abs_tol=1e-6)
    with pytest.raises(InputError, match="needs scores"):
        rate(results, outcome="margins")


def test_a_game_with_no_score_counts_as_a_win_among_the_margins():
    games, _ = drifting_league(8, 2)
    plain = rate(games).table.filter(season=2021).sort("team")
    win = {"season": [2021], "date": games["date"].max(), "winner": "T001", "loser": "T002"}
    fit = rate([games, pl.DataFrame(win)])
    change = fit.table.filter(season=2021).sort("team")["rating"] - plain["rating"]
    assert fit.summary["fits"][-1]["uses_margins"]
    assert any("Only the result is known of 1 game" in note for note in fit.notes)
    assert -2 < change[2] < 0 < change[1] < 2


def test_on_opening_night_all_of_last_seasons_teams_are_listed():
    games, _ = drifting_league(20, 3, games_each=20)
    opening = date(2022, 1, 1)
    before, table = (rate(games, until=day).table for day in (date(2021, 12, 31), opening))
    both = table.filter(season=2022, games=0).join(before.filter(season=2021), on="team")
    assert len(table.filter(season=2022)) == 20
    assert len(both) >= 10
    assert both["rank"].is_not_null().all()
    assert both["se"].mean() > both["se_right"].mean()
    assert both["rating"].std() < both["rating_right"].std()


def test_unlinked_groups_are_compared_with_wider_errors():
    random = np.random.default_rng(0)
    home, away = np.array(random_pairs(random, 6, 6000)) + 6 * (np.arange(6000) % 200)
    strength = random.normal(0, 8, 1200)
    games = league(home, away, np.rint(random.normal(strength[home] - strength[away], 8)))
    fit = rate(games)
    assert fit.table["group"].unique().to_list() == [1]
    assert any("200 groups" in note for note in fit.notes)
    within, across = (fit.compare(*names([0, other]))["se"].item() for other in (1, 6))
    assert across > 1.3 * within


def test_layers_are_not_pulled_together():
    random = np.random.default_rng(1)
    layer = np.arange(300) // 100
    strength = random.normal(30 * layer, 6)
    home, away = np.array(random_pairs(random, 100, 2400)) + 100 * (np.arange(2400) % 3)
    away[:30] = np.where(layer[home[:30]] == 1, away[:30] + 100, away[:30] % 100 + 100)
    margin = np.rint(random.normal(strength[home] - strength[away], 10))
    games = league(home, away, margin, date=dates(random.integers(120, size=2400)))
    games = games.with_columns(home_tier=layer[home], away_tier=layer[away])

    def gap(**options):
        ratings = rate(games, **options).table.sort("team")["rating"].to_numpy()
        return ratings[200:].mean() - ratings[:100].mean()

    # Unnamed layers shrink as much as the teams within them do. One common mean would leave 4.
    assert 45 < gap() < 60
    assert gap(division="tier") == approx(60, abs=8)


def test_a_newcomer_starts_near_those_it_plays():
    games, _ = drifting_league(40, 3, joins=[0] * 30 + [1] * 8 + [2] * 2)
    games = games.filter(pl.col("home_tier") == pl.col("away_tier"))
    ratings = rate(games, until="2021-12-31").table.filter(season=2021)
    best, worst = ratings["team"][0], ratings["team"][-1]
    spread = ratings["rating"][0] - ratings["rating"][-1]
    rows = levelrank.predict(games, [("T039", best), ("T039", worst)], until="2021-12-31")
    assert 0 < rows["margin"][1] - rows["margin"][0] < 0.8 * spread
    known = levelrank.predict(games, [(best, ratings["team"][1])], until="2021-12-31")
    assert rows["se"].min() > known["se"].item()


def test_a_promoted_team_is_drawn_towards_its_new_division():
    games, _ = drifting_league(40, 3, games_each=16)

    def margin(tier, **options):
        sides = {"home": "T001", "away": "T000", "home_tier": tier, "away_tier": "upper"}
        fixture = pl.DataFrame({"season": [2023], "date": [date(2023, 1, 1)], **sides})
        return levelrank.predict(games, fixture, **options)["margin"].item()

    assert margin("upper") == margin("lower")
    assert 0.5 < margin("upper", division="tier") - margin("lower", division="tier") < 6


def test_a_team_that_stops_grows_less_certain_and_in_time_is_not_ranked():
    games, _ = drifting_league(10, 1, games_each=200, days=1200, drift=1)
    games = games.drop("season").filter(~(plays("T000") & (pl.col("date") > date(2021, 1, 1))))
    days = ["2021-01-01", "2021-08-01", "2023-01-01"]
    rows = pl.concat(rate(games, until=day).table.filter(team="T000") for day in days)
    assert (rows["se"].diff() > 0).all()
    assert rows["rank"].is_null().to_list() == [False, False, True]


def test_a_later_fixture_is_less_certain_and_a_new_season_more_even():
    games, _ = drifting_league(12, 4)
    fit = rate(games, no_home=True, until="2023-02-15")
    best, worst = fit.table.filter(season=2023)["team"].gather([0, -1])
    days = [date(2023, 2, 16), date(2023, 4, 25), date(2024, 1, 1), date(2027, 1, 1)]
    fixtures = pl.DataFrame({"date": days, "home": best, "away": worst})
    rows = fit.predict(fixtures)
    assert rows["margin"][-1] == approx(fit.predict(fixtures[-1])["margin"].item())
    assert (rows["se"].diff() > 0).all()
    assert rows["margin"][0] == rows["margin"][1] > rows["margin"][2] > rows["margin"][3] > 0


def test_years_are_on_one_scale_when_weak_teams_join():
    games, _ = drifting_league(24, 2, joins=[0] * 12 + [1] * 12, carry_over=0.95)
    is_new = {side: pl.col(side) >= "T012" for side in ("home", "away")}
    games = games.with_columns(pl.col(f"{s}_score") - 30 * is_new[s] for s in is_new)
    # Centring each season by itself would raise the old teams by 15.
    table = rate(games).table.filter(pl.col("team") < "T012")
    assert table.group_by("season").agg(pl.col("rating").mean())["rating"].abs().max() < 3


@pytest.mark.parametrize("outcome", ["margins", "wins"])
def test_explain_shows_what_is_carried_over(outcome):
    games, _ = drifting_league(8, 3)
    fit = rate(games, outcome=outcome)
    sources = {2020: "(starting point)", 2021: "(later seasons)", 2022: "(carried over)"}
    for season, source in sources.items():
        rows = fit.explain("T001", season)
        assert source in rows["opponent"]
        assert rows["result"].count() == len(games.filter(plays("T001"), season=season))
        assert rows["pull"].sum() == approx(0, abs=1e-7)
    assert "(later seasons)" not in rows["opponent"]


def test_a_mistyped_score_is_flagged_and_does_little_harm():
    games, _ = drifting_league(16, 2)
    clean = rate(games)
    games[300, "home_score"] = 978
    fit = rate(games)
    assert fit.residuals().filter("flagged")["line"].to_list() == [301]
    assert not clean.residuals()["flagged"].any()
    assert fit.summary["fits"][0]["noise"] < 1.2 * clean.summary["fits"][0]["noise"]
    both = fit.table.join(clean.table, on=["season", "team"])
    assert (both["rating"] - both["rating_right"]).abs().max() < 4
