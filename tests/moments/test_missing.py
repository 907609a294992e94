import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import multigammaln
from sklearn.exceptions import ConvergenceWarning

from eivfit import CorrectedLowRank, CorrectedLowRankCV
from eivfit.moments.missing.conditioning import GaussianModel, IncompleteRows, RowNoise
from eivfit.moments.missing.em import complete_wide
from eivfit.moments.missing.fixed_point import fixed_point
from eivfit.moments.shrinkage import shrink_spectrum


def test_the_e_step_is_gaussian_conditioning(draw):
    data = draw(40, 5, missing=0.4)
    data.Z[0] = np.nan
    model = GaussianModel(np.linalg.inv(data.cov))
    (filled,), spread, _ = IncompleteRows(data.Z).expect(model, lambda rows, values: [values])
    expected = np.zeros((5, 5))
    for row, found in zip(data.Z, filled, strict=True):
        seen = ~np.isnan(row)
        gain = data.cov[:, seen] @ np.linalg.inv(data.cov[np.ix_(seen, seen)])
        assert_allclose(found, gain @ row[seen], atol=1e-12)
        expected += (data.cov - gain @ data.cov[seen]) / 40
    assert_allclose(spread / 40, expected, atol=1e-12)


@pytest.mark.parametrize("n", [20, 200])
def test_shrinkage_maximises_the_marginal_likelihood(draw, n):
    X = draw(n, 30, ar=0.4).X
    values = np.linalg.eigvalsh(X.T @ X / n)

    def evidence(share):
        rows = n * share / (1 - share)
        freedom, scale = rows + 31, rows * values.mean()
        gammas = multigammaln((freedom + n) / 2, 30) - multigammaln(freedom / 2, 30)
        return (
            gammas
            + 15 * freedom * np.log(scale)
            - (freedom + n) / 2 * np.log(scale + n * values).sum()
        )

    best = max(np.linspace(0.01, 0.99, 99), key=evidence)
    shrunk, rest = shrink_spectrum(values[-n:], n, 30)
    assert rest / values.mean() == pytest.approx(best, abs=0.06)
    assert shrunk.sum() + (30 - len(shrunk)) * rest == pytest.approx(values.sum())


def test_em_beats_the_papers_moments_and_mean_filling_on_correlated_columns(draw):
    data = draw(400, 15, 10, ar=0.9, missing=0.3, sd=0.3)
    em = data.error(CorrectedLowRankCV().fit(data.Z, data.Y))
    assert em < data.error(CorrectedLowRankCV(missing="moments").fit(data.Z, data.Y)) / 2
    assert em < data.error(CorrectedLowRankCV().fit(np.nan_to_num(data.Z), data.Y)) / 4


@pytest.mark.parametrize("missing", ["em", "moments"])
def test_uneven_rates_blocks_and_gaps_in_y_are_consistent(draw, rng, missing):
    data = draw(8000, 6, 4)
    data.Z[rng.random(data.Z.shape) < np.linspace(0, 0.5, 6)] = np.nan
    data.Z[:2000, :3] = np.nan
    data.Y[rng.random(data.Y.shape) < 0.3] = np.nan
    model = CorrectedLowRank(0.005, missing=missing).fit(data.Z + 5, data.Y)
    assert data.error(model) < 0.005


def test_em_is_right_when_gaps_depend_on_what_was_seen(draw):
    data = draw(4000, 3, 2, ar=0.7)
    data.Z[data.Y[:, 0] > 0, 1] = np.nan
    data.Y[data.X[:, 0] > 0.5, 1] = np.nan
    model = CorrectedLowRank(0).fit(data.Z, data.Y)
    assert data.error(model) < 0.002
    assert_allclose(model.intercept_, 0, atol=0.05)


def test_many_responses_inform_the_gaps_through_their_leading_directions(draw):
    data = draw(150, 6, 400, ar=0, missing=0.3)
    em = data.error(CorrectedLowRankCV().fit(data.Z, data.Y))
    assert em < data.error(CorrectedLowRankCV().fit(np.nan_to_num(data.Z), data.Y)) * 0.7


def test_a_wide_table_is_filled_from_similar_rows(rng):
    table = rng.normal(size=(20, 2)) @ rng.normal(size=(2, 600)) + 0.1 * rng.normal(size=(20, 600))
    gaps = rng.random(table.shape) < 0.1
    mean = np.nanmean(np.where(gaps, np.nan, table), axis=0)
    filled = complete_wide(np.where(gaps, np.nan, table - mean)) + mean
    assert_allclose(filled[~gaps], table[~gaps])
    assert np.std((filled - table)[gaps]) < 0.15


def test_a_map_with_no_fixed_point_warns():
    with pytest.warns(ConvergenceWarning, match="EM stopped") as caught:
        fixed_point(lambda state: (state + 1, None), np.zeros(2), 1e-3)
    assert caught[0].filename == __file__


def test_the_unseen_noise_is_what_filling_takes_from_each_rows_excess(draw, rng):
    data, noise, excess = draw(30, 5, missing=0.3), np.cov(rng.normal(size=(5, 9))), rng.random(30)
    model = GaussianModel(np.linalg.inv(data.cov), noise=RowNoise(noise, excess))
    expected = np.zeros((5, 5))
    for seen, amount in zip(~np.isnan(data.Z), excess, strict=True):
        fill = np.zeros((5, 5))
        fill[:, seen] = data.cov[:, seen] @ np.linalg.inv(data.cov[np.ix_(seen, seen)])
        expected += amount * (noise - fill @ noise @ fill.T)
    found = IncompleteRows(data.Z).expect(model, lambda rows, values: 0)
    assert_allclose(found.unseen_noise, expected, atol=1e-10)
