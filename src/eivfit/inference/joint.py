"""Joint effects: every covariate's, with the others held fixed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.clusters import or_inf
from eivfit.inference.correction import Correction, error_squares
from eivfit.inference.design import Design
from eivfit.inference.effects import Effects
from eivfit.inference.errors import Correlation, Errors
from eivfit.inference.missing import RIDGE, Completed, complete
from eivfit.inference.reduced import leading_scores, standardised
from eivfit.inference.sandwich import JointFit, Responses
from eivfit.moments.centring import blocks
from eivfit.moments.covariance import joint_noise, variances_by_scale
from eivfit.moments.missing.conditioning import conditional_means
from eivfit.validation import Columns, name_columns

MOST_MODELLED = 50  # responses in the model of the missing values; of more, leading components
LEADING = 5
DETAIL = 1e10  # rows × covariates² × responses, up to which every term of the influence is kept
FEWEST_TOGETHER = 5
MOST_NOISE = 0.95  # the share of a direction's variance that a fill takes to be error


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
    if obstacle := _obstacle(X, design, names):
        return Effects.unidentified((X.shape[1], Y.shape[1]), obstacle)
    return joint_model(X, Y, design, errors, names).effects


def joint_effects_in_blocks(
    X: Array, Y: Array, design: Design, errors: Errors, names: Columns, y_names: Columns
) -> Iterator[Effects]:
    """The same, for one block of the responses after another."""
    if obstacle := _obstacle(X, design, names):
        yield Effects.unidentified((X.shape[1], Y.shape[1]), obstacle)
        return
    problem = _JointProblem(X, Y, design, errors)
    for columns, effects in problem.parts():
        yield replace(effects, messages=problem.messages(effects, columns, names, y_names))


def _obstacle(X: Array, design: Design, names: Columns = None) -> str | None:
    """The reason why no joint effect can be estimated, if there is one."""
    width, opening = X.shape[1], "The joint effects are not identified: "
    if width >= design.freedom:
        return (
            f"{opening}{width} covariates need more than the {design.freedom} degrees of freedom "
            f"that {design.n_rows} rows leave."
        )
    if not np.isnan(X.sum(dtype=float)):
        return None
    if (scarce := _freedom_of_columns(X, design) < width + 0.5).any():
        return f"{opening}too few rows have {name_columns(scarce, names)}."
    if (apart := _together(X, X) < FEWEST_TOGETHER).any():
        pair = np.isin(np.arange(width), np.argwhere(apart)[0])
        return f"{opening}{name_columns(pair, names)} are never, or hardly ever, seen together."
    return None


def joint_model(
    X: Array, Y: Array, design: Design, errors: Errors, names: Columns, y_names: Columns = None
) -> JointModel:
    """As `joint_effects`. If no effect is identified, it has least squares' of least norm."""
    if obstacle := _obstacle(X, design, names):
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
        width, self.lacking = X.shape[1], _lacking(X, Y, design)
        if self.lacking.any():
            Y = np.where(self.lacking, np.nan_to_num(np.fmax.reduce(Y)), Y)  # a constant
        design = _by_precision(X, Y, design, errors)
        table, self.modelled = _completed(X, Y, design, errors)
        detailed = design.n_rows * width**2 * Y.shape[1] <= DETAIL
        self.fits = [JointFit(table, width, design, end, detailed) for end in _ends(errors)]
        self.Y, self.errors, self.y_mean = Y, errors, np.empty(Y.shape[1])

    def parts(self) -> Iterator[tuple[slice, Effects]]:
        """The effects on each block of responses, whose `y_mean` is then known."""
        for columns, y in _responses(self.Y, self.fits[0], self.modelled):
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


def _freedom_of_columns(table: Array, design: Design) -> Array:
    """The degrees of freedom that the confounds leave to the rows that have each column."""
    parts, ones = blocks(table.shape[1], len(table), least=16), np.ones(len(table))
    return np.hstack([design.left_of(ones, ~np.isnan(table[:, part])) for part in parts])


def _together(one: Array, other: Array) -> Array:
    """For each pair of columns, the number of rows that have both."""
    counts = np.zeros((one.shape[1], other.shape[1]), np.float32)
    for rows in blocks(*one.shape):
        ours, theirs = ((~np.isnan(table[rows])).astype(np.float32) for table in (one, other))
        counts += ours.T @ theirs
    return counts


def _lacking(X: Array, Y: Array, design: Design) -> Array:
    """The responses that were seen too seldom, or too seldom beside some covariate."""
    lacking = np.zeros(Y.shape[1], bool)
    if np.isnan(Y.sum(dtype=float)):
        lacking = _freedom_of_columns(Y, design) < X.shape[1] + 0.5
        for part in blocks(Y.shape[1], len(Y), least=64):
            lacking[part] |= _together(X, Y[:, part]).min(axis=0) < min(FEWEST_TOGETHER, len(Y))
    return lacking


def _by_precision(X: Array, Y: Array, design: Design, errors: Errors) -> Design:
    """Weight each row by the inverse of its residual's variance, which grows with its noise."""
    if not np.ptp(design.noise_scale):
        return design
    some = np.linspace(0, Y.shape[1] - 1, min(Y.shape[1], 100)).astype(int)
    x, y = design.residuals(X)[0], design.residuals(Y[:, some])[0]
    fit = Correction.of(x, x.T @ x, design, errors)
    slopes = fit.axes.T @ (x.T @ y)
    total = np.sum(y**2, axis=0) - np.sum(slopes**2, axis=0)
    # The part of least squares' residual that is due to the error, kept from blowing up.
    noise = (fit.shares * np.minimum(fit.gains, 4)) @ (slopes**2 - total / design.freedom)
    share = float(np.clip(np.mean(noise / np.where(total > 0, total, np.inf)), 0, 0.9))
    relative = design.noise_scale / np.average(design.noise_scale, weights=design.weights)
    weights = design.weights / (1 - share + share * relative)
    return replace(design, weights=weights / weights.mean())


def _completed(X: Array, Y: Array, design: Design, errors: Errors) -> tuple[Completed, bool]:
    """X with what helps to fill it, and whether that is Y itself."""
    x_missing, y_missing = (np.isnan(table.sum(dtype=float)) for table in (X, Y))
    room = (design.freedom - X.shape[1]) // 10
    if (x_missing or y_missing) and Y.shape[1] <= np.clip(room, 1, MOST_MODELLED):
        fewest = min(_freedom_of_columns(table, design).min() for table in (X, Y))
        if fewest > X.shape[1] + Y.shape[1] - 0.5 or Y.shape[1] == 1:
            return complete([X, Y], design, _noise_in(X, Y, design, errors)), True
    parts, noise_in = [X], _noise_in(X, Y[:, :0], design, errors.of_responses(slice(0)))
    if x_missing and (count := min(room, LEADING, Y.shape[1])):
        parts.append(leading_scores(standardised(Y, design), count) / design.root)
    return complete(parts, design, noise_in), False


def _noise_in(
    X: Array, Y: Array, design: Design, errors: Errors
) -> Callable[[Array], Array] | None:
    """The error in the sums of squares of a table that begins with X and Y, if rows differ."""
    if not np.ptp(design.noise_scale):
        return None
    width, multiple, shared = X.shape[1], design.left_of(design.noise), errors.shared()
    y = np.where(np.isnan(Y), np.nan, design.residuals(Y)[0] / design.root)
    y_noise = multiple * variances_by_scale(y, design.weights, design.noise_scale)

    def noise_in(squares: Array) -> Array:
        noise = error_squares(squares[:width, :width], design, errors)
        noise = joint_noise(noise, None if shared is None else multiple * shared, y_noise)
        return np.pad(noise, (0, len(squares) - len(noise)))

    return noise_in


def _responses(Y: Array, fit: JointFit, modelled: bool) -> Iterator[tuple[slice, Responses]]:
    table, design = fit.table, fit.design
    width, count = table.values.shape[1], Y.shape[1]
    if modelled:
        values, means = table.values[:, -count:], table.means[-count:]
        yield slice(None), Responses(values, means, np.eye(width)[:, -count:], modelled=True)
        return
    adjusted, inverse = design, None
    if np.isnan(Y.sum(dtype=float)):
        adjusted = design.adjusting(table.values)
    if table.missing is not None:
        gram = table.values.T @ table.values
        sizes = np.sqrt(or_inf(np.diag(gram)))
        units = np.outer(sizes, sizes)
        inverse = np.linalg.pinv(gram / units, rcond=1e-12, hermitian=True) / units
    for part in blocks(count, len(Y), least=128):
        # A response outside the model is filled by its own regression on the completed table.
        filled, seen = adjusted.filled(Y[:, part])
        unseen = None
        if seen is not None:
            squares = np.sum(adjusted.project(filled.copy()) ** 2, axis=0)
            left = np.maximum(adjusted.left_of(design.weights, seen), 0.5)
            unseen = ~seen * design.weights[:, None] * (squares / left)
            if np.ptp(design.noise_scale):
                filled += _for_own_noise(filled, seen, fit, fit.errors.of_responses(part))
        means, values = design.means(Y[:, part], filled), design.project(filled)
        loadings = None if inverse is None else inverse @ (table.values.T @ values)
        yield part, Responses(values, means, loadings, unseen)


def _for_own_noise(filled: Array, seen: Array, fit: JointFit, errors: Errors) -> Array:
    """The change in filled responses, if their rows are more or less noisy than those seen.

    Slopes are attenuated by the noise of the rows that they were fitted to, and a filled value
    needs the attenuation of its own row.
    """
    design, correction = fit.design, fit.correction
    of_seen, of_unseen = (
        design.excess @ rows / or_inf(design.weights @ rows) for rows in (seen, ~seen)
    )
    shares = np.minimum(correction.shares, MOST_NOISE)[:, None]
    pull = shares * (correction.axes.T @ (fit.rows.T @ filled))
    if (shared := errors.shared()) is not None:
        pull -= correction.multiple * correction.axes.T @ shared
    change = (of_seen - of_unseen) * pull / (1 + of_unseen * shares)
    return ~seen * (fit.rows @ (correction.axes @ change))
