"""One contender in a process of its own, so that it has its own memory, threads and packages.

A contender is a function that takes its arguments, prepares what is not to be timed, and returns
the function to time. That returns its answer as a dictionary of numbers or arrays, or a function
that gives one, if putting the answer in that form is no part of the work.
"""

import json
import os
import resource
import select
import signal
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parent.parent
PEER_PYTHON = ROOT / ".venv-bench/bin/python"
TURNS, TURN_SECONDS = 8, 0.2


class ContenderError(Exception):
    pass


class Worker:
    def __init__(self, python, contender, arguments, timeout, engine=None):
        self.timeout = timeout
        self.errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        command = [python, "-m", "bench.worker", contender, json.dumps(arguments, default=str)]
        # Started by a shell, it does not inherit this process's record of peak memory.
        self.process = subprocess.Popen(
            ["sh", "-c", '"$@"; exit', "sh", *map(str, command)],
            cwd=ROOT,
            env=os.environ | ({"PYTHONPATH": str(engine)} if engine else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            bufsize=0,
            start_new_session=True,
        )

    def ask(self, request):
        self.process.stdin.write(f"{request}\n".encode())
        if not select.select([self.process.stdout], [], [], self.timeout)[0]:
            raise ContenderError(f"timed out at {self.timeout:g} s")
        if reply := self.process.stdout.readline():
            return json.loads(reply)
        self.errors.seek(0)
        raise ContenderError("failed: " + ["killed", *self.errors.read().splitlines()][-1][:80])

    def close(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.errors.close()


def ratio_in_turns(theirs, ours):
    """Their median time over ours. In turns, both meet the same changes in the machine's pace."""
    times = {theirs: [], ours: []}
    ours.ask("run")
    for _ in range(TURNS):
        for worker, own in times.items():
            ends = time.perf_counter() + TURN_SECONDS
            while (started := time.perf_counter()) < ends:
                worker.ask("run")
                own.append(time.perf_counter() - started)
    return median(times[theirs]) / median(times[ours])


def serve(contender, arguments):
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # some peers print
    bytes(30_000_000)  # so that glibc keeps freed pages, for levelrank and its peers alike
    module, name = contender.rsplit(".", 1)
    run = getattr(import_module(f"bench.{module}"), name)(**arguments)
    answer = reply = None
    for line in sys.stdin:
        request, _, path = line.strip().partition(" ")
        if request == "run":
            answer = None
            answer = run()
        elif request == "save":
            usage = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
            reply = max(each.ru_maxrss for each in usage) * (
                1 if sys.platform == "darwin" else 1024
            )
            answer = answer() if callable(answer) else answer
            import_module("numpy").savez(path, **(answer or {}))
        print(json.dumps(reply), file=replies)


if __name__ == "__main__":
    serve(sys.argv[1], json.loads(sys.argv[2]))
