"""Home advantage: one number for the league."""

from levelrank.arrays import Floats
from levelrank.models.estimate import HOME_ADVANTAGE
from levelrank.models.league import League
from levelrank.models.pairings import Pairings
from levelrank.models.terms.base import ColumnTerm
from levelrank.notes import Note


class HomeAdvantage(ColumnTerm):
    name = HOME_ADVANTAGE

    def column(self, pairings: Pairings) -> Floats:
        return pairings.at_home


def home_terms(league: League) -> tuple[list[ColumnTerm], list[Note]]:
    """Home advantage if the games determine it, and a note if they do not or hardly do."""
    if not league.at_home.any():
        finding = "No game has a home side, so there is no home advantage."
        return [], [Note("no home advantage", finding)]
    if league.unfaded_graph.spans(league.at_home[league.unfaded]):
        finding = "These games cannot tell home advantage from team strength, so it is left out."
        return [], [Note("no home advantage", finding)]
    if len(league.home) == league.size - league.groups + 1:
        finding = (
            "Home advantage rests on a single loop of games, and may be far off; so may the "
            "ratings."
        )
        return [HomeAdvantage()], [
            Note("weak home advantage", finding, advice="Consider --no-home.")
        ]
    return [HomeAdvantage()], []
