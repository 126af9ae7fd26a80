"""Thurstone's model, as a newcomer would add it: a team wins with probability Φ(its edge)."""

from scipy import special, stats

from levelrank.models.families.binary import Binary
from levelrank.models.families.links import Link, LogLikelihood
from levelrank.models.model import LinearModel


def probit_loss(edge, won, lost):
    log_win, log_loss = special.log_ndtr(edge), special.log_ndtr(-edge)
    up, down = (stats.norm.pdf(edge) / special.ndtr(z) for z in (edge, -edge))
    return LogLikelihood(
        won @ log_win + lost @ log_loss,
        won * up - lost * down,
        won * up * (up + edge) + lost * down * (down - edge),
    )


MODEL = LinearModel(Binary(Link(special.ndtr, special.ndtri, probit_loss)))
