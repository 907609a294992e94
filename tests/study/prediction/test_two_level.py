import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import norm
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from eivfit.arrays import has_two_levels
from eivfit.study.prediction.two_level import discrimination, fit_logistic


def test_two_levels_are_found_whatever_their_codes():
    values = np.array([[0, 1, 1, 5], [1, 2, 2, 5], [np.nan, 2, 3, 5]])
    assert has_two_levels(values).tolist() == [True, True, False, False]


def test_scores_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    y = 1.0 + (rng.random(200) < 0.3)
    scores = (0.5 * y + rng.normal(0.6, 0.4, 200)).round(1)  # with ties
    found = discrimination(y, scores, np.arange(200))
    assert found.auc == pytest.approx(roc_auc_score(y, scores))
    assert found.balanced_accuracy == pytest.approx(
        balanced_accuracy_score(y == 2, scores > y.mean())
    )


def test_the_interval_covers_the_true_auc_when_everyone_is_there_twice():
    rng = np.random.default_rng(1)
    y, twins = np.repeat(np.arange(80) % 2.0, 2), np.repeat(np.arange(80), 2)
    draws = [discrimination(y, y + rng.normal(size=80)[twins], twins) for _ in range(300)]
    truth = norm.cdf(0.5**0.5)
    assert 0.92 < np.mean([draw.auc_low < truth < draw.auc_high for draw in draws]) < 0.985


def test_probabilities_are_the_true_ones_and_other_responses_are_left_alone():
    rng = np.random.default_rng(2)
    patient = rng.random(50_000) < 0.25
    scores = patient + rng.normal(size=len(patient))
    y = np.c_[scores, 1 + patient]
    predictions = np.c_[scores, scores]
    bounded = fit_logistic(y, predictions, [1]).bounded(predictions)
    assert_allclose(bounded[:, 0], scores)
    assert_allclose(bounded[:, 1] - 1, expit(np.log(1 / 3) + scores - 0.5), atol=0.02)


@pytest.mark.parametrize(("sign", "expected"), [(1, [0, 0, 0, 1]), (-1, [0.25] * 4)])
def test_perfect_and_reversed_predictions(sign, expected):
    y = np.array([[0.0], [0], [0], [1]])
    assert_allclose(fit_logistic(y, sign * y, [0]).probabilities(sign * y)[:, 0], expected)
