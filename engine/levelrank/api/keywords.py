"""The keywords of the public functions. `make keywords` writes this file."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import TypedDict

from levelrank.options.kinds import TableSource


class PlanKeywords(TypedDict, total=False):
    season: str | int | None
    season_starts: str | None
    all_together: bool | None
    since: date | str | None
    until: date | str | None
    pool_outside: TableSource | None
    rank_only: TableSource | None
    aliases: TableSource | None
    column: Mapping[str, str | int] | str | Sequence[str | tuple[str, str | int]] | None
    skip_bad_rows: bool | None
    no_header: bool | None
    time_zone: str | None
    query: str | None
    overtime_as_tie: bool | None
    covariate: str | Sequence[str] | None
    division: str | None
    team_info: TableSource | None
    solver: str | None
    jobs: int | None


class CheckKeywords(PlanKeywords, total=False):
    model: str | None
    no_home: bool | None
    cap: float | None
    half_life: float | None
    prior_ties: float | None
    big_win: float | None
    outcome: str | None
    paper: bool | None


class CompareKeywords(CheckKeywords, total=False):
    anchor: Mapping[str, float] | str | Sequence[str | tuple[str, float]] | None
    confidence: float | None
    min_games: float | None


class ResidualsKeywords(CompareKeywords, total=False):
    pass


class PredictKeywords(ResidualsKeywords, total=False):
    pass


class ExplainKeywords(PredictKeywords, total=False):
    no_se: bool | None


class RateKeywords(ExplainKeywords, total=False):
    rank_range: bool | None
    rank_within: str | Sequence[str] | None


class HistoryKeywords(RateKeywords, total=False):
    pass


class OddsKeywords(PlanKeywords, total=False):
    model: TableSource | None
    predictors: TableSource | None
    league: str | None
    best_of: int | str | Sequence[int] | None
    home_side: str | Sequence[str] | None
    home_pattern: str | Sequence[str] | None
    bracket: TableSource | None
    results: TableSource | None
    pairs: bool | None
    all_pairs: bool | None
    no_home: bool | None
    cap: float | None
    half_life: float | None
    prior_ties: float | None
    big_win: float | None
    outcome: str | None
    paper: bool | None


class StandingsKeywords(CheckKeywords, total=False):
    points: str | Sequence[float] | None
    adjust_points: Mapping[str, float] | str | Sequence[str | tuple[str, float]] | None
    tiebreak: str | Sequence[str] | None
    rank_by: str | None
    rpi_weights: str | Sequence[float] | None
    rpi_home_win: float | None
    season_ends: date | str | None
    strength_of_record: bool | None
    reference_teams: int | None
    confidence: float | None
    rank_within: str | Sequence[str] | None


class BracketKeywords(PlanKeywords, total=False):
    model: TableSource | None
    predictors: TableSource | None
    league: str | None
    best_of: int | str | Sequence[int] | None
    home_side: str | Sequence[str] | None
    home_pattern: str | Sequence[str] | None
    bracket: TableSource | None
    results: TableSource | None
    points: float | str | Sequence[float] | None
    seed_bonus: float | str | Sequence[float] | None
    force: Mapping[str, int] | str | Sequence[str | tuple[str, int]] | None
    rule: str | None
    no_home: bool | None
    cap: float | None
    half_life: float | None
    prior_ties: float | None
    big_win: float | None
    outcome: str | None
    paper: bool | None


class PoolKeywords(PlanKeywords, total=False):
    model: TableSource | None
    predictors: TableSource | None
    league: str | None
    best_of: int | str | Sequence[int] | None
    home_side: str | Sequence[str] | None
    home_pattern: str | Sequence[str] | None
    bracket: TableSource | None
    results: TableSource | None
    points: float | str | Sequence[float] | None
    seed_bonus: float | str | Sequence[float] | None
    force: Mapping[str, int] | str | Sequence[str | tuple[str, int]] | None
    entries: int | None
    pick_shares: TableSource | None
    simulations: int | None
    seed: int | None
    no_home: bool | None
    cap: float | None
    half_life: float | None
    prior_ties: float | None
    big_win: float | None
    outcome: str | None
    paper: bool | None


class BacktestKeywords(PlanKeywords, total=False):
    test_from: date | str | None
    every: timedelta | int | str | None
    benchmark: str | None
    ties: str | None
    per_game: bool | None
    by_week: bool | None
    calibration: bool | None
    model: TableSource | None
    predictors: TableSource | None
    league: str | None
    points: float | str | Sequence[float] | None
    seed_bonus: float | str | Sequence[float] | None
    rule: str | None
    seasons: int | str | Sequence[int | str] | None
    validation: str | None
    totals: bool | None
    no_home: bool | None
    cap: float | None
    half_life: float | None
    prior_ties: float | None
    big_win: float | None
    outcome: str | None
    paper: bool | None


class ProjectKeywords(CheckKeywords, total=False):
    points: str | Sequence[float] | None
    adjust_points: Mapping[str, float] | str | Sequence[str | tuple[str, float]] | None
    tiebreak: str | Sequence[str] | None
    rank_by: str | None
    rpi_weights: str | Sequence[float] | None
    rpi_home_win: float | None
    season_ends: date | str | None
    best_of: int | str | Sequence[int] | None
    home_side: str | Sequence[str] | None
    home_pattern: str | Sequence[str] | None
    fixtures: TableSource | None
    top: int | str | Sequence[int] | None
    bottom: int | str | Sequence[int] | None
    places: int | None
    playoffs: TableSource | None
    confidence: float | None
    simulations: int | None
    seed: int | None
    rank_within: str | Sequence[str] | None
