import polars as pl
import pytest

import levelrank
from levelrank.games.simulate import simulate_league
from levelrank.registry import MODELS
from levelrank_jobs.site import ratings
from levelrank_jobs.site.page import without_folders

MARKUP = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    '"><svg onload=alert(3)>',
    "<!--<script>",
    "{{ 7 * 7 }} &amp; ${x}",
    "</title></noscript><b>Bold",
    "Škoda " + "W" * 150,
    "__proto__",
]


@pytest.fixture
def make(cli, tmp_path):
    def run(command, games, *arguments):
        games.write_csv(tmp_path / "games.csv")
        outcome = cli(command, tmp_path / "games.csv", *arguments, "-o", tmp_path / "page.html")
        assert outcome.status == 0, outcome.err
        return tmp_path / "page.html"

    return run


@pytest.fixture
def marked_up():
    """Eight teams named in markup, with one blunder."""
    games = simulate_league(8, seed=3)[0]
    games[5, "home_score"] += 200
    names = {f"Sim {number}": name for number, name in enumerate(MARKUP, 1)}
    return games.with_columns(pl.col("home", "away").replace(names))


def column(page, name, section="#table"):
    names = page.locator(f"{section} th button").evaluate_all("all => all.map(b => b.title)")
    return page.locator(
        f"{section} tbody td:nth-child({names.index(name) + 1})"
    ).all_text_contents()


def assert_sound(page):
    assert page.locator("img, script").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate("!/NaN|undefined|null/.test(document.querySelector('main').innerHTML)")


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_markup_stays_text_and_the_page_fits(make, visit, marked_up, width, scheme):
    page = visit(make("rate", marked_up, "--min-games", 20), width, color_scheme=scheme)
    assert sorted(column(page, "team")) == sorted(MARKUP)
    assert column(page, "home", "#flagged") == [marked_up["home"][5]]
    assert column(page, "line", "#flagged") == ["7"]
    assert any(name in page.inner_text("#notes") for name in MARKUP)
    assert page.locator("#precision .dot").count() > 4
    assert_sound(page)


def test_without_scripts_the_top_of_the_table_still_shows(make, visit, marked_up):
    page = visit(make("rate", marked_up), java_script_enabled=False)
    assert set(MARKUP) <= set(page.locator("noscript td").all_text_contents())


def test_search_and_sort_at_20_000_teams(make, visit):
    games = simulate_league(20_000, games_per_team=6, far=1)[0]
    page, table = visit(make("rate", games, "--no-se")), levelrank.rate(games, no_se=True).table
    assert page.inner_text("#table [role=status]") == "1–25 of 20,000"
    assert page.locator("*").count() < 1000
    page.click("#table .next")
    assert column(page, "team") == table["team"][25:50].to_list()
    page.click("#table th button[title=games]")
    assert column(page, "games")[0] == str(table["games"].max())
    page.fill("#table input", "SIM 1234")
    found = table.filter(pl.col("team").str.contains("1234"))
    assert sorted(column(page, "team")) == sorted(found["team"])
    for _ in range(2):
        page.click("#table th button[title=rating]")
    assert column(page, "team") == found.sort("rating")["team"].to_list()
    page.fill("#table input", "nobody")
    assert page.inner_text("#table [role=status]") == "No rows match."


def test_charts_show_the_fit_and_thinning_keeps_every_flag(make, visit):
    games = simulate_league(300, seed=1)[0]
    for row in (1, 4, 1501):
        games[row, "home_score"] += 150
    page, fit = visit(make("rate", games)), levelrank.rate(games)
    best = fit.table.row(0, named=True)
    assert page.locator("#top .interval").count() == 15
    assert page.locator("#top title").first.text_content() == (
        f"{best['team']}: {best['rating']:.2f} ({best['low']:.2f} to {best['high']:.2f})"
    )
    assert page.locator("#residuals .point").count() <= 2000
    assert page.locator("#residuals .flag").count() == 3
    assert column(page, "line", "#flagged") == ["3", "6", "1503"]
    day, _, shown = page.locator("#precision title").nth(3).text_content().partition(": ")
    early = levelrank.rate(games, until=day).table.filter(pl.col("rank").is_not_null(), group=1)
    assert shown.startswith(f"{early['se'].median():.2f}")


def test_the_batch_report_has_every_model_and_season_and_the_changes(cli, visit, tmp_path):
    games = simulate_league(20, seed=1, seasons=3)[0]
    job = f"[[league]]\nname = '<i>A</i>'\ngames = '{tmp_path}/g.csv'\nmodels = {list(MODELS)}"
    (tmp_path / "job.toml").write_text(job)
    for played in (games.head(-60), games):
        played.write_csv(tmp_path / "g.csv")
        assert cli("run", tmp_path / "job.toml").status == 0
    (report,) = tmp_path.glob("out/*/report.html")
    assert str(tmp_path) not in report.read_text()
    page = visit(report)
    assert (page.title(), page.inner_text("h1")) == ("<i>A</i>", "<i>A</i>")
    changes = pl.read_csv(report.with_name("least-squares.csv")).filter(season=2025)["rank_change"]
    marks = [f"{'▲' if up > 0 else '▼'} {abs(up)}" if up else "–" for up in changes]
    assert column(page, "rank_change") == marks
    for index, model in enumerate(MODELS):
        page.select_option("#model", index=index)
        for season in (2024, 2025):
            page.select_option("#season", label=str(season))
            table = pl.read_csv(report.with_name(f"{model}.csv")).filter(season=season)
            assert column(page, "team") == table["team"].to_list()
            assert page.locator("#residuals circle").count() == 200
            assert_sound(page)


@pytest.mark.parametrize(
    ("games", "model"),
    [
        ({"home": ["A"], "away": ["B"], "home_score": [1], "away_score": [1]}, "least-squares"),
        ({"winner": ["A", "B", "C"], "loser": ["B", "A", "D"]}, "bradley-terry"),
    ],
)
def test_the_least_of_leagues_has_a_sound_page(make, visit, games, model):
    page = visit(make("rate", pl.DataFrame(games), "--model", model))
    assert column(page, "team")[:2] == ["A", "B"]
    assert_sound(page)


def test_seasons_left_off_are_noted(make, visit, monkeypatch):
    monkeypatch.setattr(ratings, "MOST_ROWS", 25)
    page = visit(make("rate", simulate_league(10, seasons=3)[0]))
    assert page.locator("#season option").all_text_contents() == ["2025", "2024"]
    assert "latest 2 of 3 seasons" in page.inner_text("#notes")


def test_other_commands_give_a_plain_table_with_notes(make, visit, marked_up):
    page = visit(make("residuals", marked_up), width=360)
    page.fill("#table input", "skoda")
    assert (
        len(column(page, "line"))
        == marked_up.select(pl.any_horizontal(pl.col("home", "away") == MARKUP[6]).sum()).item()
    )
    page.fill("#table input", "flagged")
    assert column(page, "line") == ["7"]
    assert "Read 80 games of 8 teams from games.csv" in page.inner_text("#notes")
    assert_sound(page)


def test_the_cells_of_a_page_name_no_folder(make, marked_up, tmp_path):
    page = make("check", marked_up).read_text()
    assert "games.csv" in page
    assert str(tmp_path) not in page


def test_folders_are_hidden_unless_they_tell_files_apart():
    files = ["/home/me/2024/games.csv", "/home/me/2025/games.csv"]
    assert without_folders(files[:1], files[:1]) == ["games.csv"]
    assert without_folders(files, files) == ["2024/games.csv", "2025/games.csv"]
    assert without_folders(["data/a.csv"], ["data/a.csv"]) == ["data/a.csv"]


@pytest.mark.parametrize("width", [360, 1280])
def test_the_details_of_check_are_shown_whole(make, visit, marked_up, width):
    page = visit(make("check", marked_up), width=width)
    details = page.locator("#table tbody td:last-child")
    assert "Read 80 games" in details.first.inner_text()
    assert details.evaluate_all("cells => cells.every((td) => td.scrollWidth <= td.clientWidth)")
    assert_sound(page)
