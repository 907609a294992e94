"""With many people, a study's default fit is the true one, whatever stands in the way."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eivfit import fit_study

THETA = np.array([[1, 0.3], [0.5, -1], [0, 0.5]])
MARGINAL = (0.7 * np.eye(3) + 0.3) @ THETA
ERROR = 0.5  # one scan's variance. A covariate's is 1, after confounds

KINDS = {
    "missing": ["none", "at random", "x by y", "y by x", "x by age"],
    "noise": ["variance", "reliability", "scale", "sites differ", "sessions", "many scans"],
    "confounds": [[], ["age"], ["age", "site"]],
    "groups": [None, "site", "family"],
    "sorted by": ["site", "u", "age"],
}


def designs(count):
    """Each kind about equally often, in combinations drawn from a fixed seed."""
    rng = np.random.default_rng(0)
    columns = [rng.permutation(count) % len(kinds) for kinds in KINDS.values()]
    for row in zip(*columns, strict=True):
        design = {name: KINDS[name][k] for name, k in zip(KINDS, row, strict=True)}
        if design["noise"] == "sites differ" and design["missing"] in ("x by y", "y by x"):
            design["noise"] = "scale"  # to fill such values takes each row's error: a stated limit
        yield pytest.param(design, id=", ".join(map(str, design.values())))


def draw(rng, n, design):
    """The arguments of fit_study."""
    noise, confounds = design["noise"], design["confounds"]
    site, age = np.arange(n) // 3 % 10, rng.normal(size=n)
    x = np.sqrt(0.7) * rng.normal(size=(n, 3)) + np.sqrt(0.3) * rng.normal(size=(n, 1))
    y = rng.normal(size=(n, 2))
    if "age" in confounds:
        x, y = x + age[:, None], y - age[:, None]
    if "site" in confounds or design["groups"] == "site":
        x += rng.normal(size=(10, 3))[site]
    if "site" in confounds:
        y += rng.normal(size=(10, 2))[site]
    people = pd.DataFrame(y + x @ THETA, columns=[*"uv"]).assign(
        age=age, site=[f"S{k}" for k in site], family=np.arange(n) // 3, scale=1.0
    )
    if noise in ("scale", "sites differ"):
        people["scale"] = np.where(site < 2, 4, 0.25)

    scans = {"sessions": rng.choice([1, 2], n), "many scans": rng.choice([1, 8], n)}
    counts = scans.get(noise, np.ones(n, dtype=int))
    person = np.repeat(np.arange(n), counts)
    session = np.arange(len(person)) - np.repeat(counts.cumsum() - counts, counts)
    if noise == "sessions":  # some were seen only at the retest, which reads higher
        session = np.where((counts == 1) & (np.arange(n) % 2 == 0), 1, 0)[person] + session
    errors = np.sqrt(ERROR * people["scale"].to_numpy())[person, None]
    z = x[person] + errors * rng.normal(size=(len(person), 3)) + 1.5 * (session == 1)[:, None]

    def high(values):
        return np.asarray(values > np.quantile(values, 0.6))

    match design["missing"]:
        case "at random":
            z[:, :2][rng.uniform(size=(len(z), 2)) < 0.3] = np.nan
        case "x by y":
            z[high(people["u"])[person], 0] = np.nan
        case "x by age":
            z[high(age)[person], 0] = np.nan
        case "y by x":
            aligned = z[:, 0] - 1.5 * (session == 1)
            people.loc[high(np.bincount(person, aligned) / counts), "u"] = np.nan

    # People are put in the order of their IDs.
    ids = people[design["sorted by"]].rank(method="first", na_option="top").astype(int)
    people.index = pd.Index([f"sub-{k:06}" for k in ids], name="participant_id")
    X = pd.DataFrame(z, people.index[person], [*"abc"])
    options = {
        "variance": {"noise_variance": ERROR},
        "sites differ": {"noise_variance": ERROR},
        "scale": {"noise_variance": ERROR, "noise_scale": "scale"},
        "reliability": {
            "reliability": 1 / (1 + ERROR),
            "error_correlation": 0,
            "reliability_of": "adjusted",
        },
    }.get(noise, {"scan": "visit"})
    if "scan" in options:
        X["visit"] = np.array(["test", "retest", *"cdefgh"])[session]
    options |= {"confounds": confounds, "groups": design["groups"], "folds": 2}
    if design["groups"] == "site":
        options["sites"] = "site"
    if confounds or design["groups"] or noise == "scale":
        options["participants"] = people.drop(columns=[*"uv"])
    return X, people[[*"uv"]], options


@pytest.mark.slow
@pytest.mark.parametrize("design", list(designs(18)))
def test_effects_and_coefficients_are_within_sampling_error_of_the_truth(rng, design):
    """A coefficient's standard error is at most 0.025 here, and that of their common size 0.015."""
    X, Y, options = draw(rng, 10_000, design)
    study = fit_study(X, Y, **options)
    assert_allclose(study.coefficients, THETA, atol=0.1)
    assert common_size(study.coefficients, THETA) == pytest.approx(1, abs=0.05)
    for kind, truth in [("joint", THETA), ("marginal", MARGINAL)]:
        effects = study.effects.query(f"kind == {kind!r}")
        assert ((effects["estimate"] - truth.ravel()).abs() < 4 * effects["stderr"]).all()
        assert common_size(effects["estimate"], truth) == pytest.approx(1, abs=0.05)


def common_size(found, truth):
    return np.vdot(found, truth) / np.vdot(truth, truth)


def with_a_noisy_site_that_lacks_a_covariate(rng, n, shift, **options):
    site = np.arange(n) % 3 == 0
    x = rng.normal(size=(n, 2)) + rng.normal(size=(n, 1)) + shift * site[:, None]
    scale = np.where(site, 2.0, 0.5)
    X = x + np.sqrt(0.2 * scale)[:, None] * rng.normal(size=x.shape)
    X[site, 0] = np.nan
    options |= {"participants": pd.DataFrame({"scale": scale}), "noise_scale": "scale"}
    return fit_study(X, x.sum(axis=1) + rng.normal(size=n), noise_variance=0.2, **options)


def test_a_noisy_site_with_its_own_mean_may_lack_a_covariate(rng):
    study = with_a_noisy_site_that_lacks_a_covariate(rng, 6000, shift=2, folds=2)
    assert_allclose(study.coefficients, 1, atol=0.06)


@pytest.mark.slow
def test_effects_are_unbiased_when_the_noisy_site_lacks_a_covariate(rng):
    study = with_a_noisy_site_that_lacks_a_covariate(rng, 60_000, shift=0, permutations=19)
    assert_allclose(study.effects.query("kind == 'joint'")["estimate"], 1, atol=0.02)


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_a_reliability_alone_beats_no_correction_however_the_errors_correlate(rng, correlation):
    def correlated(r):
        return np.sqrt(1 - r) * rng.normal(size=(3000, 10)) + np.sqrt(r) * rng.normal(
            size=(3000, 1)
        )

    x, theta = correlated(0.6), rng.normal(size=(10, 2))
    X, Y = x + 0.5 * correlated(correlation), x @ theta + rng.normal(size=(3000, 2))
    cautious, told = (
        fit_study(X, Y, reliability=0.8, error_correlation=r, folds=2).prediction
        for r in (None, correlation)
    )

    def error(coefficients):
        return np.mean((x @ (coefficients - theta)) ** 2) / np.mean((x @ theta) ** 2)

    found = cautious.model.effect.coefficients
    assert error(found) < 0.6 * error(cautious.uncorrected)
    assert error(told.model.effect.coefficients) < 0.01
    assert np.array_equal(cautious.classical, told.model.effect.coefficients) == (correlation == 0)
    assert f"by {cautious.classical_distance:.0%} of their size" in cautious.notes[0]


def test_a_reliability_is_within_sites_but_not_within_families(rng):
    site = np.arange(600) // 20
    x = pd.Series(rng.normal(size=600) + 2 * rng.normal(size=30)[site], name="a")
    y = pd.Series(x + rng.normal(size=600), name="u")
    within = x.groupby(site).var().mean()
    about = pd.DataFrame({"sites": site, "groups": np.arange(600) // 4})
    for option, variance in [("sites", within), ("groups", x.var())]:
        study = fit_study(x, y, participants=about, reliability=0.8, folds=2, **{option: option})
        assert_allclose(study.reliabilities["error_sd"] ** 2, 0.2 * variance)
        assert_allclose(study.prediction.prepared.noise.covariance.variances, 0.2 * variance)


@pytest.mark.parametrize("labels", ["sessions", "dates"])
def test_a_retests_offset_is_not_taken_for_error(rng, labels):
    person, second = np.repeat(np.arange(400), 2), np.arange(800) % 2
    truth = rng.normal(size=400)
    visit = np.array(["pre", "post"])[second] if labels == "sessions" else 20_000 + np.arange(800)
    measured = truth[person] + 0.5 * rng.normal(size=800) + 3 * second
    X = pd.DataFrame({"a": measured, "visit": visit}, [f"sub-{k}" for k in person])
    Y = pd.DataFrame({"u": truth + rng.normal(size=400)}, X.index[::2])
    study = fit_study(X[1:] if labels == "sessions" else X, Y, scan="visit", folds=2)
    assert_allclose(study.reliabilities["error_sd"] ** 2, 0.25, atol=0.05)
    assert_allclose(study.prediction.prepared.noise.covariance.variances, 0.25, atol=0.05)
