"""Write the demo's two invented leagues into a folder. No team or game in them is real.

Each has three seasons, of which the last is under way: its later games have no scores yet.
"""

import sys
from datetime import date, timedelta
from itertools import combinations, product
from pathlib import Path

import numpy as np
import polars as pl

TODAY = date(2026, 1, 24)
SEASONS = (2024, 2025, 2026)
STEMS = "Alder Birch Cedar Crane Elk Fern Granite Heron Larch Maple Otter Willow".split()  # noqa: SIM905
CONFERENCES = {"Lakes": "Lake", "Highlands": "Ridge", "Prairie": "Grove", "River": "Falls"}
CLUBS = ("Athletic", "Rovers", "United", "Town")


def round_robin(teams):
    """Rounds in which each team plays once, until all have met at home and away."""
    ring, rounds = list(teams), []
    for number in range(len(ring) - 1):
        pairs = zip(ring[: len(ring) // 2], reversed(ring), strict=False)
        rounds.append([(one, other) if number % 2 else (other, one) for one, other in pairs])
        ring.insert(1, ring.pop())
    return rounds + [[(away, home) for home, away in pairs] for pairs in rounds]


def play(random, levels, spread, rounds_of, opener, days_apart, scores):
    """Every season's games. A team keeps most of its strength from one season to the next."""
    form, rows = {team: random.normal(0, spread) for team in levels}, []
    for season in SEASONS:
        form = {team: 0.8 * old + random.normal(0, 0.6 * spread) for team, old in form.items()}
        for number, pairs in enumerate(rounds_of()):
            day = date(season - 1, *opener) + timedelta(days=int(number * days_apart))
            for home, away in pairs:
                edge = levels[home] + form[home] - levels[away] - form[away]
                rows.append(
                    (season, day, home, away, *(scores(edge) if day <= TODAY else [None] * 2))
                )
    columns = ["season", "date", "home", "away", "home_score", "away_score"]
    return pl.DataFrame(rows, columns, orient="row")


def basketball(random):
    members = {name: [f"{stem} {end}" for stem in STEMS] for name, end in CONFERENCES.items()}
    info = [(team, name) for name, teams in members.items() for team in teams]
    levels = dict(zip(members, (3, 1, -1, -3), strict=True))

    def rounds_of():
        across = [
            [
                pair if random.choice([True, False]) else pair[::-1]
                for one, other in (pairing, [name for name in members if name not in pairing])
                for pair in zip(random.permutation(members[one]), members[other], strict=True)
            ]
            for pairing in 2 * list(combinations(members, 2))[:3]
        ]
        within = zip(
            *(round_robin(random.permutation(teams)) for teams in members.values()), strict=True
        )
        return across + [[pair for pairs in each for pair in pairs] for each in within]

    def scores(edge):
        margin = round(random.normal(edge + 3, 10)) or 1
        lower = max(round(random.normal(60, 7) - abs(margin) / 2), 20)
        return lower + max(margin, 0), lower + max(-margin, 0)

    strengths = {team: levels[name] for team, name in info}
    games = play(random, strengths, 7, rounds_of, (11, 25), 3.5, scores)
    games[700, "home_score"] *= 10  # a slip of the keyboard, for the site to flag
    return games, pl.DataFrame(info, ["team", "conference"], orient="row")


def soccer(random):
    teams = [f"{stem}{end}" for stem, end in product(STEMS[:8], ("ford", "wick"))]
    teams = [f"{town} {CLUBS[number % 7 % 4]}" for number, town in enumerate(teams)]

    def scores(edge):
        return random.poisson(1.5 * np.exp(edge)), random.poisson(1.15 * np.exp(-edge))

    def rounds_of():
        return round_robin(random.permutation(teams))

    return play(random, dict.fromkeys(teams, 0), 0.22, rounds_of, (9, 20), 7, scores)


if __name__ == "__main__":
    folder, random = Path(sys.argv[1]), np.random.default_rng(4)
    games, teams = basketball(random)
    games.write_csv(folder / "basketball.csv")
    teams.write_csv(folder / "basketball_teams.csv")
    soccer(random).write_csv(folder / "soccer.csv")
