"""Real processes that are killed, starved of disk or run twice."""

import shutil

import polars as pl
import psutil
import pytest

ONE_LEAGUE = '[[league]]\nname = "south"\ngames = "south.csv"\nmodels = "least-squares"\n'


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_kill_before_any_change_to_the_disk_loses_nothing(site):
    site.job.write_text(ONE_LEAGUE + "no_se = true\n")
    site.run()
    old = site.published("south/*.csv")
    site.correct("south")
    assert site.finish(site.start(f"copy {site.out}"))[0] == 0
    new, seen = site.published("south/*.csv"), set()

    for left_by_a_kill in site.signals.glob("moment-*"):
        shutil.rmtree(site.out)
        left_by_a_kill.rename(site.out)
        assert site.published("south/*.csv") in (old, new)
        seen.add(site.published("south/*.csv") == new)
        assert (site.out / "south/report.html").read_text().endswith("</html>")
        assert site.manifest["format"] == 1
        assert {len(pl.read_parquet(path)) for path in site.snapshots("south")} == {10}

        site.run()
        assert site.published("south/*.csv") == new
        assert (len(site.snapshots("south")), len(site.cache())) == (2, 3)
        assert not list(site.out.rglob("*.partial"))
    assert seen == {False, True}


@pytest.mark.parametrize("room", [0, 25_000])
def test_a_full_disk_changes_no_table(site, room):
    """25,000 bytes hold a cache entry and a table, but not the report."""
    site.job.write_text(ONE_LEAGUE + "no_se = true\n")
    site.run()
    before = site.published()
    site.correct("south")
    status, said = site.finish(site.start(f"full {room}"))
    assert (status, "has room" in said, "report.html" in said) == (1, True, room > 0)
    assert site.published() == before
    assert not list(site.out.rglob("*.partial"))
    assert len(site.manifest["failures"]) == (room > 0)
    site.run()
    assert len(site.snapshots("south")) == 2


def test_a_second_run_is_refused_and_workers_end_with_a_killed_first(site):
    first = site.start("hold", "--jobs", 2)
    site.wait_for(lambda: list(site.signals.glob("fitting-*")))
    assert "Another run" in site.run(status=2).err
    family = [child.pid for child in psutil.Process(first.pid).children()]
    assert len(family) >= 2
    first.kill()
    site.wait_for(lambda: not any(map(is_running, family)))
    site.run()
    assert len(site.fitted()) == 7


def test_a_worker_that_dies_once_costs_nothing(site):
    assert site.finish(site.start("die-once", "--jobs", 2))[0] == 0
    assert ((site.signals / "first").exists(), len(site.fitted())) == (True, 7)


def test_a_season_that_kills_its_worker_fails_only_its_league(site):
    site.run()
    north, south = site.published("north/*.*"), site.table("south")
    site.job.write_text("no_home = true\n" + site.job.read_text().replace(', "bradley-terry"', ""))
    status, said = site.finish(site.start("poison 2024", "--jobs", 2))
    assert (status, "Season 2024: A worker process died" in said) == (1, True)
    assert [(f["name"], f["season"]) for f in site.manifest["failures"]] == [("north", 2024)]
    assert site.published("north/*.*") == north
    assert not site.table("south").equals(south)
    site.run()
    assert site.fitted() == {("north", 2024, "least-squares")}
