"""Γ and Υ in the data's columns, where a sparse fit lives, with no d₁ × d₁ matrix for wide X."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eivfit.arrays import Array
from eivfit.moments.sample import Sample
from eivfit.moments.second_moments import Moments

MOST_ENTRIES = 2**15  # of a Θ that is tuned or solved in one piece
FEWEST_RESPONSES = 32


def responses_at_once(n_covariates: int) -> int:
    return max(MOST_ENTRIES // n_covariates, FEWEST_RESPONSES)


@dataclass(frozen=True)
class Responses:
    """Some of the responses, each scaled by the root of the number that it stands for."""

    columns: Array
    scales: Array

    @classmethod
    def representing(cls, cross: Array) -> Responses:
        """All responses if they are few. Otherwise one from each of many bins of like strength.

        The bins narrow towards the strongest, so that an effect on a few responses is not lost.
        """
        width, most = cross.shape[1], responses_at_once(len(cross))
        if width <= most:
            return cls(np.arange(width), np.ones(width))
        order = np.argsort(-np.maximum(cross.max(axis=0), -cross.min(axis=0)))
        edges = np.unique(np.round(width * np.linspace(0, 1, most + 1) ** 2).astype(int))
        return cls(order[(edges[:-1] + edges[1:]) // 2], np.sqrt(np.diff(edges)))

    def take(self, part: slice) -> Responses:
        return Responses(self.columns[part], self.scales[part])


@dataclass(frozen=True, eq=False)
class Block:
    """The moments of some covariates, which may differ from one set of rows to the next."""

    columns: Array
    gram: Array  # Γ
    cross: Array  # Υ
    noise: Array | None  # W
    reach: Array  # their measured covariances with all the sample's coordinates


@dataclass(frozen=True, eq=False)
class ColumnMoments:
    """The corrected moments of several sets of rows. Every array has a first axis over the sets."""

    sample: Sample
    sets: Sequence[Moments]
    cross: Array
    scales: Array  # of the responses

    @classmethod
    def of(
        cls, sample: Sample, sets: Sequence[Moments], responses: Responses | None = None
    ) -> ColumnMoments:
        cross = in_columns(sample, [rows.cross for rows in sets], responses)
        scales = np.ones(sample.n_responses) if responses is None else responses.scales
        if (noise := sample.column_cross_noise) is not None:
            noise = noise if responses is None else noise[:, responses.columns] * scales
            cross -= _noise_scales(sets) * noise
        return cls(sample, sets, cross, scales)

    def for_responses(self, columns: slice) -> ColumnMoments:
        return replace(self, cross=self.cross[..., columns], scales=self.scales[columns])

    def block(self, columns: Array) -> Block:
        span, each = self.sample.x_span, np.arange(len(columns))[:, None]
        grams = [rows.gram for rows in self.sets]
        if span is None:
            reach = np.stack([gram[chosen] for gram, chosen in zip(grams, columns, strict=True)])
            gram = reach.mT[each, columns]
        else:
            distinct, places = np.unique(columns, return_inverse=True)
            basis = span.take(distinct)[places.reshape(columns.shape)]
            reach = np.stack([rows @ gram for gram, rows in zip(grams, basis, strict=True)])
            gram = reach @ basis.mT
        noise = None
        if (whole := self.sample.column_noise) is not None:
            noise = np.stack([whole.take(chosen).dense() for chosen in columns])
            noise *= _noise_scales(self.sets)
            gram = gram - noise
        return Block(columns, gram, self.cross[each, columns], noise, reach)

    def pull(self, block: Block, theta: Array) -> Array:
        """Υ − ΓΘ for a Θ on the block's covariates. Their own rows are zero."""
        fitted, span, noise = theta.mT @ block.reach, self.sample.x_span, self.sample.column_noise
        pull = self.cross - (fitted if span is None else _by_rows(span.lift, fitted)).mT
        if noise is not None and noise.factors.size:
            shared = noise.factors[block.columns].mT @ theta
            shared *= _noise_scales(self.sets)
            pull += _by_rows(lambda rows: rows @ noise.factors.T, shared.mT).mT
        pull[np.arange(len(pull))[:, None], block.columns] = 0
        return pull

    def products(self, index: int, thetas: Array) -> tuple[Array, Array]:
        """⟨ΓΘₐ, Θ_b⟩ and ⟨Υ, Θₐ⟩ on one set of rows, for a stack of whole Θ."""
        rows, span, noise = self.sets[index], self.sample.x_span, self.sample.column_noise

        def pairs(side_by_side: Array, product: Array) -> Array:
            shape = len(thetas), side_by_side.size // len(thetas)
            return side_by_side.T.reshape(shape) @ product.T.reshape(shape).T

        wide = thetas.mT.copy().reshape(-1, thetas.shape[1]).T  # the Θ side by side
        turned = wide if span is None else span.project(wide)
        quadratic = pairs(turned, rows.gram @ turned)
        if noise is not None:
            shared = noise.factors.T @ wide
            wide *= np.sqrt(noise.unique)[:, None]
            quadratic -= rows.noise_scale * (pairs(shared, shared) + pairs(wide, wide))
        return quadratic, np.tensordot(thetas, self.cross[index])


def in_columns(
    sample: Sample, matrices: Iterable[Array], responses: Responses | None = None
) -> Array:
    """A stack of matrices shaped like Θ, from the sample's coordinates to the columns."""
    span = sample.y_span
    if responses is None:
        stack = np.stack(list(matrices))
        stack = stack if span is None else _by_rows(span.lift, stack)
    elif span is None:
        stack = np.stack([each[:, responses.columns] for each in matrices]) * responses.scales
    else:
        stack = np.stack(list(matrices)) @ (span.take(responses.columns).T * responses.scales)
    if sample.x_span is not None:
        stack = np.ascontiguousarray(_by_rows(sample.x_span.lift, stack.mT).mT)
    return stack


def _by_rows(function: Callable[[Array], Array], stack: Array) -> Array:
    """One call for the whole stack, as each call reads all of a wide table."""
    return function(stack.reshape(-1, stack.shape[-1])).reshape(*stack.shape[:-1], -1)


def _noise_scales(sets: Sequence[Moments]) -> Array:
    return np.array([rows.noise_scale for rows in sets])[:, None, None]
