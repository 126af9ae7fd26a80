"""Invented brackets and DATA folders, and answers by enumeration to check the engine against."""

from itertools import count, product

import numpy as np
import polars as pl

from levelrank.tournament.bracket.tree import Bracket, Entrant, Slot


def random_bracket(size, random):
    """A tree of any shape, with byes in any round, and the chances in its games."""
    nodes = [Entrant(f"T{n}", f"T{n}", int(random.integers(1, 9)), n) for n in range(size)]
    names, round_ = count(), int(size > 3 and random.integers(2) == 0) ^ 1
    while len(nodes) > 1:
        at = int(random.integers(len(nodes) - 1))
        while at < len(nodes) - 1:
            nodes[at : at + 2] = [Slot(f"S{next(names)}", round_, *nodes[at : at + 2])]
            at += 1 + int(random.integers(2))
        round_ += 1
    upper = np.triu(random.uniform(0.05, 0.95, (size, size)), 1)
    return Bracket.under(nodes[0]), upper + np.tril(1 - upper.T, -1)


def every_outcome(bracket, chances):
    """All ways to fill the slots, and the probability of each."""
    outcomes, probabilities = [], []
    for sides in product((0, 1), repeat=len(bracket.slots)):
        nodes, probability = list(range(bracket.size)), 1.0
        for feeders, side in zip(bracket.feeders, sides, strict=True):
            winner, loser = nodes[feeders[side]], nodes[feeders[1 - side]]
            probability *= chances[winner, loser]
            nodes.append(winner)
        outcomes.append(nodes[bracket.size :])
        probabilities.append(probability)
    return np.array(outcomes), np.array(probabilities)


def points_table(bracket, values, outcomes):
    """[picks, outcome]: the points that one filling scores when another comes true."""
    worth = values[bracket.round, outcomes]
    return ((outcomes[:, None] == outcomes) * worth).sum(axis=2)


def write_folder(path, seasons, rounds=4, play_ins=1, teams=40, prefix="M", hosts=0, box=False):
    """Only results, seeds and slots. In round 1, seeds up to `hosts` play at home."""
    random = np.random.default_rng(7)
    strength = random.normal(0, 8, teams)
    regular, results, seeds, slots = [], [], [], []

    def play(season, day, one, other, at_home):
        margin = round(strength[one] - strength[other] + 4 * at_home + random.normal(0, 10)) or 1
        winner, loser, site = (one, other, "H") if margin > 0 else (other, one, "A")
        low = int(random.integers(50, 70))
        site = site if at_home else "N"
        return season, day, 1101 + winner, low + abs(margin), 1101 + loser, low, site

    for season in seasons:
        strength = 0.8 * strength + random.normal(0, 4.8, teams)
        for day in range(5, 130, 6):
            pairs = random.permutation(teams).reshape(-1, 2).tolist()
            regular += [play(season, day, *pair, at_home=day < 120) for pair in pairs]
        ranked = np.argsort(-strength + random.normal(0, 3, teams)).tolist()
        holder, standing = {}, []
        for seed in range(1, 2**rounds + 1):
            code = f"W{seed:02}"
            standing.append(code)
            entries = [code + "a", code + "b"] if seed > 2**rounds - play_ins else [code]
            holder |= {entry: ranked.pop(0) for entry in entries}
            seeds += [(season, entry, 1101 + holder[entry]) for entry in entries]
        games = [(0, code, code + "a", code + "b") for code in standing if code not in holder]
        for round_ in range(1, rounds + 1):
            named = [f"R{round_}W{game + 1}" for game in range(len(standing) // 2)]
            games += [(round_, name, standing[n], standing[~n]) for n, name in enumerate(named)]
            standing = named
        for round_, name, one, other in games:
            at_home = round_ == 1 and int(one[1:]) <= hosts
            results.append(play(season, 134 + round_, holder[one], holder[other], at_home))
            holder[name] = results[-1][2] - 1101
            slots.append((season, name, one, other))

    path.mkdir(exist_ok=True)
    columns = ["Season", "DayNum", "WTeamID", "WScore", "LTeamID", "LScore", "WLoc"]
    for stem, rows, header in [
        ("RegularSeasonCompactResults", regular, columns),
        ("NCAATourneyCompactResults", results, columns),
        ("NCAATourneySeeds", seeds, ["Season", "Seed", "TeamID"]),
        ("NCAATourneySlots", slots, ["Season", "Slot", "StrongSeed", "WeakSeed"]),
    ]:
        pl.DataFrame(rows, header, orient="row").write_csv(path / f"{prefix}{stem}.csv")
    if box:
        counts = [s + n for s in "WL" for n in ("FGA", "FGM3", "FGA3", "FTM", "FTA", "Ast", "TO")]
        detailed = pl.DataFrame(regular, columns, orient="row").with_columns(
            **{name: random.integers(5, 25, len(regular)) for name in counts}
        )
        detailed.head(-30).write_csv(path / f"{prefix}RegularSeasonDetailedResults.csv")
    return path


def rewrite(folder, stem, change):
    """Apply a change to one of a folder's tables."""
    [path] = folder.glob(f"?{stem}.csv")
    change(pl.read_csv(path)).write_csv(path)
