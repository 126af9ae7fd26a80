import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pytest

from bench.inputs import Inputs
from bench.results import Results
from bench.worker import PEER_PYTHON, ROOT, ContenderError, Worker, ratio_in_turns
from tests.conftest import data  # noqa: F401

RELEASED = "340e262"  # the commit of version 0.1.0
SECONDS_EACH, SLOWEST_WARMED = 1, 15
LONGEST_ENTRY, LONGEST_OPTIONAL = 180, 1800  # seconds, with the preparation
OURS_IN_TURNS, THEIRS_IN_TURNS = 0.4, 2  # seconds; a slower entry evens out the noise by itself
QUICK_ENTRIES = {}  # how to start ours, by work


def pytest_addoption(parser):
    parser.addoption("--games", type=Path, help="race the peers on this games file")
    parser.addoption("--results", type=Path, help="add each entry to this file as it ends")


def pytest_configure(config):
    config.addinivalue_line("markers", "optional: too slow for every `make bench`")
    if path := config.getoption("results"):
        config.pluginmanager.register(Results(path))


@pytest.fixture(autouse=True)
def time_limit(request):
    seconds = LONGEST_OPTIONAL if "optional" in request.keywords else LONGEST_ENTRY
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"timed out at {seconds} s"))
    signal.alarm(seconds)
    yield seconds
    signal.alarm(0)


@pytest.fixture(scope="session")
def inputs(tmp_path_factory, request):
    return Inputs(tmp_path_factory.mktemp("inputs"), request.config.getoption("games"))


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A folder from which the released levelrank can be imported."""
    folder = tmp_path_factory.mktemp("released")
    command = ["git", "archive", f"{RELEASED}:engine"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the git history")
    subprocess.run(["tar", "x"], cwd=folder, input=archive.stdout, check=True)
    return folder


@pytest.fixture
def repeat(benchmark):
    """Time a call for about SECONDS_EACH, and give its result. A slower one runs only once.

    With `warm`, one that is not very slow runs three more times.
    """

    def run(call, seconds=SECONDS_EACH, warm=False):
        result = benchmark.pedantic(call)
        times = benchmark.stats.stats.data
        while sum(times) < seconds or (warm and len(times) < 4 and times[0] < SLOWEST_WARMED):
            started = time.perf_counter()
            result = call()
            times.append(time.perf_counter() - started)
        if len(times) > 1:
            del times[0]  # it may have imported or compiled something
        return result

    return run


@pytest.fixture
def race(benchmark, repeat, time_limit, tmp_path):
    """Time a contender in its own process, and give its answer, or None if a peer failed.

    The rows of one `work` are compared with its first, which is ours. `engine` is a folder that
    holds another version of levelrank. All in peers.py are peers, and so is one that `is_peer`.
    """

    def run(work, label, contender, engine=None, is_peer=False, warm=False, **arguments):
        is_peer |= contender.startswith("peers.")
        benchmark.group = work
        benchmark.extra_info["label"] = label
        python = PEER_PYTHON if is_peer else sys.executable
        start = partial(Worker, python, contender, arguments, time_limit - 10, engine)
        worker = start()
        try:
            worker.ask("ready")
            repeat(lambda: worker.ask("run"), warm=warm)
            benchmark.extra_info["memory"] = worker.ask(f"save {tmp_path / 'answer.npz'}")
            seconds = median(benchmark.stats.stats.data)
            if not (is_peer or engine) and seconds < OURS_IN_TURNS:
                QUICK_ENTRIES.setdefault(work, start)
            elif (is_peer or engine) and work in QUICK_ENTRIES and seconds < THEIRS_IN_TURNS:
                with closing(QUICK_ENTRIES[work]()) as ours:
                    benchmark.extra_info["ratio"] = ratio_in_turns(worker, ours)
        except ContenderError as error:
            if not is_peer:
                raise
            benchmark.extra_info["failure"] = str(error)
            return None
        finally:
            worker.close()
        return dict(np.load(tmp_path / "answer.npz"))

    return run
