"""Exports that are cut short must not replace good tables, and corrections must."""

import shutil

import polars as pl
import pytest

JOB = 'formats = "parquet"\n[[league]]\nname = "north"\ngames = "data/*.csv"\n'


@pytest.fixture
def league(site):
    """Three seasons of 240 games, a file for each, and published once."""
    (site.folder / "data").mkdir()
    for (season,), games in pl.read_csv(site.folder / "north.csv").group_by("season"):
        games.write_csv(site.folder / f"data/{season}.csv")
    site.job.write_text(JOB + 'models = "least-squares"\n')
    site.run()
    return site


def edit(league, change, season=2025):
    path = league.folder / f"data/{season}.csv"
    change(pl.read_csv(path, try_parse_dates=True)).write_csv(path)


def cut_in_a_score(league):
    """The file ends in 105, and then in 10, which is a score like any other."""
    last = pl.col("away_score").shift(-1, fill_value=105)
    edit(league, lambda games: games.select(pl.exclude("away_score"), last))
    league.run()
    path = league.folder / "data/2025.csv"
    path.write_bytes(path.read_bytes()[:-2])


def rolled_on(games):
    later = games.head(40).with_columns(pl.col("date").dt.offset_by("200d"), home_score=1)
    return pl.concat([games.slice(40), later], how="vertical_relaxed")


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (
            lambda league: edit(league, lambda games: games.head(30)),
            "720 games last published, 210",
        ),
        (lambda league: edit(league, lambda games: games.head(234)), "the input now has 714"),
        (lambda league: edit(league, lambda games: games.clear()), "all of season 2025"),
        (lambda league: (league.folder / "data/2023.csv").unlink(), "all of season 2023"),
        (lambda league: edit(league, rolled_on), "40 are gone"),
        (cut_in_a_score, "data/2025.csv is shorter than it was and stops in the middle of a row"),
    ],
)
def test_a_league_that_loses_games_keeps_its_files(league, spoil, said):
    spoil(league)
    before = league.published()
    for _ in range(2):
        error = league.run(status=1).err
        assert (said in error, "--accept-fewer-games" in error) == (True, True), error
        assert league.published() == before
    league.run("--accept-fewer-games")
    assert league.published() != before
    assert "unchanged" in league.run().err


@pytest.mark.parametrize(
    ("keep", "said"),
    [
        (lambda text: text[: text.index("\n")], "720 games last published, all are gone"),
        (lambda text: "", "is shorter than it was for the 720 games"),
        (lambda text: text[: text.index("Sim", 900) + 9], "720 games last published"),
    ],
    ids=["header", "nothing", "mid-row"],
)
def test_an_export_too_short_to_read_gets_the_counts_too(site, keep, said):
    site.job.write_text(JOB.replace("data/*", "north") + 'models = "least-squares"')
    site.run()
    before, path = site.published(), site.folder / "north.csv"
    path.write_text(keep(path.read_text()))
    error = site.run(status=1).err
    assert (said in error, "--accept-fewer-games" in error) == (True, True), error
    assert site.published() == before


def test_a_replay_does_not_lower_the_bar_of_a_manifest(league):
    """As on the first run after 0.1.0, which kept no games."""
    shutil.rmtree(league.out / ".levelrank")
    league.run("--until", "2025-01-20")
    edit(league, lambda games: games.head(200))
    assert "40 are gone" in league.run(status=1).err


def test_a_manifest_of_fewer_days_still_shows_a_loss(league):
    league.run("--until", "2025-01-20")
    shutil.rmtree(league.out / ".levelrank")
    (league.folder / "data/2023.csv").unlink()
    assert "all of season 2023" in league.run(status=1).err


def test_a_games_file_that_is_also_the_fixtures_is_guarded(league):
    asked = "predictions = true\nfixtures = 'data/2025.csv'"
    league.job.write_text(league.job.read_text() + asked)
    league.correct("data/2024")
    league.run()
    edit(league, lambda games: games.head(30))
    assert "210 are gone" in league.run(status=1).err


def test_dynamic_misses_a_season_before_the_chosen_one(league):
    league.job.write_text(JOB + "season = 2025")
    league.run()
    (league.folder / "data/2024.csv").unlink()
    assert "all of season 2024" in league.run(status=1).err


@pytest.mark.parametrize("lost", [".levelrank", "manifest.json"])
def test_the_guard_outlives_the_cache_and_the_manifest(league, lost):
    path = league.out / lost
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    edit(league, lambda games: games.head(30))
    assert "210 are gone" in league.run(status=1).err


def test_seasons_fitted_as_one_are_counted_as_one_in_the_manifest(league):
    league.job.write_text(f"{league.job.read_text()}all_together = true")
    league.run()
    shutil.rmtree(league.out / ".levelrank")
    league.correct("data/2025")
    league.run()


def test_a_refused_export_spoils_no_change_column(league):
    first, whole = league.table(), (league.folder / "data/2025.csv").read_bytes()
    edit(league, lambda games: games.head(30))
    league.run(status=1)
    (league.folder / "data/2025.csv").write_bytes(whole)
    league.correct("data/2025", by=30)
    league.run()
    both = league.table().join(first, ["season", "team"])
    assert both["rating_change"].equals(both["rating"] - both["rating_right"])


@pytest.mark.parametrize(
    "correction",
    [
        lambda games: games.slice(3),
        lambda games: games.with_columns(pl.col("home", "away").str.replace("Sim", "Club")),
        lambda games: games.with_columns(pl.col("date").dt.offset_by("1d")),
        lambda games: games.with_columns(pl.col("home_score") + 1),
        lambda games: games.with_columns(season=2026),
    ],
    ids=["a few rows", "names", "dates", "scores", "season"],
)
def test_corrections_pass(league, correction):
    edit(league, correction)
    assert "north: published" in league.run().err


@pytest.mark.parametrize("line_break", [b"\n", b"\r\n"])
def test_a_file_saved_without_its_last_line_break_passes(league, line_break):
    path = league.folder / "data/2025.csv"
    lines = path.read_bytes().splitlines()
    path.write_bytes(line_break.join([*lines, b""]))
    league.run()
    path.write_bytes(line_break.join(lines[:-1]))
    assert "north: published" in league.run().err


@pytest.mark.parametrize("line", ["season = 2025", "since = 2024-02-01", "until = 2025-02-01"])
def test_options_may_choose_fewer_games_but_hide_no_loss(league, line):
    league.job.write_text(f"{league.job.read_text()}{line}\n")
    whole = (league.folder / "data/2025.csv").read_bytes()
    edit(league, lambda games: games.head(9))
    league.run(status=1)
    (league.folder / "data/2025.csv").write_bytes(whole)
    league.correct("data/2025")
    league.run()


def test_a_job_may_name_fewer_files(league):
    league.job.write_text(league.job.read_text().replace("*", "2025"))
    league.run()
    assert league.table()["season"].unique().to_list() == [2025]
