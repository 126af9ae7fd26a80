"""Reading games, against a bare `polars.read_csv` and as the files grow."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import polars as pl
import pytest

import levelrank
from levelrank.games.read import read_games
from levelrank.options import Options

MEMORY = """
import resource, sys
from levelrank.games.read import read_games
from levelrank.options import Options
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before = peak()
read_games(sys.argv[1], Options())
print((peak() - before) * (1 if sys.platform == "darwin" else 1024))
"""


def league_file(folder, games, teams, ending):
    path = folder / f"{games}.{ending}"
    league = levelrank.simulate(teams, seed=7, games_per_team=2 * games // teams)
    getattr(league, f"write_{ending}")(path)
    return path


def best_seconds(work, *arguments, rounds=7):
    seconds = []
    for _ in range(rounds):
        started = time.perf_counter()
        work(*arguments)
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def added_memory(path):
    # Started by a shell, the process does not inherit this one's record of peak memory.
    command = ["sh", "-c", '"$@"; exit', "sh", sys.executable, "-c", MEMORY, path]
    return int(subprocess.run(command, capture_output=True, check=True).stdout)


def timed_reading(benchmark, source, games, rounds):
    benchmark.group = "Reading"
    read = benchmark.pedantic(read_games, [source, Options()], rounds=rounds, warmup_rounds=1)
    assert len(read.rows) == games
    return benchmark.stats["min"]


@pytest.mark.parametrize("teams", [10_000, 100_000])
def test_a_million_games_against_read_csv(benchmark, tmp_path, teams):
    path = league_file(tmp_path, 1_000_000, teams, "csv")
    ours, bare = timed_reading(benchmark, path, 10**6, 7), best_seconds(pl.read_csv, path)
    benchmark.extra_info["finding"] = (
        f"A CSV of 1,000,000 games and {teams:,} teams is read and checked in {ours:.2f} s, "
        f"{ours / bare:.1f} times a bare `polars.read_csv`."
    )


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_ten_times_the_games(benchmark, tmp_path, ending):
    small, large = (league_file(tmp_path, games, 100_000, ending) for games in (10**6, 10**7))
    seconds = timed_reading(benchmark, large, 10**7, 3) / best_seconds(read_games, small, Options())
    memory = added_memory(large) / added_memory(small)
    benchmark.extra_info["finding"] = (
        f"From .{ending}, reading 10,000,000 games takes {seconds:.1f} times as long as "
        f"1,000,000, and {memory:.1f} times the memory."
    )


def test_a_million_teams(benchmark, tmp_path):
    path = league_file(tmp_path, 10_000_000, 1_000_000, "parquet")
    seconds, memory = timed_reading(benchmark, path, 10**7, 2), added_memory(path)
    benchmark.extra_info["finding"] = (
        f"Reading 10,000,000 games of 1,000,000 teams from Parquet takes {seconds:.1f} s "
        f"and {memory / 1e9:.1f} GB."
    )


@pytest.mark.parametrize("ending", ["json", "ndjson"])
def test_json_against_polars(benchmark, tmp_path, ending):
    path = league_file(tmp_path, 200_000, 10_000, ending)
    ours = timed_reading(benchmark, path, 200_000, 3)
    bare = best_seconds(getattr(pl, f"read_{ending}"), path, rounds=3)
    benchmark.extra_info["finding"] = (
        f"200,000 games are read and checked from .{ending} in {ours:.2f} s, "
        f"{ours / bare:.1f} times a bare `polars.read_{ending}`."
    )


def test_sqlite_against_fetching_its_rows(benchmark, tmp_path):
    league = levelrank.simulate(10_000, seed=7, games_per_team=40).cast({"date": pl.String})
    with closing(sqlite3.connect(path := tmp_path / "league.db")) as connection:
        connection.execute(f"create table games ({', '.join(league.columns)})")
        marks = ", ".join("?" * league.width)
        connection.executemany(f"insert into games values ({marks})", league.iter_rows())
        connection.commit()
        bare = best_seconds(lambda: connection.execute("select * from games").fetchall(), rounds=3)
    ours = timed_reading(benchmark, path, 200_000, 3)
    benchmark.extra_info["finding"] = (
        f"200,000 games are read and checked from SQLite in {ours:.2f} s, "
        f"{ours / bare:.1f} times as long as fetching the rows."
    )
