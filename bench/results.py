"""A pytest plugin that saves each entry as it ends, so that no later failure can lose it.

The file maps each test to its row. A rerun replaces its own rows, and keeps the others in place.
"""

import json
import time
from statistics import median

import pytest


class Results:
    def __init__(self, path):
        self.path, self.run = path, time.time()
        self.rows = json.loads(path.read_text()) if path.exists() else {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item, call):
        report = yield
        benchmark = item.funcargs.get("benchmark")
        if call.when == "call" and benchmark and not report.skipped:
            row = {"test": item.nodeid, "run": self.run, "work": benchmark.group or "Other"}
            row |= {"label": item.name, **benchmark.extra_info}
            if report.failed:
                row["failure"] = "failed: " + call.excinfo.exconly().splitlines()[0][:80]
            elif "failure" not in row:
                row["seconds"] = median(benchmark.stats.stats.data)
            self.rows[item.nodeid] = row
            self.path.write_text(json.dumps(self.rows, indent=1, default=float))
        return report
