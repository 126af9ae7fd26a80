"""Stevens's ratings: margin = home rating − away rating + home advantage + error."""

from levelrank.models.families.gaussian import Gaussian
from levelrank.models.model import LinearModel

MODEL = LinearModel(Gaussian())
