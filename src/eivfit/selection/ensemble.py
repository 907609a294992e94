"""The ensemble: its members on every fold, their weights, and their average on all rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eivfit.arrays import Array
from eivfit.moments.centring import blocks
from eivfit.moments.sample import Sample
from eivfit.selection.held_out import Fold
from eivfit.selection.sparse_path import ColumnFolds, Step, choose, sparse_path
from eivfit.selection.stacking import Losses, stack, trust
from eivfit.solvers.dense.members import DEFAULT_MEMBERS, DenseMembers, has_rank
from eivfit.solvers.penalties import Stopping
from eivfit.solvers.sparse.columns import in_columns
from eivfit.solvers.sparse.splitting import ENTRIES, ROWS, Sparsity
from eivfit.solvers.sparse.working_set import SparseSetting, solve_sparse

STRUCTURES = {
    "low_rank": "a few patterns that the responses share",
    "sparse_rows": "a few covariates that act on many responses",
    "sparse_entries": "a few separate effects",
    "ridge": "many small effects or no clear structure",
    "null": "no effect",
}
MOST_COVARIATES = 256  # in play in a sparse member
DENSE = 0.6  # the share of nonzero effects beyond which a sparse member has nothing to add
LEAST_ALPHA = 1e-3  # of the largest: lower ones are for collinear covariates, where ridge does well
RANKS = (1, 2, 4)  # to which the fit on a few covariates is also cut
LEAST_WEIGHT = 0.01
STACK_BLOCKS = 12  # the size of the members' Θ that are scored at once: each lot reads a wide X
FINAL = Stopping(tol=3e-3, max_iter=1000)  # steps beyond these only trade near-identical columns
ENDS = np.array([0.0, 1.0])

Tick = Callable[[], object]


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Θ in the standardised columns, and each structure's weight and least held-out loss."""

    theta: Array
    weights: dict[str, float]
    losses: dict[str, float]
    covariance: Array  # of the error-free covariates, in the sample's coordinates


@dataclass(frozen=True, eq=False)
class SparseMembers:
    """A sparse fit at one setting, whole and cut to each of `ranks`."""

    step: Step
    setting: SparseSetting
    ranks: list[int]

    @property
    def structures(self) -> list[str]:
        return [f"sparse_{self.setting.sparsity.name}"] * (1 + len(self.ranks))

    def on_fold(self, index: int) -> list[tuple[Array, Array]]:
        """Each fit's covariates, and their rows of Θ."""
        fit = self.step.fit
        theta = fit.blend(self.setting.relax)[index]
        return [(fit.columns[index], cut) for cut in self._with_cuts(theta)]

    def on_all(self, columns: ColumnFolds) -> list[Array]:
        return self._with_cuts(solve_sparse(columns.whole, self.setting, FINAL)[0])

    def _with_cuts(self, theta: Array) -> list[Array]:
        if not self.ranks:
            return [theta]
        axes = np.linalg.svd(theta[theta.any(axis=1)], full_matrices=False)[2]
        return [theta, *(theta @ axes[:rank].T @ axes[:rank] for rank in self.ranks)]


def fit_ensemble(sample: Sample, folds: list[Fold], tick: Tick) -> Ensemble:
    columns = ColumnFolds(sample, folds)
    kinds = [ENTRIES, ROWS] if has_rank(sample) else [ENTRIES]
    sparse = [members for kind in kinds for members in _sparse_members(columns, kind, tick)]
    losses = _held_out_losses(sample, folds, columns, sparse, tick)

    dense = DenseMembers(sample, sample.whole)
    groups = [["null"], dense.structures, *(members.structures for members in sparse)]
    names = np.concatenate(groups)
    weights, by_structure = _weigh(losses, names, dense.residual_variance / columns.n_rows)

    _, of_dense, *of_sparse = np.split(weights, np.cumsum([len(group) for group in groups])[:-1])
    (theta,) = in_columns(sample, [dense.turn.outward(np.tensordot(of_dense, dense.fits(), 1))])
    for shares, members in zip(of_sparse, sparse, strict=True):
        if shares.any():
            for share, fit in zip(shares, members.on_all(columns), strict=True):
                theta += share * fit
    tick()

    errors = (columns.shares @ columns.totals + losses.own) / columns.n_responses
    least = {name: float(errors[names == name].min()) for name in STRUCTURES if name in names}
    return Ensemble(theta, by_structure, least, dense.calibrated.root @ dense.calibrated.root.T)


def _weigh(losses: Losses, names: Array, unit: float) -> tuple[Array, dict[str, float]]:
    """The weight of each member and of each structure. `unit` is the cost of one parameter."""
    # A member that is all but zero must not take the credit for there being no effect.
    weights = stack(losses, unit * (names != "null"), np.char.startswith(names, "sparse"))
    default = np.zeros(len(names))
    default[1 + np.array(DEFAULT_MEMBERS)] = 1 / len(DEFAULT_MEMBERS)
    weights *= trust(losses, default, unit)
    weights[weights < LEAST_WEIGHT] = 0
    rest = 1 - weights.sum()
    if rest < 3 * LEAST_WEIGHT:
        weights, rest = weights / weights.sum(), 0

    by_structure = {name: float(weights[names == name].sum()) for name in STRUCTURES}
    by_structure["ridge" if losses.own @ default < -unit else "null"] += float(rest)
    return weights + rest * default, by_structure


def _held_out_losses(
    sample: Sample, folds: list[Fold], columns: ColumnFolds, sparse: list[SparseMembers], tick: Tick
) -> Losses:
    def on_fold(index: int) -> Array:
        """The loss's quadratic terms, and under them its linear ones."""
        dense = DenseMembers(sample, folds[index].training)
        fits, others = dense.fits(), [fit for members in sparse for fit in members.on_fold(index)]
        shape = 1 + len(fits) + len(others), columns.n_covariates  # the first member is zero
        total = np.zeros((shape[0] + 1, shape[0]))
        for part in blocks(len(columns.responses.columns), math.prod(shape) // STACK_BLOCKS):
            responses = columns.responses.take(part)
            thetas = np.zeros((*shape, len(responses.columns)))
            thetas[1 : 1 + len(fits)] = in_columns(sample, map(dense.turn.outward, fits), responses)
            for theta, (covariates, rows) in zip(thetas[1 + len(fits) :], others, strict=True):
                theta[covariates] = rows[:, part]
            total += np.vstack(columns.held_out.for_responses(part).products(index, thetas))
        tick()
        return total

    products = np.array([on_fold(index) for index in range(len(folds))])
    return Losses(products[:, :-1], products[:, -1], columns.shares)


def _sparse_members(columns: ColumnFolds, sparsity: Sparsity, tick: Tick) -> list[SparseMembers]:
    """The lasso at its best penalty, and the lasso with its shrinkage undone at its own."""
    units = columns.n_covariates * (1 if sparsity.by_rows else len(columns.responses.columns))
    steps = []
    for step in sparse_path(columns, sparsity, relaxations=ENDS, most=MOST_COVARIATES):
        steps.append(step)
        tick()
        if step.n_selected > DENSE * units or step.alpha < LEAST_ALPHA * steps[0].alpha:
            break
    found = []
    for only in range(len(ENDS)):
        step, relax = choose(columns, steps, only)
        full = min(step.n_selected, columns.n_responses) if sparsity.by_rows and relax else 0
        ranks = [rank for rank in RANKS if rank < full]
        found.append(SparseMembers(step, SparseSetting(sparsity, step.alpha, relax), ranks))
    return found
