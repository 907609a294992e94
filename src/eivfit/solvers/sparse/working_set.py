"""The lasso on the few covariates that are in play, grown until no other would enter.

Γ of all covariates is indefinite when they are many, and a floor under it biases every effect.
Γ of those in play seldom needs one.
"""

import math
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from eivfit.arrays import Array
from eivfit.moments.covariance import NoiseShape
from eivfit.solvers.floor import WhitenedGram, sampling_floor
from eivfit.solvers.penalties import Stopping
from eivfit.solvers.reduction import RowSpace
from eivfit.solvers.sparse.columns import Block, ColumnMoments, responses_at_once
from eivfit.solvers.sparse.splitting import Sparsity, Splitting

FIRST = 16  # covariates in the first working set


@dataclass(frozen=True, eq=False)
class SparseFit:
    """Θ's rows for the covariates in `columns`: the lasso's, and with its shrinkage undone."""

    columns: Array
    lasso: Array
    relaxed: Array

    def blend(self, relax: float) -> Array:
        return (1 - relax) * self.lasso + relax * self.relaxed


class WorkingSet:
    """Solves at one penalty after another, each from the last, on all sets of rows at once."""

    def __init__(self, moments: ColumnMoments, sparsity: Sparsity, stopping: Stopping) -> None:
        self.moments, self.sparsity, self.stopping = moments, sparsity, stopping
        self.n_iter, self.stationarity = 0, 0.0
        self._scales = np.ones(1) if sparsity.by_rows else moments.scales
        n_sets, _, n_responses = moments.cross.shape
        self._columns = np.zeros((n_sets, 0), dtype=int)
        self._lasso = np.zeros((n_sets, 0, n_responses))
        self._strengths = self._strength(moments.cross)
        self.largest_alpha = float(self._strengths.max())
        self._grow(FIRST)

    def solve(self, alpha: float, relax: bool = True, most: float = math.inf) -> SparseFit | None:
        """The fit, or None if it needs more than `most` covariates in play."""
        unit = alpha * self._scales
        entering = self._count_above(alpha) if self._lasso.any() else 0
        while True:
            if entering:
                if (size := self._columns.shape[1]) >= most:
                    return None
                self._grow(int(min(np.clip(entering, size // 2, 3 * size), most - size)))
            self._lasso = self._minimise(self._solver, unit, unit)
            if self._columns.shape[1] < self._strengths.shape[1]:
                self._strengths = self._strength(self.moments.pull(self._block, self._lasso))
            if not (entering := self._count_above(alpha * (1 + self.stopping.tol))):
                break
        return SparseFit(self._columns, self._lasso, self._relax(unit) if relax else self._lasso)

    def _relax(self, unit: Array) -> Array:
        """Lower the penalty on each effect by its own size, and solve again on the same support.

        For uncorrelated covariates this is firm thresholding: an effect of twice the penalty or
        more is not shrunk, and the fit is still continuous in the data, as a refit would not be.
        """
        theta, sample = self._lasso, self.moments.sample
        # Among very many responses the penalty must be high, and few effects are twice as large.
        for _ in range(2 if sample.n_responses > sample.n_rows else 1):
            sizes = self._solver.curvature * self.sparsity.sizes(theta)
            penalties = np.where(sizes > 0, np.maximum(unit - sizes, 0), np.inf)
            theta = self._minimise(self._relaxer, penalties, unit)
        return theta

    def _minimise(self, solver: Splitting, penalties: Array, unit: Array) -> Array:
        theta, n_iter, stationarity = solver.solve(penalties, unit, self._lasso)
        # A relaxed fit is no more exact than the lasso that it relaxes.
        earlier = self.stationarity if solver is self._relaxer else 0
        self.n_iter, self.stationarity = self.n_iter + n_iter, max(earlier, stationarity)
        return theta

    def _strength(self, pull: Array) -> Array:
        """The penalty below which each covariate would enter."""
        return np.asarray((self.sparsity.sizes(pull) / self._scales).max(axis=2))

    def _count_above(self, alpha: float) -> int:
        return int((self._strengths > alpha).sum(axis=1).max())

    def _grow(self, count: int) -> None:
        each = np.arange(len(self._columns))[:, None]
        count = min(count, self._strengths.shape[1] - self._columns.shape[1])
        self._strengths[each, self._columns] = -1
        added = np.argpartition(-self._strengths, count - 1)[:, :count]
        self._strengths[each, added] = -1
        self._columns = np.hstack([self._columns, added])
        self._lasso = np.hstack([self._lasso, np.zeros((*added.shape, self._lasso.shape[2]))])
        self._block = self.moments.block(self._columns)
        gram = _floored(self._block, map(self.moments.sample.n_independent, self.moments.sets))
        self._solver = Splitting(gram, self._block.cross, self.sparsity, self.stopping)
        self._relaxer = copy(self._solver)  # each adapts its step to its own problem


@dataclass(frozen=True)
class SparseSetting:
    """`relax` is the share of the lasso's shrinkage that is undone."""

    sparsity: Sparsity
    alpha: float
    relax: float


def solve_sparse(
    moments: ColumnMoments, setting: SparseSetting, stopping: Stopping
) -> tuple[Array, int, float]:
    """Θ for one set of rows and any number of responses, the steps taken, and the stationarity."""
    (cross,), parts = moments.cross, [slice(None)]
    turn = RowSpace()
    if setting.sparsity.by_rows:
        turn, cross = RowSpace.reduce(cross)
        moments = replace(moments, cross=cross[None])
    else:
        width = responses_at_once(len(cross))
        parts = [slice(start, start + width) for start in range(0, cross.shape[1], width)]
    theta, n_iter, stationarity = np.zeros(cross.shape), 1, 0.0
    for part in parts:
        solver = WorkingSet(moments.for_responses(part), setting.sparsity, stopping)
        if setting.alpha < solver.largest_alpha:
            fit = solver.solve(setting.alpha, relax=setting.relax > 0)
            assert fit
            theta[fit.columns[0], part] = fit.blend(setting.relax)[0]
        n_iter, stationarity = max(n_iter, solver.n_iter), max(stationarity, solver.stationarity)
    return turn.outward(theta), n_iter, stationarity


def _floored(block: Block, n_rows: Iterable[float]) -> Array:
    """Γ, raised to about the sampling error that the correction leaves in it."""
    if block.noise is None:
        return block.gram
    grams = block.gram.copy()
    for gram, noise, n in zip(grams, block.noise, n_rows, strict=True):
        floor = min(2 * math.sqrt(len(gram) / n), 1)
        try:
            np.linalg.cholesky(gram - floor * noise)
        except np.linalg.LinAlgError:
            if shape := NoiseShape.of(noise):
                whitened = WhitenedGram(gram, shape)
                gram[:] = whitened.floored(sampling_floor(shape, round(n)))
    return grams
