"""What holds for any mix of options, however small or degenerate the data."""

import numpy as np
import pytest

from eivfit.inference import (
    Design,
    Errors,
    find_components,
    influence,
    joint_effects,
    marginal_effects,
    permutation_test,
)


def any_study(rng):
    n, d1, d2 = rng.choice([4, 12, 40, 150]), rng.choice([1, 2, 6]), rng.choice([1, 3, 25])

    def maybe(value):
        return value if rng.random() < 0.4 else None

    X = rng.normal(size=(n, d1))
    Y = X[:, :1] + rng.normal(size=(n, d2))
    for table in (X, Y):
        table[:, -1] = rng.choice(
            [table[:, -1], np.full(n, 0.1), table[:, 0] > 1], p=[0.7, 0.1, 0.2]
        )
        table[rng.random(table.shape) < rng.choice([0, 0, 0.03, 0.3])] = np.nan
    design = Design.of(
        n,
        maybe(rng.normal(size=(n, 2))),
        maybe(rng.integers(rng.choice([2, 50]), size=n)),
        maybe(rng.integers(rng.choice([1, 3, 20]), size=n)),
        maybe(rng.choice([0, 0.5, 2], n)),
        maybe(rng.uniform(0.1, 3, n)),
    )
    differences, y_differences = (0.2 * rng.normal(size=(8, d)) for d in (d1, d2))
    errors = [
        Errors(),
        Errors(rng.choice([0, 0.3, 1], d1), maybe(np.full((d1, d2), 0.05))),
        Errors(reliability=rng.choice([0.3, 0.9, 1], d1), correlation=maybe(0.4)),
        Errors(differences=differences, y_differences=maybe(y_differences), freedom=8),
    ]
    return X.astype(rng.choice([np.float32, np.float64])), Y, design, errors[rng.integers(4)]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", range(25))
def test_results_are_coherent(seed):
    X, Y, design, errors = any_study(np.random.default_rng(seed))
    for kind in (joint_effects, marginal_effects):
        effects = kind(X, Y, design, errors)
        (lower, upper), p, found = effects.interval(), effects.pvalues, effects.identified
        assert np.all((p >= 0) & (p <= 1))
        assert np.array_equal(found, np.isfinite(lower) & np.isfinite(upper))
        assert np.all(((lower <= effects.estimate) & (effects.estimate <= upper))[found])
        assert np.array_equal((p < 0.05)[found], ((lower > 0) | (upper < 0))[found])
        assert found.all() == (not effects.messages)
    assert np.isfinite(influence(X, Y[:, 0], design, errors, 0)).all()
    test = permutation_test(X, Y, design, effects.pvalues, 19)
    assert np.all((p <= test.familywise) & (test.familywise <= 1))
    assert 0.05 <= test.overall <= 1
    loadings = find_components(X, Y, design, 1, 19).x
    assert np.all((loadings.lower <= loadings.estimate) & (loadings.estimate <= loadings.upper))
