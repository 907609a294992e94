"""Each session's systematic offset, which is taken out before a person's scans are averaged."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from eivfit.arrays import Array, ratio
from eivfit.moments.centring import Centring, blocks
from eivfit.moments.sessions import FEWEST_FOR_OFFSET, session_offsets
from eivfit.study.cohort import Cohort

FEWEST_TO_COMPARE = 10  # rescans in a session, for its spread to be known
OTHER_UNITS = 5  # a ratio of spreads that no scanner gives, and that centimetres for millimetres do


def check_same_units(cohort: Cohort) -> None:
    """Refuse sessions in different units, whose differences would pass for error."""
    rescans = cohort.scan_counts[cohort.person] > 1
    sessions, counts = np.unique(cohort.scans[rescans], return_counts=True)
    sample = cohort.x[:, :: 1 + cohort.x.shape[1] // 1000]  # enough covariates for a median
    variances = [
        Centring(sample[rescans & (cohort.scans == session)], centre=True).variances
        for session in sessions[counts >= FEWEST_TO_COMPARE]
    ]
    if len(variances) < 2 or not (varying := np.all(np.array(variances) > 0, axis=0)).any():
        return
    sizes = np.median(np.sqrt(np.array(variances)[:, varying] / variances[0][varying]), axis=1)
    if (times := sizes.max() / sizes.min()) > OTHER_UNITS:
        raise ValueError(
            f"X spreads {times:,.0f} times as widely in one session as in another. "
            "Are the rescans in the same units as the first scans?"
        )


def with_sessions(cohort: Cohort) -> Cohort:
    """The cohort with its scans labelled by the sessions that can have an offset.

    A label that few rescans have joins the commonest. If most labels are that rare, as dates are,
    a person's first scan is in the first session, and so on.
    """
    if not cohort.rescanned:
        return cohort
    rescans = cohort.scan_counts[cohort.person] > 1
    for sessions in (pd.factorize(cohort.scans)[0], cohort.scan_number):
        counts = np.bincount(sessions, rescans)
        common = counts[sessions] >= FEWEST_FOR_OFFSET
        if common[rescans].mean() > 0.5:
            break
    return replace(cohort, scans=np.where(common, sessions, counts.argmax()))


@dataclass(frozen=True, eq=False)
class Offsets:
    """How far each session lies from the one with the most scans: a row for each of `sessions`.

    A last row of zeros serves any other session.
    """

    sessions: pd.Index
    x: Array
    y: Array
    confounds: sparse.csr_array

    @classmethod
    def of(cls, cohort: Cohort) -> Offsets:
        sessions, examples = np.unique(cohort.scans, return_index=True)

        def offsets(table: Array, measured_again: bool = True) -> Array:
            found = np.zeros((len(sessions) + 1, table.shape[1]))
            if cohort.rescanned and measured_again:
                for columns in blocks(*table.shape[::-1]):
                    by_scan = session_offsets(table[:, columns], cohort.person, cohort.scans)
                    found[:-1, columns] = by_scan[examples]
            return found

        # Age, say, differs between sessions, and its effect is in the offsets of X and Y.
        terms = sparse.csr_array(cohort.confounds)
        changing = np.unique((terms - terms[cohort.starts[cohort.person]]).nonzero()[1])
        of_terms = np.zeros((len(sessions) + 1, terms.shape[1]))
        of_terms[:, changing] = offsets(terms[:, changing].toarray())
        of_y = offsets(cohort.y, cohort.y_rescanned)
        return cls(pd.Index(sessions), offsets(cohort.x), of_y, sparse.csr_array(of_terms))

    def rows(self, cohort: Cohort) -> Array:
        """The row of each scan's session."""
        return self.sessions.get_indexer(pd.Index(cohort.scans)) % (len(self.sessions) + 1)

    def aligned_confounds(self, cohort: Cohort) -> sparse.csr_array:
        return sparse.csr_array(cohort.confounds) - self.confounds[self.rows(cohort)]

    def aligned(self, cohort: Cohort, scans: Array) -> Cohort:
        """A copy of these scans, as if all were of one session."""
        cohort = cohort.take(scans)
        if not (self.x.any() or self.y.any() or self.confounds.nnz):
            return cohort
        rows = self.rows(cohort)
        for table, offsets in ((cohort.x, self.x), (cohort.y, self.y)):
            for part in blocks(*table.shape):
                table[part] -= offsets[rows[part]]
        return replace(cohort, confounds=self.aligned_confounds(cohort))

    def person_means(self, cohort: Cohort, overwrite: bool) -> tuple[Array, Array]:
        """The means of X and Y over each person's aligned scans, if allowed in place of those."""
        if not cohort.rescanned:
            return cohort.x, cohort.y
        rows = self.rows(cohort)

        def means(table: Array, offsets: Array) -> Array:
            found = table[: cohort.people]
            found = found if overwrite else np.empty_like(found)
            for part in blocks(*table.shape[::-1], least=64):
                found[:, part] = cohort.person_means(table[:, part] - offsets[:, part][rows])
            return found

        return means(cohort.x, self.x), means(cohort.y, self.y)


@dataclass(frozen=True, eq=False)
class MeanErrors:
    """The errors of people's means, as multiples of one scan's.

    A value that some of a person's scans lack is a mean of fewer. That raises its variance, but
    not its covariance with the other columns: the two multipliers, 1 for complete scans, say so.
    """

    scale: Array  # of each person, averaged over the columns
    within_column: Array  # of each column
    between_columns: float

    @classmethod
    def of(cls, cohort: Cohort, scan_scale: Array) -> MeanErrors:
        if_complete = cohort.person_sums(scan_scale) / cohort.scan_counts**2
        width = cohort.x.shape[1]
        if not (cohort.rescanned and np.isnan(cohort.x.sum())):
            return cls(if_complete, np.ones(width), 1.0)

        def scales(columns: slice) -> Array:
            seen = ~np.isnan(cohort.x[:, columns])
            total = cohort.person_sums(seen * scan_scale[:, None])
            return ratio(total, cohort.person_sums(seen) ** 2)

        parts = list(blocks(*cohort.x.shape[::-1], least=64))
        sums = sum(np.stack([s.sum(axis=1), (s > 0).sum(axis=1)]) for s in map(scales, parts))
        total, columns = np.asarray(sums)
        scale = np.where(columns > 0, ratio(total, columns), if_complete)
        within = [ratio(s.sum(axis=0), scale @ (s > 0)) for s in map(scales, parts)]
        return cls(scale, np.concatenate(within), if_complete.sum() / scale.sum())
