"""X and Y regressed on the confounds, by the model of all rows where values are missing.

To fit each column to the people who have it would bias the fit, if who has it depends on other
measurements.
"""

from dataclasses import dataclass

import numpy as np

from eivfit.arrays import Array, ratio
from eivfit.inference.design import Design
from eivfit.model import Affine
from eivfit.moments.centring import Centring, blocks
from eivfit.moments.missing.imputation import complete
from eivfit.moments.span import Span
from eivfit.study.prediction.confounds import ConfoundDesign

ROUNDING = 1e-18  # of a column's variance: less is what the confounds leave of one of their own


@dataclass(frozen=True, eq=False)
class Adjustment:
    design: Design
    x_fit: Affine
    y_fit: Affine
    x_variances: Array  # of the residuals; zero for a column of which nothing is left
    y_variances: Array
    y_mean: Array
    x_filled: Array
    x_uncertainty: Array | None  # the filled values' mean conditional covariance

    @classmethod
    def of(cls, x: Array, y: Array, confounds: ConfoundDesign, model_missing: bool) -> Adjustment:
        """Without `model_missing`, a missing value counts as its column's mean."""
        x_moments, y_moments = Centring(x, centre=True), Centring(y, centre=True)
        x_filled, y_filled, uncertainty = x, y, None
        if min(x_moments.n_seen.min(), y_moments.n_seen.min()) < len(x):
            if model_missing:
                x_filled, y_filled, uncertainty = _modelled(
                    x, y, x_moments, y_moments, confounds.design
                )
            else:
                x_filled, y_filled = _mean_filled(x, x_moments), _mean_filled(y, y_moments)
        x_fit, y_fit = confounds.fit(x_filled), confounds.fit(y_filled)
        if uncertainty is None:
            x_variances = _variances(x, x_fit, confounds)
        else:
            x_variances = _variances(x_filled, x_fit, confounds)
            x_variances += np.diag(uncertainty) * len(x) / (len(x) - confounds.rank)
        return cls(
            confounds.design,
            x_fit,
            y_fit,
            _beyond_rounding(x_variances, x_moments.variances),
            _beyond_rounding(_variances(y, y_fit, confounds), y_moments.variances),
            y_filled.mean(axis=0, dtype=float),
            x_filled,
            uncertainty,
        )

    def x_correlations(self, columns: Array) -> tuple[Array, Array]:
        """The eigenvalues and, as columns, the eigenvectors of these residuals' correlations."""
        n_rows, width = len(self.x_filled), len(columns)
        residuals = np.empty((n_rows, width))
        for part in blocks(width, n_rows, least=64):
            residuals[:, part] = self.design.residuals(self.x_filled[:, columns[part]])
        if width > n_rows and self.x_uncertainty is None:
            residuals /= np.sqrt(np.einsum("ij,ij->j", residuals, residuals))
            span = Span.of(residuals)
            return np.sum(span.scores**2, axis=0), span.take(slice(None))
        products = residuals.T @ residuals
        if self.x_uncertainty is not None:
            products += n_rows * self.x_uncertainty[np.ix_(columns, columns)]
        sizes = np.sqrt(np.diag(products))
        eigenvalues, axes = np.linalg.eigh(products / np.outer(sizes, sizes))
        return np.maximum(eigenvalues, 0), axes


def _modelled(
    x: Array, y: Array, x_moments: Centring, y_moments: Centring, design: Design
) -> tuple[Array, Array, Array | None]:
    x_sd, y_sd = np.sqrt(x_moments.variances), np.sqrt(y_moments.variances)
    x, y = x_moments(x), y_moments(y)
    x *= ratio(np.ones(1), x_sd)
    y *= ratio(np.ones(1), y_sd)
    found = complete(x, y, design.span)
    for table, sd, moments in ((found.X, x_sd, x_moments), (found.Y, y_sd, y_moments)):
        table *= sd
        table += moments.mean
    if found.x_uncertainty is None:
        return found.X, found.Y, None
    return found.X, found.Y, found.x_uncertainty * np.outer(x_sd, x_sd)


def _mean_filled(table: Array, moments: Centring) -> Array:
    return np.where(np.isnan(table), moments.mean, table) if np.isnan(table.sum()) else table


def _variances(table: Array, fit: Affine, design: ConfoundDesign) -> Array:
    """Of the residuals that were seen."""
    squares = np.empty(table.shape[1])
    for columns in blocks(*table.shape[::-1], least=64):
        residuals = table[:, columns] - fit.take(columns)(design.matrix)
        squares[columns] = np.nanmean(residuals**2, axis=0)
    return squares * len(table) / (len(table) - design.rank)


def _beyond_rounding(after: Array, before: Array) -> Array:
    return np.where((before > 0) & (after > ROUNDING * before), after, 0)
