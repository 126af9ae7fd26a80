"""levelrank against its peers, at the same answer."""

from functools import partial

import numpy as np
import polars as pl
import pytest

from bench import ours
from bench.inputs import YOURS, numbered, simulated

WOMEN, TENNIS, MEN = "2,020 women's teams", "tennis", "a men's season"
SMALL, SEASON, LARGE = simulated(2000, 0.01), simulated(350, 1), simulated(20_000, 0.01)
MIXED = simulated(100_000, 0.004)
LABELS = {
    "selinv": "SelInv, given the normal matrix",
    "dense_inverse": "dense NumPy inverse",
    "cholmod_solves": "CHOLMOD solves, given the normal matrix",
    "lsqr": "SciPy LSQR, stopped within 10⁻⁶",
    "exact_lsqr": "SciPy LSQR, as accurate as levelrank",
    "arena_rank": "arena-rank",
}
SAME = 1e-6  # of the largest value
WITH_SE = ["selinv", "dense_inverse", "cholmod_solves", "statsmodels"]
PLAIN_BRADLEY_TERRY = {"model": "bradley-terry", "no_home": True, "prior_ties": 0}

# For each test: its leagues, and the peers that race on each.
CARDS = {
    "test_least_squares": {
        MEN: WITH_SE,
        WOMEN: WITH_SE,
        SMALL: WITH_SE[:3],
        LARGE: ["selinv", "cholmod_solves"],
        simulated(100_000, 0.0005): ["selinv"],
        MIXED: ["selinv"],
        YOURS: WITH_SE,
    },
    "test_least_squares_alone": {
        name: ["lsqr", "exact_lsqr", "rankit"] for name in (WOMEN, SMALL, LARGE, YOURS)
    },
    "test_bradley_terry": {name: ["choix", "arena_rank"] for name in (WOMEN, SMALL, YOURS)},
    "test_bradley_terry_alone": {name: ["evalica"] for name in (WOMEN, TENNIS, SMALL, YOURS)},
    "test_dual_proportion": {name: ["stopped", "in full"] for name in (MEN, SEASON, YOURS)},
    "test_dual_proportion_alone": {name: ["stopped"] for name in (MEN, SEASON, YOURS)},
}
OPTIONAL = [
    *[(WOMEN, peer) for peer in ("statsmodels", "choix", "evalica")],
    *[(MIXED, peer) for peer in (None, "selinv")],
    (SMALL, "arena_rank"),
    (LARGE, "cholmod_solves"),
]
ANSWERS = {}  # of our timed fits, by work


def pytest_generate_tests(metafunc):
    own = metafunc.config.getoption("games") is not None
    card = CARDS[metafunc.function.__name__]
    entries = [
        pytest.param(league, peer, marks=pytest.mark.optional if (league, peer) in OPTIONAL else ())
        for league in card
        if (league == YOURS) == own
        for peer in [None, *card[league]]
    ]
    metafunc.parametrize(("league", "peer"), entries)


def our_answer(race, work, peer, games, **options):
    """Time our fit if there is no peer. A peer is checked against that very fit, if it was run."""
    if peer is None:
        ANSWERS[work] = race(work, "levelrank", "ours.rate", games=games, **options)
    elif work not in ANSWERS:
        ANSWERS[work] = ours.rate(games, **options)()()
    return ANSWERS[work]


def relative_error(values, expected):
    return np.abs(values - expected).max() / np.abs(expected).max()


def record_error(benchmark, answer, expected):
    off = max(relative_error(values, expected[name]) for name, values in answer.items())
    benchmark.extra_info["answer"] = "same" if off < SAME else f"off by {off:.0e}"
    assert off < 1e-2


def first_at_zero(path):
    return {"no_home": True, "anchor": {numbered(pl.read_parquet(path))[0][0]: 0}}


def race_bradley_terry(race, benchmark, work, path, peer, **options):
    fit = our_answer(race, work, peer, path, **PLAIN_BRADLEY_TERRY, **options)
    label, best = LABELS.get(peer, peer), float(fit["log_likelihood"])
    if peer and (answer := race(work, label, f"peers.{peer}", games=path, best=best)):
        record_likelihood(benchmark, answer["log_likelihood"] - best)


def record_likelihood(benchmark, lead, allowed=1e-6):
    benchmark.extra_info["answer"] = "same" if lead > -0.01 else f"ℓ lower by {-lead:.2f}"
    assert lead < allowed


def test_least_squares(race, benchmark, inputs, league, peer):
    work, path = f"Least squares, {league}", inputs.path(league, "weak")
    fit = our_answer(partial(race, warm=True), work, peer, path, **first_at_zero(path))
    expected = {"ratings": fit["ratings"], "cofactors": (fit["se"] / fit["sigma0"]) ** 2}
    label = LABELS.get(peer, peer)
    if peer and (answer := race(work, label, f"peers.{peer}", warm=True, games=path)):
        record_error(benchmark, answer, expected)


def test_least_squares_alone(race, benchmark, inputs, league, peer):
    """All are held against the ratings from a factor."""
    work, path = f"Least-squares ratings alone, {league}", inputs.path(league, "weak")
    found = our_answer(race, work, peer, path, no_home=True, no_se=True)["ratings"]
    exact = ours.rate(path, **first_at_zero(path))()()["ratings"]
    our_error = relative_error(found - found[0], exact)
    assert our_error < 1e-9
    if peer is None:
        benchmark.extra_info["answer"] = f"within {our_error:.0e}"
        return
    contender, arguments = peer, {"games": path}
    if "lsqr" in peer:
        np.save(ratings := path.with_suffix(".npy"), exact)
        within = SAME if peer == "lsqr" else max(our_error, 1e-13)
        contender, arguments = "lsqr", arguments | {"ratings": ratings, "within": within}
    if answer := race(work, LABELS.get(peer, peer), f"peers.{contender}", **arguments):
        record_error(benchmark, answer, {"ratings": exact})


def test_bradley_terry(race, benchmark, inputs, league, peer):
    work = f"Bradley-Terry, {league}"
    race_bradley_terry(race, benchmark, work, inputs.path(league, "strong"), peer)


def test_bradley_terry_alone(race, benchmark, inputs, league, peer):
    work = f"Bradley-Terry ratings alone, {league}"
    race_bradley_terry(race, benchmark, work, inputs.path(league, "strong"), peer, no_se=True)


def test_dual_proportion(race, benchmark, inputs, league, peer):
    race_gupta(race, benchmark, f"Dual proportion with `--paper`, {league}", inputs, league, peer)


def test_dual_proportion_alone(race, benchmark, inputs, league, peer):
    work = f"Dual-proportion ratings alone with `--paper`, {league}"
    race_gupta(race, benchmark, work, inputs, league, peer, no_se=True)


def race_gupta(race, benchmark, work, inputs, league, peer, **options):
    path = inputs.path(league, "strong" if league == YOURS else None)
    options |= {"model": "dual-proportion", "paper": True, "big_win": 10}
    fit = our_answer(race, work, peer, path, **options)
    best = float(fit["log_likelihood"])
    label, stop = {
        "stopped": ("Gupta's algorithm, compiled, stopped within 0.01", best),
        "in full": ("the same for 500 cycles, the paper's own setting", None),
    }.get(peer, (None, None))
    if peer and (answer := race(work, label, "peers.gupta", games=[path], big_win=10, best=stop)):
        record_likelihood(benchmark, answer["log_likelihood"][0] - best, allowed=0.1)
        benchmark.extra_info["answer"] += f", in {answer['cycles']} cycles"
