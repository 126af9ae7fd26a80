"""The tournament regression, a backtest, pools and series."""

import polars as pl
import pytest

import levelrank
from levelrank.options import Options
from levelrank.options.tournaments import ForecastOptions
from levelrank.tournament.forecasts.fold import Fold
from levelrank.tournament.forecasts.gupta import training_rows
from levelrank.tournament.forecasts.predictors import BUILT_IN, GUPTA_PREDICTORS
from levelrank.tournament.forecasts.regression import regress
from levelrank.tournament.from_folder import open_folder


def test_regression(benchmark, data):
    benchmark.group = "Tournament regression"
    benchmark.extra_info["label"] = "six seasons, four predictors"
    folder, _ = open_folder(data / "ncaa-men", ForecastOptions(), Options())
    event = folder.event(2014)
    fold = Fold(folder, event, event.bracket.undecided, range(2009, 2015))
    predictors = [BUILT_IN[name] for name in GUPTA_PREDICTORS]
    training_rows(fold, predictors)  # fits the regular seasons, which the paper times apart
    fit = benchmark(lambda: regress(GUPTA_PREDICTORS, *training_rows(fold, predictors)[1:]))
    assert fit.games == 378


@pytest.mark.parametrize(
    "typed",
    ["backtest --seasons 2003-2019", "pool --season 2019 --entries 100 --simulations 10000"],
)
def test_command(race, data, tmp_path, typed):
    name, *options = typed.split()
    arguments = [
        "-m",
        "levelrank_jobs",
        name,
        data / "ncaa-men",
        *options,
        "-o",
        tmp_path / "t.csv",
    ]
    race(f"`{name}`, start to exit", f"`{' '.join(options)}`", "ours.command", arguments=arguments)
    assert (tmp_path / "t.csv").exists()


@pytest.mark.parametrize("typed", ["odds --best-of 7 --home-side first", "pool --entries 100"])
def test_the_largest_bracket(race, tmp_path, typed):
    name, *options = typed.split()
    games = levelrank.simulate(1024, seed=0)
    games.write_csv(tmp_path / "games.csv")
    games.select(team=pl.col("home").append(pl.col("away")).unique().sort()).write_csv(
        tmp_path / "all.csv"
    )
    inputs = [tmp_path / "games.csv", "--bracket", tmp_path / "all.csv"]
    arguments = ["-m", "levelrank_jobs", name, *inputs, *options, "-o", tmp_path / "t.csv"]
    label = f"1,024 teams, `{' '.join(options)}`"
    race(f"`{name}`, start to exit", label, "ours.command", arguments=arguments)
    assert len(pl.read_csv(tmp_path / "t.csv")) >= 1023
