"""Responses with two values, such as patient or control: probabilities, AUC and accuracy."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, stdtrit
from scipy.stats import rankdata

from eivfit.arrays import Array, has_two_levels
from eivfit.model import Logistic
from eivfit.study.cohort import Cohort
from eivfit.study.prediction.compare import Comparison

MOST_SCORED = 1_000  # responses


@dataclass(frozen=True)
class Discrimination:
    """How well held-out predictions tell the two levels apart."""

    auc: float
    auc_low: float
    auc_high: float
    balanced_accuracy: float


@dataclass(frozen=True)
class Classification:
    response: int
    model: Discrimination
    confounds: Discrimination | None  # alone


def classify(cohort: Cohort, comparison: Comparison, confounded: bool) -> list[Classification]:
    """Each two-level response's scores, from each person's first scan."""
    first, found = cohort.starts, []
    for column, response in enumerate(comparison.two_level[:MOST_SCORED]):
        y = cohort.y[first, response]
        if not has_two_levels(y[:, None])[0]:
            continue
        model = discrimination(y, comparison.predictions[first, response], cohort.units)
        alone = None
        if confounded:
            alone = discrimination(y, comparison.confounds_alone[first, column], cohort.units)
        found.append(Classification(int(response), model, alone))
    return found


def fit_logistic(y: Array, held_out: Array, responses: Array) -> Logistic:
    """The curve of linear discriminant analysis, on predictions for people who were held out.

    Unlike maximum likelihood, it stays finite when the predictions separate the levels.
    """
    y, scores = y[:, responses], held_out[:, responses].astype(float)
    low, high = np.fmin.reduce(y), np.fmax.reduce(y)
    is_low, is_high = y == low, y == high
    low_mean, high_mean = scores.mean(axis=0, where=is_low), scores.mean(axis=0, where=is_high)
    deviations = scores - np.where(is_high, high_mean, low_mean)
    variance = np.mean(deviations**2, axis=0, where=is_low | is_high)
    # Predictions that point the wrong way are noise: everyone then gets the overall share.
    slope = np.maximum(high_mean - low_mean, 0) / (variance + 1e-12 * (high - low) ** 2)
    odds = np.log(is_high.sum(axis=0) / is_low.sum(axis=0))
    return Logistic(responses, low, high, odds - slope * (low_mean + high_mean) / 2, slope)


def discrimination(y: Array, held_out: Array, groups: Array) -> Discrimination:
    """The AUC, with DeLong's 95% interval over groups, and the balanced accuracy."""
    seen = ~np.isnan(y)
    y, scores, groups = y[seen], held_out[seen], np.unique(groups[seen], return_inverse=True)[1]
    high = y == y.max()
    # The share of the other level's people that each person's score puts in the right order.
    ranks, placement = rankdata(scores), np.empty(len(y))
    placement[high] = (ranks[high] - rankdata(scores[high])) / np.sum(~high)
    placement[~high] = 1 - (ranks[~high] - rankdata(scores[~high])) / np.sum(high)
    auc = float(placement[high].mean())

    influence = np.bincount(groups, (placement - auc) / np.where(high, high.sum(), np.sum(~high)))
    freedom = max(len(influence) - 1, 1)
    margin = stdtrit(freedom, 0.975) * np.sqrt(np.sum(influence**2) * len(influence) / freedom)
    ends = np.array([auc, auc])
    if 0 < auc < 1:
        ends = expit(logit(auc) + np.array([-margin, margin]) / (auc * (1 - auc)))

    called_high = scores > y.mean()  # likelier than in the study as a whole
    accuracy = (called_high[high].mean() + np.mean(~called_high[~high])) / 2
    return Discrimination(auc, float(ends[0]), float(ends[1]), float(accuracy))
