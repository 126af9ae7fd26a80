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
]


@pytest.fixture
def table():
    ratings = [-1 / 3, 2.5, None, 0.0, 1e-12, 7.0, 8.0]
    return pl.DataFrame({"team": NAMES, "rating": ratings, "=state": NAMES[::-1]})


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
