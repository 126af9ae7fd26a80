"""The bracket's page in a browser: on a desk, on a phone and on paper."""

import re
from itertools import combinations

import polars as pl
import pytest

import levelrank
from levelrank.games.simulate import simulate_league

NAMES = [
    "Michigan St",
    "Michigan",
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    "{{ 7 * 7 }} &amp; ${x}",
    "Škoda " + "W" * 60,
]
# Every piece of a name that lies outside its own box, or outside the window.
CUT_NAMES = """() => [...document.querySelectorAll('.box bdi')].filter(name => {
    const range = document.createRange(), box = name.closest('.box').getBoundingClientRect();
    range.selectNodeContents(name);
    return [...range.getClientRects()].some(
        text => text.right > Math.min(box.right, innerWidth) + 1 || text.bottom > box.bottom + 2);
}).map(name => name.textContent)"""
BOXES = """() => [...document.querySelectorAll('.box')].map(box => box.getBoundingClientRect())
    .filter(at => at.width).map(at => [at.left, at.top, at.right, at.bottom])"""


def field_of(lines, play_ins=0, byes=0):
    """Games, and a bracket whose first teams have awkward names."""
    teams = lines + play_ins - byes
    games = simulate_league(teams, seed=3)[0]
    plain = sorted({*games["home"], *games["away"]})
    names = [*NAMES, *plain[len(NAMES) :]]
    games = games.with_columns(pl.col("home", "away").replace(plain, names))
    listed = names[: lines - byes]
    for bye in range(byes):
        listed.insert(4 * bye + 1, "bye")
    rivals = [*names[lines - byes :], *[None] * (lines - play_ins)]
    return games, pl.DataFrame({"team": listed, "play_in": pl.Series(rivals, dtype=pl.String)})


@pytest.fixture
def make(page_of, tmp_path):
    def run(command, games, field, *options):
        field.write_csv(tmp_path / "field.csv")
        return page_of(command, games, "--bracket", tmp_path / "field.csv", *options)

    return run


@pytest.mark.parametrize("command", ["odds", "bracket"])
def test_the_champion_is_named_first(make, visit, command):
    games, field = field_of(8, byes=2)
    page = visit(make(command, games, field))
    table = getattr(levelrank, command)(games, bracket=field)
    row = table.row(0 if command == "odds" else -1, named=True)
    chance = f"{row['round_3' if command == 'odds' else 'probability']:.0%}"
    assert f"hampion: {row['team']} {chance}" in page.locator("#champion").inner_text()
    assert page.locator("#champion").bounding_box()["y"] < page.locator(".tree").bounding_box()["y"]
    assert page.locator(".last bdi").first.text_content() == row["team"]
    assert page.locator(".last b").first.text_content() == chance
    assert sorted(page.locator(".entrant bdi").all_text_contents()) == sorted(NAMES)
    assert page.locator(".slot").count() == 5


def test_a_round_means_the_same_in_the_drawing_and_the_table(make, visit):
    page = visit(make("odds", *field_of(16)))
    headings = [text.strip() for text in page.locator("#table thead th").all_text_contents()]
    rows = page.locator("#table tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    in_table = {row[0]: dict(zip(headings, row, strict=True)) for row in rows}
    drawn = page.locator(".slot > div").evaluate_all(
        """lines => lines.map(line => [
            [...document.querySelectorAll('.tree h3')].find(
                h => Math.abs(h.offsetLeft - line.parentNode.offsetLeft) < 2).textContent,
            line.querySelector('bdi').textContent, line.querySelector('b').textContent])"""
    )
    assert len({heading for heading, _, _ in drawn}) == 4
    for heading, team, percent in drawn:
        cell = in_table[team][heading]
        figure = float(cell.strip("<>%")) * (1 if "%" in cell else 100)
        assert float(percent.strip("<>%")) == pytest.approx(figure, abs=1.01)


@pytest.mark.parametrize(("command", "lines"), [("odds", 64), ("bracket", 256)])
def test_it_fits_a_desk_a_phone_and_one_sheet(make, visit, command, lines):
    page = visit(make(command, *field_of(lines, play_ins=4)))
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(CUT_NAMES) == []
        assert page.locator(".slot:visible").count() >= lines + 3
        for one, other in combinations(page.evaluate(BOXES), 2):
            overlaps = [min(one[k + 2], other[k + 2]) - max(one[k], other[k]) for k in (0, 1)]
            assert min(overlaps) <= 0
    for paper, landscape in [("A4", False), ("Letter", False), ("Letter", True)]:
        printed = page.pdf(format=paper, landscape=landscape)
        assert len(re.findall(rb"/Type\s*/Page\b", printed)) == 1


def test_pairings_are_a_plain_table(make, visit):
    page = visit(make("odds", *field_of(8, byes=2), "--pairs"))
    assert (page.locator(".drawing").count(), page.locator("#table tbody tr").count()) == (0, 15)
