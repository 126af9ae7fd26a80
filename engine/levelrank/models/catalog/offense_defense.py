"""Bassett's model: a score = the mean + offense − the other defense ± half the home advantage."""

from levelrank.models.families.two_scores import TwoScores
from levelrank.models.model import LinearModel

MODEL = LinearModel(TwoScores())
