"""A bracket drawn from left to right, with each slot's likeliest winners or its pick."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from levelrank_jobs.site.page import as_columns, render

SIDES = ("first", "second")
BOX_WIDTH = 0.9  # of a column; the rest is for the lines
CONTENDERS, FINALISTS = 2, 5  # listed in a slot, and in the final

Line = tuple[str, int | None, float | None]  # a team, its seed, and its chance


@dataclass(frozen=True)
class _Box:
    column: int
    row: float  # of its middle, counted in teams from the top
    lines: list[Line]
    teams: list[str]  # all that could get here
    slot: str | None = None


def bracket_page(
    title: str, table: pl.DataFrame, tree: pl.DataFrame, remark: str = "", notes: Sequence[str] = ()
) -> bytes:
    """`tree` is a Bracket's. `table` holds the odds by round, or a pick for each slot."""
    slots = {slot["slot"]: slot for slot in tree.iter_rows(named=True)}
    first_round, last_round = tree["round"][0], tree["round"][-1]
    seeds = {
        slot[f"{side}_team"]: slot[f"{side}_seed"] for slot in slots.values() for side in SIDES
    }
    has_picks = "slot" in table.columns
    found = {row["slot" if has_picks else "team"]: row for row in table.iter_rows(named=True)}
    boxes: list[_Box] = []
    leaves: list[_Box] = []
    strokes: list[str] = []

    def winners(slot: dict[str, Any], teams: list[str]) -> list[Line]:
        if has_picks:
            pick = found.get(slot["slot"])
            return [(pick["team"], seeds[pick["team"]], pick["probability"])] if pick else []
        chances = {team: found[team][f"round_{slot['round']}"] or 0.0 for team in teams}
        most = FINALISTS if slot["round"] == last_round and len(teams) > FINALISTS else CONTENDERS
        likeliest = sorted(teams, key=lambda team: -chances[team])[:most]
        return [(team, seeds[team], chances[team]) for team in likeliest if chances[team]]

    def entrant(team: str, column: int) -> _Box:
        leaves.append(_Box(column, len(leaves) + 0.5, [(team, seeds[team], None)], [team]))
        return leaves[-1]

    def game(slot: dict[str, Any]) -> _Box:
        column = slot["round"] - first_round + 1
        one, other = (
            entrant(slot[f"{side}_team"], column - 1)
            if slot[f"{side}_slot"] is None
            else game(slots[slot[f"{side}_slot"]])
            for side in SIDES
        )
        teams, row = one.teams + other.teams, (one.row + other.row) / 2
        bend = column - (1 - BOX_WIDTH) / 2
        for side in (one, other):
            strokes.append(f"M{side.column + BOX_WIDTH:g} {side.row:g}H{bend:g}V{row:g}H{column}")
        boxes.append(_Box(column, row, winners(slot, teams), teams, slot["slot"]))
        return boxes[-1]

    game(tree.row(-1, named=True))
    names = {last_round - 1: "Semifinals", last_round: "Final", 0: "Play-ins"}
    rounds = [names.get(number, f"Round {number}") for number in range(first_round, last_round + 1)]
    return render(
        "bracket",
        title,
        {"table": as_columns(table)},
        table,
        remark=remark,
        notes=notes,
        headings=[*rounds, "Champion"],
        boxes=leaves + boxes,
        rows=len(leaves),
        strokes="".join(strokes),
        box_width=BOX_WIDTH,
        has_picks=has_picks,
    )
