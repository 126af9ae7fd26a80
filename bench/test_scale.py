"""Whole commands, and large networks."""

import pytest

from bench.inputs import REAL, simulated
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


@pytest.mark.parametrize("model", [name for name in MODELS if not MODELS[name].spans_seasons])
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
