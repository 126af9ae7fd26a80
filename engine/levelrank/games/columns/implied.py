"""Sites and ids that a sheet gives only by way of its teams' names become columns of their own."""

from collections.abc import Container

import polars as pl

from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.layouts import HOME_AND_AWAY, SIDE_ROLES
from levelrank.games.formats.cells import as_text
from levelrank.games.formats.sheet import SAMPLE_ROWS, key
from levelrank.games.formats.spelling import name_keys

SITE_MARK = r"^\s*(@|at |[vV]s\.|[vV]s )\s*"
# FBref writes a country on the side nearest the score: "Milan it" at home, "it Milan" away.
WITH_COUNTRY = {
    "home": r"^(?P<name>.*\p{Lu}.*) (?P<country>[a-z]{2,3})$",
    "away": r"^(?P<country>[a-z]{2,3}) (?P<name>.*\p{Lu}.*)$",
}


def with_implied_columns(columns: GameColumns, chosen: Container[str]) -> GameColumns:
    """`chosen` holds the roles that --column settles."""
    if not all(side in columns for side in columns.layout.sides):
        return columns
    if columns.layout is HOME_AND_AWAY:
        columns = _with_countries(columns) if "score" in columns else columns
        return _with_listing_side(columns if "home" in chosen else _with_places(columns))
    if "location" in chosen or columns.layout.home_by == "column":
        return columns
    if "location" not in columns:
        columns = _with_named_host(columns)
    return _with_site_marks(columns) if columns.layout.listed_twice else columns


def _with_countries(columns: GameColumns) -> GameColumns:
    """The country goes into an id, so that namesakes from two countries stay apart."""
    for side, pattern in WITH_COUNTRY.items():
        sample = as_text(columns[side].head(SAMPLE_ROWS)).drop_nulls()
        sample = sample.filter(sample != columns.label(side))
        if f"{side}_id" in columns or not sample.str.contains(pattern).all():
            return columns
    for side, pattern in WITH_COUNTRY.items():
        cells = as_text(columns[side])
        parts = cells.str.extract_groups(pattern).struct.unnest()
        columns = columns.with_role(side, parts["name"].fill_null(cells), columns.label(side))
        columns = columns.with_role(f"{side}_id", parts["name"] + " " + parts["country"], "")
    return columns


def _with_places(columns: GameColumns) -> GameColumns:
    """ESPN's home_name is a mascot, which teams may share. Then home_location goes before it."""
    sheet, sides = columns.sheet, columns.layout.sides
    found = {side: at for side in sides if (at := sheet.find(f"{side}location")) is not None}
    if len(found) < len(sides) or key(columns.label("home")) != "homename":
        return columns
    names = {side: as_text(columns[side]) for side in sides}
    full = {side: as_text(sheet.column(at)) + " " + names[side] for side, at in found.items()}
    if pl.concat(full.values()).drop_nulls().n_unique() > pl.concat(names.values()).n_unique():
        for side in sides:
            columns = columns.with_role(
                side, full[side].fill_null(names[side]), columns.label(side)
            )
    return columns


def _with_listing_side(columns: GameColumns) -> GameColumns:
    """Team logs may have home and away beside team and opponent, and so each game twice."""
    roles = [SIDE_ROLES["team"].role_of.get(key(heading)) for heading in columns.sheet.header]
    if "team" not in roles or "opponent" not in roles:
        return columns
    team = name_keys(as_text(columns.sheet.column(roles.index("team"))))
    at_home = team.eq_missing(name_keys(as_text(columns["home"])))
    return columns.with_role("listed_home", at_home, "")


def _with_named_host(columns: GameColumns) -> GameColumns:
    """Beside winner and loser, say, a column called "Home team" names one of the two."""
    headings = SIDE_ROLES["home"].headings["home"]
    for at, heading in enumerate(columns.sheet.header):
        if key(heading) in headings and at not in columns.positions.values():
            host = name_keys(as_text(columns.sheet.column(at)))
            first, second = (host == name_keys(as_text(columns[s])) for s in columns.layout.sides)
            if (first | second).any():
                site = pl.when(first).then(pl.lit("H")).when(second).then(pl.lit("A"))
                # Any other cell must itself be a site, such as "Neutral", or blank.
                sites = pl.select(site.otherwise(host)).to_series()
                return columns.with_role("location", sites, heading)
    return columns


def _with_site_marks(columns: GameColumns) -> GameColumns:
    """An opponent may be written "@ Duke", "at Duke" or "vs. Duke"."""
    opponents = as_text(columns["opponent"])
    if not opponents.head(SAMPLE_ROWS).str.contains(SITE_MARK).any():
        return columns
    if as_text(columns["team"].head(SAMPLE_ROWS)).str.contains(SITE_MARK).any():
        return columns  # the names themselves are like that, as @handles are
    label = columns.label("opponent")
    if "location" not in columns:
        marks = opponents.str.extract(SITE_MARK).str.to_lowercase()
        marks = marks.fill_null(opponents.str.head(0))  # an empty row stays empty
        marks = marks.str.strip_chars(" .").replace("at", "@")
        # Where home games have no mark, "vs" is a neutral site.
        versus = "N" if {"", "@", "vs"} <= set(marks.filter(opponents != label)) else "H"
        sites = marks.replace({"vs": versus, "": "H" if (marks == "@").any() else "N"})
        columns = columns.with_role("location", sites, f"the marks in {label}")
    return columns.with_role("opponent", opponents.str.replace(SITE_MARK, ""), label)
