"""Logistic and Poisson regression, corrected for normal errors.

Each family is an estimating function ψᵢ = a zᵢ + b Nᵢβ of row i's columns zᵢ and their errors'
covariance Nᵢ. The numbers a and b depend on the response, on η = βᵀzᵢ and on v = βᵀNᵢβ. With no
error, ψ is the likelihood's score.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from eivfit.arrays import Array, has_two_levels
from eivfit.validation import name_columns


class Terms(NamedTuple):
    """Each is (batch, rows). ψ's derivative by η is −variance × (z + drift × Nβ)."""

    a: Array
    b: Array
    variance: Array  # of the response
    drift: Array | float


@dataclass(frozen=True)
class Family:
    name: str
    ratio: str  # what the exponential of an effect is called
    terms: Callable[[Array, Array, Array | float], Terms]
    through_v: float  # ψ's derivative by v is that by η times this × drift / 2
    link: Callable[[Array], Array]
    mean: Callable[[Array], Array]
    third_cumulant: Callable[[Array], Array]  # over the variance, given the mean
    bend: float  # minus that ratio's derivative by η, over twice the variance

    def responses(self, y: Array, names: Sequence[object]) -> Array:
        """Counts as they are; or 1 for the higher of two values, which is the event."""
        if self.name == "logistic":
            wrong, need = ~has_two_levels(y), "just two values"
            y = np.where(np.isnan(y), np.nan, y == np.fmax.reduce(y))
        else:
            wrong, need = (
                ((y < 0) | (y % 1 > 0)).any(axis=0),
                "counts, which are whole and not negative",
            )
        if wrong.any():
            named = name_columns(wrong, names).partition(" ")[2]
            raise ValueError(f"the {self.name} family needs {need}, unlike the response {named}")
        return y


def _conditional_score(y: Array, eta: Array, v: Array | float) -> Terms:
    """Stefanski and Carroll (1987): given Δ = z + (y − ½) Nβ, y follows a logistic model in Δ."""
    half = y - 0.5
    miss = expit(-2 * half * (eta + half * v))  # |y − the mean|, to full precision however small
    return Terms(2 * half * miss, miss / 2, miss * (1 - miss), half)


def _corrected_score(y: Array, eta: Array, v: Array | float) -> Terms:
    """Nakamura (1990): exp(η − v/2) is unbiased for the mean at the true covariates."""
    mean = np.exp(np.minimum(eta - v / 2, 200))
    return Terms(y - mean, mean, mean, -1.0)


FAMILIES = {
    "gaussian": None,
    "logistic": Family(
        "logistic",
        "odds ratio",
        _conditional_score,
        2.0,
        lambda m: np.log(m / (1 - m)),
        expit,
        lambda m: 1 - 2 * m,
        1.0,
    ),
    "poisson": Family(
        "poisson", "rate ratio", _corrected_score, 1.0, np.log, np.exp, np.ones_like, 0.0
    ),
}
