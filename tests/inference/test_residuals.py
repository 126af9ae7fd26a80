import numpy as np
import polars as pl
import pytest

import levelrank
from tests.networks import league


def mistyped(games, rows):
    score = games["home_score"].to_numpy().copy()
    score[rows] *= 10
    return games.with_columns(home_score=score)


def flagged(games, **options):
    return levelrank.residuals(games, **options)["flagged"].arg_true().to_list()


@pytest.mark.parametrize("model", ["least-squares", "bradley-terry", "dual-proportion"])
def test_clean_seasons_raise_almost_no_flags(model):
    assert len(flagged(levelrank.simulate(60, seasons=60), model=model, jobs=1)) <= 3


@pytest.mark.parametrize("options", [{}, {"cap": 15}, {"half_life": 30}], ids=str)
@pytest.mark.parametrize(("teams", "games_per_team"), [(8, 8), (60, 6), (1000, 20)])
def test_a_mistyped_score_is_found_and_its_neighbours_are_not(teams, games_per_team, options):
    games = levelrank.simulate(teams, seed=1, games_per_team=games_per_team)
    assert flagged(mistyped(games, [7]), **options) == [7]


def test_blunders_do_not_hide_each_other():
    rows = [3, 50, 51, 120, 199, 260]
    games = mistyped(levelrank.simulate(30, seed=2), rows)
    games[10, "away_score"] += 90
    assert flagged(games) == sorted([*rows, 10])


def test_games_that_only_check_each_other_are_flagged_together():
    games = levelrank.simulate(30, seed=3).select("home", "away", "home_score", "away_score")
    visits = pl.DataFrame(
        [("Sim 01", "Twice", 710, 60), ("Sim 02", "Twice", 70, 60), ("Sim 03", "Once", 710, 60)],
        schema=games.schema,
        orient="row",
    )
    fit = levelrank.rate(pl.concat([visits, games]))
    table = fit.residuals()
    assert table["flagged"].arg_true().to_list() == [0, 1]
    assert table["untestable"].arg_true().to_list() == [2]
    assert "Flagged 2 games" in fit.notes[-1]
    assert "lines 1, 2" in fit.notes[-1]


def test_a_perfect_fit_raises_no_flag():
    home, away = np.triu_indices(6, 1)
    table = levelrank.residuals(league(home, away, away - home))
    assert not table["flagged"].any()
    assert table["studentized"].abs().max() == 0


@pytest.mark.parametrize("model", ["bradley-terry", "dual-proportion"])
def test_likelihood_residuals_are_results_less_chances(stevens, model):
    fit = levelrank.rate(stevens, model=model, paper=True, prior_ties=0.5)
    table, predicted = fit.residuals(), fit.predict(stevens.select("home", "away"))
    expected = predicted["win_probability"] + predicted["tie_probability"] / 2
    assert table["adjusted"].to_list() == pytest.approx(expected.to_list())
    assert table["residual"].to_list() == pytest.approx((table["result"] - expected).to_list())
