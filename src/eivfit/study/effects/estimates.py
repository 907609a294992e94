"""Tables of effects, and which of them count as found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from eivfit import inference
from eivfit.arrays import Array
from eivfit.moments.centring import blocks
from eivfit.study.effects.regression import Kind, Regression
from eivfit.threads import in_threads

LEVEL = 0.05
LARGE = 1_000_000  # effects, past which all but p are kept in single precision
COLUMNS = ("estimate", "stderr", "lower", "upper", "p", "q", "uncorrected", "p_familywise")


@dataclass(frozen=True)
class Effect:
    """One covariate's effect on one response. Both are given by position."""

    kind: Kind
    covariate: int
    response: int
    estimate: float
    stderr: float
    lower: float
    upper: float
    p: float
    q: float
    uncorrected: float
    p_familywise: float = field(compare=False)  # NaN for a joint effect

    @property
    def found(self) -> bool:
        return self.q <= LEVEL


@dataclass(frozen=True, eq=False)
class Estimates:
    """The effects of one kind: covariates × responses. Where there is none, p and q are NaN."""

    kind: Kind
    estimate: Array
    stderr: Array
    lower: Array
    upper: Array
    p: Array
    q: Array
    uncorrected: Array
    p_familywise: Array
    messages: tuple[str, ...]  # why some are not identified

    @classmethod
    def of(cls, kind: Kind, regression: Regression, parts: Iterable[inference.Effects]) -> Self:
        """From the effects on one block of the responses after another.

        A marginal effect can be tested even if its size is unbounded; a joint one cannot. Nor can
        an effect on a response that does not vary.
        """
        shape = regression.x.shape[1], regression.y.shape[1]
        precision = np.float32 if shape[0] * shape[1] > LARGE else np.float64
        estimate, stderr, lower, upper, uncorrected = np.full((5, *shape), np.nan, precision)
        p, q, start = np.full(shape, np.nan), np.full(shape, np.nan, precision), 0
        messages: tuple[str, ...] = ()
        varying = regression.varying

        def store(whole: inference.Effects, offset: int, some: slice) -> None:
            part = whole.of_responses(some)
            columns = slice(offset + some.start, offset + some.start + part.estimate.shape[1])
            tested = part.identified if kind == "joint" else np.isfinite(part.stderr)
            tested = tested & varying[columns]
            for table, values in zip(
                (estimate, stderr, lower, upper, uncorrected, p),
                (part.estimate, part.stderr, *part.interval(), part.uncorrected, part.pvalues),
                strict=True,
            ):
                np.copyto(table[:, columns], values, where=tested)

        for part in parts:
            width = part.estimate.shape[1]
            some = list(blocks(width, 16 * shape[0]))  # an interval takes about as many arrays
            list(in_threads(partial(store, part, start), some))
            start, messages = start + width, messages or part.messages
            del part  # before the next is made
        tested = ~np.isnan(p)
        q[tested] = false_discovery_control(p[tested])
        familywise = np.broadcast_to(precision(np.nan), shape)
        return cls(kind, estimate, stderr, lower, upper, p, q, uncorrected, familywise, messages)

    def with_familywise(self, p: Array) -> Self:
        values = np.where(np.isnan(self.p), np.nan, p).astype(self.q.dtype, copy=False)
        return replace(self, p_familywise=values)

    @cached_property
    def found(self) -> Array:
        return self.q <= LEVEL

    @cached_property
    def n_tested(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.p)))

    @cached_property
    def n_found(self) -> int:
        return int(np.count_nonzero(self.found))

    @cached_property
    def threshold(self) -> float:
        """The p-value that an effect must reach to be among those found."""
        if not self.n_found:
            return LEVEL / max(self.n_tested, 1)
        weakest = np.argmax(np.where(self.found, self.p, -1))
        p, q = self.p.flat[weakest], self.q.flat[weakest]
        return float(LEVEL * (p / float(q) if q > 1e-30 else self.n_found / self.n_tested))

    @cached_property
    def covariates(self) -> Array:
        """Those that can be said to have an effect, clearest first."""
        return _involved(self.p, self.found)

    @cached_property
    def responses(self) -> Array:
        return _involved(self.p.T, self.found.T)

    def effect(self, covariate: int, response: int) -> Effect:
        numbers = (float(getattr(self, name)[covariate, response]) for name in COLUMNS)
        return Effect(self.kind, int(covariate), int(response), *numbers)

    def strongest(self, most: int) -> list[Effect]:
        """The effects with the smallest p-values, in that order."""
        cells = self.strongest_cells(most)
        return [self.effect(*divmod(cell, self.p.shape[1])) for cell in cells]

    def strongest_cells(self, most: int) -> Array:
        """Their positions in the flattened arrays."""
        if not (most := min(most, self.n_tested)):
            return np.zeros(0, int)
        p = self.p.ravel()
        cells = np.flatnonzero(p <= np.partition(p, most - 1)[most - 1])  # NaN sorts last
        with np.errstate(divide="ignore", invalid="ignore"):  # p is 0 for all overwhelming ones
            statistic = np.abs(self.estimate.flat[cells]) / self.stderr.flat[cells]
        return cells[np.lexsort((-statistic, p[cells]))[:most]]

    def table(self, cells: Array, x_names: Sequence[str], y_names: Sequence[str]) -> pd.DataFrame:
        rows, columns = np.divmod(cells, self.p.shape[1])
        labels = {
            "covariate": np.asarray(x_names, object)[rows],
            "response": np.asarray(y_names, object)[columns],
            "kind": self.kind,
        }
        return pd.DataFrame(labels | {name: getattr(self, name)[rows, columns] for name in COLUMNS})


def _involved(p: Array, found: Array) -> Array:
    """The rows with a finding that also pass as rows, by Simes's test and a false discovery rate.

    One finding in twenty may be false, and among thousands those would touch every row.
    """
    rows, simes = np.flatnonzero(found.any(axis=1)), np.ones(len(p))
    ordered = np.sort(p[rows], axis=1)  # NaN sorts last
    counts = np.count_nonzero(~np.isnan(ordered), axis=1)
    simes[rows] = counts * np.nanmin(ordered / np.arange(1, p.shape[1] + 1), axis=1)
    tested = ~np.isnan(p).all(axis=1)
    passed = np.count_nonzero(false_discovery_control(np.minimum(simes[tested], 1)) <= LEVEL)
    return rows[np.argsort(simes[rows], kind="stable")[: max(passed, 1)]]


def allow_for_both(one: Array, other: Array) -> Array:
    """The q-values of one family of tests, when a second family was searched too.

    By Benjamini and Bogomolov (2014), a family keeps its level if the other also has a finding,
    and else has half of it. So two searches of pure noise find no more than one would.
    """
    if np.isnan(best := np.fmin.reduce(other, axis=None)):
        return one
    return np.minimum(2 * one, np.maximum(one, best))
