"""Day-by-day backtests on real leagues, from the command line, start to exit."""

import polars as pl
import pytest

# Each league's file, and the options that choose its tested games.
LEAGUES = {
    "NBA": ("nba.csv.gz", "--test-from 2003-03-16"),
    "tennis": ("tennis_1991_2017.csv.gz", "--test-from 2011-08-29 --skip-bad-rows"),
}


@pytest.mark.parametrize(
    ("league", "model"),
    [
        ("NBA", "dynamic"),
        ("NBA", "least-squares"),
        ("NBA", "elo"),
        pytest.param("tennis", "dynamic", marks=pytest.mark.optional),
        ("tennis", "elo"),
    ],
)
def test_backtest(race, data, tmp_path, league, model):
    file, options = LEAGUES[league]
    output = tmp_path / "totals.csv"
    command = ["backtest", data / "forecast" / file, *options.split(), "--model", model, "--totals"]
    arguments = ["-m", "levelrank_jobs", *command, "-o", output]
    race(f"`backtest` on {league}, day by day", f"`{model}`", "ours.command", arguments=arguments)
    assert pl.read_csv(output)["log_loss"].item() < 0.65
