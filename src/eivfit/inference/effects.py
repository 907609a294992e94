"""Effects with their intervals and p-values. An effect must pass two tests.

The *robust* test has the sandwich variance. That collapses when a small group happens to have no
events, or nothing from a long tail. The *classical* test holds there, once it is referred to the
skewed distribution that it has under permutation, but fails where variances are uneven. So the
p-value is the larger of the two, and the interval holds each value that either test keeps.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from eivfit.arrays import Array

LEVEL = 0.95
LEAST_DF = 0.5  # below this, one row or cluster alone decides the estimate


class Variance(NamedTuple):
    """Of an estimate, if the truth is the estimate + t: value + 2 slope t + curvature t².

    It grows with t because the correction divides by an estimate. To keep each t that the test
    keeps is Fieller's (1954) method.
    """

    value: Array
    slope: Array = np.zeros(())
    curvature: Array = np.zeros(())

    def plus(self, other: Variance, factor: Array | float = 1.0) -> Variance:
        if not other.value.ndim:  # nothing was estimated
            return self
        return Variance(*(own + factor * more for own, more in zip(self, other, strict=True)))

    def times(self, factor: Array) -> Variance:
        return Variance(*(factor * part for part in self))

    def statistic(self, estimate: Array) -> Array:
        """For no effect."""
        variance = self.value + estimate * (self.curvature * estimate - 2 * self.slope)
        return np.abs(estimate) / np.sqrt(np.maximum(variance, 1e-300))

    def reach(self, side: int, critical: Array) -> Array:
        """How far above (side 1) or below (−1) lies the nearest value that the test rejects."""
        squared = critical**2
        size, lean = squared * self.value, side * squared * self.slope
        root = np.sqrt(lean**2 + (1 - squared * self.curvature) * size)
        reach = size / np.maximum(root - lean, 0)
        return np.where(size == 0, 0, np.where(np.isnan(reach), np.inf, reach))


NOTHING = Variance(np.zeros(()))


@dataclass(frozen=True, eq=False)
class Effects:
    """Corrected effects in the data's units. Each array broadcasts to the estimate's shape."""

    estimate: Array  # NaN where there is none
    uncorrected: Array
    robust: Variance  # from the rows; infinite where the effect is not identified
    df: Array
    shift: Array  # the change in that variance, for each unit of t, that skewed residuals bring
    classical: Array  # the variance if all rows were alike
    residual_df: Array
    skewness: Array  # of the classical statistic under permutation
    calibration: Variance = NOTHING  # from the rescans, or the sample behind a reliability
    below: Variance = NOTHING  # that part, as it counts on each side of the estimate
    above: Variance = NOTHING

    @cached_property
    def stderr(self) -> Array:
        return np.sqrt(self.robust.value + self.calibration.value)

    @cached_property
    def pvalues(self) -> Array:
        """Two-sided, for no effect: below 0.05 when the 95% interval excludes zero."""
        toward_zero = np.where(self.estimate < 0, 1, -1)
        with np.errstate(all="ignore"):
            robust, classical = (v.statistic(self.estimate) for v in self._tests(toward_zero))
            r = deskewed(
                _correlation(classical, self.residual_df),
                -toward_zero * self.skewness,
                self.residual_df,
            )
            classical, p = t_of(r, self.residual_df), stdtr(self._usable_df, -robust)
            doubtful = (classical < robust) | (self.residual_df < self.df)  # else its p is less
            df = np.broadcast_to(self.residual_df, p.shape)[doubtful]
            p[doubtful] = np.maximum(p[doubtful], stdtr(df, -classical[doubtful]))
        return np.where(np.isnan(p), 1, 2 * p)

    def interval(self, level: float = LEVEL) -> tuple[Array, Array]:
        """The lower and upper confidence limits, infinite where an effect is not identified."""
        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, as in 0.95; got {level!r}.")
        df, limits = self.residual_df, []
        critical = self._critical if level == LEVEL else quantile(self._usable_df, level)
        plain = _correlation(quantile(df, level), df)
        with np.errstate(all="ignore"):
            for side in (-1, 1):
                robust, classical = self._tests(side)
                skewed = t_of(_skewed(plain, -side * self.skewness, df), df)
                reach = np.maximum(robust.reach(side, critical), classical.reach(side, skewed))
                if (robust.curvature * critical**2 >= 1).any():  # what is kept may have a gap
                    kept = (side * self.estimate < -reach) & (self.pvalues > 1 - level)
                    reach = np.where(kept, np.inf, reach)
                limit = self.estimate + side * reach
                limits.append(np.where(np.isnan(limit), side * np.inf, limit))
        return limits[0], limits[1]

    @cached_property
    def bounded(self) -> Array:
        """Whether the 95% interval is."""
        curvatures = (self._tests(side)[0].curvature for side in (-1, 1))
        return np.isfinite(self.robust.value) & (np.maximum(*curvatures) * self._critical**2 < 1)

    def where(self, identified: Array) -> Self:
        """These effects, with an infinite variance for the others."""
        if identified.all():
            return self
        value = np.where(identified, self.robust.value, np.inf)
        return replace(self, robust=self.robust._replace(value=value))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Side by side along the last axis, which is the responses'."""

        def join(arrays: Sequence) -> Array | Variance:
            if isinstance(arrays[0], Variance):
                return Variance(*map(join, zip(*arrays, strict=True)))  # type: ignore[arg-type]
            if not np.ndim(arrays[0]) or all(array is arrays[0] for array in arrays):
                return arrays[0]
            pairs = zip(arrays, parts, strict=True)
            return np.concatenate([np.broadcast_to(a, p.estimate.shape) for a, p in pairs], -1)

        if len(parts) == 1:
            return parts[0]
        return cls(*(join([getattr(p, f.name) for p in parts]) for f in fields(cls)))  # type: ignore[arg-type]

    @cached_property
    def _usable_df(self) -> Array:
        return np.maximum(self.df, LEAST_DF)

    @cached_property
    def _critical(self) -> Array:
        return quantile(self._usable_df)

    def _tests(self, side: Array | int) -> tuple[Variance, Variance]:
        """The variances of the robust and the classical test, of values on this side."""
        slope = self.robust.slope + side * np.minimum(side * self.shift, 0) / 2
        robust, classical = self.robust._replace(slope=slope), Variance(self.classical)
        if not self.calibration.value.ndim:
            return robust, classical
        # The two parts' reaches add in squares (Zou and Donner, 2008).
        own = Variance(
            *(np.where(side < 0, *parts) for parts in zip(self.below, self.above, strict=True))
        )
        factor = (ndtri((1 + LEVEL) / 2) / self._critical) ** 2
        return robust.plus(own, factor), classical.plus(own, factor)


def false_discovery_rates(p: Array) -> Array:
    """Benjamini and Hochberg's (1995) q, over the p-values that are not NaN."""
    order = np.argsort(p, axis=None)[: np.count_nonzero(~np.isnan(p))]
    rates = p.ravel()[order] * (len(order) / np.arange(1, len(order) + 1))
    q = np.full(p.size, np.nan)
    q[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return q.reshape(p.shape)


def quantile(df: Array, level: Array | float = LEVEL) -> Array:
    """Student's two-sided critical value."""
    return stdtrit(np.maximum(df, LEAST_DF), (1 + level) / 2)


def t_of(correlation: Array, df: Array | float) -> Array:
    unexplained = np.maximum(1 - correlation**2, 1e-300)
    scale = np.sqrt(df / unexplained)
    return correlation * scale


def _correlation(t: Array, df: Array) -> Array:
    return 1 / np.sqrt(1 + df / t**2)


def deskewed(correlation: Array, skewness: Array, df: Array | float) -> Array:
    """The correlation of normal data that is as rare as this positive one of skewed data.

    s = r √(df + 1) is taken to follow a shifted gamma of that skewness γ, as in Zhou and Wright
    (2015), and is made normal by Wilson and Hilferty's (1931) cube root:
    (6/γ) (∛(1 + γs/2) − 1) + γ/6. It is never made larger.
    """
    root, skewness = np.sqrt(df + 1), np.maximum(skewness, 0)
    cube = np.cbrt(1 + skewness * correlation * root / 2)
    return np.minimum(3 * correlation / (1 + cube + cube**2) + skewness / (6 * root), correlation)


def _skewed(correlation: Array, skewness: Array, df: Array) -> Array:
    """The inverse of `deskewed`."""
    root, skewness = np.sqrt(df + 1), np.maximum(skewness, 0)
    centred = correlation - skewness / (6 * root)
    cube = 1 + skewness * centred * root / 6
    return np.maximum(centred * (1 + cube + cube**2) / 3, correlation)
