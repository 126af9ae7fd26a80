import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse import csgraph

import levelrank
from levelrank.games.read import read_games
from levelrank.linalg.design import Design
from levelrank.linalg.sparse_factor import permuted_graph
from levelrank.options import Options
from tests.networks import KINDS, shape


@pytest.fixture
def ordering(cholmod):
    from levelrank.linalg import ordering

    return ordering


@pytest.fixture
def dissection(cholmod):
    from levelrank.linalg import dissection

    return dissection


def map_like(teams, far, hubs=0):
    rows = read_games(levelrank.simulate(teams, seed=3, far=far), Options()).rows
    spokes = np.tile(np.arange(teams), hubs)
    first = np.append(rows["home"], spokes)
    second = np.append(rows["away"], teams + np.arange(hubs).repeat(teams))
    return Design.plain(teams + hubs, first, second).pattern


@pytest.mark.parametrize(("far", "hubs"), [(0, 0), (0.002, 0), (0, 2)])
def test_our_dissection_is_nearly_as_good_as_metis(ordering, monkeypatch, far, hubs):
    pattern = map_like(30_000, far, hubs)
    monkeypatch.setattr(ordering, "WIDE_FRONT", 0)
    monkeypatch.setattr(ordering, "METIS_AFTER_DISSECTION", np.inf)
    ours = ordering.best_ordering(pattern, lambda size: True)
    monkeypatch.setattr(ordering, "DISSECTED_FROM", np.inf)
    by_amd = ordering.best_ordering(pattern, lambda size: False)
    monkeypatch.setattr(ordering, "METIS_AFTER_AMD", 0)
    by_metis = ordering.best_ordering(pattern, lambda size: True)
    assert (np.sort(ours.nodes) == np.arange(pattern.size)).all()
    assert ours.size.entries < 1.15 * by_metis.size.entries < by_amd.size.entries
    assert set(ours.nodes[pattern.size - hubs :]) == set(range(30_000, pattern.size))


def test_a_ladder_of_mostly_casual_players_keeps_its_small_factor(ordering, monkeypatch):
    random, activity = np.random.default_rng(0), np.arange(1, 25_001) ** -0.9
    first, second = random.choice(25_000, (2, 75_000), p=activity / activity.sum())
    pattern = Design.plain(25_000, first[first != second], second[first != second]).pattern
    chosen = ordering.best_ordering(pattern, lambda size: True)
    monkeypatch.setattr(ordering, "DISSECTED_FROM", np.inf)
    assert chosen.size == ordering.best_ordering(pattern, lambda size: True).size


@pytest.mark.parametrize("kind", KINDS)
def test_any_network_can_be_dissected(dissection, monkeypatch, kind):
    monkeypatch.setattr(dissection, "SMALL_REGION", 20)
    monkeypatch.setattr(dissection, "LARGE_REGION", 200)
    monkeypatch.setattr(dissection, "MOST_LEVELS", 4)
    pattern = Design.plain(700, *shape(kind, np.random.default_rng(0), 600)).pattern
    graph = permuted_graph(pattern, np.arange(700))
    order = dissection.dissection_order(graph, dissection.coarsened(graph))
    assert (np.sort(order) == np.arange(700)).all()


def test_the_separator_is_the_waist_of_an_hourglass(dissection):
    layer = np.arange(7).repeat([4, 4, 4, 4, 2, 4, 4])
    graph = sparse.csr_array((np.abs(layer[:, None] - layer) <= 1).astype(np.float32))
    band = np.flatnonzero((layer > 0) & (layer < 6))
    is_free = np.ones(len(layer), dtype=bool)
    separator, is_right = dissection._smallest_separator(graph, band, layer[band] > 1, is_free)
    assert (separator == (layer[band] == 4)).all()
    assert (is_right == (layer[band] == 5)).all()
    rest = np.setdiff1d(np.arange(len(layer)), band[separator])
    assert csgraph.connected_components(graph[rest][:, rest])[0] == 2


@pytest.mark.parametrize("way", ["dissection", "metis"])
def test_the_order_changes_no_result(ordering, monkeypatch, way):
    games = levelrank.simulate(1500, seed=1)
    plain = levelrank.rate(games, solver="lapack").table
    monkeypatch.setattr(ordering, "CACHED_NODES", 0)
    monkeypatch.setattr(ordering, "HUB_FROM", 0.55)
    monkeypatch.setattr(ordering, "WIDE_FRONT", 0)
    monkeypatch.setattr(ordering, "DISSECTED_FROM" if way == "dissection" else "METIS_AFTER_AMD", 0)
    ordered = levelrank.rate(games, solver="cholmod").table
    assert_allclose(ordered["rating", "se"], plain["rating", "se"], atol=1e-10)
