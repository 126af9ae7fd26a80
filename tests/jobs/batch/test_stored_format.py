import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest

from levelrank_jobs.batch.snapshots import NAME_FORMAT, Snapshot, Snapshots

SAMPLE = Path(__file__).with_name("format1")


def assert_changes_since(table, earlier):
    both = table.join(earlier, ["season", "team"], nulls_equal=True, suffix="_was")
    assert len(both) == len(earlier)
    assert both["rank_change"].equals(both["rank_was"] - both["rank"])
    assert both["rating_change"].equals(both["rating"] - both["rating_was"])
    assert both["rank_change"].abs().max() > 0


def age(site, days):
    """Make every snapshot older."""
    for path in site.snapshots():
        taken = datetime.strptime(path.name, NAME_FORMAT) - timedelta(days=days)
        path.rename(path.with_name(taken.strftime(NAME_FORMAT)))


def test_changes_count_from_the_previous_table_however_often_it_is_published(site):
    site.run()
    first = site.table()
    assert first["rank_change"].null_count() == len(first)
    site.correct("north", by=60)
    site.run()
    (site.out / "manifest.json").unlink()
    shutil.rmtree(site.out / ".levelrank")
    site.run()
    assert_changes_since(site.table(), first)
    assert (len(site.snapshots()), len(site.snapshots("south"))) == (2, 1)


def test_changes_over_a_period(site):
    site.job.write_text('compare_to = "7d"\n' + site.job.read_text())
    tables = []
    for row, days in enumerate([3, 5, 3]):  # so 11, 8 and 3 days before the last run
        site.correct("north", row, by=60)
        said = site.run().err
        tables.append(site.table())
        if row == 1:
            assert "No snapshot is 7 days older" in said
            assert tables[-1]["rating_change"].is_null().all()
        age(site, days)
    site.correct("north", 9, by=60)
    site.run()
    assert_changes_since(site.table(), tables[1])


def test_a_damaged_snapshot_is_passed_over_and_kept(site):
    site.run()
    first = site.table()
    for row in range(2):
        site.correct("north", row, by=60)
        said = site.run().err
        site.snapshots()[1].write_bytes(b"damaged")
    assert f"{site.snapshots()[1].name} cannot be read" in said
    assert_changes_since(site.table(), first)
    assert len(site.snapshots()) == 3


def test_the_stored_sample_is_still_read(cli, stevens, tmp_path):
    """The sample was written from Stevens's first 16 games. It must never be made anew."""
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    stevens.write_csv(tmp_path / "games.csv")
    outcome = cli("run", tmp_path / "nightly.toml")
    assert (outcome.status, "damaged" in outcome.err) == (0, False)
    old, new = (
        json.loads((root / "site/manifest.json").read_text()) for root in (SAMPLE, tmp_path)
    )
    was, now = old["leagues"]["stevens"], new["leagues"]["stevens"]
    snapshot = was["tables"]["least-squares"]["snapshot"]
    assert now["tables"]["least-squares"]["compared_with"] == snapshot
    table = pl.read_parquet(tmp_path / "site/stevens/least-squares.parquet")
    assert_changes_since(table, pl.read_parquet(SAMPLE / "site/stevens" / snapshot))
    for stored, written in [(old, new), (was, now), (was["units"][0], now["units"][-1])]:
        assert stored.keys() <= written.keys()


def test_the_stored_sample_is_not_given_to_a_job_of_other_leagues(cli, stevens, tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    job = tmp_path / "other" / "nightly.toml"
    job.parent.mkdir()
    stevens.write_csv(job.with_name("games.csv"))
    job.write_text("output = '../site'\n[[league]]\nname = 'other'\ngames = 'games.csv'")
    assert "another job" in cli("run", job).err


@pytest.mark.parametrize(
    ("content", "said"),
    [('{"format": 2}', "Upgrade levelrank"), ('{"icons": []}', "not levelrank's")],
)
def test_a_newer_or_foreign_manifest_is_refused(site, content, said):
    site.out.mkdir()
    (site.out / "manifest.json").write_text(content)
    assert said in site.run(status=2).err
    assert ((site.out / "manifest.json").read_text(), site.published()) == (content, {})


@pytest.mark.parametrize("content", ["", '{"format": 1, "lea', '{"format": 1, "leagues": 3}'])
def test_a_damaged_manifest_is_written_anew(site, content):
    site.run()
    before = site.published()
    (site.out / "manifest.json").write_text(content)
    assert "damaged" in site.run().err
    assert (site.published(), site.fitted()) == (before, set())


def test_a_newer_snapshot_is_refused(site):
    site.run()
    site.table().write_parquet(site.snapshots()[0], metadata={"levelrank_format": "2"})
    site.correct("north")
    assert "stored format 2" in site.run(status=1).err


def test_no_flipped_bit_of_a_snapshot_goes_unseen(site):
    site.run()
    path = site.snapshots("south")[0]
    good, table = path.read_bytes(), pl.read_parquet(path)
    for position in range(0, len(good), 7):
        flipped = bytearray(good)
        flipped[position] ^= 1 << position % 8
        path.write_bytes(flipped)
        snapshots = Snapshots(path.parent, datetime.now(UTC))
        found = snapshots.baseline(Snapshot(snapshots.now + timedelta(1), table, None), None)
        assert found.table.equals(table) if found else "cannot be read" in str(snapshots.notes)


def test_a_snapshot_from_the_future_is_passed_over(site):
    site.job.write_text('compare_to = "7d"\n' + site.job.read_text())
    site.run()
    first = site.table()
    age(site, 8)
    shutil.copy(site.snapshots()[0], site.snapshots()[0].with_name("2099-01-01T000000Z.parquet"))
    for row in range(2):
        site.correct("north", row, by=60)
        assert "2099-01-01T000000Z.parquet is dated in the future" in site.run().err
        assert_changes_since(site.table(), first)
    assert [path.name[:4] == "2099" for path in site.snapshots()] == [False] * 3 + [True]


@pytest.mark.parametrize(("games", "line", "status"), [(9, "", 1), (21, "cap = 2", 0)])
def test_the_stored_sample_shows_lost_games_and_other_options(
    cli, stevens, tmp_path, games, line, status
):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    stevens.head(games).write_csv(tmp_path / "games.csv")
    job = tmp_path / "nightly.toml"
    job.write_text(job.read_text() + line)
    outcome = cli("run", job)
    assert outcome.status == status
    assert ("16 games last published, 7 are gone" if status else "other settings") in outcome.err
