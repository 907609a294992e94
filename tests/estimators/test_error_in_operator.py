"""The two classes as scikit-learn estimators, on awkward input and on bad input."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from eivfit import ErrorInOperator, ErrorInOperatorCV

MODELS = [ErrorInOperator(), ErrorInOperatorCV(), ErrorInOperatorCV(cv=3)]
every_model = pytest.mark.parametrize("model", MODELS, ids=repr)
tall_and_wide = pytest.mark.parametrize("shape", [(30, 5), (15, 20)], ids=["tall", "wide"])

pytestmark = pytest.mark.filterwarnings("ignore:The best of")  # the grids here are arbitrary


def data(rng, shape=(30, 5)):
    X = rng.normal(size=shape) + rng.normal(size=(shape[0], 1))
    return X, X @ rng.normal(size=shape[1]) + rng.normal(size=shape[0])


def fitted(model, X, y):
    return clone(model).fit(X, y)


@parametrize_with_checks([ErrorInOperator(), ErrorInOperator(mu=1.0), ErrorInOperatorCV()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_finite_mu_fits_each_target_as_the_plug_in_at_its_own_penalty(rng):
    X, y = data(rng)
    Y = np.c_[y, 10 * rng.normal(size=len(y))]
    joint = ErrorInOperator(0.1, mu=0.5).fit(X, Y)
    assert len(set(joint.effective_alpha_)) == 2
    for target, coef, alpha in zip(Y.T, joint.coef_, joint.effective_alpha_, strict=True):
        assert_allclose(ErrorInOperator(0.1, mu=0.5).fit(X, target).coef_, coef)
        assert_allclose(ErrorInOperator(alpha).fit(X, target).coef_, coef)


@pytest.mark.parametrize("shape", [(200, 20), (60, 300)])
def test_default_tuning_predicts_as_well_as_tuned_ridge(rng, shape):
    X, y = data(rng, (shape[0] + 1000, shape[1]))
    models = ErrorInOperatorCV(), RidgeCV(np.logspace(-3, 5, 30))
    ours, peer = (
        np.mean((m.fit(X[1000:], y[1000:]).predict(X[:1000]) - y[:1000]) ** 2) for m in models
    )
    assert ours < 1.1 * peer


def test_pipelines_data_frames_and_pickles(rng):
    X, y = data(rng)
    frame, series = pd.DataFrame(X, columns=list("abcde")), pd.Series(y)
    pipeline = make_pipeline(StandardScaler(), ErrorInOperatorCV()).set_output(transform="pandas")
    restored = pickle.loads(pickle.dumps(pipeline.fit(frame, series)))
    assert list(restored[-1].feature_names_in_) == list("abcde")
    assert_allclose(restored.predict(frame), fitted(pipeline, X, y).predict(X))


@every_model
@tall_and_wide
def test_constant_and_duplicate_columns(rng, model, shape):
    X, y = data(rng, shape)
    padded = fitted(model, np.insert(X, 2, 14.62, axis=1), y)
    assert padded.coef_[2] == 0
    assert_allclose(np.delete(padded.coef_, 2), fitted(model, X, y).coef_, rtol=1e-6)
    doubled = fitted(model, np.c_[X, X[:, 0]], y)
    assert doubled.coef_[0] == pytest.approx(doubled.coef_[-1], rel=1e-6)


@every_model
@pytest.mark.parametrize("d", [5, 40])
def test_degenerate_but_valid_problems(rng, model, d):
    X, y = data(rng, (30, d))
    assert not fitted(model, X, np.zeros(30)).coef_.any()
    assert_array_equal(fitted(model, X, np.full(30, 14.62)).predict(X), 14.62)
    assert_allclose(fitted(model, np.full_like(X, 14.62), y).predict(X), y.mean())
    assert fitted(model, X[:, :1], 2 * X[:, 0]).coef_ == pytest.approx([2], rel=0.01)
    assert fitted(model, X, y[:, None]).predict(X).shape == (30, 1)


@every_model
@tall_and_wide
@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.uint8, bool])
def test_other_types_give_the_float64_result(rng, model, shape, dtype):
    X, y = ((np.abs(20 * a) - 9).clip(0, 250).astype(dtype) for a in data(rng, shape))
    expected = fitted(model, X.astype(float), y.astype(float)).predict(X.astype(float))
    assert_allclose(fitted(model, X, y).predict(X), expected, rtol=1e-12)


@every_model
@tall_and_wide
def test_a_huge_mean_costs_no_digits(rng, model, shape):
    X, y = data(rng, shape)
    far = X + 1e8
    assert_allclose(fitted(model, far, y).coef_, fitted(model, far - 1e8, y).coef_, rtol=1e-9)


@every_model
@tall_and_wide
@given(seed=st.integers(0, 10**6), x_power=st.integers(-9, 9), y_power=st.integers(-9, 9))
def test_units_origin_and_column_order_change_no_prediction(model, shape, seed, x_power, y_power):
    rng = np.random.default_rng(seed)
    X, y = data(rng, shape)
    moved = 10.0**x_power * (X[:, rng.permutation(shape[1])] + rng.normal(size=shape[1]))
    predicted = fitted(model, moved, 10.0**y_power * (y + 3)).predict(moved) / 10.0**y_power - 3
    assert_allclose(predicted, fitted(model, X, y).predict(X), atol=1e-6 * y.std())


@tall_and_wide
@given(seed=st.integers(0, 10**6), mu=st.sampled_from([0.01, 1.0, np.inf]))
def test_rotating_columns_and_shuffling_rows_rotates_the_coefficients(shape, seed, mu):
    rng = np.random.default_rng(seed)
    X, y = data(rng, shape)
    rotation, order = np.linalg.qr(rng.normal(size=(shape[1],) * 2)).Q, rng.permutation(len(y))
    for model in ErrorInOperator(0.01, mu=mu), ErrorInOperatorCV(np.logspace(-4, 2, 7)):
        turned = fitted(model, X[order] @ rotation, y[order])
        assert_allclose(rotation @ turned.coef_, fitted(model, X, y).coef_, atol=1e-8)


@every_model
def test_bad_data_is_refused_by_name(rng, model):
    X, y = data(rng)
    frame = pd.DataFrame(X, columns=list("abcde"))
    cases = {
        "X contains infinity in column 'c'": (frame.assign(c=np.r_[np.inf, X[1:, 2]]), y),
        "X contains NaN in column 'd'": (frame.assign(d=np.nan), y),
        "y contains NaN in column 'v'": (frame, pd.DataFrame({"u": y, "v": np.nan})),
        "indexes of X and y differ": (frame, pd.Series(y)[::-1]),
        "y has a spread of": (X, 1e90 * y),
        "inconsistent numbers of samples": (X, y[1:]),
        "column 'b': rescale": (frame.assign(b=1e90 * X[:, 1]), y),
    }
    for message, arguments in cases.items():
        with pytest.raises(ValueError, match=message):
            fitted(model, *arguments)
    with pytest.raises(ValueError, match="NaN in column 'a'"):
        fitted(model, frame, y).predict(frame.assign(a=np.nan))
    with pytest.raises(ValueError, match="indexes of X and y differ"):
        fitted(model, frame, y).score(frame, pd.Series(y)[::-1])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ErrorInOperator(0.0), "alpha must"),
        (ErrorInOperator("auto"), "alpha must"),
        (ErrorInOperator(mu=np.nan), "mu must"),
        (ErrorInOperator(1e200, mu=1.0), "alpha is too large"),
        (ErrorInOperator(mu=1e-200), "mu too small"),
        (ErrorInOperator(fit_intercept="no"), "fit_intercept must"),
        (ErrorInOperatorCV([1.0, -1.0]), "alphas must"),
        (ErrorInOperatorCV([]), "alphas must"),
        (ErrorInOperatorCV(cv=31), "n_splits=31 greater than the number of samples"),
        (ErrorInOperatorCV(cv=[]), "at least one split"),
    ],
)
def test_bad_options_are_refused_by_name(rng, model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*data(rng))


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@every_model
def test_a_wide_design_needs_no_square_of_its_columns(rng, model):
    X, y = data(rng, (20, 20_000))
    X.flags.writeable = y.flags.writeable = False
    assert peak_bytes(lambda: fitted(model, X, y)) < 3 * X.nbytes


@pytest.mark.parametrize("model", [ErrorInOperator(), ErrorInOperatorCV([1e-9, 1e-3, 1.0])])
def test_a_memory_mapped_design_is_read_in_blocks(rng, tmp_path, model):
    X, y = data(rng, (100_000, 40))
    np.save(tmp_path / "X.npy", X.astype(np.float32))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert peak_bytes(lambda: model.fit(mapped, y).predict(mapped)) < mapped.nbytes / 3
    assert_allclose(model.coef_, np.linalg.lstsq(X, y)[0], atol=1e-3)
