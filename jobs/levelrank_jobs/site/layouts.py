"""How each command's table is laid out on a page of its own."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from levelrank_jobs.site import outlook
from levelrank_jobs.site.columns import telling_columns
from levelrank_jobs.site.glossary import COMMON, Glossary
from levelrank_jobs.site.packing import packed
from levelrank_jobs.site.wording import model_words

# The further tables in the summary of a backtest on games.
BACKTEST_PARTS = {
    "models": "All games together",
    "differences": "Model against model, on the same games",
    "weeks": "By week of the season",
}
BACKTEST_REMARK = "Each game was forecast from earlier games alone, and then scored by its result."
HISTORY_REMARK = "Each team's rating on each date. Higher is better, and gaps are what matter."
HISTORY_FIRST = ("date", "rank", "team", "rating", "low", "high")  # a phone has room for four


@dataclass(frozen=True)
class Layout:
    table: pl.DataFrame
    glossary: Glossary = field(default_factory=lambda: COMMON)
    remark: str = ""  # in place of the command's own, which may name raw columns
    more: dict[str, pl.DataFrame] = field(default_factory=dict)  # further tables, by title
    chart: dict[str, Any] = field(default_factory=dict)  # what the script needs to draw one


def layout_of(table: pl.DataFrame) -> Layout:
    """A table's columns tell which command it is from."""
    columns = set(table.columns)
    if {"decided_by", "win_percentage"} <= columns:
        shown = outlook.standings_shown(table)
        return Layout(shown, outlook.GLOSSARY, outlook.standings_remark(table))
    if {"games_left", "expected_wins"} <= columns:
        shown, places = outlook.projection_shown(table), outlook.places_shown(table)
        more = {"The chance of each place": places} if places.width > 1 else {}
        return Layout(shown, outlook.GLOSSARY, outlook.projection_remark(table), more)
    if {"home", "away", "margin", "low", "win_probability", "loss_probability"} <= columns:
        shown = outlook.predictions_shown(table)
        return Layout(shown, outlook.PREDICTIONS_GLOSSARY, outlook.PREDICTIONS_REMARK)
    if {"group", *HISTORY_FIRST} <= columns and table["date"].dtype == pl.Date:
        return _history(table)
    if outlook.summary_of(table).get("calibration"):
        return _backtest(table)
    return Layout(telling_columns(table))


def _history(table: pl.DataFrame) -> Layout:
    """A team is charted once it is linked to most of its group. Until then its scale is another."""
    season = ["season"] if "season" in table.columns else []
    sizes = table.with_columns(size=pl.len().over(*season, "date", "group"))
    is_linked = sizes.select(linked=2 * pl.col("size") > pl.col("size").max().over(*season, "team"))
    shown = table.select(*HISTORY_FIRST, pl.exclude(HISTORY_FIRST))
    chart = {"history": packed(is_linked)}
    return Layout(telling_columns(shown), remark=HISTORY_REMARK, chart=chart)


def _backtest(table: pl.DataFrame) -> Layout:
    summary = outlook.summary_of(table)
    parts = {
        name: _with_model_labels(pl.DataFrame(summary[name], infer_schema_length=None))
        for name in ("calibration", *BACKTEST_PARTS)
        if summary.get(name)
    }
    if "models" in parts and len(parts["models"]) == len(table):
        del parts["models"]  # with one season, it repeats the table
    calibration = parts.pop("calibration").drop_nulls("win_rate")
    return Layout(
        _with_model_labels(table),
        remark=BACKTEST_REMARK,
        more={BACKTEST_PARTS[name]: part for name, part in parts.items()},
        chart={"calibration": packed(calibration, {"probability": 4, "win_rate": 4, "se": 4})},
    )


def _with_model_labels(table: pl.DataFrame) -> pl.DataFrame:
    for name in {"model", "baseline"} & set(table.columns):
        labels = {model: model_words(model)[0] for model in table[name].drop_nulls().unique()}
        table = table.with_columns(pl.col(name).replace(labels))
    return telling_columns(table)
