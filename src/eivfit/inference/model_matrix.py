"""The columns of a batch of models, and how the variables' errors enter them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from eivfit.arrays import Array

Values = Callable[[Array], Array]  # gives these variables, with the rows as a last axis


@dataclass(frozen=True, eq=False)
class ModelMatrix:
    """Column j of model b is multipliers[j] × variable first[b, j] × variable second[b, j].

    The multipliers are exact, as age is in `x:age`. `second` is −1 in a column of one variable.
    Marginal effects are a batch with a model for each covariate; joint effects are one model.
    """

    first: Array  # (batch, k)
    second: Array | None = None
    multipliers: Array | None = None  # (k, rows)

    @classmethod
    def of(cls, variables: Sequence[tuple[int, ...]], multipliers: Array | None) -> Self:
        """One model, from each column's one or two variables."""
        first, second = np.array([(*own, -1)[:2] for own in variables]).T[:, None]
        return cls(first, second if second.max() >= 0 else None, multipliers)

    @classmethod
    def joint(cls, width: int) -> Self:
        return cls(np.arange(width)[None])

    @property
    def additive(self) -> bool:
        return self.second is None and self.multipliers is None

    def take(self, models: Array | slice | list[int]) -> Self:
        second = None if self.second is None else self.second[models]
        return replace(self, first=self.first[models], second=second)

    def alone(self) -> tuple[Array, Self]:
        """The variables that it uses, and the same model of a table that holds only those."""
        variables = np.unique(self.entries)
        second = (
            None
            if self.second is None
            else np.where(self.second < 0, -1, np.searchsorted(variables, self.second))
        )
        return variables, replace(self, first=np.searchsorted(variables, self.first), second=second)

    def of_rows(self, rows: Array) -> Self:
        if self.multipliers is None:
            return self
        return replace(self, multipliers=self.multipliers[:, rows])

    @cached_property
    def products(self) -> Array:
        """The columns that hold two variables."""
        return np.zeros(0, int) if self.second is None else np.flatnonzero(self.second[0] >= 0)

    @cached_property
    def entries(self) -> Array:
        """The variable of each way in which an error enters: one for each column, and then a
        second for each product. (batch, entries)."""
        if self.second is None:
            return self.first
        return np.hstack([self.first, self.second[:, self.products]])

    def columns(self, values: Values) -> Array:
        """(batch, k, rows)."""
        columns = values(self.first)
        if self.second is not None:
            columns = columns.astype(float)
            columns[:, self.products] *= values(self.second[:, self.products])
        return columns if self.multipliers is None else columns * self.multipliers

    def gradients(self, values: Values) -> Array | None:
        """How each entry's column changes with its variable: (batch or 1, entries, rows).

        None stands for ones.
        """
        if self.second is None:
            return None if self.multipliers is None else self.multipliers[None]
        k, products = self.first.shape[1], self.products
        partners = values(self.second[:, products])
        gradients = np.ones((*self.entries.shape, partners.shape[2]))
        gradients[:, products] = partners
        gradients[:, k:] = values(self.first[:, products])
        if self.multipliers is not None:
            gradients *= self.multipliers[np.r_[:k, products]]
        return gradients

    def by_column(self, by_entry: Array, axis: int) -> Array:
        """Add up the two entries of each product, along this axis."""
        if self.second is None:
            return by_entry
        summed, seconds = np.split(np.moveaxis(by_entry, axis, 0).copy(), [self.first.shape[1]])
        summed[self.products] += seconds
        return np.moveaxis(summed, 0, axis)


def gather(table: Array, variables: Array, rows: Array | slice = slice(None)) -> Array:
    """With the first argument given, this is a table's `Values`."""
    return np.moveaxis(table.take(variables, axis=1)[rows], 0, -1)
