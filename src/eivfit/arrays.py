"""The array type that the numerical code speaks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

EPS = float(np.finfo(np.float64).eps)


def ratio(top: Array, bottom: Array, least: float = 0.0) -> Array:
    """top / bottom, and 0 where bottom is not above `least`."""
    shape = np.broadcast_shapes(top.shape, bottom.shape)
    return np.divide(top, bottom, out=np.zeros(shape), where=bottom > least)


def has_two_levels(values: Array) -> Array:
    """Whether each column has just two values, missing ones apart."""

    def at_most_two(table: Array) -> tuple[Array, Array]:
        low, high = np.fmin.reduce(table), np.fmax.reduce(table)
        return ~((low < table) & (table < high)).any(axis=0), low < high

    found = at_most_two(values[:8])[0]  # a few rows rule out most columns
    found[found] = np.logical_and(*at_most_two(values[:, found]))
    return found
