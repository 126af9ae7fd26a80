"""Each season's bracket, from Kaggle's seeds and slots."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from levelrank.errors import InputError, examples
from levelrank.games.cleaning.names import UNKNOWN, match_teams
from levelrank.games.side_tables.reader import TEAM_HEADINGS, SideTable, read_table
from levelrank.games.table import Games
from levelrank.tournament.bracket.tree import Bracket, Entrant, Slot, require_within_limit
from levelrank.tournament.kaggle.season import MissingDataError

MOST_ROUNDS = 32
SEED_ROLES = {"season": (), "seed": (), "team": ("team_id", *TEAM_HEADINGS)}
SLOT_ROLES = ("slot", "strong_seed", "weak_seed")


class Draws:
    def __init__(self, seeds: Path, slots: Path, games: Games) -> None:
        self._seeds = read_table(seeds, SEED_ROLES, tuple(SEED_ROLES))
        self._slots = read_table(slots, dict.fromkeys(("season", *SLOT_ROLES), ()), SLOT_ROLES)
        ids = self._seeds.text("team")
        positions = match_teams(games, ids)
        self._entrants = pl.DataFrame(
            {
                "season": self._seeds.numbers("season"),
                "code": self._seeds.text("seed"),
                "name": games.teams.gather(positions).zip_with(
                    pl.Series(positions != UNKNOWN), ids
                ),
                "key": ids,
                "position": positions,
            }
        ).with_row_index()
        self.seasons = sorted(map(int, self._entrants["season"].unique()))

    def bracket(self, season: int) -> Bracket:
        seeded, slots = self._seeded(season), self._slots
        if "season" in slots:  # Kaggle's older women's file has one set of slots for all seasons
            slots = slots.keep(slots.numbers("season") == season)
        if not len(slots):
            raise MissingDataError(f"{slots.name} has no slots for that season.")
        return _bracket_of_slots(slots, seeded)

    def _seeded(self, season: int) -> dict[str, Entrant]:
        """The entrants by their codes, such as W01 and X16a."""
        if season not in self.seasons:
            raise MissingDataError(f"{self._seeds.name} has no seeds for that season.")
        seeded: dict[str, Entrant] = {}
        keys = set()
        for row, _, code, name, key, position in self._entrants.filter(season=season).rows():
            seed = re.search(r"[1-9]\d{0,5}", code)
            if not seed:
                raise self._seeds.error(row, f'the seed "{code}" needs a number, as in W01.')
            if code in seeded or key in keys:
                twice = f"seed {code}" if code in seeded else f"{name}, here {code},"
                raise self._seeds.error(row, f"{twice} stands twice in {season}. Keep one.")
            seeded[code] = Entrant(name, key, int(seed[0]), position)
            keys.add(key)
        return seeded


def _bracket_of_slots(slots: SideTable, seeded: Mapping[str, Entrant]) -> Bracket:
    """One season of Kaggle's slots, each of which names two seeds or earlier slots."""
    require_within_limit(len(slots) + 1, slots.name)
    names = slots.text("slot").to_list()
    sides = list(zip(slots.text("strong_seed"), slots.text("weak_seed"), strict=True))
    row_of = {name: row for row, name in enumerate(names)}

    def fault(slot: str, complaint: str) -> InputError:
        return slots.error(row_of[slot], f"slot {slot} {complaint}")

    feeds: dict[str, str] = {}
    for row, (slot, pair) in enumerate(zip(names, sides, strict=True)):
        if row_of[slot] != row or slot in seeded:
            raise fault(slot, "has the name of another slot or of a seed. Rename or remove it.")
        for side in pair:
            if side not in row_of and side not in seeded:
                raise fault(slot, f"takes {side}, which is no seed or slot. Add it, or correct it.")
            if side in feeds:
                raise fault(slot, f"takes {side}, as slot {feeds[side]} does. Correct one of them.")
            feeds[side] = slot
    if unplaced := [code for code in seeded if code not in feeds]:
        raise InputError(f"{slots.name}: no slot takes seed {examples(unplaced)}. Add its slot.")
    finals = [slot for slot in names if slot not in feeds]
    if len(finals) > 1:
        raise fault(finals[0], f"leads nowhere, nor does {examples(finals[1:])}. Keep one final.")

    depth = dict.fromkeys(finals, 0)
    for level in range(1, MOST_ROUNDS):
        depth |= {slot: level for slot in names if depth.get(feeds.get(slot, "")) == level - 1}
    if unreached := [slot for slot in names if slot not in depth]:
        slot = unreached[0]
        raise fault(slot, f"is in a circle, or over {MOST_ROUNDS} rounds from the final. Mend it.")
    rounds = _rounds(depth, feeds)

    def build(name: str) -> Any:
        return seeded.get(name) or Slot(name, rounds[name], *map(build, sides[row_of[name]]))

    return Bracket.under(build(finals[0]))


def _rounds(depth: Mapping[str, int], feeds: Mapping[str, str]) -> dict[str, int]:
    """R3W1 is in round 3 and W16 is a play-in. Under other names, count back from the final."""
    levels = max(depth.values()) + 1
    named = {slot: int(found[1]) if (found := re.match(r"R(\d+)", slot)) else 0 for slot in depth}
    ascends = all(named[slot] < named[feeds[slot]] for slot in depth if slot in feeds)
    if ascends and 0 < max(named.values()) <= levels:
        return named
    return {slot: levels - below for slot, below in depth.items()}
