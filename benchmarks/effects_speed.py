"""The effects' speed beside their peers, which correct nothing. pyfixest is used if it is there.

./run python -m benchmarks.effects_speed [--only WORD]
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from importlib.util import find_spec

import nibabel
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from nilearn.maskers import NiftiMasker
from nilearn.mass_univariate import permuted_ols
from scipy import ndimage
from scipy.special import expit
from threadpoolctl import threadpool_limits

from benchmarks.families import ERROR, simex
from benchmarks.timing import best_seconds, duration
from eivfit import CorrectedLinearRegression, CorrectedLogisticRegression, regress
from eivfit.inference.design import Design
from eivfit.inference.error_model import ErrorModel
from eivfit.inference.families import FAMILIES
from eivfit.inference.model_matrix import ModelMatrix
from eivfit.inference.permutation import Clustering, permutation_test
from eivfit.inference.reduced import standardised
from eivfit.inference.regression import Regression
from eivfit.io.neighbours import Neighbours

type Job = tuple[str, Callable[[], object], str, Callable[[], object], float]  # the peer's share
rng = np.random.default_rng(0)


def formulas() -> Iterator[Job]:
    for n in (20_000, 200_000):
        data = pd.DataFrame(rng.normal(size=(n, 6)), columns=[*"yxabcd"])
        data = data.assign(dx=rng.choice([*"pqr"], n), site=rng.choice([*"abcdefghij"], n))
        data["family"], model = np.arange(n) // 2, "y ~ x * dx + a + b + c + d"

        def ours(text: str = model, data: pd.DataFrame = data, **options: str) -> object:
            return regress(text, data, reliability={"x": 0.8}, **options).summary()

        def statsmodels(data: pd.DataFrame = data, model: str = model) -> object:
            return smf.ols(model, data).fit(cov_type="HC2").summary2()

        yield f"`regress`, {n:,} rows", ours, "statsmodels, HC2", statsmodels, 1
        if find_spec("pyfixest"):
            from pyfixest import feols

            def pyfixest(data: pd.DataFrame = data, model: str = model) -> object:
                return feols(f"{model} | site", data, vcov={"CRV1": "family"}).tidy()

            clustered = lambda ours=ours, model=model: ours(f"{model} + site", groups="family")  # noqa: E731
            yield "the same, with sites and families", clustered, "pyfixest, CR1", pyfixest, 1


def classes() -> Iterator[Job]:
    for n, d in ((2000, 20), (20_000, 50)):
        X, y = rng.normal(size=(n, d)), rng.normal(size=n)
        yield (
            f"`CorrectedLinearRegression`, {n:,} × {d}",
            lambda X=X, y=y: CorrectedLinearRegression(noise_cov=0.2).fit(X, y).conf_int(),
            "statsmodels, HC2",
            lambda X=X, y=y: sm.OLS(y, sm.add_constant(X)).fit(cov_type="HC2").conf_int(),
            1,
        )


def logistic() -> Iterator[Job]:
    X, confounds = rng.normal(size=(500, 20_000)), rng.normal(size=(500, 2))
    y = 1.0 * (rng.random(500) < expit(X[:, 0]))

    def marginal() -> object:
        errors = ErrorModel(np.ones(500), reliability=np.full(20_000, 0.7))
        regression = Regression.of(
            X, y[:, None], Design.of(500, confounds), errors, FAMILIES["logistic"]
        )
        models = ModelMatrix(np.arange(20_000)[:, None])
        return list(regression.map(lambda *parts: parts[2].effects.interval(), models))

    def loop() -> object:
        tables = (np.c_[x, confounds, np.ones(500)] for x in X.T[:1000])
        return [sm.Logit(y, table).fit(disp=0).conf_int() for table in tables]

    yield "20,000 marginal odds ratios, 500 rows", marginal, "`Logit` in a loop", loop, 1 / 20
    Z = rng.normal(size=(2000, 5)) * np.sqrt(1 + ERROR)
    event = 1.0 * (rng.random(2000) < expit(Z[:, 0]))
    one = lambda: CorrectedLogisticRegression(noise_cov=ERROR).fit(Z, event).conf_int()  # noqa: E731
    yield (
        "one logistic model, 2,000 × 5",
        one,
        "SIMEX, 100 draws a level",
        lambda: simex(Z, event, rng),
        1,
    )


def permutations() -> Iterator[Job]:
    shape, n = (30, 36, 30), 200
    Y = ndimage.gaussian_filter(rng.normal(size=(n, *shape)), (0, 1.5, 1.5, 1.5)).reshape(n, -1)
    x, confounds, voxels = (
        rng.normal(size=(n, 1)),
        rng.normal(size=(n, 3)),
        np.arange(Y.shape[1]).reshape(shape),
    )
    before = [
        np.where(np.indices(shape)[a], np.roll(voxels, 1, a), voxels + voxels.size)
        for a in range(3)
    ]
    faces = Neighbours.of(
        np.array([3 * v.ravel() + a for a in range(3) for v in (voxels, before[a])]).T
    )
    masker = NiftiMasker(nibabel.Nifti1Image(np.ones(shape, np.int8), np.eye(4))).fit()

    def ours(clustering: Clustering | None = None) -> object:
        model, design = (
            CorrectedLinearRegression().fit(np.c_[x, confounds], Y),
            Design.of(n, confounds),
        )
        tables = standardised(x, design), standardised(Y, design)
        p, positive = model.pvalues_.T[:1], model.coef_.T[:1] > 0
        return permutation_test(*tables, design, p, positive, 999, 0, clustering, diffuse=False)

    def nilearn(**options: object) -> object:
        return permuted_ols(x, Y, confounds, n_perm=999, random_state=0, verbose=0, **options)

    yield f"family-wise p, {n} × {Y.shape[1]:,} voxels", ours, "`permuted_ols`", nilearn, 1
    by_mass = lambda: ours(Clustering(faces.clusters, 1, 0.001))  # noqa: E731
    yield (
        "the same, by cluster mass",
        by_mass,
        "`permuted_ols`",
        lambda: nilearn(masker=masker, threshold=0.001),
        1,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="")
    only = parser.parse_args().only
    warnings.simplefilter("ignore")
    print("| job | time | peer | its time | speed-up |\n|---|---|---|---|---|")
    with threadpool_limits(1):
        for jobs in (formulas, classes, logistic, permutations):
            for job, ours, peer, theirs, share in jobs() if only in jobs.__name__ else ():
                mine, other = best_seconds(ours, theirs)
                cells = job, duration(mine), peer, duration(other := other / share)
                print(f"| {' | '.join(cells)} | {other / mine:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
