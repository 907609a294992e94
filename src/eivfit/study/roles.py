"""What a study's options make of its columns: the model, the rows, and the reference levels."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.formulas.expressions import check_names
from eivfit.formulas.filters import Filter
from eivfit.formulas.terms import Formula
from eivfit.io.columns import first_having, pick
from eivfit.io.join import spellings
from eivfit.io.log import Log
from eivfit.io.messages import examples
from eivfit.io.options import Selection
from eivfit.io.sources import Source, Sources
from eivfit.io.tables.table import category_key
from eivfit.io.variables import Variable, gather
from eivfit.study.spec import StudySpec

X = "X"  # stands for the covariates in a formula
TIME = re.compile(  # the name of an age or a time
    r"(?i)((visit|scan|study|elapsed|follow_?up|interview)[ _.-]?)?(age|time|years?|months?|days?)"
    r"([ _.-].*|\d*|(?-i:[A-Z]).*)|.*[ _.-]age"
)
Rows = tuple[Array, Array]  # subjects and scans


def model_and_selection(spec: StudySpec, sources: Sources) -> tuple[Formula, Selection]:
    """Every column that the model names is read as a confound is, unless it is one of X's.

    It is one of X's if `x_columns` names it, or if the formula has no X and X's tables have it.
    """
    formula, selection = Formula.parse(spec.formula or X), Selection.of(spec)
    if formula.response or not formula.has_intercept:
        raise ValueError("--formula is the model's right side, with its intercept, as in 'X + age'")
    if formula.offset and spec.family == "gaussian":
        raise ValueError("an offset in --formula needs --family poisson or logistic")
    if any(re.search(r"\bC\([^`)]*,", term.label) for term in formula.terms):
        raise ValueError("in --formula, C takes only a column; give its first level as --reference")
    about = sources.participants + sources.x + sources.y
    names = [name for name in formula.names if name != X]
    referenced = [name for given in spec.reference for name in given]
    sites = [spec.site_column] if spec.site_column else []
    for flag, given in [("--formula", names), ("--reference", referenced), ("--sites", sites)]:
        _check_columns(given, about, flag)
    own = [name for name in names if name in spec.x_columns]
    if X not in formula.names:
        chosen = {
            name for p in spec.x_columns or ["*"] for name in pick(p, sources.x, "--x-columns")
        }
        offsets = formula.offset.names if formula.offset else ()
        if not (own := [name for name in names if name in chosen and name not in offsets]):
            raise ValueError(
                "--formula holds neither X nor one of its columns, so nothing is tested"
            )
        selection = replace(selection, x_columns=tuple(own))
    if spec.formula:
        formula = formula.plus(
            name for p in spec.confounds for name in pick(p, about, "--confounds")
        )
    return formula, replace(
        selection,
        confounds=(*spec.confounds, *(name for name in names if name not in own), *sites),
        categorical=(*spec.categorical, *sites, *referenced),
    )


def _check_columns(names: Sequence[str], sources: Sequence[Source], option: str) -> None:
    if not all(any(source.table.has(name) for source in sources) for name in names):
        check_names(names, {name for source in sources for name in source.table.names}, option)


def selected_rows(text: str, about: list[Source], rows: Rows, sources: Sources, log: Log) -> Rows:
    where, columns = Filter(text), {}
    try:
        _check_columns(where.names, about, "--where")
    except ValueError as error:
        raise ValueError(f"{error}. If it is a value, put it in quotes") from None
    for name in where.names:
        source = about[first_having(name, about)]
        if source.table.is_text(name):
            columns[name] = pd.Series(labels := _labels(source, name, rows)).mask(labels == "")
        else:
            numbers = gather(
                [Variable(name, name, 0)], [source], rows, sources.reading.not_missing, log
            )
            columns[name] = pd.Series(numbers[:, 0])
    kept = where(pd.DataFrame(columns))
    if not kept.any():
        raise ValueError(f"--where {text!r} selects nobody")
    staying, who = set(rows[0][kept]), spellings(sources.everything, rows[0][~kept])
    left = zip(who, rows[0][~kept], rows[1][~kept], strict=True)
    log.drop(
        (f"{name}, scan {scan}" if own in staying else name for name, own, scan in left),
        f"not where {text}",
    )
    return rows[0][kept], rows[1][kept]


def with_references(
    references: Mapping[str, str], rows: Rows, *sides: tuple[list[Variable], list[Source]]
) -> list[list[Variable]]:
    """Each category with the levels that these rows have, and its reference first.

    The last side is the confounds', which keep an indicator for the reference too.
    """

    def recoded(variables: list[Variable], sources: list[Source], skip: int) -> Iterator[Variable]:
        for (file, column, _), run in groupby(variables, lambda v: (v.file, v.column, v.levels)):
            if (first := next(run)).level is None:
                yield first
                continue
            levels = sorted(set(_labels(sources[file], column, rows)) - {""}) or [first.level]
            if column in references:
                levels = _first(references[column], levels, column)
            prefix = first.name.removesuffix(first.level)
            for level in levels[skip:] or levels:
                yield Variable(prefix + level, column, file, level, tuple(levels))

    found = [list(recoded(*side, skip=side is not sides[-1])) for side in sides]
    if unused := references.keys() - {variable.column for side in found for variable in side}:
        raise ValueError(
            f"--reference names {examples(sorted(unused))}, which the model does not use"
        )
    return found


def _first(reference: str, levels: list[str], column: str) -> list[str]:
    same = [level for level in levels if category_key(level) == category_key(reference)]
    if not same:
        raise ValueError(
            f"--reference: {column} has no level {reference!r}, but {examples(levels, 8)}"
        )
    return [same[0], *(level for level in levels if level != same[0])]


def _labels(source: Source, column: str, rows: Rows) -> Array:
    return np.append(source.table.categories(column), "")[source.find(*rows)]
