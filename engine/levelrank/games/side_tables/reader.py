"""Any small table that a user writes, read by role with its line numbers.

    table = read_table(path, {"team": TEAM_HEADINGS, "seed": ("rank",)}, required=("team", "seed"))
    teams, seeds = table.teams("team", games), table.numbers("seed")
    if (seeds < 1).any():
        raise table.error(int(seeds.argmin()), "a seed is 1 or more.")

It comes in any container that games do, and may have a title above its header.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import InputError
from levelrank.games.cleaning.names import UNKNOWN, match_teams, no_such_team
from levelrank.games.formats import cells
from levelrank.games.formats.containers import open_sheet
from levelrank.games.formats.sheet import Expected, Sheet, key
from levelrank.games.table import Games

TEAM_HEADINGS = ("team_name", "school", "club", "player", "name", "team_id", "id")


@dataclass(frozen=True)
class SideTable:
    """Columns are asked for by role, or by heading if they are among `others`."""

    sheet: Sheet
    positions: Mapping[str, int]
    others: tuple[str, ...]

    def __contains__(self, role: str) -> bool:
        return role in self.positions

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def name(self) -> str:
        return self.sheet.name

    @property
    def lines(self) -> Ints:
        return self.sheet.lines

    def keep(self, rows: Bools) -> "SideTable":
        return replace(self, sheet=self.sheet.keep(rows))

    def raw(self, role: str) -> pl.Series:
        """The cells as they were read: text from a text file, typed from Parquet or a frame."""
        return self.sheet.column(self.positions[role]).rename(role)

    def text(self, role: str, allow_empty: bool = False) -> pl.Series:
        """Trimmed text, and null for an empty cell if that is allowed."""
        text = cells.trimmed(self.raw(role))
        if not allow_empty:
            self.refuse(text.is_null().to_numpy(), role, ". Fill it in.")
        return text

    def numbers(self, role: str, allow_empty: bool = False) -> Floats:
        """Finite numbers, and NaN for an empty cell if that is allowed."""
        values, wrong = cells.numbers(self.raw(role))
        self.refuse(wrong if allow_empty else np.isnan(values), role, ", not a finite number.")
        return values

    def teams(self, role: str, games: Games) -> Ints:
        """Positions in `games.teams`. To allow unknown teams, use `names.match_teams`."""
        names = self.text(role)
        positions = match_teams(games, names)
        if (unknown := positions == UNKNOWN).any():
            row = int(unknown.argmax())
            raise self.error(row, no_such_team(games, names[row]))
        return positions

    def refuse(self, rows: Bools, role: str, complaint: str) -> None:
        """If any row is marked, raise 'FILE, line N: COLUMN is "CELL"' and the complaint."""
        if np.any(rows):
            row = int(np.argmax(rows))
            cell = (cells.as_text(self.raw(role))[row] or "").strip()
            shown = f'"{cell[:60]}"' if cell else "empty"
            raise self.error(row, f"{self.sheet.label(self.positions[role])} is {shown}{complaint}")

    def error(self, row: int, message: str) -> InputError:
        """An error that names the file and the line of a row, counted from 0."""
        return InputError(f"{self.name}, line {self.lines[row]}: {message}")


def read_table(
    source: Any,
    roles: Mapping[str, Iterable[str]],
    required: Sequence[str] = (),
    name: str = "the table",
    bare: Sequence[str] = (),
) -> SideTable:
    """Read a path or a frame, leaving out empty rows and repeated headers.

    `roles` gives each role's other headings, best first; case, spaces and punctuation do not
    matter. `name` is what to call a frame in messages. If `bare` lists roles, a file may have
    just those columns, in that order, with no header.
    """
    headings = {role: [key(text) for text in (role, *others)] for role, others in roles.items()}
    known = {heading for listed in headings.values() for heading in listed}
    sheet = _without_filler(open_sheet(source, Expected(known, bare=len(bare)), name))
    unused = dict(enumerate(map(key, sheet.header)))
    positions = {}
    for role, listed in headings.items():
        if found := [at for heading in listed for at in unused if unused[at] == heading]:
            positions[role] = found[0]
            del unused[found[0]]
    if len(sheet.header) == len(bare) or not any(sheet.header):
        unplaced = [role for role in bare if role not in positions]
        positions |= dict(zip(unplaced, unused, strict=False))
    if missing := [role for role in required if role not in positions]:
        raise InputError(
            f"{sheet.name}: there is no column for {' or '.join(missing)}. {sheet.listing()} "
            f"The header needs {', '.join(required)}."
        )
    others = []
    for at in unused:
        if at not in positions.values() and (sheet.header[at].strip() or _is_filled(sheet, at)):
            label = sheet.label(at)
            others.append(f"{label} {at + 1}" if label in positions or label in roles else label)
            positions[others[-1]] = at
    return SideTable(sheet, positions, tuple(others))


def _is_filled(sheet: Sheet, at: int) -> bool:
    return cells.trimmed(sheet.column(at)).count() > 0


def _without_filler(sheet: Sheet) -> Sheet:
    if sheet.unreadable:
        line, why = next(iter(sheet.unreadable.items()))
        raise InputError(f"{sheet.name}, line {line}: {why}")
    if not len(sheet.lines):
        return sheet
    empty, repeats = sheet.filler(np.arange(len(sheet.lines)))
    return sheet.keep(~(empty | repeats))
