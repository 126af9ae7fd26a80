"""Several forecasters side by side on the same games: their tables, summary and notes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from levelrank.errors import counted
from levelrank.evaluation import scores
from levelrank.evaluation.scores import CHANCES, FORECAST_COLUMNS, LOSSES
from levelrank.notes import Note

COMMON_TIES = 0.05  # the share of games from which a tie is scored as an outcome, by default
PAIRED = [f"{loss}_{figure}" for loss in LOSSES for figure in ("difference", "se")]


@dataclass(frozen=True)
class Report:
    """`forecasts` has, for each model, a row for each of the `tested` games."""

    tested: pl.DataFrame
    forecasts: Mapping[str, pl.DataFrame]
    counts: pl.Series  # whether each game is scored
    ties: str | None  # as --ties was given

    @cached_property
    def three_way(self) -> bool:
        if self.ties:
            return self.ties == "count"
        return self._tied_games >= COMMON_TIES * int(self.counts.sum())

    def per_game(self) -> pl.DataFrame:
        return self._all_games.select("model", *self.tested.columns, *FORECAST_COLUMNS, "log_loss")

    def by_season(self) -> pl.DataFrame:
        return scores.averages(self._scores, "season")

    def by_week(self) -> pl.DataFrame:
        return scores.by_week(self._scores)

    def calibration(self) -> pl.DataFrame:
        return scores.calibration(self._scores)

    def totals(self) -> pl.DataFrame:
        """A row for each model, with its paired differences from the first."""
        first = next(iter(self.forecasts))
        paired = pl.DataFrame(
            [row for row in self._differences if row["baseline"] == first],
            {"model": pl.String, **dict.fromkeys(PAIRED, pl.Float64)},
        )
        totals = scores.averages(self._scores).insert_column(1, self._seasons)
        return totals.join(paired, on="model", how="left", maintain_order="left")

    def summary(self) -> dict[str, Any]:
        return {
            "ties": "count" if self.three_way else "omit",
            "models": scores.averages(self._scores).to_dicts(),
            "differences": self._differences,
            "weeks": self.by_week().to_dicts(),
            "calibration": self.calibration().to_dicts(),
            "favourites": scores.strong_favourites(self._scores).to_dicts(),
        }

    def notes(self) -> list[Note]:
        """How ties were scored, and each model's gaps."""
        notes = [self._ties_note()] if self._tied_games else []
        coin = "a third for each outcome" if self.three_way else "a coin"
        gaps = self._scores.group_by("model", maintain_order=True).agg(
            unanswered=pl.col("win_probability").null_count(),
            impossible=((pl.col("result") == 0.5) & (pl.col("tie_probability") == 0)).sum(),
        )
        for model, unanswered, impossible in gaps.iter_rows():
            if unanswered:
                finding = f"No forecast for {counted(unanswered, 'game')}, each scored as {coin}."
                notes.append(Note("no forecast", finding, unanswered, subject=model))
            if impossible and self.three_way:
                finding = (
                    f"Gave no chance to {counted(impossible, 'tie')}, each scored as one in a "
                    "million."
                )
                advice = "For a fair comparison, use --ties omit."
                notes.append(Note("no tie chance", finding, impossible, (), advice, model))
        return notes

    def verdicts(self) -> list[Note]:
        """Each model's log loss over all seasons, beside the first model's."""
        notes, first = [], next(iter(self.forecasts))
        for row in self.totals().drop_nulls("log_loss").iter_rows(named=True):
            scored = row["games"] - (0 if self.three_way else row["ties"])
            finding = f"Log loss {row['log_loss']:.4f} in {counted(scored, 'game')}"
            if row["log_loss_se"] is not None:
                gap, se = row["log_loss_difference"], row["log_loss_se"]
                finding += f", which is {gap:+.4f} ± {se:.4f} against {first}"
            notes.append(Note("score", f"{finding}.", subject=row["model"]))
        return notes

    def _ties_note(self) -> Note:
        ties = counted(self._tied_games, "tied game")
        if self.three_way:
            finding = f"The scores are three-way (win, tie, loss), and include {ties}."
            advice = "To leave ties out, use --ties omit."
        else:
            finding = f"The scores are two-way (win, loss), and leave out {ties}."
            advice = "To score a tie as a third outcome, use --ties count."
        return Note("ties", finding, self._tied_games, advice=advice)

    @cached_property
    def _tied_games(self) -> int:
        return int((self.counts & (self.tested["result"] == 0.5)).sum())

    @cached_property
    def _all_games(self) -> pl.DataFrame:
        stacked = pl.concat(
            self.tested.hstack(_complete(table)).with_columns(
                model=pl.lit(name), counts=self.counts
            )
            for name, table in self.forecasts.items()
        )
        scored = scores.game_scores(stacked, self.three_way)
        return scored.with_columns(pl.when("counts").then("log_loss"))

    @cached_property
    def _scores(self) -> pl.DataFrame:
        return self._all_games.filter("counts")

    @cached_property
    def _differences(self) -> list[dict[str, Any]]:
        return scores.paired_differences(self._scores)

    @property
    def _seasons(self) -> pl.Expr:
        """The one season that was scored, or the first and the last."""
        seasons = self._scores["season"].unique(maintain_order=True)
        span = f"{seasons[0]} to {seasons[-1]}" if len(seasons) > 1 else seasons.cast(pl.String)[0]
        return pl.lit(span, pl.String).alias("season")


def _complete(forecasts: pl.DataFrame) -> pl.DataFrame:
    """With every column of a forecast, and null wherever there is no figure."""
    absent = [name for name in FORECAST_COLUMNS if name not in forecasts.columns]
    filled = forecasts.with_columns(pl.lit(None).alias(name) for name in absent)
    filled = filled.select(FORECAST_COLUMNS).cast(pl.Float64).fill_nan(None)
    is_answered = pl.all_horizontal(pl.col(*CHANCES).is_not_null())
    return filled.with_columns(pl.when(is_answered).then(pl.col(*CHANCES)))
