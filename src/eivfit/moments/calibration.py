"""Regression calibration: the error-free covariates to expect, given a measured row."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from eivfit.arrays import Array, ratio
from eivfit.moments.centring import blocks
from eivfit.moments.covariance import FactorCovariance
from eivfit.moments.missing.conditioning import conditional_means
from eivfit.moments.sample import Sample
from eivfit.moments.shrinkage import shrink_spectrum
from eivfit.moments.span import Span
from eivfit.moments.standardised import Standardised

MOST_NOISE = 0.9  # the largest share that is taken as noise where the rows say nothing


@dataclass(frozen=True, eq=False)
class SpanBasis:
    """A basis of a wide X's rows. As an array it would be as large as X, and slow to make."""

    X: Standardised
    span: Span
    axes: Array  # in the span's coordinates

    __array_ufunc__ = None  # so that a NumPy array times this calls __rmatmul__

    def dense(self) -> Array:
        return self.X.scatter(self.span.lift(self.axes.T)).T

    def __matmul__(self, matrix: Array) -> Array:
        return replace(self, axes=self.axes @ matrix).dense()

    def __rmatmul__(self, rows: Array) -> Array:
        return self.span.project(rows[:, self.X.columns].T).T @ self.axes


@dataclass(frozen=True)
class Calibration:
    """A Gaussian model of the standardised rows z = (X − mean) / scale.

    Their covariance is basis · diag(variances) · basisᵀ + rest · I, and the noise to expect in a
    row is z · basis · noise_share · basisᵀ. Without noise, `noise_share` is empty. Of the part
    of a row that lies outside the basis, each column's `rest_share` is noise, if that is given.
    """

    mean: Array
    scale: Array
    basis: Array | SpanBasis
    variances: Array
    rest: Array
    noise_share: Array
    rest_share: Array = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def of(cls, X: Standardised, sample: Sample, floored: Array, ridge: float) -> Calibration:
        """For rows as noisy as the sample's, whose fit took Γ as `floored` + ridge · I.

        It must be the fit's own estimate of cov(x): with the raw one, predictions shrink twice.
        """
        moments = sample.whole
        noise_share: Array = np.zeros((0, 0))
        noise = 0 if sample.noise is None else sample.mean_scale * sample.noise
        # Pairwise moments need the floor to be a covariance at all.
        measured = floored + noise if sample.pairwise or sample.noise is None else moments.gram
        values, axes = np.diag(measured), np.eye(len(measured))
        if turned := np.abs(measured - np.diag(values)).max() > 1e-10 * values.max():
            values, axes = np.linalg.eigh(measured)  # in a span, it is mostly diagonal already
        if sample.noise is not None:
            total = floored + noise
            total[np.diag_indices_from(total)] += ridge + 1e-13 * values.max()
            noise_share = np.linalg.solve(total, noise)
            noise_share = axes.T @ noise_share @ axes if turned else noise_share
        variances, rest = shrink_spectrum(values, moments.n_rows, X.shape[1])
        span, centre = sample.x_span, moments.x_mean[None]
        mean = X.mean + X.scale * X.scatter(centre if span is None else span.lift(centre))[0]
        basis = X.scatter(axes.T).T if span is None else SpanBasis(X, span, axes)
        return cls(mean, X.scale, basis, variances - rest, np.array(rest), noise_share)

    def detached(self) -> Calibration:
        """With its basis as an array, which does not refer to the training rows."""
        if isinstance(self.basis, np.ndarray):
            return self
        return replace(self, basis=self.basis.dense())

    def beyond_span(self, X: Standardised, noise: FactorCovariance, scale: float) -> Calibration:
        """For wide X and a Θ that leaves the span of the training rows, as a sparse one does.

        The rows have `scale` times this noise.
        """
        outside = X.scatter(noise.unique).copy()
        for part in blocks(*noise.factors.shape[::-1], least=128):
            factors = X.scatter(noise.factors[:, part].T)
            outside += np.sum((factors - self._rows(factors @ self.basis)) ** 2, axis=0)
        sizes = X.variances * X.factor**2
        share = ratio(scale * outside, sizes * self.rest / sizes[X.kept].mean())
        return replace(self, rest_share=np.minimum(share, MOST_NOISE))

    def with_noise(self, multiple: float) -> Calibration:
        """For rows with this multiple of the error variance."""
        if multiple == 1 or not self.noise_share.size:
            return self
        total = np.eye(len(self.noise_share)) + (multiple - 1) * self.noise_share
        return replace(
            self,
            noise_share=multiple * np.linalg.lstsq(total, self.noise_share)[0],
            rest_share=multiple * self.rest_share / (1 + (multiple - 1) * self.rest_share),
        )

    def parts(self, n_rows: int) -> Iterator[slice]:
        """Blocks of rows to clean at once. Each reads the whole basis, so is not far smaller."""
        return blocks(n_rows, len(self.mean), least=len(self.variances) // 16 + 1)

    def clean(self, X: Array) -> Array:
        """E[x | z] for each row, in the data's units. NaN marks a missing value."""
        rows = (X - self.mean) / self.scale
        if (missing := np.isnan(rows)).any():
            rows = self._filled(rows, missing)
            X = np.where(missing, self.mean + self.scale * rows, X)
        if not self.noise_share.size:
            return X
        scores = rows @ self.basis
        noise = self._rows(scores @ self.noise_share)
        if self.rest_share.size:
            rows -= self._rows(scores)
            noise += self.rest_share * rows
        return X - self.scale * noise

    def _rows(self, scores: Array) -> Array:
        return (self.basis @ scores.T).T

    @cached_property
    def _loadings(self) -> Array:
        """L, such that the rows' precision is in proportion to I − LLᵀ."""
        variances = np.maximum(self.variances, 0)
        return self.basis @ np.diag(np.sqrt(variances / (variances + self.rest)))

    @cached_property
    def _precision(self) -> Array:
        return np.eye(len(self.mean)) - self._loadings @ self._loadings.T

    def _filled(self, rows: Array, missing: Array) -> Array:
        if len(self.mean) <= 2 * len(self.variances):
            return conditional_means(rows, self._precision)
        # Estimate each row's factors from what was seen, which needs no d × d matrix.
        rows[missing] = 0
        evidence = rows @ self._loadings
        alike: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(missing.any(axis=1)):
            alike.setdefault(missing[row].tobytes(), []).append(int(row))
        for members in alike.values():
            unseen = self._loadings[missing[members[0]]]
            pull, (n_unseen, n_factors) = evidence[members].T, unseen.shape
            if n_unseen < n_factors:  # the same, from the smaller system
                filled = np.linalg.solve(np.eye(n_unseen) - unseen @ unseen.T, unseen @ pull)
            else:
                filled = unseen @ np.linalg.solve(np.eye(n_factors) - unseen.T @ unseen, pull)
            rows[np.ix_(members, missing[members[0]])] = filled.T
        return rows
