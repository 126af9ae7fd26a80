"""levelrank against its peers, at the same answer."""

from functools import cache

import numpy as np
import polars as pl

import levelrank
from bench.inputs import YOURS, numbered, simulated

WOMEN, TENNIS, MEN = "2,020 women's teams", "tennis", "a men's season"
SMALL, SEASON = simulated(2000, 0.01), simulated(350, 1)
LABELS = {
    "selinv": "SelInv, given the normal matrix",
    "dense_inverse": "dense NumPy inverse",
    "cholmod_solves": "CHOLMOD solves, given the normal matrix",
    "lsqr": "SciPy LSQR",
    "arena_rank": "arena-rank",
    "gupta": "Gupta's algorithm, compiled",
}
WITH_SE = ["selinv", "dense_inverse", "cholmod_solves", "statsmodels"]
PLAIN_BRADLEY_TERRY = {"model": "bradley-terry", "no_home": True, "prior_ties": 0}

# For each test: its leagues, and the peers that race on each.
CARDS = {
    "test_least_squares": {
        WOMEN: WITH_SE,
        SMALL: WITH_SE[:3],
        simulated(20_000, 0.01): ["selinv", "cholmod_solves"],
        simulated(100_000, 0.0005): ["selinv"],
        simulated(100_000, 0.004): ["selinv"],
        YOURS: WITH_SE,
    },
    "test_least_squares_alone": {
        name: ["lsqr", "rankit"] for name in (WOMEN, simulated(20_000, 0.01), YOURS)
    },
    "test_bradley_terry": {name: ["choix", "arena_rank"] for name in (WOMEN, SMALL, YOURS)},
    "test_bradley_terry_alone": {name: ["evalica"] for name in (WOMEN, TENNIS, SMALL, YOURS)},
    "test_dual_proportion": {name: ["gupta"] for name in (MEN, SEASON, YOURS)},
}


def pytest_generate_tests(metafunc):
    own = metafunc.config.getoption("games") is not None
    card = CARDS[metafunc.function.__name__]
    entries = [
        (league, peer)
        for league in card
        if (league == YOURS) == own
        for peer in [None, *card[league]]
    ]
    metafunc.parametrize(("league", "peer"), entries)


@cache
def least_squares_answer(path):
    games = pl.read_parquet(path)
    fit = levelrank.rate(games, no_home=True, anchor={numbered(games)[0][0]: 0})
    table = fit.table.sort("team")
    cofactors = (table["se"] / fit.summary["fits"][0]["sigma0"]) ** 2
    return {"ratings": table["rating"].to_numpy(), "cofactors": cofactors.to_numpy()}


@cache
def log_likelihood(path, **options):
    return levelrank.rate(path, no_se=True, **options).summary["fits"][0]["log_likelihood"]


def race_least_squares(race, benchmark, work, path, peer, **options):
    if peer is None:
        race(work, "levelrank", "ours.rate", games=path, **options)
    elif answer := race(work, LABELS.get(peer, peer), f"peers.{peer}", games=path):
        expected = least_squares_answer(path)
        off = max(
            np.abs(values - expected[name]).max() / np.abs(expected[name]).max()
            for name, values in answer.items()
        )
        benchmark.extra_info["answer"] = "same" if off < 1e-6 else f"off by {off:.0e}"
        assert off < 1e-2


def race_bradley_terry(race, benchmark, work, path, peer, **options):
    best = log_likelihood(path, **PLAIN_BRADLEY_TERRY)
    if peer is None:
        race(work, "levelrank", "ours.rate", games=path, **PLAIN_BRADLEY_TERRY, **options)
    elif answer := race(work, LABELS.get(peer, peer), f"peers.{peer}", games=path, best=best):
        record_likelihood(benchmark, answer["log_likelihood"] - best)


def record_likelihood(benchmark, lead, allowed=1e-6):
    benchmark.extra_info["answer"] = "same" if lead > -0.01 else f"ℓ lower by {-lead:.2f}"
    assert lead < allowed


def test_least_squares(race, benchmark, inputs, league, peer):
    work = f"Least squares, {league}"
    race_least_squares(race, benchmark, work, inputs.path(league, "weak"), peer)


def test_least_squares_alone(race, benchmark, inputs, league, peer):
    work = f"Least-squares ratings alone, {league}"
    race_least_squares(race, benchmark, work, inputs.path(league, "weak"), peer, no_se=True)


def test_bradley_terry(race, benchmark, inputs, league, peer):
    work = f"Bradley-Terry, {league}"
    race_bradley_terry(race, benchmark, work, inputs.path(league, "strong"), peer)


def test_bradley_terry_alone(race, benchmark, inputs, league, peer):
    work = f"Bradley-Terry ratings alone, {league}"
    race_bradley_terry(race, benchmark, work, inputs.path(league, "strong"), peer, no_se=True)


def test_dual_proportion(race, benchmark, inputs, league, peer):
    work, path = (
        f"Dual proportion, {league}",
        inputs.path(league, "strong" if league == YOURS else None),
    )
    options = {"model": "dual-proportion", "big_win": 10}
    if peer is None:
        race(work, "levelrank", "ours.rate", games=path, **options)
    elif answer := race(work, LABELS[peer], "peers.gupta", games=[path], big_win=10):
        lead = answer["log_likelihood"][0] - log_likelihood(path, paper=True, **options)
        record_likelihood(benchmark, lead, allowed=0.1)
