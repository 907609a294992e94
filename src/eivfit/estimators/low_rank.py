"""Paper B's estimator as scikit-learn regressors."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from eivfit.arrays import Array
from eivfit.estimators.base import CorrectedModel
from eivfit.estimators.inputs import TrainingData, read_grid, read_training
from eivfit.estimators.training import Training
from eivfit.moments.calibration import Calibration
from eivfit.selection.grids import Grids, warn_if_on_edge
from eivfit.selection.held_out import make_folds
from eivfit.selection.search import Search
from eivfit.selection.splits import make_splits
from eivfit.solvers.low_rank import MAX_ITER, TOL
from eivfit.solvers.penalties import HardRank, NuclearNorm, Stopping
from eivfit.solvers.problem import Setting
from eivfit.validation import check_number, warn_if_short


class _LowRankModel(CorrectedModel):
    tol: float
    max_iter: int

    def _stopping(self) -> Stopping:
        check_number(self.tol, "tol", positive=True)
        check_number(self.max_iter, "max_iter", positive=True, whole=True)
        return Stopping(self.tol, self.max_iter)

    def _fit_setting(self, training: Training, setting: Setting) -> None:
        problem = training.problem
        fit = problem.solve(setting, self._stopping())
        warn_if_short(fit.stationarity, self.tol)
        self.n_iter_, self.stationarity_ = fit.n_iter, fit.stationarity
        self.alpha_, self.ridge_ = setting.penalty.alpha, setting.ridge
        self.eigen_floor_, self.n_floored_ = setting.eigen_floor, problem.n_negative

        components = training.components(fit)
        self.x_components_, self.singular_values_, self.y_components_ = components
        self.rank_ = len(self.singular_values_)
        floored = problem.floored_gram(setting.eigen_floor)
        calibration = Calibration.of(training.X, training.sample, floored, setting.ridge)
        self._store(training, _slopes(*components), calibration)


class CorrectedLowRank(_LowRankModel):
    """Minimise ½⟨(Γ + ridge·I)Θ, Θ⟩ − ⟨Υ, Θ⟩ + alpha·‖Θ‖_*, on noisy, incomplete covariates.

    Γ and Υ estimate cov(x) and cov(x, y) of the error-free covariates. X and y may hold NaN.

    Ordinary validation error cannot tune the correction, as it favours the attenuated fit: use
    `CorrectedLowRankCV`, not `GridSearchCV`. In a `Pipeline`, `standardize` replaces a scaler,
    which would change the units of `noise_cov`.

    Parameters
    ----------
    alpha : float
        The nuclear-norm penalty, on the standardised scale.
    ridge : float
        The ridge penalty, on the scale of Γ.
    eigen_floor : float or "auto"
        Γ's eigenvalues are raised to this, which makes the problem convex. Where the noise is
        uneven, Γ is raised to this times `noise_cov` over its mean variance. Columns whose noise
        is overstated are raised further. "auto" is the size of the sampling error that the
        correction leaves in the eigenvalues, and 0 for clean data.
    rank : int, optional
        A hard limit on the rank in place of the nuclear norm (reduced-rank ridge); `alpha` is
        then unused.
    noise_cov : float, array of shape (n_features,) or (n_features, n_features), optional
        The variance or covariance of the errors in X, in the data's own units, or the result of
        `noise_from_replicates`. Variances alone state that the errors are independent.
    reliability : float or array of shape (n_features,), optional
        In place of `noise_cov`: the share of each column's variance that is not error. The errors
        are then taken to be independent.
    noise_cross_cov : array of shape (n_features, n_targets), optional
        The covariance of the errors in X with those in y, in the data's own units.
    missing : {"em", "moments"}
        Expected moments under a Gaussian model, or the paper's pairwise moments.
    standardize : bool
        Whether to scale the columns of X and y to unit variance for the fit.
    fit_intercept : bool
        Whether to centre X and y.
    tol, max_iter : float, int
        As in `solve_low_rank`.

    Attributes
    ----------
    coef_ : array of shape (n_targets, n_features) or (n_features,)
        The slopes on the error-free covariates, in the data's own units.
    intercept_ : array of shape (n_targets,) or float
    rank_ : int
    singular_values_ : array of shape (rank_,)
    x_components_, y_components_ : arrays of shape (rank_, n_features) and (rank_, n_targets)
        The singular values and vectors of the standardised coefficients.
    alpha_, ridge_, eigen_floor_ : float
        The settings used.
    n_floored_ : int
        The number of directions in which Γ was negative: the noise exceeded the observed variance.
    n_iter_, stationarity_ : int, float
        The solver's steps and its optimality residual.

    References
    ----------
    Li and Wu, Low-rank matrix estimation via nonconvex optimization methods in multi-response
    errors-in-variables regression.

    Examples
    --------
    >>> import numpy as np
    >>> from eivfit import CorrectedLowRank
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(5000, 4))
    >>> Y = X[:, :1] * [1, 2, -1] + rng.normal(size=(5000, 3))  # one component
    >>> measured = X + 0.5 * rng.normal(size=X.shape)  # least squares would find 0.8 of each slope
    >>> CorrectedLowRank(0.01, noise_cov=0.25).fit(measured, Y).coef_[:, 0].round(1)
    array([ 1.,  2., -1.])
    """

    def __init__(
        self,
        alpha: float = 0.1,
        *,
        ridge: float = 0.0,
        eigen_floor: float | str = "auto",
        rank: int | None = None,
        noise_cov: object = None,
        reliability: ArrayLike | None = None,
        noise_cross_cov: ArrayLike | None = None,
        missing: str = "em",
        standardize: bool = True,
        fit_intercept: bool = True,
        tol: float = TOL,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.alpha = alpha
        self.ridge = ridge
        self.eigen_floor = eigen_floor
        self.rank = rank
        self.noise_cov = noise_cov
        self.reliability = reliability
        self.noise_cross_cov = noise_cross_cov
        self.missing = missing
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.max_iter = max_iter

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        noise_scale: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit at the given settings. There are no folds, so `groups` is unused.

        Row i's errors have `noise_scale[i]` times the stated covariance.
        """
        return self._fit_alone(read_training(self, X, y, groups, noise_scale, sample_weight))

    def _fit(self, data: TrainingData) -> None:
        check_number(self.alpha, "alpha")
        check_number(self.ridge, "ridge")
        if self.rank is not None:
            check_number(self.rank, "rank", whole=True)
        if not (automatic := self.eigen_floor == "auto"):
            check_number(self.eigen_floor, 'eigen_floor, unless "auto",')
        penalty = NuclearNorm(self.alpha) if self.rank is None else HardRank(self.rank)
        training = self._prepare(data, penalty.rotations)
        floor = training.problem.automatic_floor if automatic else float(self.eigen_floor)
        self._fit_setting(training, Setting(penalty, self.ridge, floor))


class CorrectedLowRankCV(_LowRankModel):
    """`CorrectedLowRank`, with its penalties and floor chosen by cross-validation.

    The held-out loss is corrected for the noise too: ordinary validation error cannot tune the
    correction. In a `Pipeline`, `standardize` replaces a scaler, which would change the units of
    `noise_cov`.

    Parameters
    ----------
    alphas, ridges, eigen_floors : array, optional
        Values to try. By default each grid scales with the data, and is followed while the
        loss falls. If the best of your own values is at an end, a warning says so.
    penalty : {"nuclear", "rank"}
        The nuclear norm, or a hard rank (reduced-rank ridge).
    cv : int, splitter or iterable of splits
        A number means `KFold`, or `GroupKFold` if `fit` is given groups.
    verbose : int
        Above 0, show progress.
    noise_cov, reliability, noise_cross_cov, missing, standardize, fit_intercept, tol, max_iter
        As in `CorrectedLowRank`.

    Attributes
    ----------
    alpha_, ridge_, eigen_floor_, rank_
        The choice. `CorrectedLowRank` refits the same model from the first three, and with
        `rank=rank_` for `penalty="rank"`. Its other attributes are here too.
    cv_results_ : dict of arrays
        `alpha`, `ridge`, `eigen_floor`, `rank` (the folds' mean), `mean_loss` and `std_loss` of
        each setting tried. The loss is a corrected mean squared error, on the standardised scale.
    alphas_, ranks_, loss_path_ : arrays of shape (n_points,), (n_points,) and (n_points, n_folds)
        The cross-validation curve at the chosen ridge and floor. `path` gives its coefficients.

    References
    ----------
    Li and Wu, Low-rank matrix estimation via nonconvex optimization methods in multi-response
    errors-in-variables regression.

    Examples
    --------
    >>> import numpy as np
    >>> from eivfit import CorrectedLowRankCV
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(5000, 4))
    >>> Y = X[:, :1] * [1, 2, -1] + rng.normal(size=(5000, 3))  # one component
    >>> measured = X + 0.5 * rng.normal(size=X.shape)  # least squares would find 0.8 of each slope
    >>> CorrectedLowRankCV(reliability=0.8).fit(measured, Y).coef_[:, 0].round(1)
    array([ 1.,  2., -1.])
    """

    def __init__(
        self,
        *,
        alphas: ArrayLike | None = None,
        ridges: ArrayLike | None = None,
        eigen_floors: ArrayLike | None = None,
        penalty: str = "nuclear",
        cv: Any = 5,
        verbose: int = 0,
        noise_cov: object = None,
        reliability: ArrayLike | None = None,
        noise_cross_cov: ArrayLike | None = None,
        missing: str = "em",
        standardize: bool = True,
        fit_intercept: bool = True,
        tol: float = TOL,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.alphas = alphas
        self.ridges = ridges
        self.eigen_floors = eigen_floors
        self.penalty = penalty
        self.cv = cv
        self.verbose = verbose
        self.noise_cov = noise_cov
        self.reliability = reliability
        self.noise_cross_cov = noise_cross_cov
        self.missing = missing
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.max_iter = max_iter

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
        if self.penalty not in ("nuclear", "rank"):
            raise ValueError(f'penalty must be "nuclear" or "rank"; got {self.penalty!r}.')
        if self.penalty == "rank" and self.alphas is not None:
            raise ValueError('penalty="rank" has no alpha, so alphas must be None.')
        alphas, ridges = read_grid(self.alphas, "alphas"), read_grid(self.ridges, "ridges")
        floors = read_grid(self.eigen_floors, "eigen_floors")
        splits = make_splits(self.cv, data.X, data.y, data.groups, data.sample_weight)
        training, quiet = self._prepare(data, NuclearNorm.rotations), not self.verbose
        folds = make_folds(training.sample, tqdm(splits, "Folds", disable=quiet))
        with tqdm(desc="Settings", unit="", disable=quiet) as progress:
            grids = Grids.of(training.problem, alphas, ridges, floors, self.penalty == "rank")
            search = Search(folds, grids, self._stopping(), progress.update)
            curve = search.run()
        trials = search.trials.values()
        warn_if_short(
            max(trial.stationarity for trial in trials), search.stopping.tol, "A fold's solver"
        )

        self.cv_results_ = {
            "alpha": np.array([trial.setting.penalty.alpha for trial in trials]),
            "ridge": np.array([trial.setting.ridge for trial in trials]),
            "eigen_floor": np.array([trial.setting.eigen_floor for trial in trials]),
            "rank": np.array([trial.rank for trial in trials]),
            "mean_loss": np.array([trial.loss for trial in trials]),
            "std_loss": np.array([trial.losses.std() for trial in trials]),
        }
        self.alphas_ = np.array([trial.setting.penalty.alpha for trial in curve])
        self.ranks_ = np.array([trial.rank for trial in curve])
        self.loss_path_ = np.array([trial.losses for trial in curve])
        self._curve = [trial.setting for trial in curve]
        self._fit_setting(training, search.best.setting)
        for name, given in (("alpha", alphas), ("ridge", ridges), ("eigen_floor", floors)):
            if given is not None:
                values, losses = self.cv_results_[name], self.cv_results_["mean_loss"]
                warn_if_on_edge(f"{name}s", values, losses, name == "alpha" and not self.rank_)

    def path(
        self,
        X: ArrayLike,
        y: ArrayLike,
        noise_scale: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Array:
        """The coefficients on these data at each point of the cross-validation curve, stacked."""
        check_is_fitted(self)
        data = read_training(self, X, y, None, noise_scale, sample_weight, reset=False)
        training = self._prepare(data, NuclearNorm.rotations)
        fits = [training.problem.solve(setting, self._stopping()) for setting in self._curve]
        warn_if_short(max(fit.stationarity for fit in fits), self.tol)
        return np.array([training.coefficients(_slopes(*training.components(fit))) for fit in fits])


def _slopes(left: Array, values: Array, right: Array) -> Array:
    return right.T @ (values[:, None] * left)
