"""Chances allow for the ratings' errors and for regression to the mean, under every model."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import levelrank
from levelrank.models.families.edge_prior import TAIL_VARIANCES, TAIL_WEIGHTS, EdgePrior
from levelrank.models.pairings import Pairings
from tests.networks import league, names, random_pairs

CLASSIC = ["least-squares", "offense-defense", "bradley-terry", "dual-proportion"]
SPREAD, NOISE, HOME = 6.0, 13.0, 2.5  # much as in the NFL


def season(random, teams, weeks, spread=SPREAD):
    """Some weeks of games, the next week's fixtures, and their true edges."""
    strength = random.normal(0, spread, teams)
    pairs = np.concatenate([random.permutation(teams).reshape(-1, 2) for _ in range(weeks + 1)])
    edge = strength[pairs[:, 0]] - strength[pairs[:, 1]] + HOME
    games = league(*pairs.T, edge + random.normal(0, NOISE, len(edge)))
    played = weeks * teams // 2
    return games[:played], games[played:].select("home", "away"), edge[played:]


def test_the_posterior_is_bayes_rule_by_brute_force():
    prior, edges = EdgePrior(50.0, 3.0, 170.0), np.array([-88.0, -4.0, 9.0, 300.0])
    truth = np.linspace(-900, 900, 36001)
    density = stats.norm.pdf(truth[:, None], 3, np.sqrt(50 * TAIL_VARIANCES)) @ TAIL_WEIGHTS
    assert density @ (truth - 3) ** 2 / density.sum() == approx(50, rel=0.01)
    weights = density * stats.norm.pdf(edges[:, None], truth, 20)
    weights /= weights.sum(axis=1, keepdims=True)
    mean, variance = prior.posterior(edges, np.full(4, 400.0), 1.0)
    assert mean == approx(weights @ truth)
    assert variance == approx(weights @ truth**2 - mean**2)


@pytest.mark.parametrize("spread", [2.0, 6.0, 20.0])
def test_the_spread_of_edges_is_found_from_the_games(spread):
    games, _, edge = season(np.random.default_rng(1), 1000, 24, spread)
    prior = levelrank.rate(games).seasons[None].estimate.outcomes.prior
    assert prior.variance == approx(edge.var(), rel=0.15, abs=2)
    assert prior.game_variance == approx(NOISE**2, rel=0.06)
    assert prior.home == approx(HOME, abs=1)


@pytest.mark.parametrize("model", CLASSIC)
@pytest.mark.parametrize("weeks", [2, 4])
def test_early_chances_are_modest_and_beat_a_coin(model, weeks):
    random, said, true = np.random.default_rng(weeks), [], []
    for _ in range(25):
        games, fixtures, edge = season(random, 32, weeks)
        fit = levelrank.rate(games, model=model)
        group = dict(fit.table.select("team", "group").rows())
        linked = np.array([group[home] == group[away] for home, away in fixtures.rows()])
        rows = fit.predict(fixtures.filter(linked))
        assert rows["margin"].abs().max() < 40
        assert ((rows["margin"] > 0) == (rows["win_probability"] > rows["loss_probability"])).all()
        said += rows["win_probability"].to_list()
        true += stats.norm.cdf(edge[linked] / NOISE).tolist()
    said, true = np.array(said), np.array(true)
    assert 0.01 < said.min() < said.max() < 0.99
    assert -np.mean(true * np.log(said) + (1 - true) * np.log1p(-said)) < np.log(2)
    favourite, wins = np.maximum(said, 1 - said), np.where(said > 0.5, true, 1 - true)
    assert favourite.mean() == approx(wins.mean(), abs=0.03)


def test_a_sure_rating_is_hardly_drawn_in():
    games, fixtures, _ = season(np.random.default_rng(2), 10, 600)
    fit = levelrank.rate(games)
    rating = dict(fit.table.select("team", "rating").rows())
    home = fit.summary["fits"][0]["home_advantage"]
    plain = [rating[one] - rating[other] + home for one, other in fixtures.rows()]
    assert fit.predict(fixtures)["margin"].to_list() == approx(plain, abs=0.2)


def test_the_ends_of_a_ladder_stay_far_apart():
    """Only neighbours meet, so no game that was played is as uneven as this one."""
    rung = np.repeat(np.arange(39), 30)
    games = league(rung + 1, rung, 2 + np.random.default_rng(3).normal(0, 3, len(rung)))
    row = levelrank.predict(games, [tuple(names([39, 0]))], model="least-squares", no_home=True)
    assert row["margin"].item() == approx(78, rel=0.15)


def test_two_games_give_a_chance_though_nothing_measures_the_noise():
    games = league([0, 1], [1, 2], [30, 30])
    row = levelrank.predict(games, [tuple(names([0, 2]))], model="least-squares", no_home=True)
    assert 0 < row["margin"].item() < 30
    assert 0.5 < row["win_probability"].item() < 0.8


@pytest.mark.parametrize("model", CLASSIC)
def test_identical_results_give_finite_chances(model):
    home, away = random_pairs(np.random.default_rng(4), 6, 40)
    for margin in 0, 1:
        rows = levelrank.predict(
            league(home, away, [margin] * 40), [tuple(names([0, 1]))], model=model
        )
        assert rows.select(pl.sum_horizontal("^.*_probability$")).item() == approx(1)


def test_the_papers_keep_their_bare_formula():
    games, fixtures, _ = season(np.random.default_rng(5), 8, 6)
    rows = levelrank.predict(games, fixtures, model="bradley-terry", paper=True, prior_ties=1)
    assert rows["win_probability"].to_numpy() == approx(stats.logistic.cdf(rows["margin"]))


@pytest.mark.parametrize("options", [{}, {"cap": 10}, {"model": "bradley-terry"}], ids=str)
def test_draws_for_simulations_are_drawn_in_like_predictions(options):
    games = season(np.random.default_rng(6), 32, 5)[0]
    estimate, random = (
        levelrank.rate(games, **options).seasons[None].estimate,
        np.random.default_rng(0),
    )
    pairs = Pairings(*random_pairs(random, 32, 100), np.ones(100))
    edges = estimate.forecast_draws(random, 3000).edges(pairs)
    simulated = (estimate.outcomes.sample(edges, random) > 0).mean(axis=1)
    said = estimate.outcomes.chances(estimate.edges(pairs)).win
    assert np.abs(simulated - said).mean() < 0.03
