"""One season's games as a network: who met whom, with what weight, and what fixes the scale."""

from functools import cached_property

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import InputError, counted, examples
from levelrank.games.cleaning.names import find_teams
from levelrank.games.table import Games
from levelrank.linalg.design import Design, pair_keys
from levelrank.linalg.system import Network
from levelrank.notes import Note
from levelrank.options import Options

ENOUGH_GAMES = 5
# Ages in half-lives, past which a game stops fading. If it is all that links some teams to the
# rest, rounding would otherwise swamp the link.
OLDEST_LINK = 16
OLDEST_GAME = 60


class League:
    """Arrays by game are in a canonical order, so the order of the input cannot change a sum.

    Game k is `games.rows[order[k]]`, and team i is `games.teams[members[i]]`.
    """

    def __init__(self, games: Games, options: Options) -> None:
        self.games = games
        self.notes: list[Note] = []
        rows = games.rows
        home, away = rows["home"].to_numpy(), rows["away"].to_numpy()
        plays = np.zeros(len(games.teams), dtype=bool)
        plays[home] = plays[away] = True
        self.members: Ints = np.flatnonzero(plays)
        self.size = len(self.members)
        number = plays.cumsum() - 1
        home, away = number[home], number[away]

        decay, self._freshness = _decay(rows, Design.plain(self.size, home, away), options)
        self.order = _canonical_order(rows, self.size, home, away, decay)
        self.home, self.away = home[self.order], away[self.order]
        self.decay: Floats = decay[self.order]
        self.decays = bool(decay.min() < 1)
        self.precision = self.column("weight")
        self.weight: Floats = self.precision * self.decay
        self.result = self.column("result")
        self.at_home = self.column("at_home")

        self._plain = Design.plain(self.size, self.home, self.away)
        self.group = _numbered_by_size(self._plain.components())
        self.groups = int(self.group.max()) + 1
        self.network = Network(self._plain.pattern, self.group, options.solver)
        if self.groups > 1:
            outside = self.teams.filter(self.group > 0)
            self.notes.append(
                Note(
                    "groups",
                    f"The teams fall into {self.groups:,} groups that share no games, and are "
                    f"ranked apart. Outside the largest: {counted(len(outside), 'team')} "
                    f"({examples(outside.head(6))}).",
                    self.groups,
                )
            )
        self.ranked = self._ranked(options.min_games)
        self.datum_weights, self._datum_value, self.anchored = self._datum(options)

    @cached_property
    def teams(self) -> pl.Series:
        return self.games.teams.gather(self.members)

    def column(self, name: str) -> Floats:
        """A column of the games, with NaN for what is missing."""
        return self.games.rows[name].to_numpy()[self.order].astype(np.float64, copy=False)

    @cached_property
    def margin(self) -> Floats:
        return self.column("home_score") - self.column("away_score")

    @cached_property
    def total(self) -> Floats:
        return self.column("home_score") + self.column("away_score")

    @cached_property
    def least_variance(self) -> float:
        """Scores are rounded, so games that happen to agree exactly still have this much noise."""
        is_whole = np.array_equal(self.margin, np.rint(self.margin))
        return float(self.precision.min()) * (1 / 6 if is_whole else 1e-16)

    @cached_property
    def unfaded(self) -> Design:
        """The games that are heavy enough to determine anything, with a column for the venue."""
        design = self._plain.with_columns(self.at_home[:, None])
        is_heavy = self.decay >= 0.5**OLDEST_LINK
        return design if is_heavy.all() else design.take(is_heavy)

    def numbers(self, positions: Ints) -> Ints:
        """This league's numbers for positions in `games.teams`; −1 for a team that did not play."""
        found = self.members.searchsorted(positions).clip(max=self.size - 1)
        return np.where(self.members[found] == positions, found, -1)

    def design(self, with_home: bool) -> Design:
        """Rows home − away, with a column for home advantage if the games determine it."""
        if not with_home:
            return self._plain
        if not self.at_home.any():
            self.notes.append(
                Note("no home advantage", "No game has a home side, so there is no home advantage.")
            )
        elif self.unfaded.spans(self.unfaded.extra[:, 0]):
            self.notes.append(
                Note(
                    "no home advantage",
                    "These games cannot tell home advantage from team strength, so it is left out.",
                )
            )
        else:
            if len(self.home) == self.size - self.groups + 1:
                self.notes.append(
                    Note(
                        "weak home advantage",
                        "Home advantage rests on a single loop of games, and may be far off; so "
                        "may the ratings.",
                        advice="Consider --no-home.",
                    )
                )
            return self._plain.with_columns(self.at_home[:, None])
        return self._plain

    def team_sums(self, for_home: Floats, for_away: Floats | None = None) -> Floats:
        """Add up a value by game over each team's games."""
        return self._plain.node_sums(for_home, for_away)

    def on_datum(self, parameters: Floats) -> Floats:
        """Shift each group so that its ranked teams average zero, or its anchor has its value."""
        ratings = self.network.centred(parameters[: self.size], self.datum_weights)
        return np.concatenate([ratings + self._datum_value[self.group], parameters[self.size :]])

    def mean_weights(self, label: Ints) -> Floats:
        """Weights that average the ranked teams under each label, or all if none is ranked."""
        counts = self.ranked | (np.bincount(label, self.ranked) == 0)[label]
        return np.asarray(counts / np.bincount(label, counts)[label])

    def _ranked(self, min_games: float | None) -> Bools:
        played = self._freshness * self.team_sums(self.decay)
        if min_games is not None:
            ranked = played >= min_games
        elif played.min() >= ENOUGH_GAMES:
            ranked = played > 0
        else:
            usual = _self_weighted_median(played, self.group)
            ranked = (played >= ENOUGH_GAMES) | (played >= usual[self.group] / 2)
        if not ranked.all():
            few = self.teams.filter(~ranked)
            recent = " recent" if self.decays else ""
            self.notes.append(
                Note(
                    "unranked",
                    f"Rated but not ranked, for too few{recent} games: {counted(len(few), 'team')} "
                    f"({examples(few.head(6))}).",
                    len(few),
                )
            )
        return ranked

    def _datum(self, options: Options) -> tuple[Floats, Floats, Bools]:
        """The weights of the sum that is fixed, its value by group, and the anchored groups."""
        weights = self.mean_weights(self.group)
        value = np.zeros(self.groups)
        anchors: dict[int, int] = {}
        for name, rating in options.anchor:
            team = int(self.numbers(find_teams(self.games, [name]))[0])
            if team < 0:
                self.notes.append(
                    Note(
                        "idle anchor", f"The anchor {name} has no games here, so it fixes nothing."
                    )
                )
                continue
            group = int(self.group[team])
            if group in anchors:
                raise InputError(
                    f"{self.teams[anchors[group]]} and {name} are in the same group, whose games "
                    "settle their difference. Give one --anchor for each group."
                )
            anchors[group], value[group] = team, rating
        anchored = np.zeros(self.groups, dtype=bool)
        anchored[list(anchors)] = True
        weights[anchored[self.group]] = 0
        weights[list(anchors.values())] = 1
        return weights, value, anchored


def _decay(rows: pl.DataFrame, network: Design, options: Options) -> tuple[Floats, float]:
    """Each game's decay since the last game, and the last game's own since --until.

    Only the first enters a fit: days without games make old results no more like the prior.
    """
    if options.half_life is None:
        return np.ones(len(rows)), 1.0
    days = rows["date"].to_numpy()
    age = (days.max() - days).astype(np.float64) / options.half_life
    idle = (np.datetime64(options.until or days.max()) - days.max()).astype(np.float64)
    if age.max() > OLDEST_LINK:
        part = network.take(age <= OLDEST_LINK).components()
        is_link = part[network.first] != part[network.second]
        age = np.minimum(age, np.where(is_link, OLDEST_LINK, OLDEST_GAME))
    return 0.5**age, 0.5 ** min(idle / options.half_life, OLDEST_GAME)


def _canonical_order(rows: pl.DataFrame, size: int, home: Ints, away: Ints, decay: Floats) -> Ints:
    """By pair of teams, then by a fingerprint of all else that a fit reads."""
    mixed = decay + np.pi * (home < away)
    for place, name in enumerate(["home_score", "away_score", "result", "at_home", "weight"]):
        if not rows[name].has_nulls():
            mixed += rows[name].to_numpy() * np.log(2 * place + 3)
    return np.asarray(pair_keys(size, home, away) + (mixed - np.floor(mixed)) / 2).argsort()


def _numbered_by_size(labels: Ints) -> Ints:
    return np.asarray(np.argsort(-np.bincount(labels), kind="stable").argsort()[labels])


def _self_weighted_median(values: Floats, group: Ints) -> Floats:
    """For each group, the median of `values` when each counts by its own size."""
    order = np.lexsort((values, group))
    shares = (values / np.bincount(group, values)[group])[order].cumsum()
    middle: Ints = shares.searchsorted(np.arange(group.max() + 1) + 0.5 - 1e-9)
    return values[order[middle]]
