"""What a Fit answers about several ratings at once, and how it shows itself."""

import doctest
import inspect
import pickle
import sys

import matplotlib
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import levelrank
from tests.networks import DenseTwin, dates, datum, league, shape

matplotlib.use("agg")

METHODS = [name for name in vars(levelrank.Fit) if not name.startswith("_")]
FITS = [
    {},
    {"half_life": 20},
    {"paper": True, "anchor": {"Sim 03": 100}},
    {"model": "bradley-terry", "half_life": 20},
    {"model": "dual-proportion"},
    {"model": "dual-proportion", "big_win": 45},
]


@pytest.mark.parametrize("name", METHODS)
def test_each_method_has_an_example_that_runs(name):
    text = inspect.getdoc(getattr(levelrank.Fit, name))
    example = doctest.DocTestParser().get_doctest(text, {"levelrank": levelrank}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 1) == (0, True)


@pytest.mark.parametrize("half_life", [None, 25])
@pytest.mark.parametrize("kind", ["groups", "ring"])
def test_covariance_and_contrast_equal_the_dense_twin(kind, half_life, solver):
    random = np.random.default_rng(1)
    home, away = shape(kind, random, 40)
    days = random.integers(100, size=len(home))
    games = league(home, away, random.integers(-20, 21, size=len(home)), date=dates(days))
    twin = DenseTwin(games, 0.5 ** ((days.max() - days) / half_life) if half_life else 1.0)
    fit = levelrank.rate(games, half_life=half_life, solver=solver)
    table = fit.table.sort("team")
    shift = datum(table, len(twin.parameters))
    expected = twin.sigma0**2 * shift @ twin.cofactors @ shift.T

    chosen = random.permutation(len(table))[:25]
    block = fit.covariance(table["team"][chosen])
    assert block.columns == table["team"][chosen].to_list()
    assert_allclose(block, expected[np.ix_(chosen, chosen)], atol=1e-9)

    weights = random.normal(size=len(table)) * (table["group"] == 1).to_numpy()
    row = fit.contrast(dict(zip(table["team"], weights, strict=True))).row(0, named=True)
    assert row["estimate"] == approx(weights @ shift @ twin.parameters)
    assert row["se"] == approx((weights @ expected @ weights) ** 0.5)
    if not half_life:
        assert row["p_value"] == approx(2 * stats.t.sf(abs(row["estimate"]) / row["se"], twin.dof))


@pytest.mark.parametrize("options", FITS, ids=str)
def test_the_covariance_agrees_with_the_table_and_with_compare(options):
    fit = levelrank.rate(levelrank.simulate(30, seed=2), **options)
    assert_allclose(np.diag(fit.covariance(fit.table["team"])), fit.table["se"] ** 2, atol=1e-12)
    columns = ["se", "low", "high", "t", "p_value"]
    contrast = fit.contrast({"Sim 01": 1, "Sim 17": -1})
    assert_allclose(contrast[columns], fit.compare("Sim 01", "Sim 17")[columns])


@pytest.mark.parametrize("options", FITS, ids=str)
def test_draws_have_the_exact_covariance_even_of_a_sandwich(options, solver):
    fit = levelrank.rate(levelrank.simulate(16, seed=3), solver=solver, **options)
    draws = fit.sample(40_000).to_numpy()
    assert_allclose(draws.mean(axis=0), fit.table["rating"], atol=0.03 * fit.table["se"].max())
    # Whitened, every combination of ratings must have unit variance.
    sizes, directions = np.linalg.eigh(fit.covariance(fit.table["team"]))
    kept = sizes > 1e-9
    whitened = draws @ directions[:, kept] / np.sqrt(sizes[kept])
    assert_allclose(np.linalg.eigvalsh(np.cov(whitened.T)), 1, atol=0.06)


def test_draws_are_seeded_and_survive_pickling():
    fit = levelrank.rate(levelrank.simulate(12, seed=1), model="dual-proportion")
    draws = fit.sample(5)
    assert pickle.loads(pickle.dumps(fit)).sample(5).equals(draws)
    assert fit.sample(5, ["Sim 02"]).equals(draws.select("Sim 02"))
    assert not fit.sample(5, seed=1).equals(draws)


@pytest.mark.parametrize(
    ("method", "argument", "message"),
    [
        ("contrast", {"T00000": 1, "T00002": -1}, "no chain of games links them"),
        ("contrast", {"T00000": "1"}, "Give a number for each team"),
        ("contrast", {"T00000": np.nan}, "Give a number for each team"),
        ("contrast", {}, "at least one team"),
        ("covariance", ["T00000", "t00000"], "named twice"),
        ("covariance", ["T00009"], "no team"),
        ("sample", 0, "a whole number, 1 or more"),
        ("sample", 10**13, "GB of memory"),
    ],
)
def test_unanswerable_questions_get_a_clear_error(method, argument, message):
    fit = levelrank.rate(league([0, 0, 2, 2], [1, 1, 3, 3], [1, 2, 3, 5]))
    with pytest.raises(levelrank.LevelrankError, match=message):
        getattr(fit, method)(argument)


def test_a_fit_shows_rank_team_rating_and_se(stevens):
    games = stevens.with_columns(pl.col("home", "away").replace("EDINA", "<b>$x^$ & Co"))
    fit = levelrank.rate(games, no_home=True)
    rank, team, rating, se = fit.table.select("rank", "team", "rating", "se").row(0)
    headings, first = repr(fit).splitlines()[1:3]
    assert headings.split()[:4] == ["rank", "team", "rating", "se"]
    assert first.split()[:6] == [str(rank), *team.split(), f"{rating:.2f}", f"{se:.2f}"]
    assert "&lt;b&gt;$x^$ &amp; Co</td>" in fit._repr_html_()
    assert f">{se:.2f}</td>" in fit._repr_html_()

    axes = fit.plot(3)
    axes.figure.canvas.draw()
    assert [label.get_text() for label in axes.get_yticklabels()] == fit.table["team"][:3].to_list()
    intervals = np.array(axes.collections[0].get_segments())[:, :, 0]
    assert_allclose(intervals, fit.table.select("low", "high")[:3])


def test_without_matplotlib_a_plot_says_how_to_get_it(stevens, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(levelrank.LevelrankError, match=r"levelrank\[plot\]"):
        levelrank.rate(stevens).plot()
