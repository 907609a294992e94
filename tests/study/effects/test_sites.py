"""Sites, within which people are compared, and groups, which are clusters."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

from eivfit import CorrectedLinearRegression


def grouped(rng, groups, size, within=1, between=1):
    """The slope is `within` in each group, and `between` adds to that of the groups' means."""
    site = np.repeat(np.arange(groups), size)
    level = rng.normal(size=groups)[site]
    x = level + rng.normal(size=len(site))
    y = within * x + between * level + rng.normal(size=len(site))
    return pd.DataFrame({"x": x, "y": y, "site": site})


def test_each_person_at_a_site_is_an_observation(rng, fit, effect):
    table = grouped(rng, 6, 50)
    row, peer = (
        effect(fit(table, sites="site")),
        smf.ols("y ~ x + C(site)", table).fit("pinv", "HC2"),
    )
    assert_allclose([row.estimate, row.stderr], [peer.params["x"], peer.bse["x"]])
    assert row.df > 50


def test_with_groups_too_each_site_is_one(rng, fit, effect):
    table = grouped(rng, 6, 50)
    new_sites = effect(fit(table, sites="site", groups="site"))
    assert new_sites.estimate == pytest.approx(effect(fit(table, sites="site")).estimate)
    assert 4 < new_sites.df <= 5


@pytest.mark.parametrize("size", [9, 10, 50])
def test_large_groups_alone_are_asked_about_and_each_answer_holds(rng, fit, effect, size):
    table = grouped(rng, 200, size)
    with pytest.raises(ValueError, match=r"give sites site in place of groups.*add sites none"):
        fit(table, groups="site")
    assert effect(fit(table, sites="site")).estimate == pytest.approx(1, abs=0.08)
    pooled = effect(fit(table, groups="site", sites="none"))
    model = CorrectedLinearRegression().fit(table[["x"]], table["y"], groups=table["site"])
    assert pooled.estimate == pytest.approx(np.polyfit(table["x"], table["y"], 1)[0])
    assert_allclose([pooled.lower, pooled.upper], np.ravel(model.conf_int()))


def test_uneven_clusters_get_cr2_and_its_degrees_of_freedom(rng, fit, effect):
    """A covariate that is the same within each group leaves nothing to ask."""
    group = np.repeat(np.arange(8), [5, 5, 10, 10, 20, 20, 40, 90])
    design, y = np.c_[group % 2, np.ones(200)], rng.normal(size=200) + rng.normal(size=8)[group]
    pulls = np.linalg.pinv(design)
    residual_maker, parts = np.eye(200) - design @ pulls, []
    for own in np.arange(8)[:, None] == group:
        values, axes = np.linalg.eigh(residual_maker[np.ix_(own, own)])
        parts.append(pulls[0, own] @ (axes / np.sqrt(values)) @ axes.T @ residual_maker[own])
    gram = np.array(parts) @ np.array(parts).T
    row = effect(fit({"x": group % 2, "y": y, "school": group}, groups="school"))
    assert row.stderr == pytest.approx(np.linalg.norm(np.array(parts) @ y))
    assert row.df == pytest.approx(np.trace(gram) ** 2 / np.sum(gram**2))


def test_twins_who_are_nearly_alike_keep_their_effect(rng, fit, effect):
    pair = np.arange(600) // 2
    shared, own = rng.normal(size=(2, 300))[:, pair], rng.normal(size=(3, 600))
    x = 0.95 * shared[0] + 0.3 * own[0]
    table = {"x": x + 0.65 * own[1], "y": 0.4 * x + 0.6 * (shared[1] + own[2]), "family": pair}
    row = effect(fit(table, groups="family", noise_variance=0.65**2))
    assert row.lower < 0.4 < row.upper
    assert row.p < 1e-6


def test_the_effect_and_the_shrunk_model_are_both_within_sites(rng, fit, effect):
    table = grouped(rng, 20, 100, between=-3)
    table["x"] += 0.5 * rng.normal(size=2000)
    study = fit(table, sites="site", noise_variance=0.25, folds=2)
    assert effect(study).estimate == pytest.approx(1, abs=0.1)
    assert study.coefficients.loc["x", "y"] == pytest.approx(1, abs=0.1)


def test_an_association_only_between_sites_is_kept_apart(rng, fit, effect):
    table = grouped(rng, 20, 30, within=0)
    study, means = fit(table, sites="site"), table.groupby("site").mean()
    assert effect(study).estimate == pytest.approx(0, abs=0.13)
    assert study.between["estimate"].item() == pytest.approx(np.polyfit(*means.T.to_numpy(), 1)[0])
    assert study.between.n_found == 1


@pytest.mark.parametrize("spread", [0, 0.4])
def test_slopes_that_differ_between_sites_are_noticed(rng, fit, spread):
    table = grouped(rng, 6, 150)
    table["y"] += spread * (table["site"] % 2) * table["x"]
    ((_, p),) = fit(table, sites="site").checks.by_site
    assert (p < 0.01) == bool(spread)
