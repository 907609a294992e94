"""The training data in the form that the fits want: standardised, narrow, and with their noise."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import add

import numpy as np

from eivfit.arrays import Array
from eivfit.moments.centring import blocks
from eivfit.moments.covariance import FactorCovariance, NoiseShape, joint_noise, variances_by_scale
from eivfit.moments.missing.conditioning import IncompleteRows, RowNoise
from eivfit.moments.missing.em import GaussianFit
from eivfit.moments.missing.imputation import JointTable, is_wide
from eivfit.moments.noise import StatedNoise, seen_scales
from eivfit.moments.second_moments import Moments, seen_mean
from eivfit.moments.span import Span, span_pays
from eivfit.moments.standardised import Standardised
from eivfit.moments.tables import Tables
from eivfit.moments.weights import precision_weights

MOST_MISSING = 0.5  # the largest share of missing values that held-out rows make up for


@dataclass(frozen=True)
class Rotations:
    """Which sides may be turned to other orthonormal coordinates, as a penalty cannot tell."""

    covariates: bool = True
    responses: bool = True


class Sample:
    """X and Y, each replaced by its coordinates in the span of its rows if it is wide.

    `noise` and `cross_noise` are those of a row of scale 1 in these coordinates; `column_noise` and
    `column_cross_noise` are the same in the standardised columns.
    """

    def __init__(
        self,
        tables: Tables,
        stated: StatedNoise,
        scales: Array,
        *,
        pairwise: bool,
        rotations: Rotations,
        with_y_gram: bool = False,
    ) -> None:
        X, Y, weights = tables.X, tables.Y, tables.weights
        self.X: Standardised | Array = X
        self.Y: Standardised | Array = Y
        self.tables, self.weights, self.scales, self.rotations = tables, weights, scales, rotations
        self.centre = tables.centre
        self.mean_scale = float(np.average(scales, weights=weights))
        self.n_responses = Y.shape[1]
        self.pairwise = pairwise and (X.has_missing or Y.has_missing)
        self.noise: Array | None = None
        self.x_span: Span | None = None
        self.y_span: Span | None = None
        self.column_cross_noise = self.cross_noise = None
        if stated.cross is not None:
            cross = (X.factor[:, None] * stated.cross * Y.factor)[np.ix_(X.kept, Y.kept)]
            self.column_cross_noise = self.cross_noise = cross
        of_seen = seen_scales(X.data, weights, scales)
        self.column_noise = _standardised(stated.given(X.variances, of_seen), X)

        x_missing = self._narrow_x(X)
        y_missing = self._narrow_y(Y, x_missing)
        self.with_y_gram = with_y_gram and self.Y.shape[1] <= len(weights)
        self._joint = JointTable(self.X, self.Y) if x_missing or y_missing else None
        self._fit: GaussianFit | None = None
        if self._joint and not self.pairwise:
            self._fit = tables.even_noise_fit(self._joint, self.x_span, self.y_span)

        uneven = self.noise is not None and np.ptp(scales) > 0
        if stated.reliability is not None and x_missing:  # the seen values may be a biased few
            if uneven:
                self._allow_for_uneven_noise()
            variances = X.scatter(np.diag(self.whole.gram)) * X.scale**2
            self.column_noise = _standardised(stated.given(variances, self.mean_scale), X)
            self.noise = self.column_noise.dense() if self.column_noise else None
        if uneven and self.noise is not None:
            self.weights = weights * precision_weights(self.whole, self.noise, scales)
            self._allow_for_uneven_noise()
            del self.whole
        self.seen_share = 1.0  # of the products of a covariate and a response, where EM fills them
        if self._joint:
            seen = (side.n_seen[side.kept].mean() / np.count_nonzero(weights) for side in (X, Y))
            self.seen_share = math.prod(seen)
        self._missing_odds = _missing_odds(X, Y) if self.pairwise else None

    @property
    def n_rows(self) -> int:
        return len(self.weights)

    @property
    def has_missing(self) -> bool:
        return self._joint is not None

    @cached_property
    def whole(self) -> Moments:
        return self.moments(np.arange(self.n_rows))

    @cached_property
    def noise_shape(self) -> NoiseShape | None:
        """How far Γ is in doubt along each direction, relative to the others."""
        doubt = None if self.noise is None else self.whole.noise_scale * self.noise
        if self._missing_odds is not None:  # these act on pairwise moments as noise does
            odds = np.diag(self._missing_odds * np.diag(self.whole.gram))
            doubt = odds if doubt is None else odds + doubt
        return None if doubt is None else NoiseShape.of(doubt)

    def n_independent(self, moments: Moments) -> float:
        """How many rows some moments are worth.

        Whole weights from 1 up repeat their rows, as in scikit-learn. Others are only relative.
        """
        weights = self.weights[self.weights > 0]
        counts = weights.min() == 1 and np.all(weights == np.round(weights))
        return moments.weight if counts else moments.n_rows

    def corrected(self, moments: Moments) -> tuple[Array, Array]:
        """Γ and Υ of some rows: their moments, less their own share of the noise."""
        gram, cross, scale = moments.gram, moments.cross, moments.noise_scale
        return (
            gram if self.noise is None else gram - scale * self.noise,
            cross if self.cross_noise is None else cross - scale * self.cross_noise,
        )

    def moments(self, rows: Array) -> Moments:
        """What the moments of these rows would be with no value missing, noise included."""
        if self.pairwise:
            return self.pairwise_moments(rows)
        rows = rows[self.weights[rows] > 0]
        if self._joint and self._fit:
            return self._expected_moments(rows, self._joint, self._fit)
        d1, d2 = self.X.shape[1], self.Y.shape[1]
        parts = (rows[part] for part in blocks(len(rows), d1 + d2, least=max(2 * d1, 64)))
        return reduce(add, (self._moments_of(part, self.X[part], self.Y[part]) for part in parts))

    def split_moments(self, splits: Iterable[tuple[Array, Array]]) -> list[tuple[Moments, Moments]]:
        """The moments of each split's training and held-out rows. K folds read each row once."""
        if self.pairwise:
            sides = [(self.moments(train), test) for train, test in splits]
            return [(training, self.pairwise_moments(test, training)) for training, test in sides]
        found = [(train, test, self.moments(test)) for train, test in splits]
        if "whole" not in vars(self) and self._are_all(*(test for _, test, _ in found)):
            self.whole = reduce(add, (held_out for _, _, held_out in found))
        return [
            (self.whole - held_out if self._are_all(train, test) else self.moments(train), held_out)
            for train, test, held_out in found
        ]

    def pairwise_moments(self, rows: Array, about: Moments | None = None) -> Moments:
        """Paper B's moments, about the rows' own means or those of other rows."""
        X, Y, weights = self.X[rows], self.Y[rows], self.weights[rows]
        if about is None:
            x, y = (seen_mean(table, weights) * self.centre for table in (X, Y))
        else:
            x, y = about.x_mean, about.y_mean
        return Moments.pairwise(X, Y, weights, self.scales[rows], x, y)

    def undiluted(self, held_out: Moments) -> Moments:
        """Held-out moments in which what was seen speaks for the filled values too.

        Filled values agree with the model that filled them, and would pull the choice of penalty
        towards that model's shrunk slopes. So the rows' evidence against those slopes is divided
        by the share of it that was seen. At the true slopes that evidence has mean zero.
        """
        if not (self._joint and self._fit):
            return held_out
        typical = np.average(self.scales, weights=self.weights)
        excess = replace(held_out, noise_scale=held_out.noise_scale - typical)
        gram, cross = self.corrected(excess)  # as noisy as the model's rows
        share = np.minimum(self._joint.missing_share, MOST_MISSING)
        against = cross - gram @ self._joint.slopes(self._fit.model)
        return replace(held_out, cross=held_out.cross + share / (1 - share) * against)

    def _are_all(self, *parts: Array) -> bool:
        """Whether these hold each row that has weight, once."""
        counts = np.bincount(np.concatenate(parts), minlength=self.n_rows)
        return bool(np.all(counts[self.weights > 0] == 1))

    def _moments_of(self, rows: Array, X: Array, Y: Array) -> Moments:
        weights, scales = self.weights[rows], self.scales[rows]
        return Moments.of(X, Y, weights, scales, centre=self.centre, with_y_gram=self.with_y_gram)

    def _expected_moments(self, rows: Array, joint: JointTable, fit: GaussianFit) -> Moments:
        """Those of the filled rows, plus what filling takes away."""
        expected = IncompleteRows(joint, rows).expect(
            fit.model, lambda part, values: self._moments_of(part, *joint.sides(part, values))
        )
        found: Moments = expected.total
        d1, extra = len(found.gram), expected.uncertainty / found.weight
        found.gram[:] += extra[:d1, :d1]
        found.cross[:] += joint.to_responses(extra[:d1, d1:])
        if found.y_gram is not None:
            found.y_gram[:] += joint.to_responses(joint.to_responses(extra[d1:, d1:]).T)
        return replace(found, y_total=found.y_total + np.trace(extra[d1:, d1:]))

    def _allow_for_uneven_noise(self) -> None:
        """Fit the model of the missing values again, at the present weights and noise."""
        joint, weights, scales = self._joint, self.weights, self.scales
        if not (joint and self._fit and self.noise is not None):
            return
        cross = None if self.cross_noise is None else joint.of_responses(self.cross_noise)
        own = variances_by_scale(joint.of_responses(self.Y[:]), weights, scales)
        excess = weights * (scales - np.average(scales, weights=weights))
        noise = RowNoise(joint_noise(self.noise, cross, own), excess)
        self._fit = self.tables.fit_missing(joint, weights, noise, start=self._fit)

    def _narrow_x(self, X: Standardised) -> bool:
        """Set `noise`, and return whether X still lacks values."""
        noise, (n_rows, d1) = self.column_noise, X.shape
        wide = is_wide(X.shape) and not self.pairwise if X.has_missing else d1 > n_rows
        if not (wide and self.rotations.covariates):
            self.noise = noise.dense() if noise else None
            return X.has_missing
        self.x_span = self.tables.x_span
        self.X = self.x_span.scores
        seen = X.n_seen[X.kept] / np.count_nonzero(self.weights)  # filled values carry no noise
        if noise:
            self.noise = self.x_span.project_covariance(noise.scaled(np.sqrt(seen)))
        if self.cross_noise is not None:
            self.cross_noise = self.x_span.project(seen[:, None] * self.cross_noise)
        return False

    def _narrow_y(self, Y: Standardised, x_missing: bool) -> bool:
        """Return whether Y still lacks values."""
        if Y.has_missing:
            if self.pairwise or not is_wide(Y.shape):
                return True
            self.Y = self.tables.filled_y
        n_rows = Y.shape[0]
        pays = span_pays(Y.shape, n_rows if x_missing else self.X.shape[1])  # EM needs it narrow
        if pays and self.rotations.responses:
            extra = () if self.cross_noise is None else (self.cross_noise,)
            self.y_span = Span.of(self.Y, *extra) if extra else self.tables.y_span
            self.Y = self.y_span.scores[:n_rows]
            self.cross_noise = self.y_span.scores[n_rows:] if extra else None
        return False


def _standardised(noise: FactorCovariance | None, X: Standardised) -> FactorCovariance | None:
    return noise.take(X.columns).scaled(X.factor[X.columns]) if noise else None


def _missing_odds(X: Standardised, Y: Standardised) -> Array:
    odds = X.shape[0] / X.n_seen[X.kept] - 1 if X.has_missing else np.zeros(1)
    return np.maximum(odds, odds.mean()) + 1 - Y.n_seen[Y.kept].mean() / Y.shape[0]
