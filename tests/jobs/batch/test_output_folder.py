"""What may go wrong in the output folder."""

import errno
import json
import os
import shutil
from datetime import datetime
from itertools import count
from pathlib import Path

import pytest

from levelrank_jobs.site import league
from levelrank_jobs.site.templating import time_in_words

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


@pytest.mark.parametrize("value", [None, [3]])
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


def test_the_front_page_is_written_on_every_run_and_shows_a_failure(south):
    front, games = south.out / "index.html", south.folder / "south.csv"
    south.job.write_text("title = 'Lakes & Rivers'\n" + JOB)
    south.run()
    leader = south.table("south")["team"][0]
    front.unlink()
    assert "unchanged" in south.run().err
    checked = time_in_words(datetime.fromisoformat(south.manifest["started"]))
    assert all(text in front.read_text() for text in (leader, "Lakes &amp; Rivers", checked))
    assert "update failed" not in front.read_text()
    games.unlink()
    south.run(status=1)
    assert all(text in front.read_text() for text in (leader, "update failed"))


def test_an_index_page_of_the_users_own_stays(south):
    (south.out / "index.html").write_text("<h1>Our levelrank tables</h1>")
    assert "index.html is not levelrank's" in south.run().err
    assert (south.out / "index.html").read_text() == "<h1>Our levelrank tables</h1>"


def test_pieces_go_in_before_their_page_and_do_not_pile_up(south, monkeypatch):
    monkeypatch.setattr(league, "WHOLE_UP_TO", 0)
    pieces, page, replace = south.out / "south/pieces", south.out / "south/report.html", os.replace
    renamed, recorded = [], []

    def watched(source, target):
        renamed.append(Path(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", watched)
    for row in range(3):
        south.correct("south", row)
        south.run()
        assert [path for path in renamed if page.parent in path.parents][-1] == page
        recorded.append(set(south.manifest["leagues"]["south"]["pieces"]))
        (pieces / "mine.js").touch()
    assert {path.name for path in pieces.iterdir()} == recorded[1] | recorded[2] | {"mine.js"}
    assert recorded[0] - recorded[1] - recorded[2]
    (lost := pieces / recorded[2].pop()).unlink()
    south.run()
    assert lost.exists()
