"""The words by which files mark a game as not played, called off or given up."""

import numpy as np
import polars as pl

from levelrank.arrays import Bools
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.formats.cells import FLAGS, distinct, flags, translate

_CALLED_OFF = r"cancell?ed|canc?|abandoned|abd|abn|no[ _](contest|result)|void|annulled"
_TO_COME = r"scheduled|not[ _](started|played)|unplayed|upcoming|preview|timed|ns|postponed|ppd"
_TO_COME += r"|pstp?|in[ _](progress|play)|live|incomplete|unfinished|unterminated|suspended"
# These say that a game is not over only as its status. Among remarks, Q1 may be a round.
_PERIOD = r"(q[1-4]|\d(st|nd|rd|th))"
_PHASES = r"pre(-?game)?|warmup|fut|in|in[ _]?progress\b.*|playing|ongoing|crit|paused|interrupted"
_PHASES += r"|(rain[ _])?delay(ed)?\b.*|(suspended|postponed):.*|intermission|half[ _-]?time|ht"
_PHASES += rf"|[12]h|q[1-4]|(first|second)[ _]half|end[ _](of[ _])?(period|{_PERIOD})"
_PHASES += rf"|(.*\s)?{_PERIOD}[ _](qtr|quarter|period|half)|(top|bot(tom)?|mid|end) \d+\w\w"
_PHASES += rf"|\d+(\+\d+)?['’]|\d+:\d\d\W+{_PERIOD}|{_PERIOD}\W+\d+:\d\d"
_GIVEN_UP = r"forfeit|walk ?over|disqualifi|awarded to\b|w\.o\."
_GIVEN_UP += r"|(awarded|awd|w/?o|fft?|dq|dsq|default(ed)?)\W*$"
_STATUS = r"(?i)^\W*((status|game|match)[ _])?"

CANCELLED = rf"{_STATUS}({_CALLED_OFF})\b"
UNPLAYED = rf"{_STATUS}({_CALLED_OFF}|{_TO_COME})\W*(\(.*)?$"
IN_PLAY = rf"{_STATUS}({_PHASES})\W*$"
FORFEIT = rf"{_STATUS}({_GIVEN_UP})"
# In place of a score. Chess writes * for a game in play, and +/- or 1F-0F for one given up.
UNPLAYED_SCORE = UNPLAYED + r"|^\W*(p|p-p|pp|v|vs|n/?c)\W*$|^\*$"
FORFEIT_SCORE = FORFEIT + r"|^\s*(\+ ?[-/:] ?-|- ?[-/:] ?\+|[01]f-[01]f)\s*$"
DRAWN = r"(?i)^\W*(drawn?|tied?)\W*$"
# In a tennis score. A retirement after some play counts, and one before any play does not.
NO_SET_PLAYED = FORFEIT + r"|^[\W0]*(ret(ired|'d)?|def)\W*$"
SETS_UNFINISHED = r"(?i)\b(ab[dn]|abandoned|unfinished|susp(ended)?|in progress)\b"


def marked_games(columns: GameColumns, among: Bools) -> tuple[Bools, Bools]:
    """Games that a column of their own marks as unplayed, and as forfeits."""
    unplayed, forfeit = np.zeros((2, len(among)), dtype=bool)
    for column in remarks(columns):
        unplayed |= matches(column, UNPLAYED, among)
        forfeit |= matches(column, FORFEIT, among)
    if "status" in columns:
        unplayed |= matches(columns["status"], IN_PLAY, among)
    if "sets" in columns:
        unplayed |= matches(columns["sets"], f"{UNPLAYED}|{SETS_UNFINISHED}", among)
        forfeit |= matches(columns["sets"], NO_SET_PLAYED, among)
    if "played" in columns:
        unplayed |= translate(columns["played"], lambda text: FLAGS.get(text, True)) == 0
    if "forfeit" in columns:
        marked, named = flags(columns["forfeit"], {})  # the cell may name the side that gave up
        forfeit |= marked | named
    return unplayed, forfeit


def cancelled_games(columns: GameColumns, unplayed: Bools) -> Bools:
    """Of the unplayed games, those that never will be."""
    cancelled = np.zeros(len(unplayed), dtype=bool)
    for role in ("status", "notes", "result", "sets", *columns.score_roles):
        if role in columns:
            cancelled |= matches(columns[role], CANCELLED, unplayed)
    return cancelled


def remarks(columns: GameColumns) -> list[pl.Series]:
    return [columns[role] for role in ("status", "notes") if role in columns]


def matches(column: pl.Series, pattern: str, among: Bools) -> Bools:
    """Each distinct cell is tried once."""
    if not among.any():
        return np.zeros(len(among), dtype=bool)
    values, codes = distinct(column)
    found: Bools = values.str.contains(pattern).to_numpy()[codes] & among
    return found
