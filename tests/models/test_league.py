"""The defaults that every model shares: groups, the datum, who is ranked, and seasons."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import levelrank
from levelrank.games.read import read_games
from levelrank.models import fit_model
from levelrank.models.league import League
from levelrank.options import Options
from tests.networks import dates, league


@pytest.fixture
def with_outsider():
    games = levelrank.simulate(12, seed=1).select("home", "away", "home_score", "away_score")
    rout = {"home": "Sim 01", "away": "Outsider", "home_score": 10, "away_score": 200}
    return pl.concat([games, pl.DataFrame(rout)], how="vertical_relaxed")


def test_a_one_game_outsider_is_listed_last_and_shifts_nobody(with_outsider):
    table = levelrank.rate(with_outsider).table
    assert table.select("team", "rank").row(-1) == ("Outsider", None)
    without = levelrank.rate(with_outsider[:-1]).table
    assert_frame_equal(
        table[:-1].select("team", "rating", "se"), without.select("team", "rating", "se")
    )
    assert table["rating"][:-1].mean() == approx(0)


def test_min_games_sets_who_is_ranked(with_outsider):
    assert levelrank.rate(with_outsider, min_games=1).table["team"][0] == "Outsider"
    table = levelrank.rate(with_outsider, min_games=21).table
    assert table["rank"].is_not_null().to_list() == (table["games"] >= 21).to_list()


def test_groups_are_numbered_by_size_and_anchored_apart():
    games = league([0, 1, 2, 3, 4], [1, 0, 3, 4, 2], [3, -1, 2, 2, -1])
    fit = levelrank.rate(games, no_home=True, anchor=["T00001=50"])
    assert fit.table.select("group", "rank", "team", pl.col("rating").round(9)).rows() == [
        (1, 1, "T00002", 1),
        (1, 2, "T00003", 0),
        (1, 3, "T00004", -1),
        (2, 1, "T00000", 52),
        (2, 2, "T00001", 50),
    ]
    assert fit.table["se"][-1] == 0
    assert "2 groups" in fit.notes[-1]


def test_equal_ratings_share_a_rank():
    table = levelrank.rate(league([0, 0, 1, 2], [2, 1, 3, 3], [0.1, 0.1, 0.7, 0.7])).table
    assert table.select("rank", "team").rows() == [
        (1, "T00000"),
        (2, "T00001"),
        (2, "T00002"),
        (4, "T00003"),
    ]


def test_record_and_schedule_strength(stevens):
    table = levelrank.rate(stevens[:9], no_home=True, anchor="EDINA=1000").table
    row = table.row(by_predicate=pl.col("team") == "EP", named=True)
    assert [row[name] for name in ("games", "wins", "losses", "ties")] == [3, 1, 1, 1]
    assert row["schedule_strength"] == approx((993.2 + 1000 + 997.2) / 3)


def test_no_redundancy_leaves_se_empty_with_a_note():
    fit = levelrank.rate(league([0, 1], [1, 2], [3, 4]))
    assert fit.table["se"].null_count() == 3
    assert fit.summary["fits"][0]["sigma0"] is None
    assert any("standard errors are empty" in note for note in fit.notes)
    assert any("home advantage" in note for note in fit.notes)


def test_many_years_without_seasons_need_a_choice():
    games = league([0, 1, 0, 1], [1, 0, 1, 0], [1, 2, 3, 4], date=dates([0, 10, 600, 610]))
    with pytest.raises(levelrank.InputError, match=r"since=.*half_life=.*season_starts=.*all_tog"):
        levelrank.rate(games)
    assert levelrank.rate(games, all_together=True).table["games"][0] == 4
    assert levelrank.rate(games, since="2021-01-01").table["games"][0] == 2
    assert levelrank.rate(games, until="2020-01-01").table["games"][0] == 1
    assert list(levelrank.rate(games, season_starts="07-01").seasons) == [2020, 2022]


def test_seasons_are_fitted_apart_and_questions_use_the_latest():
    games = levelrank.simulate(10, seasons=3)
    fit, last = levelrank.rate(games), levelrank.rate(games, season=2025)
    assert_frame_equal(fit.table.filter(season=2025), last.table)
    pair = "Sim 01", "Sim 02"
    assert_frame_equal(fit.compare(*pair), last.compare(*pair))
    assert_frame_equal(fit.compare(*pair, season=2023), levelrank.compare(games, pair, season=2023))


@pytest.mark.parametrize(
    "labels", [["S8", "S9", "S10"], ["Spring 2019", "Fall 2019", "Spring 2020"]]
)
def test_undated_seasons_with_labels_are_in_calendar_order(labels):
    games = league([0, 0, 0], [1, 1, 1], [1, 2, 3], season=labels[::-1])
    assert list(levelrank.rate(games).seasons) == labels


def test_the_reported_solver_does_not_depend_on_what_was_asked_before():
    games = levelrank.simulate(30, seed=1)
    league = League.of(read_games(games, Options()), Options())
    solvers = [fit_model(league, Options(no_se=no_se)).solver for no_se in (True, False, True)]
    assert solvers == ["conjugate-gradients", "lapack", "conjugate-gradients"]
    assert league.notes == ()


@pytest.mark.parametrize("model", ["least-squares", "bradley-terry"])
def test_swapped_sides_get_a_note(model):
    games = levelrank.simulate(100, seed=1)
    swapped = games.rename({"home_score": "away_score", "away_score": "home_score"})
    assert not any("negative" in note for note in levelrank.rate(games, model=model).notes)
    assert any("look swapped" in note for note in levelrank.rate(swapped, model=model).notes)
    assert levelrank.check(swapped, model=model)["detail"].str.contains("look swapped").any()
