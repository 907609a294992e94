"""Everything that a study computes."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eivfit.arrays import Array, ratio
from eivfit.estimators.base import CorrectedModel, NeverSeenTogetherWarning
from eivfit.io.messages import examples
from eivfit.model import Model
from eivfit.moments.missing.conditioning import never_seen_together
from eivfit.study.cohort import Cohort
from eivfit.study.effects.checks import Checks, check_findings
from eivfit.study.effects.findings import Findings, find_effects
from eivfit.study.parallel import Task, run_all
from eivfit.study.prediction.compare import Comparison, CrossValidation
from eivfit.study.prediction.folds import inner_splits
from eivfit.study.prediction.methods import Fits, Methods
from eivfit.study.prediction.two_level import Classification, classify, fit_logistic
from eivfit.study.preparation.noise import Errors
from eivfit.study.preparation.prepare import (
    Prepared,
    check_stated_error,
    prepare,
    with_reliability_within_sites,
)
from eivfit.study.preparation.sessions import check_same_units, with_sessions

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]  # steps, their label, their number
UNRELIABLE = 0.1


@dataclass(frozen=True)
class Settings:
    penalty: str = "auto"
    folds: int | None = None
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Analysis:
    """Coefficients are covariates × responses, in the data's units."""

    cohort: Cohort
    prepared: Prepared
    methods: Methods
    estimator: CorrectedModel  # fitted to everyone
    model: Model
    uncorrected: Array | None  # the coefficients if the error is ignored
    classical: Array | None  # those for independent errors, if the fit was cautious
    comparison: Comparison
    classifications: list[Classification]
    findings: Findings
    checks: Checks

    @property
    def standardised(self) -> Array:
        """The coefficients in standard deviations, after confounds."""
        return self._standardised(self.model.effect.coefficients)

    @property
    def classical_distance(self) -> float | None:
        """How far the classical standardised coefficients lie from the fit's, over its size."""
        if self.classical is None:
            return None
        return _relative_size(
            self._standardised(self.classical) - self.standardised, self.standardised
        )

    @property
    def reliability(self) -> Array | None:
        return None if self.prepared.noise is None else self.prepared.noise.reliability

    @property
    def favoured(self) -> dict[str, float]:
        """The ensemble's weight on each structure. Empty if the user chose the penalty."""
        return {name: float(w) for name, w in getattr(self.estimator, "weights_", {}).items()}

    @property
    def notes(self) -> list[str]:
        """What limits the coefficients, and the user cannot see from them."""
        prepared, notes = self.prepared, []
        names = prepared.x_names
        if explained := [names[j] for j in np.flatnonzero(prepared.x_sd == 0)]:
            notes.append(f"The confounds leave nothing of {examples(explained)} to have an effect.")
        if self.methods.incomplete and (pairs := never_seen_together(prepared.x)):
            notes.append(
                f"Nobody has both {examples(f'{names[i]} and {names[j]}' for i, j in pairs)}, so "
                "the data cannot tell their effects apart: the penalty divides them."
            )
        if self.cohort.rescanned and prepared.noise is not None:
            unreliable = np.flatnonzero(prepared.noise.reliability < UNRELIABLE)
            if unreliable.size:
                notes.append(
                    f"A person's scans hardly agree in {examples(names[j] for j in unreliable)}: "
                    f"the reliability is under {UNRELIABLE}. Check that the rescans are of the "
                    "same people, and in the same units."
                )
        if self.classical_distance is not None:
            notes.append(
                "A reliability does not say how errors correlate, so the correction is cautious. "
                "With independent errors (--error-correlation 0) the standardised coefficients "
                f"would move by {self.classical_distance:.0%} of their size."
            )
        return notes

    def _standardised(self, coefficients: Array) -> Array:
        return ratio(coefficients * self.prepared.x_sd[:, None], self.prepared.y_sd)


def analyse(
    cohort: Cohort,
    errors: Errors | None,
    settings: Settings,
    progress: Progress = lambda steps, label, total: steps,
) -> Analysis:
    by_session = with_sessions(cohort)
    if cohort.noise_scale is None:  # with scales, the user has said that sessions may differ so
        check_same_units(by_session)
    prepared = with_reliability_within_sites(prepare(by_session, errors))
    if errors is not None:
        check_stated_error(errors, cohort, prepared)
    methods = Methods.of(prepared, settings.penalty)
    errors = errors if methods.noisy else None
    within_groups = prepared.grouped and prepared.confounds.contains(prepared.groups)
    validation = CrossValidation(
        by_session, errors, methods, within_groups, settings.folds, settings.seed
    )
    folds = [Task(validation.score, number) for number in validation.numbers]
    everyone = Task(_fit_everyone, prepared, methods, settings.seed)
    effects = Task(_effects, prepared, settings.seed)
    tasks: list[Task[Any]] = [*folds, everyone, effects]  # large results last
    running = run_all(tasks, cohort, cautious=bool(prepared.noise and prepared.noise.cautious))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", NeverSeenTogetherWarning)  # the notes say it, once
        for _ in progress(running, "Fitting", len(tasks)):
            pass

    estimator, model, uncorrected, classical = everyone.result
    comparison = validation.comparison([fold.result for fold in folds])
    if len(comparison.two_level):
        logistic = fit_logistic(cohort.y, comparison.predictions, comparison.two_level)
        model = replace(model, logistic=logistic)
    return Analysis(
        cohort,
        prepared,
        methods,
        estimator,
        model,
        uncorrected,
        classical,
        comparison,
        classify(cohort, comparison, methods.confounded),
        *effects.result,
    )


def _fit_everyone(
    prepared: Prepared, methods: Methods, seed: int
) -> tuple[CorrectedModel, Model, Array | None, Array | None]:
    """The study's own fit, and the uncorrected and classical coefficients if they differ."""
    rows, noise = prepared.independent_rows(), prepared.noise
    fits = Fits(methods, rows, inner_splits(rows.groups, seed, fold=0))
    uncorrected = classical = None
    if noise is not None:
        uncorrected = fits.coefficients(None)
        if noise.cautious:
            classical = fits.coefficients(replace(noise, covariance=noise.independent))
    estimator = fits.estimator(noise)
    return estimator, fits.model(estimator), uncorrected, classical


def _effects(prepared: Prepared, seed: int) -> tuple[Findings, Checks]:
    findings = find_effects(prepared, seed)
    return findings, check_findings(prepared, findings)


def _relative_size(matrix: Array, reference: Array) -> float | None:
    size = np.linalg.norm(reference)
    return float(np.linalg.norm(matrix) / size) if size else None
