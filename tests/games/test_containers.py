import bz2
import gzip
import io
import json
import lzma
import pickle
from datetime import date, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from levelrank.errors import InputError, TooLargeError
from levelrank.games.formats import sheet, sources
from levelrank.games.read import read_games
from levelrank.options import Options
from tests.games.samples import HEADER, listed, skipped

CSV = (
    "date,home,away,home_score,away_score,weight\n"
    "2019-01-05,São Paulo,NA,3,1,1.5\n"
    "2019-01-16,007,Köln,2,2,1\n"
)
GAMES = [
    ("São Paulo", "NA", 3, 1, date(2019, 1, 5), 1.5),
    ("007", "Köln", 2, 2, date(2019, 1, 16), 1),
]
FRAME = pl.read_csv(CSV.encode(), try_parse_dates=True)
RECORDS = FRAME.with_columns(pl.col("date").cast(pl.String)).to_dicts()
PANDAS = pd.DataFrame(RECORDS)


def saved(method):
    content = io.BytesIO()
    getattr(FRAME, method)(content)
    return content.getvalue()


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for title, rows in sheets.items():
            page = book.add_worksheet(title)
            for at, row in rows.items():
                page.write_row(at, 1, row)
    return content.getvalue()


def nested(game):
    sides = {
        side: {"name": game[side], "score": game[f"{side}_score"]} for side in ("home", "away")
    }
    return {"date": game["date"], "weight": game["weight"], **sides}


FILES = {
    "semicolons and decimal commas": CSV.replace(",", ";").replace("1.5", "1,5"),
    "tabs": CSV.replace(",", "\t"),
    "bars": CSV.replace(",", "|"),
    "spaces": CSV.replace("São Paulo", '"São Paulo"').replace(",", "  "),
    "padded quotes": CSV.replace(",", ", ").replace("São Paulo", '"São Paulo"'),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "title": "sep=,\nHome and away results, 2019\n\n" + CSV,
    "empty rows": CSV.replace("\n", "\n\n  \n,,,,,\n"),
    "trailing commas": CSV.replace("1.5\n", "1.5,,\n"),
    "code fence": f"```csv\n{CSV}```\n",
    "capitals": CSV.replace("home", "HOME ").replace("_", " "),
    **{name: CSV.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    **{module.__name__: module.compress(CSV.encode()) for module in (gzip, bz2, lzma)},
    **{method: saved(method) for method in ("write_parquet", "write_ndjson", "write_excel")},
    "json": json.dumps(RECORDS, indent=1),
    "json in a wrapper": "// export\n" + json.dumps({"n": 2, "data": {"games": RECORDS}}),
    "nested json": json.dumps([nested(game) for game in RECORDS]),
    "json of columns": json.dumps(pl.DataFrame(RECORDS).to_dict(as_series=False)),
    **{f"pandas json by {way}": PANDAS.to_json(orient=way) for way in ("columns", "split")},
}
FRAMES = {
    "polars": FRAME,
    "lazy": FRAME.lazy(),
    "categories": FRAME.cast({"home": pl.Categorical, "home_score": pl.Decimal(5, 1)}),
    "pandas": PANDAS,
    "pandas with an index": PANDAS.astype({"date": "datetime64[s]"}).set_index("date"),
    "pandas with nullable types": PANDAS.convert_dtypes().astype({"home": "category"}),
    "pandas with mixed cells": PANDAS.assign(home_score=[3, "2"], extra=[[1], {2}]),
    "records": RECORDS,
}


@pytest.mark.parametrize("form", FILES)
def test_files_as_people_save_them(read, form):
    assert listed(read(FILES[form]), "date", "weight") == GAMES


@pytest.mark.parametrize("form", FRAMES)
def test_frames(form):
    games = read_games(FRAMES[form], Options())
    assert listed(games, "date", "weight") == GAMES
    assert games.rows["line"].to_list() == [1, 2]


def test_a_timestamp_keeps_its_local_day():
    late = pd.Timestamp(datetime(2019, 1, 5, 23), tz="America/New_York")
    assert read_games(PANDAS.assign(date=late), Options()).rows["date"][0] == date(2019, 1, 5)


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CSV.encode()))))
    games = read_games("-", Options())
    assert (games.files, len(games.rows)) == (("standard input",), 2)


def test_globs_name_each_file_once(write, tmp_path):
    (tmp_path / "old [1]").mkdir()
    paths = [write(HEADER + f"A,{name},1,2", f"old [1]/{name}.csv") for name in "BC"]
    games = read_games([str(tmp_path / "old [1]" / "*.csv"), paths[0]], Options())
    assert listed(games, "file") == [("A", "B", 1, 2, 0), ("A", "C", 1, 2, 1)]


def test_games_pickle_and_pass_through(read):
    games = read(CSV + "2019-01-17,007,NA,,,1")
    copy = pickle.loads(pickle.dumps(games))
    assert (listed(copy), skipped(copy)) == (listed(games), [(4, "unplayed")])
    assert read_games(games, Options()) is games


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (f'Title\n\nnotes,{HEADER}"two\nlines",A,B,1,2\n\n,B,C,1,2\n', [4, 7]),
        ('{"winner": "A", "loser": "B"}\n\n{"winner": "B", "loser": "C"}\n', [1, 3]),
        (workbook(Cover={0: ["Hi"]}, S={2: ["winner", "loser"], 3: "AB", 5: "BC"}), [4, 6]),
    ],
    ids=["csv", "json lines", "xlsx"],
)
def test_lines_are_those_of_the_file(read, content, lines):
    assert read(content).rows["line"].to_list() == lines


def test_a_second_sheet_of_games_is_named_and_can_be_chosen(write):
    header = ["winner", "loser"]
    path = write(workbook(Men={0: header, 1: "AB"}, Women={0: header, 1: "CD"}), "book.xlsx")
    assert "book.xlsx#Women" in read_games(path, Options()).notes[-1].for_command()
    assert read_games(f"{path}#Women", Options()).teams.to_list() == ["C", "D"]


@pytest.mark.parametrize(
    ("ending", "last_games", "left_out"),
    [
        ("", [], []),
        ("Köln,007,1.5,2\r\n", [("Köln", "007", 1.5, 2, 9002)], []),
        ("Köln,B,1,2\n".encode("cp1252"), [("Köln", "B", 1, 2, 9002)], []),
        ('"A\nA",B,1,2\nA, "B",1,2\n', [("A A", "B", 1, 2, 9002), ("A", "B", 1, 2, 9004)], []),
        (f"{HEADER}A,B,Ppd,\n", [], [(9002, "heading"), (9003, "unplayed")]),
        ("A,B,1,2,3\n", [], [(9002, "bad")]),
    ],
)
def test_a_large_file_may_turn_irregular_late(read, ending, last_games, left_out):
    start = HEADER + "".join(f"{number:05},B,{number},3\n" for number in range(9000))
    ending = ending if isinstance(ending, bytes) else ending.encode()
    games = read(start.encode() + ending, skip_bad_rows=True)
    assert listed(games, "line")[8999:] == [("08999", "B", 8999, 3, 9001), *last_games]
    assert skipped(games) == left_out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("[]", "is empty"),
        (HEADER, "no games"),
        (HEADER + 'A,B,1,2\n"C,D,1,2\nE,F,1,2\n', "line 3: a quote"),
        (HEADER + 'A,B,1,2\n"C,D,1,2\n', "line 3: a quote"),
        (HEADER + "Miami, FL,B,1,2\n", "line 2: the row has more than the 4 cells"),
        ('[{"home": "A",\n"away"}]', "line 2: this is not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        (gzip.compress(CSV.encode())[:-9], "cut short"),
        (saved("write_parquet")[:-9], "cannot be read"),
        (saved("write_excel")[:-99], "damaged"),
        (bytes(range(256)), "not text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unusable_files(read, content, message):
    with pytest.raises(InputError, match=rf"games\.csv.*{message}"):
        read(content)


def test_unusable_sources(write, tmp_path):
    write(CSV)
    for source, message in [
        (tmp_path / "gmaes.csv", 'no such file. Did you mean "games.csv"'),
        (tmp_path, "is a folder"),
        (tmp_path / "*.tsv", "No file matches"),
        ([], "No games"),
        (7, "Pass a path"),
    ]:
        with pytest.raises(InputError, match=message):
            read_games(source, Options())


def test_limits(read, monkeypatch):
    with pytest.raises(TooLargeError, match="expands"):
        read(gzip.compress(b"0" * 2**24) * 2000)
    with pytest.raises(TooLargeError, match="reaches cell"):
        read(workbook(S={0: ["x"] * 99, 1_000_000: ["x"]}))
    with pytest.raises(TooLargeError, match="3,004 columns"):
        read("x," * 3000 + HEADER)
    monkeypatch.setattr(sheet, "MOST_ROWS", 1)
    with pytest.raises(TooLargeError, match="2 rows"):
        read(CSV)
    monkeypatch.setattr(sources, "MOST_BYTES", 10)
    with pytest.raises(TooLargeError, match="more than the limit"):
        read(CSV)
