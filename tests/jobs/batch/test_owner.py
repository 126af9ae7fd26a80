"""A job keeps its output wherever it is moved, and no other job gets it."""

import shutil

import pytest

from levelrank.games.simulate import simulate_league

LEAGUE = "[[league]]\nname = 'south'\ngames = '{}'\nmodels = 'least-squares'\n"


@pytest.fixture
def south(site):
    site.job.write_text("formats = 'parquet'\n" + LEAGUE.format("south.csv"))
    site.run()
    return site


def check_out(site, name="nightly.toml", games="south.csv", more=""):
    """The job in a new folder, with the old one still in place and tonight's games corrected."""
    site.correct("south", by=40)
    site.job = site.signals / name
    shutil.copy(site.folder / "south.csv", site.signals)
    top = f"formats = 'parquet'\noutput = '{site.out}'\n"
    site.job.write_text(top + LEAGUE.format(games) + more)


def assert_carried_on(site):
    assert site.table("south")["rating_change"].null_count() == 0
    assert len(site.snapshots("south")) == 2
    assert "south: unchanged" in site.run().err


def test_a_job_may_be_renamed_and_moved_with_its_output(south):
    south.job.rename(south.folder / "ratings.toml")
    moved = south.folder.rename(south.signals / "moved")
    assert south.cli("run", moved / "ratings.toml").status == 0


@pytest.mark.parametrize(
    ("name", "games"), [("nightly.toml", "south.csv"), ("new.toml", "../site/south.csv")]
)
def test_a_job_in_a_new_folder_carries_on(south, name, games):
    check_out(south, name, games)
    south.run()
    assert_carried_on(south)


def test_a_job_that_is_moved_and_edited_takes_over_and_loses_nothing(south):
    check_out(south, more="confidence = 0.8")
    assert "--take-over" in south.run(status=2).err
    south.run("--take-over")
    assert_carried_on(south)


@pytest.mark.parametrize("differs_in", ["games", "settings"])
def test_a_second_job_cannot_take_the_output(south, differs_in):
    if differs_in == "games":
        check_out(south)
        simulate_league(10, seed=3)[0].write_csv(south.signals / "south.csv")
    else:
        text, south.job = south.job.read_text(), south.folder / "other.toml"
        south.job.write_text(text + "cap = 9")
    before = south.published(), south.manifest, south.cache()
    assert "another job, nightly.toml" in south.run(status=2).err
    assert (south.published(), south.manifest, south.cache()) == before
