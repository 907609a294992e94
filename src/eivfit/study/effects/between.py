"""Associations between groups, such as sites, which say nothing of the people in them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eivfit.arrays import Array
from eivfit.inference import Design, Errors
from eivfit.moments.centring import blocks
from eivfit.study.effects.estimates import Effect, Estimates
from eivfit.study.effects.regression import Regression
from eivfit.study.preparation.confounds import indicators
from eivfit.study.preparation.prepare import Prepared

FEWEST_GROUPS = 4


def between_groups(people: Prepared) -> Estimates | None:
    """The marginal slopes of the groups' means, uncorrected. None if there are none to compare."""
    members = indicators(people.groups).T.tocsr()
    if members.shape[0] < FEWEST_GROUPS or people.confounds.contains(people.groups):
        return None

    def means(table: Array) -> Array:
        seen = members @ ~np.isnan(table)
        return members @ np.nan_to_num(table) / np.where(seen > 0, seen, np.nan)

    x = means(people.residuals(slice(0))[0])
    parts = blocks(people.y.shape[1], len(people.y), least=people.x.shape[1])
    y = np.hstack([means(people.residuals(columns)[1]) for columns in parts])
    means_of = Regression(x, y, Design.of(len(x)), Errors(), people.x_names)
    return Estimates.of("marginal", means_of, means_of.in_blocks("marginal"))


def vanish_within_groups(people: Prepared, findings: Sequence[Effect]) -> bool:
    """Whether most of these findings are absent, and clearly smaller, within the groups."""
    if not findings:
        return False
    within = Regression.of(people, within_groups=True)
    if people.noise is not None and within.errors.reliability is not None:
        # People differ less within a family, so the same error is a larger share there.
        within = replace(within, errors=Errors(people.noise.variances))
    vanished = 0
    for effect in findings:
        fit = within.for_effect("marginal", effect.covariate, effect.response)[0].effects(
            "marginal"
        )
        lower, upper = (limit.item() for limit in fit.interval(0.99))
        absent = fit.pvalues.item() > 0.05 and not lower <= effect.estimate <= upper
        vanished += absent and within.varying[effect.response]  # else there was nothing to see
    return bool(2 * vanished > len(findings))
