"""The real study: right-hemisphere diffusivity from the left's, and age from all tracts.

A case is one split of the people into training and test, the fits to everyone, or age prediction.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eivfit.arrays import Array
from eivfit.estimators.ensemble import CorrectedEnsembleCV
from eivfit.estimators.error_in_operator import ErrorInOperatorCV
from eivfit.estimators.low_rank import CorrectedLowRankCV
from eivfit.papers.contract import BaseExperiment, Data
from eivfit.papers.figures.tractometry.effects import twin_effects
from eivfit.papers.figures.tractometry.table import age_features, hemispheres, profiles
from eivfit.papers.imputation import impute_iteratively, impute_means
from eivfit.papers.own import OwnEstimator
from eivfit.papers.simulate.corruptions import noise_ratio

# What each comparison's `gain` in R² is measured from. Its `change` is from the untouched data.
BASELINES = {"noise": "uncorrected", "removed": "mean imputation", "natural": "untouched"}
SCORES = ["r2", "gain", "change", "slope", "rank", "recovered"]

Scores = dict[str, float]  # by the name of the score


class Case(TypedDict):
    task: str
    replicate: NotRequired[int]


@dataclass(frozen=True)
class Experiment(BaseExperiment[Case]):
    stores_draws = True

    tractometry: pd.DataFrame
    reliabilities: list[float]
    missing_rates: list[float]
    assumed_reliability: float
    test_size: int
    age_stride: int
    replicates: int

    def cases(self) -> list[Case]:
        splits = [Case(task="split", replicate=split) for split in range(self.replicates)]
        return [*splits, {"task": "coefficients"}, {"task": "age"}]

    def draw(self, case: Case, rng: np.random.Generator) -> Data:
        X, Y = hemispheres(self.tractometry)
        complete = pd.concat([X, Y], axis=1).notna().all(axis=1).to_numpy()
        data: Data = {"age": self.tractometry["age"].to_numpy(float), "complete": complete}
        if case["task"] == "age":
            return data | {"X": age_features(self.tractometry).to_numpy()}
        twins = profiles(self.tractometry, "md:Right", 1)
        data |= {"X": X.to_numpy(), "Y": Y.to_numpy(), "twins": twins.to_numpy()}
        if case["task"] == "coefficients":
            return data | {
                "covariates": np.array(X.columns, str),
                "responses": np.array(Y.columns, str),
            }
        test, train = np.split(rng.permutation(np.flatnonzero(complete)), [self.test_size])
        # Every level of corruption scales or thresholds the same random numbers.
        shape = len(train), X.shape[1]
        noise, lots = rng.standard_normal(shape), rng.random(shape)
        return data | {"train": train, "test": test, "noise": noise, "lots": lots}

    def estimate(self, case: Case, data: Data) -> pd.DataFrame:
        tasks = {
            "split": self._score_split,
            "coefficients": self._fit_everyone,
            "age": self._predict_age,
        }
        return tasks[case["task"]](data)

    def estimate_own(self, case: Case, data: Data, own: OwnEstimator) -> pd.DataFrame:
        if case["task"] != "split":
            return pd.DataFrame()
        clean, rows = data["X"][data["test"]], []
        for part, level, Z, Y, variances in self._training_sets(data):
            noise_cov = None if variances is None else np.diag(variances)
            scores = _scores(data, own.predict(Z, impute_means(Y), noise_cov, clean))
            rows.append({"part": part, "level": level, "method": own.label} | scores)
        return pd.DataFrame(rows)

    def summarise(self, estimates: pd.DataFrame) -> pd.DataFrame:
        """The splits reduced to means, with `wins`, the share in which the gain is positive."""
        splits, draw = estimates[estimates["task"] == "split"], ["part", "level", "replicate"]
        for name, baseline in {"gain": splits.part.map(BASELINES), "change": "untouched"}.items():
            before = splits.assign(r2=splits.r2.where(splits.method == baseline)).groupby(draw).r2
            splits = splits.assign(**{name: splits.r2 - before.transform("first")})
        grouped = splits.assign(wins=splits["gain"] > 0).groupby(["part", "level", "method"])
        scores = (
            grouped[[*SCORES, "wins", "unbounded"]]
            .mean()
            .join(grouped[SCORES].sem().add_suffix("_se"))
        )
        others = estimates[estimates["task"] != "split"].drop(columns=["task", "replicate"])
        return pd.concat([scores.reset_index(), others], ignore_index=True)

    def _score_split(self, data: Data) -> pd.DataFrame:
        X, age, responses = data["X"], data["age"][:, None], _standardised(data)
        train, test = data["train"], data["test"]

        def low_rank(Z: Array, Y: Array, variances: Array | None = None) -> Scores:
            fitted = CorrectedLowRankCV(noise_cov=variances).fit(Z, Y)
            return _scores(data, fitted.predict_clean(X[test])) | {"rank": fitted.rank_}

        untouched, rows = low_rank(X[train], responses[train]), []
        for part, level, Z, Y, variances in self._training_sets(data):
            ensemble = CorrectedEnsembleCV(noise_cov=variances).fit(Z, Y)
            methods = {
                "untouched": untouched,
                "corrected": low_rank(Z, Y, variances),
                "ensemble": _scores(data, ensemble.predict_clean(X[test])),
            }
            if part == "noise":
                methods["uncorrected"] = low_rank(Z, Y)
            else:
                methods["mean imputation"] = low_rank(impute_means(Z), impute_means(Y))
            if part == "removed":
                methods["imputer"] = low_rank(impute_iteratively(Z), Y)
            if part == "natural":
                by_age = RidgeCV().fit(age[train], responses[train])
                methods["age alone"] = _scores(data, by_age.predict(age[test]))
            rows += [{"part": part, "level": level, "method": m} | methods[m] for m in methods]
        return pd.DataFrame([*rows, *self._recovery(data)])

    def _training_sets(self, data: Data) -> Iterator[tuple[str, float, Array, Array, Array | None]]:
        """Each comparison's part and level, its rows of X and Y, and its noise's variances."""
        X, Y, train = data["X"], _standardised(data), data["train"]
        for reliability, Z, variances in self._noisy(data):
            yield "noise", reliability, Z, Y[train], variances
        for rate in self.missing_rates:
            yield "removed", rate, np.where(data["lots"] < rate, np.nan, X[train]), Y[train], None
        everyone = np.concatenate([train, np.flatnonzero(~data["complete"])])
        yield "natural", 0, X[everyone], Y[everyone], None

    def _noisy(self, data: Data) -> Iterator[tuple[float, Array, Array]]:
        """Each reliability, the training rows with that much noise, and the noise's variances."""
        rows = data["X"][data["train"]]
        for reliability in self.reliabilities:
            variances = noise_ratio(reliability) * rows.var(axis=0)
            yield reliability, rows + np.sqrt(variances) * data["noise"], variances

    def _recovery(self, data: Data) -> Iterator[dict[str, object]]:
        """The twins' effects with noise added ÷ those without: the median over the tracts."""
        left, right, age = (data[key][data["train"]] for key in ("X", "twins", "age"))
        untouched = twin_effects(left, right, age, np.zeros(left.shape[1])).effect
        for reliability, Z, variances in self._noisy(data):
            effects = twin_effects(Z, right, age, variances)
            for method, column in {"linear": "effect", "uncorrected": "uncorrected"}.items():
                yield {
                    "part": "recovery",
                    "level": reliability,
                    "method": method,
                    "recovered": (effects[column] / untouched).median(),
                    "unbounded": np.isinf(effects.upper).mean() if method == "linear" else 0.0,
                }

    def _fit_everyone(self, data: Data) -> pd.DataFrame:
        """Standardised coefficients from all the people, and the twins' effects."""
        fitted = CorrectedLowRankCV().fit(data["X"], data["Y"])
        scale = np.nanstd(data["X"], axis=0)[:, None] / np.nanstd(data["Y"], axis=0)
        index = pd.MultiIndex.from_product(
            [data["covariates"].tolist(), data["responses"].tolist()],
            names=["covariate", "response"],
        )
        table = pd.DataFrame({"coefficient": (fitted.coef_.T * scale).ravel()}, index).reset_index()
        tables = [table.assign(part="coefficients", rank=fitted.rank_)]
        for reliability in 1, self.assumed_reliability:
            variances = (1 - reliability) * np.nanvar(data["X"], axis=0)
            effects = twin_effects(data["X"], data["twins"], data["age"], variances)
            where = {"part": "effects", "level": reliability, "covariate": data["covariates"]}
            tables.append(effects.drop(columns="uncorrected").assign(**where))
        return pd.concat(tables)

    def _predict_age(self, data: Data) -> pd.DataFrame:
        """Each person's age from a model imputed, scaled and tuned without them."""
        step = self.age_stride
        X, age, complete = data["X"][::step], data["age"][::step], data["complete"][::step]
        tables = []
        for method, regressor in (
            ("ridge", RidgeCV(np.logspace(-1, 5, 61))),
            ("plug-in", ErrorInOperatorCV()),
        ):
            pipeline = make_pipeline(SimpleImputer(), StandardScaler(), regressor)
            for target, forward, back in (
                ("age", np.asarray, np.asarray),
                ("log age", np.log, np.exp),
            ):
                predicted = back(cross_val_predict(pipeline, X, forward(age), cv=LeaveOneOut()))
                people = {"age": age, "predicted": predicted, "complete": complete.astype(float)}
                tables.append(pd.DataFrame(people).assign(part="age", method=method, target=target))
        return pd.concat(tables)


def _standardised(data: Data) -> Array:
    """Each response from its training mean, in training standard deviations."""
    return StandardScaler().fit(data["Y"][data["train"]]).transform(data["Y"])


def _scores(data: Data, predicted: Array) -> Scores:
    Y = _standardised(data)[data["test"]]
    return {
        "r2": 1 - np.sum((Y - predicted) ** 2) / np.sum(Y**2),
        "slope": np.sum(Y * predicted) / np.sum(predicted**2),
    }
