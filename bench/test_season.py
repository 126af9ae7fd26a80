"""Season projections: their speed, and how past seasons bore them out."""

import polars as pl
import pytest
from pytest import approx

from bench import season

# The seasons replayed, and the first whose games are read.
REPLAYS = {
    "nfl": (range(2002, 2025), 1999),
    "nba": (range(1999, 2019), 1990),
    "england": (range(2009, 2026), 2006),
}


@pytest.mark.parametrize(("teams", "games_left"), [(20, 190), (2000, 15_000)])
def test_speed(race, teams, games_left):
    work, label = "`project`, 10,000 seasons", f"{teams:,} teams, {games_left:,} games left"
    answer = race(
        f"{work} of {teams:,} teams", label, "season.project", teams=teams, games_left=games_left
    )
    assert (answer["first"], answer["games_left"]) == approx((1, games_left), abs=1e-5)


@pytest.mark.optional
@pytest.mark.parametrize("share", [0.25, 0.5])
@pytest.mark.parametrize("league", REPLAYS)
def test_replays(benchmark, data, league, share):
    seasons, first = REPLAYS[league]
    games = pl.read_csv(
        data / f"forecast/{league}.csv.gz", try_parse_dates=True, infer_schema_length=None
    )
    games = games.filter(pl.col("season") >= first)
    replays = benchmark.pedantic(season.replayed, [games, seasons, share], {"simulations": 2000})
    bands = {name: season.calibration(replays, name) for name in ("first", "bottom_3")}
    counts = {
        name: ", ".join(
            f"{came} ({due:.1f})" for due, came in table.select("expected", "happened").rows()
        )
        for name, table in bands.items()
    }
    benchmark.group = "Findings"
    benchmark.extra_info["finding"] = (
        f"{league}, {seasons[0]} to {seasons[-1]}, replayed from {share:.0%} of the way through: "
        f"90% ranges held {season.coverage(replays):.1%} of {len(replays):,} teams' wins. "
        "Of the teams given under 2%, 2–10%, 10–30%, 30–60% and more, so many came first, with "
        f"the number expected in brackets: {counts['first']}; and in the bottom three: "
        f"{counts['bottom_3']}."
    )
    print(benchmark.extra_info["finding"])
    assert 0.87 <= season.coverage(replays) <= 0.95
    for table in bands.values():
        assert ((table["happened"] - table["expected"]).abs() <= 3 * table["se"] + 1).all()
