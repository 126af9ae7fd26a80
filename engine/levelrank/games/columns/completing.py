"""Sheets that no layout fits as they stand: their roles are named, or columns are added."""

import re
from collections.abc import Container, Iterable
from itertools import combinations, product

import numpy as np
import polars as pl

from levelrank.errors import InputError
from levelrank.games.columns.layouts import PUBLISHERS, SHARED, SIDE_NOUNS, SIDE_ROLES, Layout
from levelrank.games.formats.cells import BLANKS, as_text, flags, numbers, vocabulary
from levelrank.games.formats.sheet import SAMPLE_ROWS, Sheet, key

MATCHUP = r"^\s*(?P<team>.+?)\s+(?P<site>@|(?i:vs)\.?)\s+(?P<opponent>.+?)\s*$"
LOG = SIDE_ROLES["team"].headings
MOST_COMPARED = 100  # columns


def with_publishers_roles(sheet: Sheet, chosen: Container[str]) -> tuple[Sheet, dict[str, int]]:
    """The roles that a known publisher's columns have, unless --column speaks of the teams."""
    keys = set(map(key, sheet.header))
    for publisher in PUBLISHERS:
        layout = SIDE_ROLES[next(iter(publisher.roles))]
        asked = [role for role in (*SIDE_ROLES, "score") if role in chosen]
        of_scores = [role for role in asked if role.endswith("score")]
        is_other = any(SIDE_ROLES.get(role, layout) is not layout for role in asked)
        if is_other or not keys.issuperset(publisher.marks.split()):
            continue
        if not keys.isdisjoint(layout.headings[layout.first.role]):  # the side has a plainer column
            continue
        positions = {}
        for role, headings in publisher.roles.items():
            found = [at for heading in headings.split() if (at := sheet.find(heading)) is not None]
            if role in chosen or not found or (of_scores and role.endswith("score")):
                continue
            positions[role] = found[0]
            if len(found) > 1:
                cells = pl.select(pl.coalesce(as_text(sheet.column(at)) for at in found))
                positions[role] = len(sheet.header)
                sheet = sheet.with_columns([(sheet.label(found[0]), cells.to_series())])
        return sheet, positions
    return sheet, {}


def with_other_sides(sheet: Sheet) -> Sheet:
    """Where a row is one side of a game, add the other side's row as the opponent's columns."""
    game, parts = sheet.find(*SHARED["game_id"]), _matchups(sheet)
    ids = None if game is None else sheet.column(game)
    if parts is not None:
        sheet = _with_matchups(sheet, parts)
        if ids is None and (day := sheet.find(*SHARED["date"])) is not None:
            pair = pl.min_horizontal("team", "opponent"), pl.max_horizontal("team", "opponent")
            ids = parts.select(pl.concat_str(pl.lit(sheet.column(day)), *pair)).to_series()
    if (team := sheet.find(*LOG["team"], *LOG["team_id"])) is None:
        return sheet
    partner = _partners(ids, len(sheet.lines))
    if parts is None and 2 * partner.null_count() > len(partner):
        return sheet
    theirs = {
        at: sheet.column(at).gather(partner) for at, text in enumerate(sheet.header) if key(text)
    }
    if parts is not None:  # which also names an opponent that has no row
        names = as_text(sheet.column(team))
        known = pl.DataFrame([parts["team"].rename("code"), names.rename("name")]).drop_nulls()
        known = known.unique("code", keep="first")
        theirs[team] = as_text(theirs[team]).fill_null(parts["opponent"].replace(*known))
        points, lead = sheet.find("pts"), sheet.find("plusminus")
        if points is not None and lead is not None:
            rest = numbers(sheet.column(points))[0] - numbers(sheet.column(lead))[0]
            theirs[points] = as_text(theirs[points]).fill_null(as_text(pl.Series(rest)))
    return sheet.with_columns(
        [(f"opponent {sheet.header[at]}", cells) for at, cells in theirs.items() if cells.count()]
    )


def _matchups(sheet: Sheet) -> pl.DataFrame | None:
    """The team, site and opponent in the NBA's "BOS @ NYK"."""
    if (at := sheet.find("matchup")) is None:
        return None
    if sheet.find("playerid", "playername") is not None:
        raise InputError(
            f"{sheet.name} is a log of players, whose points are not their teams'. "
            "Export the teams' game log instead."
        )
    return as_text(sheet.column(at)).str.extract_groups(MATCHUP).struct.unnest()


def _with_matchups(sheet: Sheet, parts: pl.DataFrame) -> Sheet:
    added = [("team location", parts["site"])]
    if sheet.find(*LOG["team"]) is None:
        added.append(("team", parts["team"]))
    if (result := sheet.find("wl")) is not None and sheet.column(result).count():
        added.append(("played", sheet.column(result).is_not_null()))  # a live game has no W or L
    return sheet.with_columns(added)


def _partners(ids: pl.Series | None, rows: int) -> pl.Series:
    """For each row, the one other row with its id, or null."""
    if ids is None:
        return pl.repeat(None, rows, dtype=pl.UInt32, eager=True)
    row, is_pair = pl.col("row"), (pl.len().over("id") == 2) & pl.col("id").is_not_null()
    numbered = as_text(ids).to_frame("id").with_row_index("row")
    return numbered.select(pl.when(is_pair).then(row.reverse().over("id"))).to_series()


def sides_of_winner(sheet: Sheet) -> dict[str, int]:
    """The two columns that a winner's column points to, by their teams or by their headings."""
    winner = sheet.find("winner", "winnername", "winningteam", "result", "preference", "vote")
    if winner is None:
        return {}
    top = sheet.cells.head(SAMPLE_ROWS).get_columns()[:MOST_COMPARED]
    texts = [as_text(cells).fill_null("").str.strip_chars().str.to_lowercase() for cells in top]
    if winner >= len(texts):
        return {}
    decided = ~(texts[winner].is_in(BLANKS) | texts[winner].str.contains("^(tie|draw|both)"))
    winners = texts[winner].filter(decided)
    words = winners.unique().str.replace("vote$", "")
    others = [at for at in range(len(texts)) if at != winner]
    named = {at: (texts[at].filter(decided) == winners).to_numpy() for at in others}
    pointed = _headed_by(sheet, others, set(map(key, words)) - {"0", "15"})  # codes for a tie
    pairs = pointed or [
        (a, b)
        for a, b in combinations([at for at in others if named[at].any()], 2)
        if (named[a] ^ named[b]).mean() > 0.9
    ]
    if len(pairs) != 1:
        return {}
    return {"team1": min(pairs[0]), "team2": max(pairs[0]), "result": winner}


def _headed_by(sheet: Sheet, positions: Iterable[int], words: set[str]) -> list[tuple[int, int]]:
    """The columns whose headings are two words, such as "North" and "South", but for a noun."""
    if len(words) != 2:
        return []
    keys = {at: key(sheet.header[at]) for at in positions}
    first, second = [
        [at for at in keys if keys[at] == word]
        or [at for at in keys if re.sub(SIDE_NOUNS, "", keys[at]) == word]
        for word in words
    ]
    if first and second:
        return list(product(first, second))
    one, other = words  # or they end in them, as system_a and system_b do
    return [
        (a, b)
        for a, b in product(keys, keys)
        if keys[a].endswith(one) and keys[b] == keys[a].removesuffix(one) + other
    ]


def result_of_flags(sheet: Sheet, layout: Layout) -> pl.Series | None:
    """From a column for each side that says if it won, as home_winner and away_winner do."""
    won = []
    for side in (layout.first, layout.second):
        headings = [
            heading
            for word in ("winner", "win", "won", "result")
            for heading in side.compounds(word)
        ]
        if (at := sheet.find(*headings)) is None:
            return None
        marked, unclear = flags(sheet.column(at), {"win": True})
        # Chess.com has "win" for one side, and for the other, how it lost or drew.
        if unclear.any() and "win" not in vocabulary(sheet.column(at)):
            return None
        won.append(np.where(sheet.column(at).is_null(), np.nan, marked))
    first, second = np.nan_to_num(won)
    return pl.Series(np.where(np.isnan(won).all(axis=0), np.nan, (1 + first - second) / 2))
