"""The values that the search may try, each grid from most to least regularised."""

from dataclasses import dataclass

import numpy as np

from eivfit.arrays import Array
from eivfit.solvers.penalties import HardRank, NuclearNorm, Penalty
from eivfit.solvers.problem import Problem
from eivfit.validation import warn_caller

NEGLIGIBLE = 0.05  # of the loss that one more parameter for each response would add


class GridEdgeWarning(UserWarning):
    """The best value of a user's grid is at one of its ends."""


@dataclass(frozen=True)
class Grids:
    """A user's grid is tried in full. Of an automatic one, only the values near the best are."""

    penalties: list[Penalty]
    automatic_penalties: bool
    ridges: Array | None  # None scales with each fold's spectrum
    floors: Array
    automatic_floors: bool
    first_floor: float

    @classmethod
    def of(
        cls,
        whole: Problem,
        alphas: Array | None,
        ridges: Array | None,
        floors: Array | None,
        by_rank: bool,
    ) -> Grids:
        penalties: list[Penalty]
        if by_rank:
            penalties = [HardRank(rank) for rank in range(min(whole.cross.shape) + 1)]
        else:
            # From the penalty that gives the zero fit, in steps of √2.
            largest = np.sqrt(max(np.linalg.eigvalsh(whole.cross.T @ whole.cross)[-1], 0))
            automatic = np.r_[largest * 2.0 ** (-np.arange(70) / 2), 0]
            values = _descending(automatic) if alphas is None else alphas
            penalties = [NuclearNorm(alpha) for alpha in values.tolist()]
        return cls(
            penalties,
            alphas is None,
            ridges,
            _descending(_floor_grid(whole)) if floors is None else floors,
            floors is None,
            whole.automatic_floor,
        )


def ridge_grid(least: float, most: float) -> Array:
    """Halvings of `most` down to `least`, and zero."""
    return np.r_[most * 2.0 ** -np.arange(np.log2(most / least) + 0.5), 0]


def _floor_grid(whole: Problem) -> Array:
    """Doublings and halvings of the automatic floor.

    The lowest is about the sampling error of a single eigenvalue. Under it, the held-out loss is
    as much in doubt as Γ is, and would now and then choose a slope many times too large.
    """
    floor = whole.automatic_floor
    return np.maximum(floor * 2.0 ** np.arange(-4, 7), floor / len(whole.gram) ** 0.25)


def _descending(values: Array) -> Array:
    return np.unique(values)[::-1]


def warn_if_on_edge(name: str, values: Array, losses: Array, zero_fit: bool = False) -> None:
    """Warn if, of the values that a user gave and the losses met at them, an end is best.

    A tie is no edge, unless every value is so large that it gives the `zero_fit`.
    """
    best, tied = values[losses.argmin()], losses <= losses.min() + 1e-4 * abs(losses.min())
    if zero_fit and tied.all():
        best = values.min()
    elif np.ptp(values[tied]):
        return
    if not np.ptp(values):
        return
    if best == values.max() or 0 < best == values.min():
        end, beyond = ("largest", "larger") if best == values.max() else ("smallest", "smaller")
        warn_caller(
            f"The best of {name} is its {end}, {best:g}, so a {beyond} value may be better still. "
            f"Extend {name}, or leave it None for a grid that suits the data.",
            GridEdgeWarning,
        )
