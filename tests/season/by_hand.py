"""A naive twin of the standings: one season, plain lists, and recursion."""

from collections import namedtuple
from fractions import Fraction
from itertools import groupby

# `overtime` is 0 in regulation, 1 in overtime and 2 in a shoot-out.
Game = namedtuple("Game", "home away home_score away_score overtime", defaults=[0])
Side = namedtuple("Side", "opponent scored allowed overtime is_away")


def sides(games, team):
    return [
        Side(g.away, g.home_score, g.away_score, g.overtime, False)
        if g.home == team
        else Side(g.home, g.away_score, g.home_score, g.overtime, True)
        for g in games
        if team in (g.home, g.away)
    ]


def earned(side, points):
    """`points` are for a win, an overtime win, a tie, an overtime loss and a loss."""
    if side.scored == side.allowed:
        return Fraction(points[2])
    if side.scored > side.allowed:
        return Fraction(points[1 if side.overtime else 0])
    return Fraction(points[3 if side.overtime else 4])


def record(played, points):
    if points:
        return sum(earned(side, points) for side in played)
    shares = [earned(side, (1, 1, 0.5, 0, 0)) for side in played]
    return sum(shares) / len(shares) if shares else Fraction(1, 2)


def own_value(rule, played, points, rivals):
    won = [side for side in played if side.scored > side.allowed]
    return {
        "record": record(played, points),
        "conference": record([side for side in played if side.opponent in rivals], points),
        "games-behind": len(won) - sum(side.scored < side.allowed for side in played),
        "fewer-games": -len(played),
        "wins": len(won),
        "regulation-wins": sum(side.overtime == 0 for side in won),
        "wins-without-shootouts": sum(side.overtime < 2 for side in won),
        "difference": sum(side.scored - side.allowed for side in played),
        "scored": sum(side.scored for side in played),
        "away-scored": sum(side.scored for side in played if side.is_away),
        "allowed": -sum(side.allowed for side in played),
    }[rule]


def mutual_value(rule, played, points):
    total = {
        "head-to-head": sum(earned(side, points or (1, 1, 0.5, 0, 0)) for side in played),
        "head-to-head-difference": sum(side.scored - side.allowed for side in played),
        "head-to-head-scored": sum(side.scored for side in played),
    }[rule]
    return Fraction(total) / len(played)


def ordered(games, teams, rules, points=None, rivals=None):
    """The table from the top: a list of (teams that share a place, the rule that decided it)."""
    rivals = rivals or teams
    for is_mutual, run in groupby(rules, lambda rule: rule.startswith("head-to-head")):
        for step in [list(run)] if is_mutual else [[rule] for rule in run]:
            played = {team: sides(games, team) for team in teams}
            if is_mutual:
                played = {t: [s for s in played[t] if s.opponent in teams] for t in teams}
                if not all(played.values()):
                    continue
                key = {t: tuple(mutual_value(r, played[t], points) for r in step) for t in teams}
            else:
                key = {t: (own_value(step[0], played[t], points, rivals),) for t in teams}
            if len(set(key.values())) > 1:
                return _separated(games, key, step, rules, points, rivals)
    return [(teams, "level" if len(teams) > 1 else rules[0])]


def _separated(games, key, step, rules, points, rivals):
    table = []
    for value in sorted(set(key.values()), reverse=True):
        level = [team for team in key if key[team] == value]
        if len(level) > 1:
            table += ordered(games, level, rules, points, rivals)
            continue
        others = [other for other in key.values() if other != value]
        needed = next(
            n for n in range(len(step)) if all(o[: n + 1] != value[: n + 1] for o in others)
        )
        table.append((level, step[needed]))
    return table


def places(table):
    """Each team's place from 1, and what decided it."""
    found, place = {}, 1
    for teams, rule in table:
        found |= dict.fromkeys(teams, (place, rule))
        place += len(teams)
    return found
