"""Logistic and Poisson regression, corrected for normal errors.

Each family is an estimating function ψᵢ = a zᵢ + b Nᵢβ of row i's columns zᵢ and their errors'
covariance Nᵢ. The numbers a and b depend on the response, on η = βᵀzᵢ and on v = βᵀNᵢβ. With no
error, ψ is the likelihood's score.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from eivfit.arrays import Array, has_two_levels, ratio
from eivfit.inference.correction import Correction
from eivfit.inference.design import Design
from eivfit.inference.effects import LEAST_DF, Effects, Variance
from eivfit.inference.errors import Error, ModelErrors
from eivfit.inference.fit import Calibration, Fit
from eivfit.inference.model_matrix import ModelMatrix, Values
from eivfit.inference.sandwich import Hat, Residuals, Scores
from eivfit.validation import name_columns

MAX_STEPS = 60
TOLERANCE = 1e-7  # of a step, in the linear predictor's root mean square
LONGEST_STEP = 2.0  # likewise


class Terms(NamedTuple):
    """a and b, and minus their derivatives by η and by v. Each is (batch, rows)."""

    a: Array
    b: Array
    a_eta: Array  # also the response's variance
    b_eta: Array
    a_v: Array
    b_v: Array


@dataclass(frozen=True)
class Family:
    name: str
    ratio: str  # what the exponential of an effect is called
    terms: Callable[[Array, Array, Array], Terms]
    link: Callable[[Array], Array]
    mean: Callable[[Array], Array]
    third_cumulant: Callable[[Array], Array]  # over the variance, given the mean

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
            raise ValueError(
                f"the {self.name} family needs {need}, unlike the response {name_columns(wrong, names).partition(' ')[2]}"
            )
        return y


def _conditional_score(y: Array, eta: Array, v: Array) -> Terms:
    """Stefanski and Carroll (1987): given Δ = z + (y − ½) Nβ, y follows a logistic model in Δ."""
    half = y - 0.5
    mean = expit(eta + half * v)
    a, variance = y - mean, mean * (1 - mean)
    moved = half * variance
    return Terms(a, half * a, variance, moved, moved, variance / 4)


def _corrected_score(y: Array, eta: Array, v: Array) -> Terms:
    """Nakamura (1990): exp(η − v/2) is unbiased for the mean at the true covariates."""
    mean = np.exp(np.minimum(eta - v / 2, 200))
    return Terms(y - mean, mean, mean, -mean, -mean / 2, mean / 2)


FAMILIES = {
    "gaussian": None,
    "logistic": Family(
        "logistic",
        "odds ratio",
        _conditional_score,
        lambda m: np.log(m / (1 - m)),
        expit,
        lambda m: 1 - 2 * m,
    ),
    "poisson": Family("poisson", "rate ratio", _corrected_score, np.log, np.exp, np.ones_like),
}


class FamilyFit(Fit):
    """A batch of models of one response. They are solved on orthonormal axes, after which come
    the columns that the design absorbs."""

    def __init__(
        self,
        model: ModelMatrix,
        contrasts: Array,
        values: Values,
        design: Design,
        errors: Sequence[Error],
        family: Family,
        y: Array,
        offset: Array | float,
    ) -> None:
        self.family, self.y, self.offset, self.design = family, y, offset, design
        self.errors = ModelErrors(errors, model, model.gradients(values), design.weights)
        correction = Correction.of(
            design.residuals_of(self.errors.columns(values)), self.errors, design
        )
        self.axes, self.k, absorbed = correction.axes, model.first.shape[1], design.span.T.toarray()
        absorbed = np.broadcast_to(absorbed, (len(self.axes), *absorbed.shape))
        self.columns = np.concatenate([correction.scores, absorbed], axis=1) / design.root.T
        self.n, on_axes = np.array(design.n_rows), contrasts @ self.axes

        middle = family.link((design.weights @ y + 0.5) / (design.weights.sum() + 1))
        start = (self.columns * design.weights) @ np.broadcast_to(middle - np.mean(offset), y.shape)
        plain, step = self._solve(start, 0 * correction.kappa)
        self.uncorrected, solution, kappa = (
            self.axes @ plain[:, : self.k, None],
            plain,
            0 * correction.kappa,
        )
        self.predictive, self.gram = self.uncorrected, correction.gram[0]
        self.plain_predictor = (plain[:, None] @ self.columns)[:, 0]
        self.separated = self._moving(on_axes, step)
        if correction.shares.any():
            kappa = self._kappa(plain, correction)
            calibrated = plain.copy()
            calibrated[:, : self.k] /= np.maximum(1 - kappa[:, None] * correction.shares, 0.1)
            solution, step = self._solve(calibrated, kappa)
        self.coefficients = self.axes @ solution[:, : self.k, None]
        self.predictor = (solution[:, None] @ self.columns)[:, 0]
        self.rootless = self._moving(on_axes, step) & ~self.separated
        self._infer(on_axes, solution, kappa, correction.estimable(contrasts)[..., None], plain)

    def _moving(self, on_axes: Array, step: Array) -> Array:
        """Whether the last step still moved each effect: (batch, effects, 1)."""
        size = np.linalg.norm(on_axes, axis=2, keepdims=True) * np.sqrt(self.design.n_rows)
        return ~(np.abs(on_axes @ step[:, : self.k, None]) <= 1e3 * TOLERANCE * size)

    def _kappa(self, plain: Array, correction: Correction) -> Array:
        """The linear family's κ, for the rows as the uncorrected fit weighs them."""
        return correction.kappa

    def _equation(self, solution: Array, kappa: Array) -> tuple[Array, Array, Terms, Array]:
        """Σ ψ, minus its Jacobian, the terms, and each row's κNᵢβ on the axes."""
        z, k, weights = self.columns, self.k, self.design.weights
        eta, own = (solution[:, None] @ z)[:, 0] + self.offset, solution[:, None, :k]
        pulled, v = np.zeros((len(z), k, 1)), np.zeros(1)
        if kappa.any():
            pulled = (
                kappa[:, None, None] * self.axes.mT @ self.errors.times((own @ self.axes.mT)[:, 0])
            )
            v = (own @ pulled)[:, 0]
        terms = self.family.terms(self.y, eta, v)
        a, b, a_eta, b_eta, a_v, b_v = (
            (term * weights)[:, None]
            for term in terms[: 6 if kappa.any() else 3] * (1 if kappa.any() else 2)
        )
        total, jacobian = (z @ a.mT)[..., 0], (z * a_eta) @ z.mT
        if kappa.any():
            total[:, :k] += (pulled @ b.mT)[..., 0]
            jacobian[:, :k] += (pulled * b_eta) @ z.mT
            jacobian[:, :, :k] += 2 * z @ (pulled * a_v).mT
            noise = kappa[:, None, None] * self.axes.mT @ self.errors.weighted(b[:, 0]) @ self.axes
            jacobian[:, :k, :k] += 2 * (pulled * b_v) @ pulled.mT - noise
        return total, jacobian + 1e-13 * np.eye(z.shape[1]), terms, pulled

    def _solve(self, solution: Array, kappa: Array) -> tuple[Array, Array]:
        """Newton's method, with steps of bounded length. Also returns the last step."""
        root = np.sqrt(self.design.n_rows)
        for _ in range(MAX_STEPS):
            total, jacobian, *_ = self._equation(solution, kappa)
            step = np.nan_to_num(np.linalg.solve(jacobian, total[..., None])[..., 0])
            length = np.linalg.norm(step, axis=1, keepdims=True) / root
            solution = solution + step / np.maximum(length / LONGEST_STEP, 1)
            if (
                np.linalg.norm(step[:, : self.k], axis=1).max() < root * TOLERANCE**0.75
                and np.abs(total).max() < 1e-3
            ):
                break
        return solution, step

    def _infer(
        self, on_axes: Array, solution: Array, kappa: Array, estimable: Array, plain: Array
    ) -> None:
        design, k, z = self.design, self.k, self.columns
        _, jacobian, terms, pulled = self._equation(solution, kappa)
        pulls = on_axes @ np.linalg.inv(jacobian)[:, :k]
        # The rows as weighted least squares sees them give the leverages and degrees of freedom.
        variance = np.maximum(terms.a_eta, 1e-100)
        sd = np.sqrt(variance)[:, None]
        working = z * (sd * design.root.T)
        values, vectors = np.linalg.eigh(working @ working.mT)
        bare = replace(design, confounds=design.confounds[:, :0], levels=None)
        hat = Hat(bare, ratio(vectors, np.sqrt(np.abs(values))[:, None], 1e-6).mT @ working)
        self.weights = pulls @ working
        adjusted = hat.adjusted(self.weights)
        by_row = (
            adjusted * (terms.a[:, None] * design.root.T / sd)
            + pulls[..., :k] @ pulled * (terms.b * design.weights)[:, None]
        )
        ones = Residuals(
            np.ones((design.n_rows, 1)), np.zeros((len(z), 1, design.n_rows)), np.zeros((1, 1, 1))
        )
        estimate = on_axes @ solution[:, :k, None]
        self._influence = Scores(by_row, ones, design.clusters, None, estimate)
        self.scores = replace(self._influence, weights=adjusted)

        amounts = design.weights * sum((error.scale for error in self.errors.errors), np.zeros(1))
        amounts = ratio(amounts, amounts.sum(keepdims=True)) * kappa[:, None]
        through_v = z @ (terms.a_v * amounts)[..., None]
        through_v[:, :k] += pulled @ (terms.b_v * amounts)[..., None]
        inverse = pulls[..., :k] @ self.axes.mT
        direct = np.vecdot(terms.b, amounts)[:, None, None] * inverse
        self.calibration = Calibration(
            self.errors.calibration_rows(np.zeros(1, int)),
            self.coefficients,
            ratio(inverse, np.vecdot(pulls[..., :k], on_axes)[..., None]),
            lambda columns: (direct - pulls @ through_v * self.coefficients.mT) @ columns,
        )
        squared, df = self.weights**2, hat.df(self.weights, adjusted)[..., None]
        classical = (squared @ design.weights)[..., None]
        cumulant = self.family.third_cumulant(self.y - terms.a)[:, None] / sd
        skewness = ratio(np.vecdot(squared * cumulant, self.weights)[..., None], classical**1.5)
        known = estimable & ~self.separated & ~self.rootless
        self.effects = Effects(
            np.where(known, estimate, np.nan),
            np.where(estimable & ~self.separated, on_axes @ plain[:, :k, None], np.nan),
            Variance(self._influence.variance().value),
            df,
            np.zeros(()),
            classical,
            np.array(1e9),  # the variance is known
            skewness,
            self.calibration.variance,
            self.calibration.below,
            self.calibration.above,
        ).where(known & (df >= LEAST_DF))

    def influence(self, effects: Array | slice = slice(None)) -> Array:
        return self._influence.values(effects)
