import sys
import time
from pathlib import Path

import numpy as np
import pytest

from bench.inputs import Inputs
from bench.worker import ROOT, ContenderError, Worker
from tests.conftest import data  # noqa: F401

PEER_PYTHON = ROOT / ".venv-bench/bin/python"
SECONDS_EACH = 4


def pytest_addoption(parser):
    parser.addoption("--games", type=Path, help="race the peers on this games file")
    parser.addoption("--peer-timeout", type=float, default=120, help="seconds for one run")


@pytest.fixture(scope="session")
def inputs(tmp_path_factory, request):
    return Inputs(tmp_path_factory.mktemp("inputs"), request.config.getoption("games"))


def _seconds_of_run(worker):
    started = time.perf_counter()
    worker.ask("run")
    return time.perf_counter() - started


@pytest.fixture
def race(benchmark, request, tmp_path):
    """Time a contender in its own process, and give its answer, or None if a peer failed.

    The rows of one `work` are compared with its first, which is ours.
    """

    def run(work, label, contender, **arguments):
        is_peer = contender.startswith("peers.")
        timeout = request.config.getoption("peer_timeout") if is_peer else 900
        benchmark.group = work
        benchmark.extra_info["label"] = label
        worker = Worker(PEER_PYTHON if is_peer else sys.executable, contender, arguments, timeout)
        try:
            worker.ask("ready")
            seconds = _seconds_of_run(worker)  # not counted: it imports and compiles
            if seconds < SECONDS_EACH:
                seconds = _seconds_of_run(worker)
            rounds = int(np.clip(SECONDS_EACH / seconds, 1, 500))
            benchmark.pedantic(worker.ask, ["run"], rounds=rounds)
            benchmark.extra_info["memory"] = worker.ask(f"save {tmp_path / 'answer.npz'}")
        except ContenderError as error:
            if not is_peer:
                raise
            benchmark.extra_info["failure"] = str(error)
            if not benchmark.stats:
                benchmark.pedantic(int)  # pytest-benchmark keeps only rows that ran something
            return None
        finally:
            worker.close()
        return dict(np.load(tmp_path / "answer.npz"))

    return run
