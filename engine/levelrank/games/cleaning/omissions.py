"""The record of every row that is left out, and the notes and errors made from it."""

from dataclasses import dataclass, field

import polars as pl

from levelrank.errors import InputError, counted
from levelrank.games.columns.listing import Listing
from levelrank.games.table import NONE_SKIPPED, places
from levelrank.notes import Note, listed

# What is counted, and the note.
KINDS = {
    "bad": ("row", "Skipped {} that could not be read"),
    "heading": ("row", "Skipped {} of headings, totals or remarks"),
    "unplayed": ("game", "Skipped {} not played or with no score yet"),
    "cancelled": ("cancelled game", "Skipped {}"),
    "nil-nil": ("game", "Skipped {} at 0-0 as not played, since the other scores rule that out"),
    "forfeit": ("forfeit", "Left {} out of the ratings"),
    "nominal": ("game", "Left {} out of the ratings as forfeited, since play cannot end so"),
    "bye": ("row", "Skipped {} with a bye, or no opponent yet"),
    "zero weight": ("game", "Skipped {} of weight 0"),
    "other side": ("game", "Counted {} once though listed from each side"),
    "disagrees": ("game", "Counted {} once though the two sides differ on score, site or date"),
    "same id": ("row", "Skipped {} repeating an earlier game_id"),
    "overlap": ("game", "Skipped {} also listed in another file"),
    "outside": ("game", "Skipped {} between two teams outside --pool-outside"),
}
MOST_SHOWN = 5


@dataclass
class Omissions:
    files: list[str] = field(default_factory=list)
    parts: list[pl.DataFrame] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)  # each file's rows, apart from empty ones
    remedy: str = ""  # for the first file in which most cells of a column cannot be read

    def add_file(self, name: str, listing: Listing) -> None:
        """Take in the next file, with the rows that its listing left out."""
        file = pl.lit(len(self.files), pl.Int32)
        self.parts += [part.select(file.alias("file"), pl.all()) for part in listing.left_out]
        self.files.append(name)
        self.sizes.append(len(listing.rows) + sum(map(len, listing.left_out)))
        self.remedy = self.remedy or listing.remedy

    def add(self, rows: pl.DataFrame, kind: str, reason: str | pl.Expr) -> None:
        """Record rows, which have a file and a line. A bad row's reason includes its remedy."""
        if len(rows):
            why = pl.lit(reason) if isinstance(reason, str) else reason
            self.parts.append(rows.select("file", "line", kind=pl.lit(kind), reason=why))

    def drop(
        self, rows: pl.DataFrame, which: pl.Series, kind: str, reason: str | pl.Expr
    ) -> pl.DataFrame:
        """Record the rows that `which` marks, and give the others."""
        if not which.any():
            return rows
        self.add(rows.filter(which), kind, reason)
        return rows.filter(~which)

    def drop_self_play(self, rows: pl.DataFrame, teams: pl.Series) -> pl.DataFrame:
        """Record as bad the rows in which one of `teams` plays itself, and give the others."""
        alone = rows["home"].to_numpy() == rows["away"].to_numpy()
        if not alone.any():
            return rows
        team = pl.lit(teams).gather(pl.col("home"))
        reason = pl.format('"{}" plays itself. Correct one of the two names, or the aliases.', team)
        return self.drop(rows, pl.Series(alone), "bad", reason)

    def place(self, file: str, line: str) -> pl.Expr:
        """Say where a row is, from the columns with these names."""
        if len(self.files) == 1:
            return pl.format("line {}", line)
        return pl.format("{} line {}", pl.lit(pl.Series(self.files)).gather(pl.col(file)), line)

    def _all(self) -> pl.DataFrame:
        return pl.concat(self.parts).sort("file", "line")

    def refuse_bad_rows(self, skip: bool = False, can_skip: bool = True) -> None:
        """With `skip`, refuse only if they are most of a file, which is then misread."""
        if not self.parts or (bad := self._all().filter(kind="bad")).is_empty():
            return
        counts = bad["file"].value_counts().sort("file").rows()
        spoilt = [(file, count) for file, count in counts if 2 * count > self.sizes[file]]
        if skip and can_skip and not spoilt:
            return
        shown = bad.head(MOST_SHOWN).select("file", "line", "reason").rows()
        report = [f"{self.files[file]}, line {line}: {reason}" for file, line, reason in shown]
        if len(more := bad.slice(MOST_SHOWN)):
            where = listed(places(self.files, more))
            report.append(f"And {counted(len(more), 'more row')} ({where}).")
        if spoilt:
            file, count = spoilt[0]
            if count > 1:
                told = f"{count:,} of the {self.sizes[file]:,} rows of {self.files[file]}"
                report.append(f"That is {told}, too many to skip.")
        if self.remedy:
            report.append(self.remedy)
        if can_skip and not spoilt:
            report.append(
                f"To go on without {'them' if len(bad) > 1 else 'it'}, use --skip-bad-rows."
            )
        raise InputError("\n".join(report))

    def notes(self) -> list[Note]:
        if not self.parts:
            return []
        by_kind = self._all().partition_by("kind", as_dict=True)
        return [
            Note(
                kind,
                f"{note.format(counted(len(rows), noun))}.",
                len(rows),
                places(self.files, rows),
            )
            for kind, (noun, note) in KINDS.items()
            if (rows := by_kind.get((kind,))) is not None
        ]

    def account(self) -> str:
        """Why no row is left, for an error."""
        return " ".join(note.for_command() for note in self.notes())

    def record(self) -> pl.DataFrame:
        """As Games.skipped has it."""
        if not self.parts:
            return NONE_SKIPPED
        rows = self._all()
        return rows.with_columns(file=pl.Series(self.files).gather(rows["file"]))
