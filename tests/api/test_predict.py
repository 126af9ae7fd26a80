"""predict answers what it can, and says what it cannot."""

import json

import polars as pl
import polars.selectors as cs
import pytest

import levelrank
from levelrank.options import Options
from levelrank.options.forecasts import forecast_model
from levelrank.registry import MODELS

CLASSIC = [name for name, entry in MODELS.items() if not entry.spans_seasons]
GAMES = """season,date,home,away,home_score,away_score
2023,2023-09-01,Retired,Lions,3,1
2024,2024-09-01,Lions,Bears,20,10
2024,2024-09-08,Bears,Packers,17,14
2024,2024-09-15,Packers,Lions,7,21
2024,2024-09-22,Lions,Packers,10,13
2024,2024-09-01,Island,Atoll,9,3
"""
FIXTURES = "home,away\nLions,Bears\nLions,Island\nRetired,Bears\nLoins,Bears\nBears,Packers\n"


@pytest.fixture
def files(tmp_path):
    (tmp_path / "games.csv").write_text(GAMES)
    (tmp_path / "next.csv").write_text(FIXTURES)
    return tmp_path / "games.csv", tmp_path / "next.csv"


@pytest.mark.parametrize("model", CLASSIC)
def test_a_fixture_with_no_forecast_gets_an_empty_row_and_a_note(files, model):
    table = levelrank.predict(*files, model=model)
    assert table["home"].to_list() == ["Lions", "Lions", "Retired", "Loins", "Bears"]
    figures = table.select(cs.float())
    assert figures[1:4].null_count().row(0) == (3,) * figures.width
    alone = levelrank.predict(files[0], [("Lions", "Bears"), ("Bears", "Packers")], model=model)
    assert figures[[0, 4]].equals(alone.select(cs.float()))
    assert alone["tie_probability"].to_list() == [0, 0]
    said = " ".join(table.summary["notes"])
    assert "no chain of games links the teams in Lions v Island (line 3)" in said
    assert "no games in season 2024 for Retired (line 4)" in said
    assert 'Did you mean "Lions"?' in said


@pytest.mark.parametrize("model", MODELS)
def test_no_answer_at_all_is_still_a_table(files, model):
    table = levelrank.predict(files[0], [("Loins", "Baers")], model=model)
    assert table.select("home", "away", "win_probability").row(0) == ("Loins", "Baers", None)


def test_the_command_succeeds_and_its_summary_has_the_notes(files, cli, tmp_path):
    summary = tmp_path / "summary.json"
    outcome = cli("predict", files[0], "--fixtures", files[1], "--cap", 20, "--summary", summary)
    assert outcome.table["margin"].null_count() == 3
    assert "No forecast for 1 fixture" in outcome.err
    assert any("Retired" in note for note in json.loads(summary.read_text())["notes"])


@pytest.mark.parametrize("given", [{"half_life": 60}, {"cap": 20}, {"paper": True}], ids=str)
def test_an_option_of_the_other_models_chooses_least_squares(given):
    assert forecast_model(Options.parse(given)).model == "least-squares"
    assert forecast_model(Options.parse(given), "bradley-terry").model == "bradley-terry"


def test_dynamic_is_the_default_and_answers_for_every_known_team(files, cli):
    table = levelrank.predict(*files)
    assert table.summary["fits"][0]["model"] == "dynamic"
    assert table["win_probability"].is_null().to_list() == [False, False, False, True, False]
    assert table.equals(levelrank.predict(*files, model="dynamic"))
    said = cli("predict", files[0], "--fixtures", files[1]).table["margin"]
    assert said.to_list() == pytest.approx(table["margin"].to_list())
    assert levelrank.backtest(files[0], season=2024)["model"].to_list() == ["dynamic"]
    assert levelrank.rate(files[0]).summary["fits"][0]["model"] == "least-squares"


def kinds(games, **options):
    return {note.kind for note in levelrank.rate(games, **options).records}


def test_rate_names_dynamic_while_games_are_few():
    games = levelrank.simulate(20, seed=1).sort("date")
    assert 'model="dynamic"' in " ".join(levelrank.rate(games[:30]).notes)
    assert "few games" not in kinds(games)


def test_a_note_says_when_the_half_life_stops_at_a_seasons_edge():
    games = levelrank.simulate(12, seed=1, seasons=2)
    first, last = games["season"].min(), games["season"].max()
    assert "half-life" in kinds(games, half_life=200)
    assert "half-life" in kinds(games, half_life=200, season=last)
    assert "half-life" in kinds(games.drop("season"), half_life=200, season_starts="12-01")
    assert "half-life" not in kinds(games, half_life=200, season=first)
    assert "half-life" not in kinds(games, half_life=200, all_together=True)
    assert "half-life" not in kinds(games.filter(pl.col("season") == last), half_life=200)
    assert "half-life" not in kinds(games)
