"""Repeated rows as visits: change within people, apart from differences between them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

WITHIN, BETWEEN = "within people", "between people"


@pytest.fixture
def visits(rng):
    """FA falls by 0.02 a year, and by 0.01 more in patients. Older people began higher."""
    person, visit = np.repeat(np.arange(200), 3), np.tile([0, 1, 2], 200)
    first, patient = rng.uniform(60, 80, 200)[person], person % 2
    years = visit * rng.normal(2, 0.05, 600)
    fa = 0.003 * first + rng.normal(0, 0.05, 200)[person] + rng.normal(0, 0.01, 600)
    columns = {"visit": visit, "years": years, "age": first + years, "patient": patient}
    columns |= {"participant_id": [f"sub-{n:03}" for n in person]}
    return pd.DataFrame(columns | {"y": fa - (0.02 + 0.01 * patient) * years})


def test_repeated_ids_and_averaged_ages_are_asked_about(fit, visits):
    with pytest.raises(ValueError, match=r"IDs repeat.*add scan visit.*add visits visit"):
        fit(visits, "age")
    for roles in ({"x": "age"}, {"x": "patient", "confounds": "age"}):
        with pytest.raises(ValueError, match=r"age differs between.*visits in place of scan"):
            fit(visits, scan="visit", **roles)
    averaged = fit(visits, "age", scan="visit", reliability="age=1")
    assert not averaged.errors.from_rescans.any() and averaged.effects["n"][0] == 200


def test_change_is_apart_from_differences_between_people(fit, effect, visits):
    visits = visits.drop(visits.index[2::9])
    study = fit(visits, "age", visits="visit")
    within, between = (effect(study, "age", term=f"age {scope}") for scope in (WITHIN, BETWEEN))
    own_means = smf.ols("y ~ age + participant_id", visits).fit()
    of_means = smf.ols("y ~ age", visits.groupby("participant_id").mean()).fit(cov_type="HC2")
    assert within.estimate == pytest.approx(own_means.params["age"])
    assert within.lower < -0.025 < within.upper and within.df < 200
    assert_allclose(
        between[["estimate", "stderr"]].tolist(), [of_means.params["age"], of_means.bse["age"]]
    )
    assert (within.n, between.n) == (len(visits), 200)


def test_group_by_time_needs_no_word_about_the_zeros_of_baseline(fit, effect, visits):
    row = effect(fit(visits, "patient", formula="X * years", visits="visit"), "patient:years")
    assert row.term == f"patient:years {WITHIN}"
    assert row.estimate == pytest.approx(-0.01, abs=0.0015)


def test_where_may_choose_a_single_visit(fit, effect, visits):
    first = effect(fit(visits, "age", visits="visit", where="visit == 0"), "age")
    alone = effect(fit(visits.query("visit == 0"), "age"), "age")
    assert_allclose(
        first[["estimate", "stderr", "n"]].tolist(), [alone.estimate, alone.stderr, 200]
    )
    with pytest.raises(ValueError, match="nobody has more than one visit"):
        fit(visits.query("visit == 0"), "age", visits="visit")


def test_each_visits_error_and_a_baselines_are_corrected(rng, fit, effect):
    person, years = np.repeat(np.arange(3000), 3), np.tile([0, 1, 2], 3000)
    level, baseline, lasting_error = rng.normal(size=(3, 3000))[:, person]
    change, error, residual = rng.normal(size=(3, 9000))
    table = {"participant_id": person, "years": years, "x": level + change + error}
    table |= {"baseline": baseline + lasting_error, "u": 0.3 * baseline * years + residual}
    table["y"] = 0.5 * (level + change) + level + residual
    study = fit(table, visits="years", noise_variance=1)
    assert effect(study, term=f"x {WITHIN}").estimate == pytest.approx(0.5, abs=0.07)
    # The level is three quarters of the variance of a person's mean of three visits.
    assert effect(study, term=f"x {BETWEEN}").estimate == pytest.approx(1.25, abs=0.07)
    study = fit(table, "baseline", "u", formula="X * years", visits="years", noise_variance=1)
    assert effect(study, "baseline:years").estimate == pytest.approx(0.3, abs=0.07)
