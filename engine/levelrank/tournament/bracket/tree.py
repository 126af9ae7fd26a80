"""A knockout as a tree of any shape, and what is known of how far its teams go."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import InputError, TooLargeError, counted, suggestion

MOST_TEAMS = 1024
NO_WINS = -1  # as a team's last round won; play-ins are round 0

Value = TypeVar("Value")


class Place(NamedTuple):
    """A line that goes to whoever finishes at `rank` in a group, or in the whole league."""

    group: str | None
    rank: int


class Entrant(NamedTuple):
    name: str
    key: str  # Kaggle's TeamID, or the name again
    seed: int | None
    position: int  # in the regular season's `Games.teams`; −1 if it is not there
    place: Place | None = None


class Slot(NamedTuple):
    """One game. Each side is an entrant, or the winner of an earlier slot."""

    name: str
    round: int
    first: "Slot | Entrant"
    second: "Slot | Entrant"


@dataclass(frozen=True)
class Bracket:
    """Teams are numbered in bracket order, and slots by round, so the final is last.

    An array "by round" has shape (rounds + 1, teams); row 0 is the play-ins. `through` is an array
    of the last round that each team is known, or picked, to win.
    """

    entrants: tuple[Entrant, ...]
    slots: tuple[str, ...]
    round: Ints  # of each slot
    spans: Ints  # (slots, 3): first team, first team of the second side, and one past the last
    feeders: Ints  # (slots, 2): a team's number, or the number of teams plus a slot's

    @classmethod
    def under(cls, final: Slot) -> "Bracket":
        entrants: list[Entrant] = []
        found: list[tuple[Slot, int, int, int]] = []

        def visit(node: Slot | Entrant) -> int:
            start = len(entrants)
            if isinstance(node, Entrant):
                entrants.append(node)
            else:
                found.append((node, start, visit(node.first), visit(node.second)))
            return len(entrants)

        visit(final)
        found.sort(key=lambda entry: (entry[0].round, entry[1]))
        slots = [entry[0] for entry in found]
        number = {id(node): index for index, node in enumerate([*entrants, *slots])}
        return cls(
            tuple(entrants),
            tuple(slot.name for slot in slots),
            np.array([slot.round for slot in slots]),
            np.array([entry[1:] for entry in found]),
            np.array([(number[id(slot.first)], number[id(slot.second)]) for slot in slots]),
        )

    @classmethod
    def of_lines(cls, lines: Sequence[Slot | Entrant | None]) -> "Bracket":
        """Neighbours meet. There are 2, 4, 8, ... lines, and None is a bye."""
        round_ = 1
        while len(lines) > 1:
            pairs = list(zip(lines[::2], lines[1::2], strict=True))
            lines = [
                Slot(f"R{round_}G{game}", round_, first, second)
                if first and second
                else first or second
                for game, (first, second) in enumerate(pairs, 1)
            ]
            if any(first and second for first, second in pairs):  # byes alone make no round
                round_ += 1
        assert isinstance(lines[0], Slot)
        return cls.under(lines[0])

    @property
    def size(self) -> int:
        return len(self.entrants)

    @property
    def rounds(self) -> int:
        return int(self.round[-1])

    @property
    def first_round(self) -> int:
        return int(self.round[0])

    @cached_property
    def names(self) -> pl.Series:
        return pl.Series("team", [entrant.name for entrant in self.entrants])

    @cached_property
    def keys(self) -> list[str]:
        return [entrant.key for entrant in self.entrants]

    @cached_property
    def positions(self) -> Ints:
        return np.array([entrant.position for entrant in self.entrants])

    @cached_property
    def seeds(self) -> Floats:
        """NaN for a team that has none."""
        return np.array([entrant.seed for entrant in self.entrants], dtype=np.float64)

    @cached_property
    def members(self) -> Bools:
        """(slots, teams): whether the team could play in the slot."""
        team = np.arange(self.size)
        return np.asarray((self.spans[:, :1] <= team) & (team < self.spans[:, 2:]))

    @cached_property
    def slot_of(self) -> Ints:
        """By round: the slot that a team would play in, or −1 where it has a bye."""
        slot_of = np.full((self.rounds + 1, self.size), -1)
        slot, team = np.nonzero(self.members)
        slot_of[self.round[slot], team] = slot
        return slot_of

    @cached_property
    def meeting(self) -> Ints:
        """(teams, teams): the round in which two teams would meet. None meets itself."""
        plays = self.slot_of[:, :, None]
        together = (plays == self.slot_of[:, None, :]) & (plays >= 0)
        meeting: Ints = together.argmax(axis=0)
        np.fill_diagonal(meeting, self.rounds + 1)
        return meeting

    @property
    def undecided(self) -> Ints:
        """`through`, before any game."""
        return np.full(self.size, NO_WINS)

    def find(self, names: Sequence[str], places: Sequence[str]) -> Ints:
        """The numbers of teams given by name or id. `places` say where each was named."""
        numbers = np.array([self._numbers.get(name.casefold(), -1) for name in names], dtype=int)
        if (is_unknown := numbers < 0).any():
            index = int(is_unknown.argmax())
            hint = suggestion(names[index], self.names) or " Use a name or id from the bracket."
            raise InputError(f'{places[index]}: "{names[index]}" is not in the bracket.{hint}')
        return numbers

    def through_given(self, teams: Ints, rounds: Ints, source: str) -> Ints:
        """`through`, where these teams win these rounds. No two may win the same slot."""
        through = self.undecided
        np.maximum.at(through, teams, rounds)
        beats = self.meeting <= through[:, None]
        if len(clashes := np.argwhere(beats & beats.T)):
            one, other = clashes[0]
            slot = self.slots[self.slot_of[self.meeting[one, other], one]]
            raise InputError(
                f"{source}: {self.entrants[one].name} and {self.entrants[other].name} cannot both "
                f"get past slot {slot}, where they meet. Correct one of them."
            )
        return through

    def through_after(self, winners: Ints, losers: Ints, source: str) -> Ints:
        """`through`, after some games. Both sides of a game won all their earlier ones."""
        rounds = self.meeting[winners, losers]
        return self.through_given(np.append(winners, losers), np.append(rounds, rounds - 1), source)

    def possible(self, through: Ints) -> Bools:
        """By round: whether a team can still get through it."""
        stopped_in = np.where(self.meeting <= through, self.meeting, self.rounds + 1).min(axis=1)
        return np.asarray(np.arange(self.rounds + 1)[:, None] < stopped_in)

    def play(
        self,
        first_wins: Callable[[int, Ints, Ints], Floats],
        count: int,
        random: np.random.Generator,
    ) -> Ints:
        """(count, slots): the winners in simulated tournaments.

        `first_wins(round, first, second)` gives the chances for teams that come as (count, games).
        """
        nodes = np.empty((self.size + len(self.slots), count), dtype=np.int32)
        nodes[: self.size] = np.arange(self.size)[:, None]
        for round_ in np.unique(self.round).tolist():
            slots = np.flatnonzero(self.round == round_)
            first, second = nodes[self.feeders[slots].T]
            won = random.random(first.shape) < first_wins(round_, first.T, second.T).T
            nodes[self.size + slots] = np.where(won, first, second)
        return nodes[self.size :].T

    def for_each_round(
        self, values: Sequence[Value], flag: str, play_ins: Value, one_for_all: bool = True
    ) -> list[Value]:
        """An option's value for each round from 0. `play_ins` serves unless they have their own."""
        if one_for_all and len(values) == 1:
            return [play_ins, *[values[0]] * self.rounds]
        if len(values) == self.rounds:
            return [play_ins, *values]
        if len(values) == self.rounds + 1 and self.first_round == 0:
            return list(values)
        extra = ", or one more in front for the play-ins" if self.first_round == 0 else ""
        noun = "number" if isinstance(play_ins, int | float) else "value"
        raise InputError(
            f"{flag} has {counted(len(values), noun)}, and the bracket has "
            f"{counted(self.rounds, 'round')}. Give one for each round{extra}."
        )

    def tree(self) -> pl.DataFrame:
        """One row a slot, the final last. Each side is an earlier slot, or a team with its seed."""
        blanks = [None] * len(self.slots)
        nodes = pl.DataFrame(
            {
                "slot": [None] * self.size + list(self.slots),
                "team": [*self.names, *blanks],
                "seed": pl.Series(
                    [entrant.seed for entrant in self.entrants] + blanks, dtype=pl.Int64
                ),
            }
        )
        table = pl.DataFrame({"slot": self.slots, "round": self.round})
        for side, feeders in zip(("first", "second"), self.feeders.T, strict=True):
            table = table.hstack(nodes[feeders].select(pl.all().name.prefix(f"{side}_")))
        return table

    @cached_property
    def _numbers(self) -> Mapping[str, int]:
        return {
            label.casefold(): number
            for number, entrant in enumerate(self.entrants)
            for label in (entrant.name, entrant.key)
        }


def byes_needed(lines: int) -> int:
    """How many byes bring so many lines up to a power of two."""
    return (1 << (lines - 1).bit_length()) - lines


def require_within_limit(teams: int, source: str) -> None:
    if teams > MOST_TEAMS:
        raise TooLargeError(
            f"{source}: a bracket holds at most {MOST_TEAMS:,} teams, and this has {teams:,}. "
            "Take its sections one at a time."
        )
