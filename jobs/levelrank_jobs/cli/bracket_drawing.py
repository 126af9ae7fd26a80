"""A filled-in bracket, drawn for a terminal."""

import re
import shutil
from typing import Any

import click
import polars as pl
from rich.cells import cell_len, set_cell_size

from levelrank_jobs.cli.feedback import CONTROL

LONGEST_NAME = 24
Row = dict[str, Any]


def drawn(tree: pl.DataFrame, picks: pl.DataFrame) -> str:
    """Each pick stands with its chance between the two sides that it beats or comes from.

    A bracket too wide for the terminal is drawn in sections, and then the rounds that join them.
    """
    slots = {row["slot"]: row for row in tree.join(picks, ["slot", "round"]).iter_rows(named=True)}
    final = slots[tree["slot"][-1]]
    names = pl.concat([tree["first_team"], tree["second_team"]]).drop_nulls()
    name_width = min(max(cell_len(_label(name, 16)) for name in names), LONGEST_NAME)
    column = name_width + len(" 100% ─┐")
    rounds_across = max((shutil.get_terminal_size().columns + 3) // column - 1, 1)

    def cell(name: str, seed: int | None, chance: float | None) -> str:
        label = _label(name, seed)
        label = (
            label if cell_len(label) <= name_width else set_cell_size(label, name_width - 1) + "…"
        )
        text = label + ("" if chance is None else f" {chance:.0%}") + " "
        return text + "─" * (column - 2 - cell_len(text))

    def branch(slot: Row, levels: int, later: list[Row]) -> tuple[list[str], int]:
        """The lines of a slot and of `levels` rounds below it, and which line holds its pick."""
        pick = cell(slot["team"], slot["seed"], slot["probability"])
        if not levels:
            later.append(slot)
            return [pick], 0
        indent = column * (levels - 1)
        halves = []
        for side, corner in [("first", "─┐"), ("second", "─┘")]:
            if feeder := slot[f"{side}_slot"]:
                lines, at = branch(slots[feeder], levels - 1, later)
            else:
                lines, at = (
                    [" " * indent + cell(slot[f"{side}_team"], slot[f"{side}_seed"], None)],
                    0,
                )
            joined = range(at + 1, len(lines)) if side == "first" else range(at)
            for index in joined:
                lines[index] = set_cell_size(lines[index], indent + column - 1) + "│"
            lines[at] += corner
            halves.append(lines)
        middle = " " * (indent + column - 1) + "├" + pick
        return [*halves[0], middle, *halves[1]], len(halves[0])

    def depth(slot: Row) -> int:
        feeders = filter(None, [slot["first_slot"], slot["second_slot"]])
        return 1 + max((depth(slots[feeder]) for feeder in feeders), default=0)

    def sections(slot: Row) -> list[str]:
        later: list[Row] = []
        lines, at = branch(slot, (depth(slot) - 1) % rounds_across + 1, later)
        lines[at] = lines[at].rstrip("─ ")
        title = "To the final" if slot is final else f"To slot {_label(slot['slot'], None)}"
        own = "\n".join([click.style(f"{title} (round {slot['round']})", bold=True), *lines])
        return [text for feeder in later for text in sections(feeder)] + [own]

    return "\n\n".join([*sections(final), "Each figure is the chance that the pick is right."])


def _label(name: str, seed: int | None) -> str:
    return ("" if seed is None else f"{seed} ") + re.sub(CONTROL + r"|\s", " ", name)
