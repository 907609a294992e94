"""Family-wise p-values and an overall test.

The effects are zero exactly when the measured covariances are, so neither needs a correction.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit
from scipy.stats import rankdata

from eivfit.arrays import Array
from eivfit.inference.clusters import Clusters
from eivfit.inference.design import Design
from eivfit.inference.reduced import leading_scores, standardised, whitened
from eivfit.moments.centring import blocks

WORK = 4e11  # multiplications, from which the default number of permutations is set
ENOUGH_TERMS = 10**7  # to measure a mean square
FEWEST_TO_SWAP = 5  # groups of one size and level
FEWEST_TO_FLIP = 8  # groups: fewer have too few changes of sign to give a small p-value


@dataclass(frozen=True, eq=False)
class PermutationTest:
    familywise: Array  # covariates × responses, for the marginal effects
    overall: float  # for no association between any covariate and any response
    n_permutations: int


def permutation_test(
    X: Array,
    Y: Array,
    design: Design,
    pvalues: Array,
    n_permutations: int | None = None,
    seed: int = 0,
) -> PermutationTest:
    """Refer each marginal effect to the largest of all under permutation, and test them together.

    `pvalues` are those effects' own, or NaN. The overall test combines that largest effect, which
    finds a focal association, with `diffuse_statistics`. By default there are 999 permutations, or
    as few as 99 for huge tables.
    """
    count = n_permutations or default_permutations(X.size * Y.shape[1])
    rng = np.random.default_rng(seed)
    x, y = standardised(X, design), standardised(Y, design)
    largest, inflation = _largest_correlations(x, y, design, count, rng)
    observed = np.abs(x.T @ y) * (1 - 1e-5)  # so that rounding breaks no tie in our favour

    # Permuting assumes even variances. So no effect counts for more than the correlation that
    # would have the p-value of its robust test.
    contenders = observed > largest.min()
    freedom = max(design.freedom / inflation - 1, 1)
    robust = np.maximum(np.nan_to_num(pvalues[contenders], nan=1), 1e-100)
    allowed = stdtrit(freedom, robust / 2) ** 2
    observed[contenders] = np.minimum(observed[contenders], np.sqrt(allowed / (allowed + freedom)))
    familywise = np.maximum(pvalues, 1.0)
    exceeded = count - np.searchsorted(np.sort(largest), observed[contenders])
    familywise[contenders] = np.maximum((1 + exceeded) / (1 + count), pvalues[contenders])

    x, y, signs = leading_scores(x), leading_scores(y), rng.integers(2**63)
    tables = [(x, y)]
    if x.shape[1] > 1:  # as in an F test, a contrast between covariates counts like their sum
        tables.append((whitened(x, design.freedom // 4), y))
    statistics = [
        np.r_[observed.max(), largest],
        *(
            diffuse_statistics(*pair, design, count, np.random.default_rng(signs))
            for pair in tables
        ),
    ]
    ranks = np.sort(rankdata(-np.stack(statistics), "max", axis=1), axis=0)
    better: Array = ranks[0] * (count + 2) + ranks[1]  # the next best test breaks ties
    return PermutationTest(familywise, float((better <= better[0]).mean()), count)


def default_permutations(cost: float) -> int:
    return 100 * int(np.clip(WORK / cost / 100, 1, 10)) - 1


def diffuse_statistics(
    x: Array, y: Array, design: Design, count: int, rng: np.random.Generator
) -> Array:
    """The size of xᵀy: as observed, then with the signs of whole groups changed at random.

    Changes of sign keep each group's own variances, whatever its size. The size is the 4-norm of
    the singular values, over what it would be without the products of different groups.
    """
    if design.clusters.count < FEWEST_TO_FLIP:
        design = _within_groups(design)
        x, y = design.project(x.copy()), design.project(y.copy())
    if x.shape[1] > y.shape[1]:
        x, y = y, x
    clusters, statistics = design.clusters, np.empty(count + 1)
    own_squares = clusters.own_squares(y)
    for part in blocks(count + 1, x.size):
        signs = rng.choice(np.array([-1, 1], np.float32), (len(statistics[part]), clusters.count)).T
        if part.start == 0:
            signs[:, 0] = 1
        flipped = signs[clusters.codes, :, None] * x[:, None, :]
        flipped = design.project(flipped.reshape(len(x), -1))
        cross = (flipped.T @ y).reshape(-1, x.shape[1], y.shape[1]).astype(float)
        own = own_squares(flipped).reshape(len(cross), -1).sum(axis=1)
        size = np.linalg.norm(cross @ cross.mT, axis=(1, 2))
        statistics[part] = size / np.where(own > 0, own, np.inf)
    statistics[0] *= 1 - 1e-5
    return statistics


def _within_groups(design: Design) -> Design:
    """The groups as a confound, and their rows as independent."""
    if design.clusters.single:
        return design
    both = design.strata.codes * design.n_rows + design.clusters.codes
    return replace(design, levels=both, groups=None)


def _largest_correlations(
    x: Array, y: Array, design: Design, count: int, rng: np.random.Generator
) -> tuple[Array, float]:
    """Each permutation's largest correlation, and how far the groups inflate their variance.

    This is Freedman and Lane's scheme on the narrower table, many permutations to a product.
    """
    squares, terms = 0.0, 0
    if x.shape[1] > y.shape[1]:
        x, y = y, x
    shuffler, largest, width = _Shuffler(design), np.zeros(count), x.shape[1]
    x = x / design.root.astype(np.float32)
    for part in blocks(count, max(x.size, 1024 * width)):
        orders, signs = shuffler.draw(len(largest[part]), rng)
        stacked = x[orders] * (signs * design.root).astype(np.float32)[..., None]
        stacked = design.project(stacked.reshape(len(x), -1))
        sizes = np.sqrt(np.einsum("ij,ij->j", stacked, stacked))
        stacked /= np.where(sizes > 1e-4, sizes, np.inf)
        for columns in blocks(y.shape[1], stacked.shape[1], least=256):
            product = (stacked.T @ y[:, columns]).reshape(orders.shape[1], -1)
            largest[part] = np.max([largest[part], product.max(axis=1), -product.min(axis=1)], 0)
            if terms < ENOUGH_TERMS and not design.clusters.single:
                squares += float(np.vdot(product, product))
                terms += int(np.count_nonzero(product))
    return largest, max(design.freedom * squares / max(terms, 1), 1.0)


class _Shuffler:
    """Rearrangements that keep each row in its level, and each group together.

    Groups of one size and level change places. A group with few such peers changes its sign
    instead, and its rows change places among themselves.
    """

    def __init__(self, design: Design) -> None:
        self.clusters, levels = design.clusters, design.strata.codes
        self.swapped: list[tuple[Array, Array]] = []
        self.alone = np.ones(design.n_rows, bool)
        for rows in self.clusters.by_size:
            rows = np.take_along_axis(rows, np.argsort(levels[rows], axis=1, kind="stable"), 1)
            _, kind, peers = np.unique(
                levels[rows], axis=0, return_inverse=True, return_counts=True
            )
            chosen = np.flatnonzero(peers[kind] >= FEWEST_TO_SWAP)
            chosen = chosen[np.argsort(kind[chosen], kind="stable")]
            self.swapped.append((rows[chosen], kind[chosen]))
            self.alone[rows[chosen]] = False
        cell = Clusters(design.n_rows, self.clusters.codes * design.n_rows + levels).codes
        rest = np.flatnonzero(self.alone)
        rest = rest[np.argsort(cell[rest], kind="stable")]
        self.swapped.append((rest[:, None], cell[rest]))

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """The row to put in each place, and its sign: both rows × count."""
        orders = np.empty((len(self.alone), count), int)
        for rows, kind in self.swapped:
            order = np.argsort(kind + rng.random((count, len(kind))), axis=1)
            orders[rows] = rows[order].transpose(1, 2, 0)
        signs = rng.choice([-1, 1], (count, self.clusters.count)).T[self.clusters.codes]
        return orders, np.where(self.alone[:, None], signs, 1)
