import shutil

import pytest

from tests.conftest import need

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    need(path := shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Open a file. Any error, dialog or request for what is not a file fails the test."""
    problems, contexts = [], []

    def open_page(path, width=1280, **settings):
        viewport = {"width": width, "height": 900}
        contexts.append(browser.new_context(viewport=viewport, offline=True, **settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda problem: problems.append(str(problem)))
        page.on("request", lambda sent: sent.url.startswith("file:") or problems.append(sent.url))
        page.goto(path.as_uri())
        if settings.get("java_script_enabled", True):
            page.wait_for_selector("body:not(:has(#view[aria-busy=true]))")
        return page

    open_page.problems = problems
    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page_of(cli, tmp_path):
    """Run a command on some games, and give the page that it writes."""

    def run(command, games, *arguments):
        games.write_csv(tmp_path / "games.csv")
        outcome = cli(command, tmp_path / "games.csv", *arguments, "-o", tmp_path / "page.html")
        assert outcome.status == 0, outcome.err
        return tmp_path / "page.html"

    return run
