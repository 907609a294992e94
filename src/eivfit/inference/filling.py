"""The covariates and responses of a joint fit, with their missing values filled."""

from collections.abc import Callable, Iterator

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.clusters import or_inf
from eivfit.inference.correction import error_squares
from eivfit.inference.design import Design
from eivfit.inference.errors import Errors
from eivfit.inference.missing import Completed, complete
from eivfit.inference.obstacles import freedom_of_columns
from eivfit.inference.reduced import leading_scores, standardised
from eivfit.inference.sandwich import JointFit, Responses
from eivfit.moments.centring import blocks
from eivfit.moments.covariance import joint_noise, variances_by_scale

MOST_MODELLED = 50  # responses in the model of the missing values; of more, leading components
LEADING = 5
MOST_NOISE = 0.95  # the share of a direction's variance that a fill takes to be error


def filled_covariates(X: Array, Y: Array, design: Design, errors: Errors) -> tuple[Completed, bool]:
    """X with what helps to fill it, and whether that is Y itself."""
    x_missing, y_missing = (np.isnan(table.sum(dtype=float)) for table in (X, Y))
    room = (design.freedom - X.shape[1]) // 10
    if (x_missing or y_missing) and Y.shape[1] <= np.clip(room, 1, MOST_MODELLED):
        fewest = min(freedom_of_columns(table, design).min() for table in (X, Y))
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


def filled_responses(Y: Array, fit: JointFit, modelled: bool) -> Iterator[tuple[slice, Responses]]:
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
