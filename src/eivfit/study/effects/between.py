"""Associations between sites, which say nothing of the people in them."""

from dataclasses import replace

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.clusters import Clusters
from eivfit.inference.design import Design
from eivfit.inference.regression import Regression
from eivfit.moments.centring import blocks
from eivfit.study.effects.estimates import Estimates
from eivfit.study.effects.questions import Question
from eivfit.study.effects.tabulate import Tabulation

FEWEST_SITES = 4


def between_sites(question: Question, sites: Array | None, y_names: list[str]) -> Estimates | None:
    """The marginal slopes of the sites' means, after the exact confounds and uncorrected."""
    regression, models = question.regression, question.models
    if (
        sites is None
        or sites.max() + 1 < FEWEST_SITES
        or not (models.additive and models.has_x)
        or question.scope
    ):
        return None
    members, pooled = (
        Clusters(len(sites), sites),
        Design.of(len(sites), regression.design.confounds),
    )

    def means(table: Array) -> Array:
        found = []
        for part in blocks(*table.shape[::-1], least=64):
            missing = np.isnan(block := table[:, part])
            filled = np.where(missing, np.nanmean(block, axis=0), block) if missing.any() else block
            seen = members.sums(1.0 * ~missing)
            found.append(
                members.sums(pooled.residuals(filled) * ~missing) / np.where(seen, seen, np.nan)
            )
        return np.hstack(found)

    of_means = Regression(means(regression.x), means(regression.y), Design.of(members.count), [])
    return Tabulation(replace(question, regression=of_means), "marginal").families(y_names)[0][0]
