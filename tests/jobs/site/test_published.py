"""The batch's output folder as a site."""

import functools
import shutil
import threading
from datetime import UTC, datetime
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest

from levelrank.games.simulate import simulate_league
from levelrank_jobs.site import league
from levelrank_jobs.site.front import Listing, front_page
from tests.jobs.site.pages import MARKUP, assert_sound, column, go, settled, shown

NAME = "<i>A</i> #1 & 100%"
MODELS = ["least-squares", "bradley-terry"]


@pytest.fixture
def night(cli, tmp_path, monkeypatch):
    """Run a job of two leagues on some games. Their pages are always in pieces."""
    monkeypatch.setattr(league, "WHOLE_UP_TO", 0)
    simulate_league(6)[0].write_csv(tmp_path / "other.csv")
    (tmp_path / "job.toml").write_text(
        f"title = '{MARKUP[0]}'\nmodels = {MODELS}\n"
        f"[[league]]\nname = '{NAME}'\ngames = 'games.csv'\n"
        "[[league]]\nname = 'Other'\ngames = 'other.csv'\n"
    )

    def run(games):
        games.write_csv(tmp_path / "games.csv")
        return cli("run", tmp_path / "job.toml", "--jobs", 1).status

    return run


def published(tmp_path, name):
    (path,) = tmp_path.glob(f"out/*A*/{name}")
    return path


def test_the_front_page_leads_to_every_model_season_and_change(night, visit, tmp_path):
    games = simulate_league(20, seed=1, seasons=2)[0]
    assert night(games.head(-40)) == 0
    (tmp_path / "other.csv").write_text("nonsense")
    assert night(games) == 1
    tables = {model: pl.read_csv(published(tmp_path, f"{model}.csv")) for model in MODELS}
    latest, last_day = tables[MODELS[0]].filter(season=2025), games["date"].max()

    page = visit(tmp_path / "out/index.html", 390)
    own, other = page.locator("section").all()
    assert page.title() == MARKUP[0]
    assert own.locator("td a").all_text_contents() == latest["team"].head(5).to_list()
    assert f"Games through {last_day:%b} {last_day.day}, 2025" in own.inner_text()
    assert ("failed" in own.inner_text(), "failed" in other.inner_text()) == (False, True)
    assert other.locator("td a").count() == 5

    page.get_by_role("link", name=NAME).click()
    page.wait_for_selector("#table")
    marks = [
        f"{'▲' if up > 0 else '▼'}\xa0{abs(up)}" if up else "–" for up in latest["rank_change"]
    ]
    assert (page.inner_text("h1"), column(page, "rank_change")) == (NAME, marks)
    risen = latest.filter(pl.col("rating_change") > 0).sort("rating_change", descending=True)
    assert column(go(page, "movers"), "team", "#rising") == risen["team"].head(15).to_list()

    go(page, "rankings").select_option("#model", MODELS[1])
    settled(page).select_option("#season", "2024")
    earlier = tables[MODELS[1]].filter(season=2024)
    page.wait_for_selector("text=Season 2024")
    assert column(settled(page), "rating") == [shown(rating) for rating in earlier["rating"]]
    page.go_back()
    page.go_back()
    assert (settled(page).input_value("#model"), page.input_value("#season")) == (MODELS[0], "2025")
    assert column(page, "team") == latest["team"].to_list()
    assert_sound(page)
    page.click("text=All leagues")
    page.click("td a")
    assert page.inner_text("#summary h2") == latest["team"][0]


def test_a_backtests_card_has_a_link_to_follow():
    backtest = Listing("Forecasts", "Forecasts", "backtest", card=None, failed=False)
    page = front_page("Ratings", [backtest], datetime(2026, 1, 1, tzinfo=UTC))
    assert b'<a href="Forecasts/report.html">See the results</a>' in page


def test_an_open_page_keeps_to_its_own_night_or_asks_to_be_reloaded(night, visit, tmp_path):
    games = simulate_league(12, seed=1)[0]
    night(games.head(60))
    first, second = (visit(published(tmp_path, "report.html")) for _ in range(2))
    team, played = pl.read_csv(published(tmp_path, f"{MODELS[0]}.csv"))["team", "games"].row(0)
    night(games.head(90))
    assert len(column(go(first, "team", name=team), "pull", "#games")) == played
    night(games)
    assert "updated since you opened" in go(second, "team", name=team).inner_text("#view")
    visit.problems.clear()  # the browser's own words on the missing piece
    with second.expect_navigation():
        second.click("text=Load the page again")
    assert len(column(settled(second), "pull", "#games")) > played


def test_a_copy_works_from_a_plain_web_host(night, browser, tmp_path):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    night(simulate_league(12, seed=1)[0].with_columns(pl.col("home", "away") + " Škoda"))
    shutil.copytree(tmp_path / "out", tmp_path / "host/ratings")
    handler = functools.partial(Quiet, directory=tmp_path / "host")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, browser.new_page() as page:
        threading.Thread(target=server.serve_forever).start()
        try:
            page.goto(f"http://127.0.0.1:{server.server_port}/ratings/")
            page.click("td a")
            page.select_option("#model", MODELS[1])
            page.wait_for_selector("#games td[data-column=win_probability]")
            assert page.inner_text("#games tbody a").endswith(" Škoda")
        finally:
            server.shutdown()
