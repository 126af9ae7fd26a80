"""The vectorised order of many seasons against a naive twin."""

import numpy as np
import pytest

from levelrank.options.season import TIEBREAKS
from levelrank.season.ordering import STILL_LEVEL, order
from levelrank.season.points import PointsRule
from levelrank.season.results import Matchups, Results, Seasons
from levelrank.season.rpi import RpiRule, rpi
from levelrank.season.rules import named_rules
from tests.season.by_hand import Game, ordered, places

COUNTED = [name for name in TIEBREAKS if name not in ("rating", "rpi")]
POINTS = [(), (3, 3, 1, 0, 0), (2, 2, 1, 1, 0), (3, 2, 1.5, 1, 0), (4, 4, 2, 1, 1)]


def random_part(random, table, games, seasons):
    """Low scores, so that teams are often level. Also gives each season's list of games."""
    home = random.integers(len(table), size=games)
    away = (home + random.integers(1, len(table), size=games)) % len(table)
    scores = random.integers(2, size=(2, games, seasons)).astype(np.float32)
    margin = scores[0] - scores[1]
    overtime = random.choice([0, 0, 1, 2], (games, seasons)).astype(np.int8)
    listed = [
        [
            Game(*map(int, game))
            for game in zip(home, away, *scores[:, :, s], overtime[:, s], strict=True)
        ]
        for s in range(seasons)
    ]
    matchups = Matchups(home, away, np.ones(games, dtype=bool), table)
    return (matchups, Results(margin, margin, scores.min(axis=0), overtime)), listed


@pytest.mark.parametrize("seed", range(60))
def test_every_season_is_ordered_as_by_hand(seed):
    random = np.random.default_rng(seed)
    table = random.choice([0, 0, 0, 0, 1, 1, -1], random.integers(3, 11))
    points = POINTS[seed % len(POINTS)]
    names = ["record", *random.permutation(COUNTED)[: random.integers(6)]]
    if seed % 2:
        names.insert(1, "head-to-head")
    played, [before] = random_part(random, table, random.integers(15), 1)
    simulated, after = random_part(random, table, random.integers(1, 15), 12)

    rules = named_rules(names, PointsRule.of(points), RpiRule(), None)
    found = order(Seasons((played, simulated)), table, rules)

    assert (found.place[table < 0] == 0).all()
    for season, games in enumerate(after):
        for number in set(table) - {-1}:
            teams = np.flatnonzero(table == number).tolist()
            for team, expected in places(ordered(before + games, teams, names, points)).items():
                rule = found.decided_by[team, season]
                decided = "level" if rule == STILL_LEVEL else names[rule]
                assert (found.place[team, season], decided) == expected


def test_lots_give_level_teams_each_place_alike():
    table = np.zeros(4, dtype=int)
    tied = np.zeros((2, 4000), dtype=np.float32)
    games = Matchups(np.array([0, 2]), np.array([1, 3]), np.ones(2, dtype=bool), table)
    seasons = Seasons(((games, Results(tied, tied, tied, tied.astype(np.int8))),))
    rules = named_rules(["record", "head-to-head"], PointsRule.of(()), RpiRule(), None)
    place = order(seasons, table, rules, np.random.default_rng(0)).place
    assert (np.sort(place, axis=0).T == [1, 2, 3, 4]).all()
    assert (place == 1).mean(axis=1) == pytest.approx([0.25] * 4, abs=0.025)


def test_rpi_of_simulated_seasons_is_that_of_each_alone():
    random = np.random.default_rng(0)
    table = np.zeros(7, dtype=int)
    (played, before), _ = random_part(random, table, 9, 1)
    (left, after), _ = random_part(random, table, 12, 5)
    rule = RpiRule((0.35, 0.35, 0.3), 0.6)
    together = rpi(Seasons(((played, before), (left, after))), rule)
    games = Matchups(
        np.append(played.home, left.home),
        np.append(played.away, left.away),
        np.ones(21, bool),
        table,
    )
    for season in range(5):
        results = Results._make(
            np.vstack([b, a[:, [season]]]) for b, a in zip(before, after, strict=True)
        )
        assert together[:, [season]] == pytest.approx(rpi(Seasons(((games, results),)), rule))
