"""A league that names no models, and models that span seasons or come from outside."""

import polars as pl
import pytest
from joblib.externals.loky import get_reusable_executor
from polars.testing import assert_frame_equal

import levelrank
from levelrank.registry import MODELS, Registration
from levelrank_jobs.batch import compute, run

JOB = 'formats = "parquet"\n[[league]]\nname = "north"\ngames = "north.csv"\n'


def assert_as_rate(site, model, **options):
    expected = levelrank.rate(site.folder / "north.csv", model=model, **options).table
    assert_frame_equal(site.ratings(model=model), expected)


@pytest.mark.parametrize("options", [{}, {"season": 2024}])
def test_dynamic_comes_first_and_follows_a_correction_in_any_season(site, options):
    site.job.write_text(JOB + "".join(f"{key} = {value}\n" for key, value in options.items()))
    site.run()
    site.correct("north", row=3, by=200)
    assert "(line 5)" in site.run().err or options
    assert list(site.manifest["leagues"]["north"]["tables"]) == ["dynamic", "least-squares"]
    refitted = {(2024, "dynamic")}
    if not options:
        refitted |= {(2023, "dynamic"), (2025, "dynamic"), (2023, "least-squares")}
    assert {fit[1:] for fit in site.fitted()} == refitted
    assert_as_rate(site, "dynamic", **options)
    assert_as_rate(site, "least-squares", **options)


def test_a_league_of_winners_only_needs_no_models(site):
    games = pl.read_csv(site.folder / "south.csv")
    won = pl.col("home_score") > pl.col("away_score")
    games.select(
        winner=pl.when(won).then("home").otherwise("away"),
        loser=pl.when(won).then("away").otherwise("home"),
    ).write_csv(site.folder / "north.csv")
    site.job.write_text(JOB)
    assert "no least-squares table" in site.run().err
    assert_as_rate(site, "dynamic")
    assert list(site.manifest["leagues"]["north"]["files"]) == ["dynamic.parquet", "report.html"]
    assert "north: unchanged" in site.run().err


def test_games_without_scores_leave_out_least_squares_only_if_chosen_and_never_published(site):
    (site.folder / "north0.csv").write_text("season,winner,loser\n2022,Sim 01,Sim 02\n")
    job = JOB.replace("north.csv", "north*.csv")
    site.job.write_text(job)
    assert "no least-squares table" in site.run().err
    assert list(site.manifest["leagues"]["north"]["tables"]) == ["dynamic"]
    site.job.write_text(job + "season = 2025")
    site.run()
    assert len(site.table()) == 24
    site.job.write_text(job)
    assert "the games have no scores" in site.run(status=1).err


def test_a_model_from_outside_runs_in_workers_and_is_fitted_again_when_edited(site, monkeypatch):
    module = site.signals / "my_model.py"
    module.write_text("from tests.models.probit import MODEL\n")
    monkeypatch.syspath_prepend(site.signals)
    monkeypatch.setitem(MODELS, "mine", Registration("my_model"))
    get_reusable_executor().shutdown()  # workers of earlier tests have the old path
    site.job.write_text(JOB + "models = 'mine'\nseason = 2025\n")
    with monkeypatch.context() as patch:
        patch.setattr(run, "LARGE_TASK", 0)
        patch.setattr(compute, "fit_seasons", None)  # so that none can be done here
        site.run("--jobs", 2)
    assert_as_rate(site, "mine", season=2025)
    module.write_text(module.read_text() + "# edited\n")
    site.run("--jobs", 1)
    assert site.fitted() == {("north", 2025, "mine")}
