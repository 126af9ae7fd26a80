"""The columns of levelrank's tables in a reader's words: a heading, and what it means."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from levelrank.runtime.export.digits import decimals
from levelrank_jobs.site.packing import Column, Packed, is_number

Words = tuple[str, str]  # a heading, and its meaning unless that is plain
Glossary = Mapping[str, Words]

COMMON: dict[str, Words] = {
    "group": ("Group", "Teams linked by a chain of games. Ratings compare only within a group."),
    "rank_best": ("Best rank", "The best rank that the games leave plausible."),
    "rank_worst": ("Worst rank", "The worst rank that the games leave plausible."),
    "rank_within": ("Rank in class", "Among the teams of the same conference or other class."),
    "rank_within_best": ("Best in class", ""),
    "rank_within_worst": ("Worst in class", ""),
    "rating": ("Rating", "Higher is better. The gap between two ratings is what matters."),
    "se": ("Give or take", "The standard error: how far off the figure typically is."),
    "low": ("Low", "The lower end of the range in which the true figure very likely lies."),
    "high": ("High", "The upper end of that range."),
    "schedule_strength": ("Schedule", "The average rating of the opponents played."),
    "offense": ("Offense", "The part of the rating that comes from scoring."),
    "defense": ("Defense", "The part that comes from stopping opponents. Higher is better."),
    "offense_se": ("Offense, give or take", ""),
    "defense_se": ("Defense, give or take", ""),
    "sigma0": ("Luck in a game", "How far a game's margin typically is from the expected one."),
    "neutral": ("Neutral site", ""),
    "margin": ("Margin", "By how much the first team leads the second."),
    "t": ("Margin in errors", "The margin divided by its standard error."),
    "p_value": ("p-value", "How often two equal teams would be this far apart by luck."),
    "prediction_low": ("Result, low", "The lower end of the range for one game's margin."),
    "prediction_high": ("Result, high", "The upper end of that range."),
    "win_probability": ("Win", "The first team's chance of winning."),
    "tie_probability": ("Tie", ""),
    "loss_probability": ("Loss", ""),
    "probability": ("Chance", ""),
    "adjusted": ("Expected", "What the ratings expect of the game, for the home side."),
    "adjusted_total": ("Expected total", ""),
    "residual": ("Surprise", "What happened, less what was expected."),
    "studentized": ("Surprise in errors", "Beyond 3 is rare."),
    "studentized_total": ("Total's surprise in errors", ""),
    "redundancy": ("Checked share", "How much of an error in this game the others would reveal."),
    "flagged": ("Flagged", "So far off that the score should be checked. It is still counted."),
    "untestable": ("Unchecked", "No other game checks this one."),
    "performance": ("Played like", "The rating that this game alone would give."),
    "pull": ("Effect", "How far the game pulls the rating up or down. The pulls balance."),
    "log_loss": ("Log loss", "The usual score for chances. Lower is better."),
    "brier": ("Brier score", "The mean squared error of the chances. Lower is better."),
    "rps": ("Ranked score", "Like the Brier score, with a tie between a win and a loss."),
    "accuracy": ("Called right", "The share of games that went the likeliest way."),
    "coverage": ("In range", "The share of margins that fell inside the forecast's range."),
    "no_forecast": ("No forecast", "Games that the model could not forecast."),
    "margin_rmse": ("Margin error", "How far off the expected margin typically was."),
    "model": ("Forecast by", ""),
    "baseline": ("Compared with", ""),
    "log_loss_difference": (
        "Log loss, difference",
        "Below zero, the first forecast was the better.",
    ),
    "log_loss_se": ("Log loss, give or take", "The standard error of that difference."),
    "brier_difference": ("Brier score, difference", ""),
    "brier_se": ("Brier score, give or take", ""),
    "rps_difference": ("Ranked score, difference", ""),
    "rps_se": ("Ranked score, give or take", ""),
}
SEASON: dict[str, Words] = {
    "rank": ("Place", ""),
    "games": ("Played", ""),
    "wins": ("Won", ""),
    "losses": ("Lost", ""),
    "ties": ("Tied", ""),
    "overtime_wins": ("OT won", "Wins in overtime or a shoot-out. They are part of the wins."),
    "overtime_losses": ("OT lost", "Losses in overtime or a shoot-out."),
    "points": ("Points", "In the table, by the league's rule."),
    "win_percentage": ("Win share", "The share of games won, with a tie as half."),
    "scored": ("For", "All that the team has scored."),
    "allowed": ("Against", "All that it has allowed."),
    "difference": ("Difference", ""),
    "decided_by": ("Tie-break", "What parted this team from others that are level with it."),
    "home_record": ("Home", "Wins, losses, and any ties or overtime losses, at home."),
    "away_record": ("Away", ""),
    "conference_record": ("Conference", "The record against teams of the same table."),
    "record": ("Record", "Wins, losses, and any ties or overtime losses."),
    "rpi": ("RPI", "A blend of the winning shares of the team, its opponents and theirs."),
    "strength_of_record": ("Strength of record", "How hard this record was to earn."),
    "strength_of_record_range": ("Its range", ""),
    "games_left": ("Games left", ""),
    "expected_wins": ("Expected wins", "At the season's end, on average."),
    "wins_range": ("Range of wins", "Where the final figure is likely to fall."),
    "expected_points": ("Expected points", "At the season's end, on average."),
    "points_range": ("Range of points", "Where the final figure is likely to fall."),
    "expected_place": ("Expected place", ""),
    "first": ("Finish first", "The chance of ending the season at the top of this table."),
    "playoffs": ("Reach playoffs", ""),
    "champion": ("Win the title", ""),
}
NUMBERED = {
    "top": "Finish in top {}",
    "bottom": "Finish in bottom {}",
    "round": "Win round {}",
    "place": "Place {}",
}
CHANCE = re.compile(r"(\w+_)?probability|(top|bottom|round|place)_\d+|first|playoffs|champion")
SHARES = ("accuracy", "coverage")
LOW_FIRST = re.compile(r"rank(?!_change)|seed|group|line|slot|place$|loss$|brier|rps|rmse")
DIGITS = {"win_percentage": 3, "rpi": 4, "expected_wins": 1, "expected_points": 1}
CHANCE_DIGITS = 4


def heading(name: str) -> str:
    """A name as a heading, for what the glossary does not know, such as a column of team info."""
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]


def words_for(name: str, glossary: Glossary = COMMON) -> Words:
    stem, _, number = name.rpartition("_")
    if name not in glossary and stem in NUMBERED and number.isdigit():
        return NUMBERED[stem].format(number), ""
    return glossary.get(name, (heading(name), ""))


def description(column: pl.Series, glossary: Glossary = COMMON) -> dict[str, Any]:
    """How the scripts should head, explain, sort and show a column."""
    label, about = words_for(column.name, glossary)
    kind = _kind(column)
    digits = DIGITS.get(column.name, decimals(column)) if column.dtype.is_float() else 0
    return {
        "name": column.name,
        "label": label,
        "about": about,
        "kind": kind,
        "digits": CHANCE_DIGITS if kind in ("chance", "share") else digits,
        "lowFirst": bool(LOW_FIRST.search(column.name)),
        # A game is never certain, but a place in the table can be.
        "canBeCertain": kind == "chance" and not column.name.endswith("probability"),
    }


def described(table: pl.DataFrame, glossary: Glossary = COMMON) -> Packed:
    """A table, packed, with each column's description."""
    columns = []
    for column in table:
        about = description(column, glossary)
        values = _truncated(column) if about["kind"] == "chance" else column
        columns.append(about | Column.of(values, about["digits"]).packed())
    return columns


def _kind(column: pl.Series) -> str:
    if column.dtype.is_float() and CHANCE.fullmatch(column.name):
        return "chance" if column.is_between(0, 1).all() else "number"
    if column.dtype.is_float() and column.name in SHARES:
        return "share"
    if column.dtype in (pl.Date, pl.Boolean):
        return "date" if column.dtype == pl.Date else "mark"
    return "number" if is_number(column) else "text"


def _truncated(chances: pl.Series) -> pl.Series:
    """Cut and not rounded, as the page rounds again. What is possible stays above zero."""
    steps = 10**CHANCE_DIGITS
    cut: pl.Series = (chances * steps).floor().clip(lower_bound=(chances > 0).cast(pl.Float64))
    return pl.Series(chances.name, cut / steps)
