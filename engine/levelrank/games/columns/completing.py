"""Sheets that no layout fits as they stand: their roles are named, or columns are added."""

import re
from collections.abc import Container, Iterable
from itertools import combinations, product

import numpy as np
import polars as pl

from levelrank.games.columns.layouts import PUBLISHERS, SHARED, SIDE_NOUNS, SIDE_ROLES, Layout
from levelrank.games.formats.cells import BLANKS, as_text, flags, numbers
from levelrank.games.formats.sheet import SAMPLE_ROWS, Sheet, key

MATCHUP = r"^\s*(?P<team>.+?)\s+(?P<site>@|(?i:vs)\.?)\s+(?P<opponent>.+?)\s*$"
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
    teams = SIDE_ROLES["team"].headings
    game, matchup = sheet.find(*SHARED["game_id"]), sheet.find("matchup")
    parts = None
    if matchup is not None:  # the NBA's "BOS @ NYK"
        parts = as_text(sheet.column(matchup)).str.extract_groups(MATCHUP).struct.unnest()
        own = [("team", parts["team"])] * (sheet.find(*teams["team"]) is None)
        sheet = sheet.with_columns([*own, ("team location", parts["site"])])
    if (team := sheet.find(*teams["team"], *teams["team_id"])) is None:
        return sheet
    partner = _partners(None if game is None else sheet.column(game), len(sheet.lines))
    if parts is None and 2 * partner.null_count() > len(partner):
        return sheet
    theirs = {at: sheet.column(at).gather(partner) for at in range(len(sheet.header))}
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


def _partners(ids: pl.Series | None, rows: int) -> pl.Series:
    """For each row, the one other row with its id, or null."""
    if ids is None:
        return pl.repeat(None, rows, dtype=pl.UInt32, eager=True)
    row, is_pair = pl.col("row"), (pl.len().over("id") == 2) & pl.col("id").is_not_null()
    numbered = as_text(ids).to_frame("id").with_row_index("row")
    return numbered.select(pl.when(is_pair).then(row.reverse().over("id"))).to_series()


def sides_of_winner(sheet: Sheet) -> dict[str, int]:
    """The two columns that a winner's column points to, by their teams or by their headings."""
    if (winner := sheet.find("winner", "winnername", "result")) is None:
        return {}
    top = sheet.cells.head(SAMPLE_ROWS).get_columns()[:MOST_COMPARED]
    texts = [as_text(cells).fill_null("").str.strip_chars().str.to_lowercase() for cells in top]
    if winner >= len(texts):
        return {}
    decided = ~(texts[winner].is_in(BLANKS) | texts[winner].str.contains("^(tie|draw|both)"))
    winners = texts[winner].filter(decided)
    others = [at for at in range(len(texts)) if at != winner]
    named = {at: (texts[at].filter(decided) == winners).to_numpy() for at in others}
    pointed = _headed_by(sheet, others, set(map(key, winners.unique())) - {"0"})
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
            heading for word in ("winner", "win", "won") for heading in side.compounds(word)
        ]
        if (at := sheet.find(*headings)) is None:
            return None
        marked, unclear = flags(sheet.column(at), {})
        if unclear.any():
            return None
        won.append(np.where(sheet.column(at).is_null(), np.nan, marked))
    first, second = np.nan_to_num(won)
    return pl.Series(np.where(np.isnan(won).all(axis=0), np.nan, (1 + first - second) / 2))
