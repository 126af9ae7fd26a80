"""The pages of the commands other than `rate`."""

from datetime import date

import polars as pl
import pytest

import levelrank
from levelrank.games.simulate import simulate_league
from levelrank_jobs.site import write_page
from levelrank_jobs.site.page import without_folders
from tests.jobs.site.pages import MARKUP, assert_sound, column, marked_up, settled, shown


def test_a_table_can_be_searched_and_has_plain_headings(page_of, visit):
    games = marked_up()
    page = visit(page_of("residuals", games), width=360)
    assert "Surprise" in page.inner_text("thead")
    page.fill("#search", "skoda")
    played = games.filter(pl.any_horizontal(pl.col("home", "away") == MARKUP[6]))
    assert len(column(page, "line")) == len(played)
    page.fill("#search", "flagged")
    assert column(page, "line") == ["7"]
    assert "Read 80 games of 8 teams from games.csv" in page.inner_text("#notes")
    assert_sound(page)


def test_values_of_every_kind_arrive_whole(visit, tmp_path):
    table = pl.DataFrame(
        {
            "id": [2**60 + 1, None, 3, 4],
            "wide": [-1e12, 0.25, float("nan"), float("inf")],
            "day": [date(1872, 11, 30), None, date(2026, 1, 1), date(1970, 1, 1)],
            "kind": ["a", "a", None, "a"],
            "win_probability": [0.0, 0.12496, 0.999999, None],
            "first": [0.0, 1e-9, 1 - 1e-9, 1.0],
        }
    )
    write_page(table, tmp_path / "page.html", "Kinds")
    page = visit(tmp_path / "page.html")
    assert [column(page, name) for name in table.columns] == [
        [str(2**60 + 1), "", "3", "4"],
        ["−1000000000000.00", "0.25", "", ""],
        ["Nov 30, 1872", "", "Jan 1, 2026", "Jan 1, 1970"],
        ["a", "a", "", "a"],
        ["<1%", "12%", ">99%", ""],
        ["0%", "<1%", ">99%", "100%"],
    ]


def test_history_charts_the_chosen_teams(page_of, visit):
    games = simulate_league(12, seed=1)[0]
    page, history = visit(page_of("history", games)), levelrank.history(games)
    last = history.filter(date=history["date"].max())
    assert page.locator(".chip bdi").all_text_contents() == last["team"].head(4).to_list()
    page.fill("#add-team", last["team"][-1])
    page.keyboard.press("Enter")
    settled(page).click("#chosen-0")
    page.reload()
    assert settled(page).locator("#history polyline").count() == 4
    ratings = [shown(rating) for rating in last["rating"].gather([1, 2, 3, 11])]
    assert page.locator("#history .readout span b").all_text_contents() == ratings


def test_a_backtest_charts_its_calibration(page_of, visit):
    games, start = simulate_league(30, seed=1)[0], "2025-04-01"
    page = visit(page_of("backtest", games, "--test-from", start, "--model", "least-squares"))
    bins = levelrank.backtest(games, test_from=start, model="least-squares").summary["calibration"]
    assert page.locator("#calibration .dot").count() == len(bins)
    page.press("#calibration svg", "Home")
    said, won = bins[0]["probability"], bins[0]["win_rate"]
    words = f"{said:.0%} on average in {bins[0]['games']} games, and it won {won:.0%}"
    assert words in page.inner_text("#calibration")


@pytest.mark.parametrize("width", [360, 1280])
def test_the_details_of_check_are_whole_and_name_no_folder(page_of, visit, tmp_path, width):
    path = page_of("check", marked_up())
    details = visit(path, width=width).locator("#table td[data-column=detail]")
    assert "Read 80 games of 8 teams from games.csv" in details.first.inner_text()
    assert details.evaluate_all("cells => cells.every((td) => td.scrollWidth <= td.clientWidth)")
    assert str(tmp_path) not in path.read_text()


def test_a_fits_page_names_no_folder(page_of, tmp_path):
    page = page_of("rate", marked_up()).read_text()
    assert ("games.csv" in page, str(tmp_path) in page) == (True, False)


def test_folders_are_hidden_unless_they_tell_files_apart():
    files = ["/home/me/2024/games.csv", "/home/me/2025/games.csv"]
    assert without_folders(files[:1], files[:1]) == ["games.csv"]
    assert without_folders(files, files) == ["2024/games.csv", "2025/games.csv"]
    assert without_folders(["../me/a.csv"], ["../me/a.csv"]) == ["a.csv"]
    assert without_folders(["data/a.csv"], ["data/a.csv"]) == ["data/a.csv"]
