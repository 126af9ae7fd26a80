"""The league's models, settings and notes in sentences for coaches, parents and fans."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from levelrank import registry
from levelrank.errors import counted
from levelrank.notes import Note
from levelrank.options import Options
from levelrank_jobs.site.glossary import heading
from levelrank_jobs.site.templating import day_in_words, figure_text

# A model that is not here goes by its name in the registry.
MODEL_WORDS = {
    "dynamic": (
        "Current strength",
        "These ratings say how good each team is now. They draw on earlier seasons too, let "
        "teams change with time, and are cautious about a team with few games. They are the ones "
        "to forecast with (the dynamic model).",
    ),
    "least-squares": (
        "By margins (least squares)",
        "These ratings are the ones that best fit the margins of the games, allowing for each "
        "opponent and venue. They know nothing of a team but its results in those games.",
    ),
    "offense-defense": (
        "Offense and defense",
        "These ratings best fit both sides' scores in the games, and split each team's "
        "strength into scoring and stopping opponents.",
    ),
    "dual-proportion": (
        "By big wins (dual proportion)",
        "These ratings rest on who won the games, and on whether a win was a big one. "
        "Running up the score beyond that earns nothing.",
    ),
    "bradley-terry": (
        "By wins (Bradley-Terry)",
        "These ratings rest only on who won the games, against whom and where. The "
        "score plays no part.",
    ),
}

# What each option does, given its value and the unit of the scores.
SETTINGS = {
    "cap": "No game counts as won by more than {value:g} {unit}.",
    "half_life": "Recent games count more: a game's weight halves every {value:g} days.",
    "since": "Games before {value} are left out.",
    "until": "Games after {value} are left out.",
    "all_together": "All seasons are rated together, as one.",
    "no_home": "No home advantage is allowed for.",
    "min_games": "A team needs {value:g} games to be ranked.",
    "pool_outside": "All opponents from outside the league count as one team, Other.",
    "rank_only": "Teams from outside the league are rated but not ranked.",
    "big_win": "A win by {value:g} {unit} or more counts as a big win.",
    "prior_ties": "Each team starts with {value:g} imaginary tied games, to temper its rating.",
    "covariate": "The ratings allow for {value}.",
    "division": "A team with few games is assumed to be like others of its {value}.",
    "outcome": "The ratings rest on {value}.",
    "overtime_as_tie": "A game that went to overtime is rated as a tie.",
    "paper": "The method's original paper is followed to the letter.",
}

# Notes that bear on how to read the ratings. The rest are about the input, for the operator.
READERS_NOTES = {
    "forfeit": "The ratings leave out {games} won by forfeit.",
    "nil-nil": "The ratings leave out {games} entered as 0–0, and taken as not played.",
    "bad": "Some results ({count}) could not be read, and are left out.",
    "outside": "The ratings leave out {games} between two teams from outside the league.",
    "disagrees": "The two sides reported {games} differently. Each is counted once.",
    "no standard errors": "There are too few games as yet to say how sure the ratings are.",
    "seasons left off": "The earliest seasons ({count}) are not on this page.",
    "few games": "There are too few games as yet for these ranks to mean much.",
    **dict.fromkeys(["groups", "undated", "no home advantage", "no forecast"], "{finding}"),
}
WARNINGS = ("few games", "no standard errors")  # these stand above the table too

GOALS_BELOW = 3.8  # a side's mean score in soccer and hockey
MOST_SETS = 4


def model_words(name: str) -> tuple[str, str]:
    """A model's name for readers, and how it rates."""
    return MODEL_WORDS.get(name, (heading(name.replace("-", " ")), ""))


def unit_of(about: Mapping[str, Any]) -> str:
    """What a season's scores seem to count."""
    mean, top = about["mean_score"], about["top_score"]
    return "goals" if mean is not None and mean < GOALS_BELOW and top > MOST_SETS else "points"


def settings_in_words(options: Options, model: str, unit: str) -> list[str]:
    idle, sentences = registry.options_not_taken(model), []
    for name, sentence in SETTINGS.items():
        value = getattr(options, name)
        if value is None or value is False or name in idle:
            continue
        if isinstance(value, tuple):
            value = " and ".join(str(each).replace("_", " ") for each in value)
        elif name in ("since", "until"):
            value = day_in_words(value)
        if not isinstance(value, str) or value:
            sentences.append(sentence.format(value=value, unit=unit))
    return sentences


def meaning(
    about: Mapping[str, Any], summary: Mapping[str, Any], options: Options, unit: str
) -> str:
    """What a rating is, in this league."""
    fixed = " and ".join(f"{team} at {value:g}" for team, value in options.anchor)
    zero = f"The scale is set by fixing {fixed}." if fixed else "An average team is rated 0."
    if about["in_points"]:
        margin = "expected margin" if options.cap is None else "expected capped margin"
        gap = f"the gap between two teams is their {margin} on neutral ground"
        if summary.get("softening"):
            gap += ", though a mismatch tends to end wider than that"
        return f"Ratings are in {unit}: {gap}. {zero}"
    if grid := about.get("grid"):
        gap_size = 1 if grid["margins"][-1] >= 1 else float(f"{grid['margins'][-1] / 2:.1g}")
        chance = 1 / (1 + math.exp(-np.interp(gap_size, grid["margins"], grid["logOdds"][0])))
        return (
            f"Ratings measure the chance of winning: a team rated {gap_size:g} above another wins "
            f"up to {chance:.0%} of their games on neutral ground. {zero}"
        )
    return f"The further a team is rated above another, the likelier it is to win. {zero}"


def facts(summary: Mapping[str, Any], in_points: bool, unit: str) -> list[list[str]]:
    """Figures of the whole league, each with a heading and a remark."""
    scale = unit if in_points else "on the ratings' scale"
    luck = "Luck in one game", f"{unit}: the typical miss of an expected margin"
    known = {
        "home_advantage": ("Home advantage", scale),
        "sigma0": luck,
        "noise": luck,
        "drift_per_month": ("Change in a month", f"{scale}, for a typical team"),
        "off_season_change": ("Change between seasons", f"{scale}, for a typical team"),
    }
    for name in summary:
        if name.startswith("covariate_") and not name.endswith("_se"):
            known[name] = heading(name.removeprefix("covariate_")), f"{scale}, for each one more"
    return [
        [label, figure_text(summary[name]), remark]
        for name, (label, remark) in known.items()
        if summary.get(name) is not None
    ]


def accuracy_in_words(pairs: Mapping[str, Any]) -> str:
    """How near the compact form comes to the exact errors."""
    opening = "With this many teams, the uncertainty between two that have not met is estimated."
    if not pairs["pairs"]:
        return opening
    most, worst = (math.ceil(1000 * pairs[name]) / 10 for name in ("most", "worst"))
    return (
        f"{opening} Of {pairs['pairs']:,} pairs checked against the exact figure, 99% were within "
        f"{most:g}% of it, and the worst was {worst:g}% off. The largest errors are for teams "
        "with many opponents in common, whose gap is then surer than it is said to be."
    )


def flags_in_words(count: int, is_checked: bool) -> str:
    if not is_checked:
        return "The scores have not been checked, since these ratings were made without ranges."
    if not count:
        return "No result is so far from what the others imply as to look like a mistake."
    return (
        "These results, from every season, are far from what the other games imply. They may be "
        "typing errors or true upsets, and they are still counted."
    )


def notes_for_readers(notes: Iterable[Note]) -> list[dict[str, Any]]:
    """The notes that readers need, each with its model and seasons, or None for all of them."""
    worded = []
    for note in notes:
        if note.kind not in READERS_NOTES:
            continue
        games = counted(note.count or 0, "game")
        text = READERS_NOTES[note.kind].format(games=games, count=note.count, finding=note.finding)
        model, seasons = note.subject.partition(",")[0], re.search(r"Seasons? (.*)", note.subject)
        if seasons and seasons[1].endswith("..."):
            text, seasons = f"In several seasons: {text}", None
        worded.append(
            {
                "text": text,
                "model": model if model in registry.MODELS else None,
                "seasons": seasons and seasons[1].split(", "),
                "isWarning": note.kind in WARNINGS,
                "isAboutGroups": note.kind == "groups",
            }
        )
    return worded
