"""The change columns compare like with like, on live nights and on replayed ones."""

from datetime import date, timedelta

import polars as pl
import pytest

import levelrank
from levelrank.games.simulate import simulate_league

JOB = 'formats = "parquet"\n[[league]]\nname = "south"\ngames = "south.csv"\n'
JOB += 'models = ["least-squares", "bradley-terry"]\n'


@pytest.fixture
def south(site):
    site.job.write_text(JOB)
    return site


def append(site, *rows):
    with (site.folder / "south.csv").open("a") as games:
        games.writelines(f"2025,2025-03-30,{home},{away},70,60,0\n" for home, away in rows)


def with_changes(site, model="least-squares"):
    table = site.table("south", model)
    assert table["rank_change"].is_not_null().sum() <= table["rating_change"].is_not_null().sum()
    return set(table.filter(pl.col("rating_change").is_not_null())["team"])


def test_groups_that_merge_have_no_changes_and_the_others_keep_theirs(south):
    names = pl.col("home", "away").str
    groups = [
        simulate_league(size, seed=size)[0].with_columns(names.replace("Sim", letter))
        for letter, size in [("A", 14), ("B", 12), ("C", 10)]
    ]
    pl.concat(groups).write_csv(south.folder / "south.csv")
    south.run()
    append(south, ("A 01", "B 01"), ("C 01", "Newcomer"))  # the groups' numbers change too
    south.run()
    assert with_changes(south) == {f"C {team:02}" for team in range(1, 11)}
    append(south, ("A 02", "B 02"))
    south.run()
    assert len(with_changes(south)) == 37


def test_even_a_pair_that_joins_a_large_group_moves_its_zero_and_its_ranks(south):
    south.job.write_text(JOB + "no_se = true")
    simulate_league(110, seed=1)[0].write_csv(south.folder / "south.csv")
    append(south, ("X", "Y"))
    south.run()
    append(south, ("X", "Sim 001"))
    south.run()
    assert with_changes(south) == set()


def test_changes_do_not_count_from_points_to_log_odds(south):
    south.job.write_text(JOB.replace('"least-squares", "bradley-terry"', '"dynamic"'))
    south.job.write_text(south.job.read_text().replace("south.csv", "south*.csv"))
    south.run()
    # Once most games have no scores, the model rates by wins.
    unscored = "2025,Sim 01,Sim 02\n2025,Sim 02,Sim 01\n" * 100
    (south.folder / "south2.csv").write_text("season,winner,loser\n" + unscored)
    south.run()
    assert with_changes(south, "dynamic") == set()


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("anchor = { 'Sim 01' = 1000 }", [0, 0]),
        ("no_home = true", [0, 0]),
        ("cap = 5", [0, 10]),
        ("confidence = 0.5\nrank_range = true\nno_home = false", [10, 10]),
    ],
)
def test_changes_do_not_count_across_options_that_shift_the_ratings(south, line, counts):
    south.run()
    south.job.write_text(JOB + line)
    append(south, ("Sim 01", "Sim 02"))
    south.run()
    assert [len(with_changes(south, m)) for m in ("least-squares", "bradley-terry")] == counts
    south.correct("south", by=-60)
    south.run()
    assert len(with_changes(south)) == 10


def test_an_anchor_that_plays_its_first_game_moves_the_scale(south):
    with (south.folder / "south.csv").open("a") as games:
        games.write("2024,2024-03-30,Late,Sim 01,70,60,0\n")
    south.job.write_text(JOB + "anchor = { Late = 1000 }")
    south.run()
    append(south, ("Late", "Sim 01"))
    south.run()
    assert south.table("south").filter(season=2025)["rating_change"].is_null().all()


def test_a_team_renamed_by_an_alias_keeps_its_changes(south):
    south.run()
    was = south.table("south").filter(team="Sim 01")["rating"].item()
    (south.folder / "aliases.csv").write_text("alias,team\nSim 01,Aardvarks\n")
    south.job.write_text(JOB + "aliases = 'aliases.csv'")
    south.correct("south", by=40)
    south.run()
    now = south.table("south").filter(team="Aardvarks").row(0, named=True)
    assert now["rating_change"] == now["rating"] - was != 0


def test_replayed_nights_are_dated_so_and_count_from_each_other(south):
    south.job.write_text(JOB + "compare_to = '2w'")
    days = ["2025-02-01", "2025-02-08", "2025-02-15"]
    for day in days:
        south.run("--until", day)
    assert [path.name[:10] for path in south.snapshots("south")] == days
    then, now = (levelrank.rate(south.folder / "south.csv", until=d).table for d in days[::2])
    both = now.join(then, "team", maintain_order="left")
    assert south.table("south")["rating_change"].equals(both["rating"] - both["rating_right"])
    assert south.manifest["until"] == days[-1]


@pytest.mark.parametrize("live_nights", [1, 2])
def test_a_replay_leaves_the_live_nights_as_they_were(south, live_nights):
    for row in range(live_nights):
        south.correct("south", row, by=40)
        south.run()
    live = south.published("south/*.parquet")
    south.run("--until", "2025-02-08")
    assert south.table("south")["games"].sum() < 150
    assert with_changes(south) == set()

    games = (south.folder / "south.csv").read_text()
    (south.folder / "south.csv").write_text("".join(games.splitlines(keepends=True)[:-12]))
    assert "12 are gone" in south.run(status=1).err
    (south.folder / "south.csv").write_text(games)
    south.run()
    assert south.published("south/*.parquet") == live


def test_a_night_to_come_cannot_be_replayed(south):
    assert "still to come" in south.run("--until", date.today() + timedelta(2), status=2).err
