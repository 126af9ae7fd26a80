"""Whatever happened on earlier nights, a run publishes what a run from nothing would."""

import hashlib
import random
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import levelrank
from levelrank.games.simulate import simulate_league
from levelrank_jobs.batch import publish, split

OPTIONS = [
    "no_home = true",
    "cap = 12",
    "half_life = 90",
    "since = 2023-02-01",
    "until = 2025-02-20",
    "min_games = 9",
    "anchor = { 'Sim 03' = 100 }",
    "aliases = 'aliases.csv'",
    "team_info = 'info.csv'",
    "confidence = 0.8",
    "all_together = true",
    "season = 2023",
]
MODELS = ["least-squares", "bradley-terry", "dynamic"]


class Nights:
    """A league of several files, and the things that happen to it."""

    def __init__(self, site, seed):
        self.site, self.random = site, random.Random(seed)
        games = simulate_league(10, seed=seed, seasons=3)[0]
        games[7, "home_score"] += 150  # a flagged game, whose note names its line
        # The first season has a file of its own, and the others are spread over two each.
        self.unused = [games.head(100), *games.slice(100).iter_slices(50)]
        self.data = site.folder / "data"
        self.data.mkdir()
        self.options, self.models = set(), {MODELS[seed % 3]}
        (site.folder / "aliases.csv").write_text("alias,team\nSim 01,Aardvarks\n")
        self.change_team_info()
        self.add_file()

    def some_file(self):
        return self.random.choice(sorted(self.data.iterdir()))

    def new_name(self):
        return self.data / f"{self.random.randrange(10**6)}.csv"

    def add_file(self):
        if self.unused:
            self.unused.pop(0).write_csv(self.new_name())

    def remove_file(self):
        if len(list(self.data.iterdir())) > 1:
            self.unused.append(pl.read_csv(path := self.some_file()))
            path.unlink()

    def rename_file(self):
        self.some_file().rename(self.new_name())

    def correct_score(self):
        games = pl.read_csv(path := self.some_file())
        games[self.random.randrange(len(games)), "away_score"] += 9
        games.write_csv(path)

    def reverse_rows(self):
        pl.read_csv(path := self.some_file()).reverse().write_csv(path)

    def change_team_info(self):
        rows = "".join(f"Sim 0{team},{self.random.choice('AB')}\n" for team in range(2, 9))
        (self.site.folder / "info.csv").write_text(f"team,class\n{rows}")

    def change_option(self):
        self.options ^= {self.random.choice(OPTIONS)}

    def change_models(self):
        self.models = self.models ^ {self.random.choice(MODELS)} or self.models

    def run(self, output):
        """What is published, or why nothing is."""
        job = self.site.folder / f"{output}.toml"
        lines = [f"output = '{output}'", "formats = 'parquet'", "[[league]]", "name = 'a'"]
        lines += ["games = 'data/*.csv'", f"models = {sorted(self.models)}", *sorted(self.options)]
        job.write_text("\n".join(lines))
        self.site.job, self.site.out = job, self.site.folder / output
        if self.site.cli("run", job, "--accept-fewer-games").status:
            return {}, self.site.manifest["failures"]
        tables = {model: self.site.ratings("a", model) for model in self.models}
        notes = self.site.manifest["leagues"]["a"]["notes"]
        return tables, [note for note in notes if "change columns" not in note]


@pytest.mark.parametrize("seed", [0, 2])
def test_an_incremental_run_equals_a_run_from_nothing(site, seed):
    nights, published = Nights(site, seed), 0
    events = [nights.add_file] * 2 + [nights.change_option] * 3
    events += [nights.remove_file, nights.rename_file, nights.correct_score, nights.reverse_rows]
    events += [nights.change_team_info, nights.change_models]
    nights.run("nightly")
    for event in [nights.add_file] * 2 + nights.random.sample(events, len(events)):
        event()
        shutil.rmtree(site.folder / "fresh", ignore_errors=True)
        (tables, said), (expected, expected_said) = nights.run("nightly"), nights.run("fresh")
        assert (said, tables.keys()) == (expected_said, expected.keys())
        for model, table in tables.items():
            assert_frame_equal(table, expected[model], check_exact=True)
        published += bool(tables)
    assert published > 8


@pytest.mark.parametrize(
    ("module", "step", "name"),
    [(split, "split", "north.csv"), (publish, "publish", "info.csv")],
)
def test_a_file_that_is_other_just_while_it_is_read_counts_as_changed(
    site, monkeypatch, module, step, name
):
    league = (
        'models = "least-squares"\nname = "north"\ngames = "north.csv"\nteam_info = "info.csv"\n'
    )
    site.job.write_text(f"formats = 'parquet'\n[[league]]\n{league}")
    (site.folder / "info.csv").write_text("team,class\nSim 01,A\nSim 03,B\n")
    path, work = site.folder / name, getattr(module, step)
    lasting = path.read_bytes()
    passing = lasting.replace(b"Sim 01", b"Sim 99" if name == "north.csv" else b"Sim 02")

    def while_rewritten(*arguments):
        path.write_bytes(passing)
        try:
            return work(*arguments)
        finally:
            path.write_bytes(lasting)

    with monkeypatch.context() as patch:
        patch.setattr(module, step, while_rewritten)
        site.run()
    assert hashlib.sha256(passing).hexdigest() in site.manifest["leagues"]["north"]["inputs"][name]
    assert "north: published" in site.run().err
    expected = levelrank.rate(site.folder / "north.csv", team_info=site.folder / "info.csv").table
    assert_frame_equal(site.ratings(), expected)
    assert "north: unchanged" in site.run().err


def test_a_home_folder_is_expanded_in_every_path(site, monkeypatch):
    monkeypatch.setenv("HOME", str(site.signals))
    Path(site.signals, "info.csv").write_text("team,class\nSim 01,A\n")
    shutil.copy(site.folder / "south.csv", site.signals)
    site.job.write_text(
        "formats = 'parquet'\n[[league]]\nname = 'a'\ngames = '~/south.csv'\n"
        "team_info = '~/info.csv'\n"
    )
    site.run()
    assert site.table("a").filter(team="Sim 01")["class"].item() == "A"
    assert "a: unchanged" in site.run().err
