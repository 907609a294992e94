"""What is learnt of X and Y whatever their noise, and so only once for several fits."""

from functools import cached_property

import numpy as np

from eivfit.arrays import Array
from eivfit.moments.missing.conditioning import RowNoise
from eivfit.moments.missing.em import GaussianFit, complete_wide, fit_gaussian
from eivfit.moments.missing.imputation import JointTable, is_wide
from eivfit.moments.span import Span
from eivfit.moments.standardised import Standardised


class Tables:
    """X and Y in standard units. Each part is worked out when a fit first asks for it."""

    def __init__(
        self, X: Array, Y: Array, weights: Array | None, *, centre: bool, standardize: bool
    ) -> None:
        self.X, self.Y = (
            Standardised.of(table, weights, centre=centre, standardize=standardize)
            for table in (X, Y)
        )
        self.weights, self.centre = np.ones(len(X)) if weights is None else weights, centre
        self._even_noise_fits: dict[tuple[Span | None, Span | None], GaussianFit] = {}

    @cached_property
    def x_span(self) -> Span:
        return Span.of(complete_wide(self.X[:]) if self.X.has_missing else self.X)

    @cached_property
    def filled_y(self) -> Standardised | Array:
        """Y, filled if it is too wide to be modelled together with X."""
        Y = self.Y
        return complete_wide(Y[:]) if Y.has_missing and is_wide(Y.shape) else Y

    @cached_property
    def y_span(self) -> Span:
        return Span.of(self.filled_y)

    def even_noise_fit(
        self, joint: JointTable, x_span: Span | None, y_span: Span | None
    ) -> GaussianFit:
        """The model of the missing values if all rows are as noisy, in these spans' coordinates."""
        if (x_span, y_span) not in self._even_noise_fits:
            self._even_noise_fits[x_span, y_span] = self.fit_missing(joint, self.weights)
        return self._even_noise_fits[x_span, y_span]

    def fit_missing(
        self,
        joint: JointTable,
        weights: Array,
        noise: RowNoise | None = None,
        start: GaussianFit | None = None,
    ) -> GaussianFit:
        intercept = np.full((len(weights), int(self.centre)), weights.sum() ** -0.5)
        return fit_gaussian(joint, joint.X.shape[1], intercept, weights, noise, start)
