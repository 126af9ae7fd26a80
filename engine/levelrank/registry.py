"""The one list of rating models. It holds only names, so that `--help` loads no numerics."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Registration:
    """Where a model is defined, and what may be known of it without loading it."""

    module: str  # it holds the model as MODEL
    options: tuple[str, ...] = ()  # the options that it takes, beyond those that all models take
    needs_scores: bool = False
    spans_seasons: bool = False  # whether one fit covers all seasons
    seconds_per_game: float = 2e-6  # a rough cost, for sharing work among processes

    def expected_seconds(self, games: int) -> float:
        """A rough guess at the time of one fit."""
        return 0.003 + games * self.seconds_per_game


DEFAULT_MODEL = "least-squares"

MODELS = {
    "least-squares": Registration(
        "levelrank.models.catalog.least_squares",
        ("half_life", "paper", "cap"),
        needs_scores=True,
        seconds_per_game=1e-6,
    ),
    "offense-defense": Registration(
        "levelrank.models.catalog.offense_defense", ("half_life", "paper", "cap"), needs_scores=True
    ),
    "dual-proportion": Registration(
        "levelrank.models.catalog.dual_proportion", ("half_life", "paper", "prior_ties", "big_win")
    ),
    "bradley-terry": Registration(
        "levelrank.models.catalog.bradley_terry", ("half_life", "paper", "prior_ties")
    ),
    "dynamic": Registration(
        "levelrank.models.catalog.dynamic",
        ("outcome", "division"),
        spans_seasons=True,
        seconds_per_game=2e-5,
    ),
}


def options_not_taken(*models: str) -> list[str]:
    """The options of other models that none of these takes."""
    taken = {option for model in models for option in MODELS[model].options}
    offered = (option for entry in MODELS.values() for option in entry.options)
    return [option for option in dict.fromkeys(offered) if option not in taken]
