import numpy as np
import pytest
from numpy.testing import assert_allclose

import levelrank
from levelrank.linalg import coarse, design, iterative
from levelrank.linalg.design import Design
from levelrank.linalg.network import Network
from tests.networks import shape


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr(design, "SORTED_ROWS_FROM", 0)
    monkeypatch.setattr(iterative, "COARSENED_FROM", 0)
    monkeypatch.setattr(iterative, "ITERATIONS_A_DIGIT", 1)


@pytest.mark.parametrize("model", ["least-squares", "bradley-terry", "dual-proportion"])
def test_a_coarse_network_changes_no_rating(request, model):
    games = levelrank.simulate(900, seed=1, far=0)
    expected = levelrank.rate(games, model=model).table.sort("team")["rating"]
    request.getfixturevalue("as_if_large")
    found = levelrank.rate(games, model=model, no_se=True)
    assert found.summary["fits"][0]["solver"] == "conjugate-gradients"
    assert_allclose(found.table.sort("team")["rating"], expected, atol=1e-8)


def test_a_coarse_network_spares_a_long_league_its_factor(monkeypatch):
    random = np.random.default_rng(0)
    first, second = shape("ring", random, 3000)
    rows = Design(3000, first, second, random.integers(2, size=(len(first), 1)) * 1.0)
    network = Network(rows.pattern, np.zeros(3000, dtype=int), "auto", np.ones(1, dtype=bool))
    normal, truth = rows.normal(random.uniform(0.5, 2, len(first))), random.normal(size=3001)

    def method():
        solver = iterative.IterativeSolver(network)
        assert_allclose(rows @ solver.solve(normal, normal @ truth, 1e-11), rows @ truth, atol=1e-8)
        return solver.method

    assert method() != "conjugate-gradients"
    monkeypatch.setattr(iterative, "COARSENED_FROM", 0)
    monkeypatch.setattr(iterative, "MOST_COARSE_ENTRIES", np.inf)  # so small a factor is dense
    assert method() == "conjugate-gradients"


def test_a_group_that_is_one_lump_is_grounded_whatever_its_rounding():
    pattern = Design.plain(3, np.array([0]), np.array([1])).pattern
    network = Network(pattern, np.array([0, 0, 1]), "auto", np.ones(2, dtype=bool))
    assert network.grounding(np.array([1, 2, -2e-16])).tolist() == [False, True, True]


def test_the_coarse_correction_is_the_best_move_of_whole_lumps():
    random = np.random.default_rng(1)
    first, second = shape("ring", random, 300)
    rows = Design(300, first, second, random.normal(size=(len(first), 2)))
    network = Network(rows.pattern, np.zeros(300, dtype=int), "auto", np.ones(1, dtype=bool))
    normal = rows.normal(random.uniform(0.5, 2, len(first)))
    residual = normal @ random.normal(size=302)
    change = coarse.CoarseNetwork(network).correction(normal)(residual)

    lump = coarse.lumps(300, rows.pattern.low, rows.pattern.high, coarse.JUMPS)
    spread = np.eye(lump.max() + 3)[[*lump, -2, -1]]
    best = spread @ np.linalg.lstsq(spread.T @ (normal @ spread), spread.T @ residual, 1e-12)[0]
    assert_allclose(rows @ change, rows @ best, atol=1e-9)
