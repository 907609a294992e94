"""Selecting rows by their values, as in `sex == "M" and age < 40`."""

import ast
import operator
from functools import reduce
from typing import Any

import pandas as pd

from eivfit.arrays import Array
from eivfit.formulas.expressions import names_in, parse
from eivfit.io.messages import examples

_COMPARISONS: dict[type, Any] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda column, values: column.isin(values),
    ast.NotIn: lambda column, values: ~column.isin(values),
}
_EXAMPLE = "as in \"sex == 'M' and age < 40\""


class Filter:
    def __init__(self, text: str) -> None:
        try:
            self.tree = parse(text)
        except ValueError as error:
            raise ValueError(f"--where: {error}. Compare columns with values, {_EXAMPLE}") from None
        self.names = list(dict.fromkeys(names_in(self.tree)))

    def __call__(self, frame: pd.DataFrame) -> Array:
        """A row is selected only if it is known to pass."""
        return _truth(self.tree, frame).fillna(False).to_numpy(bool)


def _truth(node: ast.expr, frame: pd.DataFrame) -> pd.Series:
    match node:
        case ast.BoolOp(joiner, parts):
            join = operator.and_ if isinstance(joiner, ast.And) else operator.or_
            return reduce(join, (_truth(part, frame) for part in parts))
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as joiner, right):
            join = operator.and_ if isinstance(joiner, ast.BitAnd) else operator.or_
            return join(_truth(left, frame), _truth(right, frame))
        case ast.UnaryOp(ast.Not() | ast.Invert(), inner):
            return ~_truth(inner, frame)
        case ast.Compare(first, signs, others):
            pairs = zip(signs, [first, *others], others, strict=False)
            return reduce(operator.and_, (_compared(*pair, frame) for pair in pairs))
    raise ValueError(f"--where: {ast.unparse(node)!r} is no comparison. Write one {_EXAMPLE}")


def _compared(sign: ast.cmpop, left: ast.expr, right: ast.expr, frame: pd.DataFrame) -> pd.Series:
    names = [side.id for side in (left, right) if isinstance(side, ast.Name)]
    try:
        sides = [
            frame[s.id] if isinstance(s, ast.Name) else ast.literal_eval(s) for s in (left, right)
        ]
        found = _COMPARISONS[type(sign)](*sides).astype("boolean")
    except ValueError, TypeError, KeyError, AttributeError:
        raise ValueError(
            f"--where cannot compare {ast.unparse(left)} with {ast.unparse(right)}. Compare a "
            f"column with a value of its kind, {_EXAMPLE}"
        ) from None
    column, given = frame[names[0]], sides[isinstance(left, ast.Name)]
    for value in given if isinstance(given, list | tuple) else [given] * (len(names) == 1):
        if (isinstance(value, str) or column.dtype.kind != "f") and not (column == value).any():
            raise ValueError(
                f"--where: nobody has {value!r} as {names[0]}; its values are "
                f"{examples(column.dropna().unique(), 8)}"
            )
    return found.mask(frame[names].isna().any(axis=1))
