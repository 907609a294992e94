"""Joint effects: every covariate's, with the others held fixed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.clusters import or_inf
from eivfit.inference.correction import Correction
from eivfit.inference.design import Design
from eivfit.inference.effects import Effects
from eivfit.inference.errors import Correlation, Errors
from eivfit.inference.filling import filled_covariates, filled_responses
from eivfit.inference.missing import RIDGE
from eivfit.inference.obstacles import lacking_responses, obstacle_to_all
from eivfit.inference.sandwich import JointFit
from eivfit.moments.missing.conditioning import conditional_means
from eivfit.validation import Columns, name_columns

DETAIL = 1e10  # rows × covariates² × responses, up to which every term of the influence is kept


@dataclass(frozen=True, eq=False)
class JointModel:
    """The effects, with what predictions need. Moments allow for the missing values."""

    effects: Effects
    x_mean: Array
    y_mean: Array
    x_covariance: Array
    predictive: Array  # the slopes for rows as noisy as these

    def predict(self, X: Array) -> Array:
        centred = X - self.x_mean
        if (missing := np.isnan(centred)).any() and self.x_covariance.size:
            sizes = np.sqrt(or_inf(np.diag(self.x_covariance)))
            correlations = self.x_covariance / np.outer(sizes, sizes)
            precision = np.linalg.inv(correlations + RIDGE * np.eye(len(sizes)))
            filled = conditional_means(centred / sizes, precision)
            centred = np.where(missing, filled * np.sqrt(np.diag(self.x_covariance)), centred)
        return np.nan_to_num(centred) @ self.predictive + self.y_mean


def joint_effects(
    X: Array, Y: Array, design: Design, errors: Errors, names: Columns = None
) -> Effects:
    """The corrected coefficients of each response on all the covariates, without shrinkage."""
    if obstacle := obstacle_to_all(X, design, names):
        return Effects.unidentified((X.shape[1], Y.shape[1]), obstacle)
    return joint_model(X, Y, design, errors, names).effects


def joint_effects_in_blocks(
    X: Array, Y: Array, design: Design, errors: Errors, names: Columns, y_names: Columns
) -> Iterator[Effects]:
    """The same, for one block of the responses after another."""
    if obstacle := obstacle_to_all(X, design, names):
        yield Effects.unidentified((X.shape[1], Y.shape[1]), obstacle)
        return
    problem = _JointProblem(X, Y, design, errors)
    for columns, effects in problem.parts():
        yield replace(effects, messages=problem.messages(effects, columns, names, y_names))


def joint_model(
    X: Array, Y: Array, design: Design, errors: Errors, names: Columns, y_names: Columns = None
) -> JointModel:
    """As `joint_effects`. If no effect is identified, it has least squares' of least norm."""
    if obstacle := obstacle_to_all(X, design, names):
        return _least_norm(X, Y, design, obstacle)
    problem = _JointProblem(X, Y, design, errors)
    parts = (((slice(None), columns), part) for columns, part in problem.parts())
    effects, fit = Effects.assembled((X.shape[1], Y.shape[1]), parts), problem.fits[0]
    # Weighting by precision favours the quiet rows, and a typical one has this much more noise.
    typical, weighted = (d.weights @ d.noise_scale for d in (design, fit.design))
    more = typical / (weighted or 1) - 1
    covariance, predictive = fit.gram, effects.uncorrected
    axes, shares = fit.correction.axes, fit.correction.shares
    if (shared := errors.shared()) is not None:
        predictive = predictive - fit.correction.multiple * axes @ (axes.T @ shared)
    if more > 0:
        covariance = covariance + more * fit.correction.noise
        predictive = (axes / (1 + more * shares)) @ (axes.T @ fit.gram) @ predictive
    effects = replace(effects, messages=problem.messages(effects, slice(None), names, y_names))
    x_mean = fit.table.means[: X.shape[1]]
    return JointModel(effects, x_mean, problem.y_mean, covariance / design.freedom, predictive)


class _JointProblem:
    """The completed covariates, with a fit for each end of what the errors may be."""

    def __init__(self, X: Array, Y: Array, design: Design, errors: Errors) -> None:
        width, self.lacking = X.shape[1], lacking_responses(X, Y, design)
        if self.lacking.any():
            Y = np.where(self.lacking, np.nan_to_num(np.fmax.reduce(Y)), Y)  # a constant
        design = _by_precision(X, Y, design, errors)
        table, self.modelled = filled_covariates(X, Y, design, errors)
        detailed = design.n_rows * width**2 * Y.shape[1] <= DETAIL
        self.fits = [JointFit(table, width, design, end, detailed) for end in _ends(errors)]
        self.Y, self.errors, self.y_mean = Y, errors, np.empty(Y.shape[1])

    def parts(self) -> Iterator[tuple[slice, Effects]]:
        """The effects on each block of responses, whose `y_mean` is then known."""
        for columns, y in filled_responses(self.Y, self.fits[0], self.modelled):
            self.y_mean[columns], errors = y.means, self.errors.of_responses(columns)
            first, *others = (fit.effects(y, errors) for fit in self.fits)
            yield columns, first.spanning(others).unbounded(self.lacking[None, columns])

    def messages(
        self, effects: Effects, columns: slice, names: Columns, y_names: Columns
    ) -> tuple[str, ...]:
        """Why some of the effects on these responses are not identified."""
        fits, lacking = self.fits, self.lacking
        redundant, decided = fits[0].correction.redundant, fits[0].decided
        weak = ~effects.identified[:, ~lacking[columns]].all(axis=1) & ~redundant & ~decided
        if_independent = ", if the errors are independent" if len(fits) > 1 else ""
        reasons = {
            "it is constant, or a combination of the other covariates and the confounds": redundant,
            "one row or group alone decides it": decided,
            "too little of its variance is its own once the other covariates and the error are "
            f"taken away{if_independent}": weak,
        }
        messages = [
            f"The joint effect of {name_columns(where, names)} is not identified: {why}."
            for why, where in reasons.items()
            if where.any()
        ]
        if lacking.any():
            messages.append(
                f"The joint effects on {name_columns(lacking, y_names)} of Y are not identified: "
                "too few rows have the response together with the covariates."
            )
        return tuple(messages)


def _least_norm(X: Array, Y: Array, design: Design, obstacle: str) -> JointModel:
    (x, _), (y, _) = design.residuals(X), design.residuals(Y)
    sizes = or_inf(np.linalg.norm(x, axis=0))
    slopes = np.linalg.lstsq(x / sizes, y, rcond=1e-10)[0] / sizes[:, None]
    effects = Effects.unidentified(slopes.shape, obstacle)
    effects = replace(effects, estimate=slopes, uncorrected=slopes)
    x_mean, y_mean = (design.means(table, design.filled(table)[0]) for table in (X, Y))
    return JointModel(effects, x_mean, y_mean, np.zeros((0, 0)), slopes)


def _ends(errors: Errors) -> list[Errors]:
    """A reliability alone leaves open how errors correlate: estimate cautiously, and span both."""
    if errors.reliability is None or errors.correlation is not None:
        return [errors]
    ends: list[Correlation] = ["cautious", "independent", "correlated"]
    if np.count_nonzero(errors.reliability < 1) < 2:
        ends = ["independent"]
    return [replace(errors, correlation=end) for end in ends]


def _by_precision(X: Array, Y: Array, design: Design, errors: Errors) -> Design:
    """Weight each row by the inverse of its residual's variance, which grows with its noise."""
    if not np.ptp(design.noise_scale):
        return design
    some = np.linspace(0, Y.shape[1] - 1, min(Y.shape[1], 100)).astype(int)
    x, y = design.residuals(X)[0], design.residuals(Y[:, some])[0]
    fit = Correction.of(x, design, errors)
    slopes = fit.axes.T @ (x.T @ y)
    total = np.sum(y**2, axis=0) - np.sum(slopes**2, axis=0)
    # The part of least squares' residual that is due to the error, kept from blowing up.
    noise = (fit.shares * np.minimum(fit.gains, 4)) @ (slopes**2 - total / design.freedom)
    share = float(np.clip(np.mean(noise / np.where(total > 0, total, np.inf)), 0, 0.9))
    relative = design.noise_scale / np.average(design.noise_scale, weights=design.weights)
    weights = design.weights / (1 - share + share * relative)
    return replace(design, weights=weights / weights.mean())
