"""The expressions inside a formula or a filter, checked before anything evaluates them."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

_NUMERIC = ("log", "log2", "log10", "exp")
TRANSFORMS = ("I", "C", "bs", "cr", "poly", "center", "scale", "standardize", *_NUMERIC)
_CODINGS = ("treatment", "sum", "helmert", "diff", "poly")
_FUNCTIONS = {
    *TRANSFORMS,
    *(f"np.{name}" for name in (*_NUMERIC, "log1p", "sqrt", "abs")),
    *(f"contr.{name}" for name in _CODINGS),
    *map(str.capitalize, _CODINGS),
}
_PLAIN = ast.BinOp | ast.UnaryOp | ast.Compare | ast.BoolOp | ast.List | ast.Tuple | ast.keyword


def parse(text: str) -> ast.expr:
    """The syntax tree of an expression, in which a `quoted name` is one name."""
    quoted = re.findall(r"`([^`]*)`", text)
    numbers = iter(range(len(quoted)))
    try:
        tree = ast.parse(
            re.sub(r"`[^`]*`", lambda _: f" _quoted{next(numbers)} ", text).strip(), mode="eval"
        )
    except SyntaxError, ValueError, RecursionError, MemoryError:
        raise ValueError(f"{text!r} is not a valid expression") from None
    names = {f"_quoted{number}": name for number, name in enumerate(quoted)}
    found = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in names]
    # Quotes and backticks inside each other could be read in two ways.
    if len(found) != len(quoted) or re.search(r"['\"\\]", "".join(quoted)):
        raise ValueError(f"{text!r} has quotes and backticks inside each other; rename the column")
    for node in found:
        node.id = names[node.id]
    return tree.body


def names_in(node: ast.AST) -> Iterator[str]:
    """The columns that an expression names. Anything but arithmetic and `TRANSFORMS` is refused."""
    match node:
        case ast.Name(name):
            yield name
        case (
            ast.Constant()
            | ast.operator()
            | ast.unaryop()
            | ast.cmpop()
            | ast.boolop()
            | ast.Load()
        ):
            pass
        case ast.Attribute() if ast.unparse(node) in _FUNCTIONS:
            pass
        case ast.Call(function, arguments, keywords) if ast.unparse(function) in _FUNCTIONS:
            for part in (*arguments, *keywords):
                yield from names_in(part)
        case ast.BinOp(op=ast.Pow(), right=ast.BinOp()) | ast.BinOp(op=ast.LShift()):
            raise ValueError(f"in {ast.unparse(node)!r}, the power must be a plain number")
        case _ if isinstance(node, _PLAIN):
            for child in ast.iter_child_nodes(node):
                yield from names_in(child)
        case _:
            raise ValueError(
                f"{ast.unparse(node)!r} is not allowed: only columns, numbers, arithmetic and "
                f"{', '.join(TRANSFORMS)} and np.sqrt are. Put an unusual name in `backticks`"
            )


def factors_of(node: ast.AST, symbols: Collection[str]) -> list[str] | None:
    """The `symbols` that an expression multiplies, with repeats; None if it is no such product."""
    if not any(name in symbols for name in names_in(node)):
        return []
    parts: list[ast.expr]
    match node:
        case ast.Name(name):
            return [name]
        case ast.Call(ast.Name("I"), [inner], []) | ast.UnaryOp(ast.USub(), inner):
            parts = [inner]
        case ast.BinOp(left, ast.Mult(), right):
            parts = [left, right]
        case ast.BinOp(left, ast.Div(), right) if factors_of(right, symbols) == []:
            parts = [left]
        case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
            parts = [left, left]
        case _:
            return None
    found = [factors_of(part, symbols) for part in parts]
    return None if None in found else [name for own in found for name in own or ()]


def check_names(names: Iterable[str], columns: Collection[object], where: str) -> None:
    for name in names:
        if name not in columns:
            known = list(map(str, columns))
            near = get_close_matches(name, known, 3) or get_close_matches(name, known, 3, 0)
            raise ValueError(
                f"{where} names {name!r}, which is no column; the nearest are {', '.join(near)}"
            )
