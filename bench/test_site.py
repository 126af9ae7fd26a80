"""The site of a large league: the time to publish it, to open it, and to open a team."""

import shutil
import subprocess
import sys

import pytest

from levelrank.games.simulate import simulate_league
from tests.jobs.site.conftest import browser  # noqa: F401

TEAMS = 20_000
PUBLISHING = f"Publishing {TEAMS:,} teams and {10 * TEAMS:,} games"
READING = "Their site in Chromium, from disk"
COMMANDS = {
    "`rate -o ratings.csv`": ["rate", "games.csv", "-o", "ratings.csv"],
    "`rate -o ratings.html`": ["rate", "games.csv", "-o", "ratings.html"],
    "`run`, least squares": ["run", "least-squares.toml"],
    "`run`, the default models": ["run", "default.toml"],
}
PAGES = {"the batch's page": "least-squares/league/report.html", "one file": "ratings.html"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    simulate_league(TEAMS, seed=7)[0].write_csv(folder / "games.csv")
    league = '[[league]]\nname = "league"\ngames = "games.csv"\n'
    for job, models in [("least-squares", 'models = ["least-squares"]'), ("default", "")]:
        (folder / f"{job}.toml").write_text(f'output = "{job}"\n{league}{models}')
    for label in ("`rate -o ratings.html`", "`run`, least squares"):
        levelrank(folder, COMMANDS[label])
    return folder


def levelrank(folder, arguments):
    command = [sys.executable, "-m", "levelrank_jobs", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize("label", COMMANDS)
def test_publishing(benchmark, folder, label):
    def from_nothing():
        if COMMANDS[label][0] == "run":
            shutil.rmtree(folder / COMMANDS[label][1].removesuffix(".toml"), ignore_errors=True)

    benchmark.group, benchmark.extra_info["label"] = PUBLISHING, label
    benchmark.pedantic(levelrank, [folder, COMMANDS[label]], setup=from_nothing)


def painted(page, selector):
    page.wait_for_function("(selector) => document.querySelector(selector)", arg=selector)
    page.evaluate("new Promise(requestAnimationFrame)")


@pytest.mark.parametrize("step", ["opening", "a team"])
@pytest.mark.parametrize("kind", PAGES)
def test_reading(benchmark, browser, folder, kind, step):  # noqa: F811
    path, page = folder / PAGES[kind], browser.new_page()

    def open_league():
        page.goto(path.as_uri())
        painted(page, "#table tbody a")

    def open_team():
        page.evaluate("document.querySelector('#table tbody a').click()")
        painted(page, "#games tbody a")

    def prepare():
        page.goto("about:blank")
        if step == "a team":
            open_league()

    benchmark.group = READING
    benchmark.extra_info["label"] = f"{kind} ({path.stat().st_size / 1e6:.1f} MB): {step}"
    benchmark.pedantic(open_team if step == "a team" else open_league, setup=prepare, rounds=5)
    page.close()
