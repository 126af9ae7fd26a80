"""The demo's site, which has standings, coming games and projections."""

import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from tests.jobs.site.pages import assert_sound, column, go, percent, shown

EXAMPLES = Path(__file__).parents[3] / "jobs/examples"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run([sys.executable, EXAMPLES / "invent_leagues.py", folder], check=True)
    without_the_large_league = (EXAMPLES / "demo.toml").read_text().rpartition("[[league]]")[0]
    (folder / "demo.toml").write_text(without_the_large_league)
    run = [sys.executable, "-m", "levelrank_jobs", "run", folder / "demo.toml", "--jobs", "1"]
    subprocess.run(run, check=True, capture_output=True)
    return folder / "site"


def settled_percent(chance):
    return f"{chance:.0%}" if chance in (0, 1) else percent(chance + 1e-12)


@pytest.mark.parametrize("sport", ["basketball", "soccer"])
def test_the_seasons_views_equal_the_published_tables(site, visit, sport):
    folder = site / f"Invented {sport} league"
    standings, coming, projection = (
        pl.read_csv(folder / f"{name}.csv") for name in ("standings", "predictions", "projection")
    )
    page = go(visit(folder / "report.html", 390), "standings")
    assert column(page, "team", "#standings") == standings["team"].to_list()
    assert column(page, "scored", "#standings") == standings["scored"].cast(str).to_list()
    assert_sound(page)

    go(page, "projection")
    assert column(page, "team", "#projection") == projection["team"].to_list()
    assert column(page, "top_4", "#projection") == [*map(settled_percent, projection["top_4"])]
    assert_sound(page)

    go(page, "coming", page="all")
    assert column(page, "loss_probability", "#coming") == [
        *map(percent, coming["loss_probability"])
    ]
    assert bool(column(page, "tie_probability", "#coming")) == (sport == "soccer")
    assert_sound(page)

    row = projection.row(3, named=True)
    own = coming.filter(pl.any_horizontal(pl.col("home", "away") == row["team"]))
    chances = own["win_probability"].zip_with(own["home"] == row["team"], own["loss_probability"])
    go(page, "team", name=row["team"])
    assert column(page, "win_probability", "#coming") == [*map(percent, chances)]
    total = "points" if sport == "soccer" else "wins"
    expected = f"{shown(row[f'expected_{total}'], 1)}\nRange {row[f'{total}_low']:g} to"
    assert expected in page.inner_text("#projection")
    assert page.locator(".places li", has_text=settled_percent(row["place_4"])).count()
    assert_sound(page)
