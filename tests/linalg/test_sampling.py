"""Estimated standard errors, against the exact ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import levelrank
from levelrank.linalg import choice
from levelrank.linalg.design import Design
from levelrank.linalg.factor import Symmetric
from levelrank.runtime import memory
from tests.networks import dates, league, random_pairs


def played(home, away):
    random = np.random.default_rng(1)
    truth = random.normal(0, 8, max(home.max(), away.max()) + 1)
    margin = np.rint(random.normal(truth[home] - truth[away] + 3, 11))
    return league(home, away, margin, date=dates(random.integers(120, size=len(home))))


def mixed(teams, games, seed=0):
    return random_pairs(np.random.default_rng(seed), teams, games)


def two_halves():
    """One game joins them, and adds more variance than all the others."""
    (home, away), (more_home, more_away) = mixed(400, 4000), mixed(400, 4000, seed=1)
    return np.r_[home, more_home + 400, 0], np.r_[away, more_away + 400, 400]


@pytest.fixture
def without_factor(monkeypatch):
    def rate(games, **options):
        with monkeypatch.context() as patch:
            patch.setattr(choice, "fits", lambda size: size < 2e7)
            patch.setattr(choice, "has_cholmod", lambda: False)
            return levelrank.rate(games, **options)

    return rate


@pytest.mark.parametrize(
    ("pairs", "options"),
    [
        (mixed(1200, 12_000), {}),
        (mixed(1200, 12_000), {"half_life": 30}),
        (mixed(1200, 12_000), {"model": "bradley-terry"}),
        (mixed(1200, 12_000), {"model": "offense-defense"}),
        (mixed(1200, 12_000), {"model": "dual-proportion"}),
        (mixed(1200, 2400), {}),
        (two_halves(), {}),
    ],
)
def test_errors_are_close_and_ratings_exact(without_factor, pairs, options):
    games = played(*pairs)
    fit = without_factor(games, **options)
    estimated, exact = fit.table.sort("team"), levelrank.rate(games, **options).table.sort("team")
    assert_allclose(estimated["rating"], exact["rating"], atol=1e-8)
    column = "offense_se" if "offense_se" in exact else "se"
    off = (estimated[column] / exact[column] - 1).abs()
    assert 0 < off.quantile(0.99) < 0.03
    assert fit.summary["fits"][0]["se_within"] == 0.03
    assert any("are estimated" in note for note in fit.notes)


@pytest.mark.parametrize("model", ["least-squares", "dual-proportion", "dynamic"])
def test_a_few_pairs_are_exact(model):
    games = played(*mixed(300, 3000))
    teams = games["home"].unique().sort()
    pairs = list(zip(teams[:5], teams[5:10], strict=True))
    estimated, exact = (
        levelrank.rate(games, model=model, solver=solver) for solver in ("sampling", "auto")
    )
    # The meat of dual proportion's sandwich rests on leverages, which are estimates themselves.
    tolerance = 0.02 if model == "dual-proportion" else 1e-8
    assert_allclose(estimated.compare(*pairs[0])["se"], exact.compare(*pairs[0])["se"], tolerance)


def test_ratings_through_time_get_errors_too():
    games = levelrank.simulate(500, seed=2, far=1, seasons=3)
    estimated, exact = (
        levelrank.rate(games, model="dynamic", solver=solver).table.sort("season", "team")
        for solver in ("sampling", "auto")
    )
    assert_allclose(estimated["rating"], exact["rating"], atol=1e-7)
    assert 0 < (estimated["se"] / exact["se"] - 1).abs().quantile(0.99) < 0.03


def test_estimates_do_not_depend_on_the_run_or_the_order_of_rows(without_factor):
    games = played(*mixed(1000, 10_000))
    assert without_factor(games).table.equals(without_factor(games.reverse()).table)


def test_draws_have_exactly_the_covariance_of_the_inverse():
    home, away = mixed(60, 150)
    normal = Design.plain(60, home, away).normal(np.ones(150))
    matrix = Symmetric(normal.core.diagonal + 0.01, normal.core.off)
    root = choice.analyse(normal.pattern, "sampling").factor(matrix).sample(np.eye(60))
    inverse = np.linalg.inv(normal @ np.eye(60) + 0.01 * np.eye(60))
    assert_allclose(root @ root.T, inverse, atol=2e-3)


def test_a_network_that_sampling_cannot_settle_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 2.5e8)
    monkeypatch.setattr(choice, "has_cholmod", lambda: False)
    monkeypatch.setattr("levelrank.linalg.multifrontal.MOST_NODES", 5000)
    chain = np.tile(np.arange(8000), 2)
    with pytest.raises(levelrank.TooLargeError, match=r"cannot be estimated closely.*no_se"):
        levelrank.rate(played(chain, chain + 1), no_home=True)


def test_a_hopeless_factor_is_known_from_part_of_the_network(cholmod, monkeypatch):
    from levelrank.linalg import ordering

    monkeypatch.setattr(ordering, "SAMPLED_FROM", 0)
    pattern = Design.plain(8000, *mixed(8000, 80_000)).pattern
    needed = ordering.best_ordering(pattern, lambda size: True).size.memory
    assert needed / 10 < ordering.least_memory(pattern) < needed
