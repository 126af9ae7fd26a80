"""Faults at exact moments, for every Python process that has this folder on its path.

FAULT is "NAME ARGUMENT", and SIGNALS a folder through which processes and their test take turns.
"""

import os
import resource
import shutil
import signal
import sys
import time
from itertools import count
from pathlib import Path

fault, _, argument = os.environ["FAULT"].partition(" ")
signals = Path(os.environ["SIGNALS"])


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def copy_at_each_change(output):
    """Before each change to the output, keep a copy of what a kill would leave there."""
    moments = count()

    def hook(event, details):
        changes = event in ("os.rename", "os.remove") or (
            event == "open" and details[2] & os.O_WRONLY
        )
        if changes and str(details[0]).startswith(output):
            shutil.copytree(output, signals / f"moment-{next(moments)}")

    sys.addaudithook(hook)


def forbid(folder):
    def hook(event, details):
        if event == "open" and str(details[0]).startswith(folder):
            raise PermissionError(f"{details[0]} is on another machine")

    sys.addaudithook(hook)


def is_first():
    try:
        (signals / "first").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def disturb_fits():
    from levelrank_jobs.batch import compute, run

    fit_seasons = compute.fit_seasons

    def disturbed(seasons, options, wanted):
        (signals / f"fitting-{os.getpid()}").touch()
        if fault == "hold":
            while not (signals / "go").exists():
                time.sleep(0.02)
        elif (fault == "poison" and str(wanted) == f"[{argument}]") or (
            fault == "die-once" and is_first()
        ):
            die()
        return fit_seasons(seasons, options, wanted)

    compute.fit_seasons = disturbed
    run.LARGE_TASK = 0


if fault == "copy":
    copy_at_each_change(argument)
elif fault == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(argument), int(argument)))
elif fault == "impatient":
    from levelrank.runtime import cluster

    cluster.PATIENCE = 2.0
elif "resource_tracker" not in " ".join(sys.orig_argv):
    disturb_fits()
if "FORBIDDEN" in os.environ:
    forbid(os.environ["FORBIDDEN"])
