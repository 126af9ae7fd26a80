"""Every figure on a league's page is the one that the tables give."""

import re

import numpy as np
import polars as pl
import pytest
from pytest import approx

import levelrank
from levelrank.api.publishing import evidence, recent_history
from levelrank.games.simulate import simulate_league
from levelrank.registry import MODELS
from levelrank_jobs.site import seasons, single, write_page
from tests.jobs.site.pages import (
    assert_sound,
    column,
    go,
    league_of,
    marked_up,
    numbers,
    percent,
    shown,
)

OF_EACH_KIND = ["least-squares", "bradley-terry", "dynamic"]


def verdict(page, one, other, **values):
    text = go(page, "compare", a=one, b=other, **values).inner_text("#verdict")
    found = re.search(r"rates ([\d.]+).*\(p [=<] ([\d.]+)\)", text)
    return text, found[1], float(found[2]), page.locator(".shares b").first.inner_text()


@pytest.mark.parametrize(
    "options",
    [{"model": model} for model in MODELS] + [{"cap": 12, "half_life": 40, "confidence": 0.8}],
    ids=str,
)
def test_table_team_and_verdict_equal_the_fit(visit, tmp_path, monkeypatch, options):
    monkeypatch.setattr(seasons, "VALUES_IN_PIECE", 2000)
    games = simulate_league(40, seed=1, games_per_team=12)[0]
    fit = levelrank.rate(games, **options)
    write_page(fit, tmp_path / "page.html")
    page, table = visit(tmp_path / "page.html"), fit.table
    assert column(page, "team") == table["team"].to_list()
    assert column(page, "rating") == [shown(rating) for rating in table["rating"]]
    ranges = [f"{shown(low)} to {shown(high)}" for low, high in table["low", "high"].rows()]
    assert column(page, "low") == ranges

    row = levelrank.rate(games, rank_range=True, **options).table.row(7, named=True)
    summary = go(page, "team", name=row["team"]).inner_text("#summary")
    assert f"Range {row['rank_best']} to {row['rank_worst']}" in summary
    explained = fit.explain(row["team"]).drop_nulls("line")
    assert page.locator("#games tbody a").all_text_contents() == explained["opponent"].to_list()
    assert column(page, "venue", "#games") == explained["venue"].str.to_titlecase().to_list()
    assert numbers(page, "pull", "#games") == approx(explained["pull"].to_list(), abs=0.00501)
    carried = fit.explain(row["team"]).filter(pl.col("line").is_null())["pull"]
    said = page.locator(".carried b").all_text_contents()
    assert sum(float(text.replace("−", "-")) for text in said) == approx(carried.sum(), abs=0.011)
    scores = [re.findall(r"\d+", text) for text in column(page, "result", "#games")]
    assert [int(own) - int(other) for own, other in scores] == explained["margin"].to_list()

    for one, other in np.random.default_rng(0).permutation(table["team"])[:12].reshape(-1, 2):
        row = fit.compare(one, other).row(0, named=True)
        text, margin, p_value, chance = verdict(page, one, other)
        assert (margin, chance) == (shown(abs(row["margin"])), percent(row["win_probability"]))
        assert p_value == approx(max(row["p_value"], 0.001), abs=0.0006)
        assert ("Too close" in text) == (row["p_value"] >= 1 - fit.options.confidence)


@pytest.mark.parametrize("model", ["least-squares", "dynamic"])
def test_the_chart_is_the_history_and_can_be_read_by_key_and_by_touch(page_of, visit, model):
    games = simulate_league(12, seed=2)[0]
    page = visit(page_of("rate", games, "--model", model), 390, has_touch=True)
    history = levelrank.history(games, model=model).filter(team="Sim 03")
    go(page, "team", name="Sim 03").focus("#history svg")
    for day, rating in history["date", "rating"].reverse().head(5).rows():
        assert page.locator("#history .readout b").all_text_contents() == [
            f"{day:%b} {day.day}, {day.year}",
            shown(rating),
        ]
        page.keyboard.press("ArrowLeft")
    page.tap("#history svg", position={"x": 50, "y": 100})
    assert page.inner_text("#history .readout").startswith("Jan")


def test_a_large_league_is_compared_within_the_error_that_it_states(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(evidence, "EXACT_TEAMS", 100)
    monkeypatch.setattr(seasons, "VALUES_IN_PIECE", 20_000)
    games = simulate_league(600, seed=1)[0]
    fit = levelrank.rate(games)
    write_page(fit, tmp_path / "page.html")
    page, pairs = visit(tmp_path / "page.html"), fit.table["team"].to_numpy()[::50].reshape(2, -1).T
    for one, other in [games["home", "away"].row(0), *pairs]:
        row, text = fit.compare(one, other).row(0, named=True), verdict(page, one, other)[0]
        ends = re.search(r"anything from (\S+) to (\S+\d)", text.replace("−", "-"))
        stated = re.search(r"the worst was ([\d.]+)% off", text)
        assert bool(stated) != (other in fit.explain(one)["opponent"])
        allowed = float(stated[1]) / 100 if stated else 0.002
        assert float(ends[2]) - float(ends[1]) == approx(row["high"] - row["low"], rel=allowed)


def test_drury_is_better_than_ashland_although_their_ranges_overlap(cli, visit, data, tmp_path):
    cli("rate", data / "massey/womens_all_2019.txt", "-o", tmp_path / "page.html")
    text, _, p_value, _ = verdict(visit(tmp_path / "page.html"), "Ashland", "Drury")
    assert text.startswith("Drury is the better team.")
    assert ("ranges overlap" in text, p_value) == (True, 0.03)


@pytest.mark.parametrize("model", OF_EACH_KIND)
def test_every_seasons_typos_are_flagged_with_their_scores(page_of, visit, monkeypatch, model):
    monkeypatch.setattr(single, "MOST_SEASONS", 2)
    games = simulate_league(20, seed=1, seasons=3)[0]
    for row in (10, 250):
        games[row, "home_score"], games[row, "away_score"] = 978, 72
    page = visit(page_of("rate", games, "--model", model))
    assert page.locator("#season option").all_text_contents() == ["2025", "2024"]
    page.click("text=Flagged games (2)")
    page.wait_for_selector("#flagged")
    assert column(page, "score", "#flagged") == ["978–72"] * 2
    assert column(page, "season", "#flagged") == ["2024", "2023"]
    assert column(go(page, "operator"), "line", "#flagged") == ["252", "12"]
    assert "earliest seasons (1)" in go(page, "about").inner_text("#notes")


def test_unchecked_scores_are_not_called_clean(page_of, visit):
    page = visit(page_of("rate", simulate_league(8)[0], "--no-se"))
    assert "have not been checked" in go(page, "flags").inner_text("#flagged")
    assert "cannot say how sure" in go(page, "compare").inner_text("#verdict")


def test_the_words_name_the_unit_and_the_settings_and_no_jargon(page_of, visit):
    games = simulate_league(12)[0].with_columns(pl.col("home_score", "away_score") % 6)
    page = visit(page_of("rate", games, "--cap", 3, "--half-life", 30, "--title", "County league"))
    assert (page.title(), page.inner_text("h1")) == ("County league", "County league")
    for words in ("Ratings are in goals", "more than 3 goals", "halves every 30 days"):
        assert words in page.inner_text("#table")
    for view in ("rankings", "team", "compare", "trends", "flags", "about"):
        text = go(page, view, name="Sim 01").inner_text("body")
        assert not re.search(r"S₀|[a-z]_[a-z]|--[a-z]|`|\.csv|levelrank [a-z]", text)
    assert "Ratings are in runs" in visit(page_of("rate", games, "--unit", "runs")).content()


@pytest.mark.parametrize("model", OF_EACH_KIND)
@pytest.mark.parametrize(
    "games",
    [
        {"home": ["A"], "away": ["B"], "home_score": [1], "away_score": [1]},
        {"home": ["A", "A"], "away": ["B", "B"], "home_score": [2, 2], "away_score": [1, 1]},
        {"home": ["A", "C"], "away": ["B", "D"], "home_score": [9, 2], "away_score": [1, 1]},
    ],
    ids=["one game", "no noise", "two groups"],
)
def test_the_least_of_leagues_has_sound_views(visit, tmp_path, games, model):
    fit = levelrank.rate(pl.DataFrame(games), model=model)
    write_page(fit, tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert column(page, "team") == fit.table["team"].to_list()
    for view in ("team", "compare", "about", "operator"):
        assert_sound(go(page, view, name="A", a="A", b="B"))


def test_a_season_too_large_for_its_games_keeps_its_table_and_flags(page_of, visit, monkeypatch):
    monkeypatch.setattr(evidence, "MOST_GAMES", 50)
    monkeypatch.setattr(recent_history, "MOST_DATES", {50: 0, 0: 30})
    page = visit(page_of("rate", marked_up()))
    table = levelrank.rate(marked_up()).table
    assert column(page, "rating") == list(map(shown, table["rating"]))
    assert "too large" in go(page, "team", name=table["team"][0]).inner_text("#games")
    gap = shown(table["rating"][0] - table["rating"][1])
    assert f"{gap} points above" in go(page, "compare").inner_text("#verdict")
    assert len(column(go(page, "flags"), "score", "#flagged")) == 1
    for view in ("team", "compare", "trends", "about", "operator"):
        assert_sound(go(page, view, name=table["team"][0]))


def test_teams_that_no_games_link_are_compared_with_a_caution(page_of, visit):
    games = pl.concat([league_of(list("ABCDEF")), league_of(list("UVWXYZ"))])
    page = visit(page_of("rate", games, "--model", "dynamic"))
    assert "share no games" in page.inner_text("#table")
    assert "share no games" in go(page, "compare", a="A", b="Z").inner_text("#compare")
