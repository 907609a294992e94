"""The noisy regression as an ordinary one, of y on the error-free covariates to expect.

With cov(z) = Σ and errors W, E[x | z] = zK for K = I − Σ⁻¹W. The sample's own eigenvalues are too
spread out to stand in Σ⁻¹, so they are shrunk first.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from eivfit.arrays import Array, ratio
from eivfit.moments.centring import blocks
from eivfit.moments.covariance import QUIET
from eivfit.moments.sample import Sample
from eivfit.moments.second_moments import Moments
from eivfit.solvers.floor import overstatement
from eivfit.solvers.reduction import eigenpairs

RESOLVED = 1e-13  # of the largest eigenvalue: what is smaller is rounding error
LEAST_SIGNAL = 1.5  # times √(d₁/n), up to 1: a direction's error-free variance over its noise


@dataclass(frozen=True, eq=False)
class Calibrated:
    """The expected covariates have the covariance basis · diag(variances) · basisᵀ.

    `scores` are the responses' covariances with their principal components, each of unit variance.
    The error-free covariates have the covariance root · rootᵀ.
    """

    variances: Array
    basis: Array
    scores: Array
    root: Array

    @classmethod
    def of(cls, sample: Sample, moments: Moments) -> Calibrated:
        cross, n_rows = sample.corrected(moments)[1], sample.n_independent(moments)
        if sample.noise is None or not (moments.noise_scale and sample.noise.any()):
            variances, basis = eigenpairs(moments.gram)
            root = basis * np.sqrt(np.abs(variances))
        elif sample.x_span is not None:
            # Little is known of wide X's directions, and little is lost by K's diagonal alone.
            values, basis = eigenpairs(moments.gram)
            noise = moments.noise_scale * np.einsum("ij,ij->j", basis, sample.noise @ basis)
            signal = _signal(values, noise, basis, sample, n_rows)
            kept, root = ratio(signal, signal + noise), basis * np.sqrt(signal)
            variances, cross = kept**2 * values, basis @ (kept[:, None] * (basis.T @ cross))
        else:
            shape = sample.noise_shape
            assert shape
            values, vectors = eigenpairs(shape.whitener.T @ moments.gram @ shape.whitener)
            level = shape.level * moments.noise_scale / sample.whole.noise_scale
            dual = shape.whitener @ vectors
            signal = _signal(values, np.full(len(values), level), dual, sample, n_rows)
            kept, factor = signal / (signal + level), shape.root @ vectors
            expected, root = factor * (kept * np.sqrt(np.abs(values))), factor * np.sqrt(signal)
            variances, basis = eigenpairs(expected @ expected.T)
            cross = (factor * kept) @ (dual.T @ cross)
        seen = np.flatnonzero(variances > RESOLVED * variances.max())
        seen = seen[np.argsort(variances[seen])]
        variances, basis = variances[seen], basis[:, seen]
        return cls(variances, basis, basis.T @ cross / np.sqrt(variances)[:, None], root)

    def slopes(self, scores: Array) -> Array:
        """Θ, for shrunk scores or a stack of them."""
        return self.basis @ (scores / np.sqrt(self.variances)[:, None])


def error_free_covariance(sample: Sample) -> Array:
    if sample.noise is None:
        return sample.whole.gram
    root = Calibrated.of(sample, sample.whole).root
    return root @ root.T


def _signal(values: Array, noise: Array, directions: Array, sample: Sample, n_rows: float) -> Array:
    """The error-free variance along each eigenvector, kept above what it is in doubt by."""
    assert sample.noise is not None
    width = sample.x_span.parts[0].shape[1] if sample.x_span else len(values)
    signal = population_variances(values, n_rows, width) - noise
    relative = ratio(signal, np.maximum(noise, QUIET * noise.max()))
    overstated = overstatement(relative, directions, np.diag(sample.noise))
    sampling = min(LEAST_SIGNAL * (max(width, 2) / n_rows) ** 0.5, 1)
    return np.maximum(signal, noise * np.maximum(overstated, sampling))


def population_variances(values: Array, n_rows: float, width: int) -> Array:
    """The true variance along each of a sample's eigenvectors, by Ledoit and Péché's formula.

    It is λ / |z·m(z)|², where m is the Stieltjes transform of the rows' Gram matrix and z lies just
    above the eigenvalue λ, at a distance that spans several of its neighbours.
    """
    seen = values[values > RESOLVED * values[-1]]
    if not len(seen):
        return np.zeros(len(values))
    freedom = max(n_rows - 1, len(seen))
    points = seen * (1 + 1j / math.sqrt(max(freedom, width)))
    sums = [(1 / (seen - points[part, None])) @ seen for part in blocks(len(seen), 4 * len(seen))]
    found = isotonic_regression(seen / np.abs(np.concatenate(sums) / freedom - 1) ** 2).x
    return np.r_[np.full(len(values) - len(seen), found[0]), found]
