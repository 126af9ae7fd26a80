import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal
from scipy import stats

import levelrank
from levelrank.inference.comparisons import comparison
from levelrank.registry import MODELS
from tests.networks import KINDS, DenseTwin, dates, datum, league, names, random_pairs, shape


def assert_close(found, expected):
    scale = np.nanmax(np.abs(expected), initial=1e-3)
    assert_allclose(np.asarray(found, dtype=float), expected, rtol=1e-9, atol=1e-9 * scale)


@pytest.mark.parametrize("half_life", [None, 25])
@pytest.mark.parametrize("size", [15, 130])
@pytest.mark.parametrize("kind", KINDS)
def test_equals_dense_pseudo_inverse(kind, size, half_life, solver):
    random = np.random.default_rng(size)
    home, away = shape(kind, random, size)
    count = len(home)
    days = random.integers(100, size=count)
    games = league(
        home,
        away,
        random.integers(-20, 21, size=count),
        weight=random.uniform(0.2, 5, count),
        neutral=(random.random(count) < 0.2) & (kind not in ("layers", "star")),
        date=dates(days),
    )
    twin = DenseTwin(games, 0.5 ** ((days.max() - days) / half_life) if half_life else 1.0)
    fit = levelrank.rate(games, solver=solver, half_life=half_life)
    table, summary = fit.table.sort("team"), fit.summary["fits"][0]
    shift = datum(table, len(twin.parameters))

    assert twin.has_home == (kind not in ("tree", "star", "layers"))
    assert (summary["home_advantage"] is not None, summary["dof"]) == (twin.has_home, twin.dof)
    assert_close(table["rating"], shift @ twin.parameters)
    assert_close(table["se"], twin.se(shift))
    if twin.has_home:
        assert_close([summary["home_advantage"]], twin.parameters[-1:])
        assert_close([summary["home_advantage_se"]], twin.se(np.eye(len(twin.parameters))[-1:]))

    residuals = fit.residuals()
    checked = twin.redundancy > 1e-8
    assert_close(residuals["se"], twin.se(twin.design))
    assert_close(residuals["redundancy"], twin.redundancy)
    assert residuals["untestable"].to_list() == list(~checked)
    studentized = twin.residuals[checked] / twin.sigma0 / twin.residual_cofactors[checked] ** 0.5
    assert_close(residuals["studentized"].drop_nulls(), studentized)

    one, other = random_pairs(random, len(table), 300)
    together = table["group"].to_numpy()[one] == table["group"].to_numpy()[other]
    one, other = one[together], other[together]
    compared = comparison(fit.seasons[None].estimate, one, other, 0.95)
    assert_close(compared["se"], twin.se(shift[one] - shift[other]))

    alone = levelrank.rate(games, solver=solver, half_life=half_life, no_se=True).table
    assert_close(alone.sort("team")["rating"], shift @ twin.parameters)


@pytest.mark.parametrize("size", [1500, 5000])
def test_long_chain_with_spread_weights_has_its_closed_form(size, solver):
    if solver == "lapack":
        size //= 3
    random = np.random.default_rng(size)
    links = np.arange(size - 1)
    weight = 10 ** random.uniform(-3, 3, size - 1)
    first, second = random.integers(-9, 10, size=(2, size - 1))
    games = league(
        np.tile(links + 1, 2), np.tile(links, 2), np.r_[first, second], weight=np.tile(weight, 2)
    )
    fit = levelrank.rate(games, no_home=True, anchor={names([0])[0]: 0}, solver=solver)
    table = fit.table.sort("team")[1:]
    variance = (weight * (first - second) ** 2 / 2).sum() / (size - 1)
    assert_allclose(table["rating"], np.cumsum(first + second) / 2, rtol=1e-6, atol=1e-6)
    assert_allclose(table["se"], np.sqrt(variance * np.cumsum(1 / (2 * weight))), rtol=1e-6)


def test_matches_basketball_reference_srs(data):
    table = levelrank.rate(data / "reference/nba2015_games.csv", no_home=True).table
    published = pl.read_csv(data / "reference/nba2015_srs.csv")
    assert_allclose(table.sort("team")["rating"], published.sort("team")["rating"], atol=0.007)


def test_football_with_a_half_life_ranks_todays_teams(data):
    table = levelrank.rate(data / "international_football.csv", half_life=730).table
    ranked = table.filter(pl.col("group") == 1).drop_nulls("rank")
    assert {"Spain", "Argentina", "France", "Brazil"} <= set(ranked["team"][:10])
    assert not {"Czechoslovakia", "Yugoslavia", "German DR"} & set(ranked["team"])
    assert 0.1 < ranked["se"][:100].min() < ranked["se"][:100].max() < 0.45


@pytest.mark.parametrize("model", MODELS)
def test_row_order_changes_no_digit(model):
    games = levelrank.simulate(40, seed=1).with_columns(weight=pl.col("home_score") / 70)
    shuffled = games.sample(fraction=1, shuffle=True, seed=1)
    tables = [levelrank.rate(each, model=model, half_life=40).table for each in (games, shuffled)]
    assert_frame_equal(*tables, check_exact=True)


# A model that estimates its own variances takes a repeated row for one more sight of the noise.
@pytest.mark.parametrize("model", [name for name in MODELS if name != "dynamic"])
def test_weight_two_is_a_repeated_row_and_zero_a_dropped_one(model):
    games = levelrank.simulate(20, seed=2)
    weighted = games.with_columns(weight=pl.Series([2] * 30 + [0] * 10 + [1] * 160))
    repeated = pl.concat([games[:30], games[:30], games[40:]])
    tables = [levelrank.rate(each, model=model).table for each in (weighted, repeated)]
    assert_frame_equal(*(table.select("team", "rating") for table in tables), abs_tol=1e-7)


def test_cap_clips_margins():
    games = levelrank.simulate(30, seed=3)
    margin = (pl.col("home_score") - pl.col("away_score")).clip(-12, 12)
    clipped = games.with_columns(home_score=pl.col("away_score") + margin)
    tables = levelrank.rate(games, cap=12).table, levelrank.rate(clipped).table
    assert_frame_equal(*(table.select("team", "rating", "se") for table in tables))


def test_decay_counts_from_the_last_game_and_never_shrinks_s0():
    games = levelrank.simulate(400, seed=4)
    plain = levelrank.rate(games).summary["fits"][0]["sigma0"]
    decayed = levelrank.rate(games, half_life=30)
    assert decayed.summary["fits"][0]["sigma0"] == pytest.approx(plain, rel=0.03)
    later = levelrank.rate(games, half_life=30, until="2025-06-30", min_games=0).table
    now = levelrank.rate(games, half_life=30, min_games=0).table
    assert_frame_equal(later.select("team", "rating", "se"), now.select("team", "rating", "se"))


def test_one_ancient_game_between_two_active_leagues_loses_no_precision(solver):
    random = np.random.default_rng(6)
    home, away = random_pairs(random, 20, 400)
    offset = 20 * (np.arange(400) % 2)
    margins, days = random.integers(-20, 21, size=401), random.integers(5000, 5060, size=400)

    def table(day_of_link):
        played = dates([*days, day_of_link])
        games = league([*home + offset, 0], [*away + offset, 20], margins, date=played)
        return levelrank.rate(games, half_life=30, solver=solver).table.select(
            "team", "rating", "se"
        )

    # Nothing checks a lone link, so its weight cannot matter.
    assert_frame_equal(table(0), table(5030), rel_tol=1e-4)


@pytest.mark.parametrize("model", [name for name in MODELS if "half_life" in MODELS[name].options])
def test_a_game_that_has_faded_away_does_not_determine_home_advantage(model):
    games = league([0, 1], [1, 0], [2, 1], date=dates([0, 90]))
    fit = levelrank.rate(games, model=model, half_life=1)
    assert fit.summary["fits"][0]["home_advantage"] is None
    assert fit.table["team"].to_list() == ["T00001", "T00000"]


def test_a_capped_comparison_agrees_with_its_own_test():
    fit = levelrank.rate(levelrank.simulate(30, seed=5), cap=8)
    best, *others = fit.table["team"]
    rows = pl.concat(fit.compare(best, other) for other in others)
    assert (rows["low"] > 0).to_list() == (rows["p_value"] < 0.05).to_list()
    assert 0 < (rows["low"] > 0).sum() < len(rows)


@pytest.mark.parametrize("model", ["least-squares", "offense-defense"])
def test_under_a_cap_every_row_is_on_one_scale(model):
    games = levelrank.simulate(100, seed=5, games_per_team=60)
    fit = levelrank.rate(games, model=model, cap=8)
    half_width = stats.t.ppf(0.975, fit.summary["fits"][0]["dof"]) * fit.table["se"]
    assert_allclose(fit.table["low"], fit.table["rating"] - half_width)
    assert_allclose(fit.table["high"], fit.table["rating"] + half_width)

    fixtures = games.select("home", "away", "neutral")
    capped, real = fit.predict(fixtures), levelrank.rate(games, model=model).predict(fixtures)
    for low, high in [("low", "high"), ("prediction_low", "prediction_high")]:
        assert_allclose((capped[low] + capped[high]) / 2, capped["margin"], atol=1e-9)
    assert capped["margin"].std() == pytest.approx(real["margin"].std(), rel=0.05)
    assert fit.residuals()["adjusted"].std() == pytest.approx(real["margin"].std(), rel=0.05)
