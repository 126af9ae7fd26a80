import io
import os
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest

from levelrank.linalg.choice import has_cholmod
from levelrank_jobs.cli import main

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("LEVELRANK_DATA", ROOT.parent / "shared" / "data"))


def need(present, what):
    """Skip a test that lacks something; in CI, where nothing may be lacking, fail it."""
    if not present:
        (pytest.fail if os.environ.get("LEVELRANK_NO_SKIPS") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def data():
    """The folder of real data, which is not ours to redistribute."""
    need(DATA.is_dir(), f"the real data in {DATA}")
    return DATA


@pytest.fixture(params=["lapack", "cholmod"])
def solver(request):
    need(request.param == "lapack" or has_cholmod(), "scikit-sparse")
    return request.param


@pytest.fixture
def cholmod():
    need(has_cholmod(), "scikit-sparse")


@pytest.fixture
def stevens():
    """The 21 games of Stevens's Table 3. The first nine are his Table 1."""
    return pl.read_csv(ROOT / "jobs" / "examples" / "stevens.csv")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pl.read_csv(io.StringIO(self.out), infer_schema_length=None)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process. A traceback fails the test."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run
