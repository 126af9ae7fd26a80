"""Faults at exact moments, for every Python process that has this folder on its path.

FAULT is "NAME ARGUMENT", and SIGNALS a folder through which processes and their test take turns.
"""

import os
import resource
import signal
import sys
import time
from pathlib import Path

fault, _, argument = os.environ["FAULT"].partition(" ")
signals = Path(os.environ["SIGNALS"])


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def die_at_change(left):
    """Die just before some change to the output. In the cache, one of each kind will do."""
    in_cache = []

    def hook(event, details):
        nonlocal left
        changes = event in ("os.rename", "os.remove") or (
            event == "open" and details[2] & os.O_WRONLY
        )
        if changes and f"{os.sep}out{os.sep}" in str(details[0]):
            if str(details[0]).endswith(".entry"):
                in_cache.append(event)
                if in_cache.count(event) != 2:  # the second finds the first done
                    return
            left -= 1
            if left < 0:
                die()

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


if fault == "kill":
    die_at_change(int(argument))
elif fault == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(argument), int(argument)))
elif fault == "impatient":
    from levelrank.runtime import cluster

    cluster.PATIENCE = 2.0
elif "resource_tracker" not in " ".join(sys.orig_argv):
    disturb_fits()
if "FORBIDDEN" in os.environ:
    forbid(os.environ["FORBIDDEN"])
