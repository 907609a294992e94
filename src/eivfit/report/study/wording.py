"""How a report names an effect, and says how large it is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from eivfit.arrays import Array, has_two_levels
from eivfit.report.study.numbers import number, probability, with_interval
from eivfit.report.study.sides import Side
from eivfit.study.effects.estimates import Effect, Estimates
from eivfit.study.record import StudyRecord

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

    def texts(self) -> list[tuple[str, str]]:
        return [with_interval(size, low, high, 0.1) for size, low, high in self.values]


class Wording:
    def __init__(self, study: StudyRecord) -> None:
        self.study, (self.x, self.y) = study, Side.both(study)
        self.family = study.findings.marginal[0].question.regression.family
        self.corrected = bool(study.errors.said.noisy.any())

    def covariate(self, label: pd.Series) -> str:
        """As in "dx = autism vs control × age"."""
        name, variable = str(label["covariate"]), label["variable"]
        before, own, after = name.partition(self.x.names[variable] if variable >= 0 else name)
        if variable < 0:
            return own.replace(":", " × ")
        own = self.x.state(variable) or self.x.place(variable)
        if (levels := self.x.levels(variable)) and pd.isna(label["against"]):
            own += f" vs {levels[0]}"
        return before.replace(":", " × ") + own + after.replace(":", " × ")

    def pair(self, effect: Effect) -> str:
        return f"{self.covariate(effect.label)} → {self.y.place(effect.response)}"

    def term(self, estimates: Estimates) -> str:
        """A family's term, as in "dx × age, within people"."""
        scope = estimates.question.scope
        factors = estimates.family.removesuffix(scope).strip().split(":")
        named = " × ".join(self.x.whole if factor == "X" else factor for factor in factors)
        return f"{named}, {scope}" if scope else named

    def steps(self, estimates: Estimates, rows: Array) -> Array:
        """The step between a covariate's two values, or else its true standard deviation."""
        variables = estimates.labels["variable"].to_numpy()[rows]
        own = self.x.values[:, variables]
        ranges, sd = np.fmax.reduce(own) - np.fmin.reduce(own), self.study.findings.x_sd[variables]
        return np.where(variables < 0, 1, np.where(has_two_levels(own), ranges, sd))

    def scale(self, effects: Sequence[Effect]) -> Scale:
        """The size that suits all these effects of one family."""
        if self.family:
            rows = np.array([effect.row for effect in effects])
            logs = np.array([[effect[end] for end in LIMITS] for effect in effects])
            with np.errstate(over="ignore"):
                ratios = np.exp(logs * self.steps(effects[0].estimates, rows)[:, None])
            steps = {self._per_sd(effect) for effect in effects}
            per = " for one s.d." if any(steps) else ""
            return Scale(self.family.ratio + per + " or level" * (len(steps) > 1), ratios, 1)
        of_groups = not np.isnan([effect["cohen_d"] for effect in effects]).any()
        name, column = ("Cohen's d", "cohen_d") if of_groups else ("partial r", "partial_r")
        return Scale(name, np.array([[e[column + end] for end in ENDS] for e in effects]), 0)

    def sentence(self, effect: Effect) -> str:
        """Its standardised size, and then what that is in the data's units."""
        scale = self.scale([effect])
        ((size, interval),) = scale.texts()
        test = probability(effect["q"], "q" if effect.estimates.n_tested > 1 else "p")
        if not np.isnan(effect["p_cluster"]) and effect["p_cluster"] < 1:
            test = probability(effect["p_cluster"], "its cluster's family-wise p")
        text = f"{self.pair(effect)}, with {scale.name} {size} (95% interval {interval}; {test})."
        if self.family or not effect.label["main"] or not np.isfinite(effect["upper"]):
            return text
        return f"{text} {self._in_units(effect)}"

    def _per_sd(self, effect: Effect) -> bool:
        """Whether an effect's step is a standard deviation."""
        return effect.label["variable"] >= 0 and not self.x.levels(effect.label["variable"])

    def _in_units(self, effect: Effect) -> str:
        step = times = self.steps(effect.estimates, np.array([effect.row])).item()
        subject, unit, per = "the response", "", ""
        if self.y.levels(effect.response):
            values = self.y.values[:, effect.response]
            subject, unit = f"the chance of {self.y.state(effect.response)}", " percentage points"
            times *= 100 / (np.nanmax(values) - np.nanmin(values))
        if self._per_sd(effect):
            per = f" for each standard deviation ({number(step)}) of the covariate"
        elif effect.label["variable"] < 0:
            per = " for each unit of the covariate"
        times *= np.sign(effect["estimate"])
        reach = abs(times * (effect["upper"] - effect["lower"])) / 2
        size, before = (number(times * effect[own], reach) for own in ("estimate", "uncorrected"))
        direction = "higher" if effect["estimate"] > 0 else "lower"
        earlier = f" ({before} before correcting for error)" if size != before else ""
        return f"That is, {subject} is {size}{unit} {direction}{per}{earlier * self.corrected}."
