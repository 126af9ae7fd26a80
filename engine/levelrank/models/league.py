"""One season's games as arrays: who met whom, with what weight, and who is ranked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import InputError, counted, examples
from levelrank.games.cleaning.names import find_teams
from levelrank.games.formats.cells import gathered
from levelrank.games.table import OUTSIDER_MARKS, Games, covariate_column
from levelrank.linalg.design import Design, pair_keys
from levelrank.models.datum import Datum
from levelrank.models.decay import OLDEST_LINK, decay_of
from levelrank.models.eligibility import ranked_teams
from levelrank.models.pairings import Pairings
from levelrank.notes import Note
from levelrank.options import Options


@dataclass(frozen=True, eq=False)
class League:
    """Arrays by game are in a canonical order, so the order of the input cannot change a sum.

    Game k is `games.rows[order[k]]`, and team i is `games.teams[members[i]]`.
    """

    games: Games
    members: Ints
    order: Ints
    graph: Design  # a row home − away for each game
    decay: Floats  # by game
    group: Ints  # by team; the largest is 0
    ranked: Bools  # by team
    anchors: Mapping[int, float] = field(default_factory=dict)  # fixed ratings, by team
    absent_anchors: tuple[str, ...] = ()
    ranks_by_recent_games: bool = False  # even if none decays

    @classmethod
    def of(
        cls, games: Games, options: Options, one_group: bool = False, also: Ints | None = None
    ) -> "League":
        """With `one_group`, even teams that no games link are ranked together.

        `also` gives the positions of teams that belong to it although they have no games.
        """
        members, as_read = _numbered_teams(games, also)
        decay = decay_of(games.rows, as_read, options)
        order = _canonical_order(games.rows, as_read, decay.by_game)
        graph = Design.plain(as_read.size, as_read.first.take(order), as_read.second.take(order))
        by_game = decay.by_game.take(order) if options.half_life else decay.by_game
        group = np.zeros_like(members) if one_group else _numbered_by_size(graph.components())
        played = decay.since_last_game * graph.node_sums(by_game if options.half_life else None)
        ranked = ranked_teams(played, group, options.min_games) & ~outsiders_among(games, members)
        league = cls(games, members, order, graph, by_game, group, ranked)
        return _anchored(league, options) if options.anchor else league

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def home(self) -> Ints:
        return self.graph.first

    @property
    def away(self) -> Ints:
        return self.graph.second

    @cached_property
    def teams(self) -> pl.Series:
        return gathered(self.games.teams, self.members)

    @cached_property
    def outsiders(self) -> Bools:
        """The teams that --rank-only leaves out."""
        return outsiders_among(self.games, self.members)

    @cached_property
    def groups(self) -> int:
        return int(self.group.max()) + 1

    @cached_property
    def datum(self) -> Datum:
        return Datum.of(self.group, self.ranked, self.anchors)

    @cached_property
    def decays(self) -> bool:
        return bool(self.decay.min() < 1)

    @cached_property
    def precision(self) -> Floats:
        """Each game's weight as given: one over its variance, in units of an ordinary game's."""
        weights = self.games.rows.get_column("weight")
        if weights.min() == weights.max():  # and so need no putting in order
            return np.full(len(weights), weights[0])
        return self.column("weight")

    @cached_property
    def weight(self) -> Floats:
        """Each game's weight in a fit."""
        return self.precision * self.decay if self.decays else self.precision

    @cached_property
    def result(self) -> Floats:
        return self.column("result")

    @cached_property
    def at_home(self) -> Floats:
        return self.column("at_home")

    @cached_property
    def margin(self) -> Floats:
        rows = self.games.rows
        as_read: Floats = rows["home_score"].to_numpy() - rows["away_score"].to_numpy()
        return as_read.take(self.order)

    @cached_property
    def total(self) -> Floats:
        return self.column("home_score") + self.column("away_score")

    @cached_property
    def has_whole_scores(self) -> bool:
        return bool((self.margin == np.rint(self.margin)).all())

    @cached_property
    def least_variance(self) -> float:
        """Scores are rounded, so games that happen to agree exactly still have this much noise."""
        return float(self.precision.min()) * (1 / 6 if self.has_whole_scores else 1e-16)

    @cached_property
    def unfaded(self) -> Bools | slice:
        """The games that are heavy enough to determine anything."""
        if self.decays and not (is_heavy := self.decay >= 0.5**OLDEST_LINK).all():
            return is_heavy
        return slice(None)

    @cached_property
    def unfaded_graph(self) -> Design:
        return self.graph if isinstance(self.unfaded, slice) else self.graph.take(self.unfaded)

    @cached_property
    def played(self) -> Pairings:
        rows = self.games.rows
        covariates = {name: values[self.order] for name, values in _covariates(rows).items()}
        is_dated = rows["date"].null_count() < len(rows)
        dates = rows["date"].to_numpy()[self.order] if is_dated else None
        return Pairings(self.home, self.away, self.at_home, covariates, dates)

    @property
    def notes(self) -> tuple[Note, ...]:
        """On groups, unranked teams and anchors."""
        notes = []
        if self.groups > 1:
            finding = (
                f"The teams fall into {self.groups:,} groups that share no games, and are ranked "
                f"apart. Outside the largest: {self.named(self.group > 0)}."
            )
            notes.append(Note("groups", finding, self.groups))
        if self.outsiders.any():
            finding = f"Rated but not ranked, as outsiders: {self.named(self.outsiders)}."
            notes.append(Note("outsiders", finding, int(self.outsiders.sum())))
        if (few := ~self.ranked & ~self.outsiders).any():
            recent = " recent" if self.decays or self.ranks_by_recent_games else ""
            finding = f"Rated but not ranked, for too few{recent} games: {self.named(few)}."
            notes.append(Note("unranked", finding, int(few.sum())))
        for name in self.absent_anchors:
            finding = f"The anchor {name} has no games here, so it fixes nothing."
            notes.append(Note("idle anchor", finding))
        return tuple(notes)

    def named(self, chosen: Bools) -> str:
        """Give "3 teams (A, B, C)"."""
        members = self.members[chosen]
        names = [self.games.teams[member] for member in members[:6].tolist()]
        return f"{counted(len(members), 'team')} ({examples(names)})"

    def column(self, name: str) -> Floats:
        """A column of the games, with NaN for what is missing."""
        values = self.games.rows.get_column(name).to_numpy()
        return values.take(self.order).astype(np.float64, copy=False)

    def numbers(self, positions: Ints) -> Ints:
        """This league's numbers for positions in `games.teams`; −1 for a team that did not play."""
        found = self.members.searchsorted(positions).clip(max=self.size - 1)
        return np.where(self.members[found] == positions, found, -1)

    def pairings(self, rows: pl.DataFrame) -> Pairings:
        """Rows of games or fixtures in this league's numbers; −1 for a team that did not play."""
        home, away = (self.numbers(rows[side].to_numpy()) for side in ("home", "away"))
        at_home = rows["at_home"].to_numpy().astype(np.float64)
        return Pairings(home, away, at_home, _covariates(rows), rows["date"].to_numpy(), rows)

    def team_sums(self, for_home: Floats | None = None, for_away: Floats | None = None) -> Floats:
        """Add up a value by game over each team's games, or count them."""
        return self.graph.node_sums(for_home, for_away)


def _numbered_teams(games: Games, also: Ints | None) -> tuple[Ints, Design]:
    """The positions of the teams that played, and the games as read, between their numbers."""
    sides = (games.rows.get_column(side).to_numpy() for side in ("home", "away"))
    home, away = (side.astype(np.intp) for side in sides)
    plays = np.zeros(len(games.teams), dtype=bool)
    plays[home] = plays[away] = True
    if also is not None:
        plays[also] = True
    members, number = plays.nonzero()[0], plays.cumsum() - 1
    if len(members) < len(plays):
        home, away = number[home], number[away]
    return members, Design.plain(len(members), home, away)


def outsiders_among(games: Games, members: Ints) -> Bools:
    if OUTSIDER_MARKS[0] not in games.rows.columns:
        return np.zeros(len(members), dtype=bool)
    outside = np.zeros(len(games.teams), dtype=bool)
    for side, mark in zip(("home", "away"), OUTSIDER_MARKS, strict=True):
        outside[games.rows[side].to_numpy()] = games.rows[mark].to_numpy()
    return outside[members]


def _covariates(rows: pl.DataFrame) -> dict[str, Floats]:
    prefix = covariate_column("")
    columns = [name for name in rows.columns if name.startswith(prefix)]
    return {name.removeprefix(prefix): rows[name].to_numpy() for name in columns}


def _canonical_order(rows: pl.DataFrame, graph: Design, decay: Floats) -> Ints:
    """By pair of teams, then by a fingerprint of all else that a fit reads."""
    mixed = decay + np.pi * (graph.first < graph.second)
    for place, name in enumerate(["home_score", "away_score", "result", "at_home", "weight"]):
        if not (column := rows.get_column(name)).has_nulls():
            mixed += column.to_numpy() * math.log(2 * place + 3)
    for place, values in enumerate(_covariates(rows).values()):
        mixed += np.sin(values + place)
    mixed -= np.floor(mixed)
    mixed /= 2
    mixed += pair_keys(graph.size, graph.first, graph.second)
    return np.asarray(mixed.argsort())


def _numbered_by_size(labels: Ints) -> Ints:
    if not labels.any():
        return labels
    return np.asarray((-np.bincount(labels)).argsort(kind="stable").argsort()[labels])


def _anchored(league: League, options: Options) -> League:
    anchors: dict[int, float] = {}
    anchor_of_group: dict[int, str] = {}
    absent = []
    for name, rating in options.anchor:
        team = int(league.numbers(find_teams(league.games, [name]))[0])
        if team < 0:
            absent.append(name)
            continue
        if (group := int(league.group[team])) in anchor_of_group:
            raise InputError(
                f"{anchor_of_group[group]} and {name} are in the same group, whose games "
                "settle their difference. Give one --anchor for each group."
            )
        anchors[team], anchor_of_group[group] = rating, league.teams[team]
    return replace(league, anchors=anchors, absent_anchors=tuple(absent))
