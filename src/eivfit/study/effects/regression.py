"""A study's people as the library of inference takes them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from eivfit import inference
from eivfit.arrays import Array, ratio
from eivfit.inference import Design, Errors
from eivfit.inference.joint import joint_effects_in_blocks
from eivfit.moments.centring import blocks
from eivfit.study.preparation.noise import Noise
from eivfit.study.preparation.prepare import Prepared
from eivfit.validation import Columns

Kind = Literal["marginal", "joint"]


@dataclass(frozen=True, eq=False)
class Regression:
    x: Array
    y: Array
    design: Design
    errors: Errors
    x_names: list[str]

    @classmethod
    def of(cls, people: Prepared, within_groups: bool) -> Self:
        """Groups are clusters. With `within_groups`, each also has a mean of its own."""
        confounds = people.confounds.within(people.groups) if within_groups else people.confounds
        design = Design.of(
            len(people.x),
            confounds.other_basis,
            confounds.level,
            people.groups if people.grouped else None,
            people.noise_scale,
        )
        return cls(people.x, people.y, design, _errors(people.noise), people.x_names)

    @cached_property
    def varying(self) -> Array:
        """Whether the confounds, and the groups' means if removed, leave any of each response."""
        parts = blocks(*self.y.shape[::-1], least=64)
        return np.hstack([self.design.residuals(self.y[:, part])[0].any(axis=0) for part in parts])

    def effects(self, kind: Kind) -> inference.Effects:
        estimate = inference.joint_effects if kind == "joint" else inference.marginal_effects
        return estimate(self.x, self.y, self.design, self.errors, np.array(self.x_names))

    def in_blocks(self, kind: Kind, y_names: Columns = None) -> Iterator[inference.Effects]:
        """The effects, made as they are asked for: the joint ones for some responses at a time."""
        if kind == "marginal":
            yield self.effects(kind)
        else:
            problem = self.x, self.y, self.design, self.errors
            yield from joint_effects_in_blocks(*problem, self.x_names, y_names)

    def for_effect(self, kind: Kind, covariate: int, response: int) -> tuple[Self, int]:
        """All that one effect depends on, and its covariate's place there."""
        errors = self.errors.of_responses(np.array([response]))
        narrowed = replace(self, y=self.y[:, [response]], errors=errors)
        if kind == "joint":
            return narrowed, covariate
        errors = errors.take(np.array([covariate]), slice(None))
        names = [self.x_names[covariate]]
        return replace(narrowed, x=self.x[:, [covariate]], errors=errors, x_names=names), 0


def _errors(noise: Noise | None) -> Errors:
    if noise is None:
        return Errors()
    if noise.replicates is not None:
        # A value that some of a person's scans lack is a mean of fewer, with more error.
        more = np.sqrt(ratio(noise.variances, noise.replicates.covariance.variances))
        return Errors.from_rescans(noise.replicates).rescaled(more)
    if noise.source == "reliability":
        correlation = None if noise.cautious else noise.correlation or 0.0
        return Errors(reliability=np.nan_to_num(noise.reliability, nan=1), correlation=correlation)
    return Errors(covariance=noise.covariance)
