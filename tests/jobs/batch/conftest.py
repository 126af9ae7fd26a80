import json
import os
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest

from levelrank.games.simulate import simulate_league

JOB = """\
formats = ["csv", "parquet"]

[[league]]
name = "north"
games = "north.csv"
models = ["least-squares", "bradley-terry"]

[[league]]
name = "south"
games = "south.csv"
models = "least-squares"
"""
CHANGES = ["rank_change", "rating_change"]
PATIENCE = 120  # seconds; reached only by a test that fails


class Site:
    """A folder with a job: the north league has seasons 2023 to 2025, and the south only 2025."""

    def __init__(self, folder, cli):
        self.folder, self.cli = folder, cli
        self.job, self.out = folder / "nightly.toml", folder / "out"
        self.signals = folder.with_name(f"{folder.name}-signals")
        self.processes = []
        folder.mkdir()
        self.signals.mkdir()
        self.job.write_text(JOB)
        simulate_league(24, seed=1, seasons=3)[0].write_csv(folder / "north.csv")
        simulate_league(10, seed=2)[0].write_csv(folder / "south.csv")

    def run(self, *arguments, status=0):
        outcome = self.cli("run", self.job, *arguments)
        assert outcome.status == status, outcome.err
        return outcome

    def spawn(self, arguments, fault=None, **environment):
        if fault:
            path = [str(Path(__file__).with_name("faults")), os.environ.get("PYTHONPATH")]
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, path))
            environment |= {"FAULT": fault, "SIGNALS": str(self.signals)}
        process = subprocess.Popen(
            [sys.executable, "-B", *map(str, arguments)],
            cwd=self.signals,
            env=os.environ | environment,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.processes.append(process)
        return process

    def start(self, fault, *arguments):
        return self.spawn(["-m", "levelrank_jobs", "run", self.job, *arguments], fault)

    def finish(self, process):
        """Its exit status and standard error."""
        said = process.communicate(timeout=PATIENCE)[1]
        assert "Traceback" not in said, said
        return process.returncode, said

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return found

    def correct(self, league, row=0, by=7):
        """Change one score."""
        games = pl.read_csv(self.folder / f"{league}.csv")
        games[row, "home_score"] += by
        games.write_csv(self.folder / f"{league}.csv")

    @property
    def manifest(self):
        return json.loads((self.out / "manifest.json").read_text())

    def fitted(self):
        return {
            (name, unit["season"], unit["model"])
            for name, league in self.manifest["leagues"].items()
            for unit in league["units"]
            if not unit["cached"]
        }

    def table(self, league="north", model="least-squares"):
        return pl.read_parquet(self.out / league / f"{model}.parquet")

    def ratings(self, league="north", model="least-squares"):
        """The published table as `rate` would give it, without its change columns."""
        return self.table(league, model).drop(CHANGES)

    def published(self, pattern="[!.]*/**/[!.]*.*"):
        return {path.relative_to(self.out): path.read_bytes() for path in self.out.glob(pattern)}

    def snapshots(self, league="north"):
        return sorted(self.out.glob(f"{league}/snapshots/least-squares/*"))

    def cache(self):
        return sorted(self.out.glob(".levelrank/cache/*"))


@pytest.fixture
def site(tmp_path, cli, monkeypatch):
    # A page's history refits a season for each of its dates, which would be most of every test.
    monkeypatch.setattr("levelrank.api.publishing.recent_history.MOST_DATES", {0: 1})
    site = Site(tmp_path / "site", cli)
    yield site
    for process in site.processes:
        process.kill()
        process.communicate()
