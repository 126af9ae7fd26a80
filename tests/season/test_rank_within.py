import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import levelrank
from tests.season.conftest import by_team, league


@pytest.fixture(scope="module")
def games():
    return levelrank.simulate(24, seed=3)


@pytest.fixture(scope="module")
def info(games):
    teams = games["home"].unique().sort()
    return pl.DataFrame({"team": teams, "State": ["WV", "OH"] * 12, "class": [1, 1, 2] * 8})


@pytest.mark.parametrize("columns", ["state,class", ["STATE", "class"]])
def test_several_columns_make_a_class(games, info, columns):
    table = levelrank.rate(games, team_info=info, rank_within=columns).table
    parts = table.partition_by("State", "class")
    assert len(parts) == 4
    for part in parts:
        assert part["rank_within"].to_list() == list(range(1, len(part) + 1))


def test_a_heading_may_hold_a_comma(games, info):
    table = levelrank.rate(
        games, team_info=info.rename({"State": "a, b"}), rank_within="a, b"
    ).table
    assert table["rank_within"].max() == 12


def test_rank_ranges_follow_the_class(games, info):
    fit = levelrank.rate(games, team_info=info, rank_within="state,class", rank_range=True)
    for part in fit.table.partition_by("State", "class"):
        covariance = np.array(fit.covariance(part["team"].to_list()).select(pl.col(pl.Float64)))
        drawn = np.random.default_rng(0).multivariate_normal(part["rating"], covariance, 20_000)
        ranks = (-drawn).argsort().argsort() + 1
        best, worst = part["rank_within_best"].to_numpy(), part["rank_within_worst"].to_numpy()
        assert max((ranks < best).mean(axis=0).max(), (ranks > worst).mean(axis=0).max()) < 0.04
        assert min((ranks <= best).mean(axis=0).min(), (ranks >= worst).mean(axis=0).min()) > 0.01
    plain = levelrank.rate(games, rank_range=True).table
    assert_frame_equal(fit.table.select(plain.columns), plain)


def test_a_class_is_ranked_in_the_group_that_holds_most_of_it():
    games = league("A 70 B 60", "B 70 C 60", "C 70 D 60", "E 70 F 60", "F 70 G 60", "H 70 I 60")
    info = pl.DataFrame({"team": list("ABCDEFGHI"), "state": list("NNNSSSNNS")})
    fit = levelrank.rate(games, team_info=info, rank_within="state", no_home=True, min_games=0)
    ranks = by_team(fit.table.drop_nulls("rank_within"), "rank_within")
    assert ranks == {"A": 1, "B": 2, "C": 3, "E": 1, "F": 2}
    assert any("No rank within their class for 4 teams (D, G, H, I)" in note for note in fit.notes)


def test_outsiders_are_fitted_one_by_one_and_not_ranked(games, info):
    members = info.filter(State="WV")["team"].to_list()
    fit = levelrank.rate(games, rank_only=members, rank_range=True)
    assert sorted(fit.table["team"].head(12)) == members
    assert fit.table["rank"].to_list() == [*range(1, 13), *[None] * 12]
    assert fit.table["rank_worst"].max() == 12
    assert fit.table["rating"].head(12).mean() == approx(0, abs=1e-9)
    shift = fit.table.sort("team")["rating"] - levelrank.rate(games).table.sort("team")["rating"]
    assert shift.std() == approx(0, abs=1e-9)
    assert [note for note in fit.notes if "not ranked" in note and "outsiders" not in note] == []


def test_a_history_ranks_within_classes_on_each_date(games, info):
    table = levelrank.history(games, every="3w", team_info=info, rank_within="state")
    leaders = table.filter(rank_within=1).group_by("date", "State").agg(pl.col("group").n_unique())
    assert set(leaders["group"]) == {1}
    assert len(leaders) == 2 * table["date"].n_unique()
