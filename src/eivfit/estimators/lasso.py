"""The lasso on corrected moments, as a scikit-learn regressor."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from eivfit.arrays import Array
from eivfit.estimators.folded import FoldedModel
from eivfit.estimators.inputs import TrainingData, read_grid, read_training
from eivfit.selection.grids import warn_if_on_edge
from eivfit.selection.sparse_path import RELAXATIONS, ColumnFolds, Step, choose, sparse_path
from eivfit.solvers.dense.calibrated import error_free_covariance
from eivfit.solvers.low_rank import MAX_ITER, warn_if_short
from eivfit.solvers.penalties import Stopping
from eivfit.solvers.sparse.splitting import ENTRIES, ROWS
from eivfit.solvers.sparse.working_set import SparseSetting, solve_sparse
from eivfit.validation import check_number

KINDS = {"auto": [ENTRIES, ROWS], "entries": [ENTRIES], "rows": [ROWS]}


class CorrectedLassoCV(FoldedModel):
    """The lasso for noisy, incomplete covariates, with its shrinkage undone as far as is useful.

    It minimises ½⟨ΓΘ, Θ⟩ − ⟨Υ, Θ⟩ + alpha·‖Θ‖, where Γ and Υ estimate cov(x) and cov(x, y) of the
    error-free covariates. The norm sums the sizes of Θ's entries, as in `Lasso`, or of its rows, as
    in `MultiTaskLasso`. A second fit on the same support lifts the penalty from the clear effects.
    The penalty, the norm and the blend of the two fits are chosen by a held-out loss that is
    corrected for the noise too. X and y may hold NaN.

    Parameters
    ----------
    alphas : array, optional
        Penalties to try, on the standardised scale. By default a geometric grid falls from the
        penalty that selects nothing, for as long as the loss does.
    sparsity : {"auto", "entries", "rows"}
        Whether single effects are zero, or all those of a covariate. "auto" tries both.
    relax : float or "auto"
        The second fit's share of the blend: 0 is the plain lasso, 1 undoes all that it can.
    tol, max_iter : float, int
        The final fit stops when its optimality conditions hold to `tol` times the penalty, or after
        `max_iter` steps with a `ConvergenceWarning`.
    noise_cov, reliability, noise_cross_cov, cv, standardize, fit_intercept, verbose
        As in `CorrectedEnsembleCV`.

    Attributes
    ----------
    coef_ : array of shape (n_targets, n_features) or (n_features,)
        The slopes on the error-free covariates, in the data's own units. Most are exactly zero.
    intercept_ : array of shape (n_targets,) or float
    alpha_, sparsity_, relax_ : float, str, float
        The choice.
    cv_results_ : dict of arrays
        `sparsity`, `alpha`, `relax`, `n_selected` (entries or rows, the folds' mean), `mean_loss`
        and `std_loss` of each setting tried. The loss is a corrected mean squared error, on the
        standardised scale.
    n_iter_ : int
        The solver's steps in the final fit.

    References
    ----------
    P.-L. Loh and M. J. Wainwright (2012). High-dimensional regression with noisy and missing data:
    provable guarantees with nonconvexity. Annals of Statistics 40, 1637–1664.

    Examples
    --------
    >>> import numpy as np
    >>> from eivfit import CorrectedLassoCV
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(400, 1000))
    >>> y = 2 * X[:, 0] - X[:, 1] + 0.5 * rng.normal(size=400)
    >>> measured = X + 0.5 * rng.normal(size=X.shape)
    >>> model = CorrectedLassoCV(noise_cov=0.25).fit(measured, y)
    >>> print(model.coef_[:4].round())
    [ 2. -1.  0.  0.]
    """

    def __init__(
        self,
        *,
        alphas: ArrayLike | None = None,
        sparsity: str = "auto",
        relax: float | str = "auto",
        noise_cov: object = None,
        reliability: ArrayLike | None = None,
        noise_cross_cov: ArrayLike | None = None,
        cv: Any = None,
        standardize: bool = True,
        fit_intercept: bool = True,
        tol: float = 1e-3,
        max_iter: int = MAX_ITER,
        verbose: int = 0,
    ) -> None:
        self.alphas = alphas
        self.sparsity = sparsity
        self.relax = relax
        self.noise_cov = noise_cov
        self.reliability = reliability
        self.noise_cross_cov = noise_cross_cov
        self.cv = cv
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.max_iter = max_iter
        self.verbose = verbose

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        noise_scale: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Choose the settings and refit on all rows. Rows of one group stay in one fold.

        Row i's errors have `noise_scale[i]` times the stated covariance.
        """
        return self._fit_alone(read_training(self, X, y, groups, noise_scale, sample_weight))

    def _fit(self, data: TrainingData) -> None:
        if self.sparsity not in KINDS:
            raise ValueError(
                f'sparsity must be "auto", "entries" or "rows"; got {self.sparsity!r}.'
            )
        check_number(self.tol, "tol", positive=True)
        check_number(self.max_iter, "max_iter", positive=True, whole=True)
        alphas, relaxations = read_grid(self.alphas, "alphas", positive=True), self._relaxations()
        training, folds = self._folds(data)
        columns = ColumnFolds(training.sample, folds)
        # With one response the two norms are the same.
        kinds = KINDS[self.sparsity][: columns.n_responses]
        path = (step for kind in kinds for step in sparse_path(columns, kind, alphas, relaxations))
        steps = list(tqdm(path, "Settings", unit="", disable=not self.verbose))

        kind = min(steps, key=lambda step: step.loss).sparsity
        chosen, relax = choose(columns, [step for step in steps if step.sparsity == kind])
        best = SparseSetting(kind, chosen.alpha, relax)
        self.sparsity_, self.alpha_, self.relax_ = best.sparsity.name, best.alpha, best.relax
        self.cv_results_ = _results(steps)
        stopping = Stopping(self.tol, self.max_iter)
        theta, self.n_iter_, stationarity = solve_sparse(columns.whole, best, stopping)
        warn_if_short(stationarity, self.tol)
        if alphas is not None:
            values, losses = self.cv_results_["alpha"], self.cv_results_["mean_loss"]
            warn_if_on_edge("alphas", values, losses, zero_fit=not theta.any())
        self._store_theta(training, theta, error_free_covariance(training.sample))

    def _relaxations(self) -> Array:
        if self.relax == "auto":
            return RELAXATIONS
        check_number(self.relax, 'relax, unless "auto",')
        if float(self.relax) > 1:
            raise ValueError(f"relax must be at most 1; got {self.relax}.")
        return np.array([float(self.relax)])


def _results(steps: list[Step]) -> dict[str, Array]:
    each = len(steps[0].relaxations)
    return {
        "sparsity": np.repeat([step.sparsity.name for step in steps], each),
        "alpha": np.repeat([step.alpha for step in steps], each),
        "relax": np.tile(steps[0].relaxations, len(steps)),
        "n_selected": np.repeat([step.n_selected for step in steps], each),
        "mean_loss": np.concatenate([step.mean_losses for step in steps]),
        "std_loss": np.concatenate([step.losses.std(axis=1) for step in steps]),
    }
