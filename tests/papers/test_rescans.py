"""The figure `rescans`, on made-up tables."""

import numpy as np
import pytest

from eivfit.estimators.low_rank import CorrectedLowRankCV
from eivfit.papers.findings import Verdict
from eivfit.papers.own import OwnEstimator

SETTINGS = {"measures": {"Thickness": "_Thck$"}, "replicates": 6}


def test_with_a_known_reliability_correction_finds_the_truth(run, rescans_table, verdicts_of):
    table = run("rescans", tables={"youth_rescans": rescans_table(2000)}, **SETTINGS)
    scores = table.set_index("method")
    assert scores.slope["least squares"] == pytest.approx(2 / 3, abs=0.03)
    assert scores.slope["linear"] == pytest.approx(1, abs=0.05)
    assert scores.false_positives["least squares"] > 0.9
    assert set(verdicts_of("rescans", table).values()) == {Verdict.HOLDS}


def test_an_error_that_differs_between_the_scans_turns_the_verdicts(
    run, rescans_table, verdicts_of
):
    """All the error is in the second scan, so the first needs no correction."""
    people = rescans_table(2000, noise_sds=(0, 0.7))
    table = run("rescans", tables={"youth_rescans": people}, **SETTINGS)
    assert set(verdicts_of("rescans", table).values()) == {Verdict.FAILS}


def test_the_error_comes_from_other_people_and_a_readers_estimator_gets_it(
    quick, rescans_table, rng
):
    experiment = quick("rescans", {"youth_rescans": rescans_table(50)}, **SETTINGS)
    case = experiment.cases()[0]
    data = experiment.draw(case, rng)
    assert data["fitted"].shape == data["others"].shape == (2, 25, 8)
    assert not np.isin(data["fitted"], data["others"]).any()

    errors = experiment.estimate(case, data).set_index("method").error
    own = experiment.estimate_own(case, data, OwnEstimator("mine", CorrectedLowRankCV()))
    assert own.error.item() == pytest.approx(errors["corrected"], rel=0.02)
