"""How a fit shows itself: as text, as HTML in a notebook, and as a plot."""

from html import escape
from typing import TYPE_CHECKING

import polars as pl

from levelrank.api.season import SeasonFit
from levelrank.errors import LevelrankError, counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 15


def as_text(fit: SeasonFit, seasons: int, notes: int) -> str:
    rows = _cells(fit)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    align = [str.ljust if heading == "team" else str.rjust for heading in rows[0]]
    lines = [
        "  ".join(pad(cell, width) for pad, cell, width in zip(align, row, widths, strict=True))
        for row in rows
    ]
    return "\n".join([_title(fit), *lines, _footer(fit, seasons, notes)]).rstrip()


def as_html(fit: SeasonFit, seasons: int, notes: int) -> str:
    headings, *rows = _cells(fit)
    sides = ["left" if heading == "team" else "right" for heading in headings]

    def row(cells: list[str], tag: str) -> str:
        marked = (
            f'<{tag} style="text-align: {side}; padding: 0.2em 0.5em">{escape(cell)}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(marked)}</tr>"

    return (
        f"<div><p><strong>{escape(_title(fit))}</strong></p>"
        f"<table><thead>{row(headings, 'th')}</thead>"
        f"<tbody>{''.join(row(cells, 'td') for cells in rows)}</tbody></table>"
        f"<p><small>{escape(_footer(fit, seasons, notes))}</small></p></div>"
    )


def plot_ratings(
    fit: SeasonFit, rows: pl.DataFrame, confidence: float, ax: "Axes | None"
) -> "Axes":
    """Some rows of a season's table as dots with intervals, the first at the top."""
    ax = ax or _new_axes(len(rows))
    places, has_intervals = range(len(rows)), rows["se"].count() > 0
    if has_intervals:
        ax.hlines(places, rows["low"].to_numpy(), rows["high"].to_numpy(), alpha=0.5, linewidth=2)
    ax.plot(rows["rating"].to_numpy(), places, "o")
    ax.set_yticks(places, _labels(rows), parse_math=False)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    interval = f", with its {100 * confidence:g}% interval" if has_intervals else ""
    ax.set_xlabel(f"Rating{interval}")
    ax.set_title(_title(fit), parse_math=False, fontsize="medium", wrap=True)
    ax.grid(axis="x", alpha=0.3)
    return ax


def _new_axes(rows: int) -> "Axes":
    try:
        from matplotlib import pyplot
    except ImportError:
        raise LevelrankError(
            'Plots need Matplotlib. Install it with: pip install "levelrank[plot]"'
        ) from None
    return pyplot.subplots(figsize=(7, 1.3 + 0.25 * rows), layout="constrained")[1]


def _labels(rows: pl.DataFrame) -> list[str]:
    """Groups have no common scale, so if there are several, each label says which is the team's."""
    if rows["group"].n_unique() == 1:
        return rows["team"].to_list()
    return [f"{team} (group {group})" for team, group in rows.select("team", "group").rows()]


def _cells(fit: SeasonFit) -> list[list[str]]:
    """The headings and the first rows of the table, as text."""
    top = fit.table.head(MOST_ROWS)
    names = ["group"] if top["group"].n_unique() > 1 else []
    errors = ["se", "low", "high"] if fit.has_errors else []
    names += ["rank", "team", "rating", *errors, "games"]
    return [names] + [[_cell(value) for value in row] for row in top.select(names).rows()]


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:z.2f}" if isinstance(value, float) else str(value)


def _title(fit: SeasonFit) -> str:
    summary = fit.summary
    season = "" if fit.season is None else f", season {fit.season}"
    size = f"{counted(summary['teams'], 'team')}, {counted(summary['games'], 'game')}"
    return f"{summary['model']} ratings{season}: {size}"


def _footer(fit: SeasonFit, seasons: int, notes: int) -> str:
    more = {"more team": len(fit.table) - MOST_ROWS, "earlier season": seasons - 1}
    hidden = [counted(count, what) for what, count in more.items() if count > 0]
    parts = [f"{' and '.join(hidden)} in .table."] if hidden else []
    if notes:
        parts.append(f"{counted(notes, 'note')} in .notes.")
    return " ".join(parts)
