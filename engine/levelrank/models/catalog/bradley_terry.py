"""Bradley-Terry: a team wins with probability 1 / (1 + e⁻ᶻ), where z is its edge (Gupta, 20)."""

from levelrank.models.families.binary import Binary
from levelrank.models.families.links import LOGISTIC
from levelrank.models.model import LinearModel

MODEL = LinearModel(Binary(LOGISTIC))
