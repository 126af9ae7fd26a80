"""Seeded property tests, and a short fuzz run: any input ends in a table or a clear error."""

import csv
import io
import random
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from levelrank.errors import LevelrankError
from levelrank.games.formats.cells import distinct
from levelrank.games.read import read_games
from levelrank.games.side_tables.fixtures import read_fixtures
from levelrank.games.side_tables.team_info import read_team_info
from levelrank.games.table import SCHEMA
from levelrank.options import Options
from tests.games.samples import HEADER, listed
from tests.games.test_cases import CASES
from tests.games.test_containers import FILES
from tests.games.test_layouts import SAME_GAMES

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
NAMES = ["NA", "007", 'The "Owls"', "Miami, FL", "a;b", "Köln", "北京", "Home", "=1+1"]
pairs = st.permutations(NAMES).map(lambda names: names[:2])
leagues = st.lists(
    st.tuples(pairs, st.integers(1, 3), st.integers(0, 3), st.integers(1, 3)), min_size=1
)
CELLS = [
    *("", " ", "A", "a", "B", "C", "0", "0", "1", "2", "-1", "1.5", "1,5", "1e999", "nan", "3-1"),
    *("2019-01-05", "01/02/2019", "13/02/19", "9" * 30, "H", "N", "@", "true", "Ppd", "forfeit"),
    *('"', "home", "Total", "é", "\0", "(1)", "٣", "²"),
    *(
        "A @ B",
        "B vs. A",
        "1/2-1/2",
        "2019-01-05T01:00Z",
        "BYE",
        "A (n)",
        "A (3)",
        "tie",
        "x",
        "OT",
    ),
]
HEADERS = [
    "home away home_score away_score",
    "winner loser",
    "team opponent gf ga location",
    "wteamid lteamid wscore lscore",
    "team1 team2 result",
    "home score away home_id",
    "white black result",
    "team game_id pts matchup",
    "x y winner",
    "home away home_goals away_goals home_pts away_pts result",
    "team opponent pf pts opp_pts date",
]
EXTRAS = [
    *("date", "season", "neutral", "weight", "game_id", "status", "forfeit", "played"),
    *("daynum", "year", "month", "day", "overtime", "rest", "tier", "id", "score", "when"),
]
OPTIONS = [
    *[("covariate", "rest"), ("division", "tier"), ("overtime_as_tie", True)],
    *[("time_zone", "Asia/Tokyo"), ("until", "2019-01-04"), ("column", ["winner=1", "loser=2"])],
]


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def assert_table_or_error(source, options, schedule=False):
    try:
        games = read_games(source, options, schedule)
    except LevelrankError as error:
        assert len(str(error)) > 20  # noqa: PT017
        return
    rows = games.rows
    assert rows.select(*SCHEMA).drop("season").schema == {
        k: v for k, v in SCHEMA.items() if k != "season"
    }
    assert games.teams.is_sorted()
    assert games.teams.is_unique().all()
    playing, teams = set(rows["home"]) | set(rows["away"]), set(range(len(games.teams)))
    assert playing == teams or (playing < teams and "forfeit" in games.skipped["kind"] and schedule)
    assert (rows["home"] != rows["away"]).all()
    assert (rows["weight"] > 0).all()
    assert rows["home_score"].is_finite().all()
    assert schedule or set(rows["result"]) <= {0, 0.5, 1}
    assert rows["season"].null_count() in (0, len(rows))


@seeded
@given(leagues, st.sampled_from(",;\t|"))
def test_what_is_written_is_read_back(tmp_path_factory, league, separator):
    games = [(*teams, one, other) for teams, one, other, _ in league]
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    path.write_bytes(as_csv([HEADER.strip().split(","), *games], separator))
    assert listed(read_games(path, Options())) == games


@seeded
@given(leagues, st.randoms(use_true_random=False))
def test_any_games_may_be_listed_from_both_sides_in_any_order(league, chance):
    rows = []
    for (home, away), one, other, day in league:
        rows.append((f"2019-01-0{day}", home, away, one, other, "H"))
        if chance.random() < 0.7:
            rows.append((f"2019-01-0{day}", away, home, other, one, "A"))
    chance.shuffle(rows)
    frame = pl.DataFrame(rows, ["date", "team", "opponent", "gf", "ga", "site"], orient="row")
    games = read_games(frame, Options())
    # Games that one day's other game could be mistaken for are reported, not lost.
    doubted = len(games.skipped.filter(kind="disagrees"))
    assert len(games.rows) + doubted == len(league)
    assert set(listed(games)) <= {(*teams, one, other) for teams, one, other, _ in league}


def test_distinct_values_give_back_the_column():
    column = pl.Series(np.random.default_rng(1).integers(150_000, size=200_000)).cast(pl.String)
    values, codes = distinct(column)
    assert values.is_unique().all()
    assert values.gather(codes).to_list() == column.to_list()


@pytest.mark.parametrize("seed", range(4))
def test_fuzzed_cells(write, seed):
    chance = random.Random(seed)
    known = read_games(pl.DataFrame({"winner": [0, 1], "loser": [2, 3]}), Options())
    for _ in range(35):
        paths = []
        for name in ("a.csv", "b.csv")[: chance.randint(1, 2)]:
            header = chance.choice(HEADERS).split() + chance.sample(EXTRAS, chance.randint(0, 3))
            # Most cells of a column are alike, or no row would be read to its end.
            usual = [chance.sample(CELLS, 2) if at > 3 else "0123" for at in range(len(header))]
            rows = [
                [chance.choice(CELLS if chance.random() < 0.1 else cells) for cells in usual]
                for _ in range(chance.randint(0, 9))
            ]
            paths.append(write(as_csv([header, *rows]), name))
        given = chance.sample(OPTIONS, chance.randint(0, 1))
        options = Options.parse(dict(given, skip_bad_rows=chance.random() < 0.8))
        assert_table_or_error(paths, options, schedule=chance.random() < 0.2)
        assert_table_or_error(paths[0], Options(aliases=paths[-1], pool_outside=paths[-1]))
        with suppress(LevelrankError):
            assert (
                read_fixtures(paths[0], known, replace(options, division=None))[0]["home"]
                .is_between(0, 3)
                .all()
            )
        with suppress(LevelrankError):
            assert set(read_team_info(paths[0], known, options)[0]["team"]) <= set("0123")


@pytest.mark.parametrize("seed", range(4))
def test_fuzzed_bytes(write, seed):
    chance = random.Random(seed)
    samples = [
        *FILES.values(),
        *SAME_GAMES.values(),
        *map(Path.read_bytes, sorted(CASES.iterdir())),
    ]
    for _ in range(150):
        sample = chance.choice(samples)
        data = bytearray(sample if isinstance(sample, bytes) else sample.encode())
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data) + 1)
            junk = chance.choice([chance.randbytes(1), chance.choice(CELLS).encode(), b",", b"\n"])
            data[at : at + chance.choice([0, 1, 1, 9])] = junk
        assert_table_or_error(write(bytes(data)), Options(skip_bad_rows=True))
