"""Two leagues that one very light game joins get the right gap, or an error."""

import numpy as np
import pytest
from pytest import approx

import levelrank
from tests.networks import dates, league, random_pairs

MODELS = ["least-squares", "offense-defense", "bradley-terry", "dual-proportion"]


def joined(weight=1.0, days_before=0):
    random = np.random.default_rng(1)
    home, away = random_pairs(random, 60, 1200)
    offset = 60 * (np.arange(1200) % 2)
    margins = [*random.integers(-20, 21, size=1200), 44]
    columns = {"weight": [1.0] * 1200 + [weight], "date": dates([0] * 1200 + [-days_before])}
    return league([*home + offset, 0], [*away + offset, 60], margins, neutral=True, **columns)


def gap(games, **options):
    table = levelrank.rate(games, **options).table.sort("team")
    return table["rating"][0] - table["rating"][60]


@pytest.mark.parametrize("no_se", [False, True])
@pytest.mark.parametrize("weight", [1e-3, 1e-5, 1e-7])
def test_a_lone_link_is_fitted_exactly_whatever_its_weight(weight, no_se, solver):
    assert gap(joined(weight), no_se=no_se, solver=solver) == approx(44, abs=1e-5)


@pytest.mark.parametrize("link", [{"weight": 1e-6}, {"days_before": 100}], ids=str)
@pytest.mark.parametrize("model", MODELS)
def test_every_model_finds_the_gap_without_a_factor_for_errors(model, link):
    expected = gap(joined(1e-3), model=model, big_win=10)
    found = gap(joined(**link), model=model, big_win=10, half_life=1, no_se=True)
    assert found == approx(expected, abs=1e-4)


@pytest.mark.parametrize("no_se", [False, True])
@pytest.mark.parametrize("weight", [1e-10, 1e-15, 1e-300])
@pytest.mark.parametrize("model", MODELS)
def test_a_link_that_rounding_would_swamp_is_named(model, weight, no_se):
    with pytest.raises(levelrank.FitError, match=r"next to nothing.*\(line 1201\)"):
        levelrank.rate(joined(weight), model=model, no_se=no_se)


def test_a_plan_names_it_too():
    with pytest.raises(levelrank.FitError, match="line 1201"):
        levelrank.plan(joined(1e-15))


@pytest.mark.parametrize("no_se", [False, True])
def test_a_single_team_may_hang_on_any_weight(no_se):
    games = league([0, 1, 2, 0, 3], [1, 2, 0, 2, 0], [1, 2, 3, 4, 9], weight=[1.0] * 4 + [1e-30])
    rating = levelrank.rate(games, no_home=True, no_se=no_se).table.sort("team")["rating"]
    assert rating[3] - rating[0] == approx(9)
