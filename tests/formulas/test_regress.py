"""`regress` against statsmodels, the classes and the truth."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import expit

from eivfit import CorrectedLinearRegression, noise_from_replicates, regress

SD = (3 / 7) ** 0.5  # of the error, for a reliability of 0.7


def draw(rng, n):
    """Measured x and w, exact age and dx, and the true x and w."""
    x, w, age = rng.normal(size=(3, n))
    w = 0.6 * w + 0.8 * x
    table = {
        "x": x + SD * rng.normal(size=n),
        "w": w + SD * rng.normal(size=n),
        "age": 40 + 10 * age,
    }
    return pd.DataFrame(table).assign(dx=rng.choice([*"abc"], n), e=rng.normal(size=n)), x, w


@pytest.fixture
def people(rng):
    people, x, _ = draw(rng, 300)
    return people.assign(
        y=x + people["e"], ill=1 * (rng.random(300) < expit(x)), falls=rng.poisson(np.exp(x / 2))
    )


def rows(fit):
    return fit.summary().set_index("covariate")


def test_with_no_error_it_is_statsmodels_hc2(people):
    formula, weights = "y ~ x * dx + I(w ** 2) + age", np.linspace(1, 3, 300)
    ours, theirs = (
        regress(formula, people, weights=weights),
        smf.wls(formula, people, weights=weights).fit(cov_type="HC2"),
    )
    assert_allclose(rows(ours)["estimate"], theirs.params[ours.names])
    assert_allclose(rows(ours)["stderr"], theirs.bse[ours.names])
    assert_allclose(ours.cov(), theirs.cov_params().loc[ours.names, ours.names], atol=1e-12)
    assert_allclose(ours.predict(people), theirs.predict(people))
    contrast, expected = ours.test("x - age = 1"), theirs.t_test("x - age = 1")
    assert (contrast.estimate, contrast.stderr) == pytest.approx(
        (expected.effect.item(), expected.sd.item())
    )
    assert ours.test("dx:x").p == pytest.approx(
        theirs.f_test("x:dx[T.b] = 0, x:dx[T.c] = 0").pvalue, abs=0.06
    )


@pytest.mark.parametrize(
    ("family", "response", "peer"),
    [("logistic", "ill", smf.logit), ("poisson", "falls", smf.poisson)],
)
def test_with_no_error_a_family_is_maximum_likelihood(people, family, response, peer):
    ours = regress(f"{response} ~ x * dx + w + offset(log(age / 40))", people, family=family)
    theirs = peer(f"{response} ~ x * dx + w", people, offset=np.log(people["age"] / 40)).fit(disp=0)
    assert_allclose(rows(ours)["estimate"], theirs.params[ours.names], atol=1e-6)
    assert_allclose(ours.predict(people), theirs.predict(), atol=1e-6)


@pytest.mark.parametrize("incomplete", [False, True])
@pytest.mark.parametrize("source", ["reliability", "variance", "rescans"])
def test_it_equals_the_class(people, rng, source, incomplete):
    if incomplete:
        people.loc[::7, "x"], people.loc[::5, "y"] = np.nan, np.nan
    scans = pd.DataFrame({"x": SD * rng.normal(size=80), "age": 0.0})
    rescans = noise_from_replicates(scans, np.arange(80) // 2)
    by_name, by_column = {
        "reliability": (
            {"reliability": {"x": 0.7}, "reliability_n": 50},
            {"reliability": [0.7, 1], "reliability_n": 50},
        ),
        "variance": ({"noise_cov": {"x": 0.4}}, {"noise_cov": [0.4, 0]}),
        "rescans": ({"noise_cov": rescans},) * 2,
    }[source]
    groups, columns = np.arange(300) // 3, ["estimate", "stderr", "lower", "upper", "uncorrected"]
    expected = CorrectedLinearRegression(**by_column).fit(people[["x", "age"]], people["y"], groups)
    found = regress("y ~ x + age", people, groups=groups, **by_name).summary()
    assert_allclose(
        found[columns][1:], expected.summary()[columns], atol=1e-4 if incomplete else 1e-9
    )


def test_interactions_squares_and_products_reach_the_truth(rng):
    people, x, w = draw(rng, 200_000)
    people["y"] = 0.5 * x + 0.2 * x**2 + 0.3 * x * w + 0.02 * x * people["age"] + people["e"]
    found = rows(
        regress("y ~ x * w + I(x ** 2) + x * age", people, noise_cov={"x": SD**2, "w": SD**2})
    )
    assert_allclose(found["estimate"][["I(x ** 2)", "x:w"]], [0.2, 0.3], atol=0.03)
    assert found["estimate"]["x:age"] == pytest.approx(0.02, abs=0.001)
    assert found["uncorrected"]["x:age"] < 0.016


def test_noisier_patients_make_no_interaction(rng):
    people, x, _ = draw(rng, 50_000)
    people["scale"] = np.where(people["dx"] == "b", 1.0, 0.2)
    people = people.assign(
        x=x + np.sqrt(people["scale"]) * rng.normal(size=len(x)), y=x + people["e"]
    )
    row = rows(regress("y ~ x * dx", people, noise_cov={"x": 1}, noise_scale="scale")).loc[
        "x:dx[T.b]"
    ]
    assert row["lower"] < 0 < row["upper"] < 0.1
    assert row["uncorrected"] < -0.3


@pytest.mark.parametrize("skewed", [False, True])
@pytest.mark.parametrize("family", ["logistic", "poisson"])
def test_a_family_reaches_the_truth_and_predicts_calibrated(rng, family, skewed):
    people, x, w = draw(rng, 100_000)
    x = np.abs(x) ** 1.5 if skewed else x
    mean = (expit if family == "logistic" else np.exp)(0.5 * x - 0.3 * w - 1)
    y = (
        1 * (rng.random(len(x)) < mean)
        if family == "logistic"
        else rng.poisson(mean * rng.gamma(2, 0.5, len(x)))
    )
    people = people.assign(x=x + SD * rng.normal(size=len(x)), y=y)
    fit = regress("y ~ x + w", people, noise_cov={"x": SD**2, "w": SD**2}, family=family)
    assert_allclose(rows(fit)["estimate"], [-1, 0.5, -0.3], atol=0.03)
    # Beside a skewed covariate the measured one's curve bends, and only its mean is promised.
    fifth = pd.qcut(predicted := fit.predict(people), 1 if skewed else 5)
    assert_allclose(predicted.groupby(fifth).mean(), people["y"].groupby(fifth).mean(), rtol=0.04)


def test_sizes_are_the_textbooks_on_clean_data_and_the_true_ones_with_error(people, rng):
    people["male"] = 1 * (people["dx"] == "a")
    row = rows(regress("y ~ x + age", people)).loc["x"]
    x, y = (smf.ols(f"{name} ~ age", people).fit().resid for name in "xy")
    assert row["partial_r"] == pytest.approx(np.corrcoef(x, y)[0, 1])
    fisher = np.tanh(np.arctanh(row["partial_r"]) + np.array([-1.96, 1.96]) / 296**0.5)
    assert_allclose(row[["partial_r_lower", "partial_r_upper"]].to_numpy(float), fisher, atol=0.02)
    by_sex = people.groupby("male")["y"]
    pooled = np.sqrt(by_sex.var() @ (by_sex.size() - 1) / 298)
    assert rows(regress("y ~ male", people))["cohen_d"]["male"] == pytest.approx(
        by_sex.mean().diff()[1] / pooled
    )

    many, x, _ = draw(rng, 100_000)
    many["y"] = 0.6 * x + 0.8 * many["e"] + SD * rng.normal(size=len(x))
    row = rows(regress("y ~ x", many, reliability={"x": 0.7, "y": 0.7})).loc["x"]
    assert row["partial_r"] == pytest.approx(0.6, abs=0.01)


def test_separation_is_named_and_its_interval_open(people):
    with pytest.warns(UserWarning, match="separates"):
        fit = regress("high ~ x + age", people.assign(high=people["x"] > 0), family="logistic")
    assert rows(fit).loc["x", ["lower", "upper"]].tolist() == [-np.inf, np.inf]
    assert np.isnan(rows(fit)["estimate"]["x"])


def test_a_level_with_no_events_spoils_no_other_effect(people):
    people.loc[people["dx"] == "c", "ill"] = 0
    with pytest.warns(UserWarning, match=r"dx\[T.c\]"):
        fit = regress("ill ~ x + dx", people, family="logistic")
    expected = smf.logit("ill ~ x + dx", people[people["dx"] != "c"]).fit(disp=0)
    assert rows(fit)["estimate"]["x"] == pytest.approx(expected.params["x"], abs=1e-5)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ agee", {}, "nearest are age"),
        ("x + age", {}, "one response"),
        ("y ~ x +", {}, "cannot be read"),
        ("y ~ x | dx", {}, "has parts"),
        ("y ~ log(x)", {"reliability": {"x": 0.7}}, "make it a column"),
        ("y ~ I(x ** 3)", {"reliability": {"x": 0.7}}, "squared"),
        ("y ~ log(x)", {}, "not a finite number"),
        ("y ~ x", {"reliability": 0.7}, "must name its variables"),
        ("y ~ x", {"reliability": {"z": 0.7}}, "no column"),
        ("y ~ x", {"reliability": {"x": 7}}, "at most 1"),
        ("y ~ x", {"noise_cov": {"x": 50}}, "exceeds"),
        ("y ~ dx", {"reliability": {"dx": 0.7}}, "category"),
        ("y ~ x", {"family": "logistic"}, "two values, unlike the response 'y'"),
        ("y ~ x", {"family": "poisson"}, "counts"),
        ("dx ~ x", {}, "two categories"),
    ],
)
def test_a_mistake_is_named_in_one_line(people, formula, options, message):
    with pytest.raises(ValueError, match=message) as error:
        regress(formula, people, **options)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "term",
    [
        "open('ran', 'w')",
        "{open('ran', 'w')}",
        "I(x.to_csv('ran'))",
        "np.save('ran', x)",
        "I([open('ran', 'w') for _ in x])",
        "bs(x, df=open('ran', 'w'))",
        "C(dx, (lambda: open('ran', 'w'))())",
        "I('`' + str(open('ran', 'w')) + '`')",
    ],
)
def test_a_formula_runs_no_other_code(people, tmp_path, monkeypatch, term):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=r"not allowed|backticks|cannot be read"):
        regress(f"y ~ {term}", people)
    assert not list(tmp_path.iterdir())


def test_names_and_values_stay_text(people):
    odd = people.rename(columns={"x": "<b>x (mm)"}).replace({"dx": {"b": "exit()"}})
    fit = regress("y ~ `<b>x (mm)` * dx + I(`<b>x (mm)` ** 2)", odd, reliability={"<b>x (mm)": 0.7})
    plain = regress("y ~ x * dx + I(x ** 2)", people, reliability={"x": 0.7})
    assert_allclose(sorted(rows(fit)["estimate"]), sorted(rows(plain)["estimate"]))
    assert "<b>" not in fit._repr_html_()
    assert "taken as normal" in repr(fit)


def test_new_rows_are_coded_as_the_fitted_ones(people):
    fit = regress("y ~ bs(age, df=4) + dx + center(w)", people)
    new = people[10:13].assign(dx=[*people["dx"][10:12], None])
    assert_allclose(fit.predict(new), [*fit.predict(people)[10:12], np.nan])
    with pytest.raises(ValueError, match="cannot be computed"):
        fit.predict(new.assign(dx="z"))
