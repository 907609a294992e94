"""Nested cross-validation of every method."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from eivfit.arrays import Array, has_two_levels, ratio
from eivfit.model import Affine, Model
from eivfit.moments.centring import Centring, blocks
from eivfit.moments.replicates import cross_products
from eivfit.study.cohort import Cohort
from eivfit.study.errors import StudyErrors
from eivfit.study.prediction.confounds import indicators
from eivfit.study.prediction.folds import inner_splits, outer_splits, spread_rescans
from eivfit.study.prediction.methods import CONFOUNDS, MEAN, Fits, Methods
from eivfit.study.prediction.prepare import prepare
from eivfit.study.prediction.scores import Score, Scores, score_table, squared_errors

MANY_VALUES = 10**7  # more predictions than this are kept in single precision


@dataclass(frozen=True, eq=False)
class Comparison:
    """R² is against the training mean. The partial R² is against the confounds alone."""

    fold: Array  # of each scan, from 1
    predictions: Array  # the study's own fit's, for each held-out scan
    held_out: Scores
    cross_replicate: Scores | None
    by_response: pd.DataFrame  # held-out R² of each response and method
    partial: Score  # of the study's own fit; its R², if there are no confounds
    partial_by_response: pd.DataFrame
    within_groups: bool  # the groups are a confound, so the partial R² is within each of them
    two_level: Array  # the responses that have two values
    confounds_alone: Array  # the confounds' held-out predictions of those

    def table(self) -> pd.DataFrame:
        kinds = {"held_out": self.held_out, "cross_replicate": self.cross_replicate or {}}
        return pd.DataFrame(
            {"score": kind, "method": method, **asdict(score)}
            for kind, scores in kinds.items()
            for method, score in scores.items()
        )


@dataclass(frozen=True, eq=False)
class Loss:
    """A method's errors in one fold, summed over the responses or over the people."""

    by_person: Array
    by_response: Array

    @classmethod
    def zero(cls, people: int, responses: int) -> Loss:
        return cls(np.zeros(people), np.zeros(responses))

    def add(self, errors: Array, responses: slice) -> None:
        self.by_person[:] += errors.sum(axis=1)
        self.by_response[responses] += errors.sum(axis=0)


class Losses(NamedTuple):
    squared: Loss
    partial: Loss  # the same within each group, if the groups are a confound
    crossed: Loss  # the products of two scans' residuals


@dataclass(frozen=True, eq=False)
class Predictor:
    """A method's predictions for a fold, made for a few responses at a time."""

    effect: Affine
    from_confounds: Affine
    expected: Array  # the effect's inputs
    as_exact: Array  # the same, with the error left in
    confounds: Array

    @classmethod
    def of(cls, model: Model, new: Cohort) -> Predictor:
        effect, (d1, d2) = model.effect, model.effect.coefficients.shape
        expected, as_exact = np.empty((2, len(new.x), min(d1, d2)))
        for rows, *sides in model.cleaned(new.x, new.confounds):
            expected[rows], as_exact[rows] = map(effect, sides) if d2 < d1 else sides
        if d2 < d1:  # the effect's outputs are smaller to keep than its inputs
            effect = Affine(np.eye(d2), np.zeros(d2))
        return cls(effect, model.y_from_confounds, expected, as_exact, new.confounds)

    @classmethod
    def without_x(cls, from_confounds: Affine, new: Cohort) -> Predictor:
        nothing = Affine(from_confounds.coefficients[:0], 0 * from_confounds.intercept)
        return cls(nothing, from_confounds, new.x[:, :0], new.x[:, :0], new.confounds)

    def __call__(self, responses: Array | slice, calibrate: bool = True) -> Array:
        predictions = self.effect.take(responses)(self.expected if calibrate else self.as_exact)
        predictions += self.from_confounds.take(responses)(self.confounds)
        return predictions


class CrossValidation:
    """Folds may be scored in any order, or at once: each writes only its own people's rows."""

    def __init__(
        self,
        cohort: Cohort,
        errors: StudyErrors,
        methods: Methods,
        within_groups: bool,
        folds: int | None,
        seed: int,
    ) -> None:
        self.cohort, self.errors, self.methods, self.seed = cohort, errors, methods, seed
        self.within_groups = within_groups
        self.people = [test for _, test in outer_splits(cohort.units, folds, seed)]
        spread_rescans(self.people, cohort.units, cohort.scan_counts > 1)
        self.numbers = range(1, len(self.people) + 1)
        self.fold = np.zeros(len(cohort.subjects), dtype=int)
        for number, people in zip(self.numbers, self.people, strict=True):
            self.fold[np.isin(cohort.person, people)] = number
        # These weight the responses in the score; no fit sees them.
        self.weights = ratio(np.ones(1), np.sqrt(Centring(cohort.y, centre=True).variances))
        self.two_level = np.flatnonzero(has_two_levels(cohort.y))
        self.predictions = np.empty_like(
            cohort.y, np.float32 if cohort.y.size > MANY_VALUES else float
        )
        self.confounds_alone = np.empty((len(cohort.y), len(self.two_level)))

    def score(self, number: int) -> dict[str, Losses]:
        """Each method's losses on this fold, when it is fitted to the others."""
        held = self.fold == number
        try:
            training = prepare(self.cohort, self.errors, ~held)
        except ValueError as error:
            raise ValueError(
                f"once one of the {len(self.numbers)} folds is held out, {error}"
            ) from None
        rows, noise, offsets = training.independent_rows(), training.noise, training.offsets
        confounds = training.y_from_confounds
        mean = Affine(0 * confounds.coefficients, training.y_mean)
        del training  # with confounds, the rows are a copy
        new, losses = offsets.aligned(self.cohort, held), {}
        sessions = offsets.rows(new)

        fits = Fits(self.methods, rows, inner_splits(rows.groups, self.seed, number))
        for name, model in fits.compared(noise):
            predict = Predictor.of(model, new)
            del model  # to fill a wide X, its calibration grows as large as X
            losses[name] = self._losses(predict, new)
            if name == self.methods.main:
                for part in _few_responses(new):
                    self.predictions[held, part] = predict(part) + offsets.y[sessions, part]
        predict = Predictor.without_x(confounds, new)
        shifts = offsets.y[:, self.two_level][sessions]
        self.confounds_alone[held] = predict(self.two_level) + shifts
        if self.methods.confounded:
            losses[CONFOUNDS] = self._losses(predict, new)
        return losses | {MEAN: self._losses(Predictor.without_x(mean, new), new)}

    def comparison(self, folds: list[dict[str, Losses]]) -> Comparison:
        """From what `score` gave for each of `numbers`."""
        cohort, people = self.cohort, np.concatenate(self.people)
        units, everyone = cohort.units[people], np.ones(len(people), dtype=bool)
        squared, partial, crossed = (
            {name: _joined([getattr(fold[name], kind) for fold in folds]) for name in folds[0]}
            for kind in Losses._fields
        )

        def scores(losses: dict[str, Loss], against: str, who: Array) -> Scores:
            by_person = {name: loss.by_person[who] for name, loss in losses.items()}
            return score_table(by_person, by_person.pop(against), units[who], len(folds))

        def by_response(losses: dict[str, Loss], against: str) -> pd.DataFrame:
            table = pd.DataFrame({name: loss.by_response for name, loss in losses.items()})
            shares = table.drop(columns=[against, MEAN]).div(table[against], axis=0)
            return 1 - shares.set_axis(cohort.y_names)

        baseline = CONFOUNDS if self.methods.confounded else MEAN
        twice = cohort.scan_counts[people] > 1
        return Comparison(
            self.fold,
            self.predictions,
            scores(squared, MEAN, everyone),
            scores(crossed, MEAN, twice) if crossed[MEAN].by_person.sum() > 0 else None,
            by_response(squared, MEAN),
            scores(partial, baseline, everyone)[self.methods.main],
            by_response(partial, baseline),
            self.within_groups,
            self.two_level,
            self.confounds_alone,
        )

    def _losses(self, predict: Predictor, new: Cohort) -> Losses:
        losses = Losses(*(Loss.zero(new.people, new.y.shape[1]) for _ in Losses._fields))
        twice = new.scan_counts > 1
        starts = np.cumsum(new.scan_counts[twice]) - new.scan_counts[twice]  # among the rescanned
        for part in _few_responses(new):
            residuals = (new.y[:, part] - predict(part)) * self.weights[part]
            losses.squared.add(errors := squared_errors(new, residuals), part)
            if self.within_groups:  # a held-out site's own mean is no part of what X adds
                errors = squared_errors(new, _centred(residuals, new.units[new.person]))
            losses.partial.add(errors, part)
            if new.rescanned:
                residuals = (new.y[:, part] - predict(part, calibrate=False)) * self.weights[part]
                products = np.zeros(errors.shape)
                products[twice] = cross_products(residuals[twice[new.person]], starts)
                losses.crossed.add(products, part)
        return losses


def _few_responses(cohort: Cohort) -> Iterator[slice]:
    return blocks(*cohort.y.shape[::-1], least=64)


def _joined(folds: list[Loss]) -> Loss:
    by_person = np.concatenate([fold.by_person for fold in folds])
    return Loss(by_person, np.sum([fold.by_response for fold in folds], axis=0))


def _centred(table: Array, groups: Array) -> Array:
    members = indicators(groups).T
    return table - ratio(members @ np.nan_to_num(table), members @ ~np.isnan(table))[groups]
