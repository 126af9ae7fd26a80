"""Every function, model and format on unusual shapes, beside the fit that it rests on."""

import numpy as np
import polars as pl
import pytest

import levelrank
from bench.inputs import SHAPES, numbered, simulated
from levelrank.registry import MODELS
from levelrank.runtime.export import WRITERS
from tests.networks import random_pairs

LEAGUES = [simulated(350, 0.2), simulated(20_000, 0.002), *list(SHAPES)[:4]]
CALLS = {
    **{f"rate, {model}": ("rate", {"model": model}) for model in MODELS},
    "rate --half-life": ("rate", {"half_life": 60}),
    "rate --no-se": ("rate", {"no_se": True}),
    "rate --rank-range": ("rate", {"rank_range": True}),
    "residuals": ("residuals", {}),
    "check": ("check", {}),
    "history --every 60d": ("history", {"every": "60d"}),
    "plan": ("plan", {}),
    "plan --add 10": ("plan", {"add": 10}),
}


@pytest.fixture(params=LEAGUES)
def games(request, inputs, benchmark):
    benchmark.group = "Breadth"
    benchmark.extra_info["league"] = request.param
    return pl.read_parquet(inputs.path(request.param))


@pytest.fixture
def timed(benchmark, repeat):
    def run(label, function, *arguments, **options):
        benchmark.extra_info["label"] = label
        return repeat(lambda: function(*arguments, **options), seconds=0.15)

    return run


@pytest.mark.parametrize("label", CALLS)
def test_function(timed, games, label):
    name, options = CALLS[label]
    result = timed(label, getattr(levelrank, name), games, **options)
    assert len(getattr(result, "table", result))


def test_compare(timed, games):
    teams = games.select("home", "away").row(-1)
    assert len(timed("compare", levelrank.compare, games, teams)) == 1


def test_explain(timed, games):
    assert len(timed("explain", levelrank.explain, games, games["home"][-1]))


@pytest.mark.parametrize("pairs", ["near", "any"])
def test_predict(timed, games, pairs):
    """Opponents of opponents, as a real schedule has, or any two teams of a group."""
    if pairs == "near":
        met = (
            games.select("home", "away")
            .unique(maintain_order=True)
            .sample(20_000, with_replacement=True, seed=1)
        )
        onward = (
            met.group_by("home", maintain_order=True)
            .head(3)
            .rename({"home": "away", "away": "next"})
        )
        fixtures = met.join(onward, on="away").select("home", away="next")
        fixtures = fixtures.filter(pl.col("home") != pl.col("away"))
    else:
        teams = numbered(games)[0]
        group = (
            levelrank.rate(games, no_se=True).table.unique("team").sort("team")["group"].to_numpy()
        )
        members = np.flatnonzero(group == 1)
        one, other = random_pairs(np.random.default_rng(1), len(members), 100_000)
        fixtures = pl.DataFrame({"home": teams[members[one]], "away": teams[members[other]]})
    fixtures = fixtures.sample(100_000, with_replacement=True, seed=1)
    label = f"predict 100,000 {pairs} pairs"
    table = timed(label, levelrank.predict, games, fixtures, model="least-squares")
    assert len(table) == 100_000


@pytest.mark.parametrize("extension", WRITERS)
def test_export(timed, games, tmp_path, extension):
    path = tmp_path / f"ratings.{extension}"
    timed(f"export .{extension}", levelrank.export, levelrank.rate(games).table, path)
    assert path.stat().st_size
