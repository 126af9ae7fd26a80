"""Teams' logs that mirror each other's games show that two spellings are one team.

FBref lists "Manchester United" as a team, and "Manchester Utd" as an opponent.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from levelrank.arrays import Bools
from levelrank.errors import examples
from levelrank.games.table import Games, renumbered
from levelrank.notes import Note

LEAST_UNANCHORED = 3  # games, if the two logs spell both sides differently and unalike
MOST_ALIKE = 50  # rows with one day, score and site, past which they are no evidence
GAME = ["date", "scored", "conceded", "site"]
PAIR = ["alias", "team"]


def with_mirrored_teams_merged(games: Games, numbered: Bools) -> Games:
    """`numbered` marks the teams that have an id, which no evidence merges with one another."""
    has_log = np.zeros(len(numbered), dtype=bool)
    has_log[games.rows.select(_side("home", "away")).to_series().to_numpy()] = True
    if (has_log | (numbered & numbered[has_log].all())).all():
        return games
    has_id = pl.lit(pl.Series(numbered))
    same = _same_teams(games.rows, games.teams)
    same = same.filter(~(has_id.gather("alias") & has_id.gather("team")))
    if same.is_empty():
        return games
    named = same.select(
        spelling=games.teams.gather(same["alias"]), team=games.teams.gather(same["team"])
    )
    told = examples(f'"{alias}" for "{team}"' for alias, team in named.head(6).rows())
    note = Note("mirrored", f"Took {told}, since their games mirror each other.", len(same))
    target = np.arange(len(games.teams))
    target[same["alias"].to_numpy()] = same["team"].to_numpy()
    stays = target == np.arange(len(target))
    rows = renumbered(games.rows, (np.cumsum(stays, dtype=np.int32) - 1)[target])
    spellings = pl.concat([games.spellings.with_columns(pl.col("team").replace(*named)), named])
    merged = replace(games, rows=rows, teams=games.teams.filter(stays), spellings=spellings)
    return merged.noting(note)


def _side(if_home: str, if_away: str) -> pl.Expr:
    return pl.when("listed_home").then(if_home).otherwise(if_away)


def _same_teams(rows: pl.DataFrame, teams: pl.Series) -> pl.DataFrame:
    """Each `alias` with no log of its own, and the `team` whose log has most of its games."""
    logs = rows.select(
        "date",
        lister=_side("home", "away"),
        opponent=_side("away", "home"),
        scored=_side("home_score", "away_score"),
        conceded=_side("away_score", "home_score"),
        site=pl.col("at_home") * (2 * pl.col("listed_home").cast(pl.Int8) - 1),
    ).drop_nulls()
    # As the other side would list it.
    mirrors = logs.select(
        "date",
        lister="opponent",
        opponent="lister",
        scored="conceded",
        conceded="scored",
        site=-pl.col("site"),
    )
    sought = mirrors.join(logs, "lister", "anti").unique().rename({"lister": "alias"})
    spare = logs.join(mirrors, logs.columns, "anti").unique().rename({"lister": "team"})
    matches = sought.join(spare.filter(pl.len().over(GAME) <= MOST_ALIKE), GAME).filter(
        pl.col("team") != pl.col("opponent")
    )
    met = logs.select(team="lister", alias="opponent")
    matches = matches.join(met, PAIR, "anti").join(sought.group_by("alias").len(), "alias")
    games, anchored = pl.struct("date", "opponent").n_unique(), pl.col("anchored")
    total, name = pl.col("len").first(), pl.lit(teams)
    holds_name = name.gather("alias").str.contains(name.gather("team"), literal=True)  # "es Betis"
    matches = matches.with_columns(
        anchored=pl.col("opponent") == pl.col("opponent_right"),
        least=pl.when(holds_name).then(1).otherwise(LEAST_UNANCHORED),
    )
    is_likely = (games >= pl.col("least").first()) & (games >= 0.8 * total)
    likely = _pairs(matches, is_likely | (2 * anchored.sum() > total))
    # Among many teams, a few scores match by chance. The other side must be the same team too.
    others = likely.select(opponent_right="alias", opponent="team")
    confirmed = pl.concat([matches.filter(anchored), matches.join(others, others.columns, "semi")])
    sure = _pairs(confirmed.join(likely, PAIR, "semi"), 2 * games > total)
    return sure.filter(pl.col("alias").is_unique()).sort("alias")


def _pairs(matches: pl.DataFrame, condition: pl.Expr) -> pl.DataFrame:
    return matches.group_by(PAIR).agg(holds=condition).filter("holds").select(PAIR)
