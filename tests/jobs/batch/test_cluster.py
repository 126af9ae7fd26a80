"""A real Dask scheduler and workers on loopback. The workers may open no file of the job's."""

import shutil
import signal
import socket
from importlib.util import find_spec

import pytest
from polars.testing import assert_frame_equal

import levelrank
from levelrank.runtime import parallel
from levelrank_jobs.batch import stages
from tests.conftest import need
from tests.tournament.fields import write_folder

SERVE = """
import asyncio, sys, distributed

async def serve(kind, *arguments, **settings):
    local = dict(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0")
    async with kind(*arguments, **local, **settings, scheduler_file="scheduler.json") as node:
        with open(sys.argv[1], "w") as ready:
            print(node.address, file=ready)
        await node.finished()

if sys.argv[1] == "scheduler":
    asyncio.run(serve(distributed.Scheduler, allowed_failures=int(sys.argv[2])))
else:
    asyncio.run(serve(distributed.Worker, nthreads=1, local_directory="."))
"""


@pytest.fixture(autouse=True)
def dask():
    need(find_spec("distributed"), "Dask")


def start_cluster(site, fault, allowed_failures=3, workers=1):
    quiet = {"DASK_LOGGING__DISTRIBUTED": "critical"}
    site.spawn(["-c", SERVE, "scheduler", allowed_failures], **quiet)
    names = [f"worker-{number}" for number in range(workers)]
    forbidden = f"{site.folder}/"
    started = [
        site.spawn(["-c", SERVE, name], fault, FORBIDDEN=forbidden, **quiet) for name in names
    ]
    ready = [site.signals / name for name in ["scheduler", *names]]
    site.wait_for(lambda: all(path.exists() and path.read_text() for path in ready))
    return ready[0].read_text().strip(), started


@pytest.mark.parametrize("allowed_failures", [3, 0], ids=["Dask retries", "we retry"])
def test_a_cluster_that_loses_a_worker_gives_the_same_tables(site, monkeypatch, allowed_failures):
    address, workers = start_cluster(site, "die-once", allowed_failures, workers=2)
    site.run()
    local = site.published("*/*.csv")
    site.out.rename(site.folder / "local")

    monkeypatch.setattr("levelrank_jobs.batch.compute.fit_seasons", None)  # none can be done here
    site.run("--scheduler", address)
    assert site.published("*/*.csv") == local
    assert len(list(site.signals.glob("fitting-*"))) == 2
    site.wait_for(lambda: [worker.poll() for worker in workers].count(-9) == 1)

    # With no workers left, the run must end and say so.
    for worker in workers:
        worker.kill()
        worker.wait()
    monkeypatch.setattr("levelrank.runtime.cluster.PATIENCE", 0.5)
    site.correct("north")
    assert "has had no workers" in site.run("--scheduler", address, status=1).err
    assert site.published("*/*.csv") == local


def test_a_scheduler_that_dies_fails_the_leagues_that_wait(site):
    address, _ = start_cluster(site, "hold")
    scheduler, run = site.processes[0], site.start(None, "--scheduler", address)
    site.wait_for(lambda: list(site.signals.glob("fitting-*")))
    scheduler.kill()
    status, said = site.finish(run)
    assert (status, "cluster" in said, len(site.manifest["failures"])) == (1, True, 7)


def test_a_scheduler_that_does_not_answer_is_named(site):
    import dask

    with socket.socket() as ours, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert (
            f"Cannot reach a Dask scheduler at {address}"
            in site.run("--scheduler", address, status=2).err
        )


def test_a_frozen_scheduler_ends_the_run_and_frees_the_lock(site):
    address, _ = start_cluster(site, "hold")
    scheduler, run = site.processes[0], site.start("impatient", "--scheduler", address)
    site.wait_for(lambda: list(site.signals.glob("fitting-*")))
    scheduler.send_signal(signal.SIGSTOP)
    status, said = site.finish(run)
    assert (status, "has not answered" in said) == (1, True)
    status, said = site.finish(site.start("impatient", "--scheduler", address))
    assert (status, "Cannot reach" in said) == (2, True)
    site.run()


def test_a_worker_with_other_code_gives_the_cache_nothing(site, monkeypatch):
    other = site.signals / "other" / "levelrank"
    shutil.copytree(levelrank.__path__[0], other)
    with (other / "errors.py").open("a") as source:
        source.write("# The same version, but not the same code.\n")
    monkeypatch.setenv("PYTHONPATH", str(other.parent))
    address, _ = start_cluster(site, "watch")
    assert "has other code" in site.run("--scheduler", address, status=1).err
    assert (len(site.cache()), site.published()) == (1, {})  # the front page


def test_a_backtest_sends_its_folds_to_the_cluster(site, monkeypatch):
    write_folder(site.folder, [2011, 2012, 2013], prefix="W")
    site.job.write_text("formats = 'parquet'\n[[backtest]]\nname = 'march'\ndata = '.'\n")
    games = "[[backtest]]\nname = 'games'\ngames = 'south.csv'\ntest_from = 2025-03-01\n"
    site.job.write_text(site.job.read_text() + games)
    expected = levelrank.backtest(site.folder)
    on_games = levelrank.backtest(site.folder / "south.csv", test_from="2025-03-01")
    address, _ = start_cluster(site, "watch")
    monkeypatch.setattr("levelrank.runtime.parallel.Workers._run", only_whole_stages)
    labels = set()
    monkeypatch.setattr(parallel, "advance", lambda label, *_: labels.add(label))
    site.run("--scheduler", address)
    assert {"Folds", "dynamic"} <= labels
    assert site.table("march", "backtest").equals(expected)
    assert_frame_equal(site.table("games", "backtest"), on_games)


def only_whole_stages(workers, work, task_at, seconds):
    assert work is stages.attempt
    return ((index, work(task_at(index))) for index in range(len(seconds)))
