"""Score files with no header, each known by the shape of its lines."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from levelrank.games.formats.header import HEADER_WITHIN
from levelrank.games.formats.sheet import Sheet, refuse_large

# A name runs to the padding, so "Schalke 04" keeps its number. One that fills its field has no
# padding, and ends at the first number.
_SIDE = r"(?P<at{0}>@?)(?P<name{0}>[^ ].*?){1}(?P<score{0}>[0-9]+)"
_PADDED = " +" + _SIDE.format(1, "  +") + " +" + _SIDE.format(2, "  +") + "(?: +(?P<rest>.*))?$"
_TIGHT = " +" + _SIDE.format(1, " +") + " +" + _SIDE.format(2, " +") + "(?: +(?P<rest>.*))?$"
_UNPLAYED = r" +(?P<at1>@?)(?P<name1>\D+?)  +(?P<at2>@?)(?P<name2>\D+?)(?:  +(?P<rest>\D*))?$"
FIXED_WIDTH = (_PADDED, _TIGHT, _UNPLAYED)
_MATLAB_SIDE = r" *, *(?P<name{0}>\d+) *, *(?P<at{0}>-1|0|1) *, *(?P<score{0}>[\d.]+)"
_MATLAB = _MATLAB_SIDE.format(1) + _MATLAB_SIDE.format(2) + "$"

_rest = pl.col("rest").fill_null("")
_VISITOR_FIRST = {
    "away": pl.col("name1"),
    "away_score": pl.col("score1"),
    "home": pl.col("name2"),
    "home_score": pl.col("score2"),
}


def _marked_sides(mark: str, team: str = "") -> dict[str, pl.Expr]:
    """The side with the mark is at home. With no mark, or two, the site is neutral."""
    first, second = pl.col("at1") == mark, pl.col("at2") == mark
    columns = {"neutral": first == second}
    for role, group in [(team, "name"), ("_score", "score")]:
        one, other = pl.col(f"{group}1"), pl.col(f"{group}2")
        columns[f"home{role}"] = pl.when(second & ~first).then(other).otherwise(one)
        columns[f"away{role}"] = pl.when(second & ~first).then(one).otherwise(other)
    return columns


@dataclass(frozen=True)
class TextFormat:
    name: str
    start: str  # of every line that is meant as a game
    shapes: tuple[str, ...]  # of the remainder, tried in turn
    known_by: str  # the shape that one of the first lines must have
    columns: dict[str, pl.Expr]  # by role


TEXT_FORMATS = (
    TextFormat(
        "Massey's text format",
        r"(?P<date>\d{4}-\d\d-\d\d)",
        FIXED_WIDTH,
        _TIGHT,
        {
            "date": pl.col("date"),
            **_marked_sides("@"),
            "forfeit": _rest.str.contains(r"^P?FP?( |$)"),  # FS has a real score
            "overtime": _rest.str.contains(r"^[A-Z]*O\d*( |$)|^[A-Z]+ O\d( |$)"),
            "played": ~_rest.str.contains(r"^P? ?Sch( |$)"),
        },
    ),
    TextFormat(
        "Massey's games file",
        r"\d{6}(?:\.\d+)? *, *(?P<date>\d{8})",
        (_MATLAB,),
        _MATLAB,
        {"date": pl.col("date"), **_marked_sides("1", "_id")},
    ),
    TextFormat(
        "KenPom's game list",
        r"(?P<date>\d\d?/\d\d?/\d{4})",
        FIXED_WIDTH,
        _TIGHT,
        {
            "month_first_date": pl.col("date"),
            **_VISITOR_FIRST,
            "neutral": _rest.str.contains(r"^\d?N[A-Z]?\d?( |$)"),  # "n" is near home
            "overtime": _rest.str.contains(r"^(\d[A-Za-z]*|[A-Za-z]{1,2}\d)( |$)"),
        },
    ),
    TextFormat(
        "Wolfe's score list",
        r"(?P<date>\d\d?-[A-Za-z]{3}-\d\d)",
        FIXED_WIDTH,
        _TIGHT,
        {"date": pl.col("date"), **_VISITOR_FIRST, "neutral": _rest != ""},
    ),
)


def read_text_format(name: str, text: bytes) -> Sheet | None:
    """Give the games in the plain layout, if the text is in one of TEXT_FORMATS."""
    top = [line.strip() for line in text[: 2**13].decode(errors="ignore").split("\n")]
    for form in TEXT_FORMATS:
        shape = re.compile(form.start + form.known_by)
        if any(shape.match(line[:200]) for line in top[:HEADER_WITHIN]):
            return _read(name, text, form)
    return None


def _read(name: str, text: bytes, form: TextFormat) -> Sheet:
    lines = pl.Series("text", text.decode().split("\n")).str.strip_chars()
    refuse_large(name, len(lines))
    left = lines.to_frame().with_row_index("line", 1)
    parts = []
    for shape in form.shapes:
        groups = pl.col("text").str.extract_groups(f"^{form.start}{shape}").struct.unnest()
        tried = left.with_columns(groups)
        parts.append(tried.filter(pl.col("date").is_not_null()))
        left = left.filter(tried["date"].is_null())
    rows = pl.concat([*parts, left], how="diagonal").sort("line")
    cells = rows.select(**form.columns, text="text")
    for flag in {"neutral", "forfeit", "played", "overtime"} & set(form.columns):
        cells = cells.with_columns(pl.when(rows["date"].is_not_null()).then(flag))
    broken = left.filter(pl.col("text").str.contains(r"^\d+[-/,]"))["line"]
    why = f"this is not a game in {form.name}, which has a date, two teams and two scores."
    return Sheet(
        name,
        cells.columns,
        cells,
        np.arange(1, len(lines) + 1),
        format_name=form.name,
        unreadable=dict.fromkeys(broken, why),
    )
