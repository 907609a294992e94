"""A fitted study: what predicts new people."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from eivfit.arrays import Array
from eivfit.moments.calibration import Calibration
from eivfit.moments.centring import blocks


@dataclass(frozen=True, eq=False)
class Affine:
    coefficients: Array  # inputs × outputs
    intercept: Array

    def __call__(self, inputs: Array | sparse.csr_array) -> Array:
        outputs = inputs @ self.coefficients
        outputs += self.intercept
        return outputs

    def take(self, outputs: Array | slice) -> Affine:
        return Affine(self.coefficients[:, outputs], self.intercept[outputs])


@dataclass(frozen=True, eq=False)
class Logistic:
    """Turns the linear predictions of two-level responses into probabilities."""

    responses: Array  # their positions among all responses
    low: Array
    high: Array
    intercept: Array
    slope: Array

    def probabilities(self, predictions: Array) -> Array:
        """The chance of the higher value: a column for each two-level response."""
        return expit(self.intercept + self.slope * predictions[:, self.responses])

    def bounded(self, predictions: Array) -> Array:
        """All predictions, with each two-level response's kept between its two values."""
        result = predictions.copy()
        chance = self.probabilities(predictions)
        result[:, self.responses] = self.low + (self.high - self.low) * chance
        return result

    def with_probabilities(self, names: list[str], bounded: Array) -> tuple[list[str], Array]:
        """Add a column for each response whose prediction is not itself a probability."""
        coded = (self.low != 0) | (self.high != 1)
        if not coded.any():
            return names, bounded
        responses, low, high = self.responses[coded], self.low[coded], self.high[coded]
        added = [f"P({names[j]}={level:g})" for j, level in zip(responses, high, strict=True)]
        return names + added, np.hstack([bounded, (bounded[:, responses] - low) / (high - low)])


@dataclass(frozen=True, eq=False)
class Model:
    """y = y_from_confounds(c) + effect(x − x_from_confounds(c))."""

    x_from_confounds: Affine
    y_from_confounds: Affine
    effect: Affine
    calibration: Calibration | None = None  # None takes x as exact, and fills it with the mean
    logistic: Logistic | None = None  # if some responses have two levels

    def predict(
        self, x: Array, confounds: Array | sparse.csr_array, calibrate: bool = True
    ) -> Array:
        """Without `calibrate`, x is taken as free of error, and only missing values are filled."""
        predictions = self.y_from_confounds(confounds)
        for rows, expected, as_exact in self.cleaned(x, confounds):
            predictions[rows] += self.effect(expected if calibrate else as_exact)
        return self.logistic.bounded(predictions) if self.logistic else predictions

    def cleaned(
        self, x: Array, confounds: Array | sparse.csr_array
    ) -> Iterator[tuple[slice, Array, Array]]:
        """By block of rows: the error-free covariates to expect, and x itself, filled.

        Both are less the confounds.
        """
        calibration = self.calibration
        for rows in blocks(*x.shape) if calibration is None else calibration.parts(len(x)):
            expected = measured = x[rows] - self.x_from_confounds(confounds[rows])
            missing = np.isnan(measured)
            if calibration is None:
                measured[missing] = 0
            else:
                expected = calibration.clean(measured)
                measured[missing] = expected[missing]
            yield rows, expected, measured

    @property
    def baseline(self) -> Affine:
        """The confounds' terms and the intercept in y = xΘ + baseline(c)."""
        theta = self.effect.coefficients
        x_fit, y_fit = self.x_from_confounds, self.y_from_confounds
        return Affine(
            y_fit.coefficients - x_fit.coefficients @ theta,
            y_fit.intercept + self.effect.intercept - x_fit.intercept @ theta,
        )
