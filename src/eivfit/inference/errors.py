"""The error model: the error of every measured variable, and how well it is known.

It is a sum of `Error`s, such as a stated reliability, or the rescans of each site. Row i's error
covariance is Wᵢ = Σ scaleᵢ W over them. It enters the model's columns as Nᵢ = AᵢWᵢAᵢᵀ, where Aᵢ
holds the columns' gradients.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from eivfit.arrays import Array, ratio
from eivfit.inference.clusters import Clusters
from eivfit.inference.design import Design
from eivfit.inference.model_matrix import ModelMatrix, Values
from eivfit.moments.covariance import FactorCovariance
from eivfit.moments.replicates import ReplicateNoise


class Evidence(NamedTuple):
    """The sample that an error was estimated from. Its rows' products add up to the estimate."""

    x: Array  # (batch, entries, rows)
    y: Array | None  # (rows, responses)
    units: Array  # rows of one unit depend on each other
    centred: bool  # the units' scores vary about their mean, and not about zero
    skewness: float  # of the estimate, as a multiple of a variance's
    allowance: float  # for a small sample


@dataclass(frozen=True, eq=False)
class Error:
    """An error that is taken as known, for a row whose scale is 1, in the data's units."""

    scale: Array  # (rows,)
    covariance: FactorCovariance  # of the variables
    cross: Array | None = None  # with the responses' errors: variables × responses
    y_variances: Array | None = None
    lasting: Clusters | None = None  # a person's rows, if one measurement stands in all of them

    @property
    def df(self) -> float:
        """The degrees of freedom of an estimated covariance."""
        return np.inf

    @property
    def estimated(self) -> bool:
        return False

    @cached_property
    def variances(self) -> Array:
        return self.covariance.variances

    def take(self, rows: Array) -> Self:
        lasting = self.lasting and Clusters(len(rows), self.lasting.codes[rows])
        return replace(self, scale=self.scale[rows], lasting=lasting)

    def among(self, variables: Array) -> Array:
        """W for `variables` of shape (batch, s): (batch, s, s)."""
        factors, same = self.covariance.factors[variables], _same(variables)
        return same * self.covariance.unique[variables][..., None] + factors @ factors.mT

    def shared(self, variables: Array, responses: Array) -> Array | None:
        """The covariance with these responses' errors: (batch, s, responses)."""
        return None if self.cross is None else self.cross[:, responses][variables]

    def evidence(self, variables: Array, responses: Array) -> Evidence | None:
        return None

    def y_uncertainty(self, responses: Array) -> Array:
        """The sampling variance of `y_variances`."""
        return np.zeros(len(responses))


@dataclass(frozen=True, eq=False, kw_only=True)
class Reliability(Error):
    """An error that is a stated share of each variable's variance, and so moves with the sample."""

    reference: Design  # the variance is of what this leaves
    reliability: Array
    people: float | None = None  # from whom the reliabilities were estimated
    like_measurements: bool = False  # the errors correlate as the measurements do

    @property
    def estimated(self) -> bool:
        return self.people is not None

    def take(self, rows: Array) -> Self:
        return replace(super().take(rows), reference=self.reference.take(rows))

    def evidence(self, variables: Array, responses: Array) -> Evidence | None:
        """A row for each variable. A correlation ρ from m people has the standard error
        (1 − ρ²)/√(m − 3), so the error's variance has (1 + ρ)/√(m − 3) of itself (Fisher, 1921).
        """
        if self.people is None or not self.variances.any():
            return None
        root, same = np.sqrt(self.people - 3), _same(variables)
        first = same.argmax(axis=1) == np.arange(variables.shape[1])
        sizes = np.sqrt(self.variances * (1 + self.reliability) / root)[variables]
        rows = same * (sizes * first)[:, None]
        skewness = 2 * float(self.reliability[self.variances > 0].mean()) / root
        return Evidence(rows, None, np.arange(rows.shape[2]), False, skewness, 1.0)

    def y_uncertainty(self, responses: Array) -> Array:
        if self.people is None or self.y_variances is None:
            return super().y_uncertainty(responses)
        return (2 * self.y_variances[responses]) ** 2 / (self.people - 3)  # at most


@dataclass(frozen=True, eq=False, kw_only=True)
class Rescans(Error):
    """An error that is the mean product of differences between scans. Build it with `of`.

    It is not shrunk, since that would bias the effects.
    """

    y_differences: Array | None  # pairs × responses; X's are the covariance's factors
    seen: Array | None  # variables × pairs, of length 1; None if no value is missing
    y_seen: Array | None
    subjects: Array
    pairs_df: float
    share: float = 1.0  # of all the rescans, if other strata have their own

    @classmethod
    def of(cls, noise: ReplicateNoise, scale: Array, multipliers: Array | None = None) -> Self:
        """`multipliers` scale each variable's differences; 0 leaves a variable exact."""
        x, y = noise.differences.T, noise.y_differences
        x = x if multipliers is None else x * multipliers[:, None]
        contrasts = [c for c in (noise.x_contrast, noise.y_contrast) if c is not None]
        seen: list[Array | None] = [None, None]
        if not all(contrast.seen.all() for contrast in contrasts):
            seen[: len(contrasts)] = [
                ratio(c.seen, np.linalg.norm(c.seen, axis=0)).T for c in contrasts
            ]
        return cls(
            scale,
            FactorCovariance(np.zeros(len(x)), x),
            y_variances=None if y is None else np.einsum("ij,ij->j", y, y),
            y_differences=y,
            seen=seen[0],
            y_seen=seen[1],
            subjects=noise.subjects,
            pairs_df=noise.freedom,
        )

    @property
    def df(self) -> float:
        return self.pairs_df

    @property
    def estimated(self) -> bool:
        return True

    def among(self, variables: Array) -> Array:
        """A product of two variables comes from the pairs that have both."""
        if self.seen is None:
            return super().among(variables)
        return ratio(super().among(variables), self.seen[variables] @ self.seen[variables].mT)

    def shared(self, variables: Array, responses: Array) -> Array | None:
        if self.y_differences is None:
            return super().shared(variables, responses)
        products = self.covariance.factors[variables] @ self.y_differences[:, responses]
        if self.seen is None or self.y_seen is None:
            return products
        return ratio(products, self.seen[variables] @ self.y_seen[responses].T)

    def evidence(self, variables: Array, responses: Array) -> Evidence:
        y = None if self.y_differences is None else self.y_differences[:, responses]
        allowance = float(bonett_allowance(self.df / self.share))
        x = self.covariance.factors[variables]
        return Evidence(x, y, self.subjects, True, np.sqrt(self.share), allowance)

    def without(self, subject: int) -> Self:
        kept = self.subjects != subject
        more = np.sqrt(len(kept) / kept.sum())
        return replace(
            self,
            covariance=replace(self.covariance, factors=more * self.covariance.factors * kept),
            y_differences=None
            if self.y_differences is None
            else more * self.y_differences * kept[:, None],
        )

    def y_uncertainty(self, responses: Array) -> Array:
        if self.y_differences is None:
            return super().y_uncertainty(responses)
        return self.uncertainty(responses, of_y=True)

    def uncertainty(self, columns: Array, of_y: bool) -> Array:
        """The sampling variance of these variables' or responses' error variances."""
        differences = self.y_differences if of_y else self.covariance.factors.T
        assert differences is not None
        subjects = Clusters(len(self.subjects), self.subjects)
        return subjects.count * subjects.sums(differences[:, columns] ** 2).var(axis=0, ddof=1)


class CalibrationRows(NamedTuple):
    """An error's evidence as rows of the model, whose products add up to its part of N."""

    columns: Array  # (batch, k, rows)
    y: Array  # (rows, responses), or that for each model
    units: Clusters
    evidence: Evidence


class ModelErrors:
    """The errors as they enter the columns of a batch of models. Rows count by their `weights`."""

    def __init__(
        self, errors: Sequence[Error], model: ModelMatrix, gradients: Array | None, weights: Array
    ) -> None:
        self.errors, self.model, self.gradients, self.weights = errors, model, gradients, weights

    def columns(self, values: Values) -> Array:
        """The model's columns, with each product less its errors' covariance, so that it is
        unbiased (Cheng and Schneeweiss, 1998): (batch, k, rows)."""
        columns, products = self.model.columns(values), self.model.products
        if products.size:
            first, second = products, self.model.first.shape[1] + np.arange(len(products))
            for error, covariance in zip(self.errors, self._covariances, strict=True):
                columns[:, products] -= covariance[:, first, second, None] * self._exact(error)
        return columns

    @cached_property
    def parts(self) -> list[Array]:
        """Each error's Σ Nᵢ: (batch, k, k)."""
        parts = []
        for error, covariance in zip(self.errors, self._covariances, strict=True):
            by_entry = covariance * self._moments(error)[:, 1:, 1:]
            part = self.model.by_column(self.model.by_column(by_entry, 1), 2)
            if (products := self.model.products).size:
                # For normal errors, Cov(uv, u′v′) is counted twice in the gradients' products.
                u, v = products, self.model.first.shape[1] + np.arange(len(products))
                pairs = covariance[:, u][..., u] * covariance[:, v][..., v]
                pairs += covariance[:, u][..., v] * covariance[:, v][..., u]
                exact = self._exact(error)
                part[:, u[:, None], u] -= pairs * ((exact * self.weights) @ exact.T)
            parts.append(part)
        return parts

    def shared(self, responses: Array) -> list[Array | None]:
        """Each error's part of the columns' products with the responses: (batch, k, responses)."""
        found = [error.shared(self.model.entries, responses) for error in self.errors]
        return [
            None if own is None else self.model.by_column(own * self._moments(error)[:, 1:, :1], 1)
            for error, own in zip(self.errors, found, strict=True)
        ]

    def of_responses(self, responses: Array) -> Array:
        """The errors' part of the responses' sums of squares, and that part's sampling variance."""
        found = np.zeros((2, len(responses)))
        for error in self.errors:
            if error.y_variances is not None:
                found[0] += (amount := self.weights @ error.scale) * error.y_variances[responses]
                found[1] += amount**2 * error.y_uncertainty(responses)
        return found

    def times(self, coefficients: Array) -> Array:
        """Nᵢβ of each row, for β of shape (batch, k): (batch, k, rows)."""
        gradients = np.ones((1, 1, 1)) if self.gradients is None else self.gradients
        by_entry = np.hstack([coefficients, coefficients[:, self.model.products]])
        slopes = by_entry[..., None] * gradients
        pairs = zip(self.errors, self._covariances, strict=True)
        total = sum(
            covariance @ slopes * gradients * _compact(error.scale) for error, covariance in pairs
        )
        return self.model.by_column(np.asarray(total), 1)

    def weighted(self, weights: Array) -> Array:
        """Σ weightᵢ Nᵢ, for weights of shape (batch, rows): (batch, k, k)."""
        total = np.zeros(self.model.entries.shape + self.model.entries.shape[1:])
        for error, covariance in zip(self.errors, self._covariances, strict=True):
            total += covariance * self._moments(error, weights)[:, 1:, 1:]
        return self.model.by_column(self.model.by_column(total, 1), 2)

    def calibration_rows(self, responses: Array) -> Iterator[CalibrationRows]:
        """With the gradients' moments factored as Σ ffᵀ, a difference u gives a row u ∘ f."""
        for error in self.errors:
            if (evidence := error.evidence(self.model.entries, responses)) is None:
                continue
            moments = self._moments(error)
            sizes = np.sqrt(np.diagonal(moments, axis1=1, axis2=2))[..., None]
            values, axes = np.linalg.eigh(ratio(moments, sizes * sizes.mT))
            kept = (values > 1e-10).any(axis=0)
            factors = sizes * axes[..., kept] * np.sqrt(np.abs(values[:, None, kept]))
            columns = evidence.x[:, :, None] * factors[:, 1:, :, None]
            columns = self.model.by_column(columns.reshape(*columns.shape[:2], -1), 1)
            y = np.zeros((1, columns.shape[2], len(responses)))
            if evidence.y is not None:
                y = (factors[:, 0, :, None, None] * evidence.y).reshape(-1, *y.shape[1:])
            units = Clusters(columns.shape[2], np.tile(evidence.units, kept.sum()))
            yield CalibrationRows(columns, y[0] if len(y) == 1 else y, units, evidence)

    @cached_property
    def _covariances(self) -> list[Array]:
        return [error.among(self.model.entries) for error in self.errors]

    def _moments(self, error: Error, weights: Array | None = None) -> Array:
        """Σ weight × scale × ggᵀ, for g = (1, gradients). Without gradients, g = (1, 1)."""
        amounts = error.scale * (self.weights[None] if weights is None else weights)
        if self.gradients is None:
            return amounts.sum(axis=1)[:, None, None] * np.full((2, 2), error.lasting is None)
        g = np.concatenate([np.ones_like(self.gradients[:, :1]), self.gradients], axis=1)
        if (people := error.lasting) is not None:  # whose means the model absorbs
            visits = people.sizes[people.codes]
            g = (g - people.totals(g, -1) / visits) * np.sqrt(visits / np.maximum(visits - 1, 1))
        return (g * amounts[:, None]) @ g.mT

    def _exact(self, error: Error) -> Array:
        """Each product's multiplier times the row's scale: (products, rows)."""
        products, multipliers = self.model.products, self.model.multipliers
        return error.scale * (
            np.ones((len(products), 1)) if multipliers is None else multipliers[products]
        )


def bonett_allowance(df: Array | float) -> Array:
    """Bonett's (2006) factor for the 95% interval of a variance of heavy-tailed data."""
    return np.maximum(df, 1) / np.maximum(df - ndtri(0.975), 1)


def _compact(scale: Array) -> Array:
    """One number, which broadcasts, if all are alike."""
    return scale if np.ptp(scale) else scale[:1]


def _same(variables: Array) -> Array:
    return variables[:, :, None] == variables[:, None, :]
