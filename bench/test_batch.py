"""The nightly batch: two workers against one, a rerun, one usual night, and memory."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from levelrank.games.simulate import simulate_league

LEAGUES = 12
TEAMS = 10_000
ONE_THREAD = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
JOB = f"The batch, {LEAGUES} leagues of {TEAMS:,} teams, two models"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    for league in range(LEAGUES):
        simulate_league(TEAMS, seed=league)[0].write_csv(folder / f"{league}.csv")
    return folder


def write_job(folder, name, leagues):
    """A job with no output as yet."""
    shutil.rmtree(folder / name, ignore_errors=True)
    top = f'output = "{name}"\nmodels = ["least-squares", "bradley-terry"]\n'
    tables = (f'[[league]]\nname = "{league}"\ngames = "{league}.csv"\n' for league in leagues)
    (folder / f"{name}.toml").write_text(top + "".join(tables))
    return folder / f"{name}.toml"


def start(job, workers):
    return psutil.Popen(
        [sys.executable, "-m", "levelrank_jobs", "run", job, "--jobs", str(workers)],
        env=os.environ | (ONE_THREAD if workers == 1 else {}),
        stderr=subprocess.DEVNULL,
    )


def run_together(jobs, workers):
    assert {process.wait() for process in [start(job, workers) for job in jobs]} == {0}


@pytest.mark.parametrize(
    ("label", "processes", "workers"),
    [
        ("two workers", 1, 2),
        ("one single-threaded worker", 1, 1),
        ("two independent processes, half the leagues each", 2, 1),
    ],
)
def test_speed_up(benchmark, folder, label, processes, workers):
    def fresh_jobs():
        shares = (range(first, LEAGUES, processes) for first in range(processes))
        return [[write_job(folder, f"part-{share[0]}", share) for share in shares], workers], {}

    benchmark.group, benchmark.extra_info["label"] = JOB, label
    benchmark.pedantic(run_together, setup=fresh_jobs)


def test_rerun(benchmark, folder):
    job = write_job(folder, "rerun", range(LEAGUES))
    run_together([job], 2)
    benchmark.group, benchmark.extra_info["label"] = JOB, "a rerun with nothing changed"
    benchmark.pedantic(run_together, [[job], 2], rounds=3)


@pytest.mark.parametrize(
    ("label", "asked"),
    [
        ("least squares", 'models = "least-squares"'),
        ("the default models", ""),
        ("and the three further tables", "standings = true\npredictions = true\nprojection = true"),
    ],
)
def test_one_night(benchmark, tmp_path, label, asked):
    """A league of the usual size, replayed in the middle of its third season."""
    games = simulate_league(350, seed=1, seasons=3)[0]
    games.write_csv(tmp_path / "games.csv")
    night = games["date"].sort()[len(games) * 5 // 6]
    job = tmp_path / "job.toml"
    job.write_text(f'[[league]]\nname = "a"\ngames = "games.csv"\nuntil = {night}\n{asked}\n')
    benchmark.group = "The batch, one night of 350 teams and three seasons"
    benchmark.extra_info["label"] = label
    benchmark.pedantic(run_together, [[job], 2])


def peak_memory(job):
    """The most that a run and its workers hold at once."""
    process, peak = start(job, 2), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.02)
    assert process.returncode == 0
    return peak


@pytest.mark.parametrize("leagues", [2, LEAGUES])
def test_memory(benchmark, folder, leagues):
    job = write_job(folder, "memory", range(leagues))
    benchmark.group = f"The batch's memory, two workers, leagues of {TEAMS:,} teams"
    peak = benchmark.pedantic(peak_memory, [job])
    benchmark.extra_info |= {"label": f"{leagues} leagues", "memory": peak}
