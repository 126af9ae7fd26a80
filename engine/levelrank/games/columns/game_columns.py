"""A sheet of games with its layout, and the column that plays each role."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from levelrank.games.columns.layouts import TEAM1_SITE, Layout
from levelrank.games.formats.sheet import SAMPLE_ROWS, Sheet, key

DATE_ROLES = ("date", "day_first_date", "month_first_date")


@dataclass(frozen=True)
class GameColumns:
    """A sheet whose columns are known by role."""

    sheet: Sheet
    layout: Layout
    positions: Mapping[str, int]

    def __contains__(self, role: str) -> bool:
        return role in self.positions

    def __getitem__(self, role: str) -> pl.Series:
        return self.sheet.column(self.positions[role])

    def label(self, role: str) -> str:
        return self.sheet.label(self.positions[role])

    def unused(self) -> list[int]:
        """The positions of the file's columns that have no role, or one read only for remarks."""
        used = {at for role, at in self.positions.items() if role not in ("status", "sets")}
        return [at for at in range(len(self.sheet.own_header)) if at not in used]

    def top(self) -> "GameColumns":
        """The first rows, by which a column is judged."""
        cells, lines = self.sheet.cells.head(SAMPLE_ROWS), self.sheet.lines[:SAMPLE_ROWS]
        return replace(self, sheet=replace(self.sheet, cells=cells, lines=lines))

    def without(self, *roles: str) -> "GameColumns":
        kept = {role: at for role, at in self.positions.items() if role not in roles}
        return GameColumns(self.sheet, self.layout, kept)

    def with_role(self, role: str, cells: pl.Series, label: str) -> "GameColumns":
        """Give a role a column that is worked out from others."""
        sheet = self.sheet.with_columns([(label, cells)])
        return GameColumns(sheet, self.layout, {**self.positions, role: len(self.sheet.header)})

    @property
    def listed_twice(self) -> bool:
        by_site = "location" in self and key(self.label("location")) == TEAM1_SITE
        return self.layout.listed_twice or by_site

    @property
    def team_roles(self) -> list[str]:
        return [side if side in self else f"{side}_id" for side in self.layout.sides]

    @property
    def sides_in_order(self) -> bool:
        """Whether the first side's column is left of the second's."""
        first, second = (self.positions[role] for role in self.team_roles)
        return first < second

    @property
    def score_roles(self) -> list[str]:
        """For each side, or none at all."""
        roles = ["score", "score"] if "score" in self else list(self.layout.side_scores)
        return roles if all(role in self for role in roles) else []

    @property
    def score_labels(self) -> str:
        """What to call the one or two columns of scores in a message."""
        return " and ".join(map(self.label, dict.fromkeys(self.score_roles)))

    @property
    def has_scores(self) -> bool:
        return bool(self.score_roles)

    @property
    def lacks_names(self) -> bool:
        return not any(side in self for side in self.layout.sides)

    @property
    def counts_days(self) -> bool:
        dated = any(role in self for role in DATE_ROLES)
        return "day_number" in self and "season" in self and not dated

    @property
    def has_results(self) -> bool:
        return self.has_scores or self.layout.first_won or "result" in self
