"""Where a bracket's boxes and joining lines go, on a grid with two rows for each team."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl
from rich.cells import cell_len

SIDES = ("first", "second")
MOST_TEAMS = 144  # in one drawing; a larger bracket is drawn in sections
SECTION_ROUNDS = 5
LETTER_WIDTH, CHANCE_WIDTH, SEED_AND_GAP_WIDTH = 0.58, 3.0, 3.4  # in em, in a wide typeface

Slot = dict[str, Any]  # a row of a Bracket's tree


class Line(NamedTuple):
    team: str
    seed: int | None
    chance: float | None = None


@dataclass(frozen=True)
class Box:
    """A team as it enters, or the winners of a slot. `middle` is the grid line at its centre."""

    round: int  # for a team, the one before its first game
    middle: int
    lines: list[Line]
    teams: list[str]  # all that could get here
    sides: tuple["Box", ...] = ()
    is_slot: bool = False


@dataclass
class Drawing:
    """The rounds from `lowest` up to one slot. Boxes stand in the order of play, the last last."""

    lowest: int
    boxes: list[Box] = field(default_factory=list)
    entering: int = 0  # how many boxes have no sides in this drawing

    @property
    def final(self) -> Box:
        return self.boxes[-1]

    @property
    def rounds(self) -> range:
        """Those that have a column. The first column holds what enters."""
        return range(min(box.round for box in self.boxes), self.final.round + 1)

    @property
    def rows(self) -> int:
        return max(box.middle + len(box.lines) for box in self.boxes) - 1

    @property
    def width(self) -> float:
        """An estimate in em, with each name on one line. The size of the type follows from it."""
        widths = dict.fromkeys(self.rounds, 0.0)
        for box in self.boxes:
            name = LETTER_WIDTH * max(cell_len(line.team) for line in box.lines)
            widths[box.round] = max(widths[box.round], name + CHANCE_WIDTH * box.is_slot)
        return sum(width + SEED_AND_GAP_WIDTH for width in widths.values())


def drawings(tree: pl.DataFrame, winners: Callable[[Slot, list[str]], list[Line]]) -> list[Drawing]:
    """One for the whole bracket; or one for its last rounds, and then its sections."""
    slots = {slot["slot"]: slot for slot in tree.iter_rows(named=True)}
    final = tree.row(-1, named=True)

    def teams_under(slot: Slot) -> Iterator[str]:
        for side in SIDES:
            feeder = slot[f"{side}_slot"]
            yield from [slot[f"{side}_team"]] if feeder is None else teams_under(slots[feeder])

    def place(slot: Slot, drawing: Drawing) -> Box:
        teams = list(teams_under(slot))
        lines = winners(slot, teams)
        if slot["round"] < drawing.lowest:
            return enter(drawing, slot["round"], lines[:1], teams, is_slot=True)
        one, other = (place_side(slot, side, drawing) for side in SIDES)
        middle = max((one.middle + other.middle) // 2, len(lines) + 1)
        drawing.boxes.append(Box(slot["round"], middle, lines, teams, (one, other), is_slot=True))
        return drawing.final

    def place_side(slot: Slot, side: str, drawing: Drawing) -> Box:
        if (feeder := slot[f"{side}_slot"]) is not None:
            return place(slots[feeder], drawing)
        line = Line(slot[f"{side}_team"], slot[f"{side}_seed"])
        return enter(drawing, slot["round"] - 1, [line], [line.team], is_slot=False)

    def enter(
        drawing: Drawing, round_: int, lines: list[Line], teams: list[str], is_slot: bool
    ) -> Box:
        drawing.entering += 1
        drawing.boxes.append(Box(round_, 2 * drawing.entering, lines, teams, (), is_slot))
        return drawing.final

    def drawn(top: Slot, lowest: int) -> Drawing:
        place(top, drawing := Drawing(lowest))
        return drawing

    if len(tree) < MOST_TEAMS:
        return [drawn(final, 0)]
    lowest = final["round"] - SECTION_ROUNDS + 1
    late = [slot for slot in slots.values() if slot["round"] >= lowest]
    feeders = [slots[name] for slot in late for side in SIDES if (name := slot[f"{side}_slot"])]
    return [drawn(final, lowest), *(drawn(top, 0) for top in feeders if top["round"] < lowest)]
