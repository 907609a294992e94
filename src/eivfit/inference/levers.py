"""How far each row moves each joint effect, for a given residual."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.clusters import Freedom
from eivfit.inference.correction import Correction
from eivfit.inference.design import Design
from eivfit.moments.centring import blocks

FEWEST_COVARIATES = 64  # in a block


@dataclass(frozen=True, eq=False)
class LeverBlock:
    covariates: slice
    plain: Array  # the rows times those columns of (S − κN)⁻¹
    unshrunk: Array  # what multiplies the residuals in the sandwich


class Levers:
    """The levers, some covariates at a time. Those of a large X are made again for each pass."""

    def __init__(self, fit: Correction, design: Design) -> None:
        self.fit, self.design = fit, design
        self._unshrink = design.unshrinker(fit.scores, fit.gains * (2 - fit.gains))
        self._parts = list(blocks(*fit.rows.shape[::-1], least=FEWEST_COVARIATES))
        self._kept = [self._block(self._parts[0])] if len(self._parts) == 1 else []

    def __iter__(self) -> Iterator[LeverBlock]:
        return iter(self._kept or map(self._block, self._parts))

    @cached_property
    def freedom(self) -> Freedom:
        parts = (self.design.clusters.freedom(block.plain, block.unshrunk) for block in self)
        return Freedom(*map(np.vstack, zip(*parts, strict=True)))

    @cached_property
    def retained(self) -> Array:
        """What the sandwich keeps of the variance that comes from the clusters' random effects."""
        fit, clusters = self.fit, self.design.clusters
        retained = self.design.retained(clusters.sums(fit.rows) @ fit.axes, fit.gains)
        return np.hstack([retained @ clusters.sums(block.unshrunk) ** 2 for block in self])[:, None]

    def _block(self, covariates: slice) -> LeverBlock:
        plain = self.fit.rows @ self.fit.inverse[:, covariates]
        return LeverBlock(covariates, plain, self._unshrink(plain))
