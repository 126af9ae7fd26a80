"""The tournament regression, a backtest and a pool, on the men's NCAA data."""

import pytest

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
