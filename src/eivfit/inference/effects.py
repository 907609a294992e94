"""Estimates with their intervals and p-values, which come from inverting one test."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from eivfit.arrays import Array

Cells = tuple[Array | slice, Array | slice]  # covariates and responses

LEVEL = 0.95
LEAST_FREEDOM = 0.5  # below this, one row or cluster alone decides the estimate


def quantile(freedom: Array, level: float = LEVEL) -> Array:
    """Student's two-sided critical value, computed once for each distinct `freedom`.

    The result broadcasts to its shape.
    """
    if np.size(freedom) < 100:
        return stdtrit(np.maximum(freedom, LEAST_FREEDOM), (1 + level) / 2)
    if (freedom == freedom[:, :1]).all():  # as it is unless rows are clustered or missing
        freedom = freedom[:, :1]
    codes, distinct = pd.factorize(np.maximum(freedom, LEAST_FREEDOM).ravel())
    return stdtrit(distinct, (1 + level) / 2)[codes].reshape(np.shape(freedom))


@dataclass(frozen=True, eq=False)
class Pivot:
    """If the truth is centre + t, then t / √(variance + 2 slope t + curvature t²) is Student's.

    The variance grows with t because the correction divides by an estimate. Solving for t is
    Fieller's method. Each field broadcasts to covariates × responses.
    """

    centre: Array
    variance: Array
    slope: Array
    curvature: Array
    freedom: Array

    def plus(self, other: Self, factor: Array) -> Self:
        return replace(
            self,
            variance=self.variance + factor * other.variance,
            slope=self.slope + factor * other.slope,
            curvature=self.curvature + factor * other.curvature,
        )

    def unbounded(self, where: Array) -> Self:
        return replace(self, variance=np.where(where, np.inf, self.variance))

    @cached_property
    def weak(self) -> Array:
        """Whether the test fails to reject effects of arbitrary size."""
        return self.curvature * quantile(self.freedom) ** 2 >= 1

    def limit(self, side: int, level: float) -> Array:
        """The nearest value above (side 1) or below (side −1) that the test rejects."""
        critical = quantile(self.freedom, level) ** 2
        with np.errstate(invalid="ignore", divide="ignore"):
            size, lean = critical * self.variance, side * critical * self.slope
            firmness = 1 - critical * self.curvature
            reach = size / np.maximum(np.sqrt(lean**2 + firmness * size) - lean, 0)
            limit = self.centre + side * np.where((size == 0) & (firmness > 0), 0, reach)
        return np.where(np.isnan(limit), side * np.inf, limit)

    def pvalues(self, side: Array) -> Array:
        """For no effect, against one whose sign is `side`; doubled, as either sign would count."""
        variance = self.variance + self.centre * (self.curvature * self.centre - 2 * self.slope)
        with np.errstate(invalid="ignore", divide="ignore"):
            statistic = side * self.centre / np.sqrt(np.maximum(variance, 0))
        statistic = np.where(statistic > 0, statistic, 0)
        return 2 * stdtr(np.maximum(self.freedom, LEAST_FREEDOM), -statistic)


@dataclass(frozen=True, eq=False)
class Effects:
    """Corrected effects in the data's units. Each array is covariates × responses.

    Attributes
    ----------
    estimate, stderr : array
        The estimate is NaN, and its standard error infinite, where there is none.
    uncorrected : array
        Least squares on the same rows.
    messages : tuple of str
        Why some effects are not identified.
    """

    estimate: Array
    stderr: Array
    uncorrected: Array
    # The tests of values below and above the estimate. An interval keeps what any of them keeps.
    below: tuple[Pivot, ...]
    above: tuple[Pivot, ...]
    messages: tuple[str, ...] = ()

    @classmethod
    def unidentified(cls, shape: tuple[int, int], message: str) -> Self:
        nothing, endless = np.broadcast_to(np.nan, shape), np.broadcast_to(np.inf, shape)
        pivot = Pivot(nothing, endless, np.zeros((1, 1)), np.zeros((1, 1)), np.ones((1, 1)))
        return cls(nothing, endless, nothing, (pivot,), (pivot,), (message,))

    @classmethod
    def assembled(cls, shape: tuple[int, int], parts: Iterable[tuple[Cells, Self]]) -> Self:
        """From parts, each with its place. Only one part is held at a time."""
        whole = None
        for cells, part in parts:
            if whole is None:
                whole = cls._blank(shape, part)
            for target, source in zip(whole._arrays(), part._arrays(), strict=True):
                target[cells] = source
        assert whole is not None
        return whole

    @classmethod
    def _blank(cls, shape: tuple[int, int], like: Self) -> Self:
        blank = like._with_pivots(lambda _: Pivot(*(np.empty(shape) for _ in fields(Pivot))))
        below, above = blank.below, blank.above
        return cls(below[0].centre, np.empty(shape), np.empty(shape), below, above)

    def _arrays(self) -> list[Array]:
        pivots = dict.fromkeys(self.below + self.above)
        own = [getattr(pivot, field.name) for pivot in pivots for field in fields(Pivot)]
        return [self.stderr, self.uncorrected, *own]

    def of_responses(self, responses: slice) -> Self:
        """A view of some columns, whose intervals and p-values then take little memory."""

        def cut(array: Array) -> Array:
            return array[..., responses] if array.shape[-1] > 1 else array

        return replace(
            self._with_pivots(lambda p: Pivot(*(cut(getattr(p, f.name)) for f in fields(Pivot)))),
            estimate=cut(self.estimate),
            stderr=cut(self.stderr),
            uncorrected=cut(self.uncorrected),
        )

    def _with_pivots(self, change: Callable[[Pivot], Pivot]) -> Self:
        """A pivot that serves both sides is changed once, and still serves both."""
        changed = {pivot: change(pivot) for pivot in {*self.below, *self.above}}
        below, above = (tuple(changed[p] for p in side) for side in (self.below, self.above))
        return replace(self, below=below, above=above)

    def spanning(self, others: Sequence[Self]) -> Self:
        """These estimates, with intervals that also contain those of the others."""
        return replace(
            self,
            below=self.below + tuple(pivot for other in others for pivot in other.below),
            above=self.above + tuple(pivot for other in others for pivot in other.above),
        )

    def unbounded(self, where: Array) -> Self:
        if not where.any():
            return self
        opened = self._with_pivots(lambda pivot: pivot.unbounded(where))
        return replace(opened, stderr=np.where(where, np.inf, self.stderr))

    def interval(self, level: float = LEVEL) -> tuple[Array, Array]:
        """The lower and upper confidence limits, infinite where an effect is not identified."""
        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, as in 0.95; got {level!r}.")
        return (
            reduce(np.minimum, (pivot.limit(-1, level) for pivot in self.below)),
            reduce(np.maximum, (pivot.limit(1, level) for pivot in self.above)),
        )

    @cached_property
    def pvalues(self) -> Array:
        """Two-sided, for no effect: below 0.05 when the 95% interval excludes zero."""
        side = np.where(self.estimate < 0, -1.0, 1.0)
        return reduce(
            np.maximum,
            (
                _facing_zero(below, above, side).pvalues(side)
                for below, above in zip(self.below, self.above, strict=True)
            ),
        )

    @cached_property
    def identified(self) -> Array:
        """Whether the 95% interval is bounded."""
        pivots = {*self.below, *self.above}
        return reduce(np.logical_and, (np.isfinite(p.variance) & ~p.weak for p in pivots))


def _facing_zero(below: Pivot, above: Pivot, side: Array) -> Pivot:
    if below is above:
        return below
    names = ("variance", "slope", "curvature")
    return replace(
        below, **{n: np.where(side > 0, getattr(below, n), getattr(above, n)) for n in names}
    )
