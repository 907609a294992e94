"""How many components link X and Y, and which variables load on each.

The components are the singular vectors of the correlations between X and Y, as in partial least
squares. Θ has the rank of that matrix, so their number needs no correction.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from eivfit.arrays import Array
from eivfit.inference.design import Design
from eivfit.inference.diffuse import diffuse_statistics
from eivfit.inference.effects import LEVEL, quantile
from eivfit.inference.permutation import default_permutations
from eivfit.inference.reduced import leading_scores
from eivfit.moments.centring import blocks

RESAMPLES = 100


@dataclass(frozen=True, eq=False)
class Loadings:
    """Each variable's correlation with the other table's score: components × variables."""

    estimate: Array
    lower: Array
    upper: Array


@dataclass(frozen=True, eq=False)
class Components:
    pvalues: Array  # for there being more than 0, 1, … components
    share: Array  # of the squared correlations, for each component found
    x: Loadings
    y: Loadings

    @property
    def count(self) -> int:
        return len(self.share)


def find_components(
    x: Array,
    y: Array,
    design: Design,
    most: int = 3,
    n_permutations: int | None = None,
    seed: int = 0,
) -> Components:
    """Test each component in turn, without those before it, until one fails at the 5% level.

    The tables are free of the confounds, and their columns have length 1.
    """
    rng = np.random.default_rng(seed)
    x_scores, y_scores = leading_scores(x), leading_scores(y)
    left, values, right = np.linalg.svd(x_scores.T @ y_scores)
    count = n_permutations or default_permutations(4 * x_scores.size * y_scores.shape[1])

    pvalues: list[float] = []
    for k in range(min(most, int(np.sum(values > 1e-5)))):
        rest = x_scores @ left[:, k:], y_scores @ right[k:].T
        statistics = diffuse_statistics(*rest, design, count, rng)
        pvalues.append(max([np.mean(statistics >= statistics[0]), *pvalues]))
        if pvalues[-1] > 0.05:
            break
    found = sum(p <= 0.05 for p in pvalues)
    if not found:
        x_none, y_none = (Loadings(*np.zeros((3, 0, table.shape[1]))) for table in (x, y))
        return Components(np.array(pvalues), np.zeros(0), x_none, y_none)

    signs = np.where((x_scores @ left[:, :found]).T @ y.sum(axis=1) < 0, -1, 1)
    left, right = left[:, :found] * signs, right[:found].T * signs
    # Bayesian bootstrap of the groups. The first "resample" is the sample itself.
    weights = rng.exponential(size=(RESAMPLES + 1, design.clusters.count))
    weights[0] = 1
    weights = weights[:, design.clusters.codes].astype(np.float32)
    axes = [_matched(x_scores, y_scores, weight, left, right) for weight in weights]
    x_axes, y_axes = (np.array(side, np.float32) for side in zip(*axes, strict=True))
    return Components(
        np.array(pvalues),
        values[:found] ** 2 / np.sum(values**2),
        _loadings(x, y_scores @ y_axes, weights, design),
        _loadings(y, x_scores @ x_axes, weights, design),
    )


def _matched(x: Array, y: Array, weights: Array, left: Array, right: Array) -> tuple[Array, Array]:
    """A resample's components that are closest to the sample's, in their order and sign."""
    new_left, _, new_right = np.linalg.svd((x.T * weights) @ y, full_matrices=False)
    x_cosines, y_cosines = left.T @ new_left, right.T @ new_right.T
    ours, theirs = linear_sum_assignment(x_cosines * y_cosines, maximize=True)
    signs = np.where((x_cosines + y_cosines)[ours, theirs] < 0, -1, 1)
    return new_left[:, theirs] * signs, new_right[theirs].T * signs


def _loadings(table: Array, scores: Array, weights: Array, design: Design) -> Loadings:
    """`scores` is resamples × rows × components. Intervals are normal on Fisher's scale."""
    weighted = (scores * weights[..., None]).mT.reshape(-1, len(table))
    squares = weighted * scores.mT.reshape(weighted.shape)
    units = design.clusters.count
    widen = design.n_rows / design.df * (units + 1) / max(units - 1, 1)
    critical = quantile(np.array(min(units - 1, RESAMPLES)), LEVEL) * np.sqrt(widen)
    parts = []
    for part in blocks(table.shape[1], max(len(table), len(weighted))):
        block = table[:, part]
        own = (weights @ block**2)[:, None]
        other = squares.sum(axis=1, keepdims=True)
        sizes = np.sqrt(own * other.reshape(len(weights), scores.shape[2], -1))
        correlations = (weighted @ block).reshape(sizes.shape) / np.where(sizes > 0, sizes, 1)
        fisher = np.arctanh(np.clip(correlations, -1 + 1e-6, 1 - 1e-6))
        reach = critical * np.sqrt(np.mean((fisher[1:] - fisher[0]) ** 2, axis=0))
        parts.append(np.tanh([fisher[0], fisher[0] - reach, fisher[0] + reach]))
    return Loadings(*np.concatenate(parts, axis=2).astype(float))
