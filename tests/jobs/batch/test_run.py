import hashlib
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import levelrank
from levelrank_jobs.batch import compute, manifest, run
from tests.tournament.fields import write_folder

MODELS = ["least-squares", "bradley-terry"]


def add(site, line):
    """Give the north league an option."""
    site.job.write_text(site.job.read_text().replace('"north.csv"\n', f'"north.csv"\n{line}\n'))


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("", {}),
        ("half_life = 40\nuntil = 2025-03-01", {"half_life": 40, "until": "2025-03-01"}),
        ("all_together = true\nrank_range = true", {"all_together": True, "rank_range": True}),
        ("anchor = { 'sim 03' = 5 }\nno_se = true", {"anchor": {"sim 03": 5}, "no_se": True}),
    ],
)
def test_tables_are_those_of_rate(site, line, options):
    add(site, line)
    outcome = site.run()
    for model in MODELS:
        expected = levelrank.rate(site.folder / "north.csv", model=model, **options).table
        assert_frame_equal(site.ratings(model=model), expected, check_exact=True)
    assert outcome.err.endswith(f"{site.out / 'index.html'}\n")
    assert outcome.out == ""


def test_the_manifest_accounts_for_the_run(site):
    site.run()
    stored, north = site.manifest, site.manifest["leagues"]["north"]
    assert (stored["format"], stored["failures"]) == (1, [])
    assert stored["versions"]["polars"] == pl.__version__
    hashed = hashlib.sha256((site.folder / "north.csv").read_bytes()).hexdigest()
    assert north["inputs"] == {"north.csv": hashed}
    assert north["options"]["models"] == MODELS
    assert [(unit["solver"], unit["seconds"] > 0) for unit in north["units"]] == [
        ("lapack", True)
    ] * 6
    assert "Read 720 games" in north["notes"][0]
    for name, digest in north["files"].items():
        assert hashlib.sha256((site.out / "north" / name).read_bytes()).hexdigest() == digest
    assert str(site.folder) not in str(stored)


def test_an_option_that_no_model_of_a_league_heeds_is_noted(site):
    add(site, "cap = 20\nbig_win = 9")
    site.run()
    assert [note for note in site.manifest["leagues"]["north"]["notes"] if "no effect" in note] == [
        "--big-win has no effect on least-squares or bradley-terry."
    ]


def test_a_half_life_that_stops_at_the_edge_of_a_season_is_noted(site):
    add(site, "half_life = 100")
    assert "The half-life stops at a season's edge" in site.run().err


def test_a_rerun_touches_nothing_and_loads_no_numerics(site):
    site.run()
    site.correct("north")
    site.run()
    stamps = {path: (site.out / path).stat().st_mtime_ns for path in site.published()}
    (site.folder / "north.csv").touch()
    status, said = site.finish(
        site.spawn(["-Ximporttime", "-m", "levelrank_jobs", "run", site.job])
    )
    assert (status, site.fitted()) == (0, set())
    assert {path: (site.out / path).stat().st_mtime_ns for path in site.published()} == stamps
    assert [name for name in ("numpy", "polars", "joblib", "jinja2") if f" {name}\n" in said] == []
    assert "north: unchanged." in said


def test_a_corrected_score_refits_only_its_season(site):
    site.run()
    site.correct("north", row=300)
    site.run()
    assert site.fitted() == {("north", 2024, model) for model in MODELS}


def test_a_new_team_in_an_old_season_moves_lines_but_refits_no_other(site):
    site.correct("north", row=700, by=200)
    assert (
        "Season 2025: Flagged 1 game as far off what the others imply (line 702)" in site.run().err
    )
    header, *rows = (site.folder / "north.csv").read_text().splitlines(keepends=True)
    (site.folder / "north.csv").write_text(
        "".join([header, "2023,2023-01-01,Aardvarks,Sim 01,60,50,0\n", *rows])
    )
    assert "(line 703)" in site.run().err
    assert site.fitted() == {("north", 2023, model) for model in MODELS}
    page = (site.out / "north" / "report.html").read_text()
    assert ("(line 703)" in page, "(line 702)" in page) == (True, False)
    expected = levelrank.rate(site.folder / "north.csv").table
    assert_frame_equal(site.ratings(), expected, check_exact=True)


def test_options_and_versions_refit_what_they_affect(site, monkeypatch):
    site.run()
    add(site, "no_home = true")
    site.run()
    assert ({name for name, _, _ in site.fitted()}, len(site.fitted())) == ({"north"}, 6)
    snapshots, versions = site.snapshots(), manifest.versions()
    monkeypatch.setattr(manifest, "versions", lambda: versions | {"levelrank": "99"})
    site.run()
    assert (len(site.fitted()), site.snapshots()) == (7, snapshots)


def test_team_info_is_an_input_that_needs_no_refit(site):
    add(site, 'team_info = "info.csv"\nrank_within = "class"')
    for name in ("A", "B"):
        (site.folder / "info.csv").write_text(f"team,class\nSim 01,{name}\nSim 02,{name}\n")
        site.run()
    assert (site.fitted(), len(site.snapshots())) == (set(), 1)
    rows = site.table().filter(season=2025, **{"class": "B"})
    assert rows["rank_within"].to_list() == [1, 2]


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-99] + b"damage" + old[-93:]])
def test_a_damaged_cache_and_a_lost_table_are_made_again(site, damage):
    site.run()
    before = site.published()
    for path in site.cache():
        path.write_bytes(damage(path.read_bytes()))
    (site.out / "north" / "least-squares.csv").unlink()
    site.run()
    assert (len(site.fitted()), site.published()) == (6, before)


def test_the_cache_stays_bounded_and_only_own_files_go(site):
    site.run()
    size = len(site.cache())
    names = ["notes.txt", "north/.mine.partial", ".levelrank/cache/my.entry"]
    names.append("north/snapshots/least-squares/mine.parquet")
    for name in names:
        (site.out / name).write_text("mine")
    for row in range(3):
        site.correct("north", row)
        site.run()
    assert len(site.cache()) == size + 1
    site.job.write_text('[[league]]\nname = "north"\ngames = "north.csv"\nmodel = "least-squares"')
    assert "left in place: bradley-terry.csv" in site.run().err
    assert len(site.cache()) == 6  # three seasons, a history, the front page and my.entry
    assert [(site.out / name).read_text() for name in names] == ["mine"] * 4
    assert (site.out / "south" / "report.html").exists()


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.unlink(), "north.csv: there is no such file"),
        (lambda path: path.write_text(path.read_text() + "2025,,A,B,x,1,0\n"), "line 722"),
    ],
)
def test_a_failing_league_keeps_its_files_and_the_others_publish(site, spoil, said):
    site.run()
    games = site.folder / "north.csv"
    good, north, south = games.read_bytes(), site.published("north/*.*"), site.table("south")
    spoil(games)
    site.correct("south")
    assert said in site.run(status=1).err
    assert site.published("north/*.*") == north
    assert not site.table("south").equals(south)
    assert [(f["name"], said in f["error"]) for f in site.manifest["failures"]] == [("north", True)]
    games.write_bytes(good)
    site.run()
    assert (site.fitted(), site.manifest["failures"]) == (set(), [])


def test_a_failed_unit_gives_its_lines_and_spares_the_others_work(site):
    (site.folder / "north-2026.csv").write_text("season,winner,loser\n2026,Sim 01,Sim 02\n")
    site.job.write_text(site.job.read_text().replace("north.csv", "north*.csv"))
    with (site.folder / "north.csv").open("a") as games:
        games.write("2026,2026-01-01,Sim 02,Sim 01,60,50,0\n")
    site.run(status=1)
    (failure,) = site.manifest["failures"]
    assert (failure["season"], failure["model"]) == (2026, "least-squares")
    assert "(north-2026.csv line 2)" in failure["error"]
    assert not (site.out / "north").exists()
    assert "Fitting 1 unit." in site.run(status=1).err


def test_a_fault_of_our_own_fails_one_league(site, monkeypatch):
    fit = compute.fit_seasons
    monkeypatch.setattr(
        compute, "fit_seasons", lambda s, *rest: fit(s, *rest) if 2023 not in s else 1 / 0
    )
    assert "Season 2023: Unexpected ZeroDivisionError" in site.run(status=1).err
    assert len(site.table("south")) == 10


def test_workers_give_the_same_bytes(site, monkeypatch):
    site.run("--jobs", 1)
    alone = site.published("*/*.csv") | site.published("*/*.parquet")
    site.out.rename(site.folder / "alone")
    monkeypatch.setattr(run, "LARGE_TASK", 0)
    monkeypatch.setattr(compute, "fit_seasons", None)  # so that none can be done here
    site.run("--jobs", 2)
    assert site.published("*/*.csv") | site.published("*/*.parquet") == alone


def test_a_terminal_gets_progress_and_cron_plain_lines(site, monkeypatch):
    assert "\x1b" not in site.run().err
    site.correct("north")
    monkeypatch.setattr(type(sys.stderr), "isatty", lambda stream: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "━" in site.run().err


def test_a_backtest_is_published_and_run_again_only_when_an_input_changes(site, data):
    folder, ratings = data / "ncaa-men", site.folder / "mine.csv"
    kenpom = pl.read_csv(folder / "kenpom.csv")
    kenpom.write_csv(ratings)
    models = ["seeds", f"{ratings}:{kenpom.columns[2]}"]
    site.job.write_text(
        f"formats = 'parquet'\n[[backtest]]\nname = 'march'\ndata = '{folder}'\n"
        f"seasons = '2012-2013'\nmodels = {models}\n"
    )
    assert "seeds: log loss" in site.run().err
    expected = levelrank.backtest(folder, seasons="2012-2013", model=models)
    assert site.table("march", "backtest").equals(expected)
    page = (site.out / "march/report.html").read_text()
    assert ("seeds: log loss" in page, str(folder) in page) == (True, False)
    assert "march: unchanged" in site.run().err
    kenpom.reverse().write_csv(ratings)
    assert "march: published" in site.run().err


def test_a_backtest_depends_only_on_the_files_that_it_reads(site):
    """The job, its log and its output may all lie in the DATA folder."""
    write_folder(site.folder, [2011, 2012], prefix="W")
    site.job.write_text("[[backtest]]\nname = 'march'\ndata = '.'\n")
    site.run()
    (site.folder / "log").write_text("march: published")
    assert "march: unchanged" in site.run().err
    (site.folder / "Teams.csv").write_text("TeamID,TeamName\n1101,Abilene\n")
    assert "march: published" in site.run().err
