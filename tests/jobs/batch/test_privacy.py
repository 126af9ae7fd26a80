"""Nothing in the output shows a folder outside the job's own."""

import json
import shutil

import pytest

from levelrank_jobs.batch import compute


@pytest.fixture
def secret(site, monkeypatch):
    """A folder beside the job's, with games that have a flagged line, and team info."""
    folder = site.folder.parent / "secret-home" / "secret-name"
    folder.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(folder.parent))
    site.correct("north", row=700, by=200)
    shutil.copy(site.folder / "north.csv", folder / "g.csv")
    (folder / "info.csv").write_text("team,class\nSim 01,A\nNobody,B\n")
    return folder


def leaks(site):
    files = [path for path in site.out.rglob("*") if path.is_file()]
    words = [b"secret", site.folder.parent.name.encode()]
    assert len(files) >= 2
    return [path.name for path in files if any(word in path.read_bytes() for word in words)]


@pytest.mark.parametrize("way", [None, "../secret-home/secret-name", "~/secret-name"])
def test_paths_show_in_no_file_whether_a_league_passes_or_fails(site, secret, way):
    way = way or secret
    job = f"[[league]]\nname = 'a'\ngames = '{way}/g*.csv'\nteam_info = '{way}/info.csv'\n"
    site.job.write_text(job)
    (secret / "g2.csv").write_text("season,home,away,home_score,away_score\n2025,Sim 01,Sim 02,,\n")
    site.run()
    record = site.manifest["leagues"]["a"]
    assert list(record["inputs"]) == ["g.csv", "g2.csv", "info.csv"]
    assert "(g.csv line 702)" in " ".join(record["notes"])
    assert leaks(site) == []
    assert "a: unchanged" in site.run().err

    for spoil, said in [
        (lambda: (secret / "info.csv").write_text("team\nNobody\n"), "info.csv matches none"),
        (lambda: (secret / "g2.csv").write_text("home,away\n"), "g2.csv"),
        (lambda: (secret / "info.csv").unlink(), "info.csv: there is no such file"),
        (lambda: shutil.rmtree(secret), "No file matches g*.csv"),
    ]:
        spoil()
        assert "secret-name" in site.run(status=1).err  # the log is the operator's own
        assert said in site.manifest["failures"][0]["error"]
        assert leaks(site) == []


def test_a_pattern_over_folders_shows_none_of_them(site, secret):
    (secret / "h.csv").symlink_to("nowhere")
    site.job.write_text("[[league]]\nname = 'a'\ngames = '../*/*/h.csv'\n")
    assert "secret-name/h.csv" in site.run(status=1).err
    assert leaks(site) == []


def test_namesakes_are_told_apart_and_own_files_keep_their_folders(site, secret):
    (site.folder / "data").mkdir()
    header, *rows = (secret / "g.csv").read_text().splitlines(keepends=True)
    paths = [secret / "g.csv", secret.parent / "g.csv", site.folder / "data/g.csv"]
    for start, path in enumerate(paths):
        path.write_text("".join([header, *rows[240 * start :][:240]]))
    site.job.write_text(f"[[league]]\nname = 'a'\ngames = {[*map(str, paths)]}\n")
    site.run()
    assert list(site.manifest["leagues"]["a"]["inputs"]) == ["g.csv", "g.csv (2)", "data/g.csv"]
    assert leaks(site) == []


def test_failures_of_the_disk_of_a_backtest_and_of_our_own_name_no_folder(
    site, secret, monkeypatch
):
    site.out = secret / "out"
    (site.out / "south/report.html").mkdir(parents=True)
    backtest = f"[[backtest]]\nname = 'b'\ndata = '{secret}'\nmodels = ['{secret}/none.csv']\n"
    site.job.write_text(f"output = '{site.out}'\n{site.job.read_text()}{backtest}")
    work = compute.compute

    def faulty(unit, games):
        return open(secret / "none") if unit.season == 2023 else work(unit, games)  # noqa: PTH123

    monkeypatch.setattr(compute, "compute", faulty)
    assert f"{secret}/none'" in site.run(status=1).err
    assert {failure["name"] for failure in site.manifest["failures"]} == {"north", "south", "b"}
    assert leaks(site) == []


def test_the_paths_in_an_old_manifest_go_even_if_its_league_fails(site, secret):
    site.job.write_text(f"[[league]]\nname = 'a'\ngames = '{secret}/g.csv'\n")
    site.run()
    old = json.dumps(site.manifest).replace("g.csv", f"{secret}/g.csv")
    (site.out / "manifest.json").write_text(old)
    (secret / "g.csv").unlink()
    site.run(status=1)
    assert (leaks(site), list(site.manifest["leagues"]["a"]["inputs"])) == ([], ["g.csv"])
