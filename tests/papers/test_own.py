"""A reader's estimator is given what ours are, and is scored on their scale."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVR

from eivfit.estimators.linear import CorrectedLinearRegression
from eivfit.estimators.low_rank import CorrectedLowRankCV
from eivfit.papers.own import OwnEstimator


@pytest.mark.parametrize(
    ("figure", "where", "ours", "method", "score"),
    [
        (
            "correction_benefit",
            {"corruption": "additive"},
            CorrectedLowRankCV,
            "corrected",
            "error",
        ),
        ("correction_benefit", {"corruption": "missing"}, CorrectedLowRankCV, "corrected", "error"),
        ("structure", {}, CorrectedLowRankCV, "CorrectedLowRankCV", "error"),
        ("tractometry", {"task": "split"}, CorrectedLowRankCV, "corrected", "r2"),
        ("inference", {}, CorrectedLinearRegression, "corrected", "width"),
    ],
)
def test_our_estimator_scores_the_same_as_a_readers(quick, rng, figure, where, ours, method, score):
    experiment = quick(figure)
    case = next(case for case in experiment.cases() if where.items() <= case.items())
    data = experiment.draw(case, rng)
    rows = experiment.estimate(case, data)
    found = experiment.estimate_own(case, data, OwnEstimator("mine", ours()))
    if figure == "tractometry":  # there a reader's gets the missing responses filled, and ours not
        rows, found = (table[table.part != "natural"] for table in (rows, found))
    np.testing.assert_allclose(found[score], rows[score][rows.method == method], rtol=1e-4)


def test_the_risk_of_a_linear_fit_is_exact(rng):
    Z, Y, theta, root = (rng.normal(size=size) for size in ((30, 4), (30, 2), (4, 2), (4, 4)))
    miss = LinearRegression().fit(Z, Y).coef_.T - theta
    risk = OwnEstimator("mine", LinearRegression()).risk(Z, Y, None, theta, root @ root.T)
    assert risk == pytest.approx(np.trace(miss.T @ root @ root.T @ miss))


def test_only_unset_parameters_are_filled(rng):
    Z, y, noise = rng.normal(size=(30, 2)), rng.normal(size=30), 0.1 * np.eye(2)

    def fitted(template):
        return OwnEstimator("mine", template).fit(Z, y, noise)

    assert fitted(CorrectedLinearRegression()).noise_cov is noise
    assert fitted(CorrectedLinearRegression(noise_cov=0.2)).noise_cov == 0.2
    assert fitted(RandomForestRegressor(2)).random_state == 0


def test_a_regressor_of_one_response_and_no_gaps_gets_just_that(rng):
    Z, Y = rng.normal(size=(30, 3)), rng.normal(size=(30, 2))
    gappy, filled = Z.copy(), Z.copy()
    gappy[0, 0], filled[0, 0] = np.nan, Z[1:, 0].mean()
    expected = np.column_stack([SVR().fit(filled, y).predict(Z) for y in Y.T])
    np.testing.assert_allclose(OwnEstimator("mine", SVR()).predict(gappy, Y, None, Z), expected)
