"""Seeded samples of the benchmarks' checks of level, power and coverage."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from eivfit import CorrectedLinearRegression, fit_study, noise_from_replicates

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]

PATIENT = 1.0 * (np.arange(200) < 20)
SD = (3 / 7) ** 0.5  # of the error, for a reliability of 0.7
RESPONSES = {
    "rare": lambda rng, shift: 1.0 * (rng.random(shift.shape) < 0.05 + 0.3 * shift),
    "log-normal": lambda rng, shift: rng.lognormal(size=shift.shape) + 2.2 * shift,
    "uneven": lambda rng, shift: rng.normal(size=shift.shape) * (1 + PATIENT[:, None]) + 2 * shift,
}


def study(rng, kind, real):
    shift = np.outer(PATIENT, real * (np.arange(100) < 5))
    return np.c_[PATIENT, rng.normal(size=200)], RESPONSES[kind](rng, shift)


@pytest.mark.parametrize("kind", RESPONSES)
def test_a_small_group_has_few_false_findings_and_most_real_ones(rng, kind):
    def found(real):
        p = CorrectedLinearRegression().fit(*study(rng, kind, real)).pvalues_[:, 0]
        return false_discovery_control(p) <= 0.05

    assert np.mean([found(False).any() for _ in range(600)]) <= 0.08
    assert np.mean([found(True)[:5] for _ in range(100)]) >= 0.6


@pytest.mark.parametrize("kind", RESPONSES)
def test_a_study_finds_what_the_class_does(rng, kind):
    X, Y = study(rng, kind, True)
    effects = fit_study(
        X[:, :1], Y, participants=pd.DataFrame({"age": X[:, 1]}), confounds="age"
    ).effects
    expected = CorrectedLinearRegression().fit(X, Y).summary().query("covariate == 'x0'")
    columns = ["estimate", "stderr", "lower", "upper", "p"]
    np.testing.assert_allclose(effects[columns][:100], expected[columns], rtol=1e-6)


def covered(model, rng, n, error, slope=0.5):
    x = rng.normal(size=n)
    lower, upper = model.fit(
        (x + error(n))[:, None], slope * x + 0.87 * rng.normal(size=n)
    ).conf_int()
    return lower[0] < slope < upper[0]


@pytest.mark.parametrize(("tails", "least"), [("t5", 0.92), ("one scan in 20", 0.85)])
def test_thirty_rescans_with_heavy_tails_are_covered(rng, tails, least):
    """The second is covered 87% of the time, and this sample has a standard error of 0.8 points."""

    def error(count):
        if tails == "t5":
            return SD * rng.standard_t(5, count) * 0.6**0.5
        return SD * rng.normal(size=count) * np.where(rng.random(count) < 0.05, 5, 1) / 2.2**0.5

    def model():
        scans = np.tile(rng.normal(size=30), 2) + error(60)
        return CorrectedLinearRegression(
            noise_cov=noise_from_replicates(scans[:, None], np.tile(np.arange(30), 2))
        )

    assert np.mean([covered(model(), rng, 1000, error) for _ in range(2000)]) >= least


def test_a_reliability_from_forty_people_is_covered(rng):
    def model():
        reliability = np.corrcoef(rng.normal(size=40) + SD * rng.normal(size=(2, 40)))[0, 1]
        return CorrectedLinearRegression(reliability=reliability, reliability_n=40)

    assert (
        np.mean(
            [covered(model(), rng, 2000, lambda n: SD * rng.normal(size=n)) for _ in range(800)]
        )
        >= 0.92
    )
