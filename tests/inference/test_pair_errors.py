import numpy as np
import pytest

import levelrank
from levelrank.inference.pair_errors import CompactErrors, approximate_rank_ranges, exact_errors
from levelrank.inference.rank_range import rank_ranges


@pytest.fixture(scope="module", params=[{}, {"anchor": {"Sim 001": 100}}], ids=["mean", "anchor"])
def estimate(request):
    fit = levelrank.rate(levelrank.simulate(500, seed=2), no_home=True, **request.param)
    return fit.seasons[2025].estimate


def naive_errors(estimate):
    """From the pseudo-inverse of the games' own design."""
    league = estimate.league
    design = np.eye(league.size)[league.home] - np.eye(league.size)[league.away]
    covariance = estimate.details["sigma0"] ** 2 * np.linalg.pinv(design.T @ design, rtol=1e-10)
    variance = covariance.diagonal()
    return np.sqrt((variance[:, None] + variance - 2 * covariance).clip(0))


def test_exact_errors_are_those_of_a_dense_inverse(estimate):
    expected = naive_errors(estimate)[np.tril_indices(500, -1)]
    np.testing.assert_allclose(
        exact_errors(estimate.covariance_times(np.eye(500))), expected, rtol=1e-7
    )


def test_the_compact_form_is_about_as_close_on_all_pairs_as_it_says(estimate):
    variance, league = estimate.rating_variance(), estimate.league
    compact = CompactErrors.of(estimate, variance)
    unmet = ~np.eye(500, dtype=bool)
    unmet[league.home, league.away] = unmet[league.away, league.home] = False
    found = np.sqrt([compact.against(team) for team in range(500)])
    errors = np.abs(found[unmet] / naive_errors(estimate)[unmet] - 1)
    stated = compact.accuracy(estimate, variance)["most"]
    assert np.quantile(errors, 0.99) == pytest.approx(stated, rel=0.3)
    assert stated < 0.025


def test_cheaper_rank_ranges_are_near_those_drawn_from_the_fit(estimate):
    compact = CompactErrors.of(estimate, estimate.rating_variance())
    found = approximate_rank_ranges(estimate, compact.about_group_mean(estimate.league.group), 0.95)
    drawn = rank_ranges(estimate, 0.95)
    from_matrix = rank_ranges(estimate, 0.95, estimate.covariance_times(np.eye(500)))
    width = drawn["rank_worst"] - drawn["rank_best"] + 1
    for end in drawn:
        assert np.median(np.abs(found[end] - drawn[end]) / width) < 0.04
        assert np.median(np.abs(from_matrix[end] - drawn[end]) / width) < 0.04


@pytest.mark.parametrize("options", [{}, {"anchor": {"Sim 01": 100}}], ids=["mean", "anchor"])
def test_a_linked_seasons_whole_covariance_is_that_of_a_solve_for_each_team(options):
    games = levelrank.simulate(70, seasons=3, seed=2)
    for season in levelrank.rate(games, model="dynamic", **options).seasons.values():
        solved = season.estimate.covariance_times(np.eye(70))
        np.testing.assert_allclose(season.estimate.rating_covariance(), solved, atol=1e-8)
