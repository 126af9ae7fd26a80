"""Whole commands, and large networks."""

import polars as pl
import pytest

from bench.inputs import REAL, simulated
from levelrank.games.read import read_games
from levelrank.linalg.choice import analyse
from levelrank.models.league import League
from levelrank.options import Options
from levelrank.registry import MODELS

LARGE = simulated(100_000, 0.0005)
IMPORTS = ["-c", "import numpy, polars, scipy.sparse, scipy.linalg"]


def command(race, work, label, *arguments, status=0):
    arguments = ["-m", "levelrank_jobs", *arguments]
    return str(race(work, label, "ours.command", arguments=arguments, status=status)["said"])


@pytest.mark.parametrize("entry", ["imports", "rate", "help"])
def test_start_up(race, data, tmp_path, entry):
    work = "Start to exit"
    if entry == "imports":
        race(work, "importing NumPy, Polars and SciPy", "ours.command", arguments=IMPORTS)
    elif entry == "help":
        command(race, work, "`levelrank --help`", "--help")
    else:
        games = data / REAL["2,020 women's teams"][0]
        command(race, work, "`rate`, 2,020 teams", "rate", games, "-o", tmp_path / "ratings.csv")


@pytest.mark.parametrize(
    ("label", "contender"),
    [
        ("CHOLMOD: order and factor", "cholmod_order_factor"),
        ("order, factor and invert", "order_factor_invert"),
    ],
)
def test_selected_inverse(race, inputs, label, contender):
    race(f"The factor, {LARGE}", label, f"ours.{contender}", games=inputs.path(LARGE))


@pytest.mark.parametrize("model", MODELS)
def test_models_on_a_large_league(race, inputs, tmp_path, model):
    arguments = "rate", inputs.path(LARGE), "--model", model, "-o", tmp_path / "ratings.csv"
    command(race, f"The command, {LARGE}", model, *arguments)


@pytest.mark.parametrize("model", ["bradley-terry", "dual-proportion"])
def test_tennis(race, data, tmp_path, model):
    arguments = "rate", data / "tennis.csv.gz", "--all-together", "--model", model
    command(race, "The command, tennis", model, *arguments, "-o", tmp_path / "ratings.csv")


@pytest.mark.parametrize("no_se", [True, False])
def test_too_well_mixed_to_factor(race, inputs, tmp_path, no_se):
    league = "200,000 players paired at random"
    work, arguments = f"The command, {league}", ["rate", inputs.path(league)]
    if no_se:
        command(race, work, "`--no-se`", *arguments, "--no-se", "-o", tmp_path / "ratings.csv")
    else:
        said = command(race, work, "with estimated errors", *arguments, "-o", tmp_path / "r.csv")
        assert "are estimated" in said


@pytest.mark.parametrize("teams", [1000, 10_000, 100_000, 1_000_000])
def test_growth(race, benchmark, inputs, tmp_path, teams):
    games, output = inputs.path(simulated(teams, 0)), tmp_path / "ratings.parquet"
    command(race, "Growth", f"{teams:,} teams", "rate", games, "-o", output)
    assert pl.read_parquet(output)["se"].count() == teams
    entries = analyse(
        League.of(read_games(games, Options()), Options()).graph.pattern, "auto"
    ).entries
    benchmark.extra_info |= {"teams": teams, "entries": entries}
