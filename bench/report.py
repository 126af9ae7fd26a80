"""Turn the saved results into the tables and the plot of the performance page.

Usage: python -m bench.report RESULTS.json [PAGE.md]. Each section that has results replaces the
page's own, below its marker; the others stay. Without a page, the tables are printed.
"""

import json
import platform
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import psutil
from cpuinfo import get_cpu_info

from bench.worker import PEER_PYTHON

MARKER = "<!-- `make bench` writes what follows. -->"
OURS = ["levelrank", "numpy", "scipy", "polars", "scikit-sparse"]
PEERS = [
    "selinv",
    "statsmodels",
    "rankit",
    "choix",
    "evalica",
    "arena-rank",
    "whr",
    "kickscore",
    "numba",
    "numpy",
]
OWN_SECTIONS = {"Growth", "Breadth", "Prior", "Findings", "Reading"}  # works that are no race


def time_of(row):
    if "failure" in row:
        return row["failure"].replace("|", "/")
    seconds = row["seconds"]
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def memory_of(row):
    return f"{row['memory'] / 1e6:,.0f} MB" if "memory" in row else ""


def ratio_of(row, first):
    if row is first or "failure" in row or "failure" in first:
        return ""
    if "ratio" in row:
        return f"{row['ratio']:,.2f}×, in turns"
    return f"{row['seconds'] / first['seconds']:,.2f}×" + (
        "" if row["run"] == first["run"] else ", across runs"
    )


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups


def races(rows):
    cells = [
        [
            work if row is entries[0] else "",
            row["label"],
            time_of(row),
            memory_of(row),
            ratio_of(row, entries[0]),
            row.get("answer", ""),
        ]
        for work, entries in grouped(rows, "work").items()
        for row in entries
    ]
    return table(["Work", "Entry", "Time", "Peak memory", "Ratio", "Answer"], cells)


def growth(rows, plot):
    from matplotlib.figure import Figure

    rows = sorted(rows, key=lambda row: row["teams"])
    series = {
        "Seconds": [row["seconds"] for row in rows],
        "Peak memory, GB": [row["memory"] / 1e9 for row in rows],
        "Entries in the factor": [row["entries"] for row in rows],
    }
    figure = Figure(figsize=(9, 2.8), layout="constrained")
    for axes, (title, values) in zip(figure.subplots(1, 3), series.items(), strict=True):
        axes.loglog([row["teams"] for row in rows], values, marker="o")
        axes.set(title=title, xlabel="Teams")
        axes.grid(alpha=0.3)
    figure.savefig(plot, dpi=90)
    cells = [
        [f"{row['teams']:,}", time_of(row), memory_of(row), f"{row['entries'] / 1e6:,.2f} million"]
        for row in rows
    ]
    return (
        "Least squares from a frame, with no far games.\n\n"
        + table(["Teams", "Time", "Peak memory", "Entries in the factor"], cells)
        + f"\n\n![Time, memory and factor size by teams]({plot.name})"
    )


def breadth(rows):
    leagues, cells = list(grouped(rows, "league")), []
    for call, entries in grouped(rows, "label").items():
        times = {row["league"]: time_of(row) for row in entries}
        cells.append([call, *(times.get(league, "") for league in leagues)])
    return "Each call from a frame, its fit included.\n\n" + table(["Call", *leagues], cells)


def prior(rows):
    cells = [
        [row["model"], row["league"], *(f"{loss:.4f}" for loss in row["losses"].values())]
        for row in rows
    ]
    opening = "Held-out log loss (five folds) by `--prior-ties`.\n\n"
    return opening + table(["Model", "Games", *rows[0]["losses"]], cells)


def findings(rows):
    return "\n".join(
        f"- {row.get('finding', row['label'])} {row.get('failure', '')}".rstrip() for row in rows
    )


def versions(python, packages):
    listing = subprocess.check_output([python, "-m", "pip", "list", "--format=json"])
    found = {each["name"].replace("_", "-"): each["version"] for each in json.loads(listing)}
    return ", ".join(f"{name} {found.get(name, 'missing')}" for name in packages)


def machine():
    return (
        f"Measured on {get_cpu_info().get('brand_raw', platform.machine())}, "
        f"{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, with "
        f"Python {platform.python_version()}, {versions(sys.executable, OURS)}. "
        f"The peers' environment: {versions(PEER_PYTHON, PEERS)}."
    )


def sections(rows, plot):
    """Each section's text by its heading; None if it has no results."""
    works = grouped(rows, "work")
    raced = [row for row in rows if row["work"] not in OWN_SECTIONS]
    peers = [row for row in raced if re.search("test_peers|test_dynamic", row["test"])]
    released = [row for row in raced if "test_released" in row["test"]]
    writers = {
        "Against peers": (races, peers),
        "Against version 0.1.0": (races, released),
        "Commands and parts": (races, [row for row in raced if row not in peers + released]),
        "Growth": (
            lambda sized: growth(sized, plot),
            [row for row in rows if "entries" in row and "seconds" in row],
        ),
        "Breadth": (breadth, works["Breadth"]),
        "Reading": (findings, works["Reading"]),
        "Strength of the prior": (prior, [row for row in works["Prior"] if "losses" in row]),
        "Other findings": (findings, works["Findings"]),
    }
    return {title: write(own) if own else None for title, (write, own) in writers.items()}


def main(results, page=None):
    rows = list(json.loads(Path(results).read_text()).values())
    opening, _, written = (Path(page).read_text() if page else "").partition(MARKER)
    before = dict(re.findall(r"^## (.*)\n\n((?s:.*?))\n+(?=^## |\Z)", written, re.MULTILINE))
    parts = [machine()]
    for title, text in sections(rows, Path(page or results).with_name("scaling.png")).items():
        if text := text or before.get(title):
            parts.append(f"## {title}\n\n{text}")
    if page is None:
        print("\n\n".join(parts))
    else:
        Path(page).write_text("\n\n".join([opening + MARKER, *parts]) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
