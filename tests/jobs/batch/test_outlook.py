"""Standings, predictions and projections in a job are those of the commands."""

from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import levelrank
from levelrank_jobs.batch import outlook

JOB = """\
formats = "parquet"
[[league]]
name = "south"
games = "south.csv"
models = "least-squares"
predictions = true
standings = { points = "3-1-0" }
projection = { top = 3, simulations = 200 }
"""
TODAY = date(2025, 3, 1)
IS_LATER = pl.col("date") > TODAY
PROJECTION = {"points": "3-1-0", "top": 3, "simulations": 200, "model": "least-squares"}


@pytest.fixture
def season(site):
    """The whole season's games. In the file, the later ones have no scores yet."""
    games = pl.read_csv(site.folder / "south.csv", try_parse_dates=True)
    scores = pl.when(~IS_LATER).then(pl.col("home_score", "away_score"))
    games.with_columns(scores).write_csv(site.folder / "south.csv")
    site.job.write_text(JOB)
    return games


def assert_as_commands(site, games, coming, **more):
    predicted = levelrank.predict(games, coming, model="least-squares", **more)
    assert len(predicted) > 10
    for name, expected in [
        ("standings", levelrank.standings(games, points="3-1-0", **more)),
        ("projection", levelrank.project(games, **PROJECTION, **more)),
        ("predictions", predicted.sort("date", "home", "away", ~pl.col("neutral"))),
    ]:
        assert_frame_equal(site.table("south", name), pl.DataFrame(expected))


def test_the_three_tables_are_published_shown_and_cached(site, season, monkeypatch):
    site.run()
    assert_as_commands(site, site.folder / "south.csv", season.filter(IS_LATER))
    front = (site.out / "index.html").read_text()
    assert all(f"#{view}" in front for view in ("standings", "coming", "projection"))
    assert "played out 200 times" in (site.out / "south/report.html").read_text()
    assert "south: unchanged" in site.run().err

    before = site.published()
    (site.out / "south/standings.parquet").unlink()
    monkeypatch.setattr(outlook, "Outlook", None)
    site.run()
    assert site.published() == before
    assert "south: unchanged" in site.run().err


def test_a_replayed_night_looks_ahead_from_then_and_the_last_has_nothing_to_come(site, season):
    season.write_csv(site.folder / "south.csv")
    site.run("--until", TODAY)
    assert_as_commands(site, season, season.filter(IS_LATER), until=TODAY)
    assert "No games are left" in site.run().err
    assert site.table("south", "predictions").is_empty()


def test_a_schedule_is_an_input_and_its_played_games_are_not_coming(site, season):
    season.filter(~IS_LATER).write_csv(site.folder / "south.csv")
    schedule = season.select("date", "home", "away", "neutral")
    site.job.write_text(JOB + "fixtures = 'schedule.csv'\n")
    for fixtures in (schedule, schedule.head(-4)):
        fixtures.write_csv(site.folder / "schedule.csv")
        site.run()
        left = len(fixtures.filter(IS_LATER))
        assert len(site.table("south", "predictions")) == left
        assert site.table("south", "projection")["games_left"].sum() == 2 * left

    with (site.folder / "schedule.csv").open("a") as rows:
        rows.write("2025-04-02,Sim 01,Sim 99,0\n")
    said = site.run(status=1).err
    assert 'No projection: schedule.csv, line 98: there is no team "Sim 99"' in said
    site.job.write_text(site.job.read_text().replace("projection =", "# "))
    assert "Sim 99" in site.run().err
    assert site.table("south", "predictions")["margin"].null_count() == 1


def test_an_export_cut_among_its_games_to_come_does_not_end_the_season(site, season):
    site.run()
    games = pl.read_csv(site.folder / "south.csv", try_parse_dates=True)
    games.filter(~IS_LATER).write_csv(site.folder / "south.csv")
    assert f"{len(games.filter(IS_LATER))} games still to play" in site.run(status=1).err
    games.sort("date").head(-4).write_csv(site.folder / "south.csv")  # a few are called off
    site.run()
    season.write_csv(site.folder / "south.csv")  # and all are played
    site.run()


def test_team_info_that_lacks_a_team_names_it(site, season):
    rows = "".join(f"Sim {team:02},{'EW'[team % 2]}\n" for team in range(1, 10))
    (site.folder / "info.csv").write_text(f"team,conference\n{rows}")
    site.job.write_text(JOB + "team_info = 'info.csv'\n")
    assert (
        "Standings: No conference or class in the team info for 1 team (Sim 10)" in site.run().err
    )
