"""How much of the errors' covariance to subtract, so that the effects are unbiased.

With S the covariates' sums of squares and N the part of it that is error, the textbook estimate
inverts S − N, and overshoots. Inverting S − κN is ridge with a negative penalty, and κ is chosen
so that its effective penalty is exactly −N.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq

from eivfit.arrays import Array
from eivfit.inference.clusters import or_inf
from eivfit.inference.design import Design
from eivfit.inference.errors import Errors
from eivfit.moments.centring import blocks

COLLINEAR = 1e-11  # an eigenvalue of the correlations below this share of the largest is zero


@dataclass(frozen=True, eq=False)
class Correction:
    """The axes T make TᵀST = I and TᵀNT = diag(shares), so (S − κN)⁻¹ = T diag(gains) Tᵀ."""

    axes: Array
    shares: Array
    kappa: float
    rows: Array
    gram: Array  # S
    redundant: Array  # the covariates that are constant, or combinations of others
    noise: Array  # N
    multiple: float  # N over the stated covariance
    tied: Array | None  # given a reliability: each covariate's share of error
    proportional: bool  # N is a known multiple of S

    @classmethod
    def of(
        cls, rows: Array, design: Design, errors: Errors, unseen: Array | float = 0.0
    ) -> Correction:
        """`unseen` is what the rows' products lack, if missing values were filled."""
        products = rows.T @ rows
        gram = products + unseen
        sizes = np.sqrt(np.diag(gram))
        units = np.where(sizes > 0, sizes, np.inf)
        values, vectors = np.linalg.eigh(gram / np.outer(units, units))
        kept = values > COLLINEAR * values[-1]
        whitener = vectors[:, kept] / np.sqrt(values[kept]) / units[:, None]
        redundant = np.sum(vectors[:, ~kept] ** 2, axis=1) > 1e-8

        multiple, noise = float(design.left_of(design.noise)), error_squares(gram, design, errors)
        tied = None if errors.reliability is None else errors.share(design.mean_scale)
        shares, turn = np.linalg.eigh(whitener.T @ noise @ whitener)
        shares = np.where(shares > 1e-12, shares, 0)
        axes = whitener @ turn

        proportional = tied is not None and (not kept.any() or np.ptp(shares) < 1e-9)
        if np.ptp(design.noise):
            rooted = (rows[part] * design.noise[part, None] ** 0.5 for part in blocks(*rows.shape))
            by_noise = sum(block.T @ block for block in rooted)
        else:
            by_noise = design.noise[0] * products
        leverages = np.sum(axes * (by_noise @ axes), axis=0) / (multiple or 1)
        if tied is not None and shares.any():
            # Where N is a share of S, it falls short just as S does, and needs no allowance.
            exempt = 1 - 1e-6 if errors.correlation == "correlated" else 1 / np.count_nonzero(tied)
            leverages *= np.where(shares > 0, max(1 - exempt, 1e-6), 1)
        kappa = 1.0 if proportional else _kappa(shares, leverages, errors.freedom)
        return cls(axes, shares, kappa, rows, gram, redundant, noise, multiple, tied, proportional)

    def scores(self, rows: Array | slice = slice(None)) -> Array:
        """These rows, on the axes."""
        return self.rows[rows] @ self.axes

    @cached_property
    def gains(self) -> Array:
        return 1 / (1 - self.kappa * self.shares)

    @cached_property
    def inverse(self) -> Array:
        return (self.axes * self.gains) @ self.axes.T


def error_squares(gram: Array, design: Design, errors: Errors) -> Array:
    """N: the part of the covariates' sums of squares that is error."""
    if errors.reliability is None:
        return design.left_of(design.noise) * errors.matrix(len(gram))
    sizes = np.sqrt(np.abs(np.diag(gram)))
    deviations = np.sqrt(errors.share(design.mean_scale)) * sizes
    measured = gram / or_inf(np.outer(sizes, sizes))
    return np.outer(deviations, deviations) * _correlations(errors, measured)


def _correlations(errors: Errors, measured: Array) -> Array:
    """The errors', given those of the measurements."""
    if errors.correlation == "correlated":
        return measured
    if errors.correlation in ("cautious", None):  # in each direction, the smaller of the two ends
        values, vectors = np.linalg.eigh(measured)
        return (vectors * np.minimum(values, 1)) @ vectors.T
    common = 0.0 if errors.correlation == "independent" else float(errors.correlation)
    return common + (1 - common) * np.eye(len(measured))


def spread(shares: Array, gains: Array) -> float:
    """tr(NG), less one direction's part: with that, the median estimate would be too low."""
    return float(shares @ gains) * (1 - 1 / max(int(np.count_nonzero(shares)), 1))


def _kappa(shares: Array, leverages: Array, freedom: float) -> float:
    """The root of κ (1 + κ tr(NG) / m) = 1 − Σ leverage × gain, where G = (S − κN)⁻¹."""

    def excess(kappa: float) -> float:
        gains = 1 / (1 - kappa * shares)
        return kappa * (1 + kappa * spread(shares, gains) / freedom) - 1 + float(leverages @ gains)

    most = (1 - 1e-12) / max(shares.max(initial=0), 1)
    if excess(0) >= 0:
        return 0.0
    return most if excess(most) <= 0 else float(brentq(excess, 0, most, xtol=1e-14))
