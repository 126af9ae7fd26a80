"""The dynamic model from a frame, with its variances estimated. Its backtests are elsewhere."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

import levelrank
from levelrank.games.read import read_games
from levelrank.options import Options

HELD_OUT = timedelta(weeks=8)


@pytest.mark.parametrize(("teams", "seasons"), [(2000, 5), (20_000, 3), (30, 50), (30, 200)])
def test_simulated(race, tmp_path, teams, seasons):
    games, truth = tmp_path / "games.parquet", tmp_path / "truth.parquet"
    levelrank.simulate(teams, seed=7, seasons=seasons, truth=truth).write_parquet(games)
    work = f"`dynamic`, {teams:,} simulated teams × {seasons} seasons"
    fit = race(work, "levelrank", "dynamic.ours", games=games)
    errors = fit["ratings"] - pl.read_parquet(truth).sort("season", "team")["rating"].to_numpy()
    sampling_error = np.sqrt(0.95 * 0.05 / len(errors))
    assert abs(np.mean(np.abs(errors) < 1.96 * fit["se"]) - 0.95) < 0.02 + sampling_error


@pytest.mark.parametrize("seasons", [9, 18, 35])
def test_mens_seasons(race, data, tmp_path, seasons):
    read = read_games(data / "ncaa-men/MRegularSeasonCompactResults.csv", Options())
    rows = read.rows.filter(pl.col("season") > pl.col("season").max() - seasons)
    sides = {side: read.teams.gather(rows[side]) for side in ("home", "away")}
    games = rows.select(
        "season", "date", "home_score", "away_score", neutral=~pl.col("at_home"), **sides
    )
    games.write_parquet(path := tmp_path / "games.parquet")
    fit = race(f"`dynamic`, {seasons} men's seasons", "levelrank", "dynamic.ours", games=path)
    assert 1 < np.median(fit["se"]) < 3


@pytest.fixture(scope="module")
def tennis(data, tmp_path_factory):
    """All but the last weeks; and of those, the matches between players who had played before."""
    folder = tmp_path_factory.mktemp("tennis")
    names = {"winner": pl.String, "loser": pl.String}
    matches = pl.read_csv(data / "tennis.csv.gz", try_parse_dates=True, schema_overrides=names)
    matches = matches.filter(pl.col("winner") != pl.col("loser")).sort("date")
    is_later = pl.col("date") > pl.col("date").max() - HELD_OUT
    games = matches.filter(~is_later)
    known = pl.concat([games["winner"], games["loser"]]).unique().implode()
    games.write_parquet(folder / "games.parquet")
    later = matches.filter(is_later, pl.col("winner").is_in(known), pl.col("loser").is_in(known))
    later.write_parquet(folder / "later.parquet")
    return {"games": folder / "games.parquet", "later": folder / "later.parquet"}


def forecast_loss(benchmark, answer):
    loss = float(-np.log(answer["chances"]).mean())
    unfinished = "" if answer.get("converged", True) else "; not converged"
    benchmark.extra_info["answer"] = f"log loss {loss:.4f} over the next 8 weeks{unfinished}"
    return loss


@pytest.mark.parametrize("no_se", [True, False])
def test_tennis(race, benchmark, tennis, no_se):
    work = f"Tennis through time, {'ratings alone' if no_se else 'with errors'}"
    answer = race(work, "levelrank", "dynamic.ours", no_se=no_se, **tennis)
    assert forecast_loss(benchmark, answer) < 0.65


@pytest.mark.parametrize("iterations", [10, 50])
def test_whr(race, benchmark, tennis, iterations):
    work, label = "Tennis through time, ratings alone", f"whr, {iterations} iterations"
    if answer := race(work, label, "dynamic.whr", is_peer=True, iterations=iterations, **tennis):
        assert forecast_loss(benchmark, answer) < 0.69


@pytest.mark.optional
@pytest.mark.parametrize("iterations", [10, 100])  # a minute or two; and its own default
def test_kickscore(race, benchmark, tennis, iterations):
    work, label = "Tennis through time, with errors", f"kickscore, {iterations} iterations at most"
    if answer := race(
        work, label, "dynamic.kickscore", is_peer=True, iterations=iterations, **tennis
    ):
        assert forecast_loss(benchmark, answer) < 0.69
