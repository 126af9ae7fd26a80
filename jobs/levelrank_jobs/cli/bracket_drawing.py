"""A filled-in bracket, drawn for a terminal."""

import re
import shutil
from collections.abc import Iterator
from typing import Any

import click
import polars as pl
from rich.cells import cell_len, set_cell_size

from levelrank_jobs.cli.feedback import CONTROL

Row = dict[str, Any]


def drawn(tree: pl.DataFrame, picks: pl.DataFrame) -> str:
    """Each pick stands with its chance between the two sides of its game.

    A bracket too wide for the terminal is drawn in sections, and then the rounds that join them.
    """
    drawing = _Drawing(tree.join(picks, ["slot", "round"], maintain_order="left").to_dicts())
    champion = click.style(f"Champion: {_label(drawing.final['team'], None)}", bold=True)
    legend = "Each figure is the chance that the pick wins that round."
    return "\n\n".join([champion, *drawing.sections(), legend])


class _Drawing:
    def __init__(self, slots: list[Row]) -> None:
        self.slots = {slot["slot"]: slot for slot in slots}
        self.final = slots[-1]
        labels = [
            _label(slot[f"{side}_team"] or "", slot[f"{side}_seed"])
            for slot in slots
            for side in ("first", "second")
        ]
        self.column = max(map(cell_len, labels)) + len(" 100% ┐")

    def sections(self) -> Iterator[str]:
        across = max(shutil.get_terminal_size().columns // self.column - 1, 1)
        stages = [(0, 0)] + [
            (low, low + across - 1) for low in range(1, self.final["round"] + 1, across)
        ]
        for low, high in stages:
            inside = [slot for slot in self.slots.values() if low <= slot["round"] <= high]
            feeders = {slot[side] for slot in inside for side in ("first_slot", "second_slot")}
            if tops := [slot for slot in inside if slot["slot"] not in feeders]:
                last = min(high, self.final["round"])
                title = f"Round {low}" if low == last else f"Rounds {low} to {last}"
                yield click.style(title if low else "Play-ins", bold=True)
            for slot in tops:
                yield "\n".join(self._game(slot, low)[0])

    def _game(self, slot: Row, low: int) -> tuple[list[str], int]:
        """The lines of a slot and of those below it from round `low`, and where its pick is."""
        joint = self.column * (slot["round"] - low + 1) - 1
        halves = []
        for side, corner in [("first", "┐"), ("second", "┘")]:
            feeder = self.slots.get(slot[f"{side}_slot"])
            if feeder and feeder["round"] >= low:
                lines, at = self._game(feeder, low)
            else:
                team = slot[f"{side}_team"], slot[f"{side}_seed"]
                text = self._pick(feeder) if feeder else _label(*team)
                lines, at = [" " * (joint + 1 - self.column) + text], 0
            for index in range(at + 1, len(lines)) if side == "first" else range(at):
                lines[index] = set_cell_size(lines[index], joint) + "│"
            lines[at] += " " + "─" * (joint - 1 - cell_len(lines[at])) + corner
            halves.append(lines)
        return [*halves[0], " " * joint + "├" + self._pick(slot), *halves[1]], len(halves[0])

    def _pick(self, slot: Row) -> str:
        return f"{_label(slot['team'], slot['seed'])} {slot['probability']:.0%}"


def _label(name: str, seed: int | None) -> str:
    return ("" if seed is None else f"{seed} ") + re.sub(CONTROL + r"|\s", " ", name)
