"""Gupta's dual-proportion model (Eqn 7), in which a big win counts for more than a narrow one."""

from functools import partial

from levelrank.models.families.dual_proportion import DualProportion
from levelrank.models.model import LinearModel
from levelrank.models.terms.standard import standard_terms

MODEL = LinearModel(DualProportion(), partial(standard_terms, paper_has_home=True))
