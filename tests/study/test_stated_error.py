"""What a user says of the error is taken as it was meant."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eivfit.cli import main

REGIONS = ["lh_insula", "lh_cuneus", "rh_insula"]


@pytest.fixture
def table(rng):
    table = pd.DataFrame(rng.normal(size=(200, 6)), columns=[*REGIONS, "motion", "age", "y"])
    return table.assign(sex=np.arange(200) % 2, y=table["y"] + table["lh_insula"])


def reliabilities(study):
    return study.reliabilities.set_index("covariate")["reliability"].to_dict()


def with_motion(rng, n):
    """Patients move more, and only motion acts. Its measure has a reliability of 0.6."""
    patient = np.arange(n) % 2
    motion = patient + rng.normal(size=n)
    measured = motion + rng.normal(0, np.sqrt(1.25 * 0.4 / 0.6), n)
    return {"x": patient, "motion": measured, "y": rng.normal(size=n) - 0.5 * motion}


def test_a_noisy_confound_leaves_nothing_behind(rng, fit, effect):
    table = with_motion(rng, 10_000) | {"w": rng.normal(size=10_000)}
    study = fit(table, ["x", "w"], confounds="motion", reliability={"motion": 0.6})
    for kind in ("marginal", "joint"):
        assert effect(study, kind=kind).estimate == pytest.approx(0, abs=0.09)
        assert effect(study, kind=kind).uncorrected < -0.15


@pytest.mark.slow
@pytest.mark.parametrize("n", [300, 2000])
def test_a_noisy_confound_seldom_makes_a_finding(rng, fit, effect, n):
    """At a rate of 5%, more than 12 of 100 studies would have one in 2 of 1,000 tries."""
    options = {"confounds": "motion", "reliability": {"motion": 0.6}}
    rows = pd.DataFrame(effect(fit(with_motion(rng, n), **options)) for _ in range(100))
    assert (rows[["p", "p_familywise"]] <= 0.05).sum().max() <= 12


def test_the_reliability_that_would_explain_a_finding_does_so(rng, fit, effect):
    table = with_motion(rng, 5000)
    (own,) = fit(table, confounds="motion").checks.explanations
    assert (own.confound, own.reliability) == ("motion", pytest.approx(0.6, abs=0.1))
    row = effect(fit(table, confounds="motion", reliability={"motion": own.reliability}))
    assert abs(row.estimate) < 0.05 * row.stderr


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        (0.8, [0.8, 0.8, 0.8]),
        ({"lh_*": 0.8}, [0.8, 0.8, 1]),
        (["lh_cuneus=0.9", "lh_*=0.8", "motion=0.6"], [0.8, 0.9, 1, 0.6]),
        (["RH_insula=1", 0.7], [0.7, 0.7, 1]),
        (pd.Series({"motion": 0.6, "lh_insula": 0.8, "thalamus": 0.5}), [0.8, 1, 1, 0.6]),
    ],
)
def test_errors_go_by_name_or_pattern_and_the_rest_are_exact(fit, table, stated, expected):
    study = fit(table, REGIONS, confounds="motion", reliability=stated, reliability_of="total")
    assert reliabilities(study) == pytest.approx(
        dict(zip([*REGIONS, "motion"], expected, strict=False))
    )


def test_the_command_takes_patterns_and_first_says_what_it_corrects(table, capsys):
    table.to_csv("t.csv", index=False)
    line = "fit t.csv t.csv --x-columns ?h_* --y-columns y --confounds motion --out out"
    assert main(f"{line} --noise-variance lh_*=0.25 --reliability motion=0.6".split()) == 0
    assert capsys.readouterr().err.splitlines()[0] == (
        "Corrected for measurement error: lh_insula, lh_cuneus, motion. Taken as exact: rh_insula."
    )
    errors = pd.read_csv("out/measurement_error.csv")["error_sd"]
    assert_allclose(errors, [0.5, 0.5, 0, np.sqrt(0.4) * table["motion"].std()])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reliability": "lh_insla=0.8"}, "'lh_insla' matches no covariate.*nearest are lh_insula"),
        ({"noise_variance": "fa_*=0.1"}, r"noise_variance 'fa_\*' matches no covariate"),
        ({"reliability": "motion=0.6"}, "'motion' matches no covariate or numeric confound"),
        ({"y_reliability": "lh_insula=0.8"}, "matches no response; the nearest are y"),
        ({"reliability": pd.Series({"lh_insula": 0.8, "lh_cuneous": 0.8})}, "lists 'lh_cuneous'"),
        ({"reliability": {"lh_insula": 80}}, "at most 1, not {'lh_insula': 80}"),
        ({"reliability": "lh_*=0.8", "noise_variance": "*_insula=0.1"}, "both describe lh_insula"),
        ({"reliability_n": 40}, "reliability_n needs reliability"),
        ({"reliability": 0.8, "same_error": True}, "same_error needs rescans"),
    ],
)
def test_a_statement_that_cannot_apply_is_refused(fit, table, options, message):
    with pytest.raises(ValueError, match=message):
        fit(table, REGIONS, **options)


def test_one_number_spares_two_values_and_asks_about_age(fit, table):
    columns = ["lh_insula", "sex", "age"]
    with pytest.raises(ValueError, match=r"add age=1 to reliability; or age=0\.7"):
        fit(table, columns, reliability=0.7)
    for age in (1, 0.7):
        study = fit(table, columns, reliability=[0.7, f"age={age}"])
        assert reliabilities(study) == pytest.approx({"lh_insula": 0.7, "sex": 1, "age": age})
    rows = study.effects.query("kind == 'marginal' and covariate == 'sex'")
    assert rows["estimate"].item() == pytest.approx(table.groupby("sex")["y"].mean().diff()[1])


def test_which_variance_is_asked_only_if_it_matters(rng, fit, effect):
    """The error is a fifth of the total variance, and a third of what age leaves."""
    age, own, error, residual, other = rng.normal(size=(5, 10_000))
    x = np.sqrt(0.5) * (age + own)
    table = {"x": x + 0.5 * error, "age": age, "y": 0.5 * x - 0.3 * age + 0.7 * residual}
    with pytest.raises(ValueError, match=r"add reliability_of total.*add reliability_of adjusted"):
        fit(table, confounds="age", reliability=0.8)
    for kind, share in [("total", 0.8), ("adjusted", 2 / 3)]:
        study = fit(table, confounds="age", reliability=share, reliability_of=kind)
        assert effect(study).estimate == pytest.approx(0.5, abs=0.04)
    table["age"] = other + 0.4 * age
    unasked = fit(table, confounds="age", reliability=0.8)
    assert reliabilities(unasked) == pytest.approx({"x": 0.8})


def test_a_reliability_from_few_people_widens_the_interval(rng, fit, effect):
    x, error, residual = rng.normal(size=(3, 5000))
    table = {"x": x + 0.65 * error, "y": 0.5 * x + 0.87 * residual}
    exact, study = (
        effect(fit(table, reliability=0.7)),
        fit(table, reliability=0.7, reliability_n=40),
    )
    from_reliability = exact.estimate * (1 - 0.7**2) / np.sqrt(37) / 0.7
    assert effect(study).estimate == pytest.approx(exact.estimate, rel=0.02)
    assert effect(study).stderr == pytest.approx(np.hypot(exact.stderr, from_reliability), rel=0.1)
    fisher = np.tanh(np.arctanh(0.7) + np.array([-1.96, 1.96]) / np.sqrt(37))
    assert_allclose(
        study.reliabilities.loc[0, ["reliability_lower", "reliability_upper"]].tolist(),
        fisher,
        1e-3,
    )


@pytest.mark.parametrize(("correlation", "right"), [(0, ""), (0.5, "_correlated")])
def test_both_ends_of_the_errors_correlation_are_given(rng, fit, effect, correlation, right):
    """Only x has an effect. At the wrong end, w seems to have one too."""

    def pair(r):
        return rng.multivariate_normal([0, 0], [[1, r], [r, 1]], 6000).T

    true = pair(0.5)
    x, w = true + np.sqrt(3 / 7) * pair(correlation)
    table = {"x": x, "w": w, "y": true[0] + rng.normal(size=6000)}
    study = fit(table, ["x", "w"], reliability=0.7)
    row = effect(study, "w", "joint")
    for end in ("", "_correlated"):
        assert (abs(row[f"estimate{end}"]) < 3 * row[f"stderr{end}"]) == (end == right)
        assert (row[f"p{end}"] < 0.001) == (end != right)
    assert study.findings.joint[0].found.ravel().tolist() == [True, False]
    told = fit(table, ["x", "w"], reliability=0.7, error_correlation=correlation)
    assert "p_correlated" not in told.effects
    assert effect(told, "w", "joint").estimate == pytest.approx(0, abs=0.13)


def test_one_end_is_given_even_if_the_other_is_not_identified(rng, fit, effect):
    """Independent errors would leave these two covariates nothing apart."""
    (x, w), errors = rng.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], (2, 6000)).mT
    table = {"x": x + 0.65 * errors[0], "w": w + 0.65 * errors[1], "y": x + rng.normal(size=6000)}
    study = fit(table, ["x", "w"], reliability=0.7)
    row = effect(study, kind="joint")
    assert np.isnan(row.estimate) and not study.findings.joint[0].n_found
    assert row.estimate_correlated == pytest.approx(1, abs=0.1)
    study.save("out")
    assert len(pd.read_csv("out/effects.csv")) == 4


def test_an_error_that_grows_with_the_score_biases_nothing(rng, fit, effect):
    """A test is least precise at its extremes, and its standard error follows the score."""
    x, error, residual = rng.normal(size=(3, 20_000))
    measured = x + np.sqrt(0.2 + 0.2 * x**2) * error
    variance = 0.2 + 0.2 * measured**2 / 1.4  # right on average
    table = {"x": measured, "variance": variance, "y": 0.7 * x + 0.5 * residual}
    row = effect(fit(table, noise_scale="variance", noise_variance=1))
    assert row.estimate == pytest.approx(0.7, abs=0.025)
