"""Repeated scans as a two-way layout of subjects and sessions."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from eivfit.arrays import Array, ratio
from eivfit.moments.centring import Centring

FEWEST_FOR_OFFSET = 5  # rarer labels, such as dates, share one offset
FEWEST_PAIRS = 0.25  # degrees of freedom under which nothing is known


class Contrast(NamedTuple):
    """What is left of each pair's difference once the sessions' offsets are taken out."""

    differences: Array  # pairs × columns, 0 where a scan lacks the value
    seen: Array  # pairs × columns: the squares sum to the degrees of freedom before the offsets
    offsets: Array  # sessions × columns
    n_offsets: Array  # how many of each column's offsets could be fitted

    @property
    def freedom(self) -> Array:
        return np.einsum("ij,ij->j", self.seen, self.seen) - self.n_offsets

    @property
    def variances(self) -> Array:
        squares = np.einsum("ij,ij->j", self.differences, self.differences)
        return ratio(squares, self.freedom, FEWEST_PAIRS)

    def scaled(self) -> Array:
        """The differences, with each column's sum of squares equal to its variance."""
        return ratio(self.differences, np.sqrt(np.maximum(self.freedom, 0)), FEWEST_PAIRS)

    def shared_freedom(self, other: Contrast) -> Array:
        return self.seen.T @ other.seen - np.minimum.outer(self.n_offsets, other.n_offsets)

    def covariance(self, other: Contrast) -> Array:
        """Each entry from the pairs that have both columns."""
        products = self.differences.T @ other.differences
        return ratio(products, self.shared_freedom(other), FEWEST_PAIRS)

    def take(self, columns: Array | slice) -> Contrast:
        return Contrast(*(part[..., columns] for part in self))


class ScanPairs:
    """Every pair of one subject's scans. Over m scans, Σ (xᵢ − xⱼ)² / m is the sum of squares.

    Without `sessions`, a subject's first row is in the first session, and so on.
    """

    def __init__(self, subjects: ArrayLike, sessions: ArrayLike | None = None) -> None:
        self.subject = _codes(subjects, "subjects")
        self.counts = np.bincount(self.subject)
        if self.counts.max() < 2:
            raise ValueError("No subject has two scans, so the noise cannot be estimated.")
        order = np.argsort(self.subject, kind="stable")
        position = np.empty(len(order), dtype=int)
        position[order] = np.arange(len(order)) - np.repeat(
            self.counts.cumsum() - self.counts, self.counts
        )
        pairs = [
            np.stack([order[:-lag], order[lag:]])[:, position[order[lag:]] >= lag]
            for lag in range(1, self.counts.max())
        ]
        self.first, self.second = np.hstack(pairs)
        self.session = position if sessions is None else self._labelled(sessions)

    def contrast(self, table: Array) -> Contrast:
        """Fit each column's offsets by least squares, to the pairs that have the column."""
        weights = self.counts[self.subject[self.first], None] ** -0.5
        differences = (table[self.first] - table[self.second]) * weights
        seen = ~np.isnan(differences)
        differences[~seen] = 0
        indicators = np.eye(self.session.max() + 1)
        design = indicators[self.session[self.first]] - indicators[self.session[self.second]]
        design *= weights
        _, examples, pattern = np.unique(
            np.packbits(seen.T, axis=1), axis=0, return_index=True, return_inverse=True
        )
        grams = np.einsum("pc,pi,pj->cij", seen[:, examples], design, design, optimize=True)
        inverses = np.linalg.pinv(grams, rcond=1e-10, hermitian=True)
        ranks = np.einsum("cij,cji->c", grams, inverses).round()
        offsets = np.einsum("cij,jc->ic", inverses[pattern.ravel()], design.T @ differences)
        differences -= seen * (design @ offsets)
        return Contrast(differences, seen * weights * np.sqrt(2), offsets, ranks[pattern.ravel()])

    def variances(self, table: Array) -> Array:
        """The variance of one scan, with every subject counting alike."""
        weights = 1 / self.counts[self.subject]
        total = weights @ ~np.isnan(table)
        variances = Centring(table, weights=weights, centre=True).variances
        return ratio(variances * total, total - 1, FEWEST_PAIRS)

    def _labelled(self, sessions: ArrayLike) -> Array:
        codes = _codes(sessions, "sessions")
        if len(codes) != len(self.subject):
            raise ValueError(f"sessions has {len(codes)} labels, for {len(self.subject)} scans.")
        common = np.bincount(codes)[codes] >= FEWEST_FOR_OFFSET
        return pd.factorize(np.where(common, codes, -1))[0]


def session_offsets(table: Array, subjects: ArrayLike, sessions: ArrayLike | None = None) -> Array:
    """For each row, how far its session lies from the session with the most scans."""
    pairs = ScanPairs(subjects, sessions)
    offsets = pairs.contrast(table).offsets
    return (offsets - offsets[np.bincount(pairs.session).argmax()])[pairs.session]


def _codes(labels: Any, name: str) -> Array:
    labels = np.asarray(labels)
    if labels.ndim != 1 or pd.isna(labels).any():
        raise ValueError(f"{name} must hold one label for each row of X, with none missing.")
    return pd.factorize(labels)[0]
