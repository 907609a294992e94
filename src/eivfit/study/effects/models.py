"""From a study's formula to batches of models, and the effects that are read from each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations, groupby, product
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.formulas.terms import Coding, Column, Formula, Term, multipliers
from eivfit.inference.model_matrix import ModelMatrix, gather
from eivfit.io.variables import Variable
from eivfit.moments.centring import blocks
from eivfit.study.people import People
from eivfit.study.roles import X

type Kind = Literal["marginal", "joint"]

MOST_PAIRED = 10  # levels; more are each compared with the first alone
_NAME, _LEVEL, _COLUMN = "\0", "\1", "\2"  # stand for a covariate's own in a label
_LEVELS = re.compile(r"\[T\.(.*?)(?:(?<=\d)\.0)?\](?=:|$)")  # in formulaic's names; 2.0 is 2


class Contrast(NamedTuple):
    """An effect: one column's coefficient, less another's if it compares two levels."""

    term: Term
    column: int
    against: int | None
    name: str | None  # None for a column that means nothing alone, such as a spline's
    term_name: str


@dataclass(frozen=True, eq=False)
class Batch:
    model: ModelMatrix
    contrasts: Array  # (batch or 1, effects, k)
    effects: list[Contrast]
    terms: list[Term]  # of each column
    tests: list[Array]  # the effects that are the columns of one term, where it has several


class Models:
    """The table of variables is X, the noisy confounds, and then the exact columns that cannot be
    absorbed, because they are tested or incomplete."""

    def __init__(
        self,
        formula: Formula,
        variables: Sequence[Variable],
        people: People,
        noisy: Array,
        noisy_confounds: list[str],
        site: str | None,
    ) -> None:
        self.variables, frame = variables, people.named.copy()
        runs = groupby(range(len(variables)), lambda j: (variables[j].file, variables[j].column))
        self.covariates = [list(run) for _, run in runs]
        self.symbols = {name: [len(variables) + j] for j, name in enumerate(noisy_confounds)}
        self.tested, self.has_x, named = {X}, X in formula.names, set(formula.names) - set(frame)
        for group in self.covariates:
            if (name := variables[group[0]].column) in named - {X}:
                self.tested.add(name)
                if (
                    noisy[group[0]]
                    or variables[group[0]].level
                    or all(t.is_product_of([name]) for t in formula.terms)
                ):
                    self.symbols[name] = group
                else:
                    frame[name] = people.x[:, group[0]]
        # X stands for the covariates that have no term of their own.
        self.apart = {term.label for term in formula.terms if term.plain} & self.tested - {X}
        self.covariates = [c for c in self.covariates if variables[c[0]].column not in self.apart]

        absorbed = site or _largest_category(formula, frame)
        self.levels = None if absorbed is None else frame[absorbed].cat.codes.to_numpy()
        terms = tuple(term for term in formula.terms if not (term.plain and term.label == absorbed))
        self.frame, self.columns = frame, []
        self.confounds: list[Column] = []  # exact, and not tested
        extra = [frame[name].to_numpy() for name in noisy_confounds]
        self._exact: dict[Column, int] = {}
        for column in Coding(replace(formula, terms=terms), frame, {X, *self.symbols}).columns[1:]:
            if not (column.symbols or self.is_tested(column.term)):
                self.confounds.append(column)
                if not np.isnan(column.multiplier).any():
                    continue
            if not column.symbols:
                self._exact[column] = len(variables) + len(extra)
                extra.append(column.multiplier)
            self.columns.append(column)
        self.values = np.column_stack([people.x, *extra]) if extra else people.x
        self.offset = formula.offset.values(frame) if formula.offset else None
        self.additive = all(c.term.plain for c in self.columns if c.symbols)

    def is_tested(self, term: Term) -> bool:
        return not self.tested.isdisjoint(term.names)

    def confound_table(self, incomplete: bool = False) -> Array:
        """The exact confounds that are complete; or all, with means for their missing values."""
        columns = [c.multiplier for c in self.confounds if incomplete or c not in self._exact]
        table = np.reshape(columns, (len(columns), len(self.values))).T
        return np.where(np.isnan(table), np.nanmean(table, axis=0), table)

    @cached_property
    def steps(self) -> Array:
        """Each variable's range, which for one with two values is the step between them."""
        return np.fmax.reduce(self.values) - np.fmin.reduce(self.values)

    @property
    def interacting(self) -> list[str]:
        """The variables in a term with a noisy or tested one."""
        terms = (c.term for c in self.columns if c.symbols and not c.term.plain)
        return list(dict.fromkeys(name for term in terms for name in term.names))

    @property
    def several(self) -> bool:
        """Whether joint effects differ from marginal ones."""
        return self.has_x and len(self.covariates) > 1

    @property
    def joint_width(self) -> int:
        return sum(len(self.variables) if X in c.symbols else 1 for c in self.columns)

    def batches(self, kind: Kind) -> Iterator[Batch]:
        """Marginal models are one model, in which each covariate of one size takes its turn."""
        if kind == "joint" or not self.several:
            yield self._averaged(self._batch(self.covariates, every_term=True))
            return
        if self.apart:
            yield self._averaged(self._batch([], every_term=True))
        for _, same in groupby(sorted(self.covariates, key=len), len):
            groups, count = np.array(list(same)), self.values.shape[1]
            batch = self._batch([list(range(count, count + groups.shape[1]))], every_term=False)
            in_turn: dict[str, Any] = {
                side: np.where(own >= count, groups[:, (own[0] - count).clip(0)], own)
                for side in ("first", "second")
                if (own := getattr(batch.model, side)) is not None
            }
            yield self._averaged(replace(batch, model=replace(batch.model, **in_turn)))

    def labels(self, batch: Batch) -> pd.DataFrame:
        """A row for each model and effect that has a name, or the name of its term."""
        parts, width = [], len(self.variables)
        for number, effect in enumerate(batch.effects):
            entries = [
                own[:, effect.column]
                for own in (batch.model.first, batch.model.second)
                if own is not None
            ]
            own = np.where((entries[0] < width) | (entries[-1] < 0), entries[0], entries[-1])
            other = own if effect.against is None else batch.model.first[:, effect.against]
            for model, (j, k) in enumerate(zip(own.tolist(), other.tolist(), strict=True)):
                variable = self.variables[min(j, width - 1)]
                against = self.variables[k].level if j != k and k < width else None
                name = effect.name and effect.name.replace(_NAME, variable.name).replace(
                    _LEVEL, against or ""
                )
                column = variable.name.removesuffix(f"={variable.level}")
                term = effect.term_name.replace(_COLUMN, column)
                parts.append(
                    (
                        name,
                        term,
                        effect.term.label,
                        j if j < width else -1,
                        against,
                        effect.term.plain,
                        model,
                        number,
                    )
                )
        return pd.DataFrame(
            parts,
            columns=[
                "covariate",
                "term",
                "family",
                "variable",
                "against",
                "main",
                "model",
                "effect",
            ],
        )

    def _batch(self, covariates: list[list[int]], every_term: bool) -> Batch:
        cells: list[tuple[tuple[int, ...], Column]] = []
        effects: list[Contrast] = []
        tests = []
        for term, run in groupby(self.columns, lambda column: column.term):
            columns = list(run)
            symbols = list(dict.fromkeys(columns[0].symbols))
            for group in covariates if X in symbols else [[]]:
                choices = list(product(*(self.symbols.get(symbol, group) for symbol in symbols)))
                start = len(cells)
                for choice, column in product(choices, columns):
                    own = tuple(choice[symbols.index(symbol)] for symbol in column.symbols)
                    cells.append((own or (self._exact[column],), column))
                if X in symbols or (every_term and self.is_tested(term)):
                    if len(cells) - start > 1:
                        tests.append(len(effects) + np.arange(len(cells) - start))
                    effects += self._effects(term, columns, len(choices), start)
        contrasts = np.zeros((1, len(effects), len(cells)))
        for number, effect in enumerate(effects):
            contrasts[0, number, effect.column] = 1
            if effect.against is not None:
                contrasts[0, number, effect.against] = -1
        model = ModelMatrix.of(
            [own for own, _ in cells],
            multipliers([c.multiplier if c.symbols else None for _, c in cells]),
        )
        return Batch(model, contrasts, effects, [column.term for _, column in cells], tests)

    def _effects(
        self, term: Term, columns: list[Column], choices: int, start: int
    ) -> list[Contrast]:
        """Each of a term's columns, and then the pairs of a category's levels."""
        symbol = next((s for s in columns[0].symbols if s in self.tested), None)
        levels = [_LEVELS.findall(column.name) for column in columns]
        meaningful = len(columns) == 1 or not re.search(r"\b(bs|cr|poly)\(", term.label)
        names = [
            _readable(column.name, symbol, _NAME) if meaningful else None for column in columns
        ]
        effect = partial(Contrast, term, term_name=_readable(term.label, symbol, _COLUMN))
        places = start + np.arange(choices * len(columns)).reshape(choices, -1)
        found = [
            effect(int(place), None, name)
            for row in places
            for place, name in zip(row, names, strict=True)
        ]
        if meaningful and choices < MOST_PAIRED:
            for one, other in combinations(places.tolist(), 2):
                paired = (str(name).replace(_NAME, f"{_NAME} vs {_LEVEL}") for name in names)
                found += [effect(*cell) for cell in zip(other, one, paired, strict=True)]
        if meaningful and len(columns) < MOST_PAIRED and all(len(own) == 1 for own in levels):
            for row, (a, b) in product(places.tolist(), combinations(range(len(columns)), 2)):
                found.append(effect(row[b], row[a], f"{names[b]} vs {levels[a][0]}"))
        return found

    def _averaged(self, batch: Batch) -> Batch:
        """Beside an interaction or a square, a variable's effect is its mean slope."""
        model = batch.model
        if model.additive:
            return batch
        main, parts = np.array([effect.term.plain for effect in batch.effects]), []
        for some in blocks(len(model.first), model.entries.shape[1] * len(self.values)):
            own = model.take(some)
            means = np.nanmean(own.gradients(partial(gather, self.values)), axis=2)  # type: ignore[arg-type]
            slopes = own.by_column(
                (own.first[..., None] == own.entries[:, None]) * means[:, None], 2
            )
            parts.append(np.where(main[:, None], batch.contrasts @ slopes, batch.contrasts))
        return replace(batch, contrasts=np.concatenate(parts))


def _largest_category(formula: Formula, frame: pd.DataFrame) -> str | None:
    """One that is complete, and in no other term. Its levels' means are quick to remove."""
    elsewhere = {name for term in formula.terms if not term.plain for name in term.names}
    plain = {term.label for term in formula.terms if term.plain} - elsewhere
    categories = [
        n for n in frame.select_dtypes("category") if n in plain and frame[n].notna().all()
    ]
    return max(map(str, categories), key=lambda name: frame[name].nunique(), default=None)


def _readable(name: str, symbol: str | None, stand_in: str) -> str:
    """formulaic's `X:C(dx)[T.b]` as `X:dx=b`, with a stand-in for the symbol."""
    parts = _LEVELS.split(name)
    for number, part in enumerate(parts[::2]):
        part = re.sub(r"\bC\(`?(.*?)`?\)", r"\1", part)
        own = rf"(?<![\w.]){re.escape(symbol)}(?![\w.])" if symbol else "(?!)"
        parts[2 * number] = re.sub(own, stand_in, part)
    parts[1::2] = [f"={level}" for level in parts[1::2]]
    return "".join(parts)
