"""What an interaction or a curve looks like: an effect at each value of another variable."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.inference.model_matrix import gather
from eivfit.study.effects.estimates import Estimates

POINTS = 25


@dataclass(frozen=True, eq=False)
class Slopes:
    """A covariate's slope on a response by a `moderator`, with all else at its mean.

    Without a `covariate`, the values are the response's curve in the moderator, about its mean.
    """

    covariate: str | None
    response: int
    moderator: str
    at: pd.Index  # numbers, or a category's levels
    estimate: Array
    lower: Array
    upper: Array


def clearest_slopes(estimates: Estimates) -> Slopes | None:
    """For the clearest effect, or test, of a term that has one moderator."""
    if estimates.question.averaged is not None:
        return None
    if len(estimates.tests):
        label = estimates.tests.iloc[int(estimates.tests["p"].argmin())]
        response = int(label["response"])
    elif estimates.n_tested:
        label, response = (effect := estimates.strongest(1)[0]).label, effect.response
    else:
        return None
    question, models, variable = estimates.question, estimates.question.models, label["variable"]
    batch, model, _ = question.one(estimates.kind, label)
    term, values = batch.effects[label["effect"]].term, partial(gather, models.values)
    columns = np.array([own is term for own in batch.terms])
    others = [name for name in term.names if name in models.frame]
    if term.plain or len(others) > 1:
        return None
    covariate = None if variable < 0 else models.variables[variable].name
    if others:
        moderator = models.frame[others[0]]
    else:  # a square, or a product of two of X's columns
        pair = model.entries[0][np.r_[columns, columns[model.products]]]
        other = int(next((j for j in pair if j != variable), variable))
        moderator = pd.Series(models.values[:, other], name=models.variables[other].name)
    rows = _examples(moderator)
    if covariate is None:
        table = model.columns(values)[0] * columns[:, None]
        contrasts = table[:, rows].T - np.nanmean(table, axis=1)
    else:
        gradients = model.gradients(values)[0] * (model.entries[0] == variable)[:, None]  # type: ignore[index]
        own = np.r_[columns, columns[model.products]][:, None]
        contrasts = model.by_column(
            np.where(own, gradients[:, rows], np.nanmean(gradients, axis=1, keepdims=True)), 0
        ).T
    found = question.regression.fit(model, np.nan_to_num(contrasts)[None], response).effects
    if np.isnan(found.estimate).all():
        return None
    limits = (own[0, :, 0] for own in (found.estimate, *found.interval()))
    return Slopes(covariate, response, str(moderator.name), pd.Index(moderator.iloc[rows]), *limits)


def _examples(column: pd.Series) -> Array:
    """A row for each level, or rows at even quantiles without the extremes, in order."""
    ordered = column.dropna().sort_values(kind="stable")
    if isinstance(column.dtype, pd.CategoricalDtype) or column.nunique() <= POINTS:
        return ordered.drop_duplicates().index.to_numpy()
    places = np.linspace(0.02, 0.98, POINTS) * (len(ordered) - 1)
    return ordered.iloc[places.round().astype(int)].drop_duplicates().index.to_numpy()
