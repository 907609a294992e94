import numpy as np
import pytest

from eivfit.inference.design import Design
from eivfit.inference.error_model import ErrorModel
from eivfit.inference.errors import Error
from eivfit.inference.model_matrix import ModelMatrix
from eivfit.inference.regression import Regression
from eivfit.moments.covariance import FactorCovariance


@pytest.fixture(scope="session")
def effects_of():
    """A dict of arrays, each covariates × responses, for one kind of effect."""

    def effects_of(kind, X, Y, design=None, variances=None, **errors):
        scale, width = errors.pop("scale", np.ones(len(X))), X.shape[1]
        if variances is not None:
            stated = FactorCovariance.independent(np.broadcast_to(variances, width))
            errors["known"] = (Error(scale, stated),)
        regression = Regression.of(X, Y, design or Design.of(len(X)), ErrorModel(scale, **errors))
        model = ModelMatrix(np.arange(width).reshape((1, -1) if kind == "joint" else (-1, 1)))
        names = ("estimate", "stderr", "df", "p", "uncorrected", "lower", "upper")
        found = {name: np.full((width, Y.shape[1]), np.nan) for name in names}

        def store(models, responses, fit):
            e = fit.effects
            values = e.estimate, e.stderr, e.df, e.pvalues, e.uncorrected, *e.interval()
            for name, own in zip(names, values, strict=True):
                found[name][model.first[models][..., None], responses] = own

        list(regression.map(store, model))
        return found

    return effects_of
