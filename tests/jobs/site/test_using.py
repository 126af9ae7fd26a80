"""Finding one's way about a league's page: addresses, search, sorting, keys, phones and paper."""

import re

import polars as pl
import pytest

import levelrank
from levelrank.games.simulate import simulate_league
from tests.jobs.site.pages import (
    MARKUP,
    assert_sound,
    column,
    go,
    league_of,
    marked_up,
    numbers,
    settled,
)

NAMES = ["St Mary's", "Michigan St", "Michigan", "E Michigan", "Texas A&M", "Brøndby", "Curaçao"]


def test_back_forward_and_reload_show_what_the_address_says(page_of, visit):
    games = simulate_league(60, seed=1, seasons=3, games_per_team=8)[0]
    page = visit(page_of("rate", games))

    def state():
        settled(page)
        return page.url, page.title(), page.input_value("#season"), page.inner_text("#view")

    steps = [
        lambda: page.select_option("#season", "2023"),
        lambda: page.click("th[data-column=schedule_strength] button"),
        lambda: page.click("text=Next"),
        lambda: page.click("#table tbody a"),
        lambda: page.click("#games tbody a"),
        lambda: page.click("#tabs >> text=Compare"),
    ]
    states = [state()]
    for step in steps:
        step()
        states.append(state())
    assert len({each[-1] for each in states}) == len(states)
    assert {each[2] for each in states[1:]} == {"2023"}
    assert levelrank.rate(games, season=2023).table["team"][0] in states[-1][1]
    for expected in reversed(states[:-1]):
        page.go_back()
        assert state() == expected
    for expected in states[1:]:
        page.go_forward()
        assert state() == expected
        page.reload()
        assert state() == expected


def test_an_address_that_names_nothing_gets_a_plain_answer(page_of, visit):
    page = visit(page_of("rate", league_of(NAMES)))
    assert "No team of this name" in go(page, "team", name="Michi").inner_text("#view")
    assert page.locator("#absent a").count() == 3
    assert "Nobody has no rating" in go(page, "compare", a="Nobody", b="Michigan").inner_text(
        "#view"
    )
    go(page, "constructor", season="1850", model="none", page="99", sort="__proto__", by="x")
    assert len(column(page, "team")) == len(NAMES)


def test_search_forgives_spelling_and_can_pick_one_name(page_of, visit):
    page = visit(page_of("rate", league_of(NAMES)))
    typed = {
        "St Mary's": ["St. Mary's", "St Mary’s", "saint marys"],
        "Michigan": ["michigan"],
        "Michigan St": ["Michigan State"],
        "Texas A&M": ["a & m"],
        "Brøndby": ["BRONDBY"],
        "Curaçao": ["curac"],
    }
    for name, queries in typed.items():
        for query in queries:
            page.fill("#search", query)
            assert column(page, "team") == [name]
    page.fill("#search", "Michigan")
    page.click("text=Show 2 more")
    assert len(column(page, "team")) == 3
    page.reload()
    assert (settled(page).input_value("#search"), len(column(page, "team"))) == ("Michigan", 3)


def test_the_keyboard_alone_finds_a_team_and_keeps_its_place(page_of, visit):
    page = visit(page_of("rate", league_of([*NAMES, *(f"Other {n}" for n in range(60))])))
    page.focus("#next")
    for _ in range(2):
        page.keyboard.press("Enter")
        assert page.inner_text("[role=status]") == "51–67 of 67"
        assert page.evaluate("document.activeElement.id") == "next"
    page.reload()
    settled(page).keyboard.press("Tab")
    page.keyboard.type("michigan")
    options = page.locator("[role=option] bdi").all_text_contents()
    assert (options[0], len(options)) == ("Michigan", 3)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert settled(page).inner_text("#summary h2") == options[1]
    page.keyboard.press("Tab")
    page.keyboard.type("st mary")
    page.keyboard.press("Enter")
    assert settled(page).input_value("#team-b") == "St Mary's"


def test_sorting_keeps_groups_apart_and_the_unranked_last(page_of, visit):
    main, island = league_of(list("ABCDEF")), league_of(list("XYZ"))
    rout = main.head(1).with_columns(home=pl.lit("Quebec"), home_score=pl.col("away_score") + 90)
    games = pl.concat([main, island, rout])
    page = visit(page_of("rate", games, "--min-games", 3))
    for name in ("rating", "rating", "rank", "rank", "schedule_strength"):
        page.click(f"th[data-column={name}] button")
        teams = column(page, "team")
        assert (sorted(teams[:6]), sorted(teams[6:9]), teams[9]) == (
            [*"ABCDEF"],
            [*"XYZ"],
            "Quebec",
        )
    assert "cannot be compared" in go(page, "compare", a="A", b="X").inner_text("#view")


def test_a_conference_has_its_own_ranks_and_average(page_of, visit, tmp_path):
    games, info = simulate_league(12, seed=1)[0], tmp_path / "teams.csv"
    teams = sorted(set(games["home"]))
    pl.DataFrame(
        {"team": teams, "conference": ["East", MARKUP[0]] * 6, "size": [*"AABB"] * 3}
    ).write_csv(info)
    table = levelrank.rate(games, team_info=info, rank_within="conference").table
    page = visit(page_of("rate", games, "--team-info", info))
    page.click("text=By conference")
    means = table.group_by("conference").agg(pl.col("rating").mean()).sort("rating").reverse()
    assert numbers(settled(page), "rating", "#classes") == pytest.approx(
        [*means["rating"]], abs=0.01
    )
    page.get_by_role("link", name=MARKUP[0]).click()
    own = table.filter(conference=MARKUP[0])
    assert column(settled(page), "team") == own["team"].to_list()
    assert column(page, "place") == own["rank_within"].cast(str).to_list()
    page.get_by_label("Size").select_option("B")
    assert column(settled(page), "team") == own.filter(size="B")["team"].to_list()


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_names_stay_text_and_every_view_fits(page_of, visit, width, scheme):
    page = visit(page_of("rate", marked_up(), "--title", MARKUP[0]), width, color_scheme=scheme)
    assert (page.title(), sorted(column(page, "team"))) == (MARKUP[0], sorted(MARKUP))
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (max(map(int, re.findall(r"\d+", background))) < 60) == (scheme == "dark")
    for name in MARKUP:
        go(page, "rankings").get_by_role("link", name=name, exact=True).click()
        assert settled(page).inner_text("#summary h2") == name
        assert_sound(page)
    for view in ("rankings", "compare", "trends", "flags", "about", "operator"):
        assert_sound(go(page, view, a=MARKUP[6], b=MARKUP[0], team=MARKUP[2:]))


def test_a_phone_shows_the_rating_and_its_range_beside_whole_names(page_of, visit):
    names = [f"Saint Bartholomew's Preparatory Academy {end}" for end in ("North", "South", "East")]
    page = visit(page_of("rate", league_of(names)), 390)
    for section, name in [("#table", "low"), ("#games", "pull")]:
        box = page.locator(f"{section} td[data-column={name}]").first.bounding_box()
        assert box["x"] + box["width"] <= 390
        is_cut = "(cells) => cells.some((cell) => cell.scrollWidth > cell.clientWidth)"
        assert not page.locator(f"{section} td, {section} .scroll").evaluate_all(is_cut)
        go(page, "team", name=names[0])


def test_the_table_and_a_team_print_in_light_colours_on_few_pages(page_of, visit):
    page = visit(page_of("rate", simulate_league(32, games_per_team=16)[0]), color_scheme="dark")
    for view, most in [("rankings", 1), ("team", 2)]:
        printed = go(page, view, name="Sim 01").pdf(format="Letter")
        assert len(re.findall(rb"/Type\s*/Page\b", printed)) <= most
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert page.locator("input:visible, #tabs:visible").count() == 0


def test_without_scripts_the_top_of_the_table_still_shows(page_of, visit):
    page = visit(page_of("rate", marked_up()), java_script_enabled=False)
    assert set(MARKUP) <= set(page.locator("noscript td").all_text_contents())


def test_a_views_address_opens_at_the_top_of_the_page(page_of, visit):
    page = visit(page_of("rate", league_of(list("ABCDEFGH"))), width=390)
    go(page, "compare")
    page.evaluate("history.replaceState(null, '', '#compare')")
    page.click("#tabs [aria-current]")
    assert settled(page).evaluate("scrollY") == 0


def test_a_long_historys_best_and_worst_games_are_recent(page_of, visit):
    games = league_of(list("ABCDEFGH")).drop("season", strict=False)
    rout = games.head(1).with_columns(pl.col("date").dt.offset_by("-9y"), home_score=199)
    path = page_of("rate", pl.concat([rout, games], how="vertical_relaxed"), "--all-together")
    lead = go(visit(path), "team", name=rout["home"][0]).inner_text("#games .lead")
    assert lead.startswith("In the past year")
    assert "199" not in lead
