"""The pages of the commands other than `rate`."""

from datetime import date

import polars as pl
import pytest

import levelrank
from levelrank.games.simulate import simulate_league
from levelrank_jobs.site import write_page
from levelrank_jobs.site.privacy import without_folders
from tests.jobs.site.pages import MARKUP, assert_sound, column, marked_up, percent, settled, shown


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
    scores = levelrank.backtest(games, test_from=start, model="least-squares")
    bins = scores.summary["calibration"]
    assert page.locator("#calibration .dot").count() == len(bins)
    page.press("#calibration svg", "Home")
    said, won = bins[0]["probability"], bins[0]["win_rate"]
    words = f"{said:.0%} on average in {bins[0]['games']} games, and it won {won:.0%}"
    assert words in page.inner_text("#calibration")
    assert column(page, "model") == ["By margins (least squares)"]
    assert column(page, "accuracy") == [f"{scores['accuracy'].item():.1%}"]
    assert page.locator("dt", has_text="Brier score").count() == 1


def test_two_models_differences_have_plain_headings(page_of, visit):
    arguments = "--test-from", "2025-04-01", "--model", "least-squares,elo"
    page = visit(page_of("backtest", simulate_league(30, seed=1)[0], *arguments))
    headings = " ".join(page.locator("th").all_text_contents()).lower().split()
    assert "compared" in headings
    assert not {"se", "rps", "baseline"} & set(headings)


def test_history_charts_a_team_only_once_it_is_linked_to_the_rest(visit, tmp_path):
    days = [date(2026, 1, day) for day in (1, 1, 8, 8, 15)]
    games = pl.DataFrame({"date": days, "home": list("ACABA"), "away": list("BDCDD")})
    games = games.with_columns(home_score=pl.Series([9, 3, 2, 1, 4]), away_score=1)
    write_page(levelrank.history(games, no_home=True), tmp_path / "page.html")
    page = visit(tmp_path / "page.html", width=390)
    page.press("#history svg", "Home")
    assert page.inner_text("#history .readout b") == "Jan 14, 2026"  # and not Jan 7
    assert right_edge(page, "rating") < 390


def test_predictions_show_a_phone_the_chances_and_no_raw_names(page_of, visit, tmp_path):
    games, fixtures = simulate_league(12, seed=1)[0], tmp_path / "fixtures.csv"
    games.select("home", "away").head(3).write_csv(fixtures)
    page = visit(page_of("predict", games, "--fixtures", fixtures), width=390)
    expected = levelrank.predict(games, fixtures)
    assert column(page, "win_probability") == list(map(percent, expected["win_probability"]))
    ends = expected.select("prediction_low", "prediction_high").iter_rows()
    assert column(page, "prediction_range") == [f"{shown(a, 1)} to {shown(b, 1)}" for a, b in ends]
    assert right_edge(page, "loss_probability") < 390
    assert "_" not in page.inner_text("header") + page.inner_text("#view")


def test_standings_name_their_tie_breaks_in_words(page_of, visit):
    games = pl.DataFrame({"home": list("AC"), "away": list("BD"), "home_score": [9, 3]})
    games = games.with_columns(away_score=1)
    page = visit(page_of("standings", games, "--tiebreak", "games-behind,difference"))
    assert "by wins less losses, then score difference." in page.inner_text("header")
    assert set(column(page, "decided_by")) == {"score difference"}


def right_edge(page, name):
    box = page.locator(f'td[data-column="{name}"]').first.bounding_box()
    return box["x"] + box["width"]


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


def test_a_table_from_python_names_no_folder(tmp_path):
    files = [tmp_path / "early.csv", tmp_path / "late.csv"]
    games = simulate_league(8, seed=1)[0]
    games.head(40).write_csv(files[0])
    games.tail(40).write_csv(files[1])
    write_page(levelrank.rate(files).residuals(), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert ("late.csv" in page, str(tmp_path) in page) == (True, False)


def test_the_page_of_a_check_hides_the_folder(tmp_path):
    simulate_league(8, seed=1)[0].write_csv(games := tmp_path / "county.csv")
    write_page(levelrank.check(games), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert ("county.csv" in page, str(tmp_path) in page) == (True, False)


def test_a_users_own_columns_called_file_and_detail_need_not_be_text(visit, tmp_path):
    write_page(pl.DataFrame({"file": [7], "detail": [8]}), tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert column(page, "file") + column(page, "detail") == ["7", "8"]


@pytest.mark.parametrize("team", [MARKUP[0], MARKUP[6]])
def test_explain_names_its_team_as_the_tables_spell_it(page_of, visit, team):
    page = visit(page_of("explain", marked_up(), "--team", team.lower()), width=360)
    assert page.inner_text("h1") == page.title() == f"The games behind the rating of {team}"
    assert_sound(page)


def test_folders_are_hidden_unless_they_tell_files_apart():
    files = ["/home/me/2024/games.csv", "/home/me/2025/games.csv"]
    assert without_folders(files[:1], files[:1]) == ["games.csv"]
    assert without_folders(files, files) == ["2024/games.csv", "2025/games.csv"]
    assert without_folders(["../me/a.csv"], ["../me/a.csv"]) == ["a.csv"]
    assert without_folders(["data/a.csv"], ["data/a.csv"]) == ["data/a.csv"]
