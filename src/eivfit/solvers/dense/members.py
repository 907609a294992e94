"""The ensemble's ridge and low-rank fits. All but the nuclear norm's have a closed form."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from eivfit.arrays import Array
from eivfit.moments.sample import Sample
from eivfit.moments.second_moments import Moments
from eivfit.moments.shrinkage import shrink_spectrum
from eivfit.solvers.dense.calibrated import Calibrated
from eivfit.solvers.dense.evidence import OwnRidges, shared_odds
from eivfit.solvers.reduction import RowSpace
from eivfit.solvers.rotation import descend

RIDGE_MULTIPLES = (1 / 9, 1 / 3, 1, 3)
DEFAULT_MEMBERS = (RIDGE_MULTIPLES.index(1), len(RIDGE_MULTIPLES))  # the shared and the own ridges
BEYOND_DOUBT = 0.8  # the real share of a component
SLIGHT_RIDGE = 1 / 100
NUCLEAR_MULTIPLES = (1, 1 / 2, 1 / 4)  # of the largest singular value that noise gives Υ
NUCLEAR_RANK = 48
NUCLEAR_TOL, NUCLEAR_TURNS = 0.02, 20
RESIDUAL_SHARE = 0.4  # of the rows, at the least, are left to estimate the residuals' covariance


def has_rank(sample: Sample) -> bool:
    """With one covariate or one response, no rank is low."""
    return min(sample.X.shape[1], sample.n_responses) > 1


class DenseMembers:
    """The fits on one set of rows. Each tunes itself, so the same list suits every fold."""

    def __init__(self, sample: Sample, moments: Moments) -> None:
        # A filled value brings no noise, and EM's own regression has already shrunk its signal.
        self.n_rows = sample.n_independent(moments) / sample.seen_share**2
        self.filled = sample.has_missing
        self.n_responses, self.total = sample.n_responses, moments.y_total
        self.has_rank = has_rank(sample)
        self._in_columns = sample.y_span is None and moments.y_gram is not None
        self.calibrated = Calibrated.of(sample, moments)
        self.variances, self.scores = self.calibrated.variances, self.calibrated.scores
        if moments.y_gram is not None:
            self.turn, self.y_gram = RowSpace(), moments.y_gram
        else:  # too wide to be formed: take the residuals as independent
            self.turn, self.scores = RowSpace.reduce(self.scores)
            beyond = max(self.total - np.sum(self.scores**2), 0) / self.n_responses
            self.y_gram = self.scores.T @ self.scores + beyond * np.eye(self.scores.shape[1])
        # The dimensions that `y_gram` spreads over: in the span of a wide Y, it leaves none out.
        self._width = self.n_responses if self.turn.basis is None else len(self.y_gram)

    @property
    def structures(self) -> list[str]:
        """What each fit assumes."""
        ridges = ["ridge"] * len(RIDGE_MULTIPLES)
        if not self.has_rank:
            return [*ridges, "ridge"]
        return ridges + ["low_rank"] * (2 + len(NUCLEAR_MULTIPLES) + 2 * self.filled)

    @property
    def residual_variance(self) -> float:
        """Of one response, on average. It includes what the covariates' errors add."""
        found = float(np.trace(self._residuals[0])) / self._width
        return max(found, 1e-12 * (self.total or 1) / self.n_responses)

    def fits(self) -> Array:
        """A stack of Θ, with their rows in the coordinates of `turn`."""
        if not self.scores.any():
            shape = len(self.calibrated.basis), self.scores.shape[1]
            return np.zeros((len(self.structures), *shape))
        odds = self._odds[:, None]
        shrunk = [self.scores * odds / (odds + multiple) for multiple in RIDGE_MULTIPLES]
        shrunk.append(self._principal())
        if self.has_rank:
            shrunk += [self._canonical(), *self._nuclear()]
            shrunk += self._truncated() if self.filled else []
        return self.calibrated.slopes(np.stack(shrunk))

    def _principal(self) -> Array:
        """A ridge for each principal component of the responses."""
        totals, axes = np.linalg.eigh(self.y_gram)
        return self._own_ridges.shrink(self.scores @ axes, totals) @ axes.T

    def _canonical(self) -> Array:
        """A ridge for each direction whose signal stands out from the residuals' covariance."""
        directions, patterns, real = self._clear
        if not len(real):
            return np.zeros(self.scores.shape)
        totals = np.einsum("ij,ij->j", directions, self.y_gram @ directions)
        return (self._own_ridges.shrink(self.scores @ directions, totals) * real) @ patterns

    def _truncated(self) -> list[Array]:
        """As many components as are clear, or beyond doubt, hardly shrunk: EM has done that."""
        kept = (self._odds / (self._odds + SLIGHT_RIDGE))[:, None]
        axes = np.linalg.svd(self.scores * np.sqrt(kept), full_matrices=False)[2]
        real = self._clear[2]
        ranks = len(real), np.count_nonzero(real > BEYOND_DOUBT)
        return [(self.scores * kept) @ axes[:rank].T @ axes[:rank] for rank in ranks]

    @cached_property
    def _clear(self) -> tuple[Array, Array, Array]:
        """The directions that noise alone could not reach, their duals, and each one's real share.

        They were picked for being strong. Gavish and Donoho's shrinker of singular values says how
        much of that is luck, beyond the one unit of noise that a ridge takes off.
        """
        whitener, inverse = self._whiteners()
        weights = self._odds / (1 + self._odds)
        rows = (self.scores @ whitener) * np.sqrt(weights * self.n_rows / weights.sum())[:, None]
        _, roots, axes = np.linalg.svd(rows, full_matrices=False)
        aspect = math.sqrt(self.n_responses * np.sum(weights**2)) / weights.sum()
        strengths, axes = roots[roots > 1 + aspect] ** 2, axes[roots > 1 + aspect]
        real = np.sqrt((strengths - (1 + aspect) ** 2) * (strengths - (1 - aspect) ** 2))
        return whitener @ axes.T, axes @ inverse, real / (strengths - 1)

    def _nuclear(self) -> Iterator[Array]:
        """Paper B's penalty, with a quarter of the shared ridge."""
        roots = np.sqrt(self.variances)[:, None]
        cross, axes = roots * self.scores, np.eye(self.scores.shape[1])
        if len(axes) > NUCLEAR_RANK:
            weighted = self.scores * np.sqrt(self._odds / (1 + self._odds))[:, None]
            axes = np.linalg.svd(weighted, full_matrices=False)[2][:NUCLEAR_RANK].T
        ridge = self.variances[-1] / self._odds[-1] / 4
        level = math.sqrt(self.residual_variance / self.n_rows)
        edge = level * (np.linalg.norm(roots) + roots[-1, 0] * math.sqrt(self.n_responses))
        start, cross = None, cross @ axes
        for multiple in NUCLEAR_MULTIPLES:
            point, _, _ = descend(
                self.variances + ridge, cross, multiple * edge, start, NUCLEAR_TOL, NUCLEAR_TURNS
            )
            start = point.basis, point.values
            yield roots * (point.theta @ axes.T)

    def _whiteners(self) -> tuple[Array, Array]:
        """A matrix that whitens the residuals' shrunk covariance, and its inverse."""
        residuals, freedom = self._residuals
        sizes = np.sqrt(np.diag(residuals)) if self._in_columns else np.ones(len(residuals))
        values, vectors = np.linalg.eigh(residuals / np.outer(sizes, sizes))
        roots = np.sqrt(shrink_spectrum(values, freedom, self._width)[0])
        return vectors / roots / sizes[:, None], (vectors * roots).T * sizes

    @cached_property
    def _residuals(self) -> tuple[Array, int]:
        """The covariance that the covariates' leading components leave, and its freedom."""
        used = min(len(self.scores), int((1 - RESIDUAL_SHARE) * self.n_rows))
        leading = self.scores[len(self.scores) - used :]
        freedom = max(int(self.n_rows) - 1 - used, 1)
        left = (self.y_gram - leading.T @ leading) * (self.n_rows / freedom)
        least = 1e-12 * np.sum(self.scores**2)
        np.fill_diagonal(left, np.maximum(np.diag(left), least))
        return left, freedom

    @cached_property
    def _odds(self) -> Array:
        return shared_odds(self.variances, self.calibrated.scores, self.total, self.n_rows)

    @cached_property
    def _own_ridges(self) -> OwnRidges:
        return OwnRidges(self.variances, self.n_rows)
