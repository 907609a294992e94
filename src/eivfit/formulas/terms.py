"""A formula's terms and columns. formulaic parses it and codes the categories.

A *symbol* is a variable that stays outside formulaic, because it has an error or stands for a wide
table. It is set to 1 there, so each column comes back as what multiplies its symbols.
"""

import ast
import re
import warnings
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.parser.types import Factor
from formulaic.parser.types import Term as Parsed

from eivfit.arrays import Array
from eivfit.formulas.expressions import factors_of, names_in, parse


@dataclass(frozen=True, eq=False)
class Term:
    parsed: Parsed
    trees: tuple[ast.expr, ...]  # of its factors

    @classmethod
    def of(cls, parsed: Parsed) -> Self:
        lookup = Factor.EvalMethod.LOOKUP
        trees = (
            ast.Name(f.expr) if f.eval_method is lookup else parse(f.expr) for f in parsed.factors
        )
        return cls(parsed, tuple(trees))

    @cached_property
    def label(self) -> str:
        return ":".join(factor.expr for factor in self.parsed.factors)

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for tree in self.trees for name in names_in(tree)))

    @property
    def plain(self) -> bool:
        """Whether it is one variable, as it is."""
        return len(self.trees) == 1 and isinstance(self.trees[0], ast.Name)

    def is_product_of(self, symbols: Collection[str]) -> bool:
        return all(factors_of(tree, symbols) is not None for tree in self.trees)

    def symbols(self, symbols: Collection[str]) -> tuple[str, ...]:
        """Those that it multiplies."""
        found = tuple(name for tree in self.trees for name in factors_of(tree, symbols) or ())
        if len(found) > 2 or not self.is_product_of(symbols):
            name = next(name for name in self.names if name in symbols)
            raise ValueError(
                f"the term {self.label} is refused: a noisy variable like {name}, or X, may "
                f"be multiplied by exact ones, squared as in I({name}**2), or multiplied by one "
                "other. For another function, make it a column of the data, and give that "
                "column's own error; or leave the variable exact, and use its own name"
            )
        return found


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    term: Term
    symbols: tuple[str, ...]
    multiplier: Array  # NaN in a row that lacks one of the term's other variables


@dataclass(frozen=True, eq=False)
class Formula:
    terms: tuple[Term, ...]
    response: Self | None = None
    offset: Self | None = None  # added to the linear predictor, as in offset(log(years))

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            parsed: Any = formulaic.Formula(text)
        except (FormulaicError, SyntaxError) as error:
            raise ValueError(f"the formula {text!r} cannot be read: {_first_line(error)}") from None
        sides = [parsed.lhs, parsed.rhs] if hasattr(parsed, "lhs") else [None, parsed]
        if not all(side is None or isinstance(side, formulaic.SimpleFormula) for side in sides):
            raise ValueError(f"the formula {text!r} has parts, as with |; give clusters as groups")
        terms, offsets = [], []
        for term in map(Term.of, getattr(parsed, "rhs", parsed)):
            match term.trees:
                case [ast.Call(ast.Name("offset"), [_], [])]:
                    inner = Factor(f"I{term.label.removeprefix('offset')}", eval_method="python")
                    offsets.append(Term.of(Parsed([inner])))
                case _:
                    terms.append(term)
        response = None if sides[0] is None else cls(tuple(map(Term.of, parsed.lhs)))
        formula = cls(tuple(terms), response, cls(tuple(offsets)) if offsets else None)
        formula.names  # noqa: B018  (refuses what is not allowed)
        return formula

    def plus(self, names: Iterable[str]) -> Self:
        """With a plain term for each column that it lacks. Their names are never parsed."""
        own = {term.label for term in self.terms if term.plain}
        added = (Parsed([Factor(name, eval_method="lookup")]) for name in names if name not in own)
        return replace(self, terms=(*self.terms, *map(Term.of, added)))

    @cached_property
    def names(self) -> list[str]:
        parts = [*self.terms, *filter(None, (self.response, self.offset))]
        return list(dict.fromkeys(name for part in parts for name in part.names))  # type: ignore[attr-defined]

    @property
    def has_intercept(self) -> bool:
        return any(term.label == "1" for term in self.terms)

    def values(self, frame: pd.DataFrame) -> Array:
        """The sum of its columns."""
        return sum(
            (column.multiplier for column in Coding(self, frame).columns), np.zeros(len(frame))
        )


class Coding:
    """A formula's `columns` in a table, and the categories and knots that go with them."""

    def __init__(
        self, formula: Formula, frame: pd.DataFrame, symbols: Collection[str] = ()
    ) -> None:
        self.terms, self.symbols, self._intercept = formula.terms, symbols, formula.has_intercept
        self._own = [term.symbols(symbols) for term in self.terms]
        self._spec: Any = formulaic.SimpleFormula([term.parsed for term in self.terms])
        self.columns = self.of(frame)

    def of(self, frame: pd.DataFrame) -> list[Column]:
        """The columns for these rows, coded as the first were."""
        names = {name for term in self.terms for name in term.names}
        missing = {
            name: frame[name].isna().to_numpy() for name in names if name not in self.symbols
        }
        data = pd.DataFrame(
            {name: _filled(frame[name], gaps) for name, gaps in missing.items()}, index=frame.index
        )
        data = data.assign(**dict.fromkeys(names - missing.keys(), 1.0))
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings():
                warnings.simplefilter(
                    "error", DataMismatchWarning
                )  # a level that the fit never saw
                matrix = self._spec.get_model_matrix(
                    data, context={}, na_action="ignore", output="numpy"
                )
        except (FormulaicError, DataMismatchWarning, TypeError, ValueError) as error:
            raise ValueError(f"the formula cannot be computed: {_first_line(error)}") from None
        self._spec, values, columns = matrix.model_spec, np.asarray(matrix, float).T, []
        for term, symbols in zip(self.terms, self._own, strict=True):
            gaps = np.any([missing[name] for name in term.names if name in missing], axis=0)
            # The columns of a natural spline add up to the intercept's.
            spare = self._intercept and bool(
                re.fullmatch(r"cr\((?!.*constraints)[^:]*", term.label)
            )
            for index in self._spec.term_indices[term.parsed][spare:]:
                if not np.isfinite(values[index]).all():
                    row = frame.index[int(np.argmin(np.isfinite(values[index])))]
                    raise ValueError(f"the term {term.label} is not a finite number in row {row}")
                own = np.where(gaps, np.nan, values[index])
                columns.append(Column(self._spec.column_names[index], term, symbols, own))
        return columns


def multipliers(columns: Sequence[Array | None]) -> Array | None:
    """As `ModelMatrix` takes them, from each column's or None for ones."""
    given = [own for own in columns if own is not None and (own != 1).any()]
    if not given:
        return None
    return np.array([np.ones(len(given[0])) if own is None else own for own in columns])


def _filled(column: pd.Series, gaps: Array) -> pd.Series:
    """With other rows' values for those that are missing, so that no transform fails on them."""
    if gaps.all():
        raise ValueError(f"the formula's {column.name} has no values")
    if gaps.any():
        rows = np.arange(len(gaps))
        rows[gaps] = np.resize(rows[~gaps], gaps.sum())
        column = column.iloc[rows].set_axis(column.index)
    numeric = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    return column.astype(float if numeric else "category")


def _first_line(error: Exception) -> str:
    return str(error).strip().split("\n")[0]
