from datetime import date
from itertools import combinations, combinations_with_replacement

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import levelrank
from levelrank.games.simulate import simulate_league
from levelrank.registry import MODELS
from tests.networks import DenseTwin, dense_design, league, names, random_pairs


def fixtures(pairs):
    return pl.DataFrame(list(pairs), schema=["home", "away"], orient="row")


def mean_variance(pairs):
    design = dense_design(fixtures(pairs))[1][:, :-1]
    if np.linalg.matrix_rank(design) < design.shape[1] - 1:
        return np.inf
    return np.linalg.pinv(design.T @ design).diagonal().mean()


def small_schedule(seed):
    random = np.random.default_rng(seed)
    later = np.arange(1, 7)
    one, other = random_pairs(random, 7, 3)
    return list(
        zip(names(np.r_[later, one]), names(np.r_[random.integers(later), other]), strict=True)
    )


def test_precision_is_known_before_any_score(stevens):
    table = levelrank.plan(stevens[:9].select("home", "away")).sort("team")
    assert table["variance"].to_list() == approx([0.16, 0.22667, 0.22667, 0.16, 0.16], abs=1e-5)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("count", "slack"), [(1, 1e-9), (2, 0.03), (3, 0.03)])
def test_plan_against_brute_force(seed, count, slack, solver):
    played = small_schedule(seed)
    pairs = combinations(names(range(7)), 2)
    best = min(
        mean_variance([*played, *more]) for more in combinations_with_replacement(pairs, count)
    )
    table = levelrank.plan(fixtures(played), add=count, solver=solver)
    added = table.select("home", "away").rows()
    steps = [mean_variance(played + added[: step + 1]) for step in range(count)]
    assert table["mean_variance"].to_list() == approx(steps)
    assert steps[-1] <= best * (1 + slack)


def test_plan_joins_groups_first_and_by_the_best_game():
    played = small_schedule(1) + [(f"U{one}", f"U{other}") for one, other in small_schedule(2)]
    teams = sorted({team for pair in played for team in pair})
    table = levelrank.plan(fixtures(played), add=2)
    assert table["joins_groups"].to_list() == [True, False]
    best = min(mean_variance([*played, pair]) for pair in combinations(teams, 2))
    assert table["mean_variance"][0] == approx(best)


def test_plan_uses_each_candidate_once():
    played = [*small_schedule(3), ("X", "Y")]
    offered = [("T00001", "T00002"), ("T00005", "X"), ("Y", "T00003")]
    table = levelrank.plan(fixtures(played), add=5, candidates=fixtures(offered))
    assert sorted(table.select("home", "away").rows()) == sorted(offered)
    assert table["joins_groups"].to_list() == [True, False, False]
    assert table["mean_variance"][-1] == approx(mean_variance(played + offered))


def test_a_candidate_listed_from_each_side_is_one_game():
    offered = pl.DataFrame({"team": names([1, 2]), "opponent": names([2, 1]), "site": ["H", "A"]})
    assert len(levelrank.plan(fixtures(small_schedule(3)), add=2, candidates=offered)) == 1


@pytest.mark.parametrize("column", ["status", "home_score"])
def test_plan_counts_postponed_games_but_not_cancelled_ones(column, caplog):
    schedule = fixtures([("A", "B"), ("B", "C"), ("A", "C")])
    marks = pl.Series(column, [None, "Postponed", "Cancelled"])
    schedule = schedule.with_columns(home_score=None, away_score=None).with_columns(marks)
    assert levelrank.plan(schedule).sort("team")["games"].to_list() == [1, 2, 1]
    assert "Skipped 1 cancelled game (line 3)" in caplog.text


def test_plan_names_the_options_that_it_has_no_use_for(stevens, caplog):
    assert_frame_equal(levelrank.plan(stevens, half_life=9, anchor="EP=1"), levelrank.plan(stevens))
    assert "`half_life` has no effect on a plan" in caplog.text


@pytest.mark.parametrize("options", [{}, {"cap": 10, "half_life": 30, "anchor": "Sim 02=100"}])
def test_mean_performance_is_the_rating(options):
    fit = levelrank.rate(levelrank.simulate(20, seed=1), **options)
    row, games = fit.table.row(3, named=True), fit.explain(fit.table["team"][3])
    assert len(games) == row["games"]
    assert np.average(games["performance"], weights=games["weight"]) == approx(row["rating"])
    site = games["venue"].replace_strict({"home": 1, "neutral": 0, "away": -1})
    cap = options.get("cap", 1000)
    expected = games["opponent_rating"] + games["margin"].clip(-cap, cap)
    expected -= site * fit.summary["fits"][0]["home_advantage"]
    assert games["performance"].to_list() == approx(expected.to_list())


@pytest.mark.parametrize("model", MODELS)
def test_pulls_balance(stevens, model):
    games = levelrank.explain(stevens, "ep", model=model)
    assert games["result"].drop_nulls().to_list() == ["win", "loss", "tie", "win", "win"]
    assert games["pull"].sum() == approx(0, abs=1e-8)
    assert games["pull"].abs().max() > 0.01


def test_history_uses_only_what_was_known_on_each_date():
    games = levelrank.simulate(30, seed=2)
    table = levelrank.history(games, every="4w", half_life=40)
    days = table["date"].unique().sort().to_list()
    assert (days[0], days[-1], len(days)) == (date(2025, 1, 28), games["date"].max(), 5)
    then = levelrank.rate(games, until=days[1], half_life=40)
    assert_frame_equal(table.filter(date=days[1]).drop("date", "sigma0"), then.table)
    assert table.filter(date=days[1])["sigma0"][0] == then.summary["fits"][0]["sigma0"]


def test_rank_ranges_match_draws_from_the_dense_covariance(solver):
    games = levelrank.simulate(40, seed=3)
    table = levelrank.rate(games, rank_range=True, solver=solver).table.sort("team")
    twin = DenseTwin(games)
    covariance = twin.sigma0**2 * twin.cofactors
    draws = np.random.default_rng(1).multivariate_normal(twin.parameters, covariance, 20_000)
    ranks = (-draws[:, :-1]).argsort().argsort() + 1
    difference = table.select("rank_best", "rank_worst").to_numpy().T - np.quantile(
        ranks, [0.025, 0.975], axis=0
    )
    assert np.abs(difference).max() <= 2
    assert np.abs(difference).mean() < 0.5


def test_rank_ranges_hold_true_ranks_under_decay():
    games, truth = simulate_league(200, seed=4, seasons=8)
    table = levelrank.rate(games, rank_range=True, half_life=30, min_games=0).table
    truth = truth.with_columns(true_rank=pl.col("rating").rank(descending=True).over("season"))
    table = table.join(truth, on=["season", "team"])
    assert (
        0.92 < table["true_rank"].is_between(table["rank_best"], table["rank_worst"]).mean() < 0.98
    )


def test_rank_ranges_stay_inside_each_group():
    games = league([0, 1, 0, 2, 3, 4, 2], [1, 0, 1, 3, 4, 2, 4], [1, 2, 0, 1, 1, 2, 0])
    table = levelrank.rate(games, rank_range=True, no_home=True).table
    assert table["rank_worst"].to_list() == [3, 3, 3, 2, 2]


@pytest.mark.parametrize("model", MODELS)
def test_tie_chances_match_the_leagues_ties(model):
    random = np.random.default_rng(5)
    home, away = random_pairs(random, 20, 800)
    games = league(home, away, random.poisson(1 + home / 20) - random.poisson(1 + away / 20))
    predicted = levelrank.predict(games, games.select("home", "away"), model=model)
    ties = (games["home_score"] == games["away_score"]).mean()
    # The dynamic model matches its forecasts of games that it has not seen, so not quite these.
    assert predicted["tie_probability"].mean() == approx(ties, 0.01 if model == "dynamic" else None)
    chances = predicted.select(pl.col("^.*_probability$")).to_numpy()
    assert chances.min() > 0
    assert chances.sum(axis=1) == approx(1)
    no_ties = games.filter(pl.col("home_score") != pl.col("away_score"))
    untied = levelrank.predict(no_ties, [tuple(names([0, 1]))], model=model)
    assert untied["tie_probability"].item() == 0


def test_history_says_when_its_anchor_has_not_yet_played(caplog):
    games = levelrank.simulate(20, seed=1)
    late = games.filter(
        (pl.col("home") != "Sim 01") & (pl.col("away") != "Sim 01")
        | (pl.col("date").dt.month() > 2)
    )
    levelrank.history(late, every="4w", anchor="Sim 01=100")
    assert "On 2 dates (2025-01-28, 2025-02-25) an anchor had no games" in caplog.text
