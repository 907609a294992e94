"""How a report names an effect, and says how large it is."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from eivfit.arrays import Array, has_two_levels
from eivfit.formulas.terms import Term
from eivfit.report.study.found import EffectMap
from eivfit.report.study.numbers import number, probability, with_interval
from eivfit.report.study.sides import Side
from eivfit.study.effects.estimates import LEVEL, Effect, Estimates
from eivfit.study.record import StudyRecord
from eivfit.study.roles import X

ENDS = ("", "_lower", "_upper")
LIMITS = ("estimate", "lower", "upper")


class Statement(NamedTuple):
    headline: str
    detail: str  # a line for each paragraph


class Scale(NamedTuple):
    """A standardised size: `values` holds the estimates, and their lower and upper limits."""

    name: str
    values: Array  # effects × 3
    null: float  # 1 for a ratio, and else 0

    @property
    def heading(self) -> str:
        return self.name[0].upper() + self.name[1:]

    def texts(self) -> list[tuple[str, str]]:
        """To two decimals, unless an interval needs more."""
        return [
            with_interval(size, low, high, 0.1 if 0.05 < high - low < 100 else None)
            for size, low, high in self.values
        ]


class Wording:
    """A study, with the names of its variables and terms and the scales of its effects."""

    def __init__(self, study: StudyRecord) -> None:
        self.study, (self.x, self.y) = study, Side.both(study)
        self.family = study.findings.marginal[0].question.regression.family
        self.corrected = bool(study.errors.said.noisy.any())
        # For each covariate; and last, at −1, for a term without one, whose step is a unit.
        two_valued, highest = has_two_levels(values := self.x.values), np.fmax.reduce(values)
        steps = np.where(two_valued, highest - np.fmin.reduce(values), study.findings.x_sd)
        self.steps, self.two_valued = np.append(steps, 1), np.append(two_valued, False)
        self.per_sd = np.append(~two_valued, False)

    def covariate(self, label: pd.Series) -> str:
        """As in "dx = autism (vs control) × age"."""
        name, variable = str(label["covariate"]), label["variable"]
        if variable < 0:
            return name.replace(":", " × ")
        before, _, after = name.partition(self.x.names[variable])
        own = self.x.state(variable) or self.x.place(variable)
        if levels := self.x.levels(variable):
            against = levels[0] if pd.isna(label["against"]) else label["against"]
            own, after = f"{own} (vs {against})", after.removeprefix(f" vs {against}")
        return before.replace(":", " × ") + own + after.replace(":", " × ")

    def pair(self, effect: Effect, whole: bool = False) -> str:
        """If `whole`, also what tells it from the same pair in another family."""
        scope, joint = effect.estimates.question.scope, effect.estimates.kind == "joint"
        more = "".join(f", {word}" for word in (scope, "joint" * joint) if word and whole)
        return f"{self.covariate(effect.label)} → {self.y.place(effect.response)}{more}"

    def named(self, term: str) -> str:
        """A formula's term, as in "dx × age"."""
        return " × ".join(self.x.whole if factor == X else factor for factor in term.split(":"))

    def term(self, estimates: Estimates) -> str:
        return self.named(self._parsed(estimates).label)

    def factors(self, estimates: Estimates) -> list[str]:
        """The names in a family's term: the one that is tested, and then any moderators."""
        tested = estimates.question.models.tested
        return sorted(self._parsed(estimates).names, key=lambda n: (n != X, n not in tested))

    def heading(self, estimates: Estimates) -> str:
        kind = f"{estimates.kind.capitalize()} effects" if self.study.findings.joint else "Effects"
        return f"{kind} of {self.term(estimates)} {estimates.question.scope}".strip()

    def scale(self, effects: Sequence[Effect]) -> Scale:
        """The size that suits all these effects of one family."""
        rows, responses = np.array([(effect.row, effect.response) for effect in effects]).T
        scale = self._scale(effects[0].estimates, rows, lambda table: table[rows, responses])
        if not self.family:
            return scale
        with np.errstate(over="ignore"):
            return Scale(scale.name.removeprefix("log "), np.exp(scale.values), 1)

    def map_scale(self, one: EffectMap) -> Scale:
        """The same for each variable of a map. Ratios stay logarithms."""
        rows = [one.index] if one.side is self.y else slice(None)
        return self._scale(one.estimates, rows, one.of)

    def sentence(self, effect: Effect) -> str:
        """Its standardised size, and then what that is in the data's units."""
        scale = self.scale([effect])
        ((size, interval),) = scale.texts()
        test = probability(effect["q"], "q" if effect.estimates.n_tested > 1 else "p")
        if effect["p_cluster"] <= LEVEL:
            test = probability(effect["p_cluster"], "its cluster's p")
        text = f"{self.pair(effect)}: {scale.name} = {size} (95% interval {interval}; {test})."
        bounded = np.isfinite(effect["upper"] - effect["lower"])
        plain = effect.label["main"] and bounded and not self.family
        return f"{text} {self._in_units(effect)}" if plain else text

    def _parsed(self, estimates: Estimates) -> Term:
        label = estimates.family.removesuffix(estimates.question.scope).strip()
        return next(term for term in self.study.formula.terms if term.label == label)

    def _scale(self, estimates: Estimates, rows: Any, take: Callable[[Array], Array]) -> Scale:
        """`take` picks some cells, in these `rows`, from a table of the family."""
        variables = estimates.labels["variable"].to_numpy()
        if self.family:
            per_sd, steps = self.per_sd[variables[rows]], self.steps[variables, None]
            per = " per s.d." if per_sd.all() else " per s.d. or level" * bool(per_sd.any())
            values = np.transpose([take(estimates[end] * steps) for end in LIMITS])
            return Scale(f"log {self.family.ratio}{per}", values, 0)
        of_groups = self.two_valued[variables[rows]].all() and estimates.labels["main"].all()
        name, column = ("Cohen's d", "cohen_d") if of_groups else ("partial r", "partial_r")
        return Scale(name, np.transpose([take(estimates[column + end]) for end in ENDS]), 0)

    def _in_units(self, effect: Effect) -> str:
        step, per_sd = self.steps[variable := effect.label["variable"]], self.per_sd[variable]
        subject, unit, times = "the response", "", step * np.sign(effect["estimate"])
        if state := self.y.state(effect.response):
            values = self.y.values[:, effect.response]
            subject, unit = f"the chance of {state}", " percentage points"
            times *= 100 / (np.nanmax(values) - np.nanmin(values))
        per = f" for each standard deviation ({number(step)}) of the covariate" if per_sd else ""
        if variable < 0:
            per = " for each unit of the covariate"
        reach = abs(times * (effect["upper"] - effect["lower"])) / 2
        size, before = (number(times * effect[own], reach) for own in ("estimate", "uncorrected"))
        direction = "higher" if effect["estimate"] > 0 else "lower"
        earlier = f", against {before} before correcting for error" * self.corrected
        return f"That is, {subject} is {size}{unit} {direction}{per}{earlier}."
