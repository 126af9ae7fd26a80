"""A bracket's page: the champion, the drawing and the table.

In the drawing and the table alike, a round's column is about winning that round.
"""

from collections.abc import Sequence

import polars as pl

from levelrank_jobs.site.bracket_layout import Line, Slot, drawings
from levelrank_jobs.site.columns import telling_columns
from levelrank_jobs.site.glossary import COMMON, described
from levelrank_jobs.site.page import render

CONTENDERS, FINALISTS = 2, 5  # listed in a slot, and in the final


def bracket_page(
    title: str, table: pl.DataFrame, tree: pl.DataFrame, remark: str = "", notes: Sequence[str] = ()
) -> bytes:
    """`tree` is a Bracket's. `table` holds the odds by round, or a pick for each slot."""
    has_picks = "slot" in table.columns
    last_round = tree["round"][-1]
    rows = {row["slot" if has_picks else "team"]: row for row in table.iter_rows(named=True)}

    def winners(slot: Slot, teams: list[str]) -> list[Line]:
        if has_picks:
            pick = rows[slot["slot"]]
            return [Line(pick["team"], pick["seed"], pick["probability"])]
        lines = [Line(t, rows[t]["seed"], rows[t][f"round_{slot['round']}"]) for t in teams]
        most = FINALISTS if slot["round"] == last_round else CONTENDERS
        possible = [line for line in lines if line.chance]
        return sorted(possible, key=lambda line: -(line.chance or 0))[:most]

    drawn = drawings(tree, winners)
    headings = {round_: _heading(round_, last_round) for round_ in tree["round"].unique().sort()}
    shown = _picks_in_words(table, headings) if has_picks else table
    glossary = COMMON | {f"round_{round_}": (text, "") for round_, text in headings.items()}
    return render(
        "bracket",
        title,
        {"table": described(telling_columns(shown), glossary)},
        shown,
        remark=remark,
        notes=notes,
        has_picks=has_picks,
        champion=drawn[0].final.lines[0],
        drawings=drawn,
        headings=headings,
        percent=_percent,
    )


def _heading(round_: int, last_round: int) -> str:
    names = {last_round - 1: "Wins semifinal", 0: "Wins play-in", last_round: "Wins final"}
    return names.get(round_, f"Wins round {round_}")


def _picks_in_words(table: pl.DataFrame, headings: dict[int, str]) -> pl.DataFrame:
    """From the final down, with the rounds named as they are in the drawing."""
    pick = pl.col("round").replace_strict(headings)
    return table.sort("round", descending=True, maintain_order=True).select(
        "team", "seed", pick.alias("pick"), "probability", "expected_points"
    )


def _percent(chance: float) -> str:
    """Only what is certain shows as 0% or 100%."""
    if 0 < chance < 0.01:
        return "<1%"
    return ">99%" if 0.99 < chance < 1 - 1e-12 else f"{chance:.0%}"
