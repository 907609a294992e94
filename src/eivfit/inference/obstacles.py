"""Why some effects are not identified, in words."""

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.fit import Fit
from eivfit.inference.linear import LinearFit
from eivfit.inference.nonlinear import FamilyFit
from eivfit.inference.regression import Regression
from eivfit.moments.missing.conditioning import never_seen_together
from eivfit.validation import Columns, name_columns

# An effect gets the first of these that holds for it.
REASONS = (
    "the model separates the response's values, so no finite effect fits best",
    "the corrected equation has no root; there are too few rows for this much error",
    "it is constant, or a combination of the model's other columns",
    "one row or group alone decides it",
    "too few rows have it together with the response",
    "too little of its variance is its own once the rest of the model and the error are taken away",
)
WITHOUT_ROOT, CONSTANT, TOO_FEW = (0, 1), 2, 4


def reasons(fit: Fit, bounded: Array) -> Array:
    """The place in `REASONS` of each effect that is not `bounded`, and −1 for the others."""
    if bounded.all():
        return np.full(bounded.shape, -1)
    holds: list = [False, False, np.isnan(fit.effects.estimate), fit.effects.df < 0.5, False, True]
    if isinstance(fit, FamilyFit):
        holds[:2] = fit.separated, fit.rootless
    elif isinstance(fit, LinearFit):
        holds[3:5] = fit.model.df < 0.5, ~fit.finite & fit.model.bounded
    return np.where(bounded, -1, np.argmax(np.broadcast_arrays(*holds, bounded), axis=0))


def messages(found: Array, kind: str, names: Columns, y_names: Columns) -> tuple[str, ...]:
    """`found` holds the `reasons` of effects × responses."""
    told = []
    for number in np.unique(found[found >= 0]):
        effects, responses = (np.any(found == number, axis=axis) for axis in (1, 0))
        on = "" if responses.all() else f" on {name_columns(responses, y_names)} of Y"
        told.append(
            f"The {kind} effect of {name_columns(effects, names)}{on} is not identified: "
            f"{REASONS[number]}."
        )
    return tuple(told)


def obstacle_to_joint(regression: Regression, width: int, names: Columns) -> str | None:
    """Why no effect in a model of `width` columns can be estimated, if that is so."""
    design, opening = regression.design, "The joint effects are not identified: "
    if width >= design.df:
        return (
            f"{opening}{width} covariates need more than the {design.df} degrees of freedom "
            f"that {design.n_rows} rows leave."
        )
    if regression.gaps is None:
        return None
    missing = regression.gaps.of_x.missing
    if (scarce := missing.any(axis=0) & (design.df - missing.sum(axis=0) <= width)).any():
        return f"{opening}too few rows have {name_columns(scarce, names)}."
    if pairs := never_seen_together(regression.gaps.of_x.original):
        apart = np.isin(np.arange(missing.shape[1]), pairs[0])
        return f"{opening}{name_columns(apart, names)} are never seen together."
    return None
