"""The terms that the season-by-season models share."""

from levelrank.models.league import League
from levelrank.models.terms.base import Terms
from levelrank.models.terms.covariates import column_terms
from levelrank.models.terms.teams import Teams
from levelrank.options import Options


def standard_terms(league: League, options: Options, paper_has_home: bool = False) -> Terms:
    """Teams, home advantage and covariates. Under --paper, home advantage follows the paper."""
    with_home = not options.no_home and (paper_has_home or not options.paper)
    columns, notes = column_terms(league, with_home)
    return Terms(Teams(league), tuple(columns), tuple(notes))
