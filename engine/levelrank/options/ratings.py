"""The options that the commands on games share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from levelrank.errors import InputError
from levelrank.notes import Note
from levelrank.options import kinds
from levelrank.options.declaring import OptionSet, Scope, option, switch
from levelrank.registry import DEFAULT_MODEL, MODELS, options_not_taken
from levelrank.spelling import flag

Anchors = Annotated[
    tuple[tuple[str, float], ...], kinds.pairs("TEAM=VALUE, such as EDINA=1000", float)
]
Roles = Annotated[tuple[tuple[str, str], ...], kinds.pairs("ROLE=NAME, such as home=Host", str)]
Outcome = Annotated[str, kinds.choice("margins", "wins")]
Solver = Annotated[str, kinds.choice("auto", "cholmod", "lapack", "sampling")]


def _as_headings(value: str | Sequence[str]) -> list[str]:
    names = [value] if isinstance(value, str) else value
    return list(dict.fromkeys(str(name).strip() for name in names))


def _as_zone(value: object) -> str:
    from zoneinfo import available_timezones

    zones = [zone for zone in available_timezones() if zone.lower() == str(value).lower()]
    if not zones:
        raise ValueError
    return zones[0]


Headings = Annotated[
    tuple[str, ...], kinds.Kind("a column's name", _as_headings, "str | Sequence[str]")
]
Zone = Annotated[str, kinds.Kind("a time zone such as America/New_York", _as_zone)]


@dataclass(frozen=True)
class Options(OptionSet):
    """How games are read, chosen and fitted."""

    model: kinds.ModelName = option(
        DEFAULT_MODEL, "NAME", f"One of {', '.join(MODELS)}.", Scope.FITTING
    )
    season: kinds.Label | None = option(None, "Y", "Use this season only.", Scope.CHOOSING)
    season_starts: kinds.MonthDay | None = option(
        None, "MM-DD", "Split dated games into seasons that start on this day.", Scope.CHOOSING
    )
    all_together: kinds.Switch = switch("Fit all seasons as one.", Scope.CHOOSING)
    since: kinds.Day | None = option(
        None, "DATE", "Leave out games before this day.", Scope.CHOOSING
    )
    until: kinds.Day | None = option(
        None, "DATE", "Leave out games after this day.", Scope.CHOOSING
    )
    no_home: kinds.Switch = switch("Fit no home advantage.", Scope.FITTING)
    anchor: Anchors = option(
        (), "TEAM=VALUE", "Fix a team's rating; one for each group.", Scope.REPORTING, repeats=True
    )
    cap: kinds.Positive | None = option(
        None, "POINTS", "Count no margin as more than this.", Scope.FITTING
    )
    half_life: kinds.Positive | None = option(
        None, "DAYS", "Halve a game's weight for every so many days of its age.", Scope.FITTING
    )
    prior_ties: kinds.NotNegative | None = option(
        None, "X", "Tied games given to each team in likelihood models (0.5).", Scope.FITTING
    )
    big_win: kinds.Positive | None = option(
        None, "POINTS", "Least margin of a big win (the median winning margin).", Scope.FITTING
    )
    pool_outside: kinds.SideTable = option(
        None, "FILE", "Treat all teams that are not in this list as one team.", Scope.READING
    )
    rank_only: kinds.SideTable = option(
        None,
        "FILE",
        "Rank only the teams in this list; the others are still fitted.",
        Scope.READING,
    )
    confidence: kinds.Level = option(
        0.95, "LEVEL", "Level of intervals and tests.", Scope.REPORTING
    )
    min_games: kinds.NotNegative | None = option(
        None, "N", "Rank only teams with this many games.", Scope.REPORTING
    )
    no_se: kinds.Switch = switch("Give ratings alone, which needs no factor.", Scope.PRECISION)
    rank_range: kinds.Switch = switch("Add each team's plausible range of ranks.", Scope.RANKING)
    aliases: kinds.SideTable = option(
        None, "FILE", "Table of other spellings and team names.", Scope.READING
    )
    column: Roles = option(
        (), "ROLE=NAME", "Say which column plays a role.", Scope.READING, repeats=True
    )
    skip_bad_rows: kinds.Switch = switch(
        "Go on without rows that cannot be read, and list them.", Scope.READING
    )
    no_header: kinds.Switch = switch(
        "The first row is a game. Give each --column by its number.", Scope.READING
    )
    time_zone: Zone | None = option(
        None, "ZONE", "Date timestamps by this zone, such as America/New_York.", Scope.READING
    )
    query: kinds.Text | None = option(
        None, "SQL", "Select the games from a database.", Scope.READING
    )
    overtime_as_tie: kinds.Switch = switch(
        "Rate games that went to overtime or a shoot-out as ties.", Scope.READING
    )
    covariate: Headings = option(
        (),
        "NAME",
        "Fit the column NAME, or home_NAME less away_NAME, beside home advantage.",
        Scope.READING | Scope.FITTING,
        repeats=True,
    )
    outcome: Outcome | None = option(
        None, "NAME", "Rate by margins or by wins (margins, if there are scores).", Scope.FITTING
    )
    division: kinds.Text | None = option(
        None,
        "NAME",
        "Draw teams towards their division: a column of the games or of --team-info.",
        Scope.READING | Scope.FITTING,
    )
    team_info: kinds.SideTable = option(
        None, "FILE", "Table of teams whose columns are added.", Scope.TEAM_INFO | Scope.READING
    )
    rank_within: Headings = option(
        (),
        "A,B",
        "Rank among the teams that agree in these --team-info columns.",
        Scope.TEAM_INFO,
        repeats=True,
    )
    paper: kinds.Switch = switch("Follow the source paper's own conventions.", Scope.FITTING)
    solver: Solver = option(
        "auto", "NAME", "One of auto, cholmod, lapack, sampling.", Scope.SOLVING
    )
    jobs: kinds.Workers | None = option(
        None, "N", "Most worker processes to use (all cores).", Scope.RUNNING
    )

    def idle_notes(self, models: Sequence[str] = ()) -> list[Note]:
        """A note for each option that was given, but means nothing to the models in use."""
        models = models or [self.model]
        return [
            idle_note(name, " or ".join(models))
            for name in options_not_taken(*models)
            if getattr(self, name) != getattr(Options, name)
        ]

    def __post_init__(self) -> None:
        for one, other in [("no_se", "rank_range"), ("all_together", "season_starts")]:
            if getattr(self, one) and getattr(self, other):
                raise InputError(f"{flag(one)} and {flag(other)} cannot be used together.")
        if self.since and self.until and self.since > self.until:
            raise InputError(f"--since {self.since} is later than --until {self.until}.")
        if self.rank_within and self.team_info is None:
            raise InputError("--rank-within names a column of --team-info FILE. Give that too.")


def idle_note(name: str, what: str) -> Note:
    return Note("idle option", f"{flag(name)} has no effect on {what}.")
