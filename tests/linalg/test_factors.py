import gc
import subprocess
import sys
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csgraph

import levelrank
from levelrank.linalg import choice, covariance, multifrontal
from levelrank.linalg.design import Design
from levelrank.linalg.factor import NotPositiveDefiniteError, Symmetric
from levelrank.runtime import memory
from tests.networks import KINDS, league, names, random_pairs, shape


def pattern_of(first, second):
    size = max(first.max(), second.max()) + 1
    return Design.plain(size, first, second).pattern


def dense(pattern, matrix):
    upper = pattern.upper(matrix.off).toarray()
    return upper + upper.T + np.diag(matrix.diagonal)


def assert_selected(pattern, found, expected):
    floor = 1e-12 * np.abs(expected).max()
    assert_allclose(found.diagonal, expected.diagonal(), rtol=1e-9, atol=floor)
    assert_allclose(found.off, expected[pattern.low, pattern.high], rtol=1e-9, atol=floor)


@pytest.mark.parametrize("values", ["mixed signs", "underflowing", "cancelling"])
@pytest.mark.parametrize("kind", KINDS)
def test_factor_equals_dense_inverse(kind, values, solver):
    assert_equals_dense_inverse(kind, values, lambda pattern: choice.analyse(pattern, solver))


@pytest.mark.parametrize("values", ["mixed signs", "cancelling"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_factor_without_cholmod_equals_dense_inverse(kind, values):
    assert_equals_dense_inverse(kind, values, multifrontal.MultifrontalAnalysis)


def test_the_factor_without_cholmod_refuses_an_indefinite_matrix():
    analysis = multifrontal.MultifrontalAnalysis(pattern_of(np.array([0]), np.array([1])))
    with pytest.raises(NotPositiveDefiniteError):
        analysis.factor(Symmetric(np.ones(2), np.array([2.0])))


def test_many_seasons_need_no_dense_factor_without_cholmod(monkeypatch):
    games = levelrank.simulate(40, seasons=12, seed=1)
    dense_fit = levelrank.rate(games, model="dynamic", solver="lapack")
    monkeypatch.setattr(choice, "has_cholmod", lambda: False)
    fit = levelrank.rate(games, model="dynamic")
    assert fit.summary["fits"][0]["solver"] == "multifrontal"
    for column in ("rating", "se"):
        assert_allclose(fit.table[column], dense_fit.table[column], atol=1e-8)


def test_a_large_well_mixed_network_is_not_ordered_without_cholmod():
    mixed = pattern_of(*random_pairs(np.random.default_rng(0), 7900, 100_000))
    chain = np.arange(7900)
    assert not multifrontal.is_worth_ordering(mixed)
    assert multifrontal.is_worth_ordering(pattern_of(chain, chain + 1))


def assert_equals_dense_inverse(kind, values, analyse):
    random = np.random.default_rng(1)
    pattern = pattern_of(*shape(kind, random, 600))
    pairs = len(pattern.low)
    off = {
        "mixed signs": random.normal(size=pairs),
        "underflowing": -(10.0 ** random.uniform(-200, -20, pairs)),
        "cancelling": random.choice([-1.0, 0.0, 1.0], pairs),
    }[values]
    bound = np.abs(dense(pattern, Symmetric(np.zeros(pattern.size), off))).sum(axis=1)
    matrix = Symmetric(bound + 1, off)
    meat = Symmetric(random.normal(size=pattern.size), random.normal(size=pairs))
    inverse = np.linalg.inv(dense(pattern, matrix))

    factor = analyse(pattern).factor(matrix)
    assert_selected(pattern, factor.inverse(), inverse)
    sandwich = inverse @ dense(pattern, meat) @ inverse
    assert_selected(pattern, factor.sandwich(meat), sandwich)
    assert factor.log_determinant() == pytest.approx(-np.linalg.slogdet(inverse)[1], abs=1e-8)
    identity = np.eye(pattern.size)
    assert_allclose(factor.solve(identity), inverse, atol=1e-12)
    for count in (3, 300, 30_000):
        pairs = Design.plain(pattern.size, *random_pairs(random, pattern.size, count)).pattern
        assert_allclose(factor.entries(pairs, None), inverse[pairs.low, pairs.high], atol=1e-12)
        assert_allclose(factor.entries(pairs, meat), sandwich[pairs.low, pairs.high], atol=1e-12)
    root = factor.sample(identity)
    assert_allclose(root @ root.T, inverse, atol=1e-12)


@pytest.mark.parametrize("half_life", [None, 30])
@pytest.mark.parametrize("way", ["wider factor", "elimination", "elimination in tiles"])
def test_many_unplayed_pairs_agree_with_single_solves(cholmod, monkeypatch, half_life, way):
    monkeypatch.setattr(covariance, "ORDERING_SECONDS", 0 if way == "wider factor" else 1)
    if way == "elimination in tiles":
        monkeypatch.setattr("levelrank.linalg.distant.BATCH_ENTRIES", 200_000)
    fit = levelrank.rate(levelrank.simulate(3000, seed=1, far=0), half_life=half_life)
    fixtures = levelrank.simulate(3000, seed=1, far=0, games_per_team=24).select("home", "away")
    singly = [fit.predict(fixtures[row : row + 5])["se"] for row in range(0, 100, 5)]
    assert_allclose(fit.predict(fixtures)["se"][:100], np.concatenate(singly), rtol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_components_agree_with_scipy(kind):
    random = np.random.default_rng(3)
    first, second = shape(kind, random, 600)
    number, kept = random.permutation(700), random.random(len(first)) < 0.7
    design = Design.plain(700, number[first[kept]], number[second[kept]])
    graph = design.pattern.upper(np.ones(len(design.pattern.low)))
    assert (design.components() == csgraph.connected_components(graph, directed=False)[1]).all()


def test_a_factor_that_will_not_fit_is_refused_but_ratings_are_not(monkeypatch, solver):
    monkeypatch.setattr(memory, "available_memory", lambda: 2.5e8)
    random = np.random.default_rng(2)
    home, away = random_pairs(random, 6000, 60_000)
    truth = random.normal(size=6000)
    games = league(home, away, truth[home] - truth[away])
    with pytest.raises(levelrank.TooLargeError, match=r"6,000 teams needs about .* GB.*no_se"):
        levelrank.rate(games, solver=solver)
    fit = levelrank.rate(games, solver=solver, no_se=True, anchor={names([0])[0]: truth[0]})
    assert fit.summary["fits"][0]["solver"] == "conjugate-gradients"
    assert_allclose(fit.table.sort("team")["rating"], truth, atol=1e-9)


def test_without_cholmod_the_refusal_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(choice, "has_cholmod", lambda: False)
    monkeypatch.setattr(memory, "available_memory", lambda: 2.5e8)
    monkeypatch.setattr(multifrontal, "MOST_NODES", 5000)
    chain = np.arange(8000)
    with pytest.raises(levelrank.TooLargeError, match="conda-forge scikit-sparse"):
        levelrank.rate(league(chain, chain + 1, chain % 7), no_home=True)


def test_the_sparse_factor_is_freed_with_its_fit(cholmod):
    fit = levelrank.rate(levelrank.simulate(200), solver="cholmod")
    lower = weakref.ref(fit.seasons[2025].estimate.covariance.system.factor._blocked.lower)
    del fit
    gc.collect()
    assert lower() is None


def test_a_matrix_with_no_factor_prints_nothing(cholmod):
    program = """
import numpy as np
from levelrank.linalg import choice, factor
pattern = factor.Pattern(2, np.int32([0]), np.int32([1]))
try:
    choice.analyse(pattern, "cholmod").factor(factor.Symmetric(np.ones(2), np.array([2.0])))
except factor.NotPositiveDefiniteError:
    print("refused")
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "refused\n"
