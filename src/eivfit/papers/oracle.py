"""Paper B's estimator with its penalty tuned on the truth: the best that it could do."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar

from eivfit.arrays import Array
from eivfit.papers.contract import Data
from eivfit.papers.simulate.structures import relative_error
from eivfit.solvers.low_rank import solve_low_rank


def oracle_error(gram: Array, cross: Array, data: Data, radius: float | None = None) -> float:
    """The least `relative_error` of the nuclear-norm fit to the moments Γ and Υ."""
    largest = np.linalg.norm(cross, 2)

    def error(decades: float) -> float:
        fit = solve_low_rank(gram, cross, largest * 10**-decades, radius=radius)
        return relative_error(fit.theta.T, data)

    return first_minimum(error)


def first_minimum(error: Callable[[float], float], step: float = 0.3, steps: int = 20) -> float:
    """The least `error` over decades x ≥ 0 below the largest penalty, walking until it rises.

    A search over the whole range can stall where the radius binds and the penalty has no effect.
    """
    x, least = 0.0, error(0.0)
    while x < step * steps and (further := error(x + step)) < least:
        x, least = x + step, further
    bounds = max(x - step, 0), x + step
    return min(least, minimize_scalar(error, bounds=bounds, options={"xatol": 0.1}).fun)
