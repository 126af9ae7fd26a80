"""A season under its league's rules: what both standings and projections start from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import InputError, counted, examples
from levelrank.games.cleaning.names import find_teams
from levelrank.games.table import REGULATION, appearances
from levelrank.notes import Note
from levelrank.options.season import RulesOptions
from levelrank.season.ordering import Order, Rule, order
from levelrank.season.points import PointsRule, usual_rule
from levelrank.season.results import Matchups, Results, Seasons
from levelrank.season.rpi import RpiRule
from levelrank.season.rules import named_rules, usual_tiebreaks
from levelrank.season.so_far import SeasonSoFar, results_of
from levelrank.season.tables import Tables

OVERTIME_TIEBREAKS = {"regulation-wins", "wins-without-shootouts"}


@dataclass(frozen=True)
class Competition:
    so_far: SeasonSoFar
    tables: Tables
    guests: Bools  # by team: whether it is listed, though it is in no table
    options: RulesOptions
    ratings: Callable[[], Floats]  # by team, for the tie-break of that name

    @cached_property
    def has_overtime(self) -> bool:
        return bool((self.so_far.known.overtime != REGULATION).any())

    @cached_property
    def has_scores(self) -> bool:
        return self.so_far.played["home_score"].null_count() < len(self.so_far.played)

    @cached_property
    def has_conferences(self) -> bool:
        """Whether some team has a game outside its own table."""
        games = self.played[0], self.left
        return self.tables.are_named and not all(each.in_conference.all() for each in games)

    @cached_property
    def points(self) -> PointsRule:
        given = self.options.points
        rule = usual_rule(self.so_far.known) if given is None else PointsRule.of(given)
        rule = rule if self.has_overtime else rule.without_overtime()
        if not self.options.adjust_points:
            return rule
        if rule.is_percentage:
            raise InputError("--adjust-points needs a rule of points. Give one with --points.")
        return replace(rule, adjustments=self._adjustments()[:, None])

    def _adjustments(self) -> Floats:
        names, points = zip(*self.options.adjust_points, strict=True)
        games, positions = self.so_far.games, self.so_far.positions
        adjusted = find_teams(games, names)
        if len(absent := np.setdiff1d(adjusted, positions)):
            listed = examples(games.teams.gather(absent))
            raise InputError(f"--adjust-points: this season has no games of {listed}.")
        return np.bincount(positions.searchsorted(adjusted), points, len(positions))

    @cached_property
    def rpi_rule(self) -> RpiRule:
        return RpiRule(self.options.rpi_weights or RpiRule().weights, self.options.rpi_home_win)

    @cached_property
    def tiebreaks(self) -> list[str]:
        names = self.options.tiebreak
        if names is None:
            usual = usual_tiebreaks(self.points)
            names = tuple(name for name in usual if name != "conference" or self.has_conferences)
        return [name for name in names if name != self.options.rank_by]

    @cached_property
    def rules(self) -> list[Rule]:
        names = [self.options.rank_by, *self.tiebreaks]
        return named_rules(names, self.points, self.rpi_rule, self.ratings)

    @property
    def needs_overtime(self) -> bool:
        return self.points.heeds_overtime or not OVERTIME_TIEBREAKS.isdisjoint(self.tiebreaks)

    @cached_property
    def played(self) -> tuple[Matchups, Results]:
        rows = self.so_far.played
        return self.so_far.matchups(rows, self.tables.number), results_of(rows)

    @cached_property
    def left(self) -> Matchups:
        return self.so_far.matchups(self.so_far.left, self.tables.number)

    @cached_property
    def games_left(self) -> Ints:
        return appearances(self.left.home, self.left.away, len(self.tables.number))

    @cached_property
    def today(self) -> Seasons:
        return Seasons((self.played,))

    @cached_property
    def order_today(self) -> Order:
        return order(self.today, self.tables.number, self.rules)

    def in_words(self) -> str:
        """How the tables are ordered, as a sentence."""
        ranked_by = {
            "record": self.points.in_words(),
            "conference": f"conference games alone, by {self.points.in_words()}",
            "rpi": f"RPI, with weights {', '.join(f'{each:g}' for each in self.rpi_rule.weights)}",
        }[self.options.rank_by]
        then = f" Ties are broken by {', then '.join(self.tiebreaks)}." if self.tiebreaks else ""
        return f"Ranked by {ranked_by}.{then}"

    def notes(self) -> list[Note]:
        given = self.options.points
        advice = "For other rules, use --points and --tiebreak." if given is None else ""
        notes = [Note("rules", self.in_words(), advice=advice)]
        if adjusted := self.options.adjust_points:
            listed = ", ".join(f"{name} {points:+g}" for name, points in adjusted)
            notes.append(Note("adjusted points", f"Points were adjusted: {listed}.", len(adjusted)))
        if self.so_far.played.is_empty():
            notes.append(Note("no games", "No game of this season has been played yet."))
        if given and len(given) > 3 and not self.has_overtime:
            advice = "If a column marks them, name it with --column overtime=NAME."
            notes.append(Note("overtime", "No game is marked as overtime.", advice=advice))
        if forfeits := int(np.sum(self.so_far.played["forfeit"].to_numpy())):
            finding = f"Counted {counted(forfeits, 'forfeit')} in the standings, but in no rating."
            notes.append(Note("forfeit", finding, forfeits))
        return notes
