import datetime as dt
import json
import subprocess
import sys

import openpyxl
import polars as pl
import pytest
from markdown_it import MarkdownIt
from polars.testing import assert_frame_equal

import levelrank

NAMES = [
    "=1+1",
    "a|b",
    "{=SUM(A1)}",
    "@home",
    "<b>x</b> *y* _z_ [a](b) \\",
    "http://a.example",
    "Åre",
    "<r>A & B</r>",
    "007",
]


@pytest.fixture(params=[pl.String, pl.Categorical, pl.Enum(NAMES)], ids=["text", "cat", "enum"])
def table(request):
    ratings = [-1 / 3, 2.5, None, 0.0, 1e-12, 7.0, 8.0, 9.0, 10.0]
    teams = pl.Series(NAMES, dtype=request.param)
    return pl.DataFrame({"team": teams, "rating": ratings, "=state": NAMES[::-1]})


def test_parquet_and_json_keep_everything(table, tmp_path):
    levelrank.export(table, tmp_path / "t.parquet")
    levelrank.export(table, tmp_path / "t.JSON")
    assert_frame_equal(pl.read_parquet(tmp_path / "t.parquet"), table, check_exact=True)
    assert json.loads((tmp_path / "t.JSON").read_text()) == table.to_dicts()


def test_csv_defuses_formulas_but_not_numbers(table, tmp_path):
    levelrank.export(table, tmp_path / "t.csv")
    back = pl.read_csv(tmp_path / "t.csv")
    assert back.columns == ["team", "rating", "'=state"]
    assert back["team"].to_list() == ["'=1+1", *NAMES[1:3], "'@home", *NAMES[4:]]
    assert back["rating"].to_list() == table["rating"].to_list()


def test_xlsx_holds_text_as_text(table, tmp_path):
    levelrank.export(table, tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    cells = [
        (cell.value, cell.data_type, cell.hyperlink) for cell in [sheet["C1"], *sheet["A"][1:]]
    ]
    assert cells == [(name, "s", None) for name in ["=state", *NAMES]]
    assert sheet["B2"].value == pytest.approx(-1 / 3)


def test_markdown_renders_names_as_they_are(table, tmp_path):
    levelrank.export(table, tmp_path / "t.md")
    tokens = MarkdownIt().enable("table").parse((tmp_path / "t.md").read_text())
    cells = [token.children for token in tokens if token.type == "inline"]
    assert [[(part.type, part.content) for part in cell] for cell in cells[3::3]] == [
        [("text", name)] for name in NAMES
    ]


@pytest.mark.parametrize("extension", ["csv", "parquet", "json", "xlsx", "md"])
def test_a_write_that_fails_leaves_the_old_file(tmp_path, extension):
    games, target = tmp_path / "games.csv", tmp_path / f"ratings.{extension}"
    levelrank.simulate(100).write_csv(games)
    target.write_text("old")
    command = ["sh", "-c", 'ulimit -f 2; exec "$@"', "sh", sys.executable, "-m", "levelrank_jobs"]
    done = subprocess.run([*command, "rate", games, "-o", target], capture_output=True, text=True)
    assert (done.returncode, target.read_text()) == (2, "old")
    assert "Cannot write" in done.stderr
    assert sorted(tmp_path.iterdir()) == [games, target]


def test_a_column_of_lists_needs_a_format_that_has_lists(tmp_path):
    table = pl.DataFrame({"team": ["A"], "rivals": [["B", "C"]]})
    with pytest.raises(levelrank.InputError, match="rivals"):
        levelrank.export(table, tmp_path / "t.csv")
    levelrank.export(table, tmp_path / "t.json")
    assert json.loads((tmp_path / "t.json").read_text()) == table.to_dicts()


def exported_cells(table, path):
    levelrank.export(table, path)
    if path.suffix == ".xlsx":
        return [cell.value for cell in openpyxl.load_workbook(path).active["A"][1:]]
    lines = path.read_text().splitlines()
    return [line.strip("| ") for line in lines[1 + (path.suffix == ".md") :]]


@pytest.mark.parametrize("name", ["t.xlsx", "t.csv", "t.md"])
def test_zoned_times_keep_their_offset_and_durations_their_length(tmp_path, name):
    start = pl.Series("start", [dt.datetime(2024, 1, 6, 19, 30)])
    zoned = start.dt.replace_time_zone("America/New_York").to_frame()
    assert exported_cells(zoned, tmp_path / name) == ["2024-01-06T19:30:00-05:00"]
    lasted = pl.DataFrame({"lasted": [dt.timedelta(minutes=95)]})
    assert exported_cells(lasted, tmp_path / name) == ["PT1H35M"]


def test_xlsx_writes_as_text_what_excel_has_no_number_for(tmp_path):
    path = tmp_path / "t.xlsx"
    days = pl.DataFrame({"date": [dt.date(1872, 11, 30), dt.date(2020, 1, 2)]})
    assert exported_cells(days, path) == ["1872-11-30", dt.datetime(2020, 1, 2)]
    assert exported_cells(pl.DataFrame({"id": [2**60 + 1]}), path) == [str(2**60 + 1)]
    assert exported_cells(pl.DataFrame({"t": [-float("inf"), 1.5]}), path) == ["-inf", 1.5]


@pytest.mark.parametrize("too_long", ["x" * 32_768, "🏀" * 16_384], ids=["letters", "emoji"])
def test_xlsx_refuses_text_that_a_cell_would_cut(tmp_path, too_long):
    path, fits = tmp_path / "t.xlsx", too_long[:-1]
    assert exported_cells(pl.DataFrame({"remark": [fits]}), path) == [fits]
    with pytest.raises(levelrank.TooLargeError, match='"remark" has 32,768'):
        levelrank.export(pl.DataFrame({"remark": [too_long]}), path)


@pytest.mark.parametrize(
    ("column", "values", "shown"),
    [
        ("rating", [33.14285714285714, -0.001, None], ["33.14", "0.00", ""]),
        ("win_probability", [2 / 3], ["0.6667"]),
        ("wins", [3.0, 12.0], ["3", "12"]),
        ("weight", [0.00012345], ["0.00012"]),
        ("t", [float("inf"), 1.5], ["inf", "1.50"]),
    ],
)
def test_markdown_is_rounded_for_reading(tmp_path, column, values, shown):
    assert exported_cells(pl.DataFrame({column: values}), tmp_path / "t.md") == shown


@pytest.mark.parametrize("extension", ["csv", "json", "xlsx", "md"])
def test_bytes_and_objects_are_refused_by_name(tmp_path, extension):
    for column in pl.Series("logo", [b"=1"]), pl.Series("logo", [object()], pl.Object):
        with pytest.raises(levelrank.InputError, match="logo"):
            levelrank.export(column.to_frame(), tmp_path / f"t.{extension}")


@pytest.mark.parametrize("extension", ["csv", "parquet", "json", "xlsx", "md"])
def test_an_empty_table_is_written(table, tmp_path, extension):
    for empty in table.clear(), pl.DataFrame():
        levelrank.export(empty, tmp_path / f"t.{extension}")
        assert (tmp_path / f"t.{extension}").exists()
