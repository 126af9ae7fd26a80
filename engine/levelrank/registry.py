"""The one list of rating models. It holds only names, so that `--help` loads no numerics."""

DEFAULT_MODEL = "least-squares"

# Each model's name, and where it is defined.
MODELS = {
    "least-squares": "levelrank.models.least_squares:fit",
    "offense-defense": "levelrank.models.offense_defense:fit",
    "dual-proportion": "levelrank.models.dual_proportion:fit",
    "bradley-terry": "levelrank.models.bradley_terry:fit",
}
