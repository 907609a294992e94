"""The claims of the figure `structure` follow its numbers, and its peers are sound."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV

from eivfit.papers.contract import load_experiment
from eivfit.papers.figures.structure.peers import PEERS, calibrate
from eivfit.papers.findings import Verdict
from eivfit.papers.simulate.structures import Design, relative_error


@pytest.mark.slow
def test_the_claims_fail_with_ridge_in_the_ensembles_place(verdicts_of):
    sizes = {"n": 300, "covariates": 16, "responses": 8, "replicates": 3}
    levels = {"correlation": 0.5, "reliability": 0.75, "residual_sd": 1}
    experiment, rng = load_experiment("structure", sizes | levels), np.random.default_rng(0)
    rows = [experiment.estimate(c, experiment.draw(c, rng)).assign(**c) for c in experiment.cases()]

    def verdicts(rows):
        table = experiment.summarise(pd.concat(rows))
        return list(verdicts_of("structure", table).values())

    def as_ridge(draw):
        ridge = draw.error[(draw.method == "RidgeCV") & ~draw.corrected].item()
        error = draw.error.mask(draw.method == "CorrectedEnsembleCV", ridge)
        return draw.assign(error=error, weight_truth=0.2)

    assert Verdict.FAILS not in verdicts(rows)
    assert verdicts(map(as_ridge, rows)) == [Verdict.FAILS] * 3


def test_the_nested_search_for_pls_is_the_plain_one():
    data = Design("low rank", 60, 8, 4, 0.5, 0.8, 1).draw(np.random.default_rng(0))
    grid = {"n_components": range(1, 9)}
    search = GridSearchCV(PLSRegression(scale=False), grid, scoring="neg_mean_squared_error")
    expected = search.fit(data["Z"], data["Y"]).best_estimator_.coef_
    assert_allclose(PEERS["PLS"](data["Z"], data["Y"]), expected)


def test_calibration_takes_a_peer_to_the_truth():
    data = Design("dense", 20_000, 4, 2, 0.5, 0.6, 0.5).draw(np.random.default_rng(0))
    plain, calibrated = (
        relative_error(PEERS["RidgeCV"](rows, data["Y"]), data)
        for rows in (data["Z"], calibrate(data["Z"], data["noise"]))
    )
    assert calibrated < 0.003 < 0.05 < plain
