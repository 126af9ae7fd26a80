"""Picking the dense or the sparse factor by predicted cost, and refusing what will not fit."""

from importlib.util import find_spec

from levelrank.errors import InputError, TooLargeError
from levelrank.linalg.dense import DenseAnalysis
from levelrank.linalg.factor import Analysis, Pattern
from levelrank.runtime.memory import available_memory, fits

ALWAYS_DENSE = 500  # nodes; below this, LAPACK has finished before CHOLMOD has an order
GET_CHOLMOD = (
    "Get CHOLMOD with `conda install -c conda-forge scikit-sparse`, or with "
    "`pip install scikit-sparse` where SuiteSparse 7.4 or later is installed."
)


def has_cholmod() -> bool:
    return find_spec("sksparse") is not None


def analyse(pattern: Pattern, solver: str) -> Analysis:
    """The quickest factorization that `solver` allows. Nothing large is allocated yet."""
    if solver == "cholmod" and not has_cholmod():
        raise InputError(f"--solver cholmod needs scikit-sparse. {GET_CHOLMOD}")
    candidates: list[Analysis] = [] if solver == "cholmod" else [DenseAnalysis(pattern)]
    if solver == "cholmod" or (solver == "auto" and pattern.size > ALWAYS_DENSE and has_cholmod()):
        from levelrank.linalg.cholmod import SparseAnalysis

        candidates.append(SparseAnalysis(pattern, fits))
    for analysis in sorted(candidates, key=lambda candidate: candidate.seconds):
        if fits(analysis.memory):
            return analysis

    if solver == "lapack":
        remedy = "Use --solver auto, which takes the sparse factor, or --no-se."
    elif has_cholmod():
        remedy = "Use --no-se for ratings alone, which needs no factor."
    else:
        remedy = f"{GET_CHOLMOD} Or use --no-se for ratings alone."
    needed = min(candidate.memory for candidate in candidates)
    raise TooLargeError(
        f"The factor of this network of {pattern.size:,} teams needs about {needed / 1e9:,.1f} GB "
        f"of memory, and {available_memory() / 1e9:,.1f} GB is free. {remedy}"
    )
