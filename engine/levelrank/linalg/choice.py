"""Picking the dense or the sparse factor by predicted cost, or sampling if neither will fit."""

from importlib.util import find_spec

from levelrank.errors import InputError, TooLargeError
from levelrank.linalg.dense import DenseAnalysis
from levelrank.linalg.factor import SAMPLING, Analysis, Pattern
from levelrank.runtime.memory import available_memory, fits

ALWAYS_DENSE = 500  # nodes; below this, LAPACK has finished before CHOLMOD has an order
DENSE_WITHOUT_CHOLMOD = 1200
GET_CHOLMOD = (
    "Get CHOLMOD with `conda install -c conda-forge scikit-sparse`, or with "
    "`pip install scikit-sparse` where SuiteSparse 7.4 or later is installed."
)
NOT_CLOSE = "Without a factor, these standard errors cannot be estimated closely."


def has_cholmod() -> bool:
    return find_spec("sksparse") is not None


def analyse(pattern: Pattern, solver: str, needs_factor: bool = False) -> Analysis:
    """The quickest factorization that `solver` allows. Nothing large is allocated yet."""
    if solver == "cholmod" and not has_cholmod():
        raise InputError(f"--solver cholmod needs scikit-sparse. {GET_CHOLMOD}")
    if solver == SAMPLING:
        return _sampling(pattern, f"{NOT_CLOSE} Use --solver auto, or --no-se.", needs_factor)
    sizes: list[float] = []
    candidates: list[Analysis] = [] if solver == "cholmod" else [DenseAnalysis(pattern)]
    if solver == "cholmod" or (solver == "auto" and pattern.size > ALWAYS_DENSE and has_cholmod()):
        from levelrank.linalg.cholmod import SparseAnalysis
        from levelrank.linalg.ordering import least_memory

        if fits(least := least_memory(pattern)):
            candidates.append(SparseAnalysis(pattern, fits))
        else:
            sizes.append(least)
    elif solver == "auto" and pattern.size > DENSE_WITHOUT_CHOLMOD:
        from levelrank.linalg.multifrontal import MultifrontalAnalysis, is_worth_ordering

        if is_worth_ordering(pattern):
            candidates.append(MultifrontalAnalysis(pattern))
    for analysis in sorted(candidates, key=lambda candidate: candidate.seconds):
        if fits(analysis.memory):
            return analysis

    if solver != "auto":
        remedy = "Use --solver auto, which takes a way that fits, or --no-se."
    elif has_cholmod():
        remedy = "Use --no-se for ratings alone, which needs no factor."
    else:
        remedy = f"{GET_CHOLMOD} Or use --no-se for ratings alone."
    needed = min(sizes + [candidate.memory for candidate in candidates])
    too_large = (
        f"The factor of this network of {pattern.size:,} teams needs about {needed / 1e9:,.1f} GB "
        f"of memory, and {available_memory() / 1e9:,.1f} GB is free."
    )
    if solver != "auto":
        raise TooLargeError(f"{too_large} {remedy}")
    return _sampling(pattern, f"{too_large} {NOT_CLOSE} {remedy}", needs_factor)


def _sampling(pattern: Pattern, refusal: str, needs_factor: bool) -> Analysis:
    from levelrank.linalg.sampling.factor import SamplingAnalysis

    analysis = SamplingAnalysis(pattern, refusal)
    if needs_factor or not fits(analysis.memory):
        raise TooLargeError(refusal)
    return analysis
