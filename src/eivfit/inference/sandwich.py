"""A joint fit's estimates and their variances, for one block of responses at a time."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.clusters import Clusters, or_inf
from eivfit.inference.correction import Correction, spread
from eivfit.inference.design import Design
from eivfit.inference.effects import LEAST_FREEDOM, Effects, Pivot
from eivfit.inference.errors import Errors, RescanMoments, effects_of
from eivfit.inference.information import unevenness_of_responses, unevenness_of_table
from eivfit.inference.levers import LeverBlock, Levers
from eivfit.inference.missing import Completed, conditional_covariances


@dataclass(frozen=True, eq=False)
class Responses:
    """A block of Y, weighted and without the confounds, with its missing values filled."""

    values: Array
    means: Array
    loadings: Array | None = None  # on the columns of the completed table, if that had any missing
    unseen: Array | None = None  # each value's variance, beyond what those columns explain
    modelled: bool = False  # the responses are themselves columns of that table

    def contrast(self, estimate: Array) -> Array:
        """The combination of the table's columns that gives each residual."""
        assert self.loadings is not None
        return self.loadings - np.pad(estimate, ((0, len(self.loadings) - len(estimate)), (0, 0)))


class Product(NamedTuple):
    """Rows × responses, as left @ right: with many responses it is never multiplied out."""

    left: Array
    right: Array

    @classmethod
    def narrow(cls, left: Array, right: Array) -> Product:
        inner, responses = right.shape
        return cls(left, right) if inner <= responses else cls(left @ right, np.eye(responses))


def _growth(clusters: Clusters, lever: Array, residuals: Array, extra: Product) -> Array:
    """What `extra` adds to the sum over clusters of (Σ lever × residual)², for each response."""
    sums = clusters.sums(extra.left)
    mixed = (lever[:, None] * clusters.totals(extra.left)).T @ residuals
    return np.einsum("lk,lk->k", extra.right, sums.T @ sums @ extra.right + 2 * mixed)


class JointFit:
    """All that the responses share. The covariates are the first `width` columns of `table`.

    A row's influence on an estimate is lever × residual, less its expectation, where the levers
    are the rows times (S − κN)⁻¹. With `detailed`, it also has the small terms that come from
    missing covariates and from a reliability, which cost a pass over the rows for each covariate.
    """

    def __init__(
        self, table: Completed, width: int, design: Design, errors: Errors, detailed: bool
    ) -> None:
        self.table, self.design, self.errors = table, design, errors
        self.rows = table.values[:, :width]
        fit = Correction.of(self.rows, design, errors, table.unseen[:width, :width])
        self.correction, self.gram = fit, fit.gram
        self.affordable = detailed
        self.detailed = detailed and (table.missing is not None or fit.tied is not None)

        self.levers = Levers(fit, design)
        self.plain_freedom = self.levers.freedom.at(np.zeros(1))
        self.decided = (self.plain_freedom[:, 0] < LEAST_FREEDOM) & ~fit.redundant  # by one cluster
        self.portion = design.noise * (1 - design.leverage) / (fit.multiple or 1)  # of the error

        self.batches = list(table.batches()) if self.detailed else []
        self.padded = np.pad(fit.inverse, ((0, table.values.shape[1] - width), (0, 0)))

        # A change t in effect j changes the residuals by −t × shift_j, on the axes.
        self.diagonal = np.where(fit.redundant, 1, np.diag(fit.inverse))[:, None]
        self.on_axes = fit.axes * fit.gains
        self.shift = fit.axes * (fit.gains - 1) / self.diagonal * (not fit.proportional)
        self.lever_squares = np.sum(self.on_axes**2, axis=1, keepdims=True)
        self.overlap = np.sum(self.on_axes * self.shift, axis=1, keepdims=True)
        self.count = min(design.freedom, 1 / max(self.portion @ self.portion, 1e-300))
        shift_squares = np.sum(self.shift**2, axis=1, keepdims=True)
        self.curvature = (self.lever_squares * shift_squares + self.overlap**2) / self.count
        self.lean, self.curvature = self._for_weak_effects(self.curvature)

    def effects(self, y: Responses, errors: Errors) -> Effects:
        fit, width = self.correction, len(self.gram)
        cross = self.rows.T @ y.values
        if y.loadings is not None:
            cross += self.table.unseen[:width] @ y.loadings
        plain = target = fit.axes.T @ cross
        if (shared := errors.shared()) is not None:
            target = plain - fit.kappa * fit.multiple * (fit.axes.T @ shared)
        estimate = self.on_axes @ target
        leftover = plain - fit.gains[:, None] * target  # the residuals, on the axes
        residuals = self.rows @ estimate
        np.subtract(y.values, residuals, out=residuals)

        drift = self.on_axes @ leftover  # Σ lever × residual
        variance, inflation = self._variance(y, estimate, residuals, drift)
        # How the variance changes with the effect is taken from normal theory, which is steadier.
        squares = np.einsum("ij,ij->j", residuals, residuals)
        normal = (self.lever_squares * squares + drift**2) / self.count
        scale = inflation * np.minimum(variance / np.where(normal > 0, normal, np.inf), 1)
        slope = self.lever_squares * (self.shift @ leftover) + self.overlap * drift
        slope *= -self.lean * scale / self.count
        clusters, freedom = self.design.clusters, self.plain_freedom
        if not clusters.single:
            correlation = clusters.correlation(residuals)
            freedom = self.levers.freedom.at(correlation)
            variance *= self._shortfall(correlation)
        variance = variance * inflation**2 * self._unevenness(y, estimate)
        rows = Pivot(estimate, variance, slope, scale * self.curvature, freedom)
        effects = effects_of(rows, fit.axes @ plain, self._rescans(errors, estimate))
        return self._bounded(effects)

    def _for_weak_effects(self, curvature: Array) -> tuple[Array, Array]:
        """The share of Fieller's shift to keep, and the curvature to use. Set by simulation.

        An interval leans to the side that the estimate points to, which grows unsure as an effect
        grows weak. And of a few directions that are not identified, some seem to be by chance.
        Neither change matters for a strong effect; without them, weak ones are covered 83 to 92%
        of the time.
        """
        lean = np.maximum(1 - np.sqrt(8 * curvature), 0)
        if np.count_nonzero(self.correction.shares) < 2:
            return np.maximum(lean, 0.5), curvature
        # Among axes of equal shares any others would do: take the mean over all their rotations.
        shares = self.correction.shares
        starts = np.flatnonzero(np.diff(shares, prepend=-1) > 1e-9)
        parts = np.add.reduceat(self.on_axes**2, starts, axis=1) / or_inf(self.lever_squares)
        concentration = parts**2 @ (3 / (np.diff(starts, append=len(shares)) + 2))[:, None]
        return lean, curvature * (1 + 55 * concentration * curvature)

    def _variance(
        self, y: Responses, estimate: Array, residuals: Array, drift: Array
    ) -> tuple[Array, Array]:
        """The sandwich variance, and the factor by which missing values raise its square root."""
        # A contrast of the table's columns gives the residual, and `doubt` is its variance.
        contrast = doubt = None
        if y.loadings is not None:
            contrast = y.contrast(estimate)
            drift = self.correction.inverse @ (self.rows.T @ residuals)
            doubt = self.table.variances(contrast)
        if y.unseen is not None:
            doubt = y.unseen if doubt is None else y.unseen + doubt

        variance, seen, lost = np.zeros((3, *estimate.shape))
        clusters, rows = self.design.clusters, Clusters(len(residuals))
        for levers in self.levers:
            own = levers.covariates
            sandwich = partial(self._sandwich, levers, estimate, residuals, drift, contrast)
            variance[own] = seen[own] = sandwich(clusters)
            if doubt is None:
                continue
            if not clusters.single:
                seen[own] = sandwich(rows)
            lost[own] = levers.plain.T**2 @ doubt
            if self.detailed and contrast is not None:
                for j, lever in zip(range(len(estimate))[own], levers.plain.T, strict=True):
                    extra = self._through_missing(j, contrast)
                    lost[j] += _growth(rows, lever, residuals, extra)
        if doubt is None:
            return variance, np.ones((1, 1))

        # Louis's formula: the information lost is the influences' variance given what was seen.
        if contrast is not None:
            lost += self.table.summed_variances(self.padded, residuals**2 + doubt)
        lost *= self.design.freedom / (self.design.freedom - len(self.correction.gains))
        return variance, 1 + lost / np.where(seen > 0, seen, np.inf)

    def _shortfall(self, correlation: Array) -> Array:
        """The variance over the sandwich's expectation: unshrinking assumed independent rows."""
        freedom, retained = self.levers.freedom, self.levers.retained
        rows = (1 - correlation) * freedom.independent
        true, expected = (rows + correlation * part for part in (freedom.dependent, retained))
        return np.maximum(true / or_inf(expected), 1)

    def _unevenness(self, y: Responses, estimate: Array) -> Array:
        """Louis's factor is exact if all that an estimate rests on loses information alike."""
        if y.modelled:
            contrasts = y.contrast(estimate)
            return unevenness_of_table(self.table, self.design, self.padded, contrasts)
        if y.unseen is None or not self.affordable:
            return np.ones((1, 1))
        return unevenness_of_responses(
            y.unseen > 0, self.design, self.correction.scores(), self.on_axes
        )

    def _sandwich(
        self,
        levers: LeverBlock,
        estimate: Array,
        residuals: Array,
        drift: Array,
        contrast: Array | None,
        clusters: Clusters,
    ) -> Array:
        """Σ over clusters of (Σ lever × residual − portion × drift)², as matrix products."""
        unshrunk, drift = levers.unshrunk, drift[levers.covariates]
        variance = clusters.products(unshrunk, residuals, unshrunk, residuals)
        if not self.detailed:
            portions = clusters.totals(self.portion)
            mixed = (unshrunk * portions[:, None]).T @ residuals
            variance += drift * (drift * (portions @ self.portion) - 2 * mixed)
            return np.maximum(variance, 0, out=variance)

        for place, j in enumerate(range(len(estimate))[levers.covariates]):
            terms = [] if contrast is None else [self._through_missing(j, contrast)]
            if self.correction.tied is not None:
                terms.append(self._through_reliability(j, estimate))
            total = drift[place] + sum(left.sum(axis=0) @ right for left, right in terms)
            lefts, rights = zip(*terms, (self.portion[:, None], -total[None]), strict=True)
            extra = Product(np.hstack(lefts), np.vstack(rights))
            variance[place] += _growth(clusters, unshrunk[:, place], residuals, extra)
        return np.maximum(variance, 0, out=variance)

    def _through_missing(self, j: int, contrast: Array) -> Product:
        """Each row's influence on effect j by way of the conditional covariance that it adds."""
        covariances = conditional_covariances(self.batches, self.padded[:, j], len(self.rows))
        return Product.narrow(covariances, contrast)

    def _through_reliability(self, j: int, estimate: Array) -> Product:
        """Each row's influence on effect j by way of the noise, a share of the variance."""
        fit, weights = self.correction, self.correction.kappa * self.correction.inverse[j]
        if self.errors.correlation in ("correlated", "cautious"):
            assert fit.tied is not None
            roots = np.sqrt(fit.tied)
            left, right = Product.narrow(self.rows, roots[:, None] * estimate)
            return Product((self.rows @ (roots * weights))[:, None] * left, right)
        both = weights[:, None] * (fit.noise @ estimate) + (fit.noise @ weights)[:, None] * estimate
        return Product.narrow(self._squared_rows, both / or_inf(2 * np.diag(self.gram))[:, None])

    @cached_property
    def _squared_rows(self) -> Array:
        return self.rows**2

    def _rescans(self, errors: Errors, estimate: Array) -> RescanMoments | None:
        if (differences := errors.differences) is None:
            return None
        weight = self.correction.kappa * self.correction.multiple
        p, e = weight * differences @ self.correction.inverse, differences @ estimate
        if errors.y_differences is not None:
            e -= errors.y_differences
        # Each difference is in the inverse that weighs it, which exaggerates its influence.
        fit = self.correction
        damping = 1 / (1 + fit.kappa * spread(fit.shares, fit.gains) / errors.freedom)
        e *= damping
        return RescanMoments(
            np.sum(p**2, axis=0)[:, None],
            np.sum(e**2, axis=0),
            p.T @ e,
            (p**2).T @ e**2,
            damping / ((weight or 1) * self.diagonal),
            len(differences),
            errors.freedom,
        )

    def _bounded(self, effects: Effects) -> Effects:
        """Open the intervals of the effects that are not identified."""
        endless = (self.correction.redundant | self.decided)[:, None]
        if np.count_nonzero(self.correction.shares) > 1:
            # With one noisy covariate the sign may still be known. With more, it is not.
            endless = endless | effects.below[0].weak | effects.above[0].weak
        return effects.unbounded(endless)
