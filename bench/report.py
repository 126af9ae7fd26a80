"""Turn pytest-benchmark's results into the tables and the plot of the performance page.

Usage: python -m bench.report RESULTS.json [PAGE.md]. The part of the page below its marker is
replaced. Without a page, the tables are printed.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import psutil

from bench.conftest import PEER_PYTHON

MARKER = "<!-- `make bench` writes what follows. -->"
OURS = ["levelrank", "numpy", "scipy", "polars", "scikit-sparse"]
PEERS = ["selinv", "statsmodels", "rankit", "choix", "evalica", "arena-rank", "numba", "numpy"]


def seconds(row):
    return row["stats"]["median"]


def time_of(value):
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def memory_of(row):
    peak = row["extra_info"].get("memory")
    return f"{peak / 1e6:,.0f} MB" if peak else ""


def label_of(row):
    return row["extra_info"].get("label") or row["name"].removeprefix("test_").replace("_", " ")


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def ratio_table(works, with_answer):
    rows = []
    for work, entries in works.items():
        for row in entries:
            info, is_first = row["extra_info"], row is entries[0]
            ratio = "" if is_first else f"{seconds(row) / seconds(entries[0]):,.2f}×"
            measured = [time_of(seconds(row)), memory_of(row), ratio]
            if "failure" in info:
                measured = [info["failure"].replace("|", "/"), "", ""]
            answer = [info.get("answer", "")] * with_answer
            rows.append([work * is_first, label_of(row), *measured, *answer])
    return table(["Work", "Entry", "Time", "Peak memory", "Ratio"] + ["Answer"] * with_answer, rows)


def growth(rows, plot):
    from matplotlib.figure import Figure

    teams = [row["extra_info"]["teams"] for row in rows]
    series = {
        "Seconds, start to exit": [seconds(row) for row in rows],
        "Peak memory, GB": [row["extra_info"]["memory"] / 1e9 for row in rows],
        "Entries in the factor": [row["extra_info"]["entries"] for row in rows],
    }
    figure = Figure(figsize=(9, 2.8), layout="constrained")
    for axes, (title, values) in zip(figure.subplots(1, 3), series.items(), strict=True):
        axes.loglog(teams, values, marker="o")
        axes.set(title=title, xlabel="Teams")
        axes.grid(alpha=0.3)
    figure.savefig(plot, dpi=90)
    cells = [
        [label_of(row), time_of(seconds(row)), memory_of(row), f"{entries / 1e6:,.2f} million"]
        for row, entries in zip(rows, series["Entries in the factor"], strict=True)
    ]
    header = ["League", "Time", "Peak memory", "Entries in the factor"]
    return f"{table(header, cells)}\n\n![Time, memory and factor size by teams]({plot.name})"


def breadth(rows):
    times = defaultdict(dict)
    for row in rows:
        times[label_of(row)][row["extra_info"]["league"]] = time_of(row["stats"]["min"])
    leagues = list(dict.fromkeys(row["extra_info"]["league"] for row in rows))
    cells = [[call, *(by.get(league, "") for league in leagues)] for call, by in times.items()]
    return table(["Call", *leagues], cells)


def prior(rows):
    infos = [row["extra_info"] for row in rows]
    cells = [
        [info["model"], info["league"], *(f"{loss:.4f}" for loss in info["losses"].values())]
        for info in infos
    ]
    return table(["Model", "Games", *infos[0]["losses"]], cells)


def versions(python, packages):
    listing = subprocess.check_output([python, "-m", "pip", "list", "--format=json"])
    found = {each["name"].replace("_", "-"): each["version"] for each in json.loads(listing)}
    return ", ".join(f"{name} {found.get(name, 'missing')}" for name in packages)


def sections(results, plot):
    works = defaultdict(list)
    for row in results["benchmarks"]:
        works[row["group"] or "Other"].append(row)
    machine = results["machine_info"]
    yield (
        f"Measured on {machine['cpu'].get('brand_raw', machine['machine'])}, "
        f"{machine['cpu']['count']} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, with "
        f"Python {machine['python_version']}, {versions(sys.executable, OURS)}. "
        f"The peers' environment: {versions(PEER_PYTHON, PEERS)}."
    )
    special = {name: works.pop(name, []) for name in ("Growth", "Breadth", "Prior", "Findings")}
    races = {work: rows for work, rows in works.items() if "test_peers" in rows[0]["fullname"]}
    if races:
        yield "## Against peers\n\n" + ratio_table(races, with_answer=True)
    if others := {work: rows for work, rows in works.items() if work not in races}:
        yield "## Commands and parts\n\n" + ratio_table(others, with_answer=False)
    if rows := special["Growth"]:
        yield "## Growth\n\n`levelrank rate` from Parquet, with no far games."
        yield growth(rows, plot)
    if rows := special["Breadth"]:
        yield "## Breadth\n\nEach call from a frame, its fit included; the better of two runs."
        yield breadth(rows)
    if rows := special["Prior"]:
        yield "## Strength of the prior\n\nHeld-out log loss (five folds) by `--prior-ties`."
        yield prior(rows)
    if findings := [row["extra_info"].get("finding") for row in special["Findings"]]:
        yield "## Other findings\n\n" + "\n".join(f"- {text}" for text in findings if text)


def main(results, page=None):
    plot = Path(page or results).with_name("scaling.png")
    text = "\n\n".join(sections(json.loads(Path(results).read_text()), plot))
    if page is None:
        print(text)
    else:
        opening = Path(page).read_text().split(MARKER)[0]
        Path(page).write_text(f"{opening}{MARKER}\n\n{text}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
