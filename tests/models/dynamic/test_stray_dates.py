import polars as pl
import pytest

import levelrank

GAMES = levelrank.simulate(12, seasons=2, seed=1)


def stray_notes(games):
    records = levelrank.rate(games, model="dynamic").records
    return [note for note in records if note.kind == "stray dates"]


@pytest.mark.parametrize(("years", "seasons"), [(1, True), (-2, True), (27, False), (-10, False)])
def test_a_mistyped_year_is_pointed_out(years, seasons):
    is_last = pl.int_range(pl.len()) == len(GAMES) - 1
    moved = pl.when(is_last).then(pl.col("date").dt.offset_by(f"{years}y")).otherwise("date")
    games = GAMES.with_columns(date=moved)
    (note,) = stray_notes(games if seasons else games.drop("season"))
    assert [place.line for place in note.places] == [len(GAMES)]


def test_the_first_game_after_an_off_season_is_no_stray():
    opening = GAMES.sort("date").head(len(GAMES) // 2 + 1)
    assert not stray_notes(opening)
    assert not stray_notes(opening.drop("season"))
