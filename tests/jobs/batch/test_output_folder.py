"""What may go wrong in the output folder, and whose it is."""

import errno
import json
import os
import shutil
from itertools import count

import pytest

JOB = 'formats = ["csv", "parquet"]\n[[league]]\nname = "south"\ngames = "south.csv"\n'
JOB += 'models = "least-squares"\n'


@pytest.fixture
def south(site):
    site.job.write_text(JOB)
    site.run()
    site.correct("south", by=40)
    return site


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_disk_error_at_any_moment_leaves_all_of_a_league_old(south, monkeypatch, call):
    before, real = south.published(), getattr(os, call)
    for moment in count():
        calls = count()

        def failing(*arguments, calls=calls, moment=moment):
            if next(calls) == moment:
                raise OSError(errno.EIO, "Input/output error")
            return real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(os, call, failing)
            said = south.cli("run", south.job).err
        assert not list(south.out.rglob("*.partial"))
        if "south: published" in said:
            break
        assert ("Input/output error" in said, south.published()) == (True, before)
    assert moment >= 4


def test_a_folder_in_place_of_the_report_changes_no_table(south):
    (south.out / "south/report.html").unlink()
    before = south.published()
    (south.out / "south/report.html").mkdir()
    assert "report.html: a folder has that name" in south.run(status=1).err
    (south.out / "south/report.html").rmdir()
    assert south.published() == before


@pytest.mark.parametrize(
    ("name", "status"),
    [("south.csv", 1), ("out/south", 1), ("out/south/report.html", 1), ("out", 2)],
)
def test_a_loop_of_links_gets_a_message(south, name, status):
    path = south.folder / name
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    path.symlink_to(path)
    said = south.run(status=status).err
    assert (path.name in said, "Unexpected" in said) == (True, False)


@pytest.mark.parametrize("value", [None, 3, [None], {"a": 3}])
def test_any_field_of_the_manifest_may_be_damaged(south, value):
    south.run()
    good, before = south.manifest, south.published("south/*.csv")
    record = good["leagues"]["south"]
    spoiled = [good | {"leagues": {"south": record | {name: value}}} for name in record]
    spoiled += [good | {name: value} for name in good if name != "format"]
    for manifest in spoiled:
        (south.out / "manifest.json").write_text(json.dumps(manifest))
        south.run()
    assert south.published("south/*.csv") == before


@pytest.mark.parametrize("path", ["other.toml", "elsewhere/nightly.toml"])
def test_a_second_job_cannot_take_the_output(south, path):
    other = south.folder / path
    other.parent.mkdir(exist_ok=True)
    games = south.folder / "north.csv"
    other.write_text(f"output = '{south.out}'\n[[league]]\nname = 'south'\ngames = '{games}'\n")
    before = south.published(), south.manifest, south.cache()
    outcome = south.cli("run", other)
    assert (outcome.status, "another job, nightly.toml" in outcome.err) == (2, True)
    assert (south.published(), south.manifest, south.cache()) == before


def test_a_job_may_be_renamed_and_moved_with_its_output(south):
    south.job.rename(south.folder / "ratings.toml")
    moved = south.folder.rename(south.signals / "moved")
    assert south.cli("run", moved / "ratings.toml").status == 0
