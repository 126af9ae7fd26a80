"""Standings and projections as people read them: records as 10-3-1, chances as percentages."""

from typing import Any

import polars as pl

from levelrank import SummaryTable
from levelrank.runtime.export.digits import percentages
from levelrank_jobs.site.columns import with_decimals

LETTERS = {"wins": "W", "losses": "L", "ties": "T", "overtime_losses": "OTL"}
SCOPES = {"home_": "home", "away_": "away", "conference_": "in_conference"}
DECIMALS = {"win_percentage": 3, "rpi": 4}
HIDDEN = ("season", "overtime_wins", "best_place", "worst_place")


def for_reading(table: SummaryTable, with_places: bool) -> pl.DataFrame:
    chances = table.summary.get("chances", [])
    shown = table.drop(table.summary["team_info"])
    shown = _with_records(shown.with_columns(_percentages(table[name]) for name in chances))
    shown = shown.with_columns(
        with_decimals(table[name], digits).str.pad_start(len(name))
        for name, digits in DECIMALS.items()
        if name in shown
    )
    for name in ("wins", "points"):
        shown = _joined(shown, [f"{name}_low", f"{name}_high"], f"{name}_range")
    hidden = [*HIDDEN, *_idle_records(table)]
    if "points" in table.columns:
        hidden.append("win_percentage")
    if rounds := [name for name in chances if name.startswith("round_")]:
        hidden.append(rounds[-1])  # it repeats `champion`
    if not with_places:
        hidden += [name for name in chances if name.startswith("place_")]
    return shown.drop(hidden, strict=False)


def closing(summary: dict[str, Any]) -> str:
    if "simulations" not in summary:
        return ""
    rounds = " A round's chance is that of winning it." if "playoffs" in summary["chances"] else ""
    return (
        f"From {summary['simulations']:,} simulated seasons, so a chance has a simulation error of "
        f"at most {100 * summary['simulation_error']:.2g} percentage points. Ranges hold "
        f"{100 * summary['confidence']:g}% of the seasons.{rounds}"
    )


def _idle_records(table: SummaryTable) -> list[str]:
    """The home, away and conference records that are empty, or that repeat the overall one."""
    idle = []
    for prefix, name in SCOPES.items():
        games = table.select(pl.sum_horizontal(0, f"^{prefix}({'|'.join(LETTERS)})$")).to_series()
        if games.sum() in (0, 2 * table.summary["games"]):
            idle.append(name)
    return idle


def _percentages(chances: pl.Series) -> pl.Series:
    return percentages(chances).str.pad_start(max(len(chances.name), len(">99.9%")))


def _with_records(table: pl.DataFrame) -> pl.DataFrame:
    """Each record as one column, without ties if there are none."""
    parts = [name for name in LETTERS if name in table.columns]
    if "points" in table.columns and "overtime_losses" not in parts:
        parts = ["wins", "ties", "losses"]  # as soccer writes it
    if table["ties"].sum() == 0:
        parts.remove("ties")
        table = table.drop([f"{prefix}ties" for prefix in ("", *SCOPES)], strict=False)
    for prefix, name in {"": "-".join(LETTERS[part] for part in parts), **SCOPES}.items():
        table = _joined(table, [prefix + part for part in parts], name)
    return table


def _joined(table: pl.DataFrame, names: list[str], heading: str) -> pl.DataFrame:
    """These columns, if the table has them, as one."""
    if not set(names) <= set(table.columns):
        return table
    joined = table.with_columns(pl.concat_str(names, separator="-"))
    return joined.drop(names[1:]).rename({names[0]: heading})
