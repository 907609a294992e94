"""What a study finds, in noise and beside a known effect."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control, pearsonr

from eivfit import CorrectedLinearRegression


def numbered(prefix, values):
    return {f"{prefix}{j}": column for j, column in enumerate(values.T)}


@pytest.mark.slow
@pytest.mark.parametrize(
    "noise",
    [lambda rng: 1 * (rng.random((200, 100)) < 0.05), lambda rng: rng.lognormal(size=(200, 100))],
    ids=["rare", "skewed"],
)
def test_noise_in_a_small_group_seldom_has_a_finding(rng, fit, noise):
    """At a rate of 5%, more than 6 of 40 studies would have one in 3 of 1,000 tries."""
    patient = {"x": 1 * (np.arange(200) < 20)}
    studies = (fit(patient | numbered("y", noise(rng)), y="y*").effects for _ in range(40))
    found = np.array([[(e["q"] <= 0.05).any(), (e["p_familywise"] <= 0.05).any()] for e in studies])
    assert (found.sum(axis=0) <= 6).all()


def test_rounding_in_a_perfect_fit_is_no_finding(rng, fit):
    x = rng.normal(size=(200, 10))
    effects = fit(numbered("x", x) | {"y": 2 * x[:, 0] + x[:, 1]}, "x*").effects
    found = effects.query("kind == 'joint' and q <= 0.05")
    assert list(found["covariate"]) == ["x0", "x1"]
    assert_allclose(found["estimate"], [2, 1])


def test_q_is_benjamini_and_hochberg_within_each_kind_and_term(rng, fit):
    x, y = rng.normal(size=(2, 150, 4))
    table = numbered("x", x) | numbered("y", y + 0.3 * x) | {"age": rng.normal(size=150)}
    effects = fit(table, "x*", "y*", formula="X * age").effects
    families = effects.groupby(["kind", effects["term"].str.endswith(":age")])
    assert list(families.size()) == [16] * 4
    for _, family in families:
        assert_allclose(family["q"], false_discovery_control(family["p"]))
    excludes_zero = (effects["lower"] > 0) | (effects["upper"] < 0)
    assert excludes_zero.equals(effects["p"] < 0.05)


def test_levels_are_compared_with_the_reference_and_then_in_pairs(rng, fit, effect):
    dx = np.resize(["control", "autism", "asperger"], 300)
    table = pd.DataFrame({"dx": dx, "y": (dx == "autism") + rng.normal(size=300)})
    study, means = fit(table, "dx", reference="dx=control"), table.groupby("dx")["y"].mean()
    for name, first, second in [
        ("dx=asperger", "asperger", "control"),
        ("dx=autism", "autism", "control"),
        ("dx=autism vs asperger", "autism", "asperger"),
    ]:
        assert effect(study, name).estimate == pytest.approx(means[first] - means[second])
    assert study.tests[["term", "response"]].to_numpy().tolist() == [["dx", "y"]]
    assert study.tests["p"].item() < 1e-8
    assert fit(table, "dx").tests["p"].item() == pytest.approx(study.tests["p"].item())


def test_without_error_the_effects_are_those_of_least_squares(rng, fit, effect):
    table = pd.DataFrame(rng.normal(size=(120, 4)), columns=["x", "w", "age", "y"])
    table["y"] = table["x"] + table["y"] * np.exp(table["x"] / 2)
    study = fit(table, ["x", "w"], confounds="age")
    for kind, formula in [("marginal", "y ~ x + age"), ("joint", "y ~ x + w + age")]:
        peer, row = smf.ols(formula, table).fit(cov_type="HC2"), effect(study, kind=kind)
        assert_allclose([row.estimate, row.stderr, row.n], [peer.params["x"], peer.bse["x"], 120])


@pytest.mark.parametrize("stated", [{"reliability": 0.7}, {"noise_variance": 0.3}])
def test_a_study_and_the_class_give_one_number(rng, fit, stated):
    x, y = rng.normal(size=(300, 2)), rng.normal(size=300)
    y += x[:, 0]
    found = fit(numbered("x", x) | {"y": y}, "x*", **stated).effects.query("kind == 'joint'")
    model = CorrectedLinearRegression(
        reliability=stated.get("reliability"), noise_cov=stated.get("noise_variance")
    ).fit(x, y)
    assert_allclose(found["estimate"], model.coef_)
    assert_allclose(found[["lower", "upper"]].T, model.conf_int())


def test_sizes_of_clean_data_are_the_textbook_ones(rng, fit, effect):
    table = pd.DataFrame(rng.normal(size=(200, 3)), columns=["x", "age", "y"])
    table["group"] = np.where(np.arange(200) < 60, "treated", "control")
    table["y"] += table["x"] + table["age"] + (table["group"] == "treated")
    x, y = (smf.ols(f"{name} ~ age", table).fit().resid for name in "xy")
    row = effect(fit(table, confounds="age"))
    assert row.partial_r == pytest.approx(pearsonr(x, y).statistic)
    assert np.isnan(row.cohen_d)

    peer, row = smf.ols("y ~ group", table).fit(), effect(fit(table, "group"), "group=treated")
    assert row.cohen_d == pytest.approx(peer.params.iloc[1] / np.sqrt(peer.scale))
    assert row.cohen_d_lower < row.cohen_d < row.cohen_d_upper


def test_sizes_are_corrected_for_the_error_on_both_sides(rng, fit, effect):
    x, residual, x_error, y_error = rng.normal(size=(4, 8000))
    patient = np.arange(8000) % 2
    table = {"x": x + x_error, "y": 0.6 * x + 0.8 * residual + y_error}
    row = effect(fit(table, reliability=0.5, y_reliability=0.5))
    assert row.partial_r == pytest.approx(0.6, abs=0.06)
    assert effect(fit(table, reliability=0.5)).estimate == pytest.approx(row.estimate)
    table = {"x": patient, "y": patient + residual + y_error}
    assert effect(fit(table, y_reliability=1.25 / 2.25)).cohen_d == pytest.approx(1, abs=0.1)
