"""The dynamic model: ratings linked through time, with every setting estimated from the games."""

from levelrank.models.dynamic.model import DynamicModel

MODEL = DynamicModel()
