"""The commands that rate games, or ask something of the ratings."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import levelrank
from levelrank.errors import counted
from levelrank.options import Options, functions
from levelrank_jobs.cli.declare import (
    games_argument,
    options_of,
    output_option,
    summary_option,
    unit_option,
)

if TYPE_CHECKING:
    import polars as pl

    from levelrank import Fit


@click.command()
@games_argument
@output_option
@unit_option
@summary_option
@options_of(functions.RATE)
def rate(**given: Any) -> None:
    """Rate the teams, with standard errors."""
    fit = _fit(given)
    _show(fit, fit.table, given, _described(fit))


@click.command()
@games_argument
@click.option("--teams", nargs=2, required=True, metavar="A B", help="The two teams.")
@output_option
@summary_option
@options_of(functions.COMPARE)
def compare(teams: tuple[str, str], **given: Any) -> None:
    """Is A better than B, and by how much?"""
    fit = _fit(given, latest=True)
    table = fit.compare(*teams)
    _show(fit, table, given, _verdict(table.row(0, named=True), fit.options.confidence))


@click.command()
@games_argument
@output_option
@summary_option
@options_of(functions.RESIDUALS)
def residuals(**given: Any) -> None:
    """Adjust every game, and flag blunders."""
    fit = _fit(given)
    _show(fit, fit.residuals(), given)


@click.command()
@games_argument
@click.option("--fixtures", required=True, metavar="FILE", help="Table of home and away teams.")
@output_option
@summary_option
@options_of(functions.PREDICT)
def predict(**given: Any) -> None:
    """Give margins and chances for games to come."""
    from levelrank_jobs.cli.output import emit, prepare_outputs, write_summary

    closing = (
        "All is from the home side's view. low and high bound the expected margin; "
        "prediction_low and prediction_high, where shown, bound one game's result."
    )
    output, summary = given.pop("output"), given.pop("summary")
    prepare_outputs(output, summary, given["games"], given)
    table = levelrank.predict(**given)
    write_summary(table.summary, summary)
    emit(table, output, closing)


@click.command()
@games_argument
@click.option("--team", required=True, metavar="A", help="The team.")
@output_option
@summary_option
@options_of(functions.EXPLAIN)
def explain(team: str, **given: Any) -> None:
    """Show the games behind one rating."""
    fit = _fit(given, latest=True)
    table = fit.explain(team)
    closing = "The pulls balance at the rating."
    if "performance" in table.columns and table["result"].null_count() == 0:
        mean = table["performance"].dot(table["weight"] / table["weight"].sum())
        closing = f"The weighted mean of these performances is the rating, {mean:.2f}."
    _show(fit, table, given, closing, subject=_name_in(fit, team))


@click.command()
@games_argument
@click.option(
    "--every", default="7d", metavar="PERIOD", show_default=True, help="Such as 1d or 2w."
)
@click.option("--hindsight", is_flag=True, help="With --model dynamic: use later games too.")
@output_option
@options_of(functions.HISTORY)
def history(games: tuple[str, ...], output: Path | None, **given: Any) -> None:
    """Follow ratings and their precision through the season."""
    from levelrank_jobs.cli.output import emit, prepare_outputs

    prepare_outputs(output, None, games, given)
    emit(levelrank.history(games, **given), output)


@click.command()
@games_argument
@click.option("--add", default="0", metavar="N", help="Choose this many further games.")
@click.option("--candidates", metavar="FILE", help="Table of the games that could be added.")
@output_option
@options_of(functions.PLAN)
def plan(games: tuple[str, ...], output: Path | None, **given: Any) -> None:
    """Give a schedule's precision, or the games that would help it most."""
    from levelrank_jobs.cli.output import emit, prepare_outputs

    prepare_outputs(output, None, games, given)
    emit(levelrank.plan(games, **given), output)


@click.command(context_settings={"show_default": True})
@click.option("--teams", type=int, required=True, metavar="N", help="Number of teams.")
@click.option("--seed", default=0, metavar="S", help="The same seed gives the same league.")
@click.option("--games-per-team", default=20, metavar="N", help="Mean games in a season.")
@click.option("--far", default=0.01, metavar="SHARE", help="Games against anyone at all.")
@click.option("--seasons", default=1, metavar="N", help="Number of seasons.")
@click.option("--truth", type=Path, metavar="FILE", help="Write the true ratings here.")
@output_option
def simulate(output: Path | None, **given: Any) -> None:
    """Make a synthetic league."""
    from levelrank_jobs.cli.output import emit, prepare_outputs

    prepare_outputs(output, given["truth"], None, given)
    emit(levelrank.simulate(**given), output)


COMMANDS = [rate, compare, residuals, predict, explain, history, plan, simulate]


def _fit(given: dict[str, Any], latest: bool = False) -> "Fit":
    from levelrank.api.ratings import fit_games
    from levelrank_jobs.cli.output import prepare_outputs

    own = ("games", "output", "summary")
    options = Options.parse({name: value for name, value in given.items() if name not in own})
    prepare_outputs(given["output"], given["summary"], given["games"], given)
    return fit_games(given["games"], options, latest)


def _show(
    fit: "Fit", table: "pl.DataFrame", given: dict[str, Any], closing: str = "", subject: str = ""
) -> None:
    from levelrank_jobs.cli.output import emit, write_summary

    write_summary(fit.summary, given["summary"])
    emit(table, given["output"], closing, fit=fit if table is fit.table else None, subject=subject)


def _name_in(fit: "Fit", team: str) -> str:
    """The team's name as the tables spell it, which may not be as it was typed."""
    [season] = fit.seasons.values()
    return str(season.estimate.league.teams.gather(season.numbers([team])).item())


def _described(fit: "Fit") -> str:
    latest = fit.summary["fits"][-1]
    parts = [counted(latest["teams"], "team"), counted(latest["games"], "game")]
    for name, label in [("home_advantage", "home advantage"), ("sigma0", "S₀"), ("beta", "β")]:
        if latest.get(name) is not None:
            parts.append(f"{label} {latest[name]:.2f}")
    for name in fit.options.covariate:
        if (value := latest.get(f"covariate_{name}")) is not None:
            se = latest[f"covariate_{name}_se"]
            parts.append(f"{name} {value:.3g}" + ("" if se is None else f" ± {se:.2g}"))
    season = "" if latest["season"] is None else f"{latest['season']}: "
    return f"{season}{', '.join(parts)} ({latest['model']}, {latest['solver']})."


def _verdict(row: dict[str, Any], confidence: float) -> str:
    """A comparison in a plain sentence."""
    better, worse = row["team"], row["opponent"]
    if row["margin"] < 0:
        better, worse = worse, better
    lead = f"{better} rates {abs(row['margin']):.2f} above {worse}"
    if row["p_value"] is None:
        return f"{lead}, but there are too few games to say how sure that is."
    chance = row["win_probability"] if row["margin"] >= 0 else 1 - row["win_probability"]
    finding = (
        "is the better team"
        if row["p_value"] < 1 - confidence
        else "cannot be called the better team"
    )
    p_value = "p < 0.001" if row["p_value"] < 0.001 else f"p = {row['p_value']:.3f}"
    return (
        f"{lead}, and {finding} at {confidence * 100:g}% confidence ({p_value}). "
        f"It would win {chance:.0%} of neutral games that must have a winner."
    )
